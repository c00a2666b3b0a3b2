"""The names-first graph against the plain equations, for both models."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corewalk.core import reference as plain
from corewalk.core.max_antecedent.likelihood import Problem
from corewalk.core.pairs import names_first
from corewalk.core.penalty import Penalty
from corewalk.core.walk import roots, screening, sweep
from corewalk.core.walk.log_rewards import log_rewards
from corewalk.core.walk.objectives import Game, fixed_logits, log_root_shares, objective_and_gradient
from corewalk.core.walk.transitions import Walk
from tests.support import pairs_from_matrices

GRAPH = "names-first"


def problem(seed, size=9):
    rng = np.random.default_rng(seed)
    labels = np.unique(rng.integers(3, size=size), return_inverse=True)[1]
    f, is_name = rng.normal(size=(size, size, 3)), rng.random(size) < 0.4
    return rng, f, rng.normal(size=3), labels, is_name, pairs_of(f, is_name)


def pairs_of(f, is_name):
    matrices = {str(k): f[..., k] for k in range(f.shape[2])}
    return pairs_from_matrices(matrices, len(is_name), GRAPH, names_first(is_name))


def test_a_name_moves_only_to_an_earlier_name_and_another_mention_to_any_name():
    pairs = pairs_of(np.ones((4, 4, 1)), np.array([False, True, False, True]))
    moves = set(zip(pairs.sources.tolist(), pairs.targets.tolist(), strict=True))
    assert moves == {(0, 1), (0, 3), (2, 0), (2, 1), (2, 3), (3, 1)}


@pytest.mark.parametrize("block", [1, 128])
@pytest.mark.parametrize("seed", range(6))
def test_the_walk_model(seed, block, monkeypatch):
    monkeypatch.setattr("corewalk.core.pairs.BLOCK", block)
    rng, f, w, labels, is_name, pairs = problem(seed)
    stop, logits = rng.normal(), rng.normal(size=len(labels))

    def plain_rewards(weights):
        chances = plain.root_probabilities(*plain.transitions(plain.scores(f, weights), stop, GRAPH, is_name))
        return chances, plain.rewards(chances, plain.root_shares(logits, labels), labels)

    chances, rewards = plain_rewards(w)
    walk, game = Walk.from_scores(pairs, pairs.scores(w), stop, GRAPH), Game(pairs, labels)
    assert roots.root_probabilities(walk) == pytest.approx(chances)
    assert roots.root_distribution(walk, 0) == pytest.approx(chances[0])
    found = roots.decode_roots(walk)
    assert found.tolist() == plain.roots(chances).tolist()
    assert roots.chances_of(walk, found) == pytest.approx(chances.max(axis=1))
    for objective, of in (("reward", lambda each: each), ("log-reward", np.log)):
        outcome = objective_and_gradient(walk, game, logits, objective)
        steps = 1e-6 * np.eye(3)
        slopes = [(of(plain_rewards(w + h)[1]) - of(plain_rewards(w - h)[1])).sum() / 2e-6 for h in steps]
        assert outcome.value == pytest.approx(of(rewards).sum())
        assert pairs.gradient(outcome.grad_score) == pytest.approx(slopes, abs=1e-6)
    in_logs = log_rewards(walk, game, log_root_shares(labels, logits), True)
    assert in_logs.logs == pytest.approx(np.log(rewards))
    assert walk.through_softmax(in_logs.grad_log_move, in_logs.grad_log_stop)[0] == pytest.approx(
        outcome.grad_score
    )


@pytest.mark.parametrize("seed", range(6))
def test_a_clusters_first_root_is_its_first_name_which_every_member_can_reach(seed):
    _, _, w, labels, is_name, pairs = problem(seed)
    game = Game(pairs, labels)
    for label, first in enumerate(game.firsts):
        members = np.flatnonzero(labels == label)
        assert first == [*members[is_name[members]], *members][0]
    walk = Walk.from_scores(pairs, pairs.scores(w), 0.0, GRAPH)
    assert np.isfinite(
        objective_and_gradient(walk, game, fixed_logits(game, game.firsts), "log-reward").value
    )


@pytest.mark.parametrize("seed", range(6))
def test_the_max_antecedent_model_takes_the_same_order(seed):
    _, f, w, labels, is_name, pairs = problem(seed)
    order = np.argsort(plain.ranks(is_name))
    f, ordered_labels = f[np.ix_(order, order)], labels[order]
    value, gradient = Problem.build([pairs], [labels], Penalty(0)).value_and_gradient(w)
    assert value == pytest.approx(plain.log_likelihood(plain.scores(f, w), ordered_labels))
    assert gradient == pytest.approx(plain.log_likelihood_gradient(f, w, ordered_labels))


def test_the_best_link_may_be_a_later_name():
    scores = np.array([[0, 2, 1], [9, 0, 9], [0, -1, 0]], dtype=float)[..., None]
    pairs = pairs_of(scores, np.array([False, True, True]))
    walk = Walk.from_scores(pairs, pairs.scores(np.ones(1)), 0.0, GRAPH)
    assert roots.decode_best_link(walk).tolist() == [1, 1, 2]


@given(st.integers(0, 10**6), st.integers(1, 12), st.sampled_from([0, 1, 5]))
def test_theorem_1_holds_ties_included(seed, size, spread):
    rng = np.random.default_rng(seed)
    is_name = rng.random(size) < 0.4
    scores = rng.integers(-1, 2, size=(size, size)) * float(spread)
    chances = plain.root_probabilities(*plain.transitions(scores, 0.0, GRAPH, is_name))
    likeliest = roots.earliest_maximum(chances)
    assert likeliest[likeliest].tolist() == likeliest.tolist()
    assert is_name[likeliest[is_name]].all()
    pairs = pairs_of(scores[..., None], is_name)
    walk = Walk.from_scores(pairs, pairs.scores(np.ones(1)), 0.0, GRAPH)
    assert roots.decode_roots(walk).tolist() == likeliest.tolist()


@pytest.mark.parametrize("stop", [-3.0, 0.0, 3.0])
@pytest.mark.parametrize("spread", [0, 1, 3])
@pytest.mark.parametrize(
    ("faint", "room", "close_calls"), [(1e-4, 150, 9), (0.05, 150, 999), (1e-4, 1, 999), (2, 9, 9)]
)
def test_bounds_prove_only_true_roots_and_the_rest_are_solved(
    stop, spread, faint, room, close_calls, monkeypatch
):
    """With no spread there are exact ties. Coarse bounds and a full store leave many roots to be solved."""
    monkeypatch.setattr("corewalk.core.pairs.BLOCK", 8)
    monkeypatch.setattr("corewalk.core.limits.DENSE_MENTIONS", 10)
    monkeypatch.setattr(screening, "_FAINT", faint)
    monkeypatch.setattr(screening, "_ENTRIES_OF_A_MENTION", room)
    monkeypatch.setattr(roots, "_MOST_CLOSE_CALLS", close_calls)
    rng = np.random.default_rng(0)
    pairs = pairs_of(spread * rng.normal(size=(300, 300, 1)), rng.random(300) < 0.2)
    pairs = pairs.select(np.abs(pairs.sources - pairs.targets) < 12)
    walk = Walk.from_scores(pairs, pairs.scores(np.ones(1)), stop, GRAPH)
    expected = plain.roots(plain.root_probabilities(walk.matrix.toarray(), walk.stops))
    proved = screening.proved_roots(walk, roots.TIE)
    assert proved[proved >= 0].tolist() == expected[proved >= 0].tolist()
    if spread and (faint, room) == (1e-4, 150):
        assert (proved >= 0).mean() > 0.98
    assert roots.decode_roots(walk).tolist() == expected.tolist()


@pytest.mark.parametrize("stop", [-3.0, 0.0, 3.0])
@pytest.mark.parametrize("floor", [0.02, 0.9])
def test_dropping_faint_columns_leaves_the_roots_exact(stop, floor, monkeypatch):
    """A floor of 0.9 drops columns that win, so the first attempt must be noticed and repeated."""
    monkeypatch.setattr("corewalk.core.pairs.BLOCK", 8)
    monkeypatch.setattr(sweep, "_FEW_COLUMNS", 1)
    monkeypatch.setattr(roots, "_FIRST_FLOOR", floor)
    rng = np.random.default_rng(0)
    pairs = pairs_of(3 * rng.normal(size=(300, 300, 1)), rng.random(300) < 0.2)
    pairs = pairs.select(np.abs(pairs.sources - pairs.targets) < 12)
    walk = Walk.from_scores(pairs, pairs.scores(np.ones(1)), stop, GRAPH)
    chances, floors = plain.root_probabilities(walk.matrix.toarray(), walk.stops), []
    monkeypatch.setattr(roots, "sweep", lambda *given: (floors.append(given[2]), sweep.sweep(*given))[1])
    found = roots.decode_roots(walk)
    assert found.tolist() == plain.roots(chances).tolist()
    assert (len(floors) > 1) == (floor > 0.5)
    assert roots.chances_of(walk, found) == pytest.approx(chances.max(axis=1))
