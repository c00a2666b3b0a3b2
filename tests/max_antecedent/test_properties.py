"""The promises of the exact optimizers on random problems. Set PROBLEMS for a longer run."""

import os
from itertools import pairwise

import numpy as np
import pytest
from scipy.optimize import linprog

from corewalk.core.max_antecedent.landscape import Landscape
from corewalk.core.max_antecedent.search import search, starting_points
from tests.max_antecedent.problems import build, naive_antecedents, naive_objective, random_documents

pytestmark = [
    pytest.mark.parametrize("kind", ["continuous", "indicator"]),
    pytest.mark.parametrize("seed", range(int(os.environ.get("PROBLEMS", "9")))),
]


def _case(kind, seed, mentions=7):
    rng = np.random.default_rng(seed)
    size = 1 + seed % (3 if kind == "continuous" else 5)
    documents, l2 = random_documents(rng, kind, size, mentions), [0.1, 1.0, 0.01][seed // 3 % 3]
    return rng, documents, l2, build(documents, l2), size


def test_ascents_never_descend_end_at_a_local_maximum_and_never_beat_enumerate(kind, seed):
    rng, documents, l2, problem, size = _case(kind, seed)
    everything = search(problem, optimizer="enumerate").best
    landscape = Landscape.of(problem)
    inside = rng.standard_normal(size)
    line = rng.standard_normal(size)
    on_boundary = inside + line * next(iter(landscape.partition.crossings(inside, line)), 0)
    for optimizer in ("boundary", "region-maxima"):
        for start in (inside, on_boundary, np.zeros(size), rng.integers(-1, 2, size).astype(float)):
            run = search(problem, optimizer=optimizer, start=start).best
            assert run.stop_reason == "converged"
            values = [step.objective for step in run.trace]
            assert values == pytest.approx(
                [naive_objective(documents, s.weights, l2) for s in run.trace], abs=1e-9
            )
            assert np.diff(values).min(initial=0) > -1e-10
            assert run.objective <= everything.objective + 1e-9
            nearby = run.weights + 1e-6 * rng.standard_normal((40, size))
            assert max(problem.value_and_gradient(point)[0] for point in nearby) <= run.objective + 1e-12
            # Every region of the trace is one that `enumerate` knows, and only switches change it.
            for before, after in pairwise(run.trace):
                assert (before.region != after.region) == bool(after.switches) == (after.event == "cross")
            assert _has_interior(documents, _final_antecedents(landscape, run), size)
    for optimizer in ("lbfgs", "overshoot"):
        run = search(problem, optimizer=optimizer, start=inside, max_steps=40).best
        assert run.objective <= everything.objective + 1e-9


def _final_antecedents(landscape, run):
    first = landscape.antecedents[landscape.partition.winners_at(run.trace[0].weights)]
    chosen = dict(
        zip(zip(landscape.documents, landscape.mentions, landscape.labels, strict=True), first, strict=True)
    )
    for switch in (switch for step in run.trace for switch in step.switches):
        assert chosen[switch.document, switch.mention, switch.label] == switch.old
        chosen[switch.document, switch.mention, switch.label] = switch.new
    return chosen


def _has_interior(documents, chosen, size):
    """By a linear programme, which the optimizers do not use."""
    rows = [
        documents[number][0][:, i, k] - documents[number][0][:, i, j]
        for (number, i, label), j in chosen.items()
        for k in range(i)
        if documents[number][1][k] == label
    ]
    rows = [row for row in rows if row.any()]
    return not rows or linprog(np.zeros(size), rows, -np.ones(len(rows)), bounds=(None, None)).success


def test_enumerate_counts_the_feasible_choices(kind, seed):
    _, documents, _, problem, size = _case(kind, seed, mentions=6)
    feasible = [{}]
    for number, i, label in naive_antecedents(documents, np.ones(size)):
        features, labels = documents[number]
        distinct = {tuple(features[:, i, j]): j for j in range(i) if labels[j] == label}
        extended = [{**chosen, (number, i, label): j} for chosen in feasible for j in distinct.values()]
        feasible = [
            chosen for chosen in extended if len(distinct) == 1 or _has_interior(documents, chosen, size)
        ]
    assert search(problem, optimizer="enumerate").regions == len(feasible)


def test_nothing_switches_before_alpha_star_and_something_does_just_after(kind, seed):
    rng, documents, _, problem, size = _case(kind, seed, mentions=10)
    landscape = Landscape.of(problem)
    for weights, direction in rng.standard_normal((5, 2, size)):
        winners = landscape.partition.winners_at(weights)
        alpha_star, beyond = landscape.partition.next_region(weights, direction, winners)
        here = naive_antecedents(documents, weights)
        for share in (0.5, 1 - 1e-7):
            assert naive_antecedents(documents, weights + share * min(alpha_star, 1e6) * direction) == here
        if np.isfinite(alpha_star):
            after = naive_antecedents(documents, weights + (1 + 1e-7) * alpha_star * direction)
            switched = {(*key, here[key], after[key]) for key in here if here[key] != after[key]}
            assert switched
            assert switched == {
                tuple(vars(switch).values()) for switch in landscape.switches(winners, beyond)
            }


def test_ending_restarts_early_loses_nothing_and_counts_what_it_saves(kind, seed):
    _, _, _, problem, size = _case(kind, seed, mentions=9)
    together = search(problem, optimizer="region-maxima", restarts=6, seed=seed)
    starts = starting_points(size, None, seed, 6)
    apart = [search(problem, optimizer="region-maxima", start=start).best for start in starts]
    assert together.best.objective == pytest.approx(max(run.objective for run in apart), abs=1e-12)
    assert together.best.stop_reason == "converged"
    for run, alone in zip(together.runs, apart, strict=True):
        assert (run.stop_reason == "joined") == (run.joined is not None)
        if run.joined is not None:
            assert run.trace[-1].region in {step.region for step in together.runs[run.joined].trace}
            assert alone.objective == pytest.approx(apart[run.joined].objective, abs=1e-12)
    not_taken = sum(len(run.trace) for run in apart) - sum(len(run.trace) for run in together.runs)
    # A run that enters a region at its maximum needs no jump there.
    assert abs(together.steps_saved - not_taken) <= sum(run.joined is not None for run in together.runs)
