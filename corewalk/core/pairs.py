"""Candidate pairs of mentions and their features f(i,j), on which both models run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import sparse

from corewalk.core.arrays import BoolArray, FloatArray, IntArray, starts_from_counts

Graph = Literal["backward", "full"]


def all_candidates(size: int, graph: Graph) -> tuple[IntArray, IntArray]:
    """The `starts` and `targets` of every pair that the graph allows among `size` mentions."""
    allowed = np.tri(size, k=-1, dtype=bool) if graph == "backward" else ~np.eye(size, dtype=bool)
    return starts_from_counts(allowed.sum(axis=1)), np.nonzero(allowed)[1].astype(np.int32)


@dataclass(frozen=True, eq=False)
class PairFeatures:
    """A list of pairs "i refers to j", and the matrix X with a row f(i,j) for each.

    Mention i's pairs are `starts[i]:starts[i + 1]`, and their j are `targets`, ascending.

    X is held as the product `usage @ patterns`. Many pairs of real text have the same values
    for a whole group of features; such a pattern is stored once and scored once, and a pair
    names its few patterns instead of its many features. Without `patterns`, `usage` is X.
    """

    names: tuple[str, ...]
    starts: IntArray
    targets: IntArray
    usage: sparse.csr_array
    patterns: sparse.csr_array | None = None

    @classmethod
    def from_matrices(cls, matrices: Mapping[str, FloatArray], size: int, graph: Graph) -> "PairFeatures":
        """Every pair of the graph, from one (size, size) matrix for each feature."""
        starts, targets = all_candidates(size, graph)
        sources = np.repeat(np.arange(size), np.diff(starts))
        values = np.zeros((len(targets), len(matrices)))
        for column, matrix in enumerate(matrices.values()):
            values[:, column] = np.asarray(matrix, dtype=float).reshape(size, size)[sources, targets]
        return cls(tuple(matrices), starts, targets, sparse.csr_array(values))

    @property
    def size(self) -> int:
        """The number of mentions."""
        return len(self.starts) - 1

    @cached_property
    def sources(self) -> IntArray:
        """The i of each pair."""
        return np.repeat(np.arange(self.size, dtype=np.int32), np.diff(self.starts))

    @property
    def nbytes(self) -> int:
        matrices = [matrix for matrix in (self.usage, self.patterns) if matrix is not None]
        held = sum(m.data.nbytes + m.indices.nbytes + m.indptr.nbytes for m in matrices)
        return int(held + 2 * self.targets.nbytes)

    def scores(self, weights: FloatArray) -> FloatArray:
        """s(i,j) = w·f(i,j) for each pair: X @ w (August, eq. 7; December, eq. 1)."""
        return self.usage @ (weights if self.patterns is None else self.patterns @ weights)

    def gradient(self, grad_score: FloatArray) -> FloatArray:
        """From derivatives by each pair's score to derivatives by each weight: Xᵀ @ c."""
        for factor in self._transposed:
            grad_score = factor @ grad_score
        return grad_score

    @cached_property
    def _transposed(self) -> list[sparse.csc_array]:
        # They share the factors' arrays, but making one takes as long as a small product.
        return [factor.T for factor in (self.usage, self.patterns) if factor is not None]

    def rows(self, pairs: IntArray | slice = slice(None)) -> sparse.csr_array:
        """The rows of X for these pairs; by default, all of X."""
        usage = self.usage[pairs]
        return usage if self.patterns is None else usage @ self.patterns

    def find(self, source: int, target: int) -> int | None:
        """The place of the pair (source, target), or None where it is no candidate."""
        begin, end = self.starts[source : source + 2]
        place = int(begin + np.searchsorted(self.targets[begin:end], target))
        return place if place < end and self.targets[place] == target else None

    def select(self, keep: BoolArray) -> "PairFeatures":
        """Only the pairs marked in `keep`. Mentions keep their numbers."""
        if keep.all():
            return self
        starts = starts_from_counts(np.bincount(self.sources[keep], minlength=self.size))
        return replace(self, starts=starts, targets=self.targets[keep], usage=self.usage[keep])

    def among_labelled(self, labels: IntArray) -> "PairFeatures":
        """Without the pairs that touch a mention whose label is -1: training leaves those out."""
        labelled = labels >= 0
        return self if labelled.all() else self.select(labelled[self.sources] & labelled[self.targets])


def count_pairs(documents: Sequence[PairFeatures]) -> int:
    return sum(len(pairs.targets) for pairs in documents)
