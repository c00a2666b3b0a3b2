"""Candidate pairs of mentions and their features f(i,j), on which both models run."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, get_args

import numpy as np
from propcache.api import cached_property
from scipy import sparse

from corewalk.core.arrays import BoolArray, FloatArray, IntArray, runs_of, starts_from_counts

# An ordered graph is solved this many mentions at a time, so a long document never holds Q densely.
BLOCK = 128
# A document of up to this many blocks is quicker to solve as one.
_JOINED_BLOCKS = 5

Graph = Literal["backward", "names-first", "full"]
GRAPHS: tuple[Graph, ...] = get_args(Graph)


def names_first(is_name: BoolArray) -> IntArray:
    """The order of the names-first graph: all names in text order, then all other mentions."""
    return np.argsort(~is_name, kind="stable")


def all_candidates(size: int, graph: Graph, order: IntArray | None = None) -> tuple[IntArray, IntArray]:
    """The `starts` and `targets` of every pair that the graph allows among `size` mentions in this order."""
    ranks = np.arange(size) if order is None else np.argsort(order)
    allowed = ranks != ranks[:, None] if graph == "full" else ranks < ranks[:, None]
    return starts_from_counts(allowed.sum(axis=1)), np.nonzero(allowed)[1].astype(np.int32)


class Block(NamedTuple):
    """A run of mentions in a graph's order, and where their pairs lie in a dense piece of Q.

    The piece has a row for each of `mentions`, and a column for each of `earlier` and then of `mentions`.
    """

    mentions: IntArray
    earlier: IntArray
    pairs: IntArray
    cells: IntArray


@dataclass(frozen=True, eq=False)
class PairFeatures:
    """A list of pairs "i refers to j", and the matrix X with a row f(i,j) for each.

    Mention i's pairs are `starts[i]:starts[i + 1]`, and their j are `targets`, ascending.

    X is held as the product `usage @ patterns`. Many pairs of real text have the same values
    for a whole group of features; such a pattern is stored once and scored once, and a pair
    names its few patterns instead of its many features. Without `patterns`, `usage` is X.

    Outside the full graph, j comes before i in `order`, which lists the mentions. None is text order.
    """

    names: tuple[str, ...]
    starts: IntArray
    targets: IntArray
    usage: sparse.csr_array
    patterns: sparse.csr_array | None = None
    order: IntArray | None = None

    @property
    def size(self) -> int:
        """The number of mentions."""
        return len(self.starts) - 1

    @cached_property
    def sources(self) -> IntArray:
        """The i of each pair."""
        return np.repeat(np.arange(self.size, dtype=np.int32), np.diff(self.starts))

    @cached_property
    def in_order(self) -> IntArray:
        """The mentions in the graph's order."""
        return np.arange(self.size) if self.order is None else self.order

    @cached_property
    def ranks(self) -> IntArray:
        """Each mention's place in the graph's order."""
        return np.argsort(self.in_order).astype(np.int32)

    @cached_property
    def to_earlier(self) -> BoolArray:
        """For each pair, whether j comes before i in the graph's order."""
        return self.ranks[self.targets] < self.ranks[self.sources]

    @cached_property
    def blocks(self) -> list[Block]:
        """An ordered graph, cut up for solving."""
        found, column = [], np.zeros(self.size, dtype=np.int32)
        length = BLOCK if self.size > _JOINED_BLOCKS * BLOCK else _JOINED_BLOCKS * BLOCK
        for begin in range(0, self.size, length):
            mentions = self.in_order[begin : begin + length]
            pairs, counts = runs_of(self.starts, mentions)
            targets = self.targets[pairs]
            earlier = np.unique(targets[self.ranks[targets] < begin])
            width = len(earlier) + len(mentions)
            column[np.concatenate([earlier, mentions])] = np.arange(width)
            cells = np.repeat(np.arange(len(mentions), dtype=np.int32) * width, counts) + column[targets]
            found.append(Block(mentions, earlier, pairs.astype(np.int32), cells))
        return found

    @property
    def nbytes(self) -> int:
        matrices = [matrix for matrix in (self.usage, self.patterns) if matrix is not None]
        # Read-only values are shared with other documents.
        held = sum(
            part.nbytes for m in matrices for part in (m.data, m.indices, m.indptr) if part.flags.writeable
        )
        return int(held + 4 * self.targets.nbytes)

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
        # Making a transpose takes as long as a small product, so they are cached.
        factors = [factor for factor in (self.usage, self.patterns) if factor is not None]
        transposes = [factor.T for factor in factors]
        for transpose, factor in zip(transposes, factors, strict=True):
            # SciPy has copied the values if they are a small part of an array that documents share.
            transpose.data = factor.data
        return transposes

    def rows(self, pairs: IntArray | slice = slice(None)) -> sparse.csr_array:
        """The rows of X for these pairs; by default, all of X."""
        usage = self.usage[pairs]
        return usage if self.patterns is None else usage @ self.patterns

    def find(self, source: int, target: int) -> int | None:
        """The place of the pair (source, target), or None where it is no candidate."""
        place = self._place_for(source, target)
        return place if place < self.starts[source + 1] and self.targets[place] == target else None

    def _place_for(self, source: int, target: int) -> int:
        begin, end = self.starts[source : source + 2]
        return int(begin + np.searchsorted(self.targets[begin:end], target))

    def select(self, keep: BoolArray) -> "PairFeatures":
        """Only the pairs marked in `keep`. Mentions keep their numbers."""
        if keep.all():
            return self
        starts = starts_from_counts(np.bincount(self.sources[keep], minlength=self.size))
        return replace(self, starts=starts, targets=self.targets[keep], usage=self.usage[keep])

    def including(self, wanted: Iterable[tuple[int, int]]) -> "PairFeatures":
        """Add the `wanted` pairs (i, j) that are missing. They get no features, so X is not copied."""
        missing = tuple(sorted({pair for pair in wanted if self.find(*pair) is None}))
        if not missing:
            return self
        # Cache the latest result, with its `blocks`, as every change of a weight asks for it again.
        latest = vars(self).get("_latest")
        if latest is None or latest[0] != missing:
            latest = vars(self)["_latest"] = missing, self._inserting(missing)
        return latest[1]

    def _inserting(self, missing: Sequence[tuple[int, int]]) -> "PairFeatures":
        places = [self._place_for(*pair) for pair in missing]
        sources, targets = np.array(missing).T
        rows = np.insert(self.usage.indptr, places, self.usage.indptr[places])
        shape = len(rows) - 1, self.usage.shape[1]
        return replace(
            self,
            starts=self.starts + starts_from_counts(np.bincount(sources, minlength=self.size)),
            targets=np.insert(self.targets, places, targets),
            usage=sparse.csr_array((self.usage.data, self.usage.indices, rows), shape=shape),
        )

    def absolute(self) -> "PairFeatures":
        """The same pairs with the features |f(i,j)|."""
        patterns = None if self.patterns is None else _absolute(self.patterns)
        return replace(self, usage=_absolute(self.usage), patterns=patterns)

    def expanded(self) -> "PairFeatures":
        """The same features with X multiplied out, which suits values that seldom repeat."""
        return replace(self, usage=self.rows().sorted_indices(), patterns=None)

    def beside(self, other: "PairFeatures") -> "PairFeatures":
        """These features followed by the features of `other`, which must have the same pairs."""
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

    @cached_property
    def present(self) -> BoolArray:
        """For each feature, whether any pair has a value for it."""
        used = np.zeros(self.usage.shape[1], dtype=bool)
        used[self.usage.indices[self.usage.data != 0]] = True
        return used if self.patterns is None else _absolute(self.patterns).T @ used > 0

    def among_labelled(self, labels: IntArray) -> "PairFeatures":
        """Without the pairs that touch a mention whose label is -1: training ignores unlabelled mentions."""
        labelled = labels >= 0
        return self if labelled.all() else self.select(labelled[self.sources] & labelled[self.targets])


def count_pairs(documents: Sequence[PairFeatures]) -> int:
    return sum(len(pairs.targets) for pairs in documents)


def _absolute(matrix: sparse.csr_array) -> sparse.csr_array:
    # abs() would first sort, in place, arrays that the feature cache shares among threads.
    return sparse.csr_array((np.abs(matrix.data), matrix.indices, matrix.indptr), shape=matrix.shape)
