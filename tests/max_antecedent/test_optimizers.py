"""What each optimizer promises, on the reference problems and at the edges."""

import joblib
import numpy as np
import pytest

import corewalk
from corewalk.core import limits
from corewalk.core.exceptions import CorewalkError
from corewalk.core.max_antecedent import recorder
from corewalk.core.max_antecedent.search import OPTIMIZERS, search
from corewalk.core.trace import Switch
from tests.max_antecedent.problems import NAMES, build, reference
from tests.support import ROOT


@pytest.mark.parametrize("name", NAMES)
def test_enumerate_finds_every_region_and_the_global_maximum(name):
    problem, expected, _ = reference(name)
    found = search(problem, optimizer="enumerate")
    assert (found.regions, found.best.stop_reason) == (expected["regions"], "converged")
    assert found.best.objective == found.best.trace[-1].objective
    assert found.best.objective == pytest.approx(expected["global_maximum"], abs=1e-6)
    assert found.best.weights == pytest.approx(list(expected["global_weights"].values()), abs=1e-4)


@pytest.mark.parametrize("optimizer", ["boundary", "region-maxima"])
@pytest.mark.parametrize("name", NAMES)
def test_restarts_end_at_the_reference_maxima(name, optimizer):
    problem, expected, weights = reference(name)
    restarts = 25 if len(expected["local_maxima"]) > 1 else 4
    runs = search(problem, optimizer=optimizer, start=weights, restarts=restarts).runs
    assert {run.stop_reason for run in runs} <= {"converged", "joined"}
    ends = {round(run.objective, 6) for run in runs if run.stop_reason == "converged"}
    assert ends <= set(expected["local_maxima"])
    assert max(ends) == expected["local_maxima"][0]
    assert optimizer == "boundary" or len(ends) == len(expected["local_maxima"])


@pytest.mark.parametrize("name", NAMES[:4])
def test_the_first_step_is_the_gradient_cut_at_alpha_star(name):
    problem, expected, weights = reference(name)
    step = expected["alpha_star"] * np.array(list(expected["gradient"].values()))
    run = search(problem, optimizer="boundary", start=weights, max_steps=1).best
    start, first = run.trace
    assert (start.event, start.region, first.event, first.region) == ("start", 0, "cross", 1)
    assert first.alpha_star == pytest.approx(expected["alpha_star"], abs=1e-9)
    assert first.switches == (Switch(0, *expected["switch"].values()),)
    assert first.weights == pytest.approx(weights + step, abs=1e-9)
    assert run.stop_reason == "budget"
    overshot = search(problem, optimizer="overshoot", start=weights, max_steps=1).best.trace[1]
    assert overshot.weights == pytest.approx(weights + 2 * step, abs=1e-9)


def test_on_a_ridge_boundary_slides_overshoot_descends_and_lbfgs_finishes_exactly():
    problem, _, weights = reference("ridge")
    runs = {name: search(problem, optimizer=name, start=weights, max_steps=60).best for name in OPTIMIZERS}
    assert runs["boundary"].trace[-1].event == "slide"
    assert np.diff([step.objective for step in runs["overshoot"].trace]).min() < -1e-3
    assert (runs["overshoot"].stop_reason, runs["lbfgs"].stop_reason) == ("budget", "converged")
    assert runs["lbfgs"].objective == pytest.approx(runs["boundary"].objective, abs=1e-8)


def test_a_slide_is_released_where_leaving_the_boundary_gains():
    rng = np.random.default_rng(0)
    problem = build([(rng.standard_normal((4, 25, 25)), rng.integers(0, 4, 25))], 1)
    runs = search(problem, optimizer="boundary", restarts=6).runs
    assert "release" in {step.event for run in runs for step in run.trace}


@pytest.mark.parametrize("optimizer", ["lbfgs", "boundary", "region-maxima"])
def test_no_ascent_stops_in_the_valley_of_an_unused_weight(optimizer):
    problem, expected, weights = reference("indicators")
    for start in (weights, np.zeros(3), np.array([-1.0, 0, 0])):
        best = search(problem, optimizer=optimizer, start=start).best
        assert best.objective == pytest.approx(expected["global_maximum"], abs=0.01)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_separable_data_without_a_penalty_is_unbounded(optimizer):
    labels = np.array([0, 1, 0, 1, 0, 2])
    same = (labels[:, None] == labels).astype(float)
    best = search(build([(np.array([same, np.ones((6, 6))]), labels)], 0), optimizer=optimizer).best
    assert best.stop_reason == "unbounded"
    assert -1e-3 < best.objective <= 0


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_overlapping_data_without_a_penalty_converges(optimizer):
    problem, _, weights = reference("three-weights", l2=0)
    assert search(problem, optimizer=optimizer, start=weights).best.stop_reason == "converged"


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize(
    ("features", "labels"),
    [
        (np.ones((2, 1, 1)), [0]),
        (np.zeros((2, 3, 3)), [0, 0, 0]),
        (np.ones((1, 3, 3)), [0, -1, -1]),
        (np.ones((1, 3, 3)), [0, 1, 2]),
    ],
    ids=["one mention", "features of zero", "one label", "singletons"],
)
def test_problems_with_nothing_to_choose_converge(optimizer, features, labels):
    assert search(build([(features, labels)], 1), optimizer=optimizer).best.stop_reason == "converged"


@pytest.mark.parametrize("optimizer", ["boundary", "region-maxima", "enumerate"])
def test_features_of_very_different_sizes(optimizer):
    rng = np.random.default_rng(3)
    features, labels = rng.standard_normal((2, 9, 9)), rng.integers(0, 3, 9)
    plain = search(build([(features, labels)], 0), optimizer="enumerate")
    stretched = build([(features * np.array([1e9, 1e-4])[:, None, None], labels)], 0)
    found = search(stretched, optimizer=optimizer, start=plain.best.weights * [1.5e-9, 1.5e4])
    assert found.best.stop_reason == "converged"
    assert plain.regions > 1
    assert found.regions == (plain.regions if optimizer == "enumerate" else None)
    assert found.best.objective == pytest.approx(plain.best.objective, abs=1e-8)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_the_callback_hears_the_trace_and_can_stop_it(optimizer):
    problem, _, weights = reference("three-peaks")
    heard = []

    def stop_at_the_third(step):
        if not heard or step.weights is not heard[-1].weights or step.region != heard[-1].region:
            heard.append(step)
        return len(heard) == 3

    restarts = 1 if optimizer == "enumerate" else 3
    (run,) = search(
        problem, optimizer=optimizer, start=weights, restarts=restarts, callback=stop_at_the_third
    ).runs
    assert [(step.objective, step.region) for step in run.trace] == [(s.objective, s.region) for s in heard]
    assert (run.stop_reason, run.objective) == ("stopped", max(step.objective for step in heard))


def test_the_callback_can_stop_enumerate_while_it_lists_regions(monkeypatch):
    monkeypatch.setattr(recorder, "_QUIET_SECONDS", -1)
    answers = iter([False, False, True])
    found = search(reference("ridge")[0], optimizer="enumerate", callback=lambda _: next(answers))
    assert (found.best.stop_reason, len(found.best.trace), found.regions) == ("stopped", 1, None)


@pytest.mark.parametrize(("mentions", "features"), [(40, 6), (260, 2)])
def test_enumerate_refuses_before_it_lists(mentions, features, monkeypatch):
    rng = np.random.default_rng(0)
    problem = build([(rng.standard_normal((features, mentions, mentions)), rng.integers(0, 15, mentions))], 1)
    monkeypatch.setattr("corewalk.core.max_antecedent.enumeration.regions", None)
    with pytest.raises(CorewalkError, match="limit of 5,000"):
        search(problem, optimizer="enumerate")


def test_thin_regions_are_counted_without_listing_them(monkeypatch):
    monkeypatch.setattr("corewalk.core.max_antecedent.enumeration.regions", None)
    documents = corewalk.load(ROOT / "sample_docs" / "narrator.txt")
    with pytest.raises(CorewalkError, match="limit of 5,000"):
        corewalk.train(documents, model="max-antecedent", optimizer="enumerate")


def test_the_limit_on_regions_is_exact(monkeypatch):
    problem, expected, _ = reference("three-weights")
    monkeypatch.setattr(limits, "REGIONS", expected["regions"])
    assert search(problem, optimizer="enumerate").best.stop_reason == "converged"
    monkeypatch.setattr(limits, "REGIONS", expected["regions"] - 1)
    with pytest.raises(CorewalkError, match="limit of 21"):
        search(problem, optimizer="enumerate")


def test_refusals():
    problem, _, _ = reference("ridge")
    with pytest.raises(CorewalkError, match="takes no restarts"):
        search(problem, optimizer="enumerate", restarts=2)
    with pytest.raises(CorewalkError, match="unknown optimizer 'newton'"):
        search(problem, optimizer="newton")


def _summary(optimizer, jobs):
    found = search(reference("three-weights")[0], optimizer=optimizer, restarts=4, seed=5, jobs=jobs)
    return [[(step.objective, step.region, step.switches) for step in run.trace] for run in found.runs]


def test_restarts_are_the_same_in_other_processes():
    assert [_summary(name, 2) for name in ("lbfgs", "boundary")] == [
        _summary(name, 1) for name in ("lbfgs", "boundary")
    ]


@pytest.mark.slow
def test_restarts_are_the_same_on_a_dask_cluster():
    distributed = pytest.importorskip("distributed")
    with (
        distributed.Client(n_workers=2, threads_per_worker=1, processes=False, dashboard_address=None),
        joblib.parallel_config(backend="dask"),
    ):
        on_cluster = _summary("boundary", 2)
    assert on_cluster == _summary("boundary", 1)
