"""The walk graph of a cluster, of a mention's neighbourhood, or of a whole document."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from corewalk.figures import style
from corewalk.figures.style import Spec, plain, probability
from corewalk.figures.walk import ladder as places
from corewalk.figures.walk.ladder import Ladder
from corewalk.figures.walk.scene import ALL_ROWS, Edge, Scene, Scope, build_scene
from corewalk.models import Resolution
from corewalk.text.document import Document

# Plotly gives a trace one line width, and each trace costs time; so widths come in steps.
_WIDTHS = np.array([0.08, 0.25, 0.5, 0.75, 1.0])
_WIDTH_EDGES = np.array([0.08, 0.25, 0.5, 0.78])
_MOST_EDGE_LABELS = 18
# Plotly drops the node of an empty label, and an update never brings it back.
_BLANK = " "
_LABEL_ANGLES = np.pi * np.array([0.5, 0.4, 0.6, 0.3, 0.7])


def walk_graph(
    resolution: Resolution,
    mention: int | None = None,
    *,
    gold: bool = False,
    neighbours: bool = False,
    edges: int | None = None,
) -> go.Figure:
    """The graph of this mention's cluster or, without a mention, of the whole document.

    Args:
        gold: the gold cluster, rewarded at its first mention, in place of the predicted one.
        neighbours: only the mention's strongest moves, in and out.
        edges: the most moves to draw; the figure says how much probability the rest hold.

    >>> import corewalk
    >>> (story,) = corewalk.loads("[Ada]1 left. [She]1 ran.")
    >>> walk_graph(corewalk.load_model("basic").resolve(story), mention=1).layout.title.text
    'Predicted cluster of ★ Ada: 2 mentions'
    """
    scope: Scope = "neighbours" if neighbours else "cluster"
    figure = style.figure(
        graph_spec(resolution, build_scene(resolution, mention, scope, gold=gold, edges=edges))
    )
    return figure.update_layout(height=places.HEIGHT_PX + 90)


def graph_spec(
    resolution: Resolution,
    scene: Scene,
    colours: Mapping[Edge, str] | None = None,
    width: int = places.WIDTH_PX,
    height: int = places.HEIGHT_PX,
) -> Spec:
    """Draw a scene. `colours` picks out moves; by default those of the selected mention stand out.

    Labels are cut and spaced for a drawing area of `width` by `height` pixels.
    A click on a box gives its mention as `customdata`, and one on a move's label gives [i, j].
    """
    ladder, texts = Ladder(scene, width, height), resolution.document.mention_texts
    if colours is None:
        colours = {edge: style.SELECTED for edge in scene.edges if edge[0] == scene.selected}
    data = [
        *_lines(ladder, colours),
        *_boxes(ladder, resolution.document),
        *_row_labels(ladder, texts),
        _edge_labels(ladder, resolution, colours),
    ]
    headings = {
        (places.ELSEWHERE_RIGHT + places.BOX_LEFT) / 2: "move q<sub>ij</sub>",
        (places.BOX_LEFT + places.BOX_RIGHT) / 2: "chance of ending at "
        + ("its ★" if scene.scope == "document" else "★"),
        (places.BOX_RIGHT + places.ZERO_LEFT) / 2: "stop q<sub>i0</sub>",
    }
    footnote = {"xref": "paper", "yref": "paper", "x": 0.5, "y": 0, "yanchor": "top", "showarrow": False}
    bare = {"showgrid": False, "zeroline": False, "showline": False, "ticks": ""}
    layout = style.layout(
        _title(scene, texts),
        xaxis={
            **bare,
            "range": [-0.005, 1.005],
            "fixedrange": True,
            "side": "top",
            "tickvals": list(headings),
            "ticktext": list(headings.values()),
            "tickangle": 0,
        },
        yaxis={**bare, "range": list(ladder.y_range), "showticklabels": False},
        margin={"l": 2, "r": 2, "t": 54, "b": 24},
        annotations=[footnote | {"text": _footnote(scene, ladder)}],
        barmode="overlay",
        shapes=_terminals(scene),
        uirevision=str(hash((resolution.document.digest, *scene.rows))),
    )
    layout["title"] |= {"y": 1, "yanchor": "top", "pad": {"t": 8}, "font": {"size": style.FONT_SIZE + 3}}
    return {"data": data, "layout": layout}


def _title(scene: Scene, texts: Sequence[str]) -> str:
    count = f"{scene.members:,} mention{'s' * (scene.members != 1)}"
    if scene.scope == "document" or scene.selected is None:
        return f"Whole document: {count}"
    if scene.scope == "neighbours":
        return f"Around {scene.selected} {plain(texts[scene.selected], 36)}"
    return (
        f"{'Gold' if scene.gold else 'Predicted'} cluster of ★ {plain(texts[scene.rewarded[0]], 30)}: {count}"
    )


def _footnote(scene: Scene, ladder: Ladder) -> str:
    hidden = f"{scene.hidden:.0%}" if scene.hidden >= 0.005 else "under 1%"
    parts = [
        f"Weaker moves are hidden: {hidden} of the probability" if scene.hidden else "Every move is drawn"
    ]
    if scene.scope != "neighbours" and scene.members > len(scene.vertices):
        parts.append(f"nearest {len(scene.vertices)} shown")
    if ladder.crowded:
        parts.append("drag to zoom")
    return " · ".join(parts)


def _roots(scene: Scene) -> set[int]:
    """The roots to mark. In a long document's graph, the many that only root themselves are left plain."""
    counts = Counter(scene.rewarded)
    lone_too = scene.scope != "document" or len(scene.vertices) <= 2 * ALL_ROWS
    return {root for root, count in counts.items() if lone_too or count > 1}


def _terminals(scene: Scene) -> list[Spec]:
    """The zero vertex and "elsewhere", as bars beside all rows, so that no edge to them crosses another."""
    bars = [(places.ZERO_LEFT, 1.0, "<b>0</b> · the walk stops", 90)]
    if scene.scope != "document" or scene.members > len(scene.vertices):
        bars.append((0.0, places.ELSEWHERE_RIGHT, "elsewhere: all other mentions", -90))
    return [
        {
            "type": "rect",
            "x0": left,
            "x1": right,
            "y0": 0,
            "y1": 1,
            "yref": "paper",
            "fillcolor": style.GRID,
            "line": {"width": 0},
            "label": {"text": text, "textangle": angle},
        }
        for left, right, text, angle in bars
    ]


def _lines(ladder: Ladder, colours: Mapping[Edge, str]) -> list[Spec]:
    """Every edge, batched into one trace for each colour, width and dash, and one trace of arrowheads."""
    scene = ladder.scene
    thickest = float(np.clip(ladder.row_px / 7, 3.5, 9))
    batches: dict[tuple[bool, str, float, str], tuple[list[Any], list[Any]]] = defaultdict(lambda: ([], []))
    heads: list[tuple[float, float, str, float, str]] = []

    def add(x: list[float], y: list[float], chance: float, colour: str, level: bool = False) -> None:
        # Level edges lie side by side, so in a crowd none may be thicker than its row.
        slim = level and ladder.crowded and colour != style.SELECTED
        step = float(_WIDTHS[np.searchsorted(_WIDTH_EDGES, chance)])
        width = round(min(ladder.row_px, 5) * step if slim else max(0.8, thickest * step), 1)
        leftwards = level and x[-1] < x[0]
        xs, ys = batches[colour != style.NEUTRAL, colour, width, "dot" if leftwards and not slim else "solid"]
        xs += [*x, None]
        ys += [*y, None]
        if not slim or chance >= _WIDTH_EDGES[2]:
            size = 6 if slim else round(3 + thickest * 0.6 + width * 1.2, 1)
            heads.append((x[-1], y[-1], colour, size, "triangle-left" if leftwards else "triangle-right"))

    roots = _roots(scene)
    for vertex, stop, leak in zip(scene.vertices, scene.stops.tolist(), scene.leaks.tolist(), strict=True):
        colour = style.SELECTED if vertex == scene.selected else style.NEUTRAL
        ends = [places.BOX_RIGHT, places.ZERO_LEFT - 1.5 * places.ARROW_GAP]
        add(ends, [ladder.y[vertex]] * 2, stop, style.REWARD if vertex in roots else colour, level=True)
        if leak > 0:
            # Among many rows a leak is a stub beside its row, or it would strike through every arc.
            whole = ladder.row_px > 55 or vertex == scene.selected
            ends = [places.BOX_LEFT if whole else 0.11, places.ELSEWHERE_RIGHT + 1.5 * places.ARROW_GAP]
            add(ends, [ladder.leak_y(vertex)] * 2, leak, colour, level=True)
    for edge, chance in scene.edges.items():
        x, y = ladder.arc(edge)
        add(x.tolist(), y.tolist(), chance, colours.get(edge, style.NEUTRAL))

    traces: list[Spec] = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": xs,
            "y": ys,
            "line": {"color": style.translucent(colour, 0.95 if lit else 0.55), "width": width, "dash": dash},
            "hoverinfo": "skip",
        }
        for (lit, colour, width, dash), (xs, ys) in sorted(batches.items())
    ]
    heads.sort(key=lambda head: (head[2] != style.NEUTRAL, -head[3]))
    x_heads, y_heads, colour_heads, sizes, symbols = map(list, zip(*heads, strict=True))
    marker = {"color": colour_heads, "size": sizes, "symbol": symbols, "opacity": 1, "line": {"width": 0}}
    heads_trace = {"type": "scatter", "mode": "markers", "x": x_heads, "y": y_heads, "marker": marker}
    return [*traces, heads_trace | {"hoverinfo": "skip"}]


def _boxes(ladder: Ladder, document: Document) -> list[Spec]:
    """Each vertex's box, filled as far as its chance of ending at the rewarded root."""
    scene, width = ladder.scene, places.BOX_RIGHT - places.BOX_LEFT
    roots = _roots(scene)
    outlines = [
        style.SELECTED if vertex == scene.selected else style.REWARD if vertex in roots else style.NEUTRAL
        for vertex in scene.vertices
    ]
    thin = 0 if ladder.crowded else 1
    bar = {
        "type": "bar",
        "orientation": "h",
        "base": places.BOX_LEFT,
        "y": list(ladder.y.values()),
        "width": list(ladder.heights.values()),
    }
    fills = [style.cluster_colour(document, root) for root in scene.clusters]
    hovers = [
        f"<b>{vertex} {plain(document.mention_texts[vertex], 60)}</b>"
        f"<br>ends at {root}: P[{vertex},{root}] = {reach:.6g}"
        f"<br>stops here: {stop:.6g}<br>moves elsewhere: {leak:.6g}"
        for vertex, root, reach, stop, leak in zip(
            scene.vertices, scene.rewarded, scene.reach, scene.stops, scene.leaks, strict=True
        )
    ]
    widths = [thin if colour == style.NEUTRAL else 1 + 2 * thin for colour in outlines]
    return [
        bar
        | {
            "name": "reach",
            "x": (scene.reach * width).round(4).tolist(),
            "marker": {"color": fills, "opacity": 0.75 if ladder.crowded else 0.55, "line": {"width": 0}},
            "hoverinfo": "skip",
        },
        bar
        | {
            "name": "vertices",
            "x": [width] * len(scene.vertices),
            "marker": {"color": "rgba(128,136,148,0.07)", "line": {"color": outlines, "width": widths}},
            "customdata": scene.vertices,
            "hovertext": hovers,
            "hoverinfo": "text",
        },
    ]


def _row_labels(ladder: Ladder, texts: Sequence[str]) -> list[Spec]:
    scene, size = ladder.scene, ladder.font_size
    roots = _roots(scene)
    targets = {target for source, target in scene.edges if source == scene.selected}
    sizes = Counter(scene.rewarded)
    order = sorted(
        range(len(scene.vertices)),
        key=lambda k: (
            (v := scene.vertices[k]) != scene.selected,
            -sizes[v] * (v in roots),
            v not in targets,
        ),
    )
    letters = int((places.BOX_RIGHT - places.BOX_LEFT) * ladder.width_px / (0.46 * size)) - 6
    roomy = ladder.row_px > 55

    def name(vertex: int) -> str:
        number = f"★ {vertex}" if vertex in roots else str(vertex)
        text = plain(texts[vertex], letters - len(number))
        return f'<span style="font-size:80%">{number}</span> ' + (
            f"<b>{text}</b>" if vertex in roots else text
        )

    def worth(values: Iterable[float]) -> list[int]:
        """In a crowded graph, the largest values are labelled first and the tiny ones never."""
        chances = list(values)
        urgent = [k for k in order[:2] if scene.vertices[k] in (scene.selected, *roots) and chances[k] > 0]
        others = [k for k in order if k not in urgent and chances[k] >= (0.25 if ladder.crowded else 1e-300)]
        return urgent + sorted(others, key=lambda k: -chances[k])

    def stop(k: int) -> str:
        """Above its edge; the rewarded edge says so underneath."""
        if ladder.crowded:
            return probability(scene.stops[k])
        rewarded = scene.vertices[k] in roots and ladder.row_px > 2.6 * size
        return probability(scene.stops[k]) + (
            '<br><span style="font-size:80%">reward 1</span>' if rewarded else "<br> "
        )

    y = list(ladder.y.values())
    leak_y = [ladder.leak_y(vertex) for vertex in scene.vertices]
    middle = (places.BOX_RIGHT + places.ZERO_LEFT) / 2 - 0.01
    columns = [
        (places.BOX_LEFT + 0.014, "middle right", [(y[k], name(scene.vertices[k])) for k in order], size),
        (places.BOX_RIGHT - 0.008, "middle left", [(y[k], probability(scene.reach[k])) for k in order], size),
        (middle, "middle center", [(y[k], stop(k)) for k in worth(scene.stops)], size - 1),
        (
            places.ELSEWHERE_RIGHT + (0.03 if roomy else 0.075),
            "top right" if roomy else "middle right",
            [(leak_y[k], probability(scene.leaks[k])) for k in worth(scene.leaks)],
            size - 2,
        ),
    ]
    traces = [_thinned(ladder, *column) for column in columns]
    absent = [(row, mention) for row, mention in enumerate(scene.rows) if mention not in ladder.y]
    if absent and ladder.row_px > size:
        ghosts = _thinned(
            ladder, *columns[0][:2], [(row, name(mention)) for row, mention in absent], size - 2
        )
        traces.append(ghosts | {"opacity": 0.45})
    return traces


def _thinned(ladder: Ladder, x: float, position: str, labels: list[tuple[float, str]], size: int) -> Spec:
    """Labels, most important first, of which those that fit are shown. The app shows more on zooming in."""
    gap, taken, shown = size + (7 if ladder.crowded else 1), list[float](), []
    for y, label in labels:
        fits = all(abs(y - other) * ladder.row_px >= gap for other in taken)
        taken += [y] * fits
        shown.append(label if fits else _BLANK)
    trace = {
        "type": "scatter",
        "mode": "text",
        "x": [x] * len(labels),
        "y": [y for y, _ in labels],
        "text": shown,
        "textposition": position,
        "textfont": {"size": size, "shadow": "auto" if ladder.crowded else "none"},
        "hoverinfo": "skip",
    }
    if _BLANK in shown:
        trace["meta"] = {"labels": [label for _, label in labels], "gap": gap}
    return trace


def _edge_labels(ladder: Ladder, resolution: Resolution, colours: Mapping[Edge, str]) -> Spec:
    """q_ij on each arc that has a free spot for it, the coloured and the strongest first."""
    scene, size = ladder.scene, ladder.font_size - 2
    taken: list[tuple[float, float]] = []
    points = []
    for edge in sorted(scene.edges, key=lambda edge: edge not in colours):
        spots = list(zip(*(along.tolist() for along in ladder.arc(edge, _LABEL_ANGLES)), strict=True))
        free = [
            (x, y)
            for x, y in (spots if len(taken) < _MOST_EDGE_LABELS else ())
            if all(
                abs(x - other_x) * ladder.width_px > 2.7 * size
                or abs(y - other_y) * ladder.row_px > 1.2 * size
                for other_x, other_y in taken
            )
        ]
        taken += free[:1]
        points.append((edge, (free or spots)[0], probability(scene.edges[edge]) if free else _BLANK))
    return {
        "type": "scatter",
        "name": "moves",
        "mode": "text",
        "x": [x for _, (x, _), _ in points],
        "y": [y for _, (_, y), _ in points],
        "text": [f"<b>{label}</b>" if edge in colours else label for edge, _, label in points],
        "textfont": {"size": size, "shadow": "auto"},
        "customdata": [list(edge) for edge, _, _ in points],
        "hovertext": [_equation(resolution, *edge) for edge, _, _ in points],
        "hoverinfo": "text",
    }


def _equation(resolution: Resolution, source: int, target: int) -> str:
    """Eq. 6 for one move, with its numbers."""
    walk, texts = resolution.walk, resolution.document.mention_texts
    pair, log_total = walk.pairs.find(source, target), walk.peaks[source] + walk.log_totals[source]
    return (
        f"{source} {plain(texts[source], 30)} → {target} {plain(texts[target], 30)}<br>"
        f"q = exp s(i,j) / Z<sub>i</sub> = exp({walk.scores[pair]:.4f}) / exp({log_total:.4f})"
        f" = <b>{walk.moves[pair]:.6g}</b>"
    )
