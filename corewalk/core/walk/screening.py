"""Most of a long document's roots, proved from bounds on P that cost far less than P itself.

A row of P has a few dozen entries that count, but the rows that a block moves to have thousands between them.
So faint entries are left out, and each row carries its *slack*: the most that any of its entries can lack.
A root that leads by more than the slack is the true one.
"""

import numpy as np

from corewalk.core.arrays import FloatArray, IntArray, reduce_runs, starts_from_counts
from corewalk.core.walk.solves import blocks, solve_triangle
from corewalk.core.walk.transitions import Walk

# A block drops a column if no earlier row gives it this much. A stored row keeps entries above a tenth of it.
_FAINT = 1e-4
# Slack adds up along a book, so less is dropped in a document with more mentions than this.
_LONG = 25_000
_ENTRIES_OF_A_MENTION = 150


class _HeldRows:
    """Lower bounds on rows of P, as runs of columns and values, and their slack."""

    def __init__(self, size: int) -> None:
        self.columns = np.empty(size * _ENTRIES_OF_A_MENTION, dtype=np.int32)
        self.values = np.empty(len(self.columns))
        self.begins, self.counts, self.used = np.zeros(size, dtype=int), np.zeros(size, dtype=int), 0
        self.slack, self._faint = np.zeros(size), _FAINT * _LONG / max(size, _LONG)
        self._places = np.zeros(size, dtype=int)

    def add(self, mentions: IntArray, columns: IntArray, rows: FloatArray, slack: FloatArray) -> bool:
        """Store these rows. Returns False if there is no room for them."""
        kept = rows > self._faint / 10
        cells, counts = np.flatnonzero(kept), kept.sum(axis=1)
        room = slice(self.used, self.used + len(cells))
        if room.stop > len(self.values):
            return False
        self.columns[room], self.values[room] = columns[cells % len(columns)], rows.ravel()[cells]
        self.begins[mentions], self.counts[mentions] = self.used + starts_from_counts(counts)[:-1], counts
        self.slack[mentions], self.used = slack + self._faint / 10, room.stop
        return True

    def mixed(self, mentions: IntArray, shares: FloatArray) -> tuple[IntArray, FloatArray, FloatArray]:
        """`shares @ rows`: the columns that are not faint, their values, and each mixture's slack."""
        counts = self.counts[mentions]
        starts, rows = starts_from_counts(counts), np.repeat(np.arange(len(mentions)), counts)
        entries = (self.begins[mentions] - starts[:-1])[rows] + np.arange(len(rows))
        columns, values = self.columns[entries], self.values[entries]
        wanted = np.unique(columns[values * shares.max(axis=0)[rows] > self._faint])
        # Place 0 takes the entries that are left out, and then the slack.
        self._places[wanted] = np.arange(1, len(wanted) + 1)
        places, self._places[wanted] = self._places[columns], 0
        dense = np.zeros((len(mentions), len(wanted) + 1))
        dense[rows, places] = values
        dense[:, 0] = self.slack[mentions] + reduce_runs(np.maximum, values * (places == 0), starts, 0.0)
        mixtures = shares @ dense
        return wanted, mixtures[:, 1:], mixtures[:, 0]


def proved_roots(walk: Walk, tie: float) -> IntArray:
    """Each mention's root, or -1 where the bounds cannot tell it from a rival within the relative `tie`."""
    roots, last_use, held = np.full(walk.size, -1), np.full(walk.size, -1), _HeldRows(walk.size)
    for number, each in enumerate(walk.pairs.blocks):
        last_use[each.earlier] = number
    for number, (block, earlier, outward, negated) in enumerate(blocks(walk)):
        # The chances that a walk leaves the block for each earlier mention, or stops at each mention in it.
        exits = solve_triangle(negated, np.hstack([outward, np.diag(walk.stops[block])]))
        columns, values, slack = held.mixed(earlier, exits[:, : len(earlier)])
        own = exits[:, len(earlier) :]
        best = np.maximum(values.max(axis=1, initial=0), own.max(axis=1))
        # By Theorem 1, a mention that is not its own root is not the root of any other.
        may_be_root = own.diagonal() >= best * (1 - tie)
        columns, piece = np.append(columns, block[may_be_root]), np.hstack([values, own[:, may_be_root]])
        if not len(columns):
            break
        least = best * (1 - tie) - slack
        rivals = piece >= least[:, None]
        is_proved = (rivals.sum(axis=1) == 1) & (least > 0) & (piece.max(axis=1) == best)
        roots[block] = np.where(is_proved, columns[rivals.argmax(axis=1)], -1)
        needed = last_use[block] > number
        if not held.add(block[needed], columns, piece[needed], slack[needed]):
            break
    return roots
