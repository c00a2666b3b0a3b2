"""What a walk graph shows, as plain values: its vertices, its strongest edges, and what is left out.

A cluster's graph has every mention, and the same transitions as every other graph; only the rewarded
root differs (Rennie, August 2004, §3). So nothing is renormalised: moves to mentions that are
not shown are summed into one edge to "elsewhere".
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from propcache.api import cached_property

from corewalk.core.arrays import FloatArray, IntArray
from corewalk.figures.style import cluster_colours
from corewalk.models import Resolution
from corewalk.models.chains import ClusterGraphs
from corewalk.text.document import require_mention

Scope = Literal["cluster", "neighbours", "document"]
Edge = tuple[int, int]

# A document this short gives every mention a row, so that no row moves when a mention joins a cluster.
ALL_ROWS = 14
MOST_VERTICES = 400
MOST_EDGES = 600
FAINTEST = 0.02
_NEIGHBOURS_OUT, _NEIGHBOURS_IN = 6, 2
_NEIGHBOURS_ALWAYS = 3
_OWN_EDGES = 6


@dataclass(frozen=True)
class Scene:
    """The vertices and the edges to draw.

    Attributes:
        vertices: mention numbers, ascending. The arrays below have one entry for each vertex.
        rows: the mentions that have a row. Any other vertex stands between its neighbours' rows.
        colours: the colour of each vertex's cluster.
        rewarded: each vertex's root. `reach` is the chance that its walk ends there.
        leaks: the sum of each vertex's moves to mentions that are not vertices.
        edges: q_ij of the moves drawn, strongest first.
        hidden: the share of the vertices' outgoing probability on moves that are not drawn.
        members: how many mentions the cluster or document has, which may be more than the vertices.
        shows_elsewhere: whether to draw the "elsewhere" vertex. A scene of every mention does not need it.
    """

    scope: Scope
    gold: bool
    selected: int | None
    vertices: list[int]
    rows: list[int]
    colours: list[str]
    rewarded: list[int]
    reach: FloatArray
    stops: FloatArray
    leaks: FloatArray
    edges: dict[Edge, float]
    hidden: float
    members: int
    shows_elsewhere: bool = True

    @cached_property
    def roots(self) -> set[int]:
        """The roots to mark. A long document's many singletons are left plain."""
        lone_too = self.scope != "document" or len(self.vertices) <= 2 * ALL_ROWS
        return {root for root, count in Counter(self.rewarded).items() if lone_too or count > 1}


def plan_rows(
    resolution: Resolution, mention: int | None, scope: Scope, gold: bool = False, roots: Sequence[int] = ()
) -> list[int]:
    """The rows of a view. Pass them to `build_scene` after weights change, so that no vertex moves."""
    size, document = resolution.walk.size, resolution.document
    if scope == "document" or mention is None or size == 0:
        return _nearest(np.arange(size), mention or 0)
    if scope == "neighbours":
        root = int(ClusterGraphs(resolution, gold, roots).labelled_roots[mention])
        return sorted({mention, *_neighbours(resolution, mention), *([root] if root >= 0 else [])})
    if size <= ALL_ROWS:
        return list(range(size))
    clusters = ClusterGraphs(resolution, gold).roots
    members = clusters == clusters[mention]
    if not gold and document.label_numbers[mention] >= 0:
        # Its gold cluster's members are the likeliest to join when a weight moves. If few, they get rows.
        with_kin = members | (document.label_numbers == document.label_numbers[mention])
        members = with_kin if with_kin.sum() <= max(ALL_ROWS, 1.2 * members.sum()) else members
    return _nearest(np.flatnonzero(members), mention)


def build_scene(
    resolution: Resolution,
    mention: int | None,
    scope: Scope,
    *,
    gold: bool = False,
    roots: Sequence[int] = (),
    rows: Sequence[int] | None = None,
    edges: int | None = None,
    include: Collection[Edge] = (),
) -> Scene:
    """`edges` is the most moves to draw. The moves in `include`, and their mentions, are always drawn."""
    walk, pairs = resolution.walk, resolution.pairs
    graphs = ClusterGraphs(resolution, gold, roots)
    clusters = graphs.labelled_roots
    mention = None if mention is None else require_mention(resolution.document, mention)
    ends = {end for edge in include for end in edge}
    rows = sorted({*plan_rows(resolution, mention, scope, gold, roots), *ends} if rows is None else rows)

    if scope == "document" or mention is None:
        scope, members, vertices = "document", walk.size, sorted({*rows, *ends})
        rewarded = graphs.roots[vertices].tolist()
    else:
        root = int(graphs.roots[mention])
        cluster = np.flatnonzero(clusters == root)
        near = [*rows, *_neighbours(resolution, mention)[:2]]
        shown = near if scope == "neighbours" else _nearest(cluster, mention)
        members, vertices = max(1, len(cluster)), sorted({*shown, mention, root, *ends})
        rewarded = [root] * len(vertices)

    targets, column = np.unique(rewarded, return_inverse=True)
    is_vertex = np.zeros(walk.size, dtype=bool)
    is_vertex[vertices] = True
    outgoing = np.concatenate([np.arange(pairs.starts[v], pairs.starts[v + 1]) for v in vertices])
    inside = is_vertex[pairs.targets[outgoing]]
    leaving, staying = outgoing[~inside], outgoing[inside]
    drawn = _strongest(resolution, staying, mention, len(vertices), edges, include)
    colours = cluster_colours(resolution.document, clusters.tolist())
    return Scene(
        scope=scope,
        gold=gold,
        selected=mention,
        vertices=vertices,
        rows=rows,
        colours=[colours[root] for root in clusters[vertices].tolist()],
        rewarded=rewarded,
        reach=graphs.reach(targets.tolist())[vertices, column],
        stops=walk.stops[vertices],
        leaks=np.bincount(pairs.sources[leaving], walk.moves[leaving], minlength=walk.size).astype(float)[
            vertices
        ],
        edges={(int(pairs.sources[p]), int(pairs.targets[p])): float(walk.moves[p]) for p in drawn},
        hidden=float(walk.moves[staying[~np.isin(staying, drawn)]].sum() / len(vertices)),
        members=members,
    )


def _nearest(mentions: IntArray, centre: int) -> list[int]:
    begin = np.clip(np.searchsorted(mentions, centre) - MOST_VERTICES // 2, 0, None)
    return mentions[: begin + MOST_VERTICES][-MOST_VERTICES:].tolist()


def _neighbours(resolution: Resolution, mention: int) -> list[int]:
    """The mention's likeliest targets, likeliest first, and then the mentions likeliest to move to it."""
    pairs, moves = resolution.pairs, resolution.walk.moves
    outgoing = np.arange(*pairs.starts[mention : mention + 2])
    outgoing = outgoing[np.argsort(-moves[outgoing], kind="stable")[:_NEIGHBOURS_OUT]]
    incoming = np.flatnonzero(pairs.targets == mention)
    room = _NEIGHBOURS_IN + _NEIGHBOURS_OUT - len(outgoing)
    incoming = incoming[np.argsort(-moves[incoming], kind="stable")[:room]]
    outgoing = outgoing[(moves[outgoing] >= FAINTEST / 4) | (np.arange(len(outgoing)) < _NEIGHBOURS_ALWAYS)]
    incoming = incoming[moves[incoming] >= FAINTEST / 4]
    return [*pairs.targets[outgoing].tolist(), *pairs.sources[incoming].tolist()]


def _strongest(
    resolution: Resolution,
    candidates: IntArray,
    mention: int | None,
    vertices: int,
    most: int | None,
    include: Collection[Edge],
) -> IntArray:
    pairs, moves = resolution.pairs, resolution.walk.moves
    if most is None:
        most = min(max(12, vertices + 2), 50)
        candidates = candidates[moves[candidates] >= (FAINTEST if vertices > 3 else 1e-300)]
    ranked = candidates[np.argsort(-moves[candidates], kind="stable")]
    own = ranked[pairs.sources[ranked] == mention][: min(most, _OWN_EDGES)]
    others = ranked[~np.isin(ranked, own)][: min(most, MOST_EDGES) - len(own)]
    wanted = [place for edge in include if (place := pairs.find(*edge)) is not None]
    drawn = np.unique(np.concatenate([own, others, np.array(wanted, dtype=int)]))
    return drawn[np.argsort(-moves[drawn], kind="stable")]
