"""How Debug's long work is run. The app gives its own `Runner`, which shows progress and uses the queues."""

from typing import Protocol

from corewalk.core.progress import Result, Work, ignore


class Runner(Protocol):
    """It may run the work in another process, or twice. Small work is likely to take under a second."""

    def __call__(self, work: Work[Result], is_small: bool) -> Result: ...


def directly(work: Work[Result], is_small: bool) -> Result:
    return work(progress=ignore)
