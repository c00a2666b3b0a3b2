// A Plotly figure that is updated in place, so that zoom lasts while `layout.uirevision` does.
// With `data.clicks` it emits {x, y, customdata, curve}: "points" for a click on a point, "anywhere" for any.

const BASE_FONT_PX = 16;

function scaleFonts(part, scale) {
  for (const [key, value] of Object.entries(part)) {
    if (!value || typeof value !== "object" || key === "x" || key === "y") continue;
    if (/font$/.test(key) && typeof value.size === "number") value.size *= scale;
    else scaleFonts(value, scale);
  }
}

// A trace with `meta.labels` has more labels than fit. They come most important first, and
// each is shown where it finds `meta.gap` pixels of height free, so zooming in shows more.
// The others become a space: Plotly drops an empty label's node, and never brings it back.
function thinLabels(root, traces, range) {
  const height = root._fullLayout?._size.h ?? root.clientHeight - 70;
  const pixels = height / Math.abs(range[1] - range[0]);
  for (const trace of traces.filter((each) => each.meta?.labels)) {
    const taken = [];
    trace.text = trace.meta.labels.map((label, index) => {
      const y = trace.y[index] * pixels;
      if (taken.some((other) => Math.abs(other - y) < trace.meta.gap * root.view.scale)) return " ";
      taken.push(y);
      return label;
    });
  }
}

function listen(root, Plotly) {
  const view = root.view;
  root.on("plotly_click", ({ points: [point] }) => {
    if (view.data.clicks !== "points") return;
    view.emit({ x: point.x, y: point.y, customdata: point.customdata ?? null, curve: point.curveNumber });
  });
  root.on("plotly_relayout", () => {
    if (!root.data.some((trace) => trace.meta?.labels)) return;
    thinLabels(root, root.data, root._fullLayout.yaxis.range);
    Plotly.restyle(root, { text: root.data.map((trace) => trace.text) });
  });
  // Plotly covers the page while a button is down, so the release is heard on the window.
  root.addEventListener("pointerdown", (down) => {
    if (view.data.clicks !== "anywhere" || !down.target.classList.contains("nsewdrag")) return;
    const area = down.target.getBoundingClientRect();
    const release = (up) => {
      if (Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) > 4) return;
      const { xaxis, yaxis } = root._fullLayout;
      view.emit({ x: xaxis.p2d(up.clientX - area.left), y: yaxis.p2d(up.clientY - area.top) });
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

async function render(root, data, emit, host) {
  const view = (root.view ??= {});
  Object.assign(view, { data, emit });
  root.classList.add("cw-plot");
  const Plotly = await host.plotly();
  if (view.data !== data) return;

  const figure = JSON.parse(data.figure);
  const { color, fontFamily } = getComputedStyle(root);
  view.scale = parseFloat(getComputedStyle(document.documentElement).fontSize) / BASE_FONT_PX;
  if (view.scale !== 1) scaleFonts(figure, view.scale);
  const layout = { uirevision: "kept", ...figure.layout, height: undefined, width: undefined, autosize: true };
  layout.font = { ...layout.font, color, family: fontFamily };
  layout.modebar = { bgcolor: "rgba(0,0,0,0)", color: "#808894", activecolor: color };
  if (figure.data.some((trace) => trace.meta?.labels)) {
    const kept = root.layout?.uirevision === layout.uirevision;
    thinLabels(root, figure.data, kept ? root._fullLayout.yaxis.range : layout.yaxis.range);
  }
  view.config ??= {
    displaylogo: false,
    showSendToCloud: false,
    showTips: false,
    doubleClick: "reset",
    modeBarButtons: [
      ["zoom2d", "pan2d", "resetScale2d"],
      [saveButton(Plotly, "png", Plotly.Icons.camera), saveButton(Plotly, "svg", Plotly.Icons.disk)],
    ],
  };
  await Plotly.react(root, figure.data, layout, view.config);
  if (!view.resizer) listen(root, Plotly);
  view.dispose = () => {
    view.resizer.disconnect();
    Plotly.purge(root);
  };
  root.dispatchEvent(new CustomEvent("cw-drawn", { bubbles: true }));
}
