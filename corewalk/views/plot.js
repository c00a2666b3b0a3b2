// A Plotly figure that is updated in place, so that zoom lasts while `layout.uirevision` does.
// With `data.clicks` it emits {x, y, customdata, curve}: "points" for a click on a point, "anywhere" for any.

const BASE_FONT_PX = 16;
const DOUBLE_CLICK_MS = 400;

function scaleFonts(part, scale) {
  for (const [key, value] of Object.entries(part)) {
    if (!value || typeof value !== "object" || ["x", "y", "meta"].includes(key)) continue;
    if (/font$/.test(key) && typeof value.size === "number") value.size *= scale;
    else scaleFonts(value, scale);
  }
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
    const area = down.target.getBoundingClientRect();
    const release = (up) => {
      if (Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) > 4) return;
      const { xaxis, yaxis } = root._fullLayout;
      emitUnlessDoubled({ x: xaxis.p2d(up.clientX - area.left), y: yaxis.p2d(up.clientY - area.top) });
    };
    window.addEventListener("pointerup", release, { once: true });
  });
  view.resizer = new ResizeObserver(() => {
    const { width, height } = root._fullLayout ?? {};
    const resized = Math.abs(width - root.clientWidth) > 1 || Math.abs(height - root.clientHeight) > 1;
    if (resized && root.offsetParent) Plotly.Plots.resize(root);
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
      const size = { width: root.clientWidth, height: root.clientHeight, scale: format === "png" ? 2 : 1 };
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
  Object.assign(view, { data, emit });
  root.classList.add("cw-plot");
  const Plotly = await host.plotly();
  if (view.data !== data || view.isDisposed) return;

  const figure = JSON.parse(data.figure);
  const { color, fontFamily } = getComputedStyle(root);
  view.scale = parseFloat(getComputedStyle(document.documentElement).fontSize) / BASE_FONT_PX;
  if (view.scale !== 1) scaleFonts(figure, view.scale);
  const layout = { uirevision: "kept", ...figure.layout, height: undefined, width: undefined, autosize: true };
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
