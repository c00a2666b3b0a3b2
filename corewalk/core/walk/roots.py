"""Where walks stop, and the two decoders (Rennie, August 2004, §5 and §7)."""

import numpy as np

from corewalk.core import limits
from corewalk.core.arrays import FloatArray, IntArray, reduce_runs
from corewalk.core.exceptions import CorewalkError
from corewalk.core.walk.solves import blocks, solve, solve_triangle
from corewalk.core.walk.transitions import Walk

# Values within this relative distance are tied, and the earliest mention wins.
TIE = 1e-12


def absorb(walk: Walk, ends: FloatArray) -> FloatArray:
    """P @ ends for `ends` of shape (mentions, columns), without forming P."""
    return solve(walk, walk.stops[:, None] * ends)


def root_probabilities(walk: Walk) -> FloatArray:
    """Where walks stop: P = (I − Q)⁻¹ diag(q₀) (eq. 3, with its factors in the right order).

    Returns (mentions, mentions); row i is the distribution of a walk from mention i.
    """
    require_dense(walk.size, "all root probabilities")
    return solve(walk, np.diag(walk.stops))


def visits(walk: Walk, mention: int) -> FloatArray:
    """How often a walk from `mention` is expected to be at each mention: a row of (I − Q)⁻¹."""
    start = np.zeros((walk.size, 1))
    start[mention] = 1
    return solve(walk, start, transposed=True)[:, 0]


def root_distribution(walk: Walk, mention: int) -> FloatArray:
    """One row of P."""
    return visits(walk, mention) * walk.stops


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
    if walk.graph == "backward":
        return _decode_backward(walk)
    return roots_of(root_probabilities(walk))


def roots_of(probabilities: FloatArray) -> IntArray:
    """Each row's root, given all of P."""
    return _follow(earliest_maximum(probabilities)) if len(probabilities) else np.zeros(0, dtype=int)


def decode_best_link(walk: Walk) -> IntArray:
    """Each mention joins its best-scoring earlier mention, if that beats `stop`. Returns the chains' ends."""
    return _follow(best_links(walk))


def best_links(walk: Walk) -> IntArray:
    """Each mention's best earlier mention, or the mention itself where none beats `stop`."""
    pairs = walk.pairs
    scores = np.where(pairs.targets < pairs.sources, walk.scores, -np.inf)
    best = reduce_runs(np.maximum, scores, pairs.starts, -np.inf)
    tied_from = best - TIE * np.abs(best)
    winners = np.flatnonzero(scores >= np.where(tied_from > walk.stop, tied_from, np.inf)[pairs.sources])
    links = np.arange(walk.size)
    np.minimum.at(links, pairs.sources[winners], pairs.targets[winners])
    return links


def _follow(links: IntArray) -> IntArray:
    """Follow links to their fixed points: near-ties can break root(root(i)) = root(i)."""
    earliest = np.arange(len(links))
    for _ in range(len(links).bit_length() + 1):
        earliest, links = np.minimum(earliest, earliest[links]), links[links]
    # Every mention is now on a cycle, almost always of length one; a longer one takes its earliest.
    return earliest[links]


def _decode_backward(walk: Walk) -> IntArray:
    """Eq. 9 block by block, holding only the part of P that can still decide a root.

    By Theorem 1 only a mention that is its own root is anybody's root, so other columns go.
    A row is held only while a later mention can move to it.
    """
    roots = np.arange(walk.size)
    last_use = np.full(walk.size, -1, dtype=walk.pairs.sources.dtype)
    np.maximum.at(last_use, walk.pairs.targets, walk.pairs.sources)
    columns = np.zeros(0, dtype=int)
    held: dict[int, FloatArray] = {}
    for block, earlier, outward, within in blocks(walk):
        own = np.arange(block.start, block.stop)
        known = np.zeros((len(earlier), len(columns)))
        for place, mention in enumerate(earlier.tolist()):
            row = held[mention] if last_use[mention] >= block.stop else held.pop(mention)
            known[place, : len(row)] = row
        # Where a walk first leaves the block, and where it stops without leaving.
        solved = solve_triangle(-within, np.hstack([outward, np.diag(walk.stops[block])]))
        at_old, at_new = solved[:, : len(earlier)] @ known, solved[:, len(earlier) :]
        tied_from = np.maximum(at_old.max(axis=1, initial=0), at_new.max(axis=1))[:, None] * (1 - TIE)
        roots[block] = own[np.argmax(at_new >= tied_from, axis=1)]
        if len(columns):
            wins = at_old >= tied_from
            roots[block] = np.where(wins.any(axis=1), columns[np.argmax(wins, axis=1)], roots[block])

        new_roots = roots[block] == own
        columns = np.concatenate([columns, own[new_roots]])
        for place in np.flatnonzero(last_use[block] >= block.stop).tolist():
            held[block.start + place] = np.concatenate([at_old[place], at_new[place, new_roots]])
    return _follow(roots)
