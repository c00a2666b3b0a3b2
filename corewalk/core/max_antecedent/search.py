"""Training the max-antecedent model: the five optimizers, and restarts (December, last two paragraphs)."""

from collections.abc import Callable, Iterator

import numpy as np
from threadpoolctl import threadpool_limits

from corewalk.core.arrays import FloatArray
from corewalk.core.exceptions import CorewalkError, unknown_name
from corewalk.core.max_antecedent.likelihood import Problem
from corewalk.core.max_antecedent.quasi_newton import lbfgs
from corewalk.core.max_antecedent.recorder import Recorder, StoppedError
from corewalk.core.trace import Callback, Run, Search, StopReason

OPTIMIZERS = {
    "lbfgs": "Quasi-Newton steps that ignore the boundaries: the fast one, for corpora.",
    "boundary": "Gradient steps cut at α*, crossing valleys and sliding on ridges. Never descends.",
    "overshoot": "The note's footnote: where a boundary cuts a step, go 2α*. It can descend or stall.",
    "region-maxima": "Jumps to each region's own maximum, then enters a higher neighbour. Never descends.",
    "enumerate": "Maximises within every region: the global maximum, where regions are few.",
}

Optimizer = Callable[[Problem, FloatArray, int | None, Recorder], StopReason]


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
        raise CorewalkError("`enumerate` visits every region in one run, so it takes no restarts")
    starts = starting_points(len(problem.names), start, seed, restarts)
    with threadpool_limits(1):
        return Search(tuple(_independent_runs(lbfgs, problem, starts, max_steps, jobs, callback)))


def starting_points(size: int, start: FloatArray | None, seed: int, restarts: int) -> list[FloatArray]:
    """Seeded points in every direction from the tip, where all regions meet; as far out as `start`, if given."""
    points = np.random.default_rng(seed).standard_normal((restarts, size))
    if start is None or not np.any(start):
        points *= 0.01
    else:
        points *= np.linalg.norm(start) / np.linalg.norm(points, axis=1, keepdims=True)
    if start is not None:
        points[0] = start
    return list(points)


def _run(
    optimizer: Optimizer, problem: Problem, start: FloatArray, max_steps: int | None, recorder: Recorder
) -> Run:
    try:
        return recorder.finish(optimizer(problem, start, max_steps, recorder))
    except StoppedError:
        return recorder.finish("stopped")


def _run_apart(
    optimizer: Optimizer, problem: Problem, start: FloatArray, max_steps: int | None
) -> tuple[Run, list[bytes]]:
    """A run in a worker, and the keys of the regions that it numbered by itself."""
    recorder = Recorder({})
    with threadpool_limits(1):
        return _run(optimizer, problem, start, max_steps, recorder), list(recorder.numbers)


def _independent_runs(
    optimizer: Optimizer,
    problem: Problem,
    starts: list[FloatArray],
    max_steps: int | None,
    jobs: int,
    callback: Callback | None,
) -> Iterator[Run]:
    numbers: dict[bytes, int] = {}
    for start in starts:
        run = _run(optimizer, problem, start, max_steps, Recorder(numbers, callback))
        yield run
        if run.stop_reason == "stopped":
            return
