// The text with its mentions. The words are laid out once; a new weight only repaints mentions.

const SHORT_TOKENS = 120;
const FINISH_MS = 700;
const NO_SPACE_BEFORE = /^([.,;:!?%)\]}”’…]+|['’](s|d|m|re|ve|ll)|n['’]t)$/i;
const NO_SPACE_AFTER = /^[(\[{“‘]$/;

function build(root, data, view) {
  root.replaceChildren();
  const pager = (label, mention) => {
    element("button", "cw-button cw-pager", root, label).onclick = () => view.emit({ mention });
  };
  const end = data.begin + data.spans.length;
  if (data.begin > 0) pager(`↑ Mentions before ${data.begin}`, data.begin - 1);
  const body = element("div", "cw-words", root);
  body.dir = "auto";
  if (end < data.total) pager(`↓ Mentions from ${end} of ${data.total}`, end);

  view.mentions = data.spans.map(() => ({ parts: [], look: "" }));
  const open = [];
  const inner = () => (open.length ? open.at(-1).node : body);
  const enter = (index) => {
    const node = element("span", "cw-mention", inner());
    node.dataset.mention = data.begin + index;
    view.mentions[index].parts.push(node);
    open.push({ index, node });
  };
  const unread = (place) => data.unread?.[place] && element("span", "cw-unread", inner(), data.unread[place]);
  const breaks = new Set(data.breaks);
  let next = 0;
  let glued = true;
  let quoted = false;
  data.tokens.forEach((token, place) => {
    const closesQuote = token === '"' && quoted;
    if (token === '"') quoted = !quoted;
    const spaced = !glued && !closesQuote && (breaks.has(place) || !NO_SPACE_BEFORE.test(token));
    const gap = unread(place) ? "" : (data.gaps?.[place] ?? (spaced ? " " : ""));
    if (gap) inner().append(" ");
    if (gap === "¶" || gap === "\n") element("span", gap === "¶" ? "cw-paragraph" : "cw-line-break", inner());
    glued = NO_SPACE_AFTER.test(token) || (token === '"' && quoted);
    while (next < data.spans.length && data.spans[next][0] === place) enter(next++);
    inner().append(token);
    // Mentions may cross: those still going are closed with the one that ends, and opened again.
    const outermost = open.findIndex(({ index }) => data.spans[index][1] === place);
    if (outermost < 0) return;
    const closed = open.splice(outermost);
    for (const { index, node } of closed.toReversed()) {
      if (data.spans[index][1] === place) view.mentions[index].tag = element("sub", "cw-tag", node);
    }
    for (const { index } of closed) if (data.spans[index][1] > place) enter(index);
  });
  unread(data.tokens.length);
  body.normalize();
}

function paint(data, view) {
  const alone = new Set(data.alone);
  const selectedRoot = data.roots[data.selected - data.begin];
  view.mentions.forEach((mention, index) => {
    const number = data.begin + index;
    const root = data.roots[index];
    const classes = ["cw-mention"];
    if (root < 0) classes.push("cw-unlabelled");
    else if (alone.has(root)) classes.push("cw-alone");
    else if (root === number) classes.push("cw-root");
    if (data.selected !== null && root >= 0 && root === selectedRoot) classes.push("cw-kin");
    if (number === data.selected) classes.push("cw-selected");
    if (data.marks[number]) classes.push("cw-marked", `cw-mark-${data.marks[number]}`);
    const note = data.notes[number] ?? "";
    const name = data.names[root] ? `: ${data.names[root]}` : "";
    const look = `${classes} ${root} ${data.colours[index]} ${note} ${name} ${data.tags?.[index]}`;
    if (look === mention.look) return;
    mention.look = look;
    const role = root < 0 ? "in no cluster" : root === number ? "a root" : `root ${root}`;
    for (const node of mention.parts) {
      node.className = classes.join(" ");
      node.style.setProperty("--cw-fill", root < 0 || alone.has(root) ? "" : data.fills[data.colours[index]]);
      node.title = `Mention ${number}, ${role}${name}`;
      node.dataset.root = root;
    }
    // A bare number is always the mention's own, as in the pictures. A long text has no room for both.
    const own = data.tokens.length < SHORT_TOKENS ? number : "";
    mention.tag.textContent = data.tags?.[index] ?? (root === number ? `★${root}` : `${own}→${root < 0 ? "?" : root}`);
    if (note) element("span", "cw-note", mention.tag, note);
  });
}

function reveal(root, node) {
  if (!node) return;
  const top = node.getBoundingClientRect().top - root.getBoundingClientRect().top;
  if (top < 0 || top > root.clientHeight - 30) root.scrollTop += top - root.clientHeight / 3;
}

function render(root, data, emit) {
  const view = (root.view ??= {});
  view.emit = emit;
  if (view.key !== data.key) {
    view.key = data.key;
    view.revealed = undefined;
    root.classList.add("cw-text");
    root.classList.toggle("cw-short", data.tokens.length < SHORT_TOKENS);
    root.tabIndex = 0;
    root.setAttribute("role", "group");
    root.setAttribute("aria-label", "Text. The left and right arrow keys select a mention.");
    build(root, data, view);
  }
  paint(data, view);
  root.classList.toggle("cw-draft", Boolean(data.draft));
  clearTimeout(view.finishing);
  if (data.draft) view.finishing = setTimeout(() => root.isConnected && view.emit({ finish: true }), FINISH_MS);
  root.onclick = (event) => {
    const node = event.target.closest(".cw-mention");
    if (node) emit({ mention: Number(node.dataset.mention) });
  };
  root.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const mention = (data.selected ?? -1) + step;
    if (!(mention >= 0 && mention < data.total)) return;
    event.preventDefault();
    emit({ mention });
  };
  if (view.revealed !== data.selected) {
    view.revealed = data.selected;
    requestAnimationFrame(() => reveal(root, view.mentions[data.selected - data.begin]?.parts[0]));
  }
}
