// Runs the explorer view as an anywidget. Put after the view's script.

// plotly.js comes from the kernel's own package, once for each browser tab. A widget that
// asks in vain, as when its kernel is gone, leaves nothing behind to keep others waiting.
function askForPlotly(model) {
  return new Promise((resolve, reject) => {
    const hear = async (message, buffers) => {
      if (!message.plotly) return;
      model.off("msg:custom", hear);
      const source = URL.createObjectURL(new Blob(buffers, { type: "text/javascript" }));
      await import(source).catch(reject);
      URL.revokeObjectURL(source);
      resolve((window.corewalkNotebookPlotly = window.Plotly));
    };
    model.on("msg:custom", hear);
    model.send({ plotly: true });
  });
}

export default {
  async render({ model: widget, el, host: notebook }) {
    const model = await notebook.getModel(widget.get("_channel_reference"));
    const root = element("div", "cw tex2jax_ignore mathjax_ignore", el);
    // JupyterLab would take the arrow keys and the digits for its own shortcuts.
    root.dataset.lmSuppressShortcuts = "true";
    let asked;
    const host = {
      plotly: () => window.corewalkNotebookPlotly ?? (asked ??= askForPlotly(model)),
      room: (room) => model.send({ room }),
    };
    const draw = () => render(root, model.get("shown"), (event) => model.send(event), host);
    model.on("change:shown", draw);
    draw();
    return () => {
      model.off("change:shown", draw);
      root.view.dispose();
    };
  },
};
