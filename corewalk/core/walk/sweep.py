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
    last_use, last_member = _last_blocks(walk, roots)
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


def chances_in_order(walk: Walk, roots: IntArray) -> FloatArray:
    """P[i, roots[i]] for each mention. A column of P is needed only until its root's last member.

    Most roots of a book are names, which all come first in the graph's order. But each is reached only in a
    few scenes, so a held row lists its own columns.
    """
    last_use, last_member = _last_blocks(walk, roots)
    chances, places = np.zeros(walk.size), np.zeros(walk.size, dtype=int)
    held: dict[int, tuple[IntArray, FloatArray]] = {}
    for number, (block, earlier, outward, negated) in enumerate(blocks(walk)):
        rows = [held[each] if last_use[each] > number else held.pop(each) for each in earlier.tolist()]
        reached = np.concatenate([block, *(columns for columns, _ in rows)])
        is_open = np.zeros(walk.size, dtype=bool)
        is_open[reached] = last_member[reached] >= number
        columns = np.flatnonzero(is_open)
        # The last place takes the columns that are no longer needed.
        places[reached], places[columns] = len(columns), np.arange(len(columns))
        known = np.zeros((len(earlier), len(columns) + 1))
        for row, (own, values) in zip(known, rows, strict=True):
            row[places[own]] = values
        piece = outward @ known[:, :-1] + walk.stops[block, None] * (block[:, None] == columns)
        piece = solve_triangle(negated, piece) if len(columns) else piece
        chances[block] = piece.sum(axis=1, where=roots[block, None] == columns)
        for place in np.flatnonzero(last_use[block] > number).tolist():
            own = np.flatnonzero(piece[place])
            held[block[place]] = columns[own], piece[place, own]
    return chances


def _last_blocks(walk: Walk, roots: IntArray | None) -> tuple[IntArray, IntArray]:
    """For each mention: the last block that can move to it, and the last that has it as a root. Or -1."""
    last_use, last_member = np.full(walk.size, -1), np.full(walk.size, -1)
    for number, each in enumerate(walk.pairs.blocks):
        last_use[each.earlier] = number
        if roots is not None:
            last_member[roots[each.mentions]] = number
    return last_use, last_member
