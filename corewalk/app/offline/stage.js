// The picture of a web page and its controls. It shows the frame that Python drew for the controls' values.

/**
 * @typedef {Record<string, number | string>} Values
 * @typedef {[number, number]} Room
 * @typedef {{name: string, help: string, start: number | string}} Named
 * @typedef {Named & {kind: "slider", stops: number[], row: object}} SliderControl
 * @typedef {Named & {kind: "pick", stops: string[], titles: string[]}} PickControl
 * @typedef {Named & {kind: "counter" | "walkers", high: number, moves: [string, number][], animated?: number}} Counter
 * @typedef {SliderControl | PickControl | Counter} Control
 * @typedef {{rows: object[], walkers: {row: number}[]}} Crowd
 *
 * @typedef {object} Frame
 * @property {Record<string, number>} highs The last value of each counter that depends on the other controls.
 * @property {string} [refusal] Why there is no picture. The other properties are then absent.
 * @property {object} text
 * @property {object[]} figures One for each room, or one for all.
 * @property {Crowd | null} walkers
 * @property {string} reading
 * @property {Record<string, Values>} clicks
 *
 * @typedef {{controls: Control[], rooms: Room[], frames: Record<string, Frame>}} Stage
 * @typedef {(changes: Values) => void} Mover
 */

const MOST_SEGMENTS = 3;

/**
 * The place of the largest room that fits, or else of the smallest.
 * @param {Room[]} rooms
 * @param {Room} real
 */
function roomThatFits(rooms, real) {
  return Math.max(
    0,
    rooms.findLastIndex(([width, height]) => width <= real[0] && 0.85 * height <= real[1]),
  );
}

/**
 * The value that the file has a frame for, and that is closest to the wanted one.
 * @param {Control} control
 * @param {number | string} wanted
 */
function nearestStop(control, wanted) {
  if (control.kind === "pick") return control.stops.includes(String(wanted)) ? wanted : control.start;
  const number = Number(wanted);
  if (control.kind !== "slider") return Math.max(0, Math.min(number, control.high));
  return control.stops.reduce((best, stop) => (Math.abs(stop - number) < Math.abs(best - number) ? stop : best));
}

/**
 * @param {Stage} stage
 * @param {Values} values
 */
function frameAt(stage, values) {
  const places = stage.controls
    .filter(({ kind }) => kind !== "walkers")
    .map((control) => {
      const value = values[control.name];
      return "stops" in control ? /** @type {unknown[]} */ (control.stops).indexOf(value) : value;
    });
  return stage.frames[places.join()];
}

/**
 * A value for every control. A counter, such as the step of a run, may end sooner under the other values.
 * @param {Stage} stage
 * @param {Map<string, number | string>} wanted
 * @returns {Values}
 */
// biome-ignore lint/correctness/noUnusedVariables: page.js, which follows this script, calls it.
function settle(stage, wanted) {
  const values = Object.fromEntries(
    stage.controls.map((each) => [each.name, nearestStop(each, wanted.get(each.name) ?? each.start)]),
  );
  const counters = stage.controls.filter(({ kind }) => kind === "counter").map(({ name }) => name);
  const { highs } = frameAt(stage, { ...values, ...Object.fromEntries(counters.map((name) => [name, 0])) });
  for (const name of counters) values[name] = Math.min(Number(values[name]), highs[name] ?? Infinity);
  return values;
}

/**
 * The walkers view's data for the first `total` walkers.
 * @param {Crowd} crowd
 * @param {number} total
 * @param {number} animated
 */
function firstWalkers(crowd, total, animated) {
  const released = crowd.walkers.slice(0, total);
  const rows = crowd.rows.map((row, place) => ({
    ...row,
    count: released.filter((each) => each.row === place).length,
  }));
  return { ...crowd, total, rows, walkers: released.slice(-animated) };
}

/** @param {{mention?: number, customdata?: unknown, y?: number}} click */
function keyOfClick({ mention, customdata, y }) {
  if (mention !== undefined) return `mention ${mention}`;
  return customdata === null ? `row ${y}` : `point ${JSON.stringify(customdata)}`;
}

/**
 * @param {HTMLElement} parent
 * @param {string} label
 * @param {string} help
 * @param {() => void} action
 */
function button(parent, label, help, action) {
  const node = /** @type {HTMLButtonElement} */ (element("button", "cw-button", parent, label));
  return Object.assign(node, { title: help, onclick: action });
}

/**
 * @param {HTMLElement} group
 * @param {PickControl} control
 * @param {Mover} move
 * @returns {(values: Values) => void} Shows the present value.
 */
function buildPick(group, { name, help, stops, titles }, move) {
  element("span", "cw-label", group, name).title = help;
  if (stops.length <= MOST_SEGMENTS) {
    const buttons = stops.map((stop, place) => button(group, titles[place], help, () => move({ [name]: stop })));
    return (values) => {
      for (const [place, node] of buttons.entries()) node.ariaPressed = String(stops[place] === values[name]);
    };
  }
  const menu = /** @type {HTMLSelectElement} */ (element("select", "", group));
  menu.append(...stops.map((stop, place) => new Option(titles[place], stop)));
  Object.assign(menu, { ariaLabel: name, onchange: () => move({ [name]: menu.value }) });
  return (values) => {
    menu.value = String(values[name]);
  };
}

/**
 * @param {HTMLElement} group
 * @param {Counter} control
 * @param {Mover} move
 * @returns {(values: Values, frame: Frame) => void} Shows the present value.
 */
function buildCounter(group, { name, help, high, moves }, move) {
  let count = 0;
  const buttons = moves.map(([label, amount]) => button(group, label, help, () => move({ [name]: count + amount })));
  return (values, frame) => {
    count = Number(values[name]);
    for (const [place, [, amount]] of moves.entries()) {
      buttons[place].disabled = amount > 0 ? count >= (frame.highs[name] ?? high) : count === 0;
    }
  };
}

/**
 * @param {HTMLElement} root
 * @param {SliderControl[]} controls
 * @param {Mover} move
 * @returns {(values: Values) => void} Shows the present values.
 */
function buildSliders(root, controls, move) {
  /** @type {string | undefined} */
  let serial;
  /** @param {{values: Values, serial: string}} event */
  const hear = (event) => {
    // The view expects its answer later, as from a server.
    queueMicrotask(() => {
      serial = event.serial;
      move(event.values);
    });
  };
  return (values) =>
    slidersView(root, { serial, sliders: controls.map(({ name, row }) => ({ ...row, value: values[name] })) }, hear);
}

/**
 * @param {HTMLElement} parent
 * @param {Stage} stage
 * @param {Mover} move
 * @param {Host["plotly"]} plotly
 */
// biome-ignore lint/correctness/noUnusedVariables: page.js, which follows this script, calls it.
function buildStage(parent, stage, move, plotly) {
  const scene = element("section", "cw-scene", parent);
  const [text, figure] = [element("div", "cw", scene), element("div", "cw cw-lesson-figure", scene)];
  const reading = element("div", "cw-reading", scene);
  const bar = element("div", "cw-controls", parent);
  const sliders = stage.controls.filter((control) => control.kind === "slider");
  /** @type {((values: Values, frame: Frame) => void)[]} */
  const updates = sliders.length ? [buildSliders(element("div", "cw", bar), sliders, move)] : [];
  for (const control of stage.controls) {
    if (control.kind === "slider") continue;
    const group = element("div", "cw-group", bar);
    updates.push(control.kind === "pick" ? buildPick(group, control, move) : buildCounter(group, control, move));
  }
  const release = /** @type {Counter | undefined} */ (stage.controls.find(({ kind }) => kind === "walkers"));
  let room = roomThatFits(stage.rooms, [figure.clientWidth, figure.clientHeight]);

  /** @param {Values} values */
  function show(values) {
    const frame = frameAt(stage, values);
    for (const update of updates) update(values, frame);
    scene.classList.toggle("cw-refused", Boolean(frame.refusal));
    if (frame.refusal) return void reading.replaceChildren(frame.refusal);
    /** @param {object} event */
    const click = (event) => move(frame.clicks[keyOfClick(event)] ?? {});
    /** @param {Room} real */
    const resized = (real) => {
      const before = room;
      room = roomThatFits(stage.rooms, real);
      if (room !== before) queueMicrotask(() => move({}));
    };
    const clicks = Object.keys(frame.clicks).length ? "points" : null;
    const plot = { figure: JSON.stringify(frame.figures[room] ?? frame.figures[0]), name: "corewalk", clicks };
    const walkers =
      release && frame.walkers
        ? firstWalkers(frame.walkers, Number(values[release.name]), release.animated ?? 0)
        : frame.walkers;
    // markup.py made this, and escaped any text of a user's in it.
    reading.innerHTML = frame.reading;
    textView(text, frame.text, click);
    walkersView(figure, { plot, walkers }, click, { plotly, room: resized });
  }
  return { show, dispose: () => disposeOf(figure) };
}

/** @param {HTMLElement & {view?: {dispose?: () => void}}} root */
function disposeOf(root) {
  root.view?.dispose?.();
}
