// Runs a view as a Streamlit component. Put after the view's script and direct.js.

function loadPlotly(path) {
  return (window.corewalkPlotly ??= new Promise((resolve, reject) => {
    const script = element("script", "", document.head);
    script.onload = () => resolve(window.Plotly);
    script.onerror = reject;
    script.src = path;
  }));
}

// Streamlit drops a report from a fragment that the present run replaces, as on entering presentation.
function reportUntilHeard(root, room, wait = 400) {
  clearTimeout(root.reporting);
  root.latest.setStateValue("room", room);
  const check = () => {
    if (!root.isConnected || `${root.heard}` === `${room}`) return;
    if (document.querySelector('[data-test-script-state="notRunning"]')) reportUntilHeard(root, room, 2 * wait);
    else root.reporting = setTimeout(check, wait);
  };
  root.reporting = setTimeout(check, wait);
}

export default function ({ parentElement, data: bytes, setTriggerValue, setStateValue }) {
  const data = JSON.parse(new TextDecoder().decode(bytes));
  const root = parentElement.querySelector(":scope > .cw") ?? element("div", "cw", parentElement);
  assign(root.style, "height", data.height);
  assign(root.style, "maxHeight", data.maxHeight);
  // A plot that is not drawn again keeps its callbacks, and Streamlit ignores those of an earlier run.
  root.latest = { setTriggerValue, setStateValue };
  root.heard = data.room;
  const host = { plotly: () => loadPlotly(data.plotly), room: (room) => reportUntilHeard(root, room) };
  const tellStreamlit = (event) => root.latest.setTriggerValue("event", event);
  // A typed value goes with the buttons, as it must reach Python before one that is pressed next.
  const emit = async (event) => {
    if (!data.line || !event.dragged) return tellStreamlit(event);
    root.ariaBusy = String(Boolean((root.posts = (root.posts ?? 0) + 1)));
    const slow = setTimeout(() => root.classList.add("cw-slow"), 600);
    await post(data.line, event, tellStreamlit);
    clearTimeout(slow);
    root.classList.remove("cw-slow");
    root.ariaBusy = String(Boolean(--root.posts));
  };
  if (!root.draw) root.addEventListener("cw-reply", () => root.draw());
  root.classList.toggle("cw-direct", Boolean(data.line));
  root.draw = () => render(root, newest(data), emit, host);
  root.draw();
  // Streamlit also cleans up after a run that newer data has overtaken, while the view stays on the page.
  return () => root.isConnected || root.view?.dispose?.();
}
