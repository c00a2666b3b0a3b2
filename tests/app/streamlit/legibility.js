// Lists what cannot be read on the page: clipped or overlapping text, and crushed or covered plots.

/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */
/** @typedef {{words: string, owner: Element, box: Box}} Run */

const SLACK_PX = 2;
const SMALLEST_PLOT = [130, 100];
const SMALLEST_TYPE_PX = 9;

/** @param {Box} one @param {Box} other @returns {Box} */
function shared(one, other) {
  return {
    left: Math.max(one.left, other.left),
    top: Math.max(one.top, other.top),
    right: Math.min(one.right, other.right),
    bottom: Math.min(one.bottom, other.bottom),
  };
}

/** @param {Box} box */
function isSolid(box) {
  return box.right - box.left > SLACK_PX && box.bottom - box.top > SLACK_PX;
}

// A line's box is taller than its letters.
/** @param {DOMRect} line @param {number} size @returns {Box} */
function inked(line, size) {
  const spare = Math.max(0, (line.height - 0.8 * size) / 2);
  return { left: line.left, right: line.right, top: line.top + spare, bottom: line.bottom - spare };
}

/** @returns {Run[]} */
function runsOfText() {
  const runs = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const [words, owner] = [walker.currentNode.textContent?.trim(), walker.currentNode.parentElement];
    if (!words || !owner?.checkVisibility({ visibilityProperty: true, opacityProperty: true })) continue;
    if (owner.closest(".katex-mathml, #js-plotly-tester, textarea, [role='tooltip'], .stToastContainer, .hoverlayer")) continue;
    const range = document.createRange();
    range.selectNode(walker.currentNode);
    const size = Number.parseFloat(getComputedStyle(owner).fontSize);
    const turn = owner instanceof SVGGraphicsElement ? owner.getScreenCTM() : null;
    for (const line of range.getClientRects()) {
      const isLevel = !turn || Math.abs(turn.b) < 0.01;
      // Slanted labels stand side by side with boxes that overlap, so only their middles are compared.
      const isSlanted = !isLevel && Math.abs(turn.a) > 0.01;
      const [x, y] = [line.left + line.width / 2, line.top + line.height / 2];
      const middle = { left: x - size / 3, right: x + size / 3, top: y - size / 3, bottom: y + size / 3 };
      const upright = { left: x - 0.4 * size, right: x + 0.4 * size, top: line.top, bottom: line.bottom };
      runs.push({ words, owner, box: isLevel ? inked(line, size) : isSlanted ? middle : upright });
    }
  }
  return runs;
}

// What can be scrolled to is not clipped, nor is a person's text that ends in an ellipsis,
// nor what a plot's zoom leaves wholly out.
/** @param {Run} run @returns {{seen: Box, isClipped: boolean}} */
function visiblePart({ owner, box }) {
  let [seen, isClipped, scrollsDown, scrollsAcross] = [box, false, false, false];
  /** @param {Box} frame @param {boolean} across @param {boolean} down */
  const cut = (frame, across, down) => {
    const part = shared(seen, frame);
    isClipped ||= across && seen.right - seen.left - (part.right - part.left) > SLACK_PX;
    isClipped ||= down && seen.bottom - seen.top - (part.bottom - part.top) > SLACK_PX;
    seen = part;
  };
  for (let node = /** @type {Element | null} */ (owner); node && isSolid(seen); node = node.parentElement) {
    const { overflowX, overflowY, clipPath, position, textOverflow } = getComputedStyle(node);
    const plotArea = clipPath.startsWith("url") && node.closest(".main-svg")?.querySelector(".nsewdrag");
    if (plotArea && node.matches(".plot, .overplot *")) {
      const frame = plotArea.getBoundingClientRect();
      const isPanned = owner.closest(".cw-transitions") !== null;
      if (!isSolid(shared(seen, frame))) return { seen: shared(seen, frame), isClipped: false };
      cut(frame, true, !isPanned);
    }
    if (overflowX !== "visible" && node.clientWidth > 0) {
      if (node.clientWidth <= 1) return { seen: { ...seen, right: seen.left }, isClipped: false };
      scrollsDown ||= /auto|scroll/.test(overflowY);
      scrollsAcross ||= node.matches("pre, [data-testid='stTable'] *") && /auto|scroll/.test(overflowX);
      cut(node.getBoundingClientRect(), !scrollsAcross && textOverflow !== "ellipsis", !scrollsDown);
    }
    if (position === "fixed") break;
  }
  return { seen, isClipped };
}

/** @param {Run} one @param {Run} other */
function areOneFormula(one, other) {
  const whole = one.owner.closest(".katex, text") ?? one.owner;
  return whole === (other.owner.closest(".katex, text") ?? other.owner);
}

/** @returns {string[]} */
function faultsOfText() {
  const faults = [];
  /** @type {Run[]} */
  const shown = [];
  for (const run of runsOfText()) {
    if (run.owner.closest("[data-testid='stSidebar']") || !isSolid(run.box)) continue;
    const { seen, isClipped } = visiblePart(run);
    // On a phone a lesson's words scroll behind its picture.
    const cover = document.querySelector(".stColumn:has(.st-key-learn-stage)");
    if (cover && !cover.contains(run.owner) && getComputedStyle(cover).position === "sticky") {
      seen.bottom = Math.min(seen.bottom, cover.getBoundingClientRect().top);
    }
    if (isClipped) faults.push(`clipped: ${run.words}`);
    if (!isSolid(seen)) continue;
    const size = Number.parseFloat(getComputedStyle(run.owner).fontSize);
    if (size < SMALLEST_TYPE_PX && run.owner.matches("text")) faults.push(`tiny: ${run.words}`);
    for (const other of shown) {
      if (isSolid(shared(seen, other.box)) && !areOneFormula(run, other)) {
        faults.push(`overlap: ${other.words} / ${run.words}`);
      }
    }
    shown.push({ ...run, box: seen });
  }
  for (const box of document.querySelectorAll("input")) {
    const isCut = box.checkVisibility() && box.clientWidth > 1 && box.scrollWidth > box.clientWidth + SLACK_PX;
    if (isCut && box.value.length < 24) faults.push(`clipped: ${box.value}`);
  }
  return faults;
}

/** @returns {string[]} */
function faultsOfPlots() {
  const faults = [];
  for (const plot of document.querySelectorAll(".cw-plot")) {
    if (!plot.checkVisibility({ visibilityProperty: true })) continue;
    const areas = [...plot.querySelectorAll(".nsewdrag")].map((area) => area.getBoundingClientRect());
    // Panels above each other share an axis, and count as one.
    const width = Math.min(...areas.map((area) => area.width));
    const height = Math.max(...areas.map((area) => area.bottom)) - Math.min(...areas.map((area) => area.top));
    if (areas.length && (width < SMALLEST_PLOT[0] || Math.min(height, plot.clientHeight) < SMALLEST_PLOT[1])) {
      faults.push(`crushed: a plot of ${Math.round(width)} by ${Math.round(height)} pixels`);
    }
    if (window.innerWidth <= 640 && plot.querySelector(".modebar")?.checkVisibility()) faults.push("covered: a toolbar");
  }
  return faults;
}

export function faults() {
  return [...new Set([...faultsOfText(), ...faultsOfPlots()])];
}
