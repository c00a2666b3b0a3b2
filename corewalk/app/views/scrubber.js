// uses: plot, text
// A max-antecedent run, step by step. The marks of the current step are drawn over the plots,
// so that playing redraws only the small plot of one step.

const SVG = "http://www.w3.org/2000/svg";
const PLOTS = ["map", "trajectory", "transitions", "profile"];
const TAB_TITLES = { map: "Map", trajectory: "Objective", transitions: "Transitions", profile: "One step" };
const SLOW_MS = 1200;
const FAST_MS = 250;
const FRAMES_AHEAD = 8;
const FRAMES_KEPT = 600;

function shape(tag, className, parent) {
  const node = document.createElementNS(SVG, tag);
  node.setAttribute("class", className);
  return parent.appendChild(node);
}

function build(root, view) {
  root.classList.add("cw-scrubber");
  const bar = element("div", "cw-bar", root);
  const button = (label, help, action) => {
    const node = element("button", "cw-button", bar, label);
    Object.assign(node, { title: help, onclick: action });
    node.setAttribute("aria-label", help);
    return node;
  };
  view.back = button("Back", "One step back", () => jump(view, view.step - 1));
  view.play = button("Play", "Play or pause the run", () => (view.timer ? rest(view) : play(view)));
  view.forth = button("Step", "One step forward", () => jump(view, view.step + 1));
  view.range = Object.assign(element("input", "", bar), { type: "range", min: 0 });
  view.range.title = "The step that every picture shows";
  view.range.setAttribute("aria-label", "Step");
  view.range.oninput = () => jump(view, Number(view.range.value));
  view.count = element("span", "cw-count", bar);
  view.caption = element("span", "cw-caption", bar);
  view.caption.setAttribute("aria-live", "polite");

  // On a phone these choose the one picture that is shown.
  const tabs = element("div", "cw-tabs", root);
  const show = (shown) => {
    root.dataset.shown = shown;
    PLOTS.forEach((name, place) => tabs.children[place].setAttribute("aria-pressed", name === shown));
  };
  for (const name of PLOTS) element("button", "cw-button", tabs, TAB_TITLES[name]).onclick = () => show(name);
  show(PLOTS[0]);

  view.panels = {};
  for (const name of PLOTS) {
    const box = element("div", `cw-panel cw-${name}`, root);
    const plot = element("div", "cw", box);
    const layer = shape("svg", "cw-layer", box);
    const [outline, way, dot] = [["polygon", "cw-outline"], ["polyline", "cw-way"], ["circle", "cw-dot"]].map(
      ([tag, className]) => shape(tag, className, layer),
    );
    const panel = (view.panels[name] = { plot, layer, outline, way, dot });
    plot.addEventListener("cw-drawn", () => {
      if (!panel.listening) for (const event of ["plotly_afterplot", "plotly_relayouting"]) plot.on(event, () => place(panel));
      panel.listening = true;
      place(panel);
    });
  }
  view.text = element("div", "cw", element("div", "cw-panel cw-story", root));
  view.resizer = new ResizeObserver(() => {
    draw(view);
    drawLinks(view);
  });
  view.resizer.observe(view.text);
}

function place({ plot, layer, outline, way, dot, cursor }) {
  const { xaxis, yaxis, _size: size } = plot._fullLayout ?? {};
  layer.style.display = cursor && xaxis ? "" : "none";
  if (!cursor || !xaxis) return;
  const pixel = ([x, y]) => [xaxis.d2p(x), yaxis.d2p(y)];
  Object.assign(layer.style, { left: `${size.l}px`, top: `${size.t}px`, width: `${size.w}px`, height: `${size.h}px` });
  outline.setAttribute("points", (cursor.outline ?? []).map(pixel).join(" "));
  way.setAttribute("points", (cursor.way ?? []).map(pixel).join(" "));
  // Where the map's inset shows the point, the dot goes there.
  const inset = [plot._fullLayout.xaxis3, plot._fullLayout.yaxis3];
  const isInset = inset.every((axis, side) => axis?.range[0] <= cursor.point[side] && cursor.point[side] <= axis.range[1]);
  const centre = isInset
    ? inset.map((axis, side) => axis._offset - [size.l, size.t][side] + axis.d2p(cursor.point[side]))
    : pixel(cursor.point);
  dot.style.transform = "translate(" + centre.map((value) => `${value}px`) + ")";
}

function drawPlot(view, name, data, cursor) {
  const panel = view.panels[name];
  panel.cursor = cursor;
  if (panel.figure === data.figure && panel.theme === view.theme) return place(panel);
  Object.assign(panel, { figure: data.figure, theme: view.theme });
  const clicked = {
    map: ({ x, y }) => {
      stop(view);
      view.emit({ start: [x, y] });
    },
    trajectory: ({ x }) => jump(view, Math.round(x)),
    transitions: ({ customdata }) => customdata !== null && jump(view, customdata),
  };
  plotView(panel.plot, data, clicked[name], view.host);
}

// For the switch in the caption, a dashed arc to the old antecedent and a solid one to the new.
function drawLinks(view) {
  view.arcs?.remove();
  view.arcs = shape("svg", "cw-arcs", view.text);
  const frame = view.shown;
  const area = view.text.getBoundingClientRect();
  const top = (mention) => {
    const box = view.text.querySelector(`[data-mention="${mention}"]`)?.getClientRects()[0];
    return box && [box.left + box.width / 2 - area.left, box.top - area.top + view.text.scrollTop - 3];
  };
  for (const [mention, old, taken] of frame?.links.slice(0, 1) ?? []) {
    for (const [antecedent, look] of [[old, frame.tied ? "cw-tied" : "cw-left"], [taken, frame.tied ? "cw-tied" : "cw-taken"]]) {
      const [from, to] = [top(mention), top(antecedent)];
      if (!from || !to) continue;
      const bend = [(from[0] + to[0]) / 2, Math.max(Math.min(from[1], to[1]) - 26, -8)];
      shape("path", look, view.arcs).setAttribute("d", `M${from} Q${bend} ${to}`);
      const angle = (Math.atan2(to[1] - bend[1], to[0] - bend[0]) * 180) / Math.PI;
      const head = shape("polygon", look, view.arcs);
      head.setAttribute("points", "3,0 -10,-6 -10,6");
      head.setAttribute("transform", `translate(${to}) rotate(${angle})`);
    }
  }
}

function drawText(view, frame) {
  const marks = {};
  const [selected = null, old, taken] = frame.links[0] ?? [];
  for (const [mention] of frame.links.slice(1)) marks[mention] = "also";
  if (selected !== null) Object.assign(marks, { [old]: "rival", [taken]: frame.tied ? "rival" : "selected" });
  textView(view.text, { ...view.texts[frame.text], selected, marks }, () => {});
  view.text.setAttribute("aria-label", "Text, with the link that switches at this step.");
  view.shown = frame;
  drawLinks(view);
}

function draw(view) {
  const { data, step } = view;
  const last = data.values.length - 1;
  const frame = view.frames.get(step);
  // Plots read their type size and colour from the page when they are drawn.
  const theme = `${getComputedStyle(document.documentElement).fontSize} ${getComputedStyle(view.root).color}`;
  if (view.theme !== theme) Object.assign(view, { theme, shown: null });
  Object.assign(view.range, { max: last, value: step });
  view.back.disabled = step === 0;
  view.forth.disabled = step === last;
  view.play.textContent = view.timer ? "Pause" : "Play";
  view.count.textContent = `${step} / ${last}`;
  view.root.classList.toggle("cw-waiting", !frame);
  drawPlot(view, "map", data.map, frame?.map ?? { point: data.points[step] });
  drawPlot(view, "trajectory", data.trajectory, frame?.trajectory ?? { point: [step, data.values[step]] });
  if (!frame || frame === view.shown) return;
  view.caption.textContent = view.caption.title = frame.caption;
  drawPlot(view, "transitions", view.graphs[frame.rows], frame.transitions);
  drawPlot(view, "profile", frame.profile, null);
  drawText(view, frame);
}

function stop(view) {
  clearInterval(view.timer);
  clearTimeout(view.report);
  view.timer = null;
}

// Python hears of the step once the hand rests: it keeps it for a reload, and sends missing frames.
function rest(view) {
  stop(view);
  draw(view);
  const delay = view.frames.has(view.step) ? 500 : 100;
  view.report = setTimeout(() => view.emit({ step: view.step, wanted: view.step }), delay);
}

function jump(view, step) {
  view.step = Math.min(Math.max(step, 0), view.data.values.length - 1);
  rest(view);
}

function play(view) {
  const last = view.data.values.length - 1;
  const tick = () => {
    let missing = view.step + 1;
    while (view.frames.has(missing)) missing++;
    const overdue = performance.now() - view.askedAt > 3000;
    if (missing <= Math.min(last, view.step + FRAMES_AHEAD) && (view.asked !== missing || overdue)) {
      Object.assign(view, { asked: missing, askedAt: performance.now() });
      view.emit({ step: view.step, wanted: missing });
    }
    if (view.frames.has(view.step + 1)) view.step++;
    if (view.step === last) rest(view);
    else draw(view);
  };
  stop(view);
  view.timer = setInterval(tick, Math.min(SLOW_MS, Math.max(FAST_MS, 15000 / last)));
  if (view.step < last) return tick();
  view.step = 0;
  draw(view);
}

function render(root, data, emit, host) {
  const view = (root.view ??= { root });
  Object.assign(view, { data, emit, host });
  if (!view.panels) build(root, view);
  if (view.key !== data.key) {
    stop(view);
    Object.assign(view, { key: data.key, step: data.step, frames: new Map(), graphs: {}, texts: {} });
  }
  if (view.room !== data.room) Object.assign(view, { room: data.room, shown: null, frames: new Map() });
  for (const step of view.frames.keys()) {
    if (view.frames.size > FRAMES_KEPT && Math.abs(step - view.step) > 100) view.frames.delete(step);
  }
  for (const [step, frame] of Object.entries(data.frames)) {
    if (!view.frames.has(Number(step))) view.frames.set(Number(step), frame);
  }
  Object.assign(view.graphs, data.graphs);
  Object.assign(view.texts, data.texts);
  view.dispose = () => {
    stop(view);
    view.resizer.disconnect();
    for (const { plot } of Object.values(view.panels)) plot.view?.dispose?.();
  };
  draw(view);
}
