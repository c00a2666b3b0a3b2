"""The lessons' figures: the app's own graph, a table of P and plain curves, all in large type."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from corewalk.app.views.text import text_data
from corewalk.core.arrays import FloatArray
from corewalk.display.words import with_minus
from corewalk.figures import style
from corewalk.figures.style import Spec
from corewalk.figures.typesetting import Room
from corewalk.figures.walk.graph import graph_spec
from corewalk.figures.walk.scene import Edge, Scene, build_scene
from corewalk.models import Resolution

TYPE_SIZE = 18
_WIDTH_PX = 700


def signed(value: float, decimals: int = 2) -> str:
    return with_minus(value, f".{decimals}f")


def coloured_text(resolution: Resolution, mention: int | None = None, **looks: Any) -> dict[str, Any]:
    return text_data(resolution.document, resolution.roots, selected=mention, **looks)


def whole_scene(resolution: Resolution, mention: int) -> Scene:
    """Every mention and move."""
    moves = list(zip(resolution.pairs.sources.tolist(), resolution.pairs.targets.tolist(), strict=True))
    return build_scene(resolution, mention, "document", include=moves)


def whole_graph(resolution: Resolution, scene: Scene, colours: Mapping[Edge, str] | None = None) -> Spec:
    """The graph without what only a long document needs: its title, its footnote and "elsewhere"."""
    spec = graph_spec(resolution, replace(scene, shows_elsewhere=False), colours, Room(_WIDTH_PX, 570))
    layout = spec["layout"]
    layout.update(title={}, annotations=[], font={"size": TYPE_SIZE - 2}, meta={"width": _WIDTH_PX})
    layout["margin"].update(t=30, b=2)
    layout["xaxis"].update(automargin=True, range=[0.05, 1.005])
    layout["yaxis"].update(fixedrange=True, range=[len(scene.rows) - 0.5, -0.5])
    for trace in spec["data"]:
        if "textfont" in trace:
            trace["textfont"]["size"] = TYPE_SIZE + 2
    return spec


def table_of_p(resolution: Resolution, rows: int, mention: int | None = None) -> Spec:
    """The first `rows` rows of P, each with a star at its largest entry. The mention's row is outlined."""
    chances = resolution.root_probabilities[:rows]
    names = [f"{number} {style.plain(text)}" for number, text in enumerate(resolution.document.mention_texts)]
    places = list(range(len(names)))
    cells = [(i, j) for i in places for j in places]

    def label(i: int, j: int) -> str:
        if i >= rows:
            return "?"
        number = style.probability(chances[i, j]) if chances[i, j] else "0"
        return f"<b>★ {number}</b>" if j == resolution.roots[i] else number

    shades = {
        "type": "heatmap",
        "z": [*chances.tolist(), *[[0] * len(names)] * (len(names) - rows)],
        "zmin": 0,
        # The darkest shade would hide the dark text of the light theme.
        "zmax": 2.2,
        "colorscale": style.PROBABILITY_SCALE,
        "showscale": False,
        "xgap": 4,
        "ygap": 4,
        "hoverinfo": "skip",
    }
    texts, font = [label(*cell) for cell in cells], {"size": TYPE_SIZE + 6}
    labels = style.text_trace([j for _, j in cells], [i for i, _ in cells], texts, textfont=font)
    ticks = {"tickvals": places, "ticktext": names, "showgrid": False, "zeroline": False, "fixedrange": True}
    ends = [-0.5, len(names) - 0.5]
    layout = style.layout(
        xaxis=style.axis("…stops at j", side="top", range=ends, tickangle=0, **ticks),
        yaxis=style.axis("a walk from i…", range=ends[::-1], **ticks),
    )
    if mention is not None:
        layout["shapes"] = [style.row_outline(mention, 4)]
    return in_large_type({"data": [shades, labels], "layout": layout})


def curve(
    name: str, x: Sequence[float] | FloatArray, y: Sequence[float] | FloatArray, colour: str, **line: Any
) -> Spec:
    """A line. One with no name stays out of the legend."""
    looks = {"color": colour, "width": 4, **line}
    trace = style.line_trace(np.asarray(x).tolist(), np.asarray(y).tolist(), looks)
    return trace | {"name": name, "showlegend": bool(name), "hovertemplate": "%{x:.3~f}: %{y:.4~f}"}


def markers(points: FloatArray, **marker: Any) -> Spec:
    """A marker at each point. `points` has the shape (points, 2)."""
    looks = {"line": {"color": "#fff", "width": 2}, **marker}
    return curve("", points[:, 0], points[:, 1], style.CLEAR) | {"mode": "markers", "marker": looks}


def dot(x: float, y: float) -> Spec:
    """The dot that marks the controls' current values."""
    return markers(np.array([[x, y]]), size=20, color=style.SELECTED) | {"cliponaxis": False}


def in_large_type(spec: Spec) -> Spec:
    layout = spec["layout"]
    layout.update(font={"size": TYPE_SIZE}, meta={"width": _WIDTH_PX})
    for name, axis in layout.items():
        if name[1:5] == "axis":
            axis["title"]["font"] = {"size": TYPE_SIZE}
    return spec


def chart(
    across: Spec, *panels: tuple[Spec, Sequence[Spec]], rules: Mapping[float, str] | None = None
) -> Spec:
    """Panels from the top down, each a y axis and its traces. `rules` are labelled vertical lines."""
    fixed = {"fixedrange": True, "zeroline": False}
    legend = {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"}
    layout = style.layout(xaxis=across | fixed, showlegend=True, legend=legend)
    layout["margin"]["r"] = 16
    data = []
    for number, (axis, traces) in enumerate(reversed(panels)):
        suffix = str(number + 1) if number else ""
        share = [(number + 0.1) / len(panels) if number else 0.0, (number + 1) / len(panels)]
        layout[f"yaxis{suffix}"] = {"nticks": 5} | axis | fixed | {"domain": share}
        data += [trace | {"yaxis": f"y{suffix}"} for trace in traces]
    at_the_top = {"textangle": 0, "textposition": "end", "xanchor": "right", "yanchor": "top"}
    layout["shapes"] = [
        style.vertical_line(x, color=style.NEUTRAL, width=2, dash="dot")
        | {"layer": "below", "label": {"text": text, **at_the_top}}
        for x, text in (rules or {}).items()
    ]
    return in_large_type({"data": data, "layout": layout})
