import json

import numpy as np
import pytest

from corewalk.core.walk import objectives, roots
from corewalk.core.walk.objectives import Game, fixed_logits, objective_and_gradient
from corewalk.core.walk.transitions import Walk
from tests.support import REFERENCE, pairs_from_matrices

NAMES = sorted(path.name.split(".")[0] for path in (REFERENCE / "walk").glob("*.expected.json"))


@pytest.fixture(params=[(name, graph) for name in NAMES for graph in ("backward", "full")], ids=str)
def case(request):
    name, graph = request.param
    document = json.loads((REFERENCE / "walk" / f"{name}.json").read_text())
    expected = json.loads((REFERENCE / "walk" / f"{name}.expected.json").read_text())
    pairs = pairs_from_matrices(document["pair_features"], len(document["mentions"]), graph)
    weights = np.array([expected["weights"][feature] for feature in pairs.names])
    walk = Walk.from_scores(pairs, pairs.scores(weights), expected["weights"]["stop"], graph)
    return walk, Game(pairs, np.array(document["labels"])), expected[graph], expected.get("root_logits")


def test_probabilities_and_roots(case):
    walk, _, expected, _ = case
    np.testing.assert_allclose(walk.matrix.toarray(), expected["transitions"], rtol=1e-9)
    np.testing.assert_allclose(walk.stops, expected["stops"], rtol=1e-9)
    np.testing.assert_allclose(roots.root_probabilities(walk), expected["root_probabilities"], rtol=1e-9)
    for mention, row in enumerate(expected["root_probabilities"]):
        np.testing.assert_allclose(roots.root_distribution(walk, mention), row, rtol=1e-9)
    assert roots.decode_roots(walk).tolist() == expected["roots"]


@pytest.mark.parametrize("route", ["chosen", "logarithms"])
def test_objectives_and_gradients(case, route, monkeypatch):
    walk, game, expected, logits = case
    if route == "logarithms":
        monkeypatch.setattr(objectives, "quick_rewards", lambda *_: None)
    keys = [key for key in expected if "/" in key]
    assert keys
    for key in keys:
        objective, kind = key.split("/")
        own = np.array(logits) if kind == "relaxed" else fixed_logits(game, game.firsts)
        outcome = objective_and_gradient(walk, game, own, objective)
        gradient = dict(zip(game.pairs.names, game.pairs.gradient(outcome.grad_score), strict=True))
        assert outcome.value == pytest.approx(expected[key]["value"], abs=1e-9)
        assert gradient | {"stop": outcome.grad_stop} == pytest.approx(
            expected[key]["weight_gradient"], abs=1e-7
        )
        if kind == "relaxed":
            np.testing.assert_allclose(outcome.grad_logit, expected[key]["root_logit_gradient"], atol=1e-7)
