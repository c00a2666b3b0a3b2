"""Making replies one at a time. If their threads shared Python's one core, all would finish late."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass
class _Turn:
    begun: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)
    deadline: float = 0


class Turns:
    """First come, first served. After `seconds` the next one begins anyway, so a novel holds nobody up."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._lock = seconds, threading.Lock()
        self._last: _Turn | None = None

    @contextmanager
    def take(self) -> Iterator[None]:
        with self._lock:
            before, own = self._last, _Turn()
            self._last = own
        if before is not None:
            before.begun.wait()
            before.ended.wait(before.deadline - time.monotonic())
        own.deadline = time.monotonic() + self._seconds
        own.begun.set()
        try:
            yield
        finally:
            own.ended.set()


REPLIES = Turns(seconds=0.15)
