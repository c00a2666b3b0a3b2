// Sliders that act while they are dragged. Emits {values, gesture, dragged, serial}, {search}, {family},
// {move}, {button} or the event of the button for more.
// One change is under way at a time, and Python answers it by echoing `serial`; so a slow
// document skips the values in between, and the last one always arrives.

const PATIENCE_MS = 3000;

function rounded(value) {
  const fits = value === 0 || (Math.abs(value) >= 0.005 && Math.abs(value) < 1000);
  return fits ? value.toFixed(Math.abs(value) < 100 ? 2 : 0) : value.toExponential(0);
}

function signed(value) {
  const digits = Math.abs(value) < 100 ? Math.abs(value).toFixed(2) : rounded(Math.abs(value));
  return Number(digits) === 0 ? digits : `${value < 0 ? "−" : "+"}${digits}`;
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

function buildRow(view, { name, help, label, family, member }) {
  const row = element("div", "cw-weight");
  row.dataset.name = name;
  row.title = family ? help : `${name}\n${help}`;
  row.classList.toggle("cw-family", Boolean(family));
  row.classList.toggle("cw-member", Boolean(member));
  row.classList.toggle("cw-long", Boolean(label) || name.length > 20);
  if (label) Object.assign(row, { role: "group", ariaLabel: label });
  const title = element(family ? "button" : "span", "cw-name", row, label ?? name);
  if (family) title.onclick = () => view.emit({ family: title.ariaExpanded === "true" ? "" : family });
  const share = element("span", "cw-share", row);
  share.title = "What this adds to the score of the selected move";
  const range = element("input", "cw-range", row);
  const box = element("input", "cw-box", row);
  range.type = "range";
  range.step = "any";
  box.inputMode = "decimal";
  range.setAttribute("aria-label", family ? label : name);
  box.setAttribute("aria-label", `${family ? label : name}, exact value`);
  if (family) element("span", "cw-times", row, "×").ariaHidden = "true";
  const effect = element("span", "cw-effect", row);
  const parts = { row, title, share, range, box, effect };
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
    if (Number(typed) === parts.value) return;
    parts.value = Number(typed);
    change(view, name, parts.value);
    view.gesture++;
  };
  // JupyterLab takes the press of Enter for itself, so no change is reported there.
  box.onkeyup = (event) => event.key === "Enter" && box.onchange();
  box.oninput = () => box.setCustomValidity("");
  return parts;
}

function build(root) {
  root.classList.add("cw-sliders");
  const view = { id: Math.random().toString(36).slice(2), count: 0, gesture: 0, waiting: [], rows: new Map() };
  view.bar = element("div", "cw-bar", root);
  view.search = element("input", "cw-box cw-search", root);
  view.search.type = "search";
  view.search.placeholder = view.search.title = view.search.ariaLabel = "Search the weights";
  view.search.oninput = () => view.emit({ search: view.search.value });
  view.caption = element("div", "cw-caption", root);
  view.move = element("label", "cw-move", root, "Move");
  view.moves = element("select", "", view.move);
  view.moves.ariaLabel = "The move whose score is shared out";
  view.score = element("span", "cw-share", element("span", "", view.move, "scores "));
  view.move.title = "Each family's share of this move's score is beside its name. The shares add up to the score.";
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

function renderMove(view, move) {
  assign(view.move, "hidden", !move);
  if (!move) return;
  const labels = move.options.map(({ label }) => label);
  if (JSON.stringify(labels) !== view.labels) {
    view.labels = JSON.stringify(labels);
    view.moves.replaceChildren(...labels.map((label) => element("option", "", null, label)));
    view.chosen = null;
  }
  // Data that was made before the person's choice must not take the choice back.
  if (view.chosen !== move.chosen) view.moves.selectedIndex = view.chosen = move.chosen;
  view.moves.onchange = () => view.emit({ move: move.options[view.moves.selectedIndex].ends });
  assign(view.score, "textContent", signed(move.score));
}

// A row that stays is left in the page, so that it keeps the focus when a family opens or closes.
function placeRows(root, view, sliders) {
  const keys = sliders.map(({ name, label, help, member }) => JSON.stringify([name, label, help, member]));
  view.rows = new Map(keys.map((key, index) => [key, view.rows.get(key) ?? buildRow(view, sliders[index])]));
  const nodes = [...view.rows.values()].map(({ row }) => row);
  const lastMember = sliders.findLastIndex(({ member }) => member);
  if (lastMember >= 0) nodes.splice(lastMember + 1, 0, view.more);
  else if (view.more.parentNode !== root) root.append(view.more);
  for (const node of [...view.list.children]) if (!nodes.includes(node)) node.remove();
  nodes.forEach((node, index) => {
    if (view.list.children[index] !== node) view.list.insertBefore(node, view.list.children[index] ?? null);
  });
  return [...view.rows.values()];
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
  view.more.onclick = () => view.emit(data.more.event);
  renderMove(view, data.move);

  const rows = placeRows(root, view, data.sliders);
  data.sliders.forEach(({ name, value, base, low, high, step, coarse, effect, idle, share, family, open, help }, index) => {
    const parts = rows[index];
    parts.step = step ?? 0.01;
    // An arrow key moves a free slider by a hundredth of its length, which a coarse step would round away.
    assign(parts.range, "step", coarse ? String(step) : "any");
    parts.row.classList.toggle("cw-moved", value !== base);
    parts.row.classList.toggle("cw-idle", Boolean(idle));
    const adds = typeof share === "number" ? signed(share) : "";
    assign(parts.share, "textContent", adds);
    assign(parts.range, "ariaDescription", adds ? `adds ${adds} to the move's score` : effect || null);
    if (family) {
      assign(parts.effect, "textContent", open ? help : "");
      assign(parts.range, "ariaValueText", `times ${value}`);
      // A family that is opened low in the list would show none of its weights.
      if (open && parts.title.ariaExpanded === "false") rows[index + 1].row.scrollIntoView({ block: "nearest" });
      assign(parts.title, "ariaExpanded", String(open));
    } else assign(parts.effect, "textContent", effect || adds ? `${name} ${effect}` : "");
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
