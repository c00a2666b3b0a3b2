// A Plotly figure that is updated in place, so that zoom lasts while `layout.uirevision` does.
// With `data.clicks` it emits {x, y, customdata, curve}: "points" for a click on a point, "anywhere" for any.

// `layout.meta` may hold the `room` in pixels that the figure was laid out for, and the host is then told the
// real one; with `scrolls` the figure keeps its height. Any other figure shrinks its type below a `width`.

const BASE_FONT_PX = 16;
const DOUBLE_CLICK_MS = 400;
const USUAL_WIDTH_PX = 340;
const LEAST_SIZE_PX = 170;
const SMALLEST_SCALE = 0.68;
const PIXELS = { font: ["size"], line: ["width"], marker: ["size", "standoff"], margin: ["l", "r", "t", "b"] };

// Lines, markers and margins grow with the type.
function enlarge(part, scale) {
  for (const [key, value] of Object.entries(part)) {
    if (!value || typeof value !== "object" || ["x", "y", "z", "meta", "customdata"].includes(key)) continue;
    for (const name of PIXELS[/font$/.test(key) ? "font" : key] ?? []) {
      if (typeof value[name] === "number") value[name] *= scale;
      else if (Array.isArray(value[name])) value[name] = value[name].map((each) => each * scale);
    }
    enlarge(value, scale);
  }
}

function scaleOf(root, meta) {
  const type = parseFloat(getComputedStyle(document.documentElement).fontSize) / BASE_FONT_PX;
  if (meta.room) return Math.max(1, type);
  return Math.min(type, Math.max(SMALLEST_SCALE, root.clientWidth / (meta.width ?? USUAL_WIDTH_PX)));
}

function reportRoom(root, meta, host) {
  const view = root.view;
  const room = [root.clientWidth, root.clientHeight].map((length) => Math.floor(length / view.scale));
  if (!meta.room || room.some((length) => length < 100) || `${room}` === view.reported) return;
  view.reported = `${room}`;
  host.room(room);
}

// A trace with `meta.labels`, each [y, text], has more labels than fit. They come most important
// first, and each is shown where it finds `meta.gap` pixels of height free, so zooming in shows more.
function labelsThatFit(root, { labels, x, gap }, range) {
  const height = root._fullLayout?._size.h ?? root.clientHeight - 80;
  const room = (gap * root.view.scale * Math.abs(range[1] - range[0])) / height;
  const shown = [];
  for (const [y, text] of labels) {
    const inView = (y - range[0]) * (y - range[1]) < 0;
    if (inView && shown.every(([other]) => Math.abs(other - y) >= room)) shown.push([y, text]);
  }
  return { x: shown.map(() => x), y: shown.map(([y]) => y), text: shown.map(([, text]) => text) };
}

function sizeOf(root) {
  return `${root.clientWidth} ${root.clientHeight} ${getComputedStyle(document.documentElement).fontSize}`;
}

function listen(root, Plotly) {
  const view = root.view;
  // A double click resets the zoom, so a click counts only once no second one has followed.
  const emitUnlessDoubled = (point) => {
    view.click = setTimeout(() => {
      view.click = undefined;
      view.emit(point);
    }, DOUBLE_CLICK_MS);
  };
  root.on("plotly_click", ({ points: [point] }) => {
    if (view.isSecond || view.data.clicks !== "points") return;
    const whole = JSON.parse(view.data.figure).layout.yaxis?.range;
    const isZoomed = whole?.some((end, side) => end !== root._fullLayout.yaxis.range[side]);
    const emit = isZoomed ? emitUnlessDoubled : view.emit;
    emit({ x: point.x, y: point.y, customdata: point.customdata ?? null, curve: point.curveNumber });
  });
  root.on("plotly_relayout", () => {
    const thinned = [...root.data.keys()].filter((index) => root.data[index].meta?.labels);
    if (!thinned.length) return;
    const fits = thinned.map((index) => labelsThatFit(root, root.data[index].meta, root._fullLayout.yaxis.range));
    const each = (key) => fits.map((fit) => fit[key]);
    Plotly.restyle(root, { x: each("x"), y: each("y"), text: each("text") }, thinned);
  });
  // Plotly covers the page while a button is down, so the release is heard on the window.
  root.addEventListener("pointerdown", (down) => {
    view.isSecond = Boolean(view.click);
    view.click = clearTimeout(view.click);
    if (view.isSecond || view.data.clicks !== "anywhere" || !down.target.classList.contains("nsewdrag")) return;
    // An inset has axes of its own.
    if (!down.target.dataset.subplot.startsWith("xy")) return;
    const area = down.target.getBoundingClientRect();
    const release = (up) => {
      if (Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) > 4) return;
      const { xaxis, yaxis } = root._fullLayout;
      emitUnlessDoubled({ x: xaxis.p2d(up.clientX - area.left), y: yaxis.p2d(up.clientY - area.top) });
    };
    window.addEventListener("pointerup", release, { once: true });
  });
  view.resizer = new ResizeObserver(() => {
    if (root.offsetParent && view.size !== sizeOf(root)) render(root, view.data, view.emit, view.host);
  });
  view.resizer.observe(root);
}

function saveButton(Plotly, format, icon) {
  return {
    name: `Save as ${format.toUpperCase()}`,
    icon,
    click: (root) => {
      // The page's own background and text colours would leave a dark theme's export unreadable.
      const layout = { ...root.layout, paper_bgcolor: "#fff", font: { ...root.layout.font, color: "#222" } };
      const size = { width: layout.width, height: layout.height, scale: format === "png" ? 2 : 1 };
      Plotly.downloadImage({ data: root.data, layout }, { format, filename: root.view.data.name, ...size });
    },
  };
}

function dispose(root) {
  const view = root.view;
  view.isDisposed = true;
  view.resizer?.disconnect();
  view.purge?.();
}

async function render(root, data, emit, host) {
  const view = (root.view ??= { dispose: () => dispose(root) });
  Object.assign(view, { data, emit, host });
  root.classList.add("cw-plot");
  const Plotly = await host.plotly();
  if (view.data !== data || view.isDisposed) return;

  const figure = JSON.parse(data.figure);
  const { color, fontFamily } = getComputedStyle(root);
  const meta = figure.layout.meta ?? {};
  root.classList.toggle("cw-scrolls", Boolean(meta.scrolls));
  view.size = sizeOf(root);
  view.scale = scaleOf(root, meta);
  reportRoom(root, meta, host);
  if (view.scale !== 1) enlarge(figure, view.scale);
  const [width, height] = [root.clientWidth, meta.scrolls ? meta.room[1] * view.scale : root.clientHeight];
  // Plotly fails for good where the margins leave no room, as they may for a moment while the window changes.
  const least = LEAST_SIZE_PX * view.scale;
  const layout = { uirevision: "kept", ...figure.layout, width: Math.max(width, least), height: Math.max(height, least) };
  layout.paper_bgcolor = "rgba(0,0,0,0)";
  layout.font = { ...layout.font, color, family: fontFamily };
  layout.modebar = { bgcolor: "rgba(0,0,0,0)", color: "#808894", activecolor: color };
  const { yaxis } = root.layout?.uirevision === layout.uirevision ? root._fullLayout : layout;
  for (const trace of figure.data) {
    if (trace.meta?.labels) Object.assign(trace, labelsThatFit(root, trace.meta, yaxis.range));
  }
  view.config ??= {
    displaylogo: false,
    showSendToCloud: false,
    showTips: false,
    doubleClick: "reset",
    doubleClickDelay: DOUBLE_CLICK_MS,
    modeBarButtons: [
      ["zoom2d", "pan2d", "resetScale2d"],
      [saveButton(Plotly, "png", Plotly.Icons.camera), saveButton(Plotly, "svg", Plotly.Icons.disk)],
    ],
  };
  const drawn = Plotly.react(root, figure.data, layout, view.config);
  // Plotly ends a draw, a resize or a restyle in later promise callbacks, which fail on a purged plot.
  // So the purge waits for the draw, and then for a task of its own.
  view.purge = () => drawn.finally(() => setTimeout(() => Plotly.purge(root)));
  await drawn;
  if (view.isDisposed) return;
  if (!view.resizer) listen(root, Plotly);
  root.dispatchEvent(new CustomEvent("cw-drawn", { bubbles: true }));
}
