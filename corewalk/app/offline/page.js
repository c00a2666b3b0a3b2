// A web page's screens: their words, the way between them, and what a student has done on each.

/**
 * @typedef {object} PageScreen
 * @property {{lesson: string, number: number, title: string, part: number, partTitle: string}} [place] In the course.
 * @property {string} heading Plain text, as `source` is. The other words are HTML from markup.py.
 * @property {string} [source]
 * @property {string} [idea]
 * @property {string} [question]
 * @property {string[]} [options]
 * @property {{label: string, verdicts: string[], right?: number, shownBy?: Values} | null} [check]
 *   It has a verdict for each option, and a last one for no guess.
 * @property {Stage} [stage]
 * @property {{rooms: Room[], scrubbers: object[]}} [run]
 *
 * @typedef {{values: Values, guess?: number, checked?: boolean}} Attempt
 */

/** @param {string} id */
function unpack(id) {
  const bytes = Uint8Array.from(atob(document.getElementById(id)?.textContent ?? ""), (each) => each.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

/** @returns {Promise<PageScreen[]>} What `Contents` in file.py wrote. */
async function readScreens() {
  /** @type {unknown[]} */
  const lines = [];
  for (const line of (await unpack("cw-data")).split("\n")) {
    lines.push(JSON.parse(line, (_, value) => (value?.$line === undefined ? value : lines[value.$line])));
  }
  return /** @type {PageScreen[]} */ (lines.at(-1));
}

const plotlyLoaded = unpack("cw-plotly").then((source) => {
  element("script", "", document.head, source);
  return Reflect.get(window, "Plotly");
});

// The key has the data's length, so that another file at the same address starts afresh.
const ATTEMPTS_KEY = `corewalk ${location.pathname} ${document.getElementById("cw-data")?.textContent?.length}`;

/** @returns {Record<number, Attempt>} The work on each screen, which outlasts a reload. */
function keptAttempts() {
  try {
    const attempts = JSON.parse(sessionStorage.getItem(ATTEMPTS_KEY) ?? "{}");
    addEventListener("pagehide", () => sessionStorage.setItem(ATTEMPTS_KEY, JSON.stringify(attempts)));
    return attempts;
  } catch {
    // A course page may show this file in a frame that has no storage.
    return {};
  }
}

/** @param {PageScreen} screen */
function addressOf({ place }) {
  return `#lesson=${place?.lesson}&part=${place?.part}`;
}

/**
 * The screen that the address names. An unknown part means the lesson's first, as in the app.
 * @param {PageScreen[]} screens
 */
function addressed(screens) {
  const query = new URLSearchParams(location.hash.slice(1));
  const parts = screens.filter(({ place }) => place?.lesson === query.get("lesson"));
  return parts.find(({ place }) => String(place?.part) === query.get("part")) ?? parts[0] ?? screens[0];
}

/**
 * @param {HTMLElement} parent
 * @param {string} label
 * @param {PageScreen | undefined} target
 * @param {boolean} isCurrent
 */
function linkTo(parent, label, target, isCurrent = false) {
  const link = element("a", "cw-link", parent, label);
  if (target) {
    link.setAttribute("href", addressOf(target));
    // Where a course page holds this file's text in a frame, the link itself would lead to that page.
    link.onclick = (click) => {
      if (click.ctrlKey || click.metaKey) return;
      click.preventDefault();
      location.hash = addressOf(target);
    };
  }
  if (isCurrent) link.setAttribute("aria-current", "true");
  return link;
}

/**
 * @param {PageScreen[]} screens
 * @param {PageScreen} screen
 */
function buildLessonBar(screens, screen) {
  const bar = element("nav", "cw-lessons", document.body);
  bar.ariaLabel = "Lessons";
  for (const first of screens) {
    if (first.place?.part !== 1) continue;
    const link = linkTo(bar, String(first.place.number), first, first.place.lesson === screen.place?.lesson);
    element("span", "", link, ` ${first.place.title}`);
    link.title = first.heading;
  }
}

/**
 * The question with its options, or with the verdict once it is checked.
 * @param {HTMLElement} box
 * @param {PageScreen} screen
 * @param {Attempt} attempt
 */
function drawQuestion(box, { question, options = [], check }, attempt) {
  box.innerHTML = question ?? "";
  if (attempt.checked && check) {
    const outcome = attempt.guess === undefined ? "" : attempt.guess === check.right ? "cw-right" : "cw-wrong";
    element("div", `cw-verdict ${outcome}`, box).innerHTML = check.verdicts[attempt.guess ?? options.length];
    return;
  }
  for (const [place, option] of options.entries()) {
    const label = element("label", "cw-option", box);
    const onchange = () => Object.assign(attempt, { guess: place });
    Object.assign(element("input", "", label), {
      type: "radio",
      name: "guess",
      checked: attempt.guess === place,
      onchange,
    });
    element("div", "", label).innerHTML = option;
  }
}

/**
 * @param {HTMLElement} main
 * @param {PageScreen[]} screens
 * @param {PageScreen} screen
 * @param {Stage} stage
 * @param {Attempt} attempt
 * @returns {() => void} Takes the screen down.
 */
function buildScreen(main, screens, screen, stage, attempt) {
  const words = element("section", "cw-prose", main);
  element("h1", "", words, screen.heading);
  const parts = screens.filter(({ place }) => place && place.lesson === screen.place?.lesson);
  if (parts.length > 1) {
    const bar = element("nav", "cw-group", words);
    for (const part of parts) linkTo(bar, part.place?.partTitle ?? "", part, part === screen);
  }
  element("div", "cw-idea", words).innerHTML = screen.idea ?? "";
  const box = Object.assign(element("div", "cw-question", words), { ariaLive: "polite" });
  const actions = element("div", "cw-group cw-actions", words);

  /** @type {Mover} */
  const move = (changes) => {
    attempt.values = settle(stage, new Map([...Object.entries(attempt.values), ...Object.entries(changes)]));
    scene.show(attempt.values);
  };
  const scene = buildStage(main, stage, move, () => plotlyLoaded);
  /** @param {Partial<Attempt>} changes @param {Values} values */
  const become = (changes, values) => {
    Object.assign(attempt, changes);
    drawQuestion(box, screen, attempt);
    Object.assign(check, { hidden: !screen.check, disabled: Boolean(attempt.checked) });
    move(values);
  };
  const check = button(actions, screen.check?.label ?? "", "Show the answer.", () =>
    become({ checked: true }, screen.check?.shownBy ?? {}),
  );
  check.classList.add("cw-primary");
  const afresh = { values: {}, guess: undefined, checked: false };
  const reset = button(actions, "Reset", "Put everything back as it began.", () => become(afresh, {}));
  reset.hidden = !screen.check && !stage.controls.length;
  if (screen.place) {
    const [footer, here] = [element("nav", "cw-group cw-onward", main), screens.indexOf(screen)];
    linkTo(footer, "◀ Previous", screens[here - 1]);
    linkTo(footer, "Next question ▶", screens[here + 1]);
    element("small", "", footer, screen.source);
  }
  become({}, {});
  return scene.dispose;
}

/**
 * @param {HTMLElement} main
 * @param {string} heading
 * @param {{rooms: Room[], scrubbers: object[]}} run
 */
function buildRun(main, heading, { rooms, scrubbers }) {
  element("h1", "", main, heading);
  const root = element("div", "cw", main);
  /** @param {number} room */
  const draw = (room) =>
    scrubberView(root, scrubbers[room], () => {}, {
      plotly: () => plotlyLoaded,
      room: (real) => queueMicrotask(() => draw(roomThatFits(rooms, real))),
    });
  draw(0);
  return () => disposeOf(root);
}

readScreens().then((screens) => {
  const attempts = keptAttempts();
  let takeDown = () => {};
  const draw = () => {
    const screen = addressed(screens);
    const number = screens.indexOf(screen);
    takeDown();
    document.body.replaceChildren();
    if (screen.place) buildLessonBar(screens, screen);
    const main = element(
      "main",
      screen.run ? "cw-run" : screen.place ? "cw-screen" : "cw-screen cw-single",
      document.body,
    );
    attempts[number] ??= { values: {} };
    if (screen.stage) takeDown = buildScreen(main, screens, screen, screen.stage, attempts[number]);
    if (screen.run) takeDown = buildRun(main, screen.heading, screen.run);
    scrollTo(0, 0);
  };
  addEventListener("hashchange", draw);
  draw();
});
