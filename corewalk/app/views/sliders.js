// Sliders that act while they are dragged. Emits {values, gesture, dragged, serial}, {search}, {all_weights} or {button}.
// One change is under way at a time, and Python answers it by echoing `serial`; so a slow
// document skips the values in between, and the last one always arrives.

const PATIENCE_MS = 3000;

function rounded(value) {
  const fits = value === 0 || (Math.abs(value) >= 0.005 && Math.abs(value) < 1000);
  return fits ? value.toFixed(Math.abs(value) < 100 ? 2 : 0) : value.toExponential(0);
}

function send(view) {
  if (view.sent || !view.waiting.length) return;
  view.sent = { ...view.waiting.shift(), serial: `${view.id}:${++view.count}` };
  view.emit(view.sent);
  view.timer = setTimeout(() => answered(view), PATIENCE_MS);
}

function answered(view) {
  clearTimeout(view.timer);
  view.sent = null;
  send(view);
}

function change(view, name, value, dragged = false) {
  const gesture = `${view.id}:${view.gesture}:${name}`;
  if (view.waiting.at(-1)?.gesture === gesture) view.waiting.pop();
  view.waiting.push({ values: { [name]: value }, gesture, dragged });
  send(view);
}

function buildRow(view, list, { name, help, label }) {
  const row = element("div", "cw-weight", list);
  row.dataset.name = name;
  row.title = `${name}\n${help}`;
  row.classList.toggle("cw-long", Boolean(label) || name.length > 20);
  element("span", "cw-name", row, label ?? name);
  const range = element("input", "cw-range", row);
  const box = element("input", "cw-box", row);
  range.type = "range";
  range.step = "any";
  box.inputMode = "decimal";
  range.setAttribute("aria-label", name);
  box.setAttribute("aria-label", `${name}, exact value`);
  const effect = element("span", "cw-effect", row);
  const parts = { row, range, box, effect };
  const move = (value) => {
    parts.value = value;
    box.value = rounded(value);
    change(view, name, value, true);
  };
  const stepped = (value) => Number((Math.round(value / parts.step) * parts.step).toFixed(6));
  range.onpointerdown = () => (view.dragging = name);
  range.onpointerup = range.onpointercancel = () => (view.dragging = null);
  range.oninput = () => move(stepped(range.valueAsNumber));
  range.onchange = () => view.gesture++;
  // The box shows two decimals, and every digit once it has the focus.
  box.onfocus = () => {
    box.value = parts.value;
    box.select();
  };
  box.onblur = () => (box.value = rounded(parts.value));
  box.onchange = () => {
    const typed = box.value.trim().replace(",", ".").replace("−", "-");
    const valid = typed !== "" && Math.abs(Number(typed)) <= 1e12;
    box.setCustomValidity(valid ? "" : "Type a number within ±1e12.");
    if (!valid) return void box.reportValidity();
    parts.value = Number(typed);
    change(view, name, parts.value);
    view.gesture++;
  };
  box.oninput = () => box.setCustomValidity("");
  return parts;
}

function build(root) {
  root.classList.add("cw-sliders");
  const view = { id: Math.random().toString(36).slice(2), count: 0, gesture: 0, waiting: [] };
  view.bar = element("div", "cw-bar", root);
  view.search = element("input", "cw-box cw-search", root);
  view.search.type = "search";
  view.search.placeholder = view.search.title = view.search.ariaLabel = "Search the weights";
  view.search.oninput = () => view.emit({ search: view.search.value });
  view.caption = element("div", "cw-caption", root);
  view.list = element("div", "cw-list", root);
  view.more = element("button", "cw-button cw-more", root);
  return view;
}

function renderButtons(view, buttons) {
  if (view.bar.children.length !== buttons.length) {
    view.bar.replaceChildren(...buttons.map(() => element("button", "cw-button")));
  }
  buttons.forEach(({ label, help, disabled }, index) => {
    const button = view.bar.children[index];
    assign(button, "textContent", label);
    assign(button, "title", help);
    assign(button, "disabled", Boolean(disabled));
    button.onclick = () => view.emit({ button: label });
  });
}

function render(root, data, emit) {
  const view = (root.view ??= build(root));
  view.emit = emit;
  if (view.sent && data.serial === view.sent.serial) answered(view);
  renderButtons(view, data.buttons ?? []);
  assign(view.search, "hidden", typeof data.search !== "string");
  if (!view.search.matches(":focus")) assign(view.search, "value", data.search ?? "");
  assign(view.caption, "textContent", data.caption ?? "");
  assign(view.more, "hidden", !data.more);
  assign(view.more, "textContent", data.more?.label ?? "");
  view.more.onclick = () => view.emit({ all_weights: data.more.all_weights });

  const names = JSON.stringify(data.sliders.map(({ name }) => name));
  if (names !== view.names) {
    view.names = names;
    view.list.replaceChildren();
    view.rows = data.sliders.map((slider) => buildRow(view, view.list, slider));
  }
  data.sliders.forEach(({ name, value, base, low, high, step, effect, idle }, index) => {
    const parts = view.rows[index];
    parts.step = step ?? 0.01;
    parts.row.classList.toggle("cw-moved", value !== base);
    parts.row.classList.toggle("cw-idle", Boolean(idle));
    assign(parts.effect, "textContent", effect ? `${name} ${effect}` : "");
    const unanswered = [view.sent, ...view.waiting].some((event) => event && name in event.values);
    if (unanswered || view.dragging === name) return;
    assign(parts.range, "min", String(Math.min(low, value)));
    assign(parts.range, "max", String(Math.max(high, value)));
    if (parts.range.valueAsNumber !== value) parts.range.value = value;
    if (parts.value === value) return;
    parts.value = value;
    parts.box.value = parts.box.matches(":focus") ? value : rounded(value);
  });
}
