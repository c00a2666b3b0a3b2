"""How sure a model is of each root: near misses, and whether its probabilities mean what they say."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from corewalk.core import limits
from corewalk.core.arrays import BoolArray, FloatArray, IntArray
from corewalk.core.walk.roots import earliest_maximum
from corewalk.core.walk.sweep import sweep
from corewalk.core.walk.transitions import Walk
from corewalk.models import Resolution

# A runner-up with at least this part of the root's probability makes a near miss.
NEAR = 0.8
# The first pass ignores probabilities below this. If that could hide a near miss, a second pass goes lower.
_FIRST_FLOOR = 1e-3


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
        found = cls(np.zeros(walk.size), np.full(walk.size, -1), np.zeros(walk.size))
        if walk.size <= limits.DENSE_MENTIONS:
            mentions = np.arange(walk.size)
            found._read(resolution.root_probabilities, mentions, mentions, roots)
        elif found._read_by_blocks(walk, roots, _FIRST_FLOOR) >= NEAR * found.probabilities.min():
            found._read_by_blocks(walk, roots, NEAR * found.probabilities.min())
        return found

    def _read(self, piece: FloatArray, rows: IntArray, columns: IntArray, roots: IntArray) -> None:
        """Record a block of P. Its `columns` are in ascending order, and include the roots of its `rows`."""
        if not piece.size:
            return
        is_root = roots[rows, None] == columns
        self.probabilities[rows] = piece[is_root]
        others = np.where(is_root, 0, piece)
        best = earliest_maximum(others)
        self.runner_up_probabilities[rows] = chances = others[np.arange(len(rows)), best]
        self.runners_up[rows] = np.where(chances > 0, columns[best], -1)

    def _read_by_blocks(self, walk: Walk, roots: IntArray, floor: float) -> float:
        """Returns the largest value of P that was left out."""

        def read(block: IntArray, columns: IntArray, piece: FloatArray) -> BoolArray:
            ascending = np.argsort(columns)
            self._read(piece[:, ascending], block, columns[ascending], roots)
            # A walk that stops at j has reached j, so P[i,j] / P[i,root(j)] ≤ P[j,j] / P[j,root(j)].
            return walk.stops[block] >= NEAR * self.probabilities[block]

        return sweep(walk, read, floor, roots)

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
