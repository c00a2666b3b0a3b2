"""A walk graph's words and numbers, thinned until none overlaps another."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence

import numpy as np

from corewalk.figures import style
from corewalk.figures.style import Spec, plain, probability
from corewalk.figures.typesetting import cut_to, text_width
from corewalk.figures.walk import ladder as places
from corewalk.figures.walk.ladder import Ladder
from corewalk.figures.walk.scene import Edge
from corewalk.models import Resolution

_MOST_MOVE_LABELS = 18
_LABEL_ANGLES = np.pi * np.array([0.5, 0.4, 0.6, 0.3, 0.7])


def of_rows(ladder: Ladder, texts: Sequence[str], fixed: Container[int]) -> list[Spec]:
    """Each vertex's words and its three numbers, and faint words on the rows that have no vertex."""
    scene, size = ladder.scene, ladder.font_size
    roots = scene.roots
    targets = {target for source, target in scene.edges if source == scene.selected}
    sizes = Counter(scene.rewarded)
    order = sorted(
        range(len(scene.vertices)),
        key=lambda k: (
            (v := scene.vertices[k]) != scene.selected,
            -sizes[v] if v in roots else 0,
            v not in fixed,
            v not in targets,
        ),
    )
    width = (places.BOX_RIGHT - places.BOX_LEFT - 0.025) * ladder.width_px - text_width(">0.99", size)
    roomy = ladder.roomy

    def name(vertex: int) -> str:
        number = f"★ {vertex}" if vertex in roots else str(vertex)
        number = f"{style.FIXED} {number}" if vertex in fixed else number
        text_size = size if vertex in roots else 0.94 * size
        text = plain(cut_to(texts[vertex], width - text_width(number, 0.9 * size), text_size))
        if not ladder.crowded:
            number = f'<span style="font-size:80%">{number}</span>'
        return f"{number} <b>{text}</b>" if vertex in roots else f"{number} {text}"

    def worth(values: Iterable[float]) -> list[int]:
        """In a crowded graph, the largest values are labelled first and the tiny ones never."""
        chances = list(values)
        urgent = [k for k in order[:2] if scene.vertices[k] in (scene.selected, *roots) and chances[k] > 0]
        others = [k for k in order if k not in urgent and chances[k] >= (0.25 if ladder.crowded else 1e-300)]
        return urgent + sorted(others, key=lambda k: -chances[k])

    def stop(k: int) -> str:
        """The label above a stop edge. A root's stop edge also has "reward 1" below it."""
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
        (
            places.BOX_RIGHT - 0.008,
            "middle left",
            [(y[k], probability(scene.reach[k])) for k in order],
            size,
        ),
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
    """Draw the labels that fit, taking them in the order given. The app shows more after zooming in."""
    gap = size + (9 if ladder.crowded else 1)
    taken, shown = [-np.inf, np.inf], []
    for y, label in labels:
        place = bisect_left(taken, y)
        if min(y - taken[place - 1], taken[place] - y) * ladder.row_px >= gap:
            taken.insert(place, y)
            shown.append((y, label))
    font = {"size": size, **({"shadow": "auto"} if ladder.crowded or x < places.BOX_LEFT else {})}
    ys, texts = [y for y, _ in shown], [label for _, label in shown]
    trace = style.text_trace([x] * len(shown), ys, texts, textposition=position, textfont=font)
    if len(shown) < len(labels):
        trace["meta"] = {"labels": labels, "x": x, "gap": gap}
    return trace


def of_moves(ladder: Ladder, resolution: Resolution, colours: Mapping[Edge, str]) -> list[Spec]:
    """Write q_ij on each arc that has room, coloured and strong arcs first. Every arc has a hover text."""
    scene, size = ladder.scene, ladder.font_size - 2
    edges = sorted(scene.edges, key=lambda edge: edge not in colours)
    across, down = 2.7 * size / ladder.width_px, 1.2 * size / ladder.row_px
    # The labels of the leaks are to the left of this.
    leftmost = places.ELSEWHERE_RIGHT + (0.03 if ladder.roomy else 0.075) + 1.5 * across
    shown: list[tuple[float, float, str]] = []
    points = []
    for edge, xs, ys in zip(edges, *ladder.arcs(edges, _LABEL_ANGLES), strict=True):
        spots = list(zip(xs.tolist(), ys.tolist(), strict=True))
        free = (
            (x, y)
            for x, y in (spots if len(shown) < _MOST_MOVE_LABELS else ())
            if x > leftmost
            and all(abs(x - other_x) > across or abs(y - other_y) > down for other_x, other_y, _ in shown)
        )
        if spot := next(free, None):
            label = probability(scene.edges[edge])
            shown.append((*spot, f"<b>{label}</b>" if edge in colours else label))
        points.append(spot or spots[0])
    return [
        style.text_trace(
            [x for x, _, _ in shown],
            [y for _, y, _ in shown],
            [label for _, _, label in shown],
            textfont={"size": size, "shadow": "auto"},
        ),
        {
            "name": "moves",
            "x": [x for x, _ in points],
            "y": [y for _, y in points],
            "customdata": [list(edge) for edge in edges],
            "hovertext": [equation(resolution, *edge) for edge in edges],
            "hoverinfo": "text",
            **style.HOVER_ONLY,
        },
    ]


def equation(resolution: Resolution, source: int, target: int) -> str:
    """Eq. 6 for one move, with its numbers."""
    walk, texts = resolution.walk, resolution.document.mention_texts
    pair, log_total = walk.pairs.find(source, target), walk.peaks[source] + walk.log_totals[source]
    move = f"{source} {plain(texts[source], 30)} → {target} {plain(texts[target], 30)}<br>"
    if source in walk.fixed:
        return f"{move}q = <b>{walk.moves[pair]:g}</b>, by a correction"
    return (
        f"{move}q = exp s(i,j) / Z<sub>i</sub> = exp({walk.scores[pair]:.4f}) / exp({log_total:.4f})"
        f" = <b>{walk.moves[pair]:.6g}</b>"
    )
