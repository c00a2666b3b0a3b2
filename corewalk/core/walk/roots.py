"""Where walks stop, and the two decoders (Rennie, August 2004, §5 and §7)."""

import numpy as np

from corewalk.core import limits
from corewalk.core.arrays import BoolArray, FloatArray, IntArray, reduce_runs
from corewalk.core.exceptions import CorewalkError
from corewalk.core.walk.screening import proved_roots
from corewalk.core.walk.solves import all_visits, solve
from corewalk.core.walk.sweep import chances_in_order, sweep
from corewalk.core.walk.transitions import Walk

# Values within this relative distance are tied, and the earliest mention wins.
TIE = 1e-12
# Decoding first assumes that every root has at least this probability, and is repeated if one has less.
_FIRST_FLOOR = 0.02
# Past this many roots that bounds cannot settle, one sweep over P is quicker than a row for each.
_MOST_CLOSE_CALLS, _ROWS_AT_ONCE = 1_000, 100


def absorb(walk: Walk, ends: FloatArray | BoolArray) -> FloatArray:
    """P @ ends for `ends` of shape (mentions, columns), without forming P."""
    return solve(walk, walk.stops[:, None] * ends)


def root_probabilities(walk: Walk) -> FloatArray:
    """Where walks stop: P = (I − Q)⁻¹ diag(q₀) (eq. 3, with its factors in the right order).

    Returns (mentions, mentions); row i is the distribution of a walk from mention i.
    """
    require_dense(walk.size, "all root probabilities")
    return all_visits(walk) * walk.stops if walk.is_one_block else solve(walk, np.diag(walk.stops))


def visits(walk: Walk, mention: int) -> FloatArray:
    """How often a walk from `mention` is expected to be at each mention: a row of (I − Q)⁻¹."""
    return _visits(walk, np.array([mention]))[0]


def _visits(walk: Walk, mentions: IntArray) -> FloatArray:
    starts = np.zeros((walk.size, len(mentions)))
    starts[mentions, np.arange(len(mentions))] = 1
    return solve(walk, starts, transposed=True).T


def root_distribution(walk: Walk, mention: int) -> FloatArray:
    """One row of P."""
    return visits(walk, mention) * walk.stops


def chances_of(walk: Walk, roots: IntArray) -> FloatArray:
    """P[i, roots[i]] for each mention."""
    if not walk.is_ordered:
        return root_probabilities(walk)[np.arange(walk.size), roots]
    return chances_in_order(walk, roots)


def require_dense(size: int, what: str) -> None:
    if size > limits.DENSE_MENTIONS:
        raise CorewalkError(
            f"{what} of {size:,} mentions are past the limit of {limits.DENSE_MENTIONS:,} mentions; "
            "ask for single mentions, or split the document"
        )


def earliest_maximum(probabilities: FloatArray) -> IntArray:
    """The argmax along the last axis, with ties going to the earliest."""
    return np.argmax(probabilities >= probabilities.max(axis=-1, keepdims=True) * (1 - TIE), axis=-1)


def decode_roots(walk: Walk) -> IntArray:
    """root(i) = argmax_j P[i,j] (§5)."""
    if not walk.is_ordered or (walk.is_one_block and walk.size <= limits.DENSE_MENTIONS):
        return roots_of(root_probabilities(walk))
    if walk.size > limits.DENSE_MENTIONS:
        roots = proved_roots(walk, TIE)
        close = np.flatnonzero(roots < 0)
        if len(close) <= _MOST_CLOSE_CALLS:
            for begin in range(0, len(close), _ROWS_AT_ONCE):
                some = close[begin : begin + _ROWS_AT_ONCE]
                roots[some] = earliest_maximum(_visits(walk, some) * walk.stops)
            return _follow(roots)
    return _decode_ordered(walk)


def roots_after_change(walk: Walk, before: IntArray, mentions: IntArray) -> IntArray:
    """The exact roots of `mentions`, in an ordered graph. The others follow their roots from `before`."""
    links = before.copy()
    links[list(walk.fixed)] = list(walk.fixed.values())
    links[mentions] = found = earliest_maximum(_visits(walk, mentions) * walk.stops)
    # By Theorem 1, whatever is somebody's root is its own.
    links[found] = found
    return _follow(links)


def root_of(walk: Walk, mention: int, decode: str) -> int:
    """One mention's root under either decoder, without finding all the others."""
    if decode != "roots":
        return int(decode_best_link(walk)[mention])
    passed: list[int] = []
    while mention not in passed:
        passed.append(mention)
        mention = int(earliest_maximum(root_distribution(walk, mention)))
    return min(passed[passed.index(mention) :])


def roots_of(probabilities: FloatArray) -> IntArray:
    """Each row's root, given all of P."""
    return _follow(earliest_maximum(probabilities)) if len(probabilities) else np.zeros(0, dtype=int)


def decode_best_link(walk: Walk) -> IntArray:
    """Each mention joins its best-scoring earlier mention, if that beats `stop`. Returns the chains' ends."""
    return _follow(best_links(walk))


def best_links(walk: Walk) -> IntArray:
    """Each mention's best earlier mention, or the mention itself where none beats `stop`."""
    pairs = walk.pairs
    scores = np.where(pairs.to_earlier, walk.scores, -np.inf)
    best = reduce_runs(np.maximum, scores, pairs.starts, -np.inf)
    tied_from = best - TIE * np.abs(best)
    winners = np.flatnonzero(scores >= np.where(tied_from > walk.stop, tied_from, np.inf)[pairs.sources])
    links = np.full(walk.size, walk.size)
    np.minimum.at(links, pairs.sources[winners], pairs.targets[winners])
    links = np.where(links < walk.size, links, np.arange(walk.size))
    links[list(walk.fixed)] = list(walk.fixed.values())
    return links


def _follow(links: IntArray) -> IntArray:
    """Follow links to their fixed points: near-ties can break root(root(i)) = root(i)."""
    earliest = np.arange(len(links))
    for _ in range(len(links).bit_length() + 1):
        earliest, links = np.minimum(earliest, earliest[links]), links[links]
    # Every mention is now on a cycle, almost always of length one; a longer cycle takes its earliest mention.
    return earliest[links]


def _decode_ordered(walk: Walk) -> IntArray:
    """By Theorem 1 every root is its own root, so the other mentions' columns of P are dropped."""
    roots, chances = np.arange(walk.size), np.ones(walk.size)

    def read(block: IntArray, columns: IntArray, piece: FloatArray) -> BoolArray:
        best = chances[block] = piece.max(axis=1)
        rows, winners = np.divmod(np.flatnonzero(piece >= best[:, None] * (1 - TIE)), len(columns))
        roots[block] = np.minimum.reduceat(columns[winners], np.searchsorted(rows, np.arange(len(block))))
        return roots[block] == block

    floor = _FIRST_FLOOR
    # The roots are exact once no dropped value could have beaten one of them.
    while (dropped := sweep(walk, read, floor)) and dropped >= chances.min() * (1 - TIE):
        floor = min(chances.min(), floor) / 2
    return _follow(roots)
