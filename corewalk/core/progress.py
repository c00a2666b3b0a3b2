"""How long work reports its progress, and how it is stopped."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from corewalk.core.exceptions import CorewalkError

Result = TypeVar("Result")
# Called with the fraction done, from 0 to 1. Its return value is ignored; it stops the work by raising.
Listener = Callable[[float], object]
# A function that is called as `work(progress=listener)`.
Work = Callable[..., Result]


class StoppedError(CorewalkError):
    """A listener raises this to stop the work. The work may catch it, to return a partial result."""


def ignore(fraction: float) -> None:
    """The listener for work that nobody watches."""


@dataclass(frozen=True)
class Progress:
    """One part of a larger piece of work. It covers the fractions from `start` to `end` of the whole."""

    listener: Listener | None = None
    start: float = 0.0
    end: float = 1.0

    def report(self, fraction: float) -> None:
        if self.listener is not None:
            self.listener(self._of_the_whole(fraction))

    def part(self, first: int, last: int, total: int) -> "Progress":
        """The part that does the items from `first` up to `last`, of `total`."""
        return Progress(self.listener, self._of_the_whole(first / total), self._of_the_whole(last / total))

    def _of_the_whole(self, fraction: float) -> float:
        return self.end if fraction >= 1 else self.start + fraction * (self.end - self.start)


def only_rising(listener: Listener) -> Listener:
    """Keep a bar from moving backwards where parts overlap, as the documents on one line of JSON do."""
    highest = 0.0

    def hear(fraction: float) -> None:
        nonlocal highest
        if fraction > highest:
            highest = fraction
            listener(fraction)

    return hear
