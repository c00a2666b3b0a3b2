// uses: plot
// A plot, and perhaps walkers moving along its state diagram. Python draws their paths; this only plays the
// new ones, and counts each when it has ended.

const MOVE_MS = 1000;
const LONGEST_WALK_MS = 7000;
const CROWD_MS = 2500;

function build(root) {
  root.classList.add("cw-walkers");
  const view = { flying: [] };
  const stage = element("div", "cw-stage", root);
  view.plot = element("div", "cw", stage);
  view.canvas = element("canvas", "", stage);
  view.tally = element("div", "cw-tally", root);
  view.dispose = () => {
    cancelAnimationFrame(view.frame);
    view.plot.view?.dispose?.();
  };
  return view;
}

function toPixels(view, [x, y]) {
  const { xaxis, yaxis } = view.plot._fullLayout;
  return [xaxis._offset + xaxis.l2p(x), yaxis._offset + yaxis.l2p(y)];
}

function drawTally(view) {
  const { rows, total } = view.crowd;
  const counts = rows.map((row) => row.count);
  for (const walker of view.flying) counts[walker.row]--;
  const landed = total - view.flying.length;
  view.tally.classList.toggle("cw-empty", total === 0);
  if (view.rows?.length !== rows.length) {
    view.tally.replaceChildren();
    view.heading = element("div", "cw-heading", view.tally);
    view.rows = rows.map(() => {
      const row = element("div", "cw-count", view.tally);
      const parts = ["cw-place", "cw-number", "cw-track", "cw-exact"];
      const [place, count, track, exact] = parts.map((name) => element("div", name, row));
      return { row, place, count, exact, bar: element("div", "cw-share", track), tick: element("div", "cw-tick", track) };
    });
  }
  assign(view.heading, "textContent", `${landed.toLocaleString("en")} of ${total.toLocaleString("en")} stopped`);
  view.rows.forEach(({ row, place, count, exact, bar, tick }, index) => {
    // Of all who left: short walks end first, so a share of those who have stopped would mislead.
    const share = landed ? counts[index] / total : 0;
    row.dataset.count = counts[index];
    assign(place, "textContent", rows[index].name);
    assign(count, "textContent", counts[index].toLocaleString("en") + (landed ? ` → ${share.toFixed(3)}` : ""));
    assign(exact, "textContent", `┃ exact ${rows[index].exact.toFixed(3)}`);
    Object.assign(bar.style, { width: `${100 * share}%`, background: rows[index].colour });
    tick.style.left = `${100 * rows[index].exact}%`;
  });
}

function launch(view, walkers) {
  const longest = Math.max(...walkers.map(({ way }) => way.length));
  const pace = Math.min(MOVE_MS, LONGEST_WALK_MS / longest);
  const gap = Math.min(250, CROWD_MS / walkers.length);
  const now = performance.now();
  walkers.forEach(({ way, row }, index) => {
    const scatter = () => (walkers.length >= 100 ? (Math.random() - 0.5) * 16 : 0);
    view.flying.push({
      way,
      row,
      leaves: now + index * gap,
      pace: Math.max(pace, 60),
      radius: walkers.length > 100 ? 3.5 : walkers.length > 10 ? 5 : 11,
      offset: [scatter(), scatter()],
    });
  });
}

// A move runs from a state's centre along its arrow to the next centre. Within a state a dot would hide words.
function placeOf(view, walker, progress) {
  const { centres, routes } = view.plot.layout.meta;
  const [source, target] = walker.way.slice(Math.floor(progress));
  const leg = [centres[source], ...routes[source][target], centres[target]];
  const along = (progress % 1) * (leg.length - 1);
  const [from, to] = [leg[Math.floor(along)], leg[Math.floor(along) + 1]];
  const point = toPixels(view, [0, 1].map((axis) => from[axis] + (to[axis] - from[axis]) * (along % 1)));
  return [...point.map((value, axis) => value + walker.offset[axis]), along < 1 || along > leg.length - 2];
}

function play(view) {
  cancelAnimationFrame(view.frame);
  if (!view.plot.layout?.meta?.routes) return;
  const { canvas } = view;
  const now = performance.now();
  const progressOf = (walker) => (now - walker.leaves) / walker.pace;
  view.flying = view.flying.filter((walker) => progressOf(walker) < walker.way.length - 1);
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.fillStyle = getComputedStyle(canvas).color;
  pen.strokeStyle = "#808894";
  for (const walker of view.flying.filter((each) => progressOf(each) >= 0)) {
    const [x, y, isWithin] = placeOf(view, walker, progressOf(walker));
    pen.globalAlpha = isWithin ? 0.3 : 1;
    pen.beginPath();
    pen.arc(x, y, walker.radius * view.plot.view.scale, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
  }
  drawTally(view);
  if (view.flying.length) view.frame = requestAnimationFrame(() => play(view));
}

async function render(root, data, emit, host) {
  const view = (root.view ??= build(root));
  const [before, crowd] = [view.crowd, data.walkers];
  const fresh = crowd && view.data ? crowd.total - (before?.total ?? 0) : 0;
  if (fresh < 0 || before?.graph !== crowd?.graph) view.flying = [];
  const isNew = !crowd || view.data?.plot.figure !== data.plot.figure || !view.plot._fullLayout;
  Object.assign(view, { data, crowd });
  assign(view.tally, "hidden", !crowd);
  assign(view.canvas, "hidden", !crowd);
  cancelAnimationFrame(view.frame);
  if (fresh > 0) launch(view, crowd.walkers.slice(-fresh));
  if (crowd) drawTally(view);
  if (isNew) await plotView(view.plot, data.plot, emit, host);
  if (crowd && view.data === data) play(view);
}
