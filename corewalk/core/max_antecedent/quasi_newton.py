"""`lbfgs`: quasi-Newton ascent on L itself, which ignores the boundaries between regions."""

from itertools import product

import numpy as np

from corewalk.core import ascent
from corewalk.core.arrays import FloatArray, IntArray
from corewalk.core.max_antecedent.landscape import Landscape
from corewalk.core.max_antecedent.likelihood import Problem, generic_direction
from corewalk.core.max_antecedent.peaks import region_maximum
from corewalk.core.max_antecedent.recorder import Recorder, region_key
from corewalk.core.pairs import count_pairs
from corewalk.core.trace import Step, StopReason

# Own-cluster scores this close may be a valley that the ascent was creeping towards.
_NEAR = 1e-2
_VALLEYS_TRIED = 6
_PROBE_LENGTHS = (0.2, 0.02)
# While pairs × features is below this, solving for a region's maximum takes a few seconds at most.
_NEWTON_ENTRIES = 20_000_000


class _Objective:
    """L as L-BFGS calls it. It remembers the region of the latest point, for the trace."""

    def __init__(self, problem: Problem, recorder: Recorder) -> None:
        self._problem, self._recorder = problem, recorder
        self._latest: tuple[FloatArray, list[IntArray]] | None = None

    def __call__(self, weights: FloatArray) -> tuple[float, FloatArray]:
        value, gradient, winners = self._problem.evaluate(weights)
        if self._recorder.steps >= 0:
            self._recorder.poll()
        else:
            # The start may lie on a boundary, where breaking every tie for the earliest may give no region.
            nudge = 1e-11 * (np.abs(weights).max(initial=0) or 1) * generic_direction(len(weights))
            _, gradient, winners = self._problem.evaluate(weights + nudge)
        self._latest = weights, winners
        return value, gradient

    def report(self, weights: FloatArray, value: float) -> None:
        if self._latest is None or not np.array_equal(self._latest[0], weights):
            self(weights)
        assert self._latest is not None
        winners = zip(self._latest[1], self._problem.documents, strict=True)
        region = region_key(won[each.contested] for won, each in winners)
        self._recorder.record(Step(value, weights, region=region))

    def curvature(self, weights: FloatArray) -> ascent.Curvature:
        chances = [contests.chances(weights) for contests in self._problem.documents]
        block = ascent.choice_curvature(self._problem.pairs, chances)[:-1, :-1]
        return ascent.Curvature(block + self._problem.l2 * np.eye(len(weights)))


def lbfgs(problem: Problem, start: FloatArray, recorder: Recorder) -> StopReason:
    """Climb until level. The bottom of a valley is level but no maximum: climb on from its far side."""
    objective = _Objective(problem, recorder)
    scale = ascent.feature_scales(problem.pairs, problem.l2)
    while True:
        first_step = recorder.steps + 1
        point, value, reason = ascent.maximise(
            objective,
            start,
            scale=scale,
            max_steps=recorder.budget - first_step,
            report=objective.report,
            curvature=objective.curvature,
            unpenalised=len(start) if problem.l2 == 0 else 0,
        )
        if reason in ("converged", "stalled") and _has_no_maximum(problem, point, recorder):
            return "unbounded"
        stuck_at_once = reason == "stalled" and recorder.steps == first_step
        if reason != "converged" and not stuck_at_once:
            return reason
        higher = _beyond_a_valley(problem, objective, point, value)
        if higher is None:
            return "stalled" if stuck_at_once or _is_on_a_ridge(objective, point) else "converged"
        start = higher


def _has_no_maximum(problem: Problem, weights: FloatArray, recorder: Recorder) -> bool:
    """Some weights may run away while the others rest at a kink, which hides it from the line search."""
    if problem.l2 > 0 or count_pairs(problem.pairs) * len(weights) > _NEWTON_ENTRIES:
        return False
    landscape = Landscape.of(problem)
    return region_maximum(landscape, landscape.partition.winners_at(weights), recorder.poll).unbounded


def _is_on_a_ridge(objective: _Objective, weights: FloatArray) -> bool:
    """The gradient still promises a gain, but a Newton step does not deliver it."""
    value, gradient = objective(weights)
    curvature = objective.curvature(weights).block
    newton = np.linalg.solve(curvature + np.diag(1e-6 * np.diag(curvature) + 1e-9), gradient)
    promised = float(gradient @ newton) / 2
    return (
        promised > 1e-10 * max(1.0, abs(value)) and objective(weights + newton / 2)[0] < value + promised / 2
    )


def _beyond_a_valley(
    problem: Problem, objective: _Objective, weights: FloatArray, value: float
) -> FloatArray | None:
    """A clearly higher point just across one of the nearest own-cluster boundaries, if there is one."""
    for normal, length in product(_nearest_valleys(problem, weights), _PROBE_LENGTHS):
        trial = weights + length * normal / (normal @ normal)
        if objective(trial)[0] > value + 1e-8 * max(1.0, value**2):
            return trial
    return None


def _nearest_valleys(problem: Problem, weights: FloatArray) -> list[FloatArray]:
    """Δf for the candidates that most nearly tie with a mention's own antecedent, each Δf once."""
    generic = generic_direction(len(weights))
    near: dict[float, tuple[float, int, int, int]] = {}
    for number, contests in enumerate(problem.documents):
        scores, marks = contests.pairs.scores(weights), contests.pairs.scores(generic)
        counts = np.diff(contests.starts)
        is_own = np.zeros(len(counts), dtype=bool)
        is_own[contests.softmax.own] = True
        members = contests.order[np.repeat(is_own, counts)]
        winners = np.repeat(contests.winners(scores)[is_own], counts[is_own])
        gaps, differences = scores[winners] - scores[members], (marks[members] - marks[winners]).round(9)
        for place in np.flatnonzero((gaps < _NEAR) & (differences != 0)):
            near[differences[place]] = gaps[place], number, members[place], winners[place]
    return [
        np.subtract(*problem.pairs[number].rows(np.array([member, winner])).toarray())
        for _, number, member, winner in sorted(near.values())[:_VALLEYS_TRIED]
    ]
