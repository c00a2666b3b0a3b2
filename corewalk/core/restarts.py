"""Independent ascents from several starts, in parallel through joblib."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from threadpoolctl import threadpool_limits

from corewalk.core.arrays import FloatArray
from corewalk.core.trace import Callback, Run

Ascend = Callable[[FloatArray, Callback | None], Run]


def run_restarts(
    ascend: Ascend, starts: Sequence[FloatArray], jobs: int, callback: Callback | None
) -> list[Run]:
    """One run from each start, the same whatever `jobs` is.

    A callback cannot reach into another process, so there it hears a run's steps once the run is done.
    """
    runs: list[Run] = []
    if jobs == 1 or len(starts) == 1:
        for start in starts:
            runs.append(_on_one_thread(ascend, start, callback))
            if runs[-1].stop_reason == "stopped":
                break
        return runs

    import joblib

    tasks = (joblib.delayed(_on_one_thread)(ascend, start, None) for start in starts)
    for run in joblib.Parallel(n_jobs=jobs, return_as="generator")(tasks):
        if callback is not None and any(callback(step) for step in run.trace):
            return [*runs, replace(run, stop_reason="stopped")]
        runs.append(run)
    return runs


def _on_one_thread(ascend: Ascend, start: FloatArray, callback: Callback | None) -> Run:
    # BLAS threads only slow matrices this small, and their number would change the rounding.
    with threadpool_limits(1):
        return ascend(start, callback)
