// uses: plot
// Walkers moving along a walk graph. Python draws their paths; this only plays the new ones,
// and counts each when it reaches the zero vertex.

const MOVE_MS = 1000;
const LONGEST_WALK_MS = 7000;
const CROWD_MS = 2500;

function build(root) {
  root.classList.add("cw-walkers");
  const view = { flying: [] };
  const stage = element("div", "cw-stage", root);
  view.plot = element("div", "", stage);
  view.canvas = element("canvas", "", stage);
  view.tally = element("div", "cw-tally", root);
  view.heading = element("div", "cw-heading", view.tally);
  view.resizer = new ResizeObserver(() => setTimeout(() => drawTally(view), 250));
  view.resizer.observe(root);
  view.dispose = () => {
    cancelAnimationFrame(view.frame);
    view.resizer.disconnect();
    view.plot.view?.dispose?.();
  };
  return view;
}

function toPixels(view, [x, y]) {
  const { xaxis, yaxis } = view.plot._fullLayout;
  return [xaxis._offset + xaxis.l2p(x), yaxis._offset + yaxis.l2p(y)];
}

function drawTally(view) {
  if (!view.plot._fullLayout) return;
  const { data } = view;
  const counts = [...data.counts];
  for (const walker of view.flying) counts[walker.end]--;
  const landed = data.total - view.flying.length;
  view.tally.classList.toggle("cw-empty", data.total === 0);
  assign(view.heading, "textContent", `${landed.toLocaleString("en")} of ${data.total.toLocaleString("en")} stopped`);
  view.rows ??= counts.map(() => {
    const row = element("div", "cw-count", view.tally);
    const [count, track, exact] = ["cw-number", "cw-track", "cw-exact"].map((name) => element("div", name, row));
    return { row, count, exact, bar: element("div", "cw-share", track), tick: element("div", "cw-tick", track) };
  });
  view.rows.forEach(({ row, count, exact, bar, tick }, index) => {
    // Of all who left: short walks end first, so a share of those who have stopped would mislead.
    const share = landed ? counts[index] / data.total : 0;
    row.style.top = `${toPixels(view, [0, data.rows[index]])[1]}px`;
    row.dataset.count = counts[index];
    assign(count, "textContent", counts[index].toLocaleString("en") + (landed ? ` → ${share.toFixed(3)}` : ""));
    assign(exact, "textContent", `┃ exact ${data.exact[index].toFixed(3)}`);
    Object.assign(bar.style, { width: `${100 * share}%`, background: data.colours[index] });
    tick.style.left = `${100 * data.exact[index]}%`;
  });
}

// A line of points for each move, and a last one through the box to the zero vertex.
function legsOf(data, path) {
  const door = (mention) => [data.door, data.rows[mention]];
  const moves = path.slice(1).map((to, k) => [door(path[k]), ...data.arcs[`${path[k]} ${to}`], door(to)]);
  const end = path.at(-1);
  return [...moves, [door(end), [data.zero, data.rows[end]]]];
}

function launch(view, paths) {
  const longest = Math.max(...paths.map((path) => path.length));
  const pace = Math.min(MOVE_MS, LONGEST_WALK_MS / longest);
  const gap = Math.min(250, CROWD_MS / paths.length);
  const now = performance.now();
  paths.forEach((path, index) => {
    const scatter = () => (paths.length > 100 ? (Math.random() - 0.5) * 16 : 0);
    view.flying.push({
      legs: legsOf(view.data, path),
      end: path.at(-1),
      leaves: now + index * gap,
      pace: Math.max(pace, 60),
      radius: paths.length > 100 ? 3.5 : 11,
      offset: [scatter(), scatter()],
    });
  });
}

function placeOf(view, walker, progress) {
  const leg = walker.legs[Math.floor(progress)];
  const along = (progress % 1) * (leg.length - 1);
  const [from, to] = [leg[Math.floor(along)], leg[Math.floor(along) + 1]];
  const point = toPixels(view, [0, 1].map((axis) => from[axis] + (to[axis] - from[axis]) * (along % 1)));
  return point.map((value, axis) => value + walker.offset[axis]);
}

function play(view) {
  cancelAnimationFrame(view.frame);
  if (!view.plot._fullLayout) return;
  const { canvas } = view;
  const now = performance.now();
  const progressOf = (walker) => (now - walker.leaves) / walker.pace;
  view.flying = view.flying.filter((walker) => progressOf(walker) < walker.legs.length);
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.fillStyle = getComputedStyle(canvas).color;
  pen.strokeStyle = "#808894";
  const [door, exit] = [view.data.door, view.data.exit].map((x) => toPixels(view, [x, 0])[0]);
  for (const walker of view.flying.filter((each) => progressOf(each) >= 0)) {
    const [x, y] = placeOf(view, walker, progressOf(walker));
    // A crowd crossing a box would hide its words.
    pen.globalAlpha = x > door && x < exit ? 0.3 : 1;
    pen.beginPath();
    pen.arc(x, y, walker.radius, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
  }
  drawTally(view);
  if (view.flying.length) view.frame = requestAnimationFrame(() => play(view));
}

async function render(root, data, emit, host) {
  const view = (root.view ??= build(root));
  const before = view.data;
  view.data = data;
  const fresh = before ? data.total - before.total : 0;
  if (fresh < 0 || before?.graph !== data.graph) view.flying = [];
  if (view.rows?.length !== data.counts.length) {
    view.tally.replaceChildren(view.heading);
    view.rows = null;
  }
  if (fresh > 0) launch(view, data.paths.slice(-fresh));
  if (before?.plot.figure !== data.plot.figure || !view.plot._fullLayout) {
    await plotView(view.plot, data.plot, emit, host);
  }
  play(view);
}
