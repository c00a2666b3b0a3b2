"""What the walkers view draws over a state diagram: dots on their way, and a tally of where they stopped."""

from itertools import groupby
from typing import Any

import numpy as np

from corewalk.core.walk.walkers import release
from corewalk.display.words import shorten
from corewalk.figures import style
from corewalk.figures.states.diagram import StateDiagram

_MOST_ROWS = 3


def walkers_data(diagram: StateDiagram, count: int) -> dict[str, Any]:
    """The data of walkers.js, except `plot`, which must be made from `diagram.spec(with_routes=True)`.

    Walkers leave from the selected mention. They walk on the whole document's graph. A folded diagram
    only shows which state each walker is in, and a walker that goes "elsewhere" may come back.
    """
    resolution, states = diagram.graphs.resolution, diagram.chain.states
    stop, elsewhere = len(states), len(states) + 1
    vertex_of = np.full(resolution.walk.size, elsewhere)
    for place, state in enumerate(states):
        vertex_of[state.mentions] = place
    names = [shorten(state.name, 16) for state in states]
    colours = [diagram.colour_of(state) for state in states]
    row_of = np.minimum(vertex_of, len(states))
    if len(np.unique(row_of)) > _MOST_ROWS:
        names, colours = [names[0], "other members"], colours[:2]
        row_of = (vertex_of > 0).astype(int) + (vertex_of == elsewhere)
    crowd = release(resolution.walk, diagram.selected, count)
    exact = np.bincount(row_of, resolution.root_distribution(diagram.selected)).tolist()
    counts = np.bincount(row_of[crowd.ends], minlength=len(exact)).tolist()

    def way(path: list[int]) -> list[int]:
        vertices = vertex_of[path].tolist()
        shown = [v for vertex, run in groupby(vertices) for v in ([vertex] if vertex == elsewhere else run)]
        return shown if shown[-1] == elsewhere else [*shown, stop]

    return {
        "graph": str(hash((diagram.selected, *exact, *(state.key for state in states)))),
        "total": count,
        "rows": [
            {"name": name, "colour": colour, "count": stopped, "exact": chance}
            for name, colour, stopped, chance in zip(
                [*names, "elsewhere"], [*colours, style.NEUTRAL], counts, exact, strict=False
            )
        ],
        "walkers": [{"way": way(path), "row": int(row_of[path[-1]])} for path in crowd.paths],
    }
