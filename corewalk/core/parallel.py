"""Running work in several processes through joblib. If it is stopped, the results so far are kept."""

import os
import signal
import tempfile
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from multiprocessing import active_children, resource_tracker
from queue import Empty, SimpleQueue
from typing import IO, Any, TypeVar

from corewalk.core.trace import Callback

Result = TypeVar("Result")

# The command line sets this at the first Ctrl-C.
INTERRUPTED = threading.Event()

_POLL_SECONDS = 0.1
_END = object()
_COLLECTOR = "corewalk collector"


def in_parallel(
    works: Sequence[Callable[[Callback], Result | None]],
    jobs: int,
    wants_stop: Callable[[], object] = INTERRUPTED.is_set,
) -> Generator[Result, None, None]:
    """Yield the results in order. Once `wants_stop()` is true, running work returns early and no more begins.

    A callback cannot reach into another process, so the workers watch a file, and stop when it is not empty.
    """
    import joblib

    # The file is deleted once neither this function nor the thread below refers to it.
    flag = stop_flag()
    calls = (joblib.delayed(_unless_stopped)(work, flag.name) for work in works)
    arrived: SimpleQueue[Any] = SimpleQueue()

    def collect(results: Iterator[Result | None]) -> None:
        try:
            for result in results:
                arrived.put(result)
            arrived.put(_END)
        except BaseException as error:
            arrived.put(error)

    with _deaf_to_ctrl_c():
        parallel = joblib.Parallel(n_jobs=jobs, return_as="generator")
        results = parallel(takewhile(lambda _: not is_raised(flag.name), calls))
        threading.Thread(target=collect, name=_COLLECTOR, args=(results,), daemon=True).start()
    try:
        while True:
            if wants_stop():
                flag.truncate(1)
            try:
                result = arrived.get(timeout=_POLL_SECONDS)
            except Empty:
                continue
            if result is _END:
                return
            if isinstance(result, BaseException):
                raise result
            if result is not None:
                yield result
    finally:
        flag.truncate(1)


def end_workers() -> None:
    """End the worker processes. Call this just before the process exits."""
    for worker in active_children():
        worker.terminate()
    # Wait for our threads and joblib's to clean up. joblib complains if the exit cleans up at the same time.
    for name, seconds in ((_COLLECTOR, 10), ("QueueFeederThread", 1)):
        for thread in threading.enumerate():
            if thread.name == name:
                thread.join(timeout=seconds)


def _unless_stopped(work: Callable[[Callback], Result | None], flag: str) -> Result | None:
    return None if is_raised(flag) else work(lambda _: is_raised(flag))


def stop_flag() -> IO[bytes]:
    """A file whose name other processes can watch. `truncate(1)` raises the flag."""
    return tempfile.NamedTemporaryFile(prefix="corewalk-", buffering=0)


def is_raised(flag: str) -> bool:
    """A worker on another machine has no such file, and finishes what it has begun."""
    return os.path.exists(flag) and os.path.getsize(flag) > 0


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """A terminal sends Ctrl-C to every process. Processes that start in this context never receive it."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    from joblib.externals.loky.backend import resource_tracker as joblib_tracker

    # Starting either resource tracker can unblock the signal, so they start first.
    resource_tracker.ensure_running()
    joblib_tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
