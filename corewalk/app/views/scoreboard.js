// The live scores: a headline that opens to the metrics, and a small table whose first row heads it.

function render(root, data) {
  root.classList.add("cw-scoreboard");
  const details = root.firstChild ?? element("details", "", root);
  // The summary stays, or a click on it would be lost while a slider moves.
  const summary = details.firstChild ?? element("summary", "", details);
  summary.replaceChildren();
  while (summary.nextSibling) summary.nextSibling.remove();
  element("strong", "cw-headline", summary, data.headline).title = data.help;
  if (data.warning) element("div", "cw-warning", summary, `⚠ ${data.warning}`);
  element("div", "cw-detail", details, data.detail);
  const table = element("table", "", details);
  data.rows.forEach((cells, index) => {
    const row = element("tr", "", table);
    for (const { text, help } of cells) element(index ? "td" : "th", "", row, text).title = help;
  });
  if (data.note) element("div", "cw-detail", details, data.note);
}
