"""A walk graph as GraphML, for Gephi, yEd or NetworkX: every move, at full precision."""

from collections.abc import Sequence

from corewalk.core.walk.roots import require_dense
from corewalk.formats.graphml import graphml_text
from corewalk.models import Resolution
from corewalk.models.chains import ELSEWHERE, ClusterGraphs


def graphml(
    resolution: Resolution, mention: int | None = None, *, gold: bool = False, roots: Sequence[int] = ()
) -> str:
    """A walk graph as GraphML text, for Gephi, yEd or NetworkX.

    Vertices are the mentions' numbers, "stop" (the zero vertex) and, for a cluster, "elsewhere".
    A mention has a `label`, a `root` and a `root_probability`, and `corrected` if a correction replaced its
    moves. An edge's `weight` is its probability, and the edge from a root to "stop" has the `reward` 1.

    Args:
        resolution: the resolved document.
        mention: any mention of the cluster to write. By default, the whole document is written.
        gold: use the gold clusters instead of the predicted clusters.
        roots: the mentions to use as roots of their gold clusters. Other clusters use their first mention.
    """
    require_dense(resolution.walk.size, f"{resolution.document.name}: the moves")
    graph = ClusterGraphs(resolution, gold, roots).to_networkx(mention, folded=False)
    if len(graph) == resolution.walk.size + 2:
        graph.remove_node(ELSEWHERE)
    for node, facts in graph.nodes(data=True):
        del facts["mentions"]
        if node in resolution.walk.fixed:
            facts["corrected"] = True
    for *_, facts in graph.edges(data=True):
        facts["weight"] = facts.pop("probability")
    return graphml_text(graph)
