"""What a student needs to follow a run: f(i,j) as an array, and each step's direction and winners."""

import json
from itertools import pairwise

import numpy as np
import pytest

import corewalk
from corewalk import CorewalkError
from corewalk.core import limits, reference
from tests.support import sample


def lines_of(fit, document):
    """For each step that follows a line: w, d, the winners before it, and its α*."""
    for before, step in pairwise(json.loads(json.dumps(fit.to_json(detail=True)))["trace"]):
        if step["direction"] is not None:
            best = [{} for _ in document.mentions]
            for name, i, j in before["antecedents"]:
                assert name == document.name
                best[i][document.label_numbers[j]] = j
            w, d = (
                np.array([each[name] for name in fit.names])
                for each in (before["weights"], step["direction"])
            )
            yield w, d, best, np.inf if step["alpha_star"] is None else step["alpha_star"]


@pytest.mark.parametrize("optimizer", ["boundary", "overshoot", "region-maxima"])
@pytest.mark.parametrize("name", ["dialogue", "narrator"])
def test_eq_14_with_the_listed_winners_gives_every_steps_alpha_star(name, optimizer):
    document = sample(name)
    fit = corewalk.train(document, model="max-antecedent", optimizer=optimizer, max_steps=40)
    f, labels = fit.model.pair_features(document), document.label_numbers
    lines = list(lines_of(fit, document))
    assert len(lines) > 1
    for w, d, best, alpha_star in lines:
        assert reference.alpha_star(f, w, d, labels, best) == pytest.approx(alpha_star, abs=1e-9)
        assert [each.keys() for each in best] == [
            each.keys() for each in reference.best_antecedents(f @ w, labels)
        ]
        assert reference.local_log_likelihood(f @ w, labels, best) == pytest.approx(
            reference.log_likelihood(f @ w, labels)
        )


def test_on_a_boundary_eq_14_alone_takes_the_region_that_the_direction_enters():
    document = sample("dialogue")
    fit = corewalk.train(document, model="max-antecedent", optimizer="boundary")
    f = fit.model.pair_features(document)
    for w, d, _, alpha_star in lines_of(fit, document):
        assert reference.alpha_star(f, w, d, document.label_numbers) == pytest.approx(alpha_star)


def test_only_an_exact_optimizer_has_details_and_only_when_asked(monkeypatch):
    document = sample("chain")
    for options in {}, {"model": "max-antecedent"}:
        fit = corewalk.train(document, **options)
        assert fit.to_json(detail=True) == fit.to_json()
    fit = corewalk.train(document, model="max-antecedent", optimizer="boundary")
    assert "direction" not in fit.to_json()["trace"][1]
    monkeypatch.setattr(limits, "LISTED_ANTECEDENTS", 10)
    with pytest.raises(CorewalkError, match="past the limit of 10 "):
        fit.to_json(detail=True)


@pytest.mark.parametrize(
    ("name", "graph"), [("basic", "backward"), ("basic", "full"), ("rich", "names-first")]
)
def test_the_array_of_features_gives_the_models_transitions(name, graph):
    document, model = sample("pronoun-first"), corewalk.load_model(name, graph=graph)
    f, resolution = model.pair_features(document), model.resolve(document)
    is_move = resolution.transitions > 0
    assert f.shape == (*is_move.shape, len(model.features.names))
    assert not f[~is_move].any()
    moves = np.exp(f @ [model.weights[name] for name in model.features.names]) * is_move
    assert moves / (moves.sum(axis=1, keepdims=True) + np.exp(model.stop)) == pytest.approx(
        resolution.transitions
    )


@pytest.mark.parametrize(("name", "size"), [("basic", 601), ("rich", 400)])
def test_too_large_an_array_is_refused(name, size):
    document = corewalk.Document.from_tokens(["Ada"] * size, [(k, k) for k in range(size)])
    with pytest.raises(CorewalkError, match=rf"takes up to \d+ mentions, and this document has {size}"):
        corewalk.load_model(name).pair_features(document)


@pytest.mark.filterwarnings("error")
def test_a_direction_of_zero_meets_no_boundary():
    document, model = sample("chain"), corewalk.load_model("basic")
    f, w = model.pair_features(document), model.vector
    assert reference.alpha_star(f, w, 0 * w, document.label_numbers) == np.inf
