"""`lbfgs`: quasi-Newton ascent on L itself, which ignores the boundaries, and then an exact finish."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from corewalk.core import ascent, limits
from corewalk.core.arrays import FloatArray, IntArray
from corewalk.core.max_antecedent import exact
from corewalk.core.max_antecedent.landscape import Landscape
from corewalk.core.max_antecedent.likelihood import Problem, Winners, generic_direction
from corewalk.core.max_antecedent.recorder import Recorder, region_key
from corewalk.core.pairs import count_pairs
from corewalk.core.trace import Step, StopReason, Switch

# The exact finish takes Newton steps within a cone, which cost the cube of the number of weights.
MOST_WEIGHTS_FINISHED = 200
# A few paragraphs leave it so few steps that it can afford more.
_FEW_PAIRS, _MOST_WEIGHTS_WITH_FEW_PAIRS = 2_000, 4_000


class _Objective:
    """L as L-BFGS calls it. It remembers the winners at the latest point, for the trace."""

    def __init__(self, problem: Problem, recorder: Recorder) -> None:
        self._problem, self._recorder = problem, recorder
        self._latest: tuple[FloatArray, list[Winners]] | None = None
        self._recorded: list[Winners] = []

    def __call__(self, weights: FloatArray) -> tuple[float, FloatArray]:
        value, gradient, winners = self._problem.evaluate(weights, self._recorded)
        if self._recorder.steps >= 0:
            self._recorder.poll()
        else:
            # The start may lie on a boundary, where breaking every tie for the earliest may give no region.
            nudge = 1e-11 * (np.abs(weights).max(initial=0) or 1) * generic_direction(len(weights))
            _, gradient, winners = self._problem.evaluate(weights + nudge)
        self._latest = weights, winners
        return value, gradient

    @property
    def antecedents(self) -> IntArray:
        """Each contest's j(i,y) at the last step."""
        both = zip(self._problem.pairs, self._recorded, strict=True)
        return np.concatenate([pairs.targets[winners.places] for pairs, winners in both])

    def report(self, weights: FloatArray, value: float) -> None:
        if self._latest is None or not np.array_equal(self._latest[0], weights):
            self(weights)
        assert self._latest is not None
        before, self._recorded = self._recorded or self._latest[1], self._latest[1]
        switches, unlisted = self._switches(before)
        region = region_key([self.antecedents])
        self._recorder.record(Step(value, weights, region=region, switches=switches, unlisted=unlisted))

    def _switches(self, before: Sequence[Winners]) -> tuple[tuple[Switch, ...], tuple[tuple[int, int], ...]]:
        """The switches with the largest effects on L, and how many of each kind the others are."""
        tables = []
        for number, (contests, was, now) in enumerate(
            zip(self._problem.documents, before, self._recorded, strict=True)
        ):
            mentions, labels = contests.mentions[now.changed], contests.labels[now.changed]
            old, new = (contests.pairs.targets[each.places[now.changed]] for each in (was, now))
            kinds = self._problem.kinds[number].numbers(mentions, old, new)
            tables.append(np.column_stack([np.full(len(old), number), mentions, labels, old, new, kinds]))
        effects = np.concatenate([each.effects for each in self._recorded])
        ranked = np.vstack(tables)[np.argsort(-np.abs(effects), kind="stable")]
        listed, others = np.split(ranked, [limits.SWITCHES])
        unlisted = sorted(Counter(others[:, -1].tolist()).items())
        return tuple(Switch(*row) for row in listed[:, :-1].tolist()), tuple(unlisted)

    def curvature(self, weights: FloatArray) -> ascent.Curvature:
        chances = [contests.chances(weights) for contests in self._problem.documents]
        block = ascent.choice_curvature(self._problem.pairs, chances)[:-1, :-1]
        return ascent.Curvature(block + self._problem.penalty.hessian(len(weights)))


def lbfgs(problem: Problem, start: FloatArray, recorder: Recorder) -> StopReason:
    """Climb until level. A level point may lie in a valley, so only the exact finish proves a maximum."""
    objective, l2 = _Objective(problem, recorder), problem.penalty.l2
    point, _, reason = ascent.maximise(
        objective,
        start,
        scale=ascent.feature_scales(problem.pairs, l2),
        max_steps=recorder.budget,
        report=objective.report,
        curvature=objective.curvature,
        unpenalised=len(start) if l2 == 0 else 0,
    )
    if reason not in ("converged", "stalled"):
        return reason
    is_small = count_pairs(problem.pairs) <= _FEW_PAIRS
    if len(start) > (_MOST_WEIGHTS_WITH_FEW_PAIRS if is_small else MOST_WEIGHTS_FINISHED):
        return "stalled"
    return exact.region_maxima(exact.Ascent(Landscape.of(problem), point, recorder, objective.antecedents))
