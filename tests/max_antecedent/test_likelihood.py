"""The objective, its gradient and α*, against the reference values and the model written out naively."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from corewalk.core.exceptions import CorewalkError
from corewalk.core.max_antecedent import rows
from corewalk.core.max_antecedent.landscape import Landscape
from corewalk.core.max_antecedent.likelihood import Problem, cluster_choices
from corewalk.core.max_antecedent.search import search
from corewalk.core.penalty import Penalty
from corewalk.core.trace import Switch
from tests.max_antecedent.problems import NAMES, build, naive_objective, random_documents, reference


@pytest.mark.parametrize("name", NAMES)
def test_reference_values(name):
    problem, expected, weights = reference(name)
    value, gradient = problem.value_and_gradient(weights)
    assert value == pytest.approx(expected["objective"], abs=1e-9)
    assert gradient == pytest.approx(list(expected["gradient"].values()), abs=1e-9)

    landscape = Landscape.of(problem)
    winners = landscape.partition.winners_at(weights)
    found = zip(landscape.mentions, landscape.labels, landscape.antecedents[winners], strict=True)
    assert list(found) == [tuple(entry.values()) for entry in expected["antecedents"]]
    alpha_star, beyond = landscape.partition.next_region(weights, gradient, winners)
    assert alpha_star == pytest.approx(expected["alpha_star"], abs=1e-9)
    assert Switch(0, *expected["switch"].values()) in landscape.switches(winners, beyond)


@pytest.mark.parametrize("kind", ["continuous", "indicator"])
@pytest.mark.parametrize("size", [1, 1000])
def test_value_and_derivatives_match_the_naive_model(kind, size):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        documents, weights = random_documents(rng, kind, 3), size * rng.standard_normal(3)
        problem = build(documents, 0.3)
        value, gradient = problem.value_and_gradient(weights)
        assert value == pytest.approx(naive_objective(documents, weights, 0.3), rel=1e-12)
        nudges = 1e-6 * size * np.eye(3)
        rises = [
            naive_objective(documents, weights + h, 0.3) - naive_objective(documents, weights - h, 0.3)
            for h in nudges
        ]
        assert gradient == pytest.approx(np.array(rises) / (2e-6 * size), rel=1e-5, abs=1e-5)

        landscape = Landscape.of(problem)
        winning = landscape.partition.rows.take(landscape.partition.winners_at(weights))
        bends = [
            problem.value_and_gradient(weights - h)[1] - problem.value_and_gradient(weights + h)[1]
            for h in nudges
        ]
        curvature = landscape.curvature(winning, winning.times(weights))
        assert curvature == pytest.approx(np.array(bends) / (2e-6 * size), abs=1e-4)


@pytest.mark.parametrize("optimizer", ["lbfgs", "boundary", "region-maxima", "enumerate"])
def test_factored_features_give_the_same_result(optimizer, monkeypatch):
    problem, expected, weights = reference("indicators")
    (pairs,) = problem.pairs
    patterns, used = np.unique(pairs.usage.toarray(), axis=0, return_inverse=True)
    factored = replace(
        pairs,
        usage=sparse.csr_array(np.eye(len(patterns))[used.ravel()]),
        patterns=sparse.csr_array(patterns),
    )
    monkeypatch.setattr(rows, "_DENSE_ENTRIES", 0)
    twice = Problem.build(
        [factored, pairs], [np.array([0, 1, 0, 1, 0, 0, 1, 0])] * 2, Penalty(2 * expected["l2"])
    )
    best = search(twice, optimizer=optimizer, start=weights).best
    assert best.objective == pytest.approx(
        2 * expected["global_maximum"], abs=1e-3 if optimizer == "lbfgs" else 1e-6
    )


def test_cluster_choices_are_the_terms_of_the_likelihood():
    problem, expected, weights = reference("ridge")
    (pairs,), labels = problem.pairs, np.array([0, 1, 0, 0, 1, 0, 0, 2])
    total = -0.05 * weights @ weights
    for mention, label in enumerate(labels):
        choices, new = cluster_choices(pairs, pairs.scores(weights), labels, mention)
        assert sum(choice.probability for choice in choices) + new == pytest.approx(1)
        assert {(c.label, c.antecedent) for c in choices} == {
            (entry["label"], entry["antecedent"])
            for entry in expected["antecedents"]
            if entry["mention"] == mention
        }
        total += np.log(next((choice.probability for choice in choices if choice.label == label), new))
    assert total == pytest.approx(expected["objective"], abs=1e-9)


def test_a_mention_cut_off_from_its_cluster_is_refused():
    (pairs,) = build([(np.ones((1, 3, 3)), [0, 1, 0])], Penalty(1)).pairs
    with pytest.raises(CorewalkError, match="mention 2 has no candidate in its own cluster"):
        Problem.build([pairs.select(pairs.sources - pairs.targets == 1)], [np.array([0, 1, 0])], Penalty(1))
