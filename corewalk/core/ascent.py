"""Preconditioned L-BFGS ascent for both models. It reports why it stopped."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import linalg, sparse

from corewalk.core.arrays import FloatArray
from corewalk.core.pairs import PairFeatures
from corewalk.core.trace import StopReason

Function = Callable[[FloatArray], tuple[float, FloatArray]]
Report = Callable[[FloatArray, float], bool | None]

DEFAULT_STEPS = 1000
# Progress is judged over this many steps, as a single quasi-Newton step can be tiny by chance.
_WINDOW = 5
_FIRST_ROUND = 8
# Enough draws to estimate a Hessian; each costs the square of a pair's feature count.
_CURVATURE_DRAWS = 20_000


@dataclass(frozen=True)
class Curvature:
    """An estimate of minus the Hessian: a full block for the first variables, a diagonal for the rest."""

    block: FloatArray
    diagonal: FloatArray = field(default_factory=lambda: np.zeros(0))


class _Metric:
    """The change of variables x = origin + T z, in which the objective is about equally curved."""

    def __init__(self, curvature: Curvature) -> None:
        block = curvature.block
        # The ridge makes up for flat directions, such as a constant against `stop`.
        self._factor = np.linalg.cholesky(block + np.diag(1e-6 * np.diag(block) + 1e-3))
        self._scale = 1 / np.sqrt(curvature.diagonal)

    def apply(self, vector: FloatArray, transposed: bool = False) -> FloatArray:
        head, tail = np.split(vector, [len(self._factor)])
        head = linalg.solve_triangular(
            self._factor, head, lower=True, trans=int(not transposed), check_finite=False
        )
        return np.concatenate([head, tail * self._scale])


def maximise(
    function: Function,
    start: FloatArray,
    *,
    scale: FloatArray,
    max_steps: int,
    report: Report,
    curvature: Callable[[FloatArray], Curvature],
    unpenalised: int,
) -> tuple[FloatArray, float, StopReason]:
    """Climb `function`, which gives a value and a gradient. Returns the point, its value and why it ended.

    `report` is called at the start and at each step, and stops the climb by returning True. `scale`
    is each variable's natural step; `curvature` replaces it at growing intervals. The first
    `unpenalised` variables are watched for growth without bound.
    """
    # Importing this takes a tenth of a second, so it waits until training needs it.
    from scipy import optimize

    climb = _Climb(function, np.array(start, dtype=float), report)
    metric = _Metric(Curvature(np.zeros((0, 0)), scale**-2.0))
    length = _FIRST_ROUND
    while not climb.over and climb.steps < max_steps:
        steps_before = climb.steps
        climb.begin_round(metric)
        optimize.minimize(
            climb.loss,
            np.zeros(len(start)),
            jac=True,
            method="L-BFGS-B",
            callback=climb.accept,
            options={"maxiter": min(length, max_steps - climb.steps), "maxcor": 20, "ftol": 0, "gtol": 0},
        )
        climb.level |= climb.steps == steps_before
        length *= 2
        if not climb.stopped:
            metric = _Metric(curvature(climb.point))

    reason: StopReason
    if climb.stopped:
        reason = "stopped"
    elif not climb.level:
        reason = "budget"
    elif unpenalised and climb.runs_away(unpenalised):
        reason = "unbounded"
    else:
        promised_gain = np.sum(metric.apply(climb.gradient, transposed=True) ** 2) / 2
        reason = "converged" if promised_gain <= 20 * _tolerance(climb.value) else "stalled"
    return climb.point, climb.value, reason


def _tolerance(value: float) -> float:
    """The largest gain that counts as none: in the eighth digit on a tiny problem, the fourth on a corpus."""
    return max(1e-10, abs(value) * min(1e-4, 1e-9 * abs(value) ** 1.3))


class _Climb:
    """The state of one ascent, across the rounds between which its metric changes."""

    def __init__(self, function: Function, start: FloatArray, report: Report) -> None:
        self._function, self._report = function, report
        self.point = start
        self.value, self.gradient = function(start)
        self._recent = deque([(start, self.value)], maxlen=_WINDOW + 1)
        self.steps = 0
        self.level = len(start) == 0
        self.stopped = bool(report(start, self.value))

    @property
    def over(self) -> bool:
        return self.stopped or self.level

    def begin_round(self, metric: _Metric) -> None:
        self._metric, self._origin = metric, (self.point, self.value, self.gradient)

    def loss(self, offset: FloatArray) -> tuple[float, FloatArray]:
        if offset.any():
            point = self._origin[0] + self._metric.apply(offset)
            self._trial = (point, *self._function(point))
        else:
            self._trial = self._origin
        _, value, gradient = self._trial
        return -value, -self._metric.apply(gradient, transposed=True)

    def accept(self, _offset: FloatArray) -> None:
        if not self._trial[1] > self.value:
            raise StopIteration
        self.point, self.value, self.gradient = self._trial
        self.steps += 1
        self._recent.append((self.point, self.value))
        self.level = self.steps >= _WINDOW and self.value - self._recent[0][1] <= _tolerance(self.value)
        self.stopped = bool(self._report(self.point, self.value))
        if self.over:
            raise StopIteration

    def runs_away(self, watched: int) -> bool:
        """The value has levelled out, yet the weights still grow, and growing further costs nothing."""
        size = np.linalg.norm(self.point[:watched])
        for earlier, _ in list(self._recent)[:-1]:
            if size > 1.01 * np.linalg.norm(earlier[:watched]):
                further, _ = self._function(self.point + 3 * (self.point - earlier))
                if further >= self.value - _tolerance(self.value):
                    return True
        return False


def feature_scales(documents: Sequence[PairFeatures], l2: float) -> FloatArray:
    """Each weight's natural step, from how much its feature varies when every move is equally likely."""
    uniform = [1 / (np.diff(pairs.starts)[pairs.sources] + 1.0) for pairs in documents]
    differences, weight = _choice_differences(documents, uniform)
    return 1 / np.sqrt(weight * differences.power(2).sum(axis=0)[:-1] + max(l2, 1e-3))


def choice_curvature(documents: Sequence[PairFeatures], chances: Sequence[FloatArray]) -> FloatArray:
    """Σ_i Cov f(i,·), the Hessian of Σ_i log Z_i, where mention i picks each pair with these chances.

    With its remaining probability a mention picks no pair. The last row and column belong to that
    choice (`stop`). The estimate is from seeded draws.
    """
    differences, weight = _choice_differences(documents, chances)
    return weight * (differences.T @ differences).toarray()


def _choice_differences(
    documents: Sequence[PairFeatures], chances: Sequence[FloatArray]
) -> tuple[sparse.csr_array, float]:
    """Rows f(i,a) − f(i,b) for independent choices a and b, and the weight that makes DᵀD a covariance."""
    rng = np.random.default_rng(0)
    draws = int(np.clip(_CURVATURE_DRAWS // max(1, sum(pairs.size for pairs in documents)), 2, 50))
    parts = []
    for pairs, chance in zip(documents, chances, strict=True):
        cumulative = np.concatenate([[0], np.cumsum(chance)])
        mentions = np.tile(np.arange(pairs.size), 2 * draws)
        picked = np.searchsorted(cumulative, cumulative[pairs.starts[mentions]] + rng.random(len(mentions)))
        moved = picked <= pairs.starts[mentions + 1]
        rows = np.arange(len(mentions)) % (pairs.size * draws or 1)
        signs = np.repeat([1.0, -1.0], pairs.size * draws)
        by_choice = sparse.csr_array(
            (signs[moved], (rows[moved], np.arange(moved.sum()))), shape=(pairs.size * draws, moved.sum())
        )
        stops = np.bincount(rows[~moved], signs[~moved], minlength=pairs.size * draws).astype(float)
        features = by_choice @ pairs.rows(picked[moved] - 1)
        parts.append(sparse.hstack([features, sparse.csr_array(stops[:, None])], format="csr"))
    return sparse.vstack(parts, format="csr"), 0.5 / draws
