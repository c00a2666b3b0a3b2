import json
from itertools import pairwise, product

import numpy as np
import pytest

import corewalk
from corewalk.core.exceptions import CorewalkError
from corewalk.debugging import explain
from tests.debugging.problems import VARIANTS, model_of, pair_document, plain_walk, random_problem
from tests.support import REFERENCE, SAMPLES


@pytest.fixture(params=[(seed, *variant) for seed in range(3) for variant in VARIANTS], ids=str)
def problem(request):
    return random_problem(*request.param, size=5)


def test_root_runner_up_and_endings_are_those_of_p(problem):
    document, model = problem
    row, why = plain_walk(*problem)[2][4], explain(document, 4, model)
    assert [why.runner_up, why.root] == np.argsort(row)[-2:].tolist()
    assert why.probability == pytest.approx(row.max())
    for endings in (why.gold_endings, why.predicted_endings):
        assert [e.probability for e in endings] == pytest.approx(
            [row[list(e.members)].sum() for e in endings]
        )
        assert sum(ending.probability for ending in endings) == pytest.approx(1)


def test_contributions_sum_to_the_score_and_the_softmax_adds_up(problem):
    document, model = problem
    moves, why = plain_walk(*problem)[0], explain(document, 3, model)
    assert [link.target for link in why.links] == np.argsort(-moves[3])[: np.count_nonzero(moves[3])].tolist()
    for link in why.links:
        values = {name: matrix[3, link.target] for name, matrix in document.pair_features.items()}
        assert link.contributions == pytest.approx({n: model.weights[n] * f for n, f in values.items() if f})
        assert sum(link.contributions.values()) == pytest.approx(link.score)
        assert [link.probability, np.exp(link.score - link.log_total)] == pytest.approx(
            [moves[3, link.target]] * 2
        )
    assert why.stop_probability + sum(link.probability for link in why.links) == pytest.approx(1)


def test_paths_are_the_likeliest_of_all_walks_in_order(problem):
    document, model = problem
    (moves, stops, probabilities), why = plain_walk(*problem), explain(document, 4, model)

    def chance(walk):
        return np.prod([moves[step] for step in pairwise(walk)]) * stops[walk[-1]]

    for root in range(5):
        paths = why.paths_to(root, 3)
        walks = [(4, *rest) for length in range(6) for rest in product(range(5), repeat=length)]
        walks = {walk for walk in walks if walk[-1] == root} | {path.mentions for path in paths}
        best = sorted(filter(None, map(chance, walks)), reverse=True)[:3]
        assert [path.probability for path in paths] == pytest.approx(best)
        assert [chance(path.mentions) for path in paths] == pytest.approx(best)
        assert len({path.mentions for path in paths}) == len(paths)
        assert why.coverage(paths) == pytest.approx(sum(best) / probabilities[4, root])


def test_leaks_are_where_simulated_walks_first_leave_the_entity(problem):
    document, model = problem
    (moves, stops, _), why = plain_walk(*problem), explain(document, 4, model)
    thresholds, generator = np.column_stack([moves, stops]).cumsum(axis=1), np.random.default_rng(0)
    here, left_by = np.full(40_000, 4), np.zeros((5, 6))
    while len(here):
        there = (generator.random(len(here))[:, None] > thresholds[here]).sum(axis=1)
        stays = np.isin(there, why.right_cluster)
        np.add.at(left_by, (here[~stays], there[~stays]), 1 / 40_000)
        here = there[stays]
    largest, total = why.leaks
    assert total == pytest.approx(left_by[:, :5].sum(), abs=0.01)
    for leak in largest:
        assert leak.probability == pytest.approx(left_by[leak.source, leak.target], abs=0.01)


def test_sensitivities_are_the_finite_differences(problem):
    document, model = problem
    why = explain(document, 4, model)
    assert {each.name for each in why.sensitivities} == set(model.weights)
    for each in why.sensitivities:
        up, down = (
            plain_walk(document, model.with_weights({each.name: model.weights[each.name] + step}))[2][4]
            for step in (1e-6, -1e-6)
        )
        ratios = np.log(up[[why.root, why.runner_up]] / down[[why.root, why.runner_up]]) / 2e-6
        assert each.probability == pytest.approx((up - down)[why.root] / 2e-6, abs=1e-6)
        assert each.lead == pytest.approx(ratios[0] - ratios[1], abs=1e-5)


@pytest.mark.parametrize("name", ["closed-loop-40", "closed-loop-600"])
def test_a_nearly_closed_loop_is_explained_and_mended_exactly(name):
    (document,) = corewalk.load(REFERENCE / "walk" / f"{name}.json")
    weights = json.loads((REFERENCE / "walk" / f"{name}.expected.json").read_text())["weights"]
    model = model_of(document, graph="full", **weights)
    why = explain(document, 0, model)
    json.dumps(why.to_json(), allow_nan=False)
    assert len(why.paths) == 5
    for each in why.sensitivities:
        up, down = (
            model.with_weights({each.name: model.weights[each.name] + step})
            .resolve(document)
            .root_distribution(0)
            for step in (1e-6, -1e-6)
        )
        assert each.probability == pytest.approx((up - down)[why.root] / 2e-6, abs=1e-4)
    json.dumps(explain(document, 0, model, want_root=why.runner_up).to_json(), allow_nan=False)


def test_contributions_of_text_features_sum_to_the_score():
    (document,) = corewalk.load(SAMPLES / "news.txt")
    for link in explain(document, len(document.mentions) - 1).to_json()["links"]:
        assert sum(link["contributions"].values()) == pytest.approx(link["score"])


def test_the_max_antecedent_model_also_shows_its_own_softmax():
    document = pair_document({"a": [[0, 0, 0], [5, 0, 0], [1, 2, 0]]})
    (choice,), new = explain(document, 2, model_of(document, "max-antecedent", a=1)).choices
    assert (choice.antecedent, choice.probability, new) == pytest.approx((1, 1 - new, 1 / (1 + np.e**2)))


def test_a_models_name_is_not_a_model():
    with pytest.raises(CorewalkError, match="load_model"):
        explain(random_problem(0)[0], 1, "basic")


def test_the_first_mention_has_no_rival():
    document, model = random_problem(0)
    assert explain(document, 0, model).to_json() == {
        **{"root": 0, "probability": 1, "runner_up": None, "links": [], "stop_probability": 1},
        **{"paths": [{"mentions": [0], "probability": 1}], "sensitivities": {}},
    }


@pytest.mark.parametrize("arguments", [{"mention": 6}, {"mention": -1}, {"mention": 1, "want_root": 9}])
def test_a_mention_that_is_not_there_is_refused(arguments):
    with pytest.raises(CorewalkError, match="no mention"):
        explain(random_problem(0)[0], **arguments)
