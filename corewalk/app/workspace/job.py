"""Long work in the background, so that the page stays alive and a reload loses nothing."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Generic, TypeVar, cast

from corewalk.app.workspace import queues, worker
from corewalk.app.workspace.worker import Work
from corewalk.core import limits, machine
from corewalk.core.exceptions import CorewalkError
from corewalk.text.document import Document

Result = TypeVar("Result")

# Starting a process takes about this long, so less work than this is done on the spot.
BRIEF_SECONDS = 1.0
# As many as one document of 500 mentions has.
_FEW_PAIRS = 250_000


class _AbandonedError(CorewalkError):
    """A job was stopped before its process had anything new to give."""


def are_small(documents: Sequence[Document]) -> bool:
    return sum(len(document.mentions) ** 2 for document in documents) <= _FEW_PAIRS


class Job(Generic[Result]):
    """Once it has ended it has a `result` or an `error`. Its work ends soon after `stopping` turns true.

    Attributes:
        owner: whose turn it takes in a queue.
        place: its place in that queue, from 1, while it waits.
        progress: from 0 to 1, where its work tells.
    """

    def __init__(self, result: Result | None = None, error: str | None = None) -> None:
        self.result, self.error = result, error
        self.owner: object = None
        self.place: int | None = None
        self.stopping = False
        self._thread: threading.Thread | None = None
        self.progress = 0.0

    def start(self, work: Callable[[], Result]) -> None:
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        """A job that waits for its turn counts too."""
        return self._thread is not None and self._thread.is_alive()

    def stop(self) -> None:
        self.stopping = True

    def wait(self, seconds: float | None = None) -> None:
        if self._thread is not None:
            self._thread.join(seconds)

    def outcome(self, watch: Callable[[float, int | None], object]) -> Result:
        """Wait for it, showing `watch` its progress and place. If that raises, nobody waits, so it stops."""
        try:
            while self.running:
                watch(self.progress, self.place)
                self.wait(0.2)
        except BaseException:
            self.stop()
            raise
        if self.error is not None or self.stopping:
            raise CorewalkError(self.error or "this was stopped before its end")
        return cast(Result, self.result)

    def hear(self, news: Any) -> None:
        self.progress = news

    @property
    def has_partial_result(self) -> bool:
        """Whether a stop would leave anything. If not, a stop need not wait for the work to notice it."""
        return False

    def carry_out(self, work: Work[Result], is_small: bool) -> Result:
        """Small work is tried in this thread. If it proves long, it is stopped and done again in a process.

        Until that process has caught up, a stop gives what the first try had reached.
        """
        first_results: list[Result] = []
        heard, is_cut = 0, False
        if is_small:
            with queues.BRIEF.turn(self):
                deadline = time.thread_time() + BRIEF_SECONDS

                def tell_until_cut(news: object) -> bool:
                    nonlocal heard, is_cut
                    if not is_cut:
                        heard += news is not None
                        is_cut = not self.tell(news) and time.thread_time() > deadline
                    return is_cut or self.stopping

                try:
                    first_results.append(work(tell_until_cut))
                except CorewalkError:
                    if not is_cut:
                        raise
            if not is_cut:
                return first_results[0]
        try:
            with queues.HEAVY.turn(self):
                return self._in_a_process(work, heard)
        except (_AbandonedError, queues.LeftError):
            if not first_results:
                raise
            return first_results[0]

    def _in_a_process(self, work: Work[Result], heard: int) -> Result:
        """The process starts from the beginning, so its first `heard` pieces of news are not told again."""

        def tell_what_is_new(news: object) -> bool:
            nonlocal heard
            if self.stopping and (heard or not self.has_partial_result):
                raise _AbandonedError("this was stopped before it had anything to keep")
            if heard and news is not None:
                heard -= 1
                return False
            return self.tell(news)

        most_bytes = limits.VISITOR_RESULT_BYTES if machine.is_shared() else float("inf")
        return worker.run(work, tell_what_is_new, most_bytes)

    def tell(self, news: object) -> bool:
        if news is not None:
            self.hear(news)
        return self.stopping

    def _run(self, work: Callable[[], Result]) -> None:
        try:
            self.result = work()
        except CorewalkError as error:
            self.error = str(error)
        except Exception as error:
            # Nobody is there to catch it in this thread, and the page must not wait for ever.
            logging.getLogger("corewalk").exception("a %s failed", type(self).__name__)
            self.error = (
                f"this failed through a fault in corewalk ({error!r}); the server's log has the details"
            )


AnyJob = TypeVar("AnyJob", bound=Job[Any])


def waited_for(work: Callable[..., Result], owner: object, watch: Callable[..., object]) -> Result:
    """For work without which a page cannot be drawn. It takes `progress=`; for `watch`, see `outcome`."""
    job = Job[Result]()
    job.owner = owner

    def read() -> Result:
        with queues.READING.turn(job):
            return worker.run(partial(_with_progress, work), job.tell)

    job.start(read)
    return job.outcome(watch)


def _with_progress(work: Callable[..., Result], tell: worker.Tell) -> Result:
    return work(progress=tell)
