import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize

import corewalk
from corewalk import CorewalkError, CorewalkWarning
from corewalk.core import limits
from corewalk.regions.example import example_fit
from tests.support import SAMPLES, reference, sample


@pytest.fixture(scope="module")
def samples():
    return corewalk.load(SAMPLES)


def plain_objective(document, graph, objective, l2):
    """The objective from the dense definitions, with first roots."""
    matrices = np.array(list(document.pair_features.values()))
    size = matrices.shape[1]
    allowed = np.tri(size, k=-1) if graph == "backward" else 1 - np.eye(size)
    roots = [document.gold_groups[label][0] for label in document.label_numbers]

    def value(point):
        moves = np.exp(np.tensordot(point[:-1], matrices, 1)) * allowed
        totals = moves.sum(axis=1) + np.exp(point[-1])
        ends = np.linalg.inv(np.eye(size) - moves / totals[:, None]) * np.exp(point[-1]) / totals
        rewards = ends[np.arange(size), roots]
        return (
            np.sum(rewards if objective == "reward" else np.log(rewards)) - l2 / 2 * point[:-1] @ point[:-1]
        )

    return value


@pytest.mark.parametrize("objective", ["log-reward", "reward"])
@pytest.mark.parametrize("graph", ["backward", "full"])
def test_training_ends_where_another_optimizer_finds_nothing_higher(graph, objective):
    document = reference("max-antecedent/one-peak")
    fit = corewalk.train(document, graph=graph, objective=objective, roots="first", l2=0.1)
    value, point = plain_objective(document, graph, objective, 0.1), np.array([*fit.model.weights.values()])
    assert fit.converged
    assert fit.objective == pytest.approx(value(point), abs=1e-9)
    assert -optimize.minimize(lambda w: -value(w), point, method="Nelder-Mead").fun < fit.objective + 1e-6


def test_stages_each_climb_and_the_second_starts_from_the_first(samples):
    fit = corewalk.train(samples)
    stages = {stage: [s for s in fit.trace if s.stage == stage] for stage in (s.stage for s in fit.trace)}
    first, second = stages.values()
    assert list(stages) == ["log-reward, first roots", "log-reward, learned roots"]
    assert all(np.all(np.diff([step.objective for step in steps]) > 0) for steps in (first, second))
    assert not first[0].weights.any()
    assert (second[0].weights == first[-1].weights).all()
    members = fit.documents[0].gold_groups[0]
    head_start = np.exp(2) * len(members)
    assert fit.root_shares(0, len(first))[members[0]] == pytest.approx(
        head_start / (head_start + len(members) - 1)
    )
    assert fit.root_shares(0)[members].sum() == pytest.approx(1)
    assert corewalk.score(samples, [fit.model.resolve(document) for document in samples])["conll_f1"] > 0.8


def test_a_spent_budget_is_not_convergence(samples):
    fit = corewalk.train(samples, max_steps=6)
    assert (fit.stop_reason, fit.converged) == ("budget", False)
    assert (len(fit.trace), fit.to_json()["restarts"][0]["steps"]) == (6 + 2, 6)


@pytest.mark.parametrize("model", ["walk", "max-antecedent"])
def test_a_callback_stops_the_run_at_its_best_point(samples, model):
    heard = []
    fit = corewalk.train(
        samples, model=model, restarts=3, callback=lambda s: heard.append(s) or len(heard) > 4
    )
    assert fit.stop_reason == "stopped"
    assert fit.objective == max(step.objective for step in heard)
    assert list(fit.model.weights.values()) == heard[-1].weights.tolist()


@pytest.mark.parametrize("options", [{"roots": "first"}, {}, {"graph": "full"}, {"model": "max-antecedent"}])
def test_separable_data_without_a_penalty_is_unbounded(options):
    with pytest.warns(CorewalkWarning, match="without bound"):
        assert corewalk.train(reference("walk/bush"), l2=0, **options).stop_reason == "unbounded"


def test_data_that_is_not_separable_needs_no_penalty():
    assert corewalk.train(reference("max-antecedent/ridge"), l2=0, roots="first").converged


def test_one_stage_collapses_and_says_why(samples):
    with pytest.warns(CorewalkWarning, match="collapsed into singletons.*two stages"):
        fit = corewalk.train(samples, one_stage=True, l2=20)
    assert len({step.stage for step in fit.trace}) == 1


def test_restarts_are_seeded_and_the_same_in_parallel():
    document = sample("news")
    one, two = (corewalk.train(document, restarts=3, seed=4, jobs=jobs).to_json() for jobs in (1, 2))
    assert one == two
    assert one["objective"] == max(run["objective"] for run in one["restarts"])
    assert one["restarts"] != corewalk.train(document, restarts=3, seed=5).to_json()["restarts"]


def test_start_names_some_weights_and_leaves_the_rest_at_zero():
    fit = corewalk.train(reference("walk/bush"), start={"link": -1.0}, roots="first", l2=0.1)
    assert fit.trace[0].weights.tolist() == [0, -1, 0]


def test_a_later_pin_needs_reward_or_the_full_graph():
    document = sample("pronoun-first")
    pins = {document.name: [1]}
    with pytest.raises(CorewalkError, match=r"Nora Finch.*reward objective or the full graph"):
        corewalk.train(document, pins=pins)
    assert corewalk.train(document, pins=pins, objective="reward", l2=0.1).root_shares(0)[1] == 1
    assert corewalk.train(document, pins=pins, graph="full", l2=0.01).model.resolve(document).roots[0] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"modle": "walk"}, "did you mean 'model'"),
        ({"graph": "forward"}, "backward, names-first, full"),
        ({"l2": float("nan")}, "l2 must be"),
        ({"restarts": 0}, "restarts must be"),
        ({"start": {"same_txt": 1}}, "did you mean 'same_text'"),
        ({"optimizer": "boundary"}, "belongs to the max-antecedent model"),
        ({"model": "max-antecedent", "graph": "full"}, "belongs to the walk model"),
        ({"model": "max-antecedent", "start": {"stop": 1}}, "no stop weight"),
        ({"pins": {"chain": [99]}}, "no mention 99"),
        ({"pins": {"chain": [0, 2]}}, "pin only one"),
        ({"pins": {"other": [0]}}, "unknown document"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(CorewalkError, match=message):
        corewalk.train(sample("chain"), **options)


def test_documents_that_cannot_be_trained_on_are_named(monkeypatch):
    chain = sample("chain")
    unlabelled = replace(chain.without_labels(), name="bare")
    for documents, message in [
        ([], "needs documents"),
        (unlabelled, "bare: no gold labels"),
        (corewalk.loads("[Ada]1 left."), "only one mention"),
        ([chain, reference("walk/bush")], "same pair features"),
    ]:
        with pytest.raises(CorewalkError, match=message):
            corewalk.train(documents)
    with pytest.warns(CorewalkWarning, match="bare: left out"):
        assert corewalk.train([unlabelled, chain]).documents == (chain,)
    monkeypatch.setattr(limits, "TRAINING_PAIRS", 10)
    with pytest.raises(CorewalkError, match="limit of 10 "):
        corewalk.train(chain)


def test_a_long_trace_is_thinned_and_says_so(samples, monkeypatch):
    monkeypatch.setattr(limits, "TRACE_WEIGHTS", 8)
    with pytest.warns(CorewalkWarning, match="sample of the weights"):
        fit = corewalk.train(samples)
    kept = [step.weights is not None for step in fit.trace]
    assert kept[0]
    assert kept[-1]
    assert sum(kept) <= 10 < len(kept)


def test_the_trace_as_json_and_csv():
    fit = corewalk.train(
        reference("max-antecedent/ridge"),
        model="max-antecedent",
        optimizer="boundary",
        l2=0.1,
        start={"f1": -0.6, "f2": 1.1},
    )
    trace = json.loads(json.dumps(fit.to_json(), allow_nan=False))["trace"]
    assert set(trace[0]) == {
        "objective",
        "region",
        "weights",
        "event",
        "alpha_star",
        "switches",
        "switch_count",
    }
    switch = next(switch for step in trace for switch in step["switches"])
    labels = fit.documents[0].labels
    assert (switch["document"], str(switch["label"])) == ("ridge", labels[switch["from"]])
    rows = list(csv.DictReader(io.StringIO(fit.trace_csv())))
    assert [float(row["f2"]) for row in rows] == [step["weights"]["f2"] for step in trace]


def test_root_shares_takes_a_document_its_name_or_its_place():
    documents = [sample("chain"), sample("bush")]
    fit = corewalk.train(documents, max_steps=4)
    for document in (sample("bush"), "bush", -1):
        assert fit.root_shares(document).tolist() == fit.root_shares(1).tolist()
        assert corewalk.figures.learned_roots(fit, document) == corewalk.figures.learned_roots(fit, 1)
    for wrong in (sample("news"), "news", 2, None):
        with pytest.raises(CorewalkError, match=r"not trained on it|training document"):
            fit.root_shares(wrong)


@pytest.mark.parametrize(
    "options",
    [{}, *({"model": "max-antecedent", "optimizer": name} for name in ("lbfgs", "region-maxima"))],
    ids=str,
)
def test_a_search_stopped_in_a_later_run_says_so_and_counts_only_finished_runs(options):
    first, heard = corewalk.train(sample("chain"), **options), []
    fit = corewalk.train(
        sample("chain"),
        restarts=5,
        callback=lambda step: heard.append(step) or len(heard) > len(first.trace),
        **options,
    )
    assert fit.objective == first.objective
    assert (fit.stop_reason, fit.converged, fit.model.training["stop_reason"]) == (
        "stopped",
        False,
        "stopped",
    )
    assert "1 of 5 runs had finished" in fit.summary


def test_enumerate_claims_the_global_maximum_only_at_its_end():
    assert "global maximum" in example_fit("enumerate").summary
    assert "global maximum" not in example_fit("enumerate", max_steps=3).summary
