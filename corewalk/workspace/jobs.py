"""Long work in a thread of its own, so that the page stays alive and a reload loses nothing."""

import logging
import threading
from collections.abc import Callable, Sequence
from typing import Any

from corewalk.core.exceptions import CorewalkError
from corewalk.core.trace import Step
from corewalk.models import Fit, TrainingOptions
from corewalk.models.training import fit_quietly
from corewalk.text.document import Document


class Job:
    """Runs `work(job)`, which should set `progress` (0 to 1) and end soon after `stopping` turns true."""

    def __init__(self, name: str, result: Any = None) -> None:
        self.name = name
        self.result = result
        self.error: str | None = None
        self.progress = 0.0
        self.stopping = False
        self._thread: threading.Thread | None = None

    def start(self, work: Callable[["Job"], Any]) -> None:
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def stop(self) -> None:
        self.stopping = True

    def wait(self, seconds: float | None = None) -> None:
        if self._thread is not None:
            self._thread.join(seconds)

    def _run(self, work: Callable[["Job"], Any]) -> None:
        try:
            self.result = work(self)
        except CorewalkError as error:
            self.error = str(error)
        except Exception as error:
            # Nobody is there to catch it in this thread, and the page must not wait for ever.
            logging.getLogger("corewalk").exception("%s failed", self.name)
            self.error = (
                f"this failed through a fault in corewalk ({error!r}); the server's log has the details"
            )


class TrainingRun(Job):
    """A training, with the steps heard so far."""

    def __init__(
        self, name: str, documents: Sequence[Document], options: TrainingOptions, fit: Fit | None = None
    ) -> None:
        super().__init__(name, fit)
        self.documents = documents
        self.options = options
        self.steps: list[Step] = []
        self.names: tuple[str, ...] = ()

    @property
    def fit(self) -> Fit | None:
        return self.result

    def train(self) -> None:
        def hear(step: Step) -> bool:
            # During one long step the exact optimizers repeat the last, so that they can be stopped.
            if not self.steps or step.weights is not self.steps[-1].weights:
                self.steps.append(step)
            return self.stopping

        def name_weights(names: tuple[str, ...]) -> None:
            self.names = names

        def work(_: Job) -> Fit:
            try:
                return fit_quietly(self.documents, self.options, callback=hear, on_names=name_weights)
            finally:
                self.steps = []

        self.start(work)
