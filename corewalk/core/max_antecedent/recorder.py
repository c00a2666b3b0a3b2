"""What every max-antecedent optimizer does besides climbing: report steps, and end when it is told to."""

import hashlib
import time
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from corewalk.core.arrays import IntArray
from corewalk.core.trace import Callback, Monitor, Run, Step, StopReason

# A computation that yields no step for this long repeats the last step, so the callback can stop it.
_QUIET_SECONDS = 0.5


def region_key(winners: Iterable[IntArray]) -> int:
    """A name for one choice of all the j(i,y), the same in every process."""
    digest = hashlib.sha256()
    for part in winners:
        digest.update(part.astype(np.int32).data)
    return int.from_bytes(digest.digest()[:12])


class _EndedError(Exception):
    def __init__(self, reason: StopReason) -> None:
        self.reason = reason


class Recorder:
    """The trace of one run. It raises to end the run when the steps run out or the callback says stop."""

    last: Step
    best: Step

    def __init__(self, budget: int, callback: Callback | None = None) -> None:
        self.budget = budget
        self._callback = callback
        self._monitor = Monitor(callback)
        self._heard = time.monotonic()

    @property
    def steps(self) -> int:
        """How many moves have been made; -1 before the start is recorded."""
        return len(self._monitor.steps) - 1

    def record(self, step: Step) -> None:
        if self.steps >= self.budget:
            raise _EndedError("budget")
        if self.steps < 0 or step.objective >= self.best.objective:
            self.best = step
        self.last, self._heard = step, time.monotonic()
        if self._monitor.report(step):
            raise _EndedError("stopped")

    def poll(self) -> None:
        """Call this within any long computation."""
        if self._callback is not None and time.monotonic() - self._heard > _QUIET_SECONDS:
            self._heard = time.monotonic()
            if self._callback(replace(self.last, repeated=True)):
                raise _EndedError("stopped")

    def run(self, climb: Callable[["Recorder"], StopReason]) -> Run:
        """Run `climb`. The result has the best point if the run was cut short, or else the last point."""
        try:
            reason, end = climb(self), self.last
        except _EndedError as ended:
            reason, end = ended.reason, self.best
        assert end.weights is not None
        return Run(end.weights, end.objective, reason, tuple(self._monitor.steps))
