"""Solving (I − Q) X = R without losing digits on a nearly closed loop."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from scipy.linalg import blas

from corewalk.core.arrays import FloatArray, IntArray
from corewalk.core.exceptions import CorewalkError
from corewalk.core.pairs import Block
from corewalk.core.walk.transitions import Walk

# A move that underflows (1e-308) shifts P by its probability times the walk's length.
_LONGEST_WALK = 1e290
_SMALL_TRIANGLE = 64

_Piece = tuple[IntArray, IntArray, FloatArray, FloatArray]


def solve(walk: Walk, right: FloatArray, transposed: bool = False) -> FloatArray:
    """(I − Q)⁻¹ R, or (I − Q)⁻ᵀ R, for R of shape (mentions, columns)."""
    if walk.is_ordered:
        return _substitute(walk, right, transposed)
    if transposed:
        return _eliminate(walk, np.eye(walk.size)).T @ right
    return _eliminate(walk, right)


def blocks(walk: Walk, backwards: bool = False) -> Iterable[_Piece]:
    """An ordered graph by blocks of mentions: the block, the earlier mentions that it can move to,
    its moves to those, and its moves within itself, negated."""
    if walk.is_one_block:
        return [_only_piece(walk)]
    return (_piece(walk, block) for block in walk.pairs.blocks[:: -1 if backwards else 1])


def _piece(walk: Walk, block: Block) -> _Piece:
    earlier = len(block.earlier)
    moves = np.zeros((len(block.mentions), earlier + len(block.mentions)))
    moves.ravel()[block.cells] = walk.moves.take(block.pairs)
    return block.mentions, block.earlier, moves[:, :earlier], -moves[:, earlier:]


# One view of a walk asks for several solves in a row.
@lru_cache(maxsize=2)
def _only_piece(walk: Walk) -> _Piece:
    return _piece(walk, walk.pairs.blocks[0])


def all_visits(walk: Walk) -> FloatArray:
    """(I − Q)⁻¹ of a walk that `is_one_block`."""
    visits, ranks = np.eye(walk.size), walk.pairs.ranks
    _invert(_only_piece(walk)[3], visits)
    return visits if walk.pairs.order is None else visits.take(ranks, axis=0).take(ranks, axis=1)


def _invert(negated_moves: FloatArray, identity: FloatArray) -> None:
    """Overwrite `identity` with (I − Q)⁻¹, by halves, which beats LAPACK. Terms never cancel."""
    if len(identity) <= _SMALL_TRIANGLE:
        identity[:] = solve_triangle(negated_moves, identity)
        return
    half = len(identity) // 2
    first, second = identity[:half, :half], identity[half:, half:]
    _invert(negated_moves[:half, :half], first)
    _invert(negated_moves[half:, half:], second)
    identity[half:, :half] -= second @ (negated_moves[half:, :half] @ first)


def solve_triangle(negated_moves: FloatArray, right: FloatArray, transposed: bool = False) -> FloatArray:
    """The recursion of eq. 9 for a dense, strictly lower triangular −Q. Terms never cancel."""
    # Solving the transposed system from the right lets BLAS read both arrays without copying them.
    return blas.dtrsm(1.0, negated_moves.T, right.T, side=1, lower=0, trans_a=int(transposed), diag=1).T


def _substitute(walk: Walk, right: FloatArray, transposed: bool) -> FloatArray:
    result = np.array(right, dtype=float)
    if transposed:
        for block, earlier, outward, negated in blocks(walk, backwards=True):
            result[block] = solve_triangle(negated, result[block], transposed=True)
            result[earlier] += outward.T @ result[block]
    else:
        for block, earlier, outward, negated in blocks(walk):
            result[block] = solve_triangle(negated, result[block] + outward @ result[earlier])
    return result


def _eliminate(walk: Walk, right: FloatArray) -> FloatArray:
    if walk.size == 0:
        return np.array(right, dtype=float)
    rows = np.column_stack([walk.matrix.toarray(), walk.stops, np.ones(walk.size), right])
    with np.errstate(all="ignore"):
        solved = _censor(rows, walk.size + 1)
    lengths = solved[:, 1]
    if not np.all(lengths < _LONGEST_WALK):
        raise CorewalkError(
            "in the full graph these weights close a loop so tightly (scores about 700 apart) that the "
            "chance of leaving it is too small to compute; make the weights smaller, raise stop, "
            "or use the backward graph"
        )
    return solved[:, 2:]


def _censor(rows: FloatArray, states: int) -> FloatArray:
    """Grassmann, Taksar and Heyman's elimination, by halves so that matrix products do the work.

    `rows` is [moves among these mentions | moves out of them | right-hand sides], and its first
    `states` columns are probabilities. A pivot is the sum of its row's other exits, never
    1 − q_ii. Returns (I − Q)⁻¹ times every column after the first group.
    """
    size = len(rows)
    if size == 1:
        return rows[:, 1:] / rows[0, 1:states].sum()
    half = size // 2
    first = _censor(rows[:half], states)
    second = _censor(rows[half:, half:] + rows[half:, :half] @ first, states - half)
    return np.vstack([first[:, size - half :] + first[:, : size - half] @ second, second])
