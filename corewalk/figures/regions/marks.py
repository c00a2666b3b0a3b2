"""What the pictures of a run share: its colour, a symbol for each event, and the mark of the current step."""

from collections.abc import Sequence
from dataclasses import dataclass

from corewalk.figures.style import NEUTRAL, SELECTED, SERIES, Spec, translucent

Point = tuple[float, float]

# For each event: its name in a legend, its symbol and its colour.
EVENTS = {
    "cross": ("crossing", "diamond", SERIES[3]),
    "slide": ("slide", "square", SERIES[2]),
    "release": ("release", "triangle-up", SERIES[4]),
    "jump": ("jump", "circle-open", NEUTRAL),
}
# A legend in one row, under the plot.
LEGEND = {
    "orientation": "h",
    "x": 0.02,
    "xref": "container",
    "y": 0,
    "yref": "container",
    "yanchor": "bottom",
    "traceorder": "normal",
}
ON_THE_INSET = {"xaxis": "x3", "yaxis": "y3"}
# Colours for the other runs. Blue is kept for the run that is shown, and amber for maxima.
OTHER_RUNS = (SERIES[7], SERIES[6], SERIES[4], SERIES[2], SERIES[3], SERIES[5])


def run_colour(run: int, shown: int) -> str:
    return SELECTED if run == shown else OTHER_RUNS[run % len(OTHER_RUNS)]


def number(value: float, digits: int = 4) -> str:
    """The value with a true minus sign. Thousands and millions are written out, and not as 1.2e+04."""
    text = f"{value:,.1f}" if 1000 <= abs(value) < 1e9 else f"{value:.{digits}g}"
    return text.replace("-", "−")


@dataclass(frozen=True)
class Cursor:
    """The current step in a figure's own coordinates: its point, the way there, and its region's outline."""

    point: Point
    way: tuple[Point, ...] = ()
    outline: tuple[Point, ...] = ()

    def drawn_on(self, spec: Spec) -> Spec:
        quiet = {"type": "scatter", "hoverinfo": "skip", "showlegend": False}
        area = {"mode": "none", "fill": "toself", "fillcolor": translucent(SELECTED, 0.18)}
        way = {"mode": "lines", "line": {"color": translucent(SELECTED, 0.45), "width": 9}}
        dot = {
            "mode": "markers",
            "marker": {
                "size": 24,
                "color": translucent(SELECTED, 0.25),
                "line": {"color": SELECTED, "width": 4},
            },
        }
        parts = (self.outline, area), (self.way, way), ((self.point,), dot)
        traces = [{**quiet, **looks, **coordinates(points)} for points, looks in parts if points]
        if "xaxis3" in spec["layout"]:
            traces.append(traces[-1] | ON_THE_INSET)
        return {**spec, "data": [*spec["data"], *traces]}


def coordinates(points: Sequence[Point | None]) -> Spec:
    """A trace's x and y. None breaks a line."""
    return {
        "x": [None if point is None else float(point[0]) for point in points],
        "y": [None if point is None else float(point[1]) for point in points],
    }
