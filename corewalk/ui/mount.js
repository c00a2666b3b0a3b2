// Runs a view as a Streamlit component. Put after the view's script.

function loadPlotly(path) {
  return (window.corewalkPlotly ??= new Promise((resolve, reject) => {
    const script = element("script", "", document.head);
    script.onload = () => resolve(window.Plotly);
    script.onerror = reject;
    script.src = path;
  }));
}

export default function ({ parentElement, data: bytes, setTriggerValue, setStateValue }) {
  const data = JSON.parse(new TextDecoder().decode(bytes));
  const root = parentElement.querySelector(":scope > .cw") ?? element("div", "cw", parentElement);
  assign(root.style, "height", data.height);
  assign(root.style, "maxHeight", data.maxHeight);
  // A plot that is not drawn again keeps its callbacks, and Streamlit ignores those of an earlier run.
  root.latest = { setTriggerValue, setStateValue };
  const report = (room) => root.latest.setStateValue("room", (root.room = room));
  const host = { plotly: () => loadPlotly(data.plotly), room: report };
  // A report is lost if the run that changed the room also replaces the view's fragment.
  if (root.room && `${root.room}` !== `${data.room}`) report(root.room);
  render(root, data.view, (event) => root.latest.setTriggerValue("event", event), host);
  // Streamlit also cleans up after a run that newer data has overtaken, while the view stays on the page.
  return () => root.isConnected || root.view?.dispose?.();
}
