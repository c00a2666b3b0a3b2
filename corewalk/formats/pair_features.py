"""A document's own f(i,j): a square matrix of finite numbers for each feature."""

from typing import Any

import numpy as np

from corewalk.core import limits
from corewalk.core.arrays import FloatArray
from corewalk.formats.draft import Draft
from corewalk.formats.source import quoted


def read_matrices(features: Any, order: list[int], draft: Draft) -> dict[str, FloatArray]:
    """The matrices by name, with their rows and columns taken in `order`."""
    if not isinstance(features, dict) or not features:
        raise draft.source.refusal(
            draft.line, "'pair_features' must give a matrix for each name, as {\"same\": [[0, 0], [1, 0]]}"
        )
    matrices = {}
    for name, rows in features.items():
        try:
            if name == "stop" or not name.strip():
                raise ValueError("has a name that is empty or kept for the stop weight; rename it")
            matrices[name] = _matrix(rows, len(order))[np.ix_(order, order)]
        except ValueError as error:
            raise draft.source.refusal(draft.line, f"the feature {quoted(name)} {error}") from None
    return matrices


def _matrix(rows: Any, size: int) -> FloatArray:
    if not isinstance(rows, list) or len(rows) != size:
        raise ValueError(f"must have {size} rows, one for each mention; mend it")
    for i, row in enumerate(rows):
        if not isinstance(row, list) or len(row) != size:
            raise ValueError(f"must have {size} numbers in row {i}, one for each mention; mend it")
    matrix = np.zeros((size, size))
    for i, row in enumerate(rows):
        if not _fill(matrix[i], row):
            # The diagonal is ignored, so that null or NaN may stand there.
            row = [*row[:i], 0, *row[i + 1 :]]
            if not _fill(matrix[i], row):
                j = next(j for j, value in enumerate(row) if not _fill(np.zeros(1), [value]))
                shown = "NaN" if row[j] != row[j] else "null" if row[j] is None else quoted(row[j])
                raise ValueError(
                    f"has {shown} in row {i}, column {j}; "
                    f"write a finite number within the limit of ±{limits.MAGNITUDE:g}"
                )
    return matrix


def _fill(target: FloatArray, values: list[Any]) -> bool:
    """Copy the values, and tell whether each is a number that a score can bear."""
    if not set(map(type, values)) <= {int, float, bool}:
        return False
    try:
        target[:] = values
    except OverflowError:
        return False
    return bool((np.abs(target) <= limits.MAGNITUDE).all())
