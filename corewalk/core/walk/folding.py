"""A cluster's chain with its mentions grouped into a few states.

Start one walker at each member of a cluster C, and let v = 1ᵀ(I − Q_C)⁻¹ be the expected visits before
a walker stops or leaves C. For groups A and B of its members,

    q̂_AB = Σ_{i in A} v_i Σ_{j in B} q_ij / Σ_{i in A} v_i

and likewise for stopping and for leaving. The folded chain then has exactly the visits and flows of the
real one, summed by group.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from corewalk.core.arrays import FloatArray, IntArray, reduce_runs, runs_of
from corewalk.core.walk.solves import blocks, solve, solve_triangle
from corewalk.core.walk.transitions import Walk


def visits_within(walk: Walk, clusters: IntArray) -> FloatArray:
    """v for every cluster at once. Mentions with the same number in `clusters` are one cluster."""
    if walk.is_ordered:
        visits = np.ones((walk.size, 1))
        for block, earlier, outward, negated in blocks(walk, backwards=True):
            own = clusters[block, None]
            visits[block] = solve_triangle(np.where(own == own.T, negated, 0), visits[block], transposed=True)
            visits[earlier] += np.where(own == clusters[earlier], outward, 0).T @ visits[block]
        return visits[:, 0]
    pairs = walk.pairs
    staying = walk.moves * (np.repeat(clusters, np.diff(pairs.starts)) == clusters[pairs.targets])
    # Leaving counts as stopping, so that the elimination still sees every exit of a row.
    exits = walk.stops + reduce_runs(np.add, walk.moves - staying, pairs.starts, 0.0)
    return solve(replace(walk, moves=staying, stops=exits), np.ones((walk.size, 1)), transposed=True)[:, 0]


def fold(walk: Walk, groups: Sequence[IntArray], visits: FloatArray) -> sparse.coo_array:
    """q̂, as (groups, groups + 2): the moves to each group, then the stop, then the moves to all others.

    A cell has an entry for each of its pairs, and those add up.
    """
    members, count = np.concatenate(groups), len(groups)
    own = np.repeat(np.arange(count), list(map(len, groups)))
    shares = visits[members] / np.bincount(own, visits[members])[own]
    group_of = np.full(walk.size, count + 1)
    group_of[members] = own
    pairs, counts = runs_of(walk.pairs.starts, members)
    chances = np.concatenate([np.repeat(shares, counts) * walk.moves[pairs], shares * walk.stops[members]])
    rows = np.concatenate([np.repeat(own, counts), own])
    columns = np.concatenate([group_of[walk.pairs.targets[pairs]], np.full(len(own), count)])
    return sparse.coo_array((chances, (rows, columns)), shape=(count, count + 2))
