import mpmath
import numpy as np
import pytest

from corewalk.core import limits, reference
from corewalk.core.walk import objectives, rewards
from corewalk.core.walk.log_rewards import log_reach_gradient
from corewalk.core.walk.objectives import Game, fixed_logits, objective_and_gradient
from tests.support import pairs_from_matrices
from tests.walk.problems import outcome_at, precise_probabilities, random_game, walk_of


def with_few_walkers(game, rng):
    ends = rng.random(game.pairs.size) < 0.3
    ends[game.firsts] = True
    return Game(game.pairs, game.labels, rng.integers(3, size=game.pairs.size).astype(float), ends)


@pytest.mark.parametrize("graph", ["backward", "full"])
def test_antecedent_and_a_game_of_few_walkers_match_the_plain_equations(graph):
    rng = np.random.default_rng(1)
    for _ in range(10):
        scores, labels = rng.normal(size=(7, 7)), rng.integers(3, size=7)
        walk = walk_of(scores, graph, stop=0.3)
        moves = np.exp(scores) * (np.tri(7, k=-1) if graph == "backward" else 1 - np.eye(7))
        totals = np.exp(0.3) + moves.sum(axis=1)
        Q, stops = moves / totals[:, None], np.exp(0.3) / totals
        whole = Game(walk.pairs, labels)
        ranking = objective_and_gradient(walk, whole, np.zeros(7), "antecedent").value
        assert ranking == pytest.approx(np.log(reference.antecedent_chances(Q, stops, labels)).sum())

        few = with_few_walkers(whole, rng)
        ending = (np.linalg.inv(np.eye(7) - Q) * stops * few.ends * (labels[:, None] == labels)).sum(axis=1)
        value = objective_and_gradient(walk, few, np.zeros(7), "log-reward").value
        assert value == pytest.approx(few.walkers @ np.log(ending))


@pytest.mark.parametrize("route", ["quick", "logarithms", "long document"])
@pytest.mark.parametrize("objective", ["reward", "log-reward", "antecedent"])
@pytest.mark.parametrize("graph", ["backward", "full"])
def test_gradients_agree_with_finite_differences(graph, objective, route, monkeypatch):
    if route == "logarithms":
        monkeypatch.setattr(objectives, "quick_rewards", lambda *_: None)
    if route == "long document":
        monkeypatch.setattr(limits, "DENSE_MENTIONS", 3)
        monkeypatch.setattr(rewards, "_CELLS", 9)
    rng = np.random.default_rng(0)
    games = [random_game(rng, 9, graph, unlabelled=count) for count in (0, 2)]
    for game in [*games, with_few_walkers(games[0], rng)]:

        def at(point, game=game):
            return outcome_at(game, graph, point[:3], point[3], point[4:], objective)

        point = rng.normal(size=13)
        outcome = at(point)
        gradient = [*game.pairs.gradient(outcome.grad_score), outcome.grad_stop, *outcome.grad_logit]
        differences = [(at(point + step).value - at(point - step).value) / 2e-6 for step in np.eye(13) * 1e-6]
        np.testing.assert_allclose(gradient, differences, atol=1e-7)


def test_a_reward_that_underflows_in_a_long_chain_stays_finite():
    size = 40
    scores = np.where(np.eye(size, k=-1) == 1, -30.0, -5000.0)
    walk = walk_of(scores, "backward")
    game = Game(walk.pairs, np.zeros(size, dtype=int))
    outcome = objective_and_gradient(walk, game, fixed_logits(game, game.firsts), "log-reward")
    moves = size * (size - 1) / 2
    assert outcome.value == pytest.approx(-30 * moves)
    assert outcome.grad_stop == pytest.approx(-moves)


def test_a_later_root_cannot_be_reached_in_the_backward_graph():
    walk = walk_of(np.zeros((3, 3)), "backward")
    game = Game(walk.pairs, np.zeros(3, dtype=int))
    assert (
        objective_and_gradient(walk, game, fixed_logits(game, np.array([1])), "log-reward").value == -np.inf
    )
    assert objective_and_gradient(
        walk, game, fixed_logits(game, np.array([1])), "reward"
    ).value == pytest.approx(1 / 2 + 1 / 6)
    assert log_reach_gradient(walk, 0, 1)[0] == -np.inf


@pytest.mark.parametrize("scale", [1, 8, 15, 60, 400])
def test_the_gradient_is_exact_however_closed_the_loops(scale):
    scores = np.random.default_rng(scale).normal(size=(4, 4)) * scale + scale
    walk = walk_of(scores, "full")
    game = Game(walk.pairs, np.array([0, 1, 0, 1]))

    def precise(stop, cells):
        probabilities = precise_probabilities(scores.tolist(), "full", stop)
        return sum(mpmath.log(probabilities[cell]) for cell in cells)

    outcome = objective_and_gradient(walk, game, fixed_logits(game, game.firsts), "log-reward")
    value, _, grad_stop = log_reach_gradient(walk, 3, 2)
    with mpmath.workdps(1500):
        step = mpmath.mpf(10) ** -20
        for cells, found in [
            ([(0, 0), (1, 1), (2, 0), (3, 1)], (outcome.value, outcome.grad_stop)),
            ([(3, 2)], (value, grad_stop)),
        ]:
            slope = (precise(step, cells) - precise(0, cells)) / step
            assert found == pytest.approx((float(precise(0, cells)), float(slope)), abs=1e-8)


def test_unlabelled_mentions_count_as_if_they_were_not_there():
    rng = np.random.default_rng(1)
    scores, labels = rng.normal(size=(6, 6)), np.array([0, -1, 0, 1, -1, 1])
    kept = labels >= 0
    values = []
    for own_scores, own_labels in [(scores, labels), (scores[kept][:, kept], labels[kept])]:
        pairs = pairs_from_matrices({"score": own_scores}, len(own_labels), "full")
        game = Game(pairs.among_labelled(own_labels), own_labels)
        values.append(outcome_at(game, "full", np.ones(1), 0.3, np.zeros(len(own_labels)), "reward").value)
    assert values[0] == pytest.approx(values[1])
