"""Eq. 9 for a long document: P a block of rows at a time, holding only the part that can still matter."""

from collections.abc import Callable

import numpy as np

from corewalk.core.arrays import BoolArray, FloatArray, IntArray
from corewalk.core.walk.solves import blocks, solve_triangle
from corewalk.core.walk.transitions import Walk

# Given some mentions, some columns and that piece of P, says for each mention whether to keep its column.
Reader = Callable[[IntArray, IntArray, FloatArray], BoolArray]

_FEW_COLUMNS = 256


def sweep(walk: Walk, read: Reader, floor: float, roots: IntArray | None = None) -> float:
    """Show `read` every row of P in the graph's order. A kept column that a piece lacks is 0 or dropped.

    A row is held only while a later mention can move to it. Later rows are mixtures of the held ones, so
    a column that is below `floor` in all held rows stays below `floor`. It is dropped, unless it is among
    the `roots` of a later mention. Returns the largest value that was dropped.
    """
    last_use, last_member = np.full(walk.size, -1), np.full(walk.size, -1)
    for number, each in enumerate(walk.pairs.blocks):
        last_use[each.earlier] = number
        if roots is not None:
            last_member[roots[each.mentions]] = number
    columns, most_columns, dropped = np.zeros(0, dtype=int), _FEW_COLUMNS, 0.0
    held: dict[int, FloatArray] = {}
    for number, (block, earlier, outward, negated) in enumerate(blocks(walk)):
        known = np.zeros((len(earlier), len(columns)))
        for place, (mention, last) in enumerate(
            zip(earlier.tolist(), last_use[earlier].tolist(), strict=True)
        ):
            row = held[mention] if last > number else held.pop(mention)
            known[place, : len(row)] = row
        # In the names-first graph, the columns of the names that are yet to come are still zero.
        reached = np.flatnonzero(known.any(axis=0))
        piece = np.zeros((len(block), len(reached) + len(block)))
        piece[:, : len(reached)] = outward @ known.take(reached, axis=1)
        np.fill_diagonal(piece[:, len(reached) :], walk.stops[block])
        piece = solve_triangle(negated, piece)

        kept, needed = read(block, np.concatenate([columns[reached], block]), piece), last_use[block] > number
        rows = np.zeros((needed.sum(), len(columns) + kept.sum()))
        rows[:, reached] = piece[needed, : len(reached)]
        rows[:, len(columns) :] = piece[needed, len(reached) :][:, kept]
        columns = np.concatenate([columns, block[kept]])
        # Copies, as a view would keep all of the block's rows alive.
        held.update(zip(block[needed].tolist(), map(np.copy, rows), strict=True))

        if len(columns) > most_columns and len(reached) > _FEW_COLUMNS:
            peaks = np.zeros(len(columns))
            for row in held.values():
                np.maximum(peaks[: len(row)], row, out=peaks[: len(row)])
            kept = (peaks >= floor) | (last_member[columns] > number)
            held = {mention: row[kept[: len(row)]] for mention, row in held.items()}
            columns, dropped = columns[kept], max(dropped, float(peaks[~kept].max(initial=0)))
            most_columns = len(columns) * 5 // 4 + _FEW_COLUMNS
    return dropped
