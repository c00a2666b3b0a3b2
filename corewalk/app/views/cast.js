// The entities by size. A click on one opens its root, and one on its strip opens it at that place in the text.

/**
 * @typedef {object} CastRow
 * @property {number} root
 * @property {string} name
 * @property {string} size
 * @property {string} aliases
 * @property {string} colour
 * @property {number[]} counts Its mentions in each part of the text.
 * @property {number[]} firsts The first of them in each part, or -1.
 *
 * @typedef {{rows: CastRow[], picked: number, place: number, more: string, empty: string}} CastData
 * @typedef {(message: {mention: number} | {more: true}) => void} CastEmit
 */

/**
 * @param {HTMLElement} list
 * @param {CastRow} row
 */
function buildRow(list, row) {
  const card = element("button", "cw-entity", list);
  card.dataset.root = String(row.root);
  card.style.setProperty("--cw-colour", row.colour);
  const top = element("span", "cw-entity-line", card);
  element("span", "cw-entity-name", top, row.name).title = row.name;
  element("span", "cw-entity-size", top, row.size).title = "Mentions";
  element("span", "cw-entity-aliases", card, row.aliases).title = row.aliases;
  const strip = element("span", "cw-strip", card);
  strip.title = "Where it appears, from the start of the text to the end. Click to go there.";
  const most = Math.max(...row.counts);
  const steps = row.counts.map((count, part) => {
    const height = count ? 15 + (85 * count) / most : 0;
    const [left, right] = [part, part + 1].map((edge) => (100 * edge) / row.counts.length);
    return `${left}% ${100 - height}%, ${right}% ${100 - height}%`;
  });
  element("span", "cw-bars", strip).style.clipPath = `polygon(0 100%, ${steps.join(", ")}, 100% 100%)`;
}

/**
 * The row's mention that a click means: on the strip the nearest one, and elsewhere the root.
 * @param {CastRow} row
 * @param {MouseEvent} click
 */
function clickedMention(row, click) {
  const strip = click.target instanceof Element && click.target.closest(".cw-strip");
  if (!strip) return row.root;
  const { left, width } = strip.getBoundingClientRect();
  const at = ((click.clientX - left) / width) * row.firsts.length - 0.5;
  const distances = row.firsts.map((first, part) => (first < 0 ? Infinity : Math.abs(part - at)));
  return row.firsts[distances.indexOf(Math.min(...distances))];
}

/**
 * @param {HTMLElement} list
 * @param {CastData} data
 * @param {CastEmit} emit
 */
// biome-ignore lint/correctness/noUnusedVariables: the host's script, which follows this one, calls it.
function render(list, data, emit) {
  list.classList.add("cw-cast");
  const content = JSON.stringify([data.rows, data.more, data.empty]);
  if (content !== drawnLists.get(list)) {
    drawnLists.set(list, content);
    list.replaceChildren();
    for (const row of data.rows) buildRow(list, row);
    if (!data.rows.length) element("p", "cw-empty", list, data.empty);
    if (data.more) element("button", "cw-button cw-more", list, data.more);
  }
  list.style.setProperty("--cw-place", `${100 * data.place}%`);
  list.querySelectorAll("button").forEach((button, index) => {
    const row = data.rows[index];
    if (row) button.setAttribute("aria-current", String(row.root === data.picked));
    button.onclick = (click) => emit(row ? { mention: clickedMention(row, click) } : { more: true });
  });
}

/** @type {WeakMap<HTMLElement, string>} */
const drawnLists = new WeakMap();
