// A list of cards to pick from, each with a tag, a title, a detail, a figure and a bar. Emits {pick: id}.

function buildCard(root, { tag, tone, title, detail, figure, bar, help }) {
  const card = element("button", `cw-card cw-tone-${tone}`, root);
  card.title = help;
  const top = element("span", "cw-line", card);
  element("span", "cw-title", top, title);
  element("span", "cw-figure", top, figure);
  const bottom = element("span", "cw-line cw-small", card);
  if (tag) element("span", "cw-kind", bottom, tag);
  element("span", "cw-title", bottom, detail);
  element("span", "cw-share", card).style.width = `${100 * bar}%`;
  return card;
}

function render(root, data, emit) {
  const view = (root.view ??= {});
  root.classList.add("cw-ranked");
  const content = JSON.stringify([data.cards, data.more, data.empty]);
  if (content !== view.content) {
    view.content = content;
    root.replaceChildren();
    view.cards = data.cards.map((card) => buildCard(root, card));
    if (!data.cards.length) element("p", "cw-empty", root, data.empty);
    view.more = data.more ? element("button", "cw-button cw-more", root, data.more) : {};
  }
  const picked = view.cards[data.cards.findIndex(({ id }) => JSON.stringify(id) === JSON.stringify(data.picked))];
  if (data.follows && picked && picked !== view.followed) {
    view.followed = picked;
    const top = picked.getBoundingClientRect().top - root.getBoundingClientRect().top;
    if (top < 0 || top > root.clientHeight - 40) root.scrollTop += top - root.clientHeight / 3;
  }
  view.more.onclick = () => emit({ more: true });
  view.cards.forEach((card, index) => {
    const { id } = data.cards[index];
    card.setAttribute("aria-current", JSON.stringify(id) === JSON.stringify(data.picked));
    card.onclick = () => emit({ pick: id });
    card.onkeydown = (event) => {
      const next = view.cards[index + { ArrowUp: -1, ArrowDown: 1 }[event.key]];
      if (!next) return;
      event.preventDefault();
      next.focus();
      next.click();
    };
  });
}
