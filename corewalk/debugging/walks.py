"""The likeliest walks from a mention to a root, and the edges by which walks leave a cluster."""

import heapq
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from corewalk.core.walk import roots
from corewalk.core.walk.transitions import Walk


@dataclass(frozen=True)
class Path:
    """A walk that stops at its last mention. Its probability is the product of its moves and that stop."""

    mentions: tuple[int, ...]
    probability: float


@dataclass(frozen=True)
class Leak:
    """An edge out of a cluster, and the probability that a walk first leaves the cluster by it."""

    source: int
    target: int
    probability: float


def likeliest_paths(walk: Walk, mention: int, root: int, count: int) -> tuple[Path, ...]:
    """The `count` likeliest walks from `mention` that stop at `root`, best first.

    In the full graph a walk may go round a loop, so these are not only the simple paths. The
    search is A* on the lengths −log q_ij, guided by the exact distance that is left.
    """
    pairs, lengths = walk.pairs, np.maximum(-walk.log_moves, 0)
    # Built from its parts, so that a certain move stays an edge although its length is 0.
    graph = sparse.csr_array((lengths, walk.matrix.indices, walk.matrix.indptr), shape=walk.matrix.shape)
    left = csgraph.dijkstra(graph.T, indices=root)
    queue: list[tuple[float, float, tuple[int, ...]]] = [(left[mention], 0.0, (mention,))]
    found: list[Path] = []
    passed: Counter[int] = Counter()
    while queue and len(found) < count:
        _, length, mentions = heapq.heappop(queue)
        here = mentions[-1]
        # The best k walks begin with one of the best k ways to each mention; this ends closed loops too.
        passed[here] += 1
        if passed[here] > count:
            continue
        if here == root:
            found.append(Path(mentions, float(np.exp(walk.log_stops[root] - length))))
        own = slice(pairs.starts[here], pairs.starts[here + 1])
        targets, so_far = pairs.targets[own], length + lengths[own]
        totals = so_far + left[targets]
        for place in np.argsort(totals, kind="stable")[:count]:
            if np.isfinite(totals[place]):
                heapq.heappush(queue, (totals[place], so_far[place], (*mentions, int(targets[place]))))
    return tuple(sorted(found, key=lambda path: -path.probability))


def leaks(walk: Walk, mention: int, members: Sequence[int], count: int) -> tuple[tuple[Leak, ...], float]:
    """The `count` largest leaks of walks from `mention` out of `members`, and the sum of all leaks.

    A walk leaks at most once, so the sum is the probability that it ever leaves the cluster.
    """
    inside = np.zeros(walk.size, dtype=bool)
    inside[list(members)] = True
    from_inside = inside[walk.pairs.sources]
    # Mentions outside the cluster lose their pairs and always stop, so no walk returns to leak again.
    pairs = walk.pairs.select(from_inside)
    confined = Walk.from_scores(pairs, walk.scores[from_inside], walk.stop, walk.graph)
    flows = roots.visits(confined, mention)[pairs.sources] * confined.moves * ~inside[pairs.targets]
    largest = (place for place in np.argsort(-flows, kind="stable")[:count] if flows[place] > 0)
    found = (Leak(int(pairs.sources[at]), int(pairs.targets[at]), float(flows[at])) for at in largest)
    return tuple(found), float(flows.sum())
