// uses: text, scoreboard, plot, walkers, sliders
// The Explore page in one view, for a notebook. It emits its parts' events, and {Name: value} for a switch.

function build(root) {
  root.classList.add("cw-explorer");
  const view = { switches: element("div", "cw-switches", root), refusal: element("div", "cw-refusal", root) };
  view.refusal.setAttribute("role", "alert");
  const columns = element("div", "cw-columns", root);
  const words = element("div", "cw-left", columns);
  view.text = element("div", "cw", words);
  view.scores = element("div", "cw", words);
  view.plot = element("div", "cw", columns);
  view.sliders = element("div", "cw", columns);
  view.dispose = () => view.plot.view?.dispose?.();
  return view;
}

function renderSwitches(view, switches, emit) {
  view.selects ??= switches.map(({ name, options, help, titles }) => {
    const label = element("label", "", view.switches, `${name} `);
    label.title = help;
    const select = element("select", "", label);
    for (const option of options) element("option", "", select, titles[option] ?? option).value = option;
    select.disabled = options.length < 2;
    select.onchange = () => emit({ [name]: select.value });
    return select;
  });
  view.release ??= element("button", "cw-button", view.switches, "Release 100 walkers");
  view.release.onclick = () => emit({ release: true });
  switches.forEach(({ value }, index) => assign(view.selects[index], "value", value));
}

function render(root, data, emit, host) {
  const view = (root.view ??= build(root));
  renderSwitches(view, data.switches, emit);
  assign(view.refusal, "textContent", data.refusal);
  // What was drawn before a refusal is no longer true.
  root.classList.toggle("cw-refused", !data.plot);
  slidersView(view.sliders, data.sliders, emit);
  if (data.text) textView(view.text, data.text, emit);
  if (data.scores) scoreboardView(view.scores, data.scores);
  if (data.plot) walkersView(view.plot, data, emit, host);
}
