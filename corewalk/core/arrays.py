"""Names for the array types, and sums and maxima over runs of one flat array."""

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.integer]
BoolArray = NDArray[np.bool_]


def reduce_runs(operation: np.ufunc, values: FloatArray, starts: IntArray, empty: float) -> FloatArray:
    """Reduce each run `values[starts[k]:starts[k + 1]]`; an empty run gives `empty`."""
    filled = starts[1:] > starts[:-1]
    result = np.full(len(starts) - 1, empty)
    result[filled] = operation.reduceat(values, starts[:-1][filled])
    return result


def starts_from_counts(counts: IntArray) -> IntArray:
    """Where each run begins, followed by where the last one ends."""
    return np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)


def runs_of(starts: IntArray, chosen: IntArray) -> tuple[IntArray, IntArray]:
    """The indices of all entries in the `chosen` runs, one run after another, and each run's length."""
    counts = starts[chosen + 1] - starts[chosen]
    ends = starts_from_counts(counts)
    return np.arange(ends[-1]) + np.repeat(starts[chosen] - ends[:-1], counts), counts
