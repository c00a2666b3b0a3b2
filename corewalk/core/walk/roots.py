"""Where walks stop, and the two decoders (Rennie, August 2004, §5 and §7)."""

import numpy as np

from corewalk.core import limits
from corewalk.core.arrays import BoolArray, FloatArray, IntArray, reduce_runs
from corewalk.core.exceptions import CorewalkError
from corewalk.core.walk.solves import blocks, solve, solve_triangle
from corewalk.core.walk.transitions import Walk

# Values within this relative distance are tied, and the earliest mention wins.
TIE = 1e-12
# A root is first taken to need at least this probability. A document with a less likely one is decoded again.
_FIRST_FLOOR = 0.02
_FEW_COLUMNS = 256


def absorb(walk: Walk, ends: FloatArray | BoolArray) -> FloatArray:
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


def chances_of(walk: Walk, roots: IntArray) -> FloatArray:
    """P[i, roots[i]] for each mention."""
    mentions, chances = np.arange(walk.size), walk.stops.copy()
    # Where no walk comes back, a mention's chance of ending at itself is just its q_i0.
    wanted = np.unique(roots[roots != mentions] if walk.is_ordered else roots)
    for begin in range(0, len(wanted), _FEW_COLUMNS):
        columns = wanted[begin : begin + _FEW_COLUMNS]
        rows, places = np.nonzero(roots[:, None] == columns)
        chances[rows] = absorb(walk, mentions[:, None] == columns)[rows, places]
    return chances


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
    if walk.is_ordered:
        return _decode_ordered(walk)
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
    # Every mention is now on a cycle, almost always of length one; a longer one takes its earliest.
    return earliest[links]


def _decode_ordered(walk: Walk) -> IntArray:
    floor = _FIRST_FLOOR
    while True:
        roots, least, dropped = _decode_above(walk, floor)
        if dropped == 0 or dropped < least * (1 - TIE):
            return _follow(roots)
        floor = min(least, floor) / 2


def _decode_above(walk: Walk, floor: float) -> tuple[IntArray, float, float]:
    """Eq. 9 block by block, holding only the part of P that can still decide a root.

    By Theorem 1 only a mention that is its own root is anybody's root, so other columns go.
    A row is held only while a later mention can move to it. Later rows are mixtures of the held ones,
    so a column that is below `floor` in all of those stays below it, and goes too.

    Returns the roots, the least probability of any, and the largest that went. The roots are exact
    where that is the smaller.
    """
    roots, least, dropped = np.arange(walk.size), 1.0, 0.0
    last_use = np.full(walk.size, -1)
    for number, each in enumerate(walk.pairs.blocks):
        last_use[each.earlier] = number
    columns, most_columns = np.zeros(0, dtype=int), _FEW_COLUMNS
    held: dict[int, FloatArray] = {}
    for number, (block, earlier, outward, within) in enumerate(blocks(walk)):
        known = np.zeros((len(earlier), len(columns)))
        for place, (mention, last) in enumerate(
            zip(earlier.tolist(), last_use[earlier].tolist(), strict=True)
        ):
            row = held[mention] if last > number else held.pop(mention)
            known[place, : len(row)] = row
        # The columns of the names that are yet to come are still zero.
        reached = np.flatnonzero(known.any(axis=0))
        rows = np.zeros((len(block), len(reached) + len(block)))
        rows[:, : len(reached)] = outward @ known.take(reached, axis=1)
        np.fill_diagonal(rows[:, len(reached) :], walk.stops[block])
        rows = solve_triangle(-within, rows)
        best = rows.max(axis=1)
        places, winners = np.divmod(np.flatnonzero(rows >= best[:, None] * (1 - TIE)), rows.shape[1])
        winners = np.concatenate([columns[reached], block])[winners]
        roots[block] = np.minimum.reduceat(winners, np.searchsorted(places, np.arange(len(block))))
        least = min(least, float(best.min()))

        are_roots, needed = roots[block] == block, last_use[block] > number
        whole = np.zeros((needed.sum(), len(columns) + are_roots.sum()))
        whole[:, reached] = rows[needed, : len(reached)]
        whole[:, len(columns) :] = rows[needed, len(reached) :][:, are_roots]
        columns = np.concatenate([columns, block[are_roots]])
        # Copies, as a view would keep all of the block's rows alive.
        held.update(zip(block[needed].tolist(), map(np.copy, whole), strict=True))
        if len(columns) > most_columns and len(reached) > _FEW_COLUMNS:
            peaks = np.zeros(len(columns))
            for row in held.values():
                np.maximum(peaks[: len(row)], row, out=peaks[: len(row)])
            kept = peaks >= floor
            held = {mention: row[kept[: len(row)]] for mention, row in held.items()}
            columns, dropped = columns[kept], max(dropped, float(peaks[~kept].max(initial=0)))
            most_columns = len(columns) * 5 // 4 + _FEW_COLUMNS
    return roots, least, dropped
