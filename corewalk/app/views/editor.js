// uses: text
// The text with tools to edit it. Words are chosen here; the selected mention is Python's.

const KEYS = [
  "Click or drag over words, or use ← → with Shift. ↑ ↓ go from mention to mention.",
  "Enter makes a mention · Delete removes it · W changes the word · C picks its cluster · Ctrl+Z undoes",
].join("\n");

const TOUCH_HELP = "Tap a word. For several, tap the first and then the last, or drag along them.";
// A tap further away than this chooses its word alone.
const MOST_WORDS_BY_TAP = 15;

function buildTools(root, view) {
  root.classList.add("cw-editor");
  const tools = element("div", "cw-tools", root);
  const button = (label, help, action) => {
    const node = element("button", "cw-button", tools, label);
    node.title = help;
    node.onclick = () => perform(view, action);
    return node;
  };
  const field = (tag, label, action) => {
    const node = element(tag, "cw-box", tools);
    node.title = node.ariaLabel = label;
    node.onkeydown = (event) => {
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      if (event.key === "Enter") perform(view, action);
      else view.text.focus({ preventScroll: true });
    };
    return node;
  };
  view.wordsLabel = element("span", "cw-chosen-label", tools);
  view.add = button("Make mention", "Make the chosen words a mention.", "add");
  view.input = field("input", "The new word", "word");
  view.input.placeholder = "Choose one word to change it";
  view.word = button("Change word", "Replace the chosen word by what is in the box.", "word");
  view.mentionLabel = element("span", "cw-chosen-label", tools);
  view.remove = button("Remove mention", "The words stay in the text.", "remove");
  view.target = field("select", "The gold cluster to move the mention to", "move");
  view.target.onchange = () => showChoice(view);
  view.move = button("Move to cluster", "Put the mention in the gold cluster chosen in the box.", "move");
  view.text = element("div", "", root);
  element("div", "cw-keys", root, KEYS);
  element("div", "cw-touch-help", root, TOUCH_HELP);
}

// The text view lays the words out as bare text; each gets an element, so that it can be chosen.
function wrapWords(view) {
  const { tokens } = view.data.text;
  const walker = document.createTreeWalker(view.text.querySelector(".cw-words"), NodeFilter.SHOW_TEXT);
  const runs = [];
  while (walker.nextNode()) if (!walker.currentNode.parentNode.closest(".cw-tag, .cw-unread")) runs.push(walker.currentNode);
  view.words = [];
  for (const run of runs) {
    const pieces = document.createDocumentFragment();
    let place = 0;
    for (let token; (token = tokens[view.words.length]) !== undefined; ) {
      const start = [place, place + 1].find((at) => run.data.startsWith(token, at));
      if (start === undefined) break;
      pieces.append(run.data.slice(place, start));
      const word = element("span", "cw-word", pieces, token);
      word.dataset.word = view.words.length;
      view.words.push(word);
      place = start + token.length;
    }
    pieces.append(run.data.slice(place));
    run.replaceWith(pieces);
  }
}

function chosenWords(view) {
  return view.anchor === null ? null : [Math.min(view.anchor, view.cursor), Math.max(view.anchor, view.cursor)];
}

function choose(view, anchor, cursor) {
  const within = (word) => Math.max(0, Math.min(word, view.words.length - 1));
  [view.anchor, view.cursor] = anchor === null || !view.words.length ? [null, null] : [within(anchor), within(cursor)];
  const [first, last] = chosenWords(view) ?? [0, -1];
  for (const word of view.text.querySelectorAll(".cw-word-chosen")) word.classList.remove("cw-word-chosen");
  for (const word of view.words.slice(first, last + 1)) word.classList.add("cw-word-chosen");
  view.input.value = first === last ? view.data.text.tokens[first] : "";
  showChoice(view);
}

function showChoice(view) {
  const { tokens, spans, begin, selected } = view.data.text;
  const quote = ([first, last]) => `“${tokens.slice(first, last + 1).join(" ")}”`;
  const words = chosenWords(view);
  const isMention = words && spans.some(([first, last]) => first === words[0] && last === words[1]);
  view.wordsLabel.textContent = words ? `Words ${quote(words)}` : "No words chosen";
  view.add.disabled = !words || isMention || view.data.fixed;
  view.input.disabled = view.word.disabled = !words || words[0] !== words[1];
  view.mentionLabel.textContent = selected === null ? "No mentions yet" : `Mention ${selected} ${quote(spans[selected - begin])}`;
  view.remove.disabled = view.target.disabled = selected === null;
  view.move.disabled = selected === null || view.target.value === String(view.data.cluster);
}

function listTargets(view) {
  const { targets, cluster, text } = view.data;
  const look = JSON.stringify([targets, cluster, text.selected]);
  if (look === view.targetsLook) return;
  view.targetsLook = look;
  const others = targets.filter(([mention]) => mention !== text.selected || mention === cluster);
  const options = [["", "A gold cluster of its own"], ...others];
  view.target.replaceChildren(...options.map(([mention, label]) => new Option(label, mention)));
  view.target.value = cluster ?? "";
}

function send(view, action, details) {
  view.emit({ action, digest: view.data.digest, ...details });
}

function perform(view, action) {
  view.text.focus({ preventScroll: true });
  if (view[action].disabled) return;
  const span = chosenWords(view)?.map((word) => word + view.data.offset);
  const mention = current(view);
  const details = {
    add: { span },
    word: { token: span?.[0], text: view.input.value },
    remove: { mention },
    move: { mention, beside: view.target.value === "" ? null : Number(view.target.value) },
  };
  send(view, action, details[action]);
}

// The selected mention, even while Python has yet to hear of it.
function current(view) {
  return view.asked ?? view.data.text.selected;
}

function ask(view, mention) {
  if (mention === undefined || mention === current(view)) return;
  view.asked = mention;
  send(view, "select", { mention });
}

function selectMention(view, mention) {
  const { spans, begin, total } = view.data.text;
  if (!(mention >= 0 && mention < total)) return;
  if (spans[mention - begin]) choose(view, ...spans[mention - begin]);
  ask(view, mention);
}

// The mentions that hold a word, the innermost last.
function mentionsAt(view, word) {
  const { spans, begin } = view.data.text;
  return spans.flatMap(([first, last], index) => (first <= word && word <= last ? [begin + index] : []));
}

function listenToPointer(view) {
  const wordOf = (event) => Number(event.target.closest(".cw-word")?.dataset.word);
  view.text.onclick = null;
  view.text.onpointerdown = (event) => {
    const word = wordOf(event);
    if (event.button !== 0) return;
    if (Number.isNaN(word)) return selectMention(view, Number(event.target.closest(".cw-mention")?.dataset.mention));
    const isOneWord = view.anchor !== null && view.anchor === view.cursor;
    view.pressed = { again: isOneWord && view.anchor === word, word, before: [view.anchor, view.cursor] };
    const isTouch = event.pointerType === "touch";
    // A finger stays bound to the word where it landed, and would never be over another.
    if (event.target.hasPointerCapture(event.pointerId)) event.target.releasePointerCapture(event.pointerId);
    view.pressed.extendsByTap = isTouch && isOneWord && Math.abs(word - view.anchor) < MOST_WORDS_BY_TAP;
    choose(view, event.shiftKey || view.pressed.extendsByTap ? (view.anchor ?? word) : word, word);
  };
  view.text.onpointerover = (event) => {
    if (!event.buttons) view.pressed = null;
    const word = wordOf(event);
    if (!view.pressed || Number.isNaN(word) || word === view.cursor) return;
    choose(view, view.pressed.extendsByTap ? view.pressed.word : view.anchor, word);
  };
  // The finger was scrolling.
  view.text.onpointercancel = () => {
    if (view.pressed) choose(view, ...view.pressed.before);
    view.pressed = null;
  };
  view.text.onpointerup = () => {
    if (view.pressed && (view.anchor === view.cursor || view.pressed.extendsByTap)) {
      // A second click on a word goes one mention further out.
      const around = mentionsAt(view, view.cursor);
      ask(view, around.at(view.pressed.again ? Math.max(around.indexOf(current(view)), 0) - 1 : -1));
    }
    view.pressed = null;
  };
}

function listenToKeys(view) {
  const stepWord = (step, event) => {
    const { spans, begin, selected } = view.data.text;
    const cursor = view.cursor === null ? (spans[selected - begin]?.[0] ?? 0) : view.cursor + step;
    choose(view, event.shiftKey ? (view.anchor ?? cursor) : cursor, cursor);
    view.words[view.cursor]?.scrollIntoView({ block: "nearest" });
    if (!event.shiftKey) ask(view, mentionsAt(view, view.cursor).at(-1));
  };
  const stepMention = (step) => selectMention(view, current(view) + step);
  // With the cursor elsewhere, the selected mention may be out of sight.
  const removeHere = () => {
    if (view.cursor === null || mentionsAt(view, view.cursor).includes(current(view))) perform(view, "remove");
  };
  const plain = {
    arrowleft: (event) => stepWord(-1, event),
    arrowright: (event) => stepWord(1, event),
    arrowup: () => stepMention(-1),
    arrowdown: () => stepMention(1),
    enter: () => perform(view, "add"),
    delete: removeHere,
    backspace: removeHere,
    escape: () => choose(view, null),
    w: () => (view.input.focus(), view.input.select()),
    c: () => view.target.focus(),
  };
  const withControl = {
    z: (event) => send(view, event.shiftKey ? "redo" : "undo"),
    y: () => send(view, "redo"),
  };
  view.text.onkeydown = (event) => {
    const act = (event.ctrlKey || event.metaKey ? withControl : plain)[event.key.toLowerCase()];
    if (!act || event.altKey || event.target !== view.text) return;
    event.preventDefault();
    event.stopPropagation();
    act(event);
  };
}

function render(root, data, emit) {
  const view = (root.view ??= { anchor: null, cursor: null });
  if (!view.text) buildTools(root, view);
  const before = view.data;
  Object.assign(view, { data, emit });
  const { key, selected, begin } = data.text;
  const isRebuilt = before?.text.key !== key;
  const isSamePlace = before?.name === data.name && before.text.begin === begin;
  const scrolled = view.text.scrollTop;
  textView(view.text, data.text, (event) => send(view, "select", event));
  view.text.ariaLabel = `Text to edit. ${KEYS}`;
  if (isRebuilt) wrapWords(view);
  view.text.scrollTop = isSamePlace ? scrolled : 0;
  listenToPointer(view);
  listenToKeys(view);
  listTargets(view);
  if (before?.text.selected !== selected || isRebuilt) view.asked = undefined;
  if (!isSamePlace) choose(view, null);
  else if (isRebuilt) choose(view, view.anchor, view.cursor);
  else showChoice(view);
}
