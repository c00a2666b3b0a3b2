// What the app needs of the whole window: its address, which tab it is, clicks that count once,
// text that outlasts a reload, and files to save.

const DOUBLE_CLICK_MS = 350;
const SAME_SPOT_PX = 12;
const UNSENT = "corewalk-unsent";
const SENDING_MS = 1000;
const TEXT_BOX = ".st-key-data-text textarea";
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
      const widget = box?.closest(".stNumberInput, .stTextArea, .stTextInput");
      const button = buttonOf(press);
      if (box instanceof HTMLElement && widget && button && !widget.contains(button)) box.blur();
    },
    true,
  );
}

// The server gets a text only when its box loses the focus. Until then the browser keeps it for a reload.
function keepUnsentText() {
  let unsent = "";
  try {
    unsent = sessionStorage.getItem(UNSENT) ?? "";
  } catch {
    // A browser that blocks this site's cookies blocks its storage too.
    return;
  }
  /** @param {Event} event */
  const boxOf = ({ target }) => (target instanceof HTMLTextAreaElement && target.matches(TEXT_BOX) ? target : null);
  let forgetting = 0;
  window.addEventListener("input", (event) => {
    const box = boxOf(event);
    if (!box) return;
    clearTimeout(forgetting);
    try {
      sessionStorage.setItem(UNSENT, box.value);
    } catch {
      // There is no room for so long a text, so it goes to the server at once.
      box.dispatchEvent(new FocusEvent("focusout", { bubbles: true }));
    }
  });
  window.addEventListener("focusout", (event) => {
    if (boxOf(event)) forgetting = window.setTimeout(() => sessionStorage.removeItem(UNSENT), SENDING_MS);
  });
  if (!unsent) return;
  const waiting = setInterval(() => {
    const box = document.querySelector(TEXT_BOX);
    if (!(box instanceof HTMLTextAreaElement) || !document.querySelector('[data-test-script-state="notRunning"]')) return;
    clearInterval(waiting);
    // React notices the change only if the value is set through the prototype, bypassing React's setter.
    Reflect.set(HTMLTextAreaElement.prototype, "value", unsent, box);
    box.dispatchEvent(new Event("input", { bubbles: true }));
    setTimeout(() => box.dispatchEvent(new FocusEvent("focusout", { bubbles: true })));
  }, 50);
}

// On a phone the list of pages covers the page that was just chosen.
function closeDrawerAfterChoice() {
  window.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element && target.closest('[data-testid="stSidebarNavLink"]'))) return;
    const close = document.querySelector('[data-testid="stSidebarCollapseButton"] button');
    if (close instanceof HTMLElement) close.click();
  });
}

/** @param {{name: string, text: string}} file */
function save({ name, text }) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: name.endsWith(".html") ? "text/html" : "application/json" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// All tabs share cookies, so the active tab writes its key there. A reload or a new tab copies that tab.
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
 * @param {{query: string, tab: string, download: {name: string, text: string, serial: string} | null}} component.data
 * @param {HTMLElement} component.parentElement
 * @param {(name: string, value: boolean) => void} component.setTriggerValue
 */
export default function ({ data, parentElement, setTriggerValue }) {
  // Like every view, it adds this class to show that it has run.
  if (!parentElement.querySelector(".cw")) parentElement.appendChild(document.createElement("div")).className = "cw";
  const marks = document.documentElement.dataset;
  if (!marks.corewalkListening) {
    marks.corewalkListening = "yes";
    dropSecondClicks();
    leaveBoxBeforePress();
    for (const moment of ["focus", "pagehide", "pageshow"]) window.addEventListener(moment, claimCookie);
    closeDrawerAfterChoice();
    keepUnsentText();
  }
  marks.corewalkTab = data.tab;
  if (document.visibilityState === "visible") claimCookie();
  // Another page, or another screen of a lesson, begins at its top.
  const screen = `${window.location.pathname}?${data.query}`;
  if (screen !== marks.corewalkScreen) {
    marks.corewalkScreen = screen;
    for (const part of document.querySelectorAll('[data-testid="stMain"], .st-key-learn-words')) part.scrollTo(0, 0);
  }
  if (data.download && data.download.serial !== marks.corewalkDownload) {
    marks.corewalkDownload = data.download.serial;
    save(data.download);
    setTriggerValue("downloaded", true);
  }
  if (rewriteAddress(data.query)) setTriggerValue("rewritten", true);
}
