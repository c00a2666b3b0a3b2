"""Work in several processes through joblib, which can be stopped and keeps what it has."""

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

# The command line sets it at the first Ctrl-C.
INTERRUPTED = threading.Event()

_POLL_SECONDS = 0.1
_END = object()
_COLLECTOR = "corewalk collector"


def in_parallel(
    works: Sequence[Callable[[Callback], Result | None]],
    jobs: int,
    wants_stop: Callable[[], object] = INTERRUPTED.is_set,
) -> Generator[Result, None, None]:
    """The results in order. Once `wants_stop`, the work under way ends with what it has, and no more begins.

    A callback cannot reach into another process, so the workers watch a file that grows to say stop.
    """
    import joblib

    # It is deleted once both this function and the thread below have let go of it.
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
    """For a process that is about to exit."""
    for worker in active_children():
        worker.terminate()
    # A collector now tidies up after joblib. If the exit did so at the same time, joblib would complain.
    for thread in threading.enumerate():
        if thread.name == _COLLECTOR:
            thread.join(timeout=10)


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
    """A terminal sends it to every process. Those that start within this never hear it."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    from joblib.externals.loky.backend import resource_tracker as joblib_tracker

    # Starting either helper can lift the block, so they start first.
    resource_tracker.ensure_running()
    joblib_tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
