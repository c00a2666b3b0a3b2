"""Some rows f(i,j) of X, from any number of documents: dense if they are few, and factored if not."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from corewalk.core.arrays import FloatArray, IntArray
from corewalk.core.pairs import PairFeatures

_DENSE_ENTRIES = 2_000_000


@dataclass(frozen=True, eq=False)
class Rows:
    """The matrix `usage @ patterns`; without `patterns`, the dense matrix `usage`."""

    usage: FloatArray | sparse.csr_array
    patterns: sparse.csr_array | None = None

    @classmethod
    def of(cls, pairs: PairFeatures) -> "Rows":
        identity = sparse.eye_array(len(pairs.names), format="csr")
        return cls(pairs.usage, identity if pairs.patterns is None else pairs.patterns)

    @classmethod
    def gather(cls, documents: Sequence[PairFeatures], places: Sequence[IntArray]) -> "Rows":
        """The rows at these places of each document, one document below another."""
        patterns = [cls.of(pairs).patterns for pairs in documents]
        width, offset, blocks = sum(pairs.usage.shape[1] for pairs in documents), 0, []
        for pairs, wanted in zip(documents, places, strict=True):
            part = pairs.usage[wanted]
            blocks.append(
                sparse.csr_array((part.data, part.indices + offset, part.indptr), (len(wanted), width))
            )
            offset += part.shape[1]
        return cls(sparse.vstack(blocks, format="csr"), sparse.vstack(patterns, format="csr"))._compact()

    def _compact(self) -> "Rows":
        if self.patterns is None:
            return self
        (size, patterns), features = self.usage.shape, self.patterns.shape[1]
        if size * features <= _DENSE_ENTRIES:
            return Rows(self.dense())
        # A few rows of a corpus must not pay for scoring all of its patterns.
        if size < patterns / 10 and patterns > features:
            return Rows(self.expanded(), sparse.eye_array(features, format="csr"))
        return self

    def take(self, places: IntArray | slice) -> "Rows":
        return Rows(self.usage[places], self.patterns)._compact()

    def expanded(self) -> FloatArray | sparse.csr_array:
        return self.usage if self.patterns is None else self.usage @ self.patterns

    def dense(self) -> FloatArray:
        matrix = self.expanded()
        return np.asarray(matrix if isinstance(matrix, np.ndarray) else matrix.toarray(), dtype=float)

    def times(self, weights: FloatArray) -> FloatArray:
        """X @ w, for one vector of weights or a column for each of several."""
        return self.usage @ (weights if self.patterns is None else self.patterns @ weights)

    def mix(self, amounts: FloatArray) -> FloatArray:
        """Xᵀ @ c."""
        mixed = self.usage.T @ amounts
        return mixed if self.patterns is None else self.patterns.T @ mixed

    def magnitudes(self) -> FloatArray:
        """Each feature's largest absolute value, or 1 where it is always 0."""
        if self.patterns is None:
            largest = np.abs(self.usage).max(axis=0, initial=0)
        else:
            usage, patterns = sparse.csr_array(self.usage), self.patterns
            heaviest_use, largest = np.zeros(patterns.shape[0]), np.zeros(patterns.shape[1])
            np.maximum.at(heaviest_use, usage.indices, np.abs(usage.data))
            np.maximum.at(
                largest,
                patterns.indices,
                np.abs(patterns.data) * np.repeat(heaviest_use, np.diff(patterns.indptr)),
            )
        return np.where(largest > 0, largest, 1.0)
