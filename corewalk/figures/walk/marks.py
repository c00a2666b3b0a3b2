"""A walk graph's edges and boxes, in as few Plotly parts as possible: each part slows a slider move.

Whatever needs no hover or click is a layout shape, which Plotly draws several times as fast as a trace.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from corewalk.figures import style
from corewalk.figures.style import Spec, plain
from corewalk.figures.walk import ladder as places
from corewalk.figures.walk.ladder import Ladder
from corewalk.figures.walk.scene import Edge
from corewalk.text.document import Document

# Plotly gives a shape one line width, so widths come in steps.
_WIDTHS = (0.08, 0.25, 0.5, 0.75, 1.0)
_WIDTH_EDGES = (0.08, 0.25, 0.5, 0.78)
_EMPTY = style.translucent(style.NEUTRAL, 0.07)
_BOX_WIDTH = places.BOX_RIGHT - places.BOX_LEFT


def lines(ladder: Ladder, colours: Mapping[Edge, str]) -> tuple[list[Spec], list[Spec]]:
    """Every edge, batched into one shape for each colour, width and dash; and one trace of arrowheads."""
    scene = ladder.scene
    thickest = float(np.clip(ladder.row_px / 7, 3.5, 9))
    batches: dict[tuple[bool, str, float, str], list[str]] = defaultdict(list)
    heads: list[tuple[float, float, str, float, str]] = []

    def add(x: list[float], y: list[float], chance: float, colour: str, level: bool = False) -> None:
        # Horizontal edges lie side by side, so in a crowded graph none may be thicker than its row.
        slim = level and ladder.crowded and colour != style.SELECTED
        step = _WIDTHS[bisect_left(_WIDTH_EDGES, chance)]
        width = round(min(ladder.row_px, 5) * step if slim else max(0.8, thickest * step), 1)
        leftwards = level and x[-1] < x[0]
        dash = "dot" if leftwards and not slim else "solid"
        batches[colour != style.NEUTRAL, colour, width, dash].append(
            "M" + "L".join(map("{:g},{:g}".format, x, y))
        )
        if not slim or chance >= _WIDTH_EDGES[2]:
            size = 6 if slim else round(3 + thickest * 0.6 + width * 1.2, 1)
            heads.append((x[-1], y[-1], colour, size, "triangle-left" if leftwards else "triangle-right"))

    roots = scene.roots
    for vertex, stop, leak in zip(scene.vertices, scene.stops.tolist(), scene.leaks.tolist(), strict=True):
        colour = style.SELECTED if vertex == scene.selected else style.NEUTRAL
        ends = [places.BOX_RIGHT, places.ZERO_LEFT - 1.5 * places.ARROW_GAP]
        add(ends, [ladder.y[vertex]] * 2, stop, style.REWARD if vertex in roots else colour, level=True)
        if leak > 0:
            # Among many rows a leak is a stub beside its row, or it would strike through every arc.
            whole = ladder.roomy or vertex == scene.selected
            ends = [places.BOX_LEFT if whole else 0.11, places.ELSEWHERE_RIGHT + 1.5 * places.ARROW_GAP]
            add(ends, [ladder.leak_y(vertex)] * 2, leak, colour, level=True)
    for (edge, chance), x, y in zip(scene.edges.items(), *ladder.arcs(list(scene.edges)), strict=True):
        add(x.tolist(), y.tolist(), chance, colours.get(edge, style.NEUTRAL))

    shapes = [
        style.path_shape(
            paths, {"color": style.translucent(colour, 0.95 if lit else 0.55), "width": width, "dash": dash}
        )
        for (lit, colour, width, dash), paths in sorted(batches.items())
    ]
    if not heads:
        return shapes, []
    # Of the arrowheads that share a point and a colour, the largest hides the rest.
    heads = list({head[:3]: head for head in sorted(heads, key=lambda head: head[3])}.values())
    heads.sort(key=lambda head: (head[2] != style.NEUTRAL, -head[3]))
    x_heads, y_heads, colour_heads, sizes, symbols = map(list, zip(*heads, strict=True))
    marker = {"color": colour_heads, "size": sizes, "symbol": symbols, "opacity": 1, "line": {"width": 0}}
    return shapes, [style.marker_trace(x_heads, y_heads, marker, hoverinfo="skip")]


def boxes(ladder: Ladder, document: Document) -> tuple[list[Spec], list[Spec]]:
    """The shapes and traces of each vertex's box, filled as far as its chance of ending at the root."""
    scene = ladder.scene
    fills = scene.colours
    outlines = [
        style.SELECTED
        if vertex == scene.selected
        else style.REWARD
        if vertex in scene.roots
        else style.NEUTRAL
        for vertex in scene.vertices
    ]
    hovers = [
        f"<b>{vertex} {plain(document.mention_texts[vertex], 60)}</b>"
        + f"<br>ends at {root}: P[{vertex},{root}] = {reach:.6g}"
        + f"<br>stops here: {stop:.6g}<br>moves elsewhere: {leak:.6g}"
        for vertex, root, reach, stop, leak in zip(
            scene.vertices, scene.rewarded, scene.reach, scene.stops, scene.leaks, strict=True
        )
    ]
    y, filled = list(ladder.y.values()), (scene.reach * _BOX_WIDTH).round(4).tolist()
    vertices = {
        "name": "vertices",
        "y": y,
        "customdata": scene.vertices,
        "hovertext": hovers,
        "hoverinfo": "text",
    }
    if ladder.crowded:
        middle = [places.BOX_LEFT + _BOX_WIDTH / 2] * len(y)
        return _profile(ladder, filled, fills, outlines), [vertices | {"x": middle, **style.HOVER_ONLY}]

    bar = {"type": "bar", "orientation": "h", "base": places.BOX_LEFT, "width": list(ladder.heights.values())}
    fill = {"color": fills, "opacity": 0.55, "line": {"width": 0}}
    outline = {"color": outlines, "width": [1 if colour == style.NEUTRAL else 3 for colour in outlines]}
    return [], [
        bar | {"name": "reach", "x": filled, "y": y, "marker": fill, "hoverinfo": "skip"},
        bar | vertices | {"x": [_BOX_WIDTH] * len(y), "marker": {"color": _EMPTY, "line": outline}},
    ]


def _profile(ladder: Ladder, filled: list[float], fills: list[str], outlines: list[str]) -> list[Spec]:
    """Crowded boxes, as one shape for each colour. Only a root or the selected mention is outlined."""
    shapes: dict[tuple[str, str], list[str]] = defaultdict(list)
    for vertex, length, fill, outline in zip(ladder.y, filled, fills, outlines, strict=True):
        top, bottom = (round(ladder.y[vertex] + side * ladder.heights[vertex], 3) for side in (-0.5, 0.5))
        parts = {(style.CLEAR, style.translucent(fill, 0.75)): round(places.BOX_LEFT + length, 3)}
        if outline != style.NEUTRAL:
            parts[outline, style.CLEAR] = places.BOX_RIGHT
        for look, right in parts.items():
            shapes[look].append(f"M{places.BOX_LEFT},{top}H{right}V{bottom}H{places.BOX_LEFT}Z")
    return [
        style.path_shape(paths, {"color": outline, "width": 0 if outline == style.CLEAR else 1.5}, fill)
        for (outline, fill), paths in sorted(shapes.items(), reverse=True)
    ]
