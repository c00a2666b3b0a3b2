"""A walk graph as GraphML, for Gephi, yEd or NetworkX: every move, with all its digits."""

import io
import re
from collections.abc import Sequence

import networkx as nx
import numpy as np

from corewalk.core.walk.roots import require_dense
from corewalk.figures.walk.scene import clusters_of
from corewalk.models import Resolution
from corewalk.models.resolution import require_mention

# XML has no way to write these.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def graphml(
    resolution: Resolution, mention: int | None = None, *, gold: bool = False, roots: Sequence[int] = ()
) -> str:
    """The graph of this mention's cluster or, without a mention, of the whole document.

    Vertices are the mentions' numbers, "stop" (the zero vertex) and, for a cluster, "elsewhere".
    A mention has its `label`, its `root` and its `root_probability`, and `corrected` where a
    correction replaced its moves. An edge has its probability as
    `weight`, and a root's stop has the `reward` 1. `gold` and `roots` are as for `walk_graph`.
    """
    require_dense(resolution.walk.size, f"{resolution.document.name}: the moves")
    everyone, clusters = np.arange(resolution.walk.size), clusters_of(resolution, gold, roots)
    rewarded = np.where(clusters >= 0, clusters, everyone)
    shown = everyone >= 0
    if mention is not None:
        shown = rewarded == rewarded[require_mention(resolution.document, mention)]

    graph = nx.DiGraph(document=_NOT_XML.sub("\ufffd", resolution.document.name))
    graph.add_node("stop", label="stop")
    if not shown.all():
        graph.add_node("elsewhere", label="elsewhere")
    for source, root in zip(everyone[shown].tolist(), rewarded[shown].tolist(), strict=True):
        label = _NOT_XML.sub("\ufffd", resolution.document.mention_texts[source])
        reach = float(resolution.root_probabilities[source, root])
        graph.add_node(source, label=label, root=root, root_probability=reach)
        if source in resolution.walk.fixed:
            graph.add_node(source, corrected=True)
        graph.add_edge(source, "stop", weight=float(resolution.stops[source]), reward=int(source == root))
        moves = resolution.transitions[source]
        graph.add_weighted_edges_from(
            (source, int(j), float(moves[j])) for j in np.flatnonzero(moves * shown)
        )
        if leak := float(moves[~shown].sum()):
            graph.add_edge(source, "elsewhere", weight=leak)
    written = io.BytesIO()
    nx.write_graphml_xml(graph, written)
    return written.getvalue().decode()
