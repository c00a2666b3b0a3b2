"""The folded chain and the slopes, against dense algebra, simulation and finite differences."""

from dataclasses import replace

import numpy as np
import pytest

import corewalk
from corewalk.app.workspace.samples import samples
from corewalk.core.exceptions import CorewalkError
from corewalk.core.pairs import GRAPHS
from corewalk.core.walk.folding import fold, visits_within
from corewalk.core.walk.roots import root_probabilities
from corewalk.core.walk.slopes import slopes_of_ending
from corewalk.core.walk.transitions import Walk
from corewalk.core.walk.walkers import release
from corewalk.features.feature_set import FeatureSet
from tests.support import reference


def news(graph):
    return corewalk.load_model("basic", graph=graph).resolve(samples()["news"].document).walk


@pytest.mark.parametrize("block", [2, 128])
@pytest.mark.parametrize("graph", GRAPHS)
def test_the_folded_chain_has_the_visits_and_flows_of_the_real_one(graph, block, monkeypatch):
    monkeypatch.setattr("corewalk.core.pairs.BLOCK", block)
    walk, random = news(graph), np.random.default_rng(0)
    # A copy, as the cached pairs keep their blocks.
    walk = replace(walk, pairs=replace(walk.pairs))
    assert (len(walk.pairs.blocks) > 1) == (block == 2)
    clusters = random.integers(2, size=walk.size)
    members = np.flatnonzero(clusters == 0)
    groups = np.array_split(random.permutation(members), 5)
    moves = walk.matrix.toarray()
    visits = np.zeros(walk.size)
    visits[members] = np.linalg.inv(np.eye(len(members)) - moves[np.ix_(members, members)]).sum(axis=0)
    assert visits_within(walk, clusters)[members] == pytest.approx(visits[members], rel=1e-10)

    folded = fold(walk, groups, visits).toarray()
    assert folded.sum(axis=1) == pytest.approx(1, abs=1e-12)
    folded_visits = [len(group) for group in groups] @ np.linalg.inv(np.eye(5) - folded[:, :5])
    assert folded_visits == pytest.approx([visits[group].sum() for group in groups], rel=1e-10)
    exits = np.column_stack(
        [*(moves[:, group].sum(axis=1) for group in groups), walk.stops, moves @ clusters]
    )
    flows = np.array([visits[group] @ exits[group] for group in groups])
    assert folded_visits[:, None] * folded == pytest.approx(flows, rel=1e-10)


def test_a_nearly_closed_loop_folds_exactly():
    document = reference("walk/closed-loop-40")
    model = corewalk.Model.zeros("walk", FeatureSet.given(document.pair_features), "full")
    walk = model.with_weights(score=1).resolve(document).walk
    visits = visits_within(walk, np.zeros(walk.size, dtype=int))
    assert visits.max() > 1e15
    # Every walker stops once.
    assert visits @ walk.stops == pytest.approx(walk.size, rel=1e-12)
    with pytest.raises(CorewalkError, match="still in a loop"):
        release(walk, int(visits.argmax()), 1)


@pytest.mark.parametrize("graph", GRAPHS)
def test_slopes_agree_with_finite_differences(graph):
    walk, random = news(graph), np.random.default_rng(1)
    starts, direction = random.random(walk.size), random.normal(size=len(walk.scores))

    def ending(by_score, by_stop):
        moved = Walk.from_scores(walk.pairs, walk.scores + by_score * direction, walk.stop + by_stop, graph)
        return starts @ root_probabilities(moved)[:, 5]

    grad_score, grad_stop = slopes_of_ending(walk, starts, 5)
    assert grad_score @ direction == pytest.approx((ending(1e-6, 0) - ending(-1e-6, 0)) / 2e-6, rel=1e-6)
    assert grad_stop == pytest.approx((ending(0, 1e-6) - ending(0, -1e-6)) / 2e-6, rel=1e-6)
