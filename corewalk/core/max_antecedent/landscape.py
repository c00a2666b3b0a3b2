"""The local objective of a region (December, eqs. 7 to 9), over all documents as one."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from propcache.api import cached_property
from scipy import sparse

from corewalk.core.arrays import BoolArray, FloatArray, IntArray, starts_from_counts
from corewalk.core.max_antecedent.boundaries import RegionPartition
from corewalk.core.max_antecedent.likelihood import Contests, Problem, Softmax, generic_direction
from corewalk.core.max_antecedent.recorder import region_key
from corewalk.core.max_antecedent.rows import Rows
from corewalk.core.penalty import Penalty
from corewalk.core.trace import Switch

# Expanding the winners' rows for this many mentions at a time bounds the memory of a Hessian.
_MENTIONS_AT_ONCE = 1000
# With no more weights than this, dense products are the quicker.
_DENSE_WEIGHTS = 50


@dataclass(frozen=True, eq=False)
class Landscape:
    """A problem's contests, each with only the earliest of any candidates that have equal features.

    `documents`, `mentions` and `labels` identify each contest, and `antecedents` is each candidate's j.
    """

    partition: RegionPartition
    softmax: Softmax
    penalty: Penalty
    documents: IntArray
    mentions: IntArray
    labels: IntArray
    antecedents: IntArray

    @classmethod
    def of(cls, problem: Problem) -> "Landscape":
        each = problem.documents
        places, counts = zip(*map(_distinct_candidates, each), strict=True)
        rows = Rows.gather(problem.pairs, places)
        offsets = starts_from_counts(np.array([len(part) for part in counts]))
        shifted = list(zip(each, offsets[:-1], strict=True))
        softmax = Softmax(
            np.concatenate([*(part.softmax.starts[:-1] + offset for part, offset in shifted), offsets[-1:]]),
            np.concatenate([part.softmax.own + offset for part, offset in shifted]),
        )
        return cls(
            RegionPartition(rows, starts_from_counts(np.concatenate(counts)), rows.magnitudes()),
            softmax,
            problem.penalty,
            np.repeat(np.arange(len(each)), np.diff(offsets)),
            np.concatenate([part.mentions for part in each]),
            np.concatenate([part.labels for part in each]),
            np.concatenate([part.pairs.targets[kept] for part, kept in zip(each, places, strict=True)]),
        )

    @cached_property
    def is_own(self) -> BoolArray:
        """For each contest, whether it is within the mention's own cluster."""
        marks = np.zeros(len(self.mentions), dtype=bool)
        marks[self.softmax.own] = True
        return marks

    def local_value(self, weights: FloatArray, winning_scores: FloatArray) -> tuple[float, FloatArray]:
        """The local objective (eq. 7) given the winners' scores, and its derivative by each of them."""
        value, slopes = self.softmax.value_and_slopes(winning_scores)
        return value - self.penalty.value(weights), slopes

    def value(self, weights: FloatArray) -> float:
        """The true objective."""
        scores = self.partition.rows.times(weights)
        return self.local_value(weights, np.maximum.reduceat(scores, self.partition.starts[:-1]))[0]

    def gradient(self, weights: FloatArray, winners: IntArray, slopes: FloatArray) -> FloatArray:
        """The gradient of the local objective, from the derivatives that `local_value` gave."""
        grad_score = np.zeros(self.partition.starts[-1])
        grad_score[winners] = slopes
        return self.partition.rows.mix(grad_score) - self.penalty.gradient(weights)

    def curvature(self, winning_rows: Rows, winning_scores: FloatArray) -> FloatArray:
        """Minus the Hessian of the local objective: Σ_i Cov f(i, j(i,y)), plus the penalty's Hessian."""
        probabilities, _ = self.softmax.normalise(winning_scores)
        total = self.penalty.hessian(len(self.partition.magnitudes))
        starts = self.softmax.starts
        for first, last in pairwise([*range(0, len(starts) - 1, _MENTIONS_AT_ONCE), len(starts) - 1]):
            span = slice(starts[first], starts[last])
            part = Rows(winning_rows.usage[span], winning_rows.patterns)
            rows = part.dense() if len(total) <= _DENSE_WEIGHTS else part.expanded()
            weighted = rows * probabilities[span, None]
            if isinstance(rows, np.ndarray):
                means = np.add.reduceat(weighted, starts[first:last] - span.start)
                total += rows.T @ weighted - means.T @ means
            else:
                size = rows.shape[0]
                by_mention = (probabilities[span], np.arange(size), starts[first : last + 1] - span.start)
                means = (sparse.csr_array(by_mention) @ rows).toarray()
                total += (rows.T @ sparse.csr_array(weighted)).toarray() - means.T @ means
        return total

    def key(self, winners: IntArray) -> int:
        return region_key([self.antecedents[winners]])

    def switches(self, old: IntArray, new: IntArray) -> tuple[Switch, ...]:
        """The best antecedents that differ between two regions."""
        return self.switches_from(self.antecedents[old], new)

    def switches_from(self, antecedents: IntArray, winners: IntArray) -> tuple[Switch, ...]:
        """The same, where the first region is given by each contest's j(i,y)."""
        new = self.antecedents[winners]
        changed = np.flatnonzero(antecedents != new)
        columns = (self.documents, self.mentions, self.labels, antecedents, new)
        return tuple(map(Switch, *(column[changed].tolist() for column in columns)))


def _distinct_candidates(contests: Contests) -> tuple[IntArray, IntArray]:
    """The pairs with distinct features, by contest and in text order, and how many each contest has."""
    pairs, counts = contests.pairs, np.diff(contests.starts)
    if not len(counts):
        return contests.order, counts
    # Rows are equal exactly when their scores under generic weights are.
    magnitudes = Rows.of(pairs).magnitudes()
    marks = pairs.scores(generic_direction(len(magnitudes)) / magnitudes)[contests.order]
    contest_of = np.repeat(np.arange(len(counts)), counts)
    by_mark = np.lexsort((marks, contest_of))
    fresh = (np.diff(marks[by_mark], prepend=-np.inf) > 1e-13) | (np.diff(contest_of, prepend=-1) > 0)
    kept = np.sort(np.minimum.reduceat(by_mark, np.flatnonzero(fresh)))
    return contests.order[kept], np.bincount(contest_of[kept], minlength=len(counts))
