// The loaded documents, a row each. A click or the arrow keys select one.

const HEADINGS = ["Document", "Read as", "Words", "Mentions", "Clusters", ""];

function render(root, data, emit) {
  const hadFocus = root.contains(document.activeElement);
  const scrolled = root.scrollTop;
  root.classList.add("cw-documents");
  root.replaceChildren();
  const table = element("table", "", root);
  const heading = element("tr", "", element("thead", "", table));
  for (const name of HEADINGS) element("th", "", heading, name).scope = "col";
  const body = element("tbody", "", table);
  const names = data.rows.map((row, place) => {
    const line = element("tr", place === data.selected ? "cw-chosen" : "", body);
    line.onclick = () => emit({ select: row.name });
    const name = element("button", "cw-name", element("td", "", line), row.name);
    name.title = row.name;
    name.tabIndex = place === data.selected ? 0 : -1;
    const format = element("td", "", line, row.format);
    if (row.warnings) element("span", "cw-warned", format, " ⚠").title = "Reading it gave a warning.";
    for (const count of row.counts) element("td", "", line, count?.toLocaleString("en") ?? "no gold");
    const remove = element("button", "cw-remove", element("td", "", line), "✕");
    remove.title = remove.ariaLabel = `Remove ${row.name}`;
    remove.tabIndex = name.tabIndex;
    remove.onclick = (event) => {
      event.stopPropagation();
      emit({ remove: row.name });
    };
    return name;
  });
  if (data.total > data.rows.length) {
    const range = `${data.begin + 1} to ${data.begin + data.rows.length} of ${data.total}`;
    element("p", "cw-more", root, `Documents ${range}. The Document box above finds the others.`);
  }
  root.onkeydown = (event) => {
    const row = data.rows[data.selected + { ArrowUp: -1, ArrowDown: 1 }[event.key]];
    if (!row) return;
    event.preventDefault();
    emit({ select: row.name });
  };
  root.scrollTop = scrolled;
  const chosen = names[data.selected];
  if (hadFocus) chosen?.focus({ preventScroll: true });
  if (chosen && root.revealed !== chosen.title) {
    root.revealed = chosen.title;
    requestAnimationFrame(() => chosen.scrollIntoView({ block: "nearest" }));
  }
}
