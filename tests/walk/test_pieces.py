"""A long document's rewards are solved a stretch of text at a time, and come out as those of the whole."""

import numpy as np
import pytest

from corewalk.core import limits
from corewalk.core.pairs import names_first
from corewalk.core.walk import objectives, rewards
from corewalk.core.walk.objectives import Game, log_root_shares, objective_and_gradient
from corewalk.core.walk.transitions import Walk
from tests.support import pairs_from_matrices

SIZE = 60


def long_game(rng, graph):
    """Near links and a few far ones; small clusters, one that runs through the text, and a gap."""
    order = names_first(rng.random(SIZE) < 0.3) if graph == "names-first" else None
    pairs = pairs_from_matrices({"score": rng.normal(size=(SIZE, SIZE))}, SIZE, graph, order)
    labels = (np.arange(SIZE) + rng.integers(5, size=SIZE)) // 3 + 1
    labels[::13], labels[20] = 0, -1
    near = np.abs(pairs.sources - pairs.targets) < 4
    kept = near | (labels[pairs.sources] == labels[pairs.targets]) | (rng.random(len(near)) < 0.005)
    return Game(pairs.select(kept).among_labelled(labels), labels)


@pytest.mark.parametrize("in_logarithms", [False, True])
@pytest.mark.parametrize("objective", ["reward", "log-reward"])
@pytest.mark.parametrize("graph", ["backward", "names-first"])
def test_the_pieces_give_the_plain_rewards_and_the_whole_gradient(
    monkeypatch, graph, objective, in_logarithms
):
    monkeypatch.setattr("corewalk.core.pairs.BLOCK", 7)
    monkeypatch.setattr(rewards, "_SHORTEST_SPAN", 4)
    for seed in range(5):
        rng = np.random.default_rng(seed)
        game, logits = long_game(rng, graph), rng.normal(size=SIZE)
        walk = Walk.from_scores(game.pairs, game.pairs.scores(np.ones(1)), -1.0, graph)
        whole = objective_and_gradient(walk, game, logits, objective)
        with monkeypatch.context() as patch:
            patch.setattr(limits, "DENSE_MENTIONS", 15)
            if in_logarithms:
                patch.setattr(objectives, "quick_rewards", lambda *_: None)
            pieced = objective_and_gradient(walk, game, logits, objective)
        assert min(len(stretch.mentions) for stretch, _ in game.pieces) < SIZE / 2

        chances = np.linalg.inv(np.eye(SIZE) - walk.matrix.toarray()) * walk.stops
        shares = np.exp(log_root_shares(game.labels, logits))
        plain = (chances * (game.labels[:, None] == game.labels)) @ shares
        np.testing.assert_allclose(np.exp(pieced.log_rewards)[game.labelled], plain[game.labelled])
        for part in ("value", "grad_score", "grad_stop", "grad_logit"):
            np.testing.assert_allclose(getattr(pieced, part), getattr(whole, part), atol=1e-10)


def test_a_link_to_a_far_name_does_not_stretch_the_other_clusters_pieces(monkeypatch):
    monkeypatch.setattr(rewards, "_SHORTEST_SPAN", 4)
    pairs = pairs_from_matrices({}, SIZE, "names-first", names_first(np.arange(SIZE) == SIZE - 1))
    kept = (np.abs(pairs.sources - pairs.targets) < 3) | (pairs.targets == SIZE - 1)
    pieces = Game(pairs.select(kept), np.arange(SIZE) // 3).pieces
    assert sorted(len(stretch.mentions) for stretch, _ in pieces)[-2] <= 6
