"""Independent ascents from several starts, in parallel through joblib."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

from threadpoolctl import threadpool_limits

from corewalk.core.arrays import FloatArray
from corewalk.core.parallel import INTERRUPTED, in_parallel
from corewalk.core.trace import Callback, Run

Ascend = Callable[[FloatArray, Callback | None], Run]


def run_restarts(
    ascend: Ascend, starts: Sequence[FloatArray], jobs: int, callback: Callback | None
) -> list[Run]:
    """One run from each start, the same whatever `jobs` is. Runs that were stopped come last.

    A callback cannot reach into another process, so in parallel it gets a run's steps when the run is done.
    """
    runs: list[Run] = []
    if jobs == 1 or len(starts) == 1:
        for start in starts:
            runs.append(_on_one_thread(ascend, start, callback))
            if runs[-1].stop_reason == "stopped":
                break
        return runs

    with closing(in_parallel([partial(_on_one_thread, ascend, start) for start in starts], jobs)) as results:
        for run in results:
            # After Ctrl-C, keep collecting: each run in progress will still return its best point.
            if callback is not None and any(map(callback, run.trace)) and not INTERRUPTED.is_set():
                return [*runs, replace(run, stop_reason="stopped")]
            runs.append(run)
    if len(runs) < len(starts) and all(run.stop_reason != "stopped" for run in runs):
        runs.append(_on_one_thread(ascend, starts[len(runs)], lambda _: True))
    return sorted(runs, key=lambda run: run.stop_reason == "stopped")


def _on_one_thread(ascend: Ascend, start: FloatArray, callback: Callback | None) -> Run:
    # BLAS threads only slow matrices this small, and their number would change the rounding.
    with threadpool_limits(1):
        return ascend(start, callback)
