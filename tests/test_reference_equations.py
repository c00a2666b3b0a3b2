"""`core/reference.py` matches the stored values, and the tuned code matches it."""

import json

import numpy as np
import pytest

from corewalk.core import reference as plain
from corewalk.core.max_antecedent.landscape import Landscape
from corewalk.core.walk import roots
from corewalk.core.walk.objectives import Game, objective_and_gradient
from corewalk.core.walk.transitions import Walk
from tests.max_antecedent import problems
from tests.support import REFERENCE, pairs_from_matrices


def random_problem(seed, size=8):
    rng = np.random.default_rng(seed)
    labels = np.unique(rng.integers(3, size=size), return_inverse=True)[1]
    return rng, rng.normal(size=(size, size, 3)), rng.normal(size=3), labels


@pytest.mark.parametrize("graph", ["backward", "full"])
@pytest.mark.parametrize("seed", range(5))
def test_the_walk_model(seed, graph):
    rng, f, w, labels = random_problem(seed)
    stop, logits = rng.normal(), rng.normal(size=len(labels))
    moves, stops = plain.transitions(plain.scores(f, w), stop, graph)
    chances = plain.root_probabilities(moves, stops)
    rewards = plain.rewards(chances, plain.root_shares(logits, labels), labels)
    if graph == "backward":
        assert plain.root_probabilities_backward(moves, stops) == pytest.approx(chances)

    pairs = pairs_from_matrices({str(k): f[..., k] for k in range(len(w))}, len(labels), graph)
    walk = Walk.from_scores(pairs, pairs.scores(w), stop, graph)
    assert walk.matrix.toarray() == pytest.approx(moves)
    assert roots.root_probabilities(walk) == pytest.approx(chances)
    assert roots.decode_roots(walk).tolist() == plain.roots(chances).tolist()
    for objective, expected in (("reward", rewards.sum()), ("log-reward", np.log(rewards).sum())):
        assert objective_and_gradient(walk, Game(pairs, labels), logits, objective).value == pytest.approx(
            expected
        )


@pytest.mark.parametrize("seed", range(5))
def test_the_max_antecedent_model(seed):
    rng, f, w, labels = random_problem(seed)
    problem, direction = problems.build([(f.transpose(2, 0, 1), labels)], 0.3), rng.normal(size=len(w))
    value, gradient = problem.value_and_gradient(w)[:2]
    assert value == pytest.approx(plain.log_likelihood(plain.scores(f, w), labels) - plain.penalty(w, 0.3))
    assert gradient == pytest.approx(plain.log_likelihood_gradient(f, w, labels) - 0.3 * w)
    partition = Landscape.of(problem).partition
    alpha_star, _ = partition.next_region(w, direction, partition.winners_at(w))
    assert alpha_star == pytest.approx(plain.alpha_star(f, w, direction, labels))


@pytest.mark.parametrize("name", problems.NAMES)
def test_the_stored_values_of_the_max_antecedent_model(name):
    _, expected, w = problems.reference(name)
    given = json.loads((REFERENCE / "max-antecedent" / f"{name}.json").read_text())
    f, labels = np.dstack(list(given["pair_features"].values())).astype(float), np.array(given["labels"])
    value = plain.log_likelihood(plain.scores(f, w), labels) - plain.penalty(w, expected["l2"])
    gradient = plain.log_likelihood_gradient(f, w, labels) - expected["l2"] * w
    assert value == pytest.approx(expected["objective"], abs=1e-9)
    assert plain.alpha_star(f, w, gradient, labels) == pytest.approx(expected["alpha_star"], abs=1e-9)
