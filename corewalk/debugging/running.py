"""How Debug's long work is run. The app gives its own `Runner`, which shows progress and takes turns."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from corewalk.core.exceptions import CorewalkError

Result = TypeVar("Result")
# Hears the fraction that is done. Returning True stops the work.
Tell = Callable[[float], object]


class Runner(Protocol):
    """It may run the work in another process, or twice. Small work is likely to take under a second."""

    def __call__(self, work: Callable[[Tell], Result], is_small: bool) -> Result: ...


def directly(work: Callable[[Tell], Result], is_small: bool) -> Result:
    return work(lambda part: False)


def go_on(tell: Tell, part: float) -> None:
    if tell(part):
        raise CorewalkError("stopped before the end")
