"""Searching for a change of weights that mends a whole error, and disturbs the other mentions least.

The search maximises  Σ_i n_i · log reward_i − ½ Δᵀ H Δ  over the change Δ, where the error's mention i sends
out n_i walkers. H is the curvature of the model's own choices in all the documents, so the second term
estimates how far Δ moves those choices (their Kullback-Leibler divergence), and it uses no labels. After each
round, a mention that still has a wrong root sends out more walkers.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, islice
from typing import NamedTuple

import numpy as np
from propcache.api import cached_property
from scipy import linalg, optimize
from threadpoolctl import threadpool_limits

from corewalk import metrics
from corewalk.core.arrays import FloatArray
from corewalk.core.ascent import choice_curvature
from corewalk.core.exceptions import CorewalkError
from corewalk.core.progress import Listener, Progress, StoppedError
from corewalk.core.walk.objectives import objective_and_gradient
from corewalk.core.walk.rewards import Game
from corewalk.core.walk.transitions import Walk
from corewalk.debugging.aims import Aim
from corewalk.debugging.fixes import Fix
from corewalk.debugging.running import Runner, directly
from corewalk.debugging.trials import Case
from corewalk.features.candidates import is_pruned
from corewalk.models import Model

_ROUNDS, _STEPS_A_ROUND = 24, 20
_FIRST_WALKERS, _GROWTH = 0.125, 1.7
# This many changes that mend the error are tried on all the documents, and the best is kept.
_CHANGES_COMPARED = 3
# H is estimated on about this many mentions.
_SAMPLED_MENTIONS = 10_000
# Added to H, so that a weight that these documents never use is not free to move.
_RIDGE = 1.0


class Found(NamedTuple):
    """New weights that mend the error, and what they add to the CoNLL F1 of all the documents."""

    weights: dict[str, float]
    gain: float


class ErrorRequest:
    """A request to mend an error. `cases` are all the documents that share its model, its own included."""

    def __init__(self, aim: Aim, cases: Sequence[Case], run: Runner = directly) -> None:
        self.aim, self.resolution, self._cases, self._run = aim, aim.resolution, cases, run

    @cached_property
    def obstacle(self) -> str | None:
        return self.aim.obstacle

    @cached_property
    def _found(self) -> Found | None:
        if self.obstacle:
            return None
        with threadpool_limits(1):
            return self._run(partial(_search, self.aim, self._cases), not is_pruned(self.resolution.document))

    @cached_property
    def fix(self) -> Fix | None:
        """The best change that was found to mend the error. It may lose F1 elsewhere: see `is_net_loss`."""
        return self._found and Fix.of(self.resolution, self._found.weights)

    @property
    def is_net_loss(self) -> bool:
        return self._found is not None and self._found.gain < 0


def _search(aim: Aim, cases: Sequence[Case], progress: Listener) -> Found | None:
    try:
        changes = list(islice(_mending(aim, cases, Progress(progress, 0, 0.7).report), _CHANGES_COMPARED))
        scores = [
            _conll_f1(
                cases, weights, Progress(progress, 0.7, 1).part(place, place + 1, len(changes) + 1).report
            )
            for place, weights in enumerate([{}, *changes] if changes else [])
        ]
    except StoppedError:
        raise
    except CorewalkError:
        # In the full graph, large weights can close a loop too tightly to be solved.
        return None
    found = (Found(weights, score - scores[0]) for weights, score in zip(changes, scores[1:], strict=True))
    return max(found, key=lambda each: each.gain, default=None)


def _mending(aim: Aim, cases: Sequence[Case], progress: Listener) -> Iterator[dict[str, float]]:
    """New weights that mend the error, each further from the present weights than the last."""
    model, document, game = aim.resolution.model, aim.resolution.document, aim.game()
    factor = linalg.cholesky(_curvature(model, cases), lower=True)
    # The search runs in the coordinates z = factorᵀ Δ, in which the disturbance is just ½‖z‖².
    change_at = partial(linalg.solve_triangular, factor, lower=True, trans=1, check_finite=False)

    def loss(z: FloatArray, game: Game) -> tuple[float, FloatArray]:
        value, gradient = _log_reward(model, game, change_at(z))
        return float(z @ z) / 2 - value, z - change_at(gradient, trans=0)

    z, walkers, roots = np.zeros(len(factor)), np.zeros(game.pairs.size), aim.resolution.roots
    is_mended = False
    for done in range(_ROUNDS):
        progress(done / _ROUNDS)
        # A game's label is the wanted root. Once the error is mended, all of its walkers press further.
        pressing = walkers > 0 if is_mended else (game.labels >= 0) & (game.labels != roots)
        walkers = np.where(pressing, np.maximum(_GROWTH * walkers, _FIRST_WALKERS), walkers)
        this_round = (replace(game, walkers=walkers),)
        z = optimize.minimize(
            loss, z, this_round, "L-BFGS-B", jac=True, options={"maxiter": _STEPS_A_ROUND}
        ).x
        steps = zip(model.weights.items(), change_at(z).tolist(), strict=True)
        weights = {name: old + step for (name, old), step in steps if step}
        roots = model.with_weights(weights).resolve(document).roots
        if is_mended := aim.is_met_by(roots):
            yield weights


def _log_reward(model: Model, game: Game, change: FloatArray) -> tuple[float, FloatArray]:
    features, pairs = len(model.vector), game.pairs
    stop = model.stop + change[features:].sum()
    walk = Walk.from_scores(pairs, pairs.scores(model.vector + change[:features]), stop, model.graph)
    outcome = objective_and_gradient(walk, game, np.zeros(pairs.size), "log-reward")
    return outcome.value, np.append(pairs.gradient(outcome.grad_score), outcome.grad_stop)[: len(change)]


def _curvature(model: Model, cases: Sequence[Case]) -> FloatArray:
    alike = [case.document for case in cases if case.model.features == model.features]
    starts = accumulate((len(document.mentions) for document in alike), initial=0)
    sample = [each for each, start in zip(alike, starts, strict=False) if start < _SAMPLED_MENTIONS]
    walks = [model.walk(document, {}) for document in sample]
    size = len(model.weights)
    curvature = choice_curvature([walk.pairs for walk in walks], [walk.moves for walk in walks])
    return curvature[:size, :size] + _RIDGE * np.eye(size)


def _conll_f1(cases: Sequence[Case], weights: dict[str, float], progress: Listener) -> float:
    counts = np.zeros((3, 4))
    for place, (document, model, _) in enumerate(cases):
        progress(place / len(cases))
        changed = model.with_weights({name: weights[name] for name in weights.keys() & model.weights.keys()})
        counts += metrics.conll_counts_of_roots(
            document.label_numbers, np.array(changed.resolve(document).roots)
        )
    return float(metrics.conll_f1(counts))
