"""The chief people of a document on a ring, with a line between two who meet."""

from typing import TYPE_CHECKING

import numpy as np
import plotly.graph_objects as go

from corewalk.display.words import counted
from corewalk.figures import style
from corewalk.figures.style import Spec, plain
from corewalk.figures.typesetting import USUAL_ROOM, Room, wrapped
from corewalk.models import Resolution
from corewalk.models.network import LEAST_PROBABILITY, Tie
from corewalk.models.options import require_whole

if TYPE_CHECKING:
    import networkx as nx

MOST_PEOPLE = 14
# In a novel nearly everybody meets everybody, so only this many lines for each person are drawn.
_LINES_A_PERSON = 2.5
_WIDEST_LINE, _LARGEST_DOT = 11, 34
_NAME_SHARE = 0.27


def entity_network(
    resolution: Resolution,
    most: int = MOST_PEOPLE,
    by: Tie = "together",
    least_probability: float = LEAST_PROBABILITY,
) -> go.Figure:
    """The `most` people who are mentioned most, and their strongest ties in `Resolution.entity_network`.

    >>> import corewalk
    >>> (story,) = corewalk.loads("[Ada]1 met [Tom]2. [She]1 thanked [him]2.")
    >>> entity_network(corewalk.load_model().resolve(story)).data[-1].text
    ('Ada', 'Tom')
    """
    require_whole("most", most, 1)
    graph = resolution.entity_network(by, least_probability)
    return style.sized_figure(network_spec(resolution, graph, by, most=most))


def network_spec(
    resolution: Resolution,
    graph: "nx.Graph",
    by: Tie,
    selected: int | None = None,
    room: Room = USUAL_ROOM,
    most: int = MOST_PEOPLE,
) -> Spec:
    """A click on a person gives their root as `customdata`. The lines of the `selected` root are blue."""
    sizes, names = dict(graph.nodes(data="mentions")), dict(graph.nodes(data="label"))
    people = _in_ring_order(graph, sorted(sizes, key=lambda root: -sizes[root])[:most])
    ties = sorted(graph.subgraph(people).edges(data="weight"), key=lambda tie: (-tie[2], *sorted(tie[:2])))
    drawn = ties[: round(_LINES_A_PERSON * len(people))]
    # Names stand beside the ring, so the people are spaced evenly from top to bottom on either side.
    rows = -(-len(people) // 2)
    ys = np.linspace(-1, 1, rows + 2)[1:-1] * (rows + 1) / max(rows, 1)
    places = [(side * (1 - 0.9 * y**2) ** 0.5, -side * y) for side in (1, -1) for y in ys.tolist()]
    at = dict(zip(people, places, strict=False))
    unit = "speech" if by == "speech" else "paragraph" if resolution.document.paragraph_starts else "sentence"
    traces = [
        style.line_trace(
            [at[one][0], at[other][0]],
            [at[one][1], at[other][1]],
            {
                "width": max(1, _WIDEST_LINE * count / drawn[0][2] * min(1, 0.3 * drawn[0][2])),
                "color": style.translucent(
                    style.SELECTED if selected in (one, other) else style.NEUTRAL, 0.6
                ),
            },
            hoverinfo="skip",
        )
        for one, other, count in reversed(drawn)
    ]
    middles = [np.mean([at[one], at[other]], axis=0).tolist() for one, other, _ in drawn]
    hovers = [f"{plain(names[a], 30)} and {plain(names[b], 30)}: {_counted(n, unit)}" for a, b, n in drawn]
    traces.append(style.click_trace([x for x, _ in middles], [y for _, y in middles], 14, hovers, None))
    colours, largest = (
        style.cluster_colours(resolution.document, resolution.roots),
        max(sizes.values(), default=1),
    )
    dots = {
        "size": [max(10, _LARGEST_DOT * (sizes[root] / largest) ** 0.5) for root in people],
        "color": [colours[root] for root in people],
        "opacity": 1,
        "line": {"width": [3 if root == selected else 0 for root in people], "color": style.SELECTED},
    }
    width = _NAME_SHARE * room.width - _LARGEST_DOT / 2
    traces.append(
        style.marker_trace([at[root][0] for root in people], [at[root][1] for root in people], dots)
        | {
            "mode": "markers+text",
            "text": [
                "<br>".join(map(plain, wrapped(names[root], (width, width), style.FONT_SIZE)))
                for root in people
            ],
            "textposition": ["middle right" if at[root][0] > 0 else "middle left" for root in people],
            "customdata": people,
            "hovertext": [f"{plain(names[root], 40)}: {counted(sizes[root], 'mention')}" for root in people],
            "hoverinfo": "text",
        }
    )
    title = "Who speaks to whom" if by == "speech" else f"Who shares a {unit}"
    legend = f"Widest line: {_counted(drawn[0][2], unit)}." if drawn else "No two people are tied."
    legend += f" Weaker ties left out: {len(ties) - len(drawn)}." if len(ties) > len(drawn) else ""
    reach = 1 / (1 - 2 * _NAME_SHARE)
    layout = style.layout(
        f"{title}: {len(people)} of {len(sizes):,} people" if len(sizes) > len(people) else title,
        xaxis=style.axis(
            legend,
            range=[-reach, reach],
            showgrid=False,
            zeroline=False,
            linecolor=style.CLEAR,
            showticklabels=False,
        ),
        yaxis={"visible": False, "range": [-1.05, 1.05]},
        meta={"room": list(room)},
    )
    return {"data": traces, "layout": layout}


def _counted(count: int, unit: str) -> str:
    return f"{count:,} speeches" if unit == "speech" and count != 1 else counted(count, unit)


def _in_ring_order(graph: "nx.Graph", people: list[int]) -> list[int]:
    """Each person is followed by whoever is most closely tied to them, so that few lines cross."""
    ring, rest = people[:1], people[1:]
    while rest:
        ties = graph[ring[-1]]
        ring.append(
            max(rest, key=lambda r: ties[r]["weight"] / graph.degree(r, "weight") if r in ties else 0)
        )
        rest.remove(ring[-1])
    return ring
