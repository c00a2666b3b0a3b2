"""The rewards in logarithms, for when a reward underflows or a loop is nearly closed.

Every step is a log-sum-exp of positive terms, and the gradient goes back through those same
steps. A term's part of a derivative is its share of the sum, so nothing large ever cancels.
"""

from dataclasses import replace

import numpy as np

from corewalk.core.arrays import FloatArray, IntArray
from corewalk.core.walk.rewards import Game, Rewards
from corewalk.core.walk.transitions import Walk

# Stands for log 0. Unlike -inf, it can be subtracted from itself.
_NEVER = -1e300


def log_rewards(walk: Walk, game: Game, log_shares: FloatArray, logarithmic: bool) -> Rewards:
    """The same result as `quick_rewards`. This is many times slower, but always numerically safe."""
    total = Rewards(*(np.zeros(size) for size in (walk.size, len(walk.moves), walk.size, walk.size)))
    for members, columns in game.columns(backward=False):
        log_ends = np.full((walk.size, columns.max() + 1), _NEVER)
        log_ends[members, columns] = np.maximum(walk.log_stops[members] + log_shares[members], _NEVER)
        system = LogSystem(walk, log_ends)
        stakes = game.stakes[members]
        logs = np.where(stakes > 0, system.values[members, columns], 0)
        grad_value = np.zeros_like(log_ends)
        grad_value[members, columns] = stakes * (logs > _NEVER / 2 if logarithmic else np.exp(logs))
        grad_log_move, grad_log_stop, grad_log_end = system.back(grad_value)
        total.logs[members] = np.where(logs > _NEVER / 2, logs, -np.inf)
        total.grad_log_share[members] = grad_log_end[members, columns]
        total = replace(
            total,
            grad_log_move=total.grad_log_move + grad_log_move,
            grad_log_stop=total.grad_log_stop + grad_log_stop,
        )
    return replace(total, grad_log_stop=total.grad_log_stop + total.grad_log_share)


def log_reach_gradient(walk: Walk, mention: int, root: int) -> tuple[float, FloatArray, float]:
    """log P[mention, root], and its derivatives by each pair's score and by `stop`.

    Where no walk leads there, the logarithm is -inf and the derivatives are 0.
    """
    log_ends = np.full((walk.size, 1), _NEVER)
    log_ends[root] = walk.log_stops[root]
    system = LogSystem(walk, log_ends)
    value = float(system.values[mention, 0])
    if value < _NEVER / 2:
        return -np.inf, np.zeros(len(walk.moves)), 0.0
    grad_value = np.zeros_like(log_ends)
    grad_value[mention] = 1
    grad_log_move, grad_log_stop, grad_log_end = system.back(grad_value)
    return value, *walk.through_softmax(grad_log_move, grad_log_stop + grad_log_end[:, 0])


class LogSystem:
    """`values` = log (I − Q)⁻¹ E, given log E. The full graph is first reduced to a backward one."""

    def __init__(self, walk: Walk, log_ends: FloatArray) -> None:
        self._walk = walk
        self._reduction = _Reduction(walk, log_ends) if walk.graph == "full" else None
        self._ends = log_ends if self._reduction is None else self._reduction.ends
        self.values = np.empty_like(log_ends)
        for mention in walk.pairs.in_order.tolist():
            targets, log_moves = self._row(mention)
            terms = np.vstack([log_moves[:, None] + self.values[targets], self._ends[mention]])
            peak = terms.max(axis=0)
            self.values[mention] = peak + np.log(np.exp(terms - peak).sum(axis=0))

    def _row(self, mention: int) -> tuple[IntArray, FloatArray]:
        if self._reduction is not None:
            return np.arange(mention), self._reduction.moves(mention)
        own = slice(*self._walk.pairs.starts[mention : mention + 2])
        return self._walk.pairs.targets[own], self._walk.log_moves[own]

    def back(self, grad_value: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
        """From derivatives by `values` to those by log q_ij, by log q_i0 (outside E) and by log E."""
        grad_value = grad_value.copy()
        grad_moves = [np.zeros(0)] * self._walk.size
        for mention in reversed(self._walk.pairs.in_order.tolist()):
            targets, log_moves = self._row(mention)
            terms = log_moves[:, None] + self.values[targets]
            flow = grad_value[mention] * _share(terms, self.values[mention])
            grad_value[targets] += flow
            grad_moves[mention] = flow.sum(axis=1)
        grad_end = grad_value * _share(self._ends, self.values)
        if self._reduction is not None:
            return self._reduction.back(grad_moves, grad_end)
        return np.concatenate(grad_moves), np.zeros(self._walk.size), grad_end


class _Reduction:
    """Grassmann, Taksar and Heyman's elimination in logarithms, from the last mention to the first.

    `table` has the columns [E | stop | mentions]. Eliminating mention k sends each earlier
    mention's move to k on to where k leads, so row k is left with earlier mentions only.
    """

    def __init__(self, walk: Walk, log_ends: FloatArray) -> None:
        self._walk = walk
        self._stop = log_ends.shape[1]
        self._first = self._stop + 1
        self._original = np.column_stack([log_ends, walk.log_stops, np.full((walk.size,) * 2, _NEVER)])
        self._original[walk.pairs.sources, self._first + walk.pairs.targets] = walk.log_moves
        self._table = table = self._original.copy()
        self._pivots = np.empty(walk.size)
        for mention in reversed(range(walk.size)):
            own = self._first + mention
            self._pivots[mention] = np.logaddexp.reduce(table[mention, self._stop : own])
            np.logaddexp(table[:mention, :own], self._detours(mention), out=table[:mention, :own])
        self.ends = table[:, : self._stop] - self._pivots[:, None]

    def moves(self, mention: int) -> FloatArray:
        return self._table[mention, self._first : self._first + mention] - self._pivots[mention]

    def _detours(self, mention: int) -> FloatArray:
        own = self._first + mention
        return self._table[:mention, own, None] + (self._table[mention, :own] - self._pivots[mention])

    def back(
        self, grad_moves: list[FloatArray], grad_end: FloatArray
    ) -> tuple[FloatArray, FloatArray, FloatArray]:
        table, grad_table = self._table, np.zeros_like(self._table)
        for mention in range(self._walk.size):
            own = self._first + mention
            flow = grad_table[:mention, :own] * _share(self._detours(mention), table[:mention, :own])
            grad_table[:mention, own] = flow.sum(axis=1)
            grad_row = flow.sum(axis=0) + np.concatenate([grad_end[mention], [0], grad_moves[mention]])
            grad_pivot = -grad_row.sum()
            grad_row[self._stop :] += grad_pivot * _share(
                table[mention, self._stop : own], self._pivots[mention]
            )
            grad_table[mention, :own] = grad_row
        grad_original = grad_table * _share(self._original, table)
        pairs = self._walk.pairs
        grad_log_move = grad_original[pairs.sources, self._first + pairs.targets]
        return grad_log_move, grad_original[:, self._stop], grad_original[:, : self._stop]


def _share(log_part: FloatArray, log_whole: FloatArray) -> FloatArray:
    # If the whole is 0, its parts are 0 too, and -inf minus -inf must not give NaN.
    return np.exp(np.minimum(log_part - np.where(np.isneginf(log_whole), 0, log_whole), 0))
