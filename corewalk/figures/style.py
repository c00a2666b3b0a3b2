"""What every figure shares: its colours, the layout, and escaping.

Backgrounds are clear and text has no colour of its own, so that a figure suits the light and the
dark theme.
"""

import html
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import plotly.graph_objects as go

from corewalk.display.colours import (
    BAD,
    CLEAR,
    CLUSTERS,
    GOOD,
    GRID,
    NEUTRAL,
    REWARD,
    RIVAL,
    SELECTED,
    translucent,
)
from corewalk.display.words import shorten
from corewalk.models.colouring import colour_numbers
from corewalk.text.document import Document

__all__ = ["BAD", "CLEAR", "GOOD", "GRID", "NEUTRAL", "REWARD", "RIVAL", "SELECTED", "translucent"]

# A figure as Plotly's plain JSON. It is built many times faster than a `go.Figure`.
Spec = dict[str, Any]

# Lines that only need telling apart, such as the paths of weights. Each is also named or dashed.
SERIES = ("#6b8fd6", "#c9a227", "#3fae9f", "#aa4499", "#cc6677", "#88ccee", "#999933", "#8d6e63")
PROBABILITY_SCALE = [[0, "rgba(124,92,214,0.04)"], [0.2, "rgba(124,92,214,0.45)"], [1, "rgba(124,72,214,1)"]]
FONT_SIZE = 14
# Marks a mention whose row of Q a correction has replaced.
FIXED = "✎"
# For points that only show a hover text. Unlike invisible markers, they add no elements to the page.
HOVER_ONLY = {"type": "scatter", "mode": "lines", "line": {"width": 0}}


def cluster_colours(document: Document, roots: Iterable[int]) -> defaultdict[int, str]:
    """Each root's colour, given the root of every mention. As in the text view, singletons are grey."""
    numbers = colour_numbers(document, roots)
    return defaultdict(lambda: NEUTRAL, {root: CLUSTERS[number] for root, number in numbers.items()})


def plain(text: str, limit: int | None = None) -> str:
    """Escape a user's text for a Plotly label. Plotly would otherwise read HTML, TeX and templates in it."""
    text = " ".join(text.split())
    escaped = html.escape(text if limit is None else shorten(text, limit), quote=False)
    return escaped.replace("$", "&#36;").replace("%{", "%&#123;")


def probability(value: float) -> str:
    """Two decimals. A probability between 0 and 1 is never rounded to 0.00 or 1.00."""
    if 0 < value < 0.005:
        return "<0.01"
    return ">0.99" if 0.995 <= value < 1 - 1e-12 else f"{value:.2f}"


def axis(title: str = "", **settings: Any) -> Spec:
    return {
        "title": {"text": title, "standoff": 6, "font": {"size": FONT_SIZE}},
        "gridcolor": GRID,
        "zerolinecolor": GRID,
        "linecolor": GRID,
        "automargin": True,
        **settings,
    }


def row_axis(labels: Sequence[str], fewest: int, **settings: Any) -> Spec:
    """A y axis with a row for each label, from the top down. It leaves room for at least `fewest` rows."""
    rows, ends = list(range(len(labels))), [max(len(labels), fewest) - 0.5, -0.5]
    return axis(tickvals=rows, ticktext=list(labels), range=ends, zeroline=False, fixedrange=True, **settings)


def line_trace(x: Any, y: Any, line: Spec, **settings: Any) -> Spec:
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": line, **settings}


def marker_trace(x: Any, y: Any, marker: Spec, **settings: Any) -> Spec:
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": marker, **settings}


def text_trace(x: Any, y: Any, text: Any, **settings: Any) -> Spec:
    """Labels at these points. They must already be `plain`."""
    return {"type": "scatter", "mode": "text", "x": x, "y": y, "text": text, "hoverinfo": "skip", **settings}


def click_trace(x: Any, y: Any, sizes: Any, hovers: Any, clicks: Any) -> Spec:
    """Invisible circles that show a hover text. A click on one gives its entry of `clicks`."""
    marker = {"size": sizes, "color": CLEAR, "line": {"width": 0}}
    return marker_trace(x, y, marker, name="targets", customdata=clicks, hovertext=hovers, hoverinfo="text")


def bar_trace(values: Sequence[Any], labels: Sequence[str], colours: Sequence[str], **settings: Any) -> Spec:
    """A horizontal bar in each row of a `row_axis`, with its label at its end."""
    bars = {"type": "bar", "orientation": "h", "x": list(values), "y": list(range(len(values)))}
    words = {"text": labels, "textposition": "outside", "cliponaxis": False}
    return {**bars, **words, "marker": {"color": colours}, **settings}


def path_shape(paths: Iterable[str], line: Spec, fill: str = CLEAR, **settings: Any) -> Spec:
    """One layout shape, below the traces, for any number of SVG paths that look alike."""
    path = "".join(paths)
    return {"type": "path", "path": path, "line": line, "fillcolor": fill, "layer": "below", **settings}


def vertical_line(x: float, **line: Any) -> Spec:
    """A layout shape that spans the plot's whole height."""
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": line}


def row_outline(row: int, width: int) -> Spec:
    """A layout shape that outlines the selected row of a table."""
    box = {"xref": "paper", "x0": 0, "x1": 1, "y0": row - 0.5, "y1": row + 0.5}
    return {"type": "rect", **box, "line": {"color": SELECTED, "width": width}, "fillcolor": CLEAR}


def layout(title: str = "", **settings: Any) -> Spec:
    """The common layout. `title` must already be `plain`."""
    return {
        "template": {},
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "font": {"size": FONT_SIZE},
        "title": {"text": title, "x": 0.01, "xanchor": "left", "font": {"size": FONT_SIZE + 1}},
        "margin": {"l": 8, "r": 8, "t": 36 if title else 8, "b": 8},
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "#262b33", "bordercolor": NEUTRAL, "font": {"color": "#ffffff"}},
        "showlegend": False,
        "colorway": list(SERIES),
        **settings,
    }


def figure(spec: Spec) -> go.Figure:
    """A figure on a white background, because in a notebook its text does not follow the theme."""
    return go.Figure(spec).update_layout(paper_bgcolor="#ffffff")


def sized_figure(spec: Spec) -> go.Figure:
    """A figure of fixed size, for a spec that was laid out for the room in its `layout.meta`."""
    width, height = spec["layout"]["meta"]["room"]
    # Plotly's default font is wider than the labels have room for.
    return figure(spec).update_layout(
        width=width, height=height, font_family="Source Sans Pro, Arial, sans-serif"
    )
