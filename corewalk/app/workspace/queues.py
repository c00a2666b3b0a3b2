"""Queues of jobs: a few jobs run at once, and no visitor can crowd the others out."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from corewalk.core.progress import StoppedError


class Waiter(Protocol):
    """What a queue needs of a job. `place` is its place in the queue, from 1, while it waits."""

    owner: object
    stopping: bool
    place: int | None


class Queue:
    """Each owner's first job goes before anybody's second job, which never takes the last free seat."""

    def __init__(self, seats: int) -> None:
        self.seats = seats
        self._running: list[Waiter] = []
        self._waiting: list[Waiter] = []
        self._change = threading.Condition()

    @contextmanager
    def turn(self, job: Waiter) -> Iterator[None]:
        with self._change:
            self._waiting.append(job)
            self._seat()
            # Stopping a job does not notify the condition, so poll for it.
            while job.place is not None and not job.stopping:
                self._change.wait(0.2)
        try:
            if job not in self._running:
                raise StoppedError("this was stopped while it waited for its turn")
            yield
        finally:
            with self._change:
                (self._running if job in self._running else self._waiting).remove(job)
                job.place = None
                self._seat()

    def _seat(self) -> None:
        counts = Counter(job.owner for job in self._running)
        earlier = {}
        for job in self._waiting:
            earlier[job] = counts[job.owner]
            counts[job.owner] += 1
        place = 0
        for job in sorted(self._waiting, key=earlier.__getitem__):
            if len(self._running) + bool(earlier[job]) < self.seats:
                self._waiting.remove(job)
                self._running.append(job)
                job.place = None
            else:
                job.place = place = place + 1
        self._change.notify_all()


# Each kind of job has its own queue, so that nobody waits for a training in order to open a file.
BRIEF, READING, HEAVY = Queue(2), Queue(2), Queue(3)
