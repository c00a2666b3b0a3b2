"""A region's own maximum: Newton's method on the concave local objective, within the region's cone."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from corewalk.core.arrays import FloatArray, IntArray
from corewalk.core.max_antecedent import cones
from corewalk.core.max_antecedent.boundaries import TIE, RegionPartition
from corewalk.core.max_antecedent.landscape import Landscape

_NEWTON_STEPS = 200
_FACES_AT_ONCE = 40
# A warm search keeps its Hessian while no score has moved further than this since it was computed.
_SAME_CURVATURE = 0.1


@dataclass(frozen=True, eq=False)
class RegionMaximum:
    """If `unbounded`, the region has no maximum: the weights could grow for ever, at almost no gain."""

    weights: FloatArray
    value: float
    unbounded: bool = False


@dataclass(eq=False)
class WarmStart:
    """A point of the region that is close to its maximum, and the latest Hessian's factor with its point."""

    weights: FloatArray
    factor: FloatArray | None = None
    factored_at: FloatArray | float = 0.0


def region_maximum(
    landscape: Landscape,
    winners: IntArray,
    poll: Callable[[], None] = lambda: None,
    warm: WarmStart | None = None,
) -> RegionMaximum:
    """A cold search starts at w = 0, which is in every region, so the answer depends on the region alone."""
    partition = landscape.partition
    rows, cone = partition.rows.take(winners), _Cone(partition, winners, poll)
    held = warm or WarmStart(np.zeros(len(partition.magnitudes)))
    weights, scores = held.weights, rows.times(held.weights)
    value, slopes = landscape.local_value(weights, scores)
    mentions, idle_strides = len(landscape.softmax.starts), 0
    # Without a penalty the Hessian may be singular.
    damping = np.diag(1e-12 * mentions * partition.magnitudes**2)
    for _ in range(_NEWTON_STEPS):
        factor = held.factor
        if factor is None or warm is None or partition.reach(weights - held.factored_at) > _SAME_CURVATURE:
            factor = linalg.cholesky(landscape.curvature(rows, scores) + damping, lower=True)
            held.factor, held.factored_at = factor, weights
        gradient = rows.mix(slopes) - landscape.penalty.gradient(weights)
        target = cone.nearest(
            weights + linalg.cho_solve((factor, True), gradient, check_finite=False), factor
        )
        promised = float(np.sum((factor.T @ (target - weights)) ** 2)) / 2
        for share in 0.5 ** np.arange(40):
            trial = (1 - share) * weights + share * target
            trial_scores = rows.times(trial)
            trial_value, trial_slopes = landscape.local_value(trial, trial_scores)
            if trial_value >= value + 1e-4 * share * promised - 1e-13 * (mentions + abs(value)):
                break
        else:
            break
        stride = np.abs(trial_scores - scores).max(initial=0)
        weights, scores, value, slopes = trial, trial_scores, trial_value, trial_slopes
        # Near a maximum Newton's steps shrink at once. Towards a supremum they keep their length.
        idle = landscape.penalty.l2 == 0 and promised < 1e-8 * mentions and stride > 0.1
        idle_strides = idle_strides + 1 if idle else 0
        if idle_strides == 3:
            return RegionMaximum(weights, value, unbounded=True)
        if promised < 1e-18 * mentions:
            break
    return RegionMaximum(weights, value)


class _Cone:
    """A region's cone. It has many faces, so only the faces that some point has crossed are stored."""

    def __init__(self, partition: RegionPartition, winners: IntArray, poll: Callable[[], None]) -> None:
        self._fan, self._winners, self._poll = partition, winners, poll
        self._normals = np.zeros((0, len(partition.magnitudes)))

    def nearest(self, point: FloatArray, factor: FloatArray) -> FloatArray:
        """The point of the cone nearest to `point`, in the norm ‖factorᵀ x‖."""
        partition, previous = self._fan, None
        slack = TIE / 100 * partition.reach(point)
        while True:
            self._poll()
            nearest = point
            if len(self._normals):
                normals = linalg.solve_triangular(factor, self._normals.T, lower=True, check_finite=False)
                projected = cones.project(factor.T @ point, normals.T)
                nearest = linalg.solve_triangular(factor.T, projected, check_finite=False)
            if partition.reach(nearest) <= 100 * TIE * partition.reach(point):
                return np.zeros(len(point))
            gaps = partition.gaps(partition.rows.times(nearest), self._winners)
            ahead = np.flatnonzero(gaps < -slack)
            if not len(ahead) or (previous is not None and partition.reach(nearest - previous) <= slack / 10):
                return nearest
            # Equal gaps are nearly always one face, met in many contests.
            _, worst = np.unique((gaps[ahead] / slack).round(), return_index=True)
            crossed = partition.normals(self._winners, ahead[worst[:_FACES_AT_ONCE]])
            self._normals, previous = np.vstack([self._normals, crossed]), nearest
