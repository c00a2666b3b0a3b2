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

    def first_mentions(self, count: int) -> "PairFeatures":
        """Only the pairs of the first `count` mentions, which in the backward graph need no others."""
        end = self.starts[count]
        return replace(
            self, starts=self.starts[: count + 1], targets=self.targets[:end], usage=self.usage[:end]
        )

    def absolute(self) -> "PairFeatures":
        """With |f(i,j)| for the features."""
        patterns = None if self.patterns is None else _absolute(self.patterns)
        return replace(self, usage=_absolute(self.usage), patterns=patterns)

    def expanded(self) -> "PairFeatures":
        """With X held whole, which suits values that seldom repeat."""
        return replace(self, usage=self.rows().sorted_indices(), patterns=None)

    def beside(self, other: "PairFeatures") -> "PairFeatures":
        """These features and then the other's, of the same pairs."""
        both = self, other
        patterns = [sparse.eye_array(len(p.names)) if p.patterns is None else p.patterns for p in both]
        return replace(
            self,
            names=self.names + other.names,
            usage=sparse.hstack([each.usage for each in both], format="csr"),
            patterns=sparse.block_diag(patterns, format="csr"),
        )

    def largest_values(self) -> FloatArray:
        """Each feature's largest value among the patterns, or 0."""
        values = self.usage if self.patterns is None else self.patterns
        largest = np.zeros(len(self.names))
        np.maximum.at(largest, values.indices, values.data)
        return largest

    def among_labelled(self, labels: IntArray) -> "PairFeatures":
        """Without the pairs that touch a mention whose label is -1: training leaves those out."""
        labelled = labels >= 0
        return self if labelled.all() else self.select(labelled[self.sources] & labelled[self.targets])


def count_pairs(documents: Sequence[PairFeatures]) -> int:
    return sum(len(pairs.targets) for pairs in documents)


def _absolute(matrix: sparse.csr_array) -> sparse.csr_array:
    # abs() would first sort, in place, arrays that the feature cache shares among threads.
    return sparse.csr_array((np.abs(matrix.data), matrix.indices, matrix.indptr), shape=matrix.shape)
