"""How far reading has come, for a progress bar."""

from collections.abc import Callable
from dataclasses import dataclass

Listener = Callable[[float], object]


@dataclass(frozen=True)
class Progress:
    """One part of the work, which takes the whole from `start` to `end`."""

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
    """Parts may overlap, as the documents on one line of JSON do, and a bar must not fall back."""
    highest = 0.0

    def hear(fraction: float) -> None:
        nonlocal highest
        if fraction > highest:
            highest = fraction
            listener(fraction)

    return hear
