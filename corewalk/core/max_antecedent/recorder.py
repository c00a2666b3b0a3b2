"""What every max-antecedent optimizer does besides climbing: number regions, report steps, listen for a stop."""

import hashlib
import time
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from corewalk.core.arrays import IntArray
from corewalk.core.trace import Callback, Monitor, Run, Step, StopReason

# A computation that yields no step for this long repeats its last, so that the callback can stop it.
_QUIET_SECONDS = 0.5


class StoppedError(Exception):
    """The callback asked for the run to end."""


def region_key(winners: Iterable[IntArray]) -> bytes:
    """A short name for one choice of all the j(i,y)."""
    digest = hashlib.sha256()
    for part in winners:
        digest.update(part.astype(np.int32).data)
    return digest.digest()[:16]


class Recorder:
    """The trace of one run. `numbers` maps each region's key to its number; restarts share it."""

    def __init__(self, numbers: dict[bytes, int], callback: Callback | None = None) -> None:
        self.numbers = numbers
        self._callback = callback
        self._monitor = Monitor(callback)
        self._heard = time.monotonic()

    @property
    def steps(self) -> int:
        """How many moves have been made since the start."""
        return len(self._monitor.steps) - 1

    def record(self, step: Step, region: bytes) -> None:
        """Add a step to the trace. Raises StoppedError where the callback says so."""
        self.last = replace(step, region=self.numbers.setdefault(region, len(self.numbers)))
        if self.steps < 0 or step.objective >= self.best.objective:
            self.best: Step = self.last
        self._heard = time.monotonic()
        if self._monitor.report(self.last):
            raise StoppedError

    def poll(self) -> None:
        """Call this within any long computation."""
        if self._callback is not None and time.monotonic() - self._heard > _QUIET_SECONDS:
            self._heard = time.monotonic()
            if self._callback(self.last):
                raise StoppedError

    def finish(self, reason: StopReason, joined: int | None = None) -> Run:
        """The run, which ends at its last point; a stopped run keeps its best."""
        end = self.best if reason == "stopped" else self.last
        assert end.weights is not None
        return Run(end.weights, end.objective, reason, tuple(self._monitor.steps), joined=joined)
