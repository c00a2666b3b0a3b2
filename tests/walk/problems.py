"""Small walk problems, and answers worked out in ways that share nothing with the product."""

import mpmath
import numpy as np

from corewalk.core.walk.objectives import Game, objective_and_gradient
from corewalk.core.walk.transitions import Walk
from tests.support import pairs_from_matrices


def walk_of(scores, graph, stop=0.0):
    pairs = pairs_from_matrices({"score": np.array(scores, dtype=float)}, len(scores), graph)
    return Walk.from_scores(pairs, pairs.scores(np.ones(1)), stop, graph)


def random_game(rng, size, graph, features=3, unlabelled=0):
    matrices = {f"f{k}": rng.normal(size=(size, size)) for k in range(features)}
    labels = rng.integers(max(1, size // 2), size=size)
    labels[rng.choice(size, unlabelled, replace=False)] = -1
    return Game(pairs_from_matrices(matrices, size, graph).among_labelled(labels), labels)


def outcome_at(game, graph, weights, stop, logits, objective):
    walk = Walk.from_scores(game.pairs, game.pairs.scores(weights), stop, graph)
    return objective_and_gradient(walk, game, logits, objective)


def precise_probabilities(scores, graph, stop=0):
    """P by inverting I − Q with as many digits as the caller has set."""
    size = len(scores)
    system, stops = mpmath.eye(size), mpmath.zeros(size)
    for i in range(size):
        others = [j for j in range(i if graph == "backward" else size) if j != i]
        total = mpmath.exp(stop) + sum(mpmath.exp(scores[i][j]) for j in others)
        stops[i, i] = mpmath.exp(stop) / total
        for j in others:
            system[i, j] = -mpmath.exp(scores[i][j]) / total
    return system**-1 * stops
