"""What the walkers view draws over a walk graph: dots on their way, and a tally of where they stopped."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from corewalk.core.arrays import FloatArray, IntArray
from corewalk.figures import style
from corewalk.figures.walk import ladder as places
from corewalk.text.document import Document

MOST_IN_FLIGHT = 1000


def walkers_data(
    document: Document,
    ladder: places.Ladder,
    ends: IntArray,
    paths: Sequence[Sequence[int]],
    exact: FloatArray,
) -> dict[str, Any]:
    """The data of walkers.js, but for its `plot`. The ladder's scene must hold every mention and every move.

    Args:
        ends: where each walker so far has stopped.
        paths: the mentions that each of the latest walkers visited.
        exact: the chance of stopping at each mention.
    """
    scene = ladder.scene
    return {
        "graph": str(hash((*scene.edges.values(), *scene.stops.tolist()))),
        "total": len(ends),
        "counts": np.bincount(ends, minlength=len(exact)).tolist(),
        "paths": paths,
        "exact": exact.tolist(),
        "rows": list(ladder.y.values()),
        "colours": [style.cluster_colour(document, root) for root in scene.clusters],
        "arcs": {f"{i} {j}": np.column_stack(ladder.arc((i, j))).tolist() for i, j in scene.edges},
        "door": places.BOX_LEFT + places.ARROW_GAP,
        "exit": places.BOX_RIGHT,
        "zero": (places.ZERO_LEFT + 1) / 2,
    }
