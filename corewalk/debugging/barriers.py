"""Which mentions a walk can reach under any weights, and why it cannot reach the others."""

import numpy as np
from scipy.sparse import csgraph

from corewalk.core.arrays import IntArray
from corewalk.core.pairs import Graph
from corewalk.core.walk.transitions import Walk
from corewalk.english.analysis import analyse
from corewalk.text.document import Document

NAMES_RULE = "in the names-first graph a name moves only to a compatible earlier name"


def within_reach(walk: Walk, mention: int) -> IntArray:
    """The mentions that a chain of candidate links leads to, in ascending order, including `mention`."""
    # A move whose probability has underflowed is stored all the same, and so counts as a link.
    return np.sort(csgraph.breadth_first_order(walk.matrix, mention, return_predecessors=False))


def barrier(document: Document, graph: Graph, source: int, target: int) -> str | None:
    """Why the graph has no move from one mention to another, whichever candidates are kept."""
    if graph == "full" or source == target:
        return None
    later = f"mention {target} comes after mention {source}"
    if graph == "backward":
        rule = "in the backward graph a walk only moves to earlier mentions"
        return f"{later}, and {rule}" if target > source else None
    analysis = analyse(document)
    if not analysis.is_name[source]:
        if target < source or analysis.is_name[target]:
            return None
        return f"{later}, and in the names-first graph a walk moves forward only to a name"
    if not analysis.is_name[target]:
        return f"mention {source} is a name and mention {target} is not, and {NAMES_RULE}"
    if target > source:
        return f"{later}, and {NAMES_RULE}"
    if analysis.naming.compatible(np.array([source]), np.array([target]))[0]:
        return None
    return f"the names of mentions {source} and {target} are not compatible, and {NAMES_RULE}"
