// The live scores: a headline, and a small table whose first row heads it.

function render(root, data) {
  root.classList.add("cw-scoreboard");
  root.replaceChildren();
  const top = element("div", "cw-top", root);
  element("strong", "cw-headline", top, data.headline).title = data.help;
  element("span", "cw-detail", top, data.detail);
  if (data.warning) element("div", "cw-warning", root, `⚠ ${data.warning}`);
  const table = element("table", "", root);
  data.rows.forEach((cells, index) => {
    const row = element("tr", "", table);
    for (const { text, help } of cells) element(index ? "td" : "th", "", row, text).title = help;
  });
}
