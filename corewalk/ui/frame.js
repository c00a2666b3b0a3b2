// What the app needs of the whole window: its address, which tab it is, and clicks that count once.

const DOUBLE_CLICK_MS = 350;
const SAME_SPOT_PX = 12;
// Buttons that people press several times on purpose.
const REPEATABLE = '[class*="st-key-repeat"], [data-testid^="stNumberInputStep"], .cw-bar';

/** @param {Event} event */
function buttonOf(event) {
  return event.target instanceof Element ? event.target.closest("button") : null;
}

// By the second click of a double click the page has often moved on, and another row or button lies
// under the pointer. Phones do not count taps, so time and place are compared too.
function dropSecondClicks() {
  /** @type {MouseEvent | null} */
  let first = null;
  window.addEventListener(
    "click",
    (click) => {
      const byKeyboard = click.detail === 0;
      if (byKeyboard) return;
      const soon = first && (click.detail > 1 || click.timeStamp - first.timeStamp < DOUBLE_CLICK_MS);
      if (first && soon && Math.hypot(click.clientX - first.clientX, click.clientY - first.clientY) < SAME_SPOT_PX) {
        click.stopImmediatePropagation();
        click.preventDefault();
        return;
      }
      const button = buttonOf(click);
      first = button && !button.closest(REPEATABLE) ? click : null;
    },
    true,
  );
}

// A box reports what was typed when it loses the focus, which a tap on a phone need not take from it.
function leaveBoxBeforePress() {
  window.addEventListener(
    "pointerdown",
    (press) => {
      const box = document.activeElement;
      const widget = box?.closest(".stNumberInput, .stTextArea");
      const button = buttonOf(press);
      if (box instanceof HTMLElement && widget && button && !widget.contains(button)) box.blur();
    },
    true,
  );
}

// Cookies are common to all tabs, so the one in use writes its key there. A reload or a new tab starts from it.
function claimCookie() {
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS
  document.cookie = `corewalk-tab=${document.documentElement.dataset.corewalkTab}; path=/; SameSite=Lax`;
}

/**
 * @param {string} query
 * @returns {boolean} whether the address had to change
 */
function rewriteAddress(query) {
  const address = new URL(window.location.href);
  const embedding = [...address.searchParams].filter(([name]) => name.startsWith("embed"));
  address.search = new URLSearchParams([...embedding, ...new URLSearchParams(query)]).toString();
  if (address.href === window.location.href) return false;
  window.history.replaceState(window.history.state, "", address);
  return true;
}

/**
 * @param {object} component
 * @param {{query: string, tab: string}} component.data
 * @param {HTMLElement} component.parentElement
 * @param {(name: string, value: boolean) => void} component.setTriggerValue
 */
export default function ({ data, parentElement, setTriggerValue }) {
  // Like every view, it shows by this class that it has run.
  if (!parentElement.querySelector(".cw")) parentElement.appendChild(document.createElement("div")).className = "cw";
  const marks = document.documentElement.dataset;
  if (!marks.corewalkListening) {
    marks.corewalkListening = "yes";
    dropSecondClicks();
    leaveBoxBeforePress();
    for (const moment of ["focus", "pagehide", "pageshow"]) window.addEventListener(moment, claimCookie);
  }
  marks.corewalkTab = data.tab;
  if (document.visibilityState === "visible") claimCookie();
  if (rewriteAddress(data.query)) setTriggerValue("rewritten", true);
}
