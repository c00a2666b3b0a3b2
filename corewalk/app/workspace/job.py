"""Long work in the background, so that the page stays alive and a reload loses nothing."""

import logging
import threading
import time
from collections.abc import Sequence
from typing import Any, Generic, Literal, TypeVar

from corewalk.app.workspace import queues, worker
from corewalk.app.workspace.worker import Reporter
from corewalk.core import limits, machine
from corewalk.core.exceptions import CorewalkError
from corewalk.core.progress import Result, StoppedError, Work
from corewalk.text.document import Document

# Which queue a job waits in. A brief job starts in a thread of the server; the others get a process.
Load = Literal["brief", "reading", "heavy"]

# Starting a process takes about this long, so shorter work is done in the server's process.
BRIEF_SECONDS = 1.0
# The number of pairs in one document of 500 mentions.
_FEW_PAIRS = 250_000


def load_of(documents: Sequence[Document]) -> Load:
    return "brief" if sum(len(document.mentions) ** 2 for document in documents) <= _FEW_PAIRS else "heavy"


class Job(Generic[Result]):
    """Work that `Workspace.start` runs in the background. Once it has ended, it has a `result` or an `error`.

    Attributes:
        owner: the workspace that started it. The queues are fair between owners.
        place: its place in the queue, from 1, while it waits.
        progress: the fraction done that the work last reported.
        stopping: whether `stop` was called. The work ends soon afterwards.
        has_partial_result: whether a stop would leave a result. If not, a stop kills the process at once.
    """

    def __init__(self, work: Work[Result] | None = None, load: Load = "heavy") -> None:
        self._work, self._load = work, load
        self.result: Result | None = None
        self.error: str | None = None
        self.owner: object = None
        self.place: int | None = None
        self.stopping = self.has_partial_result = False
        self._thread: threading.Thread | None = None
        self.progress = 0.0

    def start(self, owner: object) -> None:
        self.owner, self._thread = owner, threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        """A job that waits in a queue counts as running."""
        return self._thread is not None and self._thread.is_alive()

    def stop(self) -> None:
        self.stopping = True

    def wait(self, seconds: float | None = None) -> None:
        if self._thread is not None:
            self._thread.join(seconds)

    def record(self, report: Any) -> None:
        """Keep what the work has reported, for the page to show."""
        self.progress = report

    def perform(self) -> Result:
        """Do the work. Brief work that turns out to be long is cut off, and started again in a process.

        Until that process has caught up, a stop returns what the first attempt had reached.
        """
        assert self._work is not None
        first_results: list[Result] = []
        recorded, is_cut = 0, False

        def record(report: object) -> None:
            nonlocal recorded
            if not is_cut:
                recorded += 1
                self.record(report)

        def should_stop() -> bool:
            nonlocal is_cut
            is_cut = is_cut or (not self.stopping and time.thread_time() > deadline)
            return is_cut or self.stopping

        if self._load == "brief":
            with queues.BRIEF.turn(self):
                deadline = time.thread_time() + BRIEF_SECONDS
                try:
                    first_results.append(self._work(progress=Reporter(record, should_stop)))
                except CorewalkError:
                    if not is_cut:
                        raise
            if not is_cut:
                return first_results[0]
        try:
            with (queues.READING if self._load == "reading" else queues.HEAVY).turn(self):
                return self._in_a_process(self._work, recorded)
        except StoppedError:
            if not first_results:
                raise
            return first_results[0]

    def _in_a_process(self, work: Work[Result], repeats: int) -> Result:
        """The process starts from the beginning, so its first reports are `repeats` of those on show."""

        def record(report: object) -> None:
            nonlocal repeats
            if repeats:
                repeats -= 1
            else:
                self.record(report)

        def should_stop() -> bool:
            if self.stopping and (repeats or not self.has_partial_result):
                raise StoppedError("this was stopped before it had anything to keep")
            return self.stopping

        is_limited = machine.is_shared() and self._load != "reading"
        most_bytes = limits.VISITOR_RESULT_BYTES if is_limited else float("inf")
        return worker.run(work, Reporter(record, should_stop), most_bytes)

    def _run(self) -> None:
        try:
            self.result = self.perform()
        except CorewalkError as error:
            self.error = str(error)
        except Exception as error:
            # No caller can catch it in this thread, and the page must not wait for ever.
            logging.getLogger("corewalk").exception("a %s failed", type(self).__name__)
            self.error = f"this failed because of a bug in corewalk ({error!r}); the server's log has details"
        finally:
            # The work holds its inputs, which may be large.
            self._work = None


AnyJob = TypeVar("AnyJob", bound=Job[Any])
