"""Training the walk model over many documents, in stages (Rennie, August 2004, §6 and §9).

From zero weights with free root logits, training collapses into singletons. So the first stage
fits `log-reward` with fixed roots, and only the second fits the chosen objective and the logits.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from propcache.api import cached_property

from corewalk.core.arrays import BoolArray, FloatArray, IntArray
from corewalk.core.ascent import DEFAULT_STEPS, Curvature, choice_curvature, feature_scales, maximise
from corewalk.core.pairs import Graph
from corewalk.core.penalty import Penalty
from corewalk.core.trace import Callback, Monitor, Run, Step, StopReason
from corewalk.core.walk.objectives import Game, Objective, fixed_logits, objective_and_gradient
from corewalk.core.walk.transitions import Walk

# Keeps a logit finite where its amplitude passes through zero.
_SMALLEST_AMPLITUDE = 1e-100
# The first stage only has to avoid the collapse into singletons. Held-out scores level off long before this.
_WARM_UP_STEPS = 40


@dataclass(frozen=True, eq=False)
class Stage:
    """One objective over a corpus. Its variables are the weights, `stop`, and the free logits.

    A free logit is held as its amplitude u = exp(logit / 2). A share that ends at 0 is then a
    plain maximum at u = 0, whereas the logit would drift forever. Training takes a third of the steps.
    `logits` and `free` run over all mentions of all documents.
    """

    name: str
    games: Sequence[Game]
    graph: Graph
    objective: Objective
    penalty: Penalty
    logits: FloatArray
    free: BoolArray

    @cached_property
    def _features(self) -> int:
        return len(self.games[0].pairs.names)

    @cached_property
    def _is_penalised(self) -> BoolArray:
        """From zero, `stop` is free. From a model it is held too, or a few links would send it to −∞."""
        return np.append(np.ones(self._features, dtype=bool), self.penalty.centre is not None)

    def start(self, weights: FloatArray) -> FloatArray:
        return np.concatenate([weights, np.exp(self.logits[self.free] / 2)])

    def _amplitudes(self, point: FloatArray) -> FloatArray:
        amplitudes = point[self._features + 1 :]
        return np.copysign(np.maximum(np.abs(amplitudes), _SMALLEST_AMPLITUDE), amplitudes)

    def unpack(self, point: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The weights, ending with `stop`, and all logits."""
        logits = self.logits.copy()
        logits[self.free] = 2 * np.log(np.abs(self._amplitudes(point)))
        return point[: self._features + 1].copy(), logits

    def _walk(self, game: Game, weights: FloatArray) -> Walk:
        return Walk.from_scores(game.pairs, game.pairs.scores(weights[:-1]), weights[-1], self.graph)

    def value_and_gradient(self, point: FloatArray) -> tuple[float, FloatArray]:
        weights, logits = self.unpack(point)
        penalised = weights * self._is_penalised
        value, gradient, grad_logits = -self.penalty.value(penalised), -self.penalty.gradient(penalised), []
        for game, own in zip(self.games, by_document(self.games, logits), strict=True):
            outcome = objective_and_gradient(self._walk(game, weights), game, own, self.objective)
            value += outcome.value
            gradient[:-1] += game.pairs.gradient(outcome.grad_score)
            gradient[-1] += outcome.grad_stop
            grad_logits.append(outcome.grad_logit)
        grad_amplitude = np.concatenate(grad_logits)[self.free] * 2 / self._amplitudes(point)
        return value, np.concatenate([gradient, grad_amplitude])

    def curvature(self, point: FloatArray) -> Curvature:
        weights, logits = self.unpack(point)
        moves = [self._walk(game, weights).moves * game.stakes[game.pairs.sources] for game in self.games]
        block = choice_curvature([game.pairs for game in self.games], moves)
        block += self.penalty.hessian(len(block)) * self._is_penalised
        return Curvature(block, self.amplitude_curvature(logits))

    def amplitude_curvature(self, logits: FloatArray) -> FloatArray:
        parts = []
        for game, own in zip(self.games, by_document(self.games, logits), strict=True):
            totals = np.bincount(game.labels + 1, np.exp(own))[game.labels + 1]
            parts.append(2 * game.sizes / np.maximum(totals, _SMALLEST_AMPLITUDE))
        return np.concatenate(parts)[self.free]


def by_document(games: Sequence[Game], values: FloatArray) -> list[FloatArray]:
    """Split an array over all mentions of a corpus into one for each document."""
    return np.split(values, np.cumsum([game.pairs.size for game in games])[:-1])


def plan_stages(
    games: Sequence[Game],
    pins: Sequence[IntArray],
    *,
    graph: Graph,
    objective: Objective,
    learn_roots: bool,
    one_stage: bool,
    penalty: Penalty,
) -> list[Stage]:
    """The stages of a training. `pins` holds, for each document, the mentions fixed as roots."""
    on_first, on_pins, learnable, head_start = [], [], [], []
    learn_roots = learn_roots and objective != "antecedent" and any(game.walkers is None for game in games)
    for game, pinned in zip(games, pins, strict=True):
        in_pinned_cluster = np.isin(game.labels, game.labels[pinned])
        on_first.append(fixed_logits(game, game.firsts))
        on_pins.append(np.where(in_pinned_cluster, fixed_logits(game, pinned), on_first[-1]))
        learnable.append((game.sizes > 1) & ~in_pinned_cluster & (learn_roots and game.walkers is None))
        head_start.append(np.where(on_first[-1] == 0, 2 + np.log(np.maximum(game.sizes, 1)), 0))
    free = np.concatenate(learnable)
    logits = np.where(free, 0 if one_stage else np.concatenate(head_start), np.concatenate(on_pins))
    has_pins = any(len(pinned) for pinned in pins)
    roots = "learned" if learn_roots else "pinned" if has_pins else "first"

    if objective == "antecedent":
        # It looks one move ahead, so it has no roots, and cannot collapse.
        return [Stage(objective, games, graph, objective, penalty, logits, free)]
    last = Stage(f"{objective}, {roots} roots", games, graph, objective, penalty, logits, free)
    first = replace(
        last,
        name="log-reward, first roots",
        objective="log-reward",
        logits=np.concatenate(on_first),
        free=np.zeros_like(free),
    )
    return [last] if one_stage or last.name == first.name else [first, last]


def ascend(
    stages: Sequence[Stage], weights: FloatArray, max_steps: int | None, callback: Callback | None = None
) -> Run:
    """Climb the stages in turn from `weights`, which end with `stop`.

    `max_steps` is for all stages together; an earlier stage may take at most half of it.
    """
    monitor = Monitor(callback)
    games, l2 = stages[0].games, stages[0].penalty.l2
    mentions = sum(game.pairs.size for game in games)
    scale = np.append(feature_scales([game.pairs for game in games], l2), 2 / np.sqrt(mentions))
    left = DEFAULT_STEPS * len(stages) if max_steps is None else max_steps
    # Without a penalty the first stage runs on, since only its end shows whether the weights are bounded.
    warm_up = min(left // 2, _WARM_UP_STEPS) if l2 else left // 2
    reasons: list[StopReason] = []
    for stage in stages:

        def report(point: FloatArray, value: float, stage: Stage = stage) -> bool:
            reached, logits = stage.unpack(point)
            # Fixed logits are shared between steps, not copied for each.
            logits = logits if stage.free.any() else stage.logits
            return monitor.report(Step(value, reached, stage.name, logits))

        reported = len(monitor.steps)
        point, value, reason = maximise(
            stage.value_and_gradient,
            stage.start(weights),
            scale=np.concatenate([scale, stage.amplitude_curvature(stage.logits) ** -0.5]),
            max_steps=left if stage is stages[-1] else warm_up,
            report=report,
            curvature=stage.curvature,
            unpenalised=len(weights) - 1 if l2 == 0 else 0,
        )
        weights, logits = stage.unpack(point)
        left -= len(monitor.steps) - reported - 1
        reasons.append(reason)
        if reason == "stopped":
            break
    # Weights that ran away in the first stage stand still in the second, which must not hide it.
    if reason != "stopped" and "unbounded" in reasons:
        reason = "unbounded"
    return Run(weights, value, reason, tuple(monitor.steps), logits)
