import mpmath
import numpy as np
import pytest

from corewalk.core.exceptions import CorewalkError
from corewalk.core.walk import roots
from corewalk.core.walk.transitions import Walk
from tests.walk.problems import precise_probabilities, walk_of

both_graphs = pytest.mark.parametrize("graph", ["backward", "full"])


def random_walks(graph, count=60):
    """Continuous scores at several scales, and small integers, which tie."""
    rng = np.random.default_rng(0)
    for number in range(count):
        shape = (rng.integers(1, 14),) * 2
        scores = rng.integers(-1, 2, shape) if number % 2 else rng.normal(size=shape) * rng.choice([1, 5, 40])
        yield walk_of(scores, graph, stop=float(rng.integers(-1, 3)))


@both_graphs
def test_rows_sum_to_one(graph):
    for walk in random_walks(graph):
        probabilities = roots.root_probabilities(walk)
        np.testing.assert_allclose(walk.matrix.sum(axis=1) + walk.stops, 1, rtol=1e-13)
        np.testing.assert_allclose(probabilities.sum(axis=1), 1, rtol=1e-12)
        assert probabilities.min() >= 0


@both_graphs
def test_a_root_is_its_own_root_and_a_maximum_of_its_row(graph):
    for walk in random_walks(graph):
        found, probabilities = roots.decode_roots(walk), roots.root_probabilities(walk)
        assert (found[found] == found).all()
        np.testing.assert_allclose(probabilities[np.arange(walk.size), found], probabilities.max(axis=1))


@both_graphs
def test_simulated_walks_agree(graph):
    rng = np.random.default_rng(1)
    walk = walk_of(rng.normal(size=(6, 6)), graph)
    thresholds = np.cumsum(walk.matrix.toarray(), axis=1)
    places, walking = np.full(40_000, 5), np.ones(40_000, dtype=bool)
    while walking.any():
        moves = (rng.random(len(places))[:, None] > thresholds[places]).sum(axis=1)
        walking &= moves < 6
        places[walking] = moves[walking]
    np.testing.assert_allclose(np.bincount(places) / 40_000, roots.root_distribution(walk, 5), atol=0.01)


def test_tight_loops_are_exact_or_refused():
    rng = np.random.default_rng(2)
    answered = refused = 0
    for scale in [30, 100, 250, 500] * 6:
        scores = (rng.normal(size=(5, 5)) * scale).tolist()
        try:
            found = roots.root_probabilities(walk_of(scores, "full", stop=-scale / 2))
        except CorewalkError:
            refused += 1
            continue
        with mpmath.workdps(2000):
            expected = np.array(precise_probabilities(scores, "full", -scale / 2).tolist(), dtype=float)
        np.testing.assert_allclose(found, expected, atol=1e-11)
        answered += 1
    assert answered > 12
    assert refused


def test_a_loop_past_the_range_of_floats_is_refused_with_the_cause():
    with pytest.raises(CorewalkError, match="loop"):
        roots.decode_roots(walk_of([[0, 800, 0], [801, 0, 0], [1, 0, 0]], "full"))


@pytest.mark.parametrize("block", [7, 128], ids=["many blocks", "one block, inverted by halves"])
def test_blocks_and_dropped_columns_change_nothing(block, monkeypatch):
    monkeypatch.setattr("corewalk.core.pairs.BLOCK", block)
    rng = np.random.default_rng(3)
    for stop in (-2, 2, 4, 7):
        whole = walk_of(rng.normal(size=(90, 90)) * 3, "backward", stop)
        near = (whole.pairs.sources - whole.pairs.targets < 9) | (rng.random(len(whole.scores)) < 0.01)
        walk = Walk.from_scores(whole.pairs.select(near), whole.scores[near], stop, "backward")
        expected = np.linalg.inv(np.eye(90) - walk.matrix.toarray()) * walk.stops
        assert roots.decode_roots(walk).tolist() == expected.argmax(axis=1).tolist()
        np.testing.assert_allclose(roots.root_probabilities(walk), expected, atol=1e-13)
        np.testing.assert_allclose(roots.root_distribution(walk, 80), expected[80], atol=1e-13)


@both_graphs
def test_best_link_joins_the_earliest_best_earlier_mention_if_it_beats_stop(graph):
    for walk in random_walks(graph):
        expected = []
        for i in range(walk.size):
            scores = [walk.scores[walk.pairs.find(i, j)] for j in range(i)]
            expected.append(expected[np.argmax(scores)] if scores and max(scores) > walk.stop else i)
        assert roots.decode_best_link(walk).tolist() == expected


@both_graphs
def test_no_mentions(graph):
    walk = walk_of([], graph)
    assert roots.decode_roots(walk).tolist() == roots.decode_best_link(walk).tolist() == []
    assert roots.root_probabilities(walk).shape == (0, 0)
