"""How sure a model is of each root: near misses, and whether its probabilities mean what they say."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from corewalk.core import limits
from corewalk.core.arrays import BoolArray, FloatArray, IntArray
from corewalk.core.walk.roots import absorb, earliest_maximum
from corewalk.models import Resolution

# A runner-up with at least this part of the root's probability makes a near miss.
NEAR = 0.8
_COLUMNS_AT_ONCE = 512


@dataclass(frozen=True, eq=False)
class Confidence:
    """For each mention, P[i, root(i)], and the second likeliest root (-1 for none) with its probability.

    In a document too long to hold P, the runner-up is exact wherever it makes a near miss.
    """

    probabilities: FloatArray
    runners_up: IntArray
    runner_up_probabilities: FloatArray

    @classmethod
    def of(cls, resolution: Resolution) -> "Confidence":
        walk, roots = resolution.walk, np.array(resolution.roots, dtype=int)
        mentions = np.arange(walk.size)
        found = cls(np.zeros(walk.size), np.full(walk.size, -1), np.zeros(walk.size))
        if walk.size <= limits.DENSE_MENTIONS:
            found._add(resolution.root_probabilities, mentions, roots)
            return found

        def add(chosen: BoolArray) -> None:
            for begin in range(0, chosen.sum(), _COLUMNS_AT_ONCE):
                columns = mentions[chosen][begin : begin + _COLUMNS_AT_ONCE]
                found._add(absorb(walk, (mentions[:, None] == columns).astype(float)), columns, roots)

        add(roots == mentions)
        # A walk that stops at j has reached j, so P[i,j] / P[i,root(j)] ≤ P[j,j] / P[j,root(j)].
        add((roots != mentions) & (walk.stops >= NEAR * found.probabilities))
        return found

    def _add(self, block: FloatArray, columns: IntArray, roots: IntArray) -> None:
        """Take in these columns of P."""
        if not block.size:
            return
        is_root = roots[:, None] == columns
        self.probabilities[is_root.any(axis=1)] = block[is_root]
        others = np.where(is_root, 0, block)
        best = earliest_maximum(others)
        chances = others[np.arange(len(block)), best]
        better = chances > self.runner_up_probabilities
        self.runners_up[better] = columns[best[better]]
        self.runner_up_probabilities[better] = chances[better]

    def near_misses(self) -> IntArray:
        close = self.runner_up_probabilities >= NEAR * self.probabilities
        return np.flatnonzero(close & (self.runners_up >= 0))


@dataclass(frozen=True)
class Bin:
    """The roots whose probability lies in one range: their mean probability, and how many are right."""

    low: float
    high: float
    count: int
    probability: float
    right: int

    @property
    def share_right(self) -> float:
        return self.right / self.count


def calibrate(samples: Iterable[tuple[FloatArray, BoolArray]], bins: int = 10) -> tuple[Bin, ...]:
    """Bins of equal width, from each document's root probabilities and whether each root is right."""
    probabilities, right = map(np.concatenate, zip(*samples, (np.zeros(0), np.zeros(0, bool)), strict=True))
    places = np.minimum((probabilities * bins).astype(int), bins - 1)
    found = []
    for place in np.unique(places).tolist():
        inside = places == place
        mean = float(probabilities[inside].mean())
        found.append(Bin(place / bins, (place + 1) / bins, int(inside.sum()), mean, int(right[inside].sum())))
    return tuple(found)
