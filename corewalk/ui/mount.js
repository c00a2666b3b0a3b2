// Runs a view as a Streamlit component. Put after the view's script.

function loadPlotly(path) {
  return (window.corewalkPlotly ??= new Promise((resolve, reject) => {
    const script = element("script", "", document.head);
    script.onload = () => resolve(window.Plotly);
    script.onerror = reject;
    script.src = path;
  }));
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(":scope > .cw") ?? element("div", "cw", parentElement);
  assign(root.style, "height", data.height);
  assign(root.style, "maxHeight", data.maxHeight);
  const host = { plotly: () => loadPlotly(data.plotly) };
  render(root, data.view, (event) => setTriggerValue("event", event), host);
  // Streamlit also cleans up after a run that newer data has overtaken, while the view stays on the page.
  return () => root.isConnected || root.view?.dispose?.();
}
