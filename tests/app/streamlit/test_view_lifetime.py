"""Streamlit calls a view's cleanup when it leaves the page, and also when newer data overtakes a run."""

import pytest

from corewalk.app import views
from corewalk.app.streamlit import components
from corewalk.app.views.plot import PLOTLY_SCRIPT, plot_data

# Each plot is drawn once. Its next run is cleaned up after one more turn of the promise queue than the last
# plot's, so that some cleanup falls between any two steps of Plotly's drawing.
_INTERRUPT = """async ([script, figures, leaves]) => {
    const source = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
    const { default: mount } = await import(source);
    window.corewalkPlotly = Promise.resolve(window.Plotly);
    const pause = () => new Promise((resolve) => setTimeout(resolve, 20));
    const found = [];
    for (let turns = 0; turns < 12; turns++) {
        const parentElement = document.body.appendChild(document.createElement("div"));
        const events = [];
        const setTriggerValue = (_, event) => events.push(event);
        const packed = (view) => new TextEncoder().encode(JSON.stringify({ view, height: "200px" }));
        const run = (view) => mount({ parentElement, data: packed(view), setTriggerValue });
        run(figures[0]);
        await pause();
        const cleanUp = run(figures[1]);
        for (let turn = 0; turn < turns; turn++) await null;
        if (leaves) parentElement.remove();
        cleanUp();
        await pause();
        await pause();
        const plot = parentElement.firstChild;
        plot.emit?.("plotly_click", { points: [{ x: 1, y: 2 }] });
        found.push({ shown: plot.data?.[0].y ?? null, clicks: events.length });
    }
    return found;
}"""


def figure(*heights):
    # Wide labels make Plotly draw again for the margin, some turns later.
    return plot_data({"data": [{"y": heights}], "layout": {"yaxis": {"automargin": True}}}, clicks="points")


@pytest.mark.parametrize(
    ("leaves", "expected"),
    [(False, {"shown": ["a far longer label", "c"], "clicks": 1}), (True, {"shown": None, "clicks": 0})],
    ids=["overtaken", "removed"],
)
def test_a_cleanup_in_mid_draw_frees_only_a_plot_that_has_left_the_page(visitor, leaves, expected):
    page = visitor.page
    page.goto(f"{visitor.url}/_stcore/health")
    page.add_script_tag(path=PLOTLY_SCRIPT)
    page.add_style_tag(content=views.styles("plot"))
    figures = [figure("a", "b"), figure("a far longer label", "c")]
    script = views.script("plot") + components._read("direct.js") + components._read("mount.js")
    found = page.evaluate(_INTERRUPT, [script, figures, leaves])
    assert visitor.faults == []
    assert found == [expected] * 12
