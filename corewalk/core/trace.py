"""What an optimizer reports: its steps as it goes, and one result type for every method."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from corewalk.core import limits
from corewalk.core.arrays import FloatArray

StopReason = Literal["converged", "budget", "stalled", "unbounded", "joined", "stopped"]
Event = Literal["start", "step", "cross", "slide", "release", "jump"]


@dataclass(frozen=True)
class Switch:
    """One best antecedent j(i,y) changed. `document` and `label` are numbers, not names."""

    document: int
    mention: int
    label: int
    old: int
    new: int


@dataclass(frozen=True, eq=False)
class Step:
    """A point that an optimizer reached, and how it got there.

    The walk model's `weights` end with `stop`, and its `logits` hold one root logit for each
    mention of each document. `alpha_star` is in units of `direction`; it is None where no
    boundary lies ahead, or where the step followed no line. During a long computation a callback
    gets the last step again, marked `repeated`, so that it can stop the run.

    A step of `lbfgs` can switch thousands of antecedents, so it lists only the `switches` that matter most.
    `unlisted` counts the others, as pairs of a kind (see `switches.py`) and a count.
    """

    objective: float
    weights: FloatArray | None = None
    stage: str | None = None
    logits: FloatArray | None = None
    region: int | None = None
    event: Event | None = None
    direction: FloatArray | None = None
    alpha_star: float | None = None
    switches: tuple[Switch, ...] = ()
    unlisted: tuple[tuple[int, int], ...] = ()
    repeated: bool = False

    @property
    def switch_count(self) -> int:
        """How many best antecedents differ from those of the step before."""
        return len(self.switches) + sum(count for _, count in self.unlisted)


# Called with each step; returning True stops the run, which keeps the best point so far.
Callback = Callable[[Step], bool | None]


@dataclass(frozen=True, eq=False)
class Run:
    """One ascent from one start. `joined` is the earlier run whose path it met."""

    weights: FloatArray
    objective: float
    stop_reason: StopReason
    trace: tuple[Step, ...]
    logits: FloatArray | None = None
    joined: int | None = None

    @property
    def steps(self) -> int:
        """The number of steps taken. The trace is longer, as it also holds each stage's starting point."""
        return len(self.trace) - len({step.stage for step in self.trace})

    @property
    def thinned(self) -> bool:
        return any(step.weights is None for step in self.trace)


@dataclass(frozen=True, eq=False)
class Search:
    """All runs of one training.

    `regions` is how many exist, known only to `enumerate`. `steps_saved` is how many steps the
    runs that joined an earlier path did not have to repeat. A search that was `stopped`
    may lack some of its runs, and its last may be cut short.
    """

    runs: tuple[Run, ...]
    regions: int | None = None
    steps_saved: int = 0
    stopped: bool = False

    @property
    def best(self) -> Run:
        return max(self.runs, key=lambda run: run.objective)

    @property
    def stop_reason(self) -> StopReason:
        return "stopped" if self.stopped else self.best.stop_reason

    @property
    def finished(self) -> tuple[Run, ...]:
        return tuple(run for run in self.runs if run.stop_reason != "stopped")


class Monitor:
    """Collects the steps of one run, and passes each to a callback that may stop it."""

    def __init__(self, callback: Callback | None = None) -> None:
        self.steps: list[Step] = []
        self._callback = callback
        self._stride = 1

    def report(self, step: Step) -> bool:
        """Record a step. True means that the run must stop."""
        if self.steps and (len(self.steps) - 1) % self._stride:
            self.steps[-1] = _without_arrays(self.steps[-1])
        self.steps.append(step)
        if len(self.steps) - 1 > limits.TRACE_WEIGHTS * self._stride:
            self._stride *= 2
            self.steps[:-1] = [
                _without_arrays(old) if place % self._stride else old
                for place, old in enumerate(self.steps[:-1])
            ]
        return self._callback is not None and bool(self._callback(step))


def _without_arrays(step: Step) -> Step:
    return replace(step, weights=None, logits=None, direction=None)
