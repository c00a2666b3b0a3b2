"""Running a job in a separate process, where it cannot hold up the pages and its memory is freed at the end.

The work is pickled to standard input. Reports and then the outcome come back as pickles. A stop is signalled
through a file, because on Windows a thread that waits on standard input stalls imports and new processes.
"""

import os
import pickle
import subprocess
import sys
import threading
import traceback
import warnings
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import IO, Any

import psutil

from corewalk.core import limits
from corewalk.core.exceptions import CorewalkError, CorewalkWarning
from corewalk.core.parallel import is_raised, stop_flag
from corewalk.core.progress import Result, StoppedError, Work
from corewalk.core.trace import Step

_REPORT_SECONDS = 0.2


@dataclass(frozen=True)
class Reporter:
    """What a job's work gets as `progress`. It is a `Listener`, and `on_step` is an optimizer's callback."""

    send: Callable[[Any], None]
    should_stop: Callable[[], bool]

    def __call__(self, fraction: float) -> None:
        self.send(fraction)
        if self.should_stop():
            raise StoppedError("this was stopped before its end")

    def on_step(self, step: Step) -> bool:
        if not step.repeated:
            self.send(replace(step, logits=None, direction=None))
        return self.should_stop()


def run(work: Work[Result], reporter: Reporter, most_bytes: float = float("inf")) -> Result:
    """Do the work in a new process, and pass its reports on. A result over `most_bytes` is refused."""
    process = psutil.Popen(
        [sys.executable, "-P", "-c", f"import {__name__} as worker; worker.serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "1"},
        # A new group does not get Ctrl-C. Not a new session, as Linux would then ignore the niceness.
        process_group=0,
    )
    with process, stop_flag() as flag, ThreadPoolExecutor(1) as pipes:

        def send() -> None:
            with process.stdin:
                pickle.dump((work, most_bytes, flag.name), process.stdin)

        def watching(use_pipe: Callable[[], Any]) -> Any:
            """Use a pipe while polling for a stop, because the process may be slow to answer."""
            pending = pipes.submit(use_pipe)
            while True:
                if reporter.should_stop():
                    flag.truncate(1)
                if wait([pending], _REPORT_SECONDS).done:
                    return pending.result()

        try:
            process.nice(psutil.IDLE_PRIORITY_CLASS if psutil.WINDOWS else 19)
            watching(send)
            while isinstance(message := watching(lambda: pickle.load(process.stdout)), list):
                for report in message:
                    reporter.send(report)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError, psutil.NoSuchProcess):
            raise CorewalkError(
                "this job's process was ended, most likely for lack of memory; try a smaller job"
            ) from None
        finally:
            _kill(process)
    result, error = message
    if error is not None:
        raise error
    return result


def _family(process: psutil.Process) -> list[psutil.Process]:
    return [*process.children(recursive=True), process]


def _kill(process: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        for member in _family(process):
            with suppress(psutil.NoSuchProcess):
                member.kill()


def _resident_bytes() -> int:
    total = 0
    for member in _family(psutil.Process()):
        with suppress(psutil.NoSuchProcess):
            total += member.memory_info().rss
    return total


def serve() -> None:
    """The worker's side. It ends by itself if the server is gone."""
    channel = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    warnings.simplefilter("ignore", CorewalkWarning)
    work, most_bytes, flag = pickle.load(sys.stdin.buffer)
    reports: deque[object] = deque()
    outcomes: list[bytes] = []
    ended = threading.Event()

    def do() -> None:
        outcomes.append(_outcome(work, Reporter(reports.append, lambda: is_raised(flag)), most_bytes))
        ended.set()

    threading.Thread(target=do, daemon=True).start()
    with suppress(OSError):
        while not ended.wait(_REPORT_SECONDS) and _resident_bytes() < limits.JOB_BYTES:
            _send(channel, pickle.dumps([reports.popleft() for _ in range(len(reports))]))
        too_large = CorewalkError(
            f"this needs more than the {limits.JOB_BYTES / 1e9:g} GB of memory that one job of the app may "
            "take; try a smaller job, or use the command line"
        )
        _send(channel, pickle.dumps(list(reports)))
        _send(channel, outcomes[0] if outcomes else pickle.dumps((None, too_large)))
    _kill(psutil.Process())


def _outcome(work: Work[object], reporter: Reporter, most_bytes: float) -> bytes:
    try:
        outcome = pickle.dumps((work(progress=reporter), None))
        if len(outcome) > most_bytes:
            raise CorewalkError(
                f"the result is past the {most_bytes / 1e6:,.0f} MB that this shared server keeps for one "
                "job; ask for fewer restarts or steps, or run corewalk on your own machine"
            )
        return outcome
    except CorewalkError as error:
        return pickle.dumps((None, CorewalkError(str(error))))
    except Exception as error:
        traceback.print_exc()
        return pickle.dumps((None, RuntimeError(repr(error))))


def _send(channel: IO[bytes], message: bytes) -> None:
    channel.write(message)
    channel.flush()
