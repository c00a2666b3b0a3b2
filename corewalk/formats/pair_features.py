"""A document's own f(i,j): for each feature a square matrix of finite numbers, or a list of some pairs."""

from typing import Any

import msgspec
import numpy as np
from scipy import sparse

from corewalk.core import limits
from corewalk.core.arrays import FloatArray
from corewalk.formats.draft import Draft
from corewalk.formats.source import quoted
from corewalk.text.document import PairMatrix, listed_pairs

_SPARSE = '{"pairs": [[i, j, value]]}'


def read_matrices(features: Any, order: list[int], draft: Draft) -> dict[str, PairMatrix]:
    """The matrices by name, with their rows and columns taken in `order`."""
    if not isinstance(features, dict) or not features:
        raise draft.refusal(
            "'pair_features' must give a matrix for each name, as {\"same\": [[0, 0], [1, 0]]}"
        )
    matrices = {}
    for name, rows in features.items():
        try:
            if name == "stop" or not name.strip():
                raise ValueError("has a name that is empty or reserved for the stop weight; rename it")
            read = _listed if isinstance(rows, dict) else _matrix
            matrices[name] = read(rows, len(order))[order][:, order]
        except ValueError as error:
            raise draft.refusal(f"the feature {quoted(name)} {error}") from None
    return matrices


def to_json(matrix: PairMatrix) -> Any:
    if sparse.issparse(matrix):
        return {"pairs": [[int(i), int(j), value] for i, j, value in listed_pairs(matrix).tolist()]}
    return matrix.tolist()


def from_pairs(pairs: FloatArray, size: int) -> sparse.csr_array:
    """The inverse of `listed_pairs`. A ValueError's message continues "the feature NAME …"."""
    places, values = pairs[:, :2], pairs[:, 2]
    outside = ~((places >= 0) & (places < size)).all(axis=1)
    too_large = ~(np.abs(values) <= limits.MAGNITUDE)
    repeated = np.ones(len(pairs), dtype=bool)
    repeated[np.unique(places, axis=0, return_index=True)[1]] = False
    for amiss, cause in (
        (outside, f"; number the mentions from 0 to {size - 1}"),
        (too_large, f"; give it a finite number within the limit of ±{limits.MAGNITUDE:g}"),
        (repeated, " twice; keep one"),
    ):
        if amiss.any():
            i, j = places[amiss.argmax()]
            raise ValueError(f"lists the pair [{i:.0f}, {j:.0f}]{cause}")
    return sparse.csr_array((values, tuple(places.T.astype(np.int64))), shape=(size, size))


def _listed(given: dict[str, Any], size: int) -> sparse.csr_array:
    try:
        pairs = msgspec.convert(given.get("pairs"), list[tuple[int, int, float]], strict=False)
        listed = np.array(pairs, dtype=float).reshape(-1, 3)
    except (msgspec.ValidationError, OverflowError) as error:
        raise ValueError(f"must list its pairs as {_SPARSE} ({error}); fix it") from None
    return from_pairs(listed, size)


def _matrix(rows: Any, size: int) -> FloatArray:
    if not isinstance(rows, list) or len(rows) != size:
        raise ValueError(f"must have {size} rows, one for each mention, or list pairs as {_SPARSE}; fix it")
    for i, row in enumerate(rows):
        if not isinstance(row, list) or len(row) != size:
            raise ValueError(f"must have {size} numbers in row {i}, one for each mention; fix it")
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
    """Copy the values, and return whether all of them are numbers within the limit."""
    if not set(map(type, values)) <= {int, float, bool}:
        return False
    try:
        target[:] = values
    except OverflowError:
        return False
    return bool((np.abs(target) <= limits.MAGNITUDE).all())
