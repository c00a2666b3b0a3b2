"""Listing the regions by walking from each to its neighbours, and counting them cheaply first."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from corewalk.core.arrays import FloatArray, IntArray
from corewalk.core.max_antecedent import cones
from corewalk.core.max_antecedent.boundaries import TIE, RegionPartition
from corewalk.core.max_antecedent.recorder import region_key

_SAMPLED_CANDIDATES = 6000
_SAMPLES_AT_ONCE = 1000
# How many scores sampling may compute. It takes a few seconds, far less than listing the regions would.
_SAMPLING_WORK = 200_000_000


def regions(partition: RegionPartition) -> Iterator[FloatArray]:
    """A point inside each region, as soon as the region is found."""
    partition = _distinct_contests(partition)
    winners = partition.winners_at()
    seen, queue = {region_key([winners])}, deque([partition.generic])
    yield partition.generic
    while queue:
        point = queue.popleft()
        winners = partition.winners_at(point)
        # In these units every feature has the same size, whatever units the user chose.
        normals = partition.normals(winners, _distinct_losers(partition, winners)) / partition.magnitudes
        centre = cones.interior_point(normals)
        inside = point * partition.magnitudes if centre is None else centre
        for on_face, ray in cones.exits(normals, inside / np.linalg.norm(inside) if len(normals) else inside):
            on_face, ray = on_face / partition.magnitudes, ray / partition.magnitudes
            # With one effective weight the face is the tip, and `on_face` only its rounding error.
            on_face *= partition.reach(on_face) > TIE
            neighbour = partition.winners_at(on_face, ray)
            if (key := region_key([neighbour])) not in seen:
                seen.add(key)
                beyond = _just_beyond(partition, on_face, ray, neighbour)
                queue.append(beyond)
                yield beyond


def _just_beyond(
    partition: RegionPartition, on_face: FloatArray, ray: FloatArray, winners: IntArray
) -> FloatArray:
    """A point midway along the ray's path through the next region."""
    if not on_face.any():
        return ray
    scores, rates = partition.rows.times(on_face), partition.rows.times(ray)
    width = partition.alpha_star(scores, rates, winners, TIE * partition.reach(ray))
    return on_face + min(width / 2, float(np.linalg.norm(on_face * partition.magnitudes))) * ray


def _distinct_losers(partition: RegionPartition, winners: IntArray) -> IntArray:
    """A candidate for each different Δf."""
    gaps = partition.gaps(partition.rows.times(partition.generic), winners)
    distinct, places = np.unique(gaps.round(13), return_index=True)
    return places[distinct != 0]


def _distinct_contests(partition: RegionPartition) -> RegionPartition:
    """The same regions from fewer contests. Contests that differ only by a shift have the same boundaries."""
    gaps = partition.gaps(partition.rows.times(partition.generic), partition.winners_at())
    signatures = np.add.reduceat(np.sin(100 * gaps), partition.starts[:-1]).round(10)
    _, places = np.unique(signatures + 1j * partition.counts, return_index=True)
    return partition.among(np.isin(partition.contest_of, places))[0]


def surely_more_than(partition: RegionPartition, limit: int) -> bool:
    """Whether a quick look already meets more regions than `limit`."""
    partition = _distinct_contests(partition)
    if np.log(partition.counts).sum() <= np.log(limit):
        return False
    rng = np.random.default_rng(0)
    # Leaving out contests only merges regions, so a count among some of them is a lower bound.
    shuffled = rng.permutation(len(partition.counts))
    chosen = shuffled[
        np.cumsum(partition.counts[shuffled]) - partition.counts[shuffled] < _SAMPLED_CANDIDATES
    ]
    sample, _ = partition.among(np.isin(partition.contest_of, chosen))
    marks, met = rng.integers(2**62, size=sample.starts[-1]), set[int]()
    shape = len(partition.magnitudes), _SAMPLES_AT_ONCE
    finds = np.zeros((shape[0], 0))
    for _ in range(_SAMPLING_WORK // (_SAMPLES_AT_ONCE * max(len(marks), 100))):
        # Weights of very different sizes find the thin regions along the axes.
        points = rng.standard_normal(shape) * rng.lognormal(0, rng.uniform(0, 1.5), shape)
        points /= np.linalg.norm(points, axis=0)
        if finds.size:  # Thin regions lie together, so look round the latest finds.
            points = rng.choice(finds, shape[1], axis=1) + points * rng.lognormal(-2, 1, shape[1])
        scores = sample.rows.times(points / partition.magnitudes[:, None])
        won = scores == np.maximum.reduceat(scores, sample.starts[:-1])[sample.contest_of]
        keys, places = np.unique(marks @ won, return_index=True)
        new = places[[key not in met for key in keys.tolist()]]
        finds = np.hstack([finds, points[:, new]])[:, -_SAMPLES_AT_ONCE:]
        met.update(keys.tolist())
        if len(met) > limit:
            return True
        # Go on only while sampling finds regions more cheaply than the walk would.
        if len(new) < _SAMPLES_AT_ONCE * len(marks) / 1_000_000:
            break
    # Random points miss thin regions; a circle round the tip meets every one in its plane.
    first, second = rng.standard_normal((2, len(partition.magnitudes))) / partition.magnitudes
    return sum(len(partition.crossings(a * first, b * second)) for a in (1, -1) for b in (1, -1)) > limit
