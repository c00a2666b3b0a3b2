"""Training the max-antecedent model: the five optimizers, and restarts (December, last paragraphs)."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from corewalk.core import ascent, limits
from corewalk.core.arrays import FloatArray
from corewalk.core.exceptions import CorewalkError, unknown_name
from corewalk.core.max_antecedent import exact
from corewalk.core.max_antecedent.landscape import Landscape
from corewalk.core.max_antecedent.likelihood import Problem
from corewalk.core.max_antecedent.quasi_newton import lbfgs
from corewalk.core.max_antecedent.recorder import Recorder
from corewalk.core.pairs import count_pairs
from corewalk.core.restarts import run_restarts
from corewalk.core.trace import Callback, Run, Search, Step, StopReason

OPTIMIZERS = {
    "lbfgs": "Quasi-Newton steps across many boundaries at once, then an exact finish. For corpora.",
    "boundary": "Gradient steps cut at α*, crossing valleys and sliding on ridges. Never descends.",
    "overshoot": "The note's footnote: where a boundary cuts a step, go 2α*. It can descend or stall.",
    "region-maxima": "Jumps to each region's own maximum, then enters a higher neighbour. Never descends.",
    "enumerate": "Maximises within every region: the global maximum, where regions are few.",
}

# Past this many pairs, an exact optimizer cannot hope to converge, and each of its steps is slow.
_CORPUS_PAIRS = 200_000


def default_steps(problem: Problem, optimizer: str) -> int:
    """The default limit on a run's steps."""
    if optimizer == "lbfgs":
        return ascent.DEFAULT_STEPS
    if optimizer == "enumerate":
        return limits.REGIONS + 1
    return 500 if optimizer == "overshoot" or count_pairs(problem.pairs) > _CORPUS_PAIRS else 10_000


def starting_points(size: int, start: FloatArray | None, seed: int, restarts: int) -> list[FloatArray]:
    """Seeded random points near w = 0, or as far from 0 as `start` is. If given, `start` is the first."""
    points = np.random.default_rng(seed).standard_normal((restarts, size))
    if start is None or not np.any(start):
        points *= 0.01
    else:
        points *= np.linalg.norm(start) / np.linalg.norm(points, axis=1, keepdims=True)
    if start is not None:
        points[0] = start
    return list(points)


def search(
    problem: Problem,
    *,
    optimizer: str = "lbfgs",
    start: FloatArray | None = None,
    seed: int = 0,
    restarts: int = 1,
    max_steps: int | None = None,
    jobs: int = 1,
    callback: Callback | None = None,
) -> Search:
    """Run an optimizer `restarts` times, the first from `start`. The result does not depend on `jobs`."""
    if optimizer not in OPTIMIZERS:
        raise unknown_name("optimizer", optimizer, OPTIMIZERS)
    if optimizer == "enumerate" and restarts > 1:
        raise CorewalkError("enumerate visits every region in one run, so it takes no restarts")
    starts = starting_points(len(problem.names), start, seed, restarts)
    budget = default_steps(problem, optimizer) if max_steps is None else max_steps
    numbers: dict[int | None, int] = {}

    def numbered(step: Step) -> Step:
        """Runs name a region by its key. The trace gives its place in the order of first visits."""
        return replace(step, region=numbers.setdefault(step.region, len(numbers)))

    hear = None if callback is None else lambda step: callback(numbered(step))
    with threadpool_limits(1):
        if optimizer == "enumerate":
            found = _enumerate(Landscape.of(problem), starts[0], budget, hear)
        elif optimizer == "region-maxima":
            found = _joining_runs(Landscape.of(problem), starts, budget, hear)
        else:
            climb = partial(lbfgs, problem) if optimizer == "lbfgs" else _exact_climb(problem, optimizer)
            found = Search(tuple(run_restarts(partial(_run, climb, budget), starts, jobs, hear)))
    runs = tuple(replace(run, trace=tuple(map(numbered, run.trace))) for run in found.runs)
    return replace(found, runs=runs, stopped=runs[-1].stop_reason == "stopped")


_Climb = Callable[[FloatArray, Recorder], StopReason]


def _run(climb: _Climb, budget: int, start: FloatArray, callback: Callback | None) -> Run:
    return Recorder(budget, callback).run(partial(climb, start))


def _exact_climb(problem: Problem, optimizer: str) -> _Climb:
    return partial(
        _from_start, exact.boundary if optimizer == "boundary" else exact.overshoot, Landscape.of(problem)
    )


def _from_start(
    method: Callable[[exact.Ascent], StopReason], landscape: Landscape, start: FloatArray, recorder: Recorder
) -> StopReason:
    return method(exact.Ascent(landscape, start, recorder))


def _enumerate(landscape: Landscape, start: FloatArray, budget: int, callback: Callback | None) -> Search:
    points: list[FloatArray] = []

    def method(ascent: exact.Ascent) -> StopReason:
        points.extend(exact.list_regions(ascent))
        return exact.enumerate_regions(ascent, points)

    run = _run(partial(_from_start, method, landscape), budget, start, callback)
    return Search((run,), regions=len(points) or None)


def _joining_runs(
    landscape: Landscape, starts: list[FloatArray], budget: int, callback: Callback | None
) -> Search:
    """Restarts of `region-maxima`. They run in turn, as each ends when it meets an earlier run's path."""
    # For each region on a finished path: the run that first entered it, and the steps from there to the end.
    finished: dict[int | None, tuple[int, int]] = {}
    climb = partial(_from_start, partial(exact.region_maxima, finished=finished), landscape)
    runs, steps_saved = [], 0
    for number, start in enumerate(starts):
        run, steps_beyond = _run(climb, budget, start, callback), 0
        if run.stop_reason == "joined":
            earlier, steps_beyond = finished[run.trace[-1].region]
            run = replace(run, joined=earlier)
            steps_saved += steps_beyond
        runs.append(run)
        if run.stop_reason == "stopped":
            break
        if run.stop_reason != "budget":
            for place, step in enumerate(run.trace, 1):
                finished.setdefault(step.region, (number, len(run.trace) - place + steps_beyond))
    return Search(tuple(runs), steps_saved=steps_saved)
