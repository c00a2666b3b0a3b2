"""The link at which an error went wrong."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from corewalk.core.arrays import IntArray, reduce_runs
from corewalk.core.walk.transitions import Walk
from corewalk.debugging.clustering import Clustering
from corewalk.debugging.mending import Mending


class Blame:
    """Finds each error's link (source, target). The source is the mention to explain.

    For a `merged` error, it is the first link that the model follows out of the wrongly merged entity.
    For a `split` error, it is the link that the model missed: from the first mention of the later
    part to its best candidate in the earlier part. A response has no scores, so there the target
    is the nearest earlier mention. "First", "earlier" and "later" follow the graph's order.
    """

    def __init__(self, clustering: Clustering, walk: Walk | None) -> None:
        self._clustering, self._walk = clustering, walk
        self._ranks = np.arange(len(clustering.clusters)) if walk is None else walk.pairs.ranks
        self._firsts: dict[int, int] = {}
        if walk is not None:
            self._followed = _strongest_within(walk, clustering.clusters)

    def link(self, error: Mending) -> tuple[int, int]:
        if not error.others:
            return error.mentions[0], error.mentions[0]
        if error.kind == "merged" and self._walk is not None:
            return self._wrong_link(error)
        earlier, later = sorted(
            [error.mentions, error.others], key=lambda part: self._ranks[self._first(part)]
        )
        return self._first(later), self._best_target(self._first(later), earlier)

    def _first(self, part: Sequence[int]) -> int:
        # Cached, because one large part can be in thousands of errors.
        if part[0] not in self._firsts:
            self._firsts[part[0]] = part[int(self._ranks[list(part)].argmin())]
        return self._firsts[part[0]]

    def _wrong_link(self, error: Mending) -> tuple[int, int]:
        gold, clusters = self._clustering.gold, self._clustering.clusters
        root = int(clusters[error.mentions[0]])
        # If the cluster's root is in the smaller entity, the wrong link starts in the main entity.
        strays = np.array(error.others if gold[root] == gold[error.mentions[0]] else error.mentions)
        strays = strays[np.argsort(self._ranks[strays])]
        crossing = gold[self._followed[strays]] != gold[strays[0]]
        if not crossing.any():
            # Many weak links can outweigh the strongest, as when two mentions of the full graph pair up.
            return int(strays[0]), root
        source = int(strays[crossing][0])
        return source, int(self._followed[source])

    def _best_target(self, source: int, targets: Sequence[int]) -> int:
        if self._walk is not None:
            own = slice(*self._walk.pairs.starts[source : source + 2])
            candidates = self._walk.pairs.targets[own]
            gold, clusters = self._clustering.gold, self._clustering.clusters
            allowed = (gold[candidates] == gold[targets[0]]) & (clusters[candidates] == clusters[targets[0]])
            if allowed.any():
                return int(candidates[allowed][np.argmax(self._walk.scores[own][allowed])])
        nearest = targets[max(bisect_left(targets, source) - 1, 0)]
        return nearest if self._ranks[nearest] < self._ranks[source] else self._first(targets)


def _strongest_within(walk: Walk, roots: IntArray) -> IntArray:
    """Each mention's best-scoring link within its own cluster; its root, where it has none."""
    pairs = walk.pairs
    within = roots[pairs.sources] == roots[pairs.targets]
    scores = np.where(within, walk.scores, -np.inf)
    best = np.flatnonzero(
        within & (scores == reduce_runs(np.maximum, scores, pairs.starts, 0.0)[pairs.sources])
    )
    sources, earliest = np.unique(pairs.sources[best], return_index=True)
    links = roots.copy()
    links[sources] = pairs.targets[best[earliest]]
    return links
