"""Long work in a thread of its own, so that the page stays alive and a reload loses nothing."""

import logging
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Generic, TypeVar

from corewalk.core.exceptions import CorewalkError
from corewalk.core.trace import Step
from corewalk.encoder import source
from corewalk.evaluation import Evaluation, evaluate
from corewalk.models import Fit, Model, TrainingOptions
from corewalk.models.training import fit_quietly
from corewalk.regions.search import RegionSearch, SearchResult
from corewalk.text.document import Document

Result = TypeVar("Result")


class Job(Generic[Result]):
    """Once it has ended it has a `result` or an `error`. Its work ends soon after `stopping` turns true."""

    def __init__(self, result: Result | None = None) -> None:
        self.result = result
        self.error: str | None = None
        self.stopping = False
        self._thread: threading.Thread | None = None

    def start(self, work: Callable[[], Result]) -> None:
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


class TrainingRun(Job[Fit]):
    """A training, with the steps heard so far and the names of their weights."""

    def __init__(
        self, documents: Sequence[Document], options: TrainingOptions, fit: Fit | None = None
    ) -> None:
        super().__init__(fit)
        self.documents = documents
        self.options = options
        self.steps: list[Step] = []
        self.names: tuple[str, ...] = ()

    def train(self, started_from: Model | None = None) -> None:
        """The new model counts as trained on whatever the one that it `started_from` was."""

        def hear(step: Step) -> bool:
            if not step.repeated:
                self.steps.append(step)
            return self.stopping

        def name_weights(names: tuple[str, ...]) -> None:
            self.names = names

        def work() -> Fit:
            try:
                fit = fit_quietly(self.documents, self.options, callback=hear, on_names=name_weights)
            finally:
                self.steps = []
            earlier = started_from.training.get("documents", []) if started_from else []
            seen = {each["digest"]: each for each in (*earlier, *fit.model.training["documents"])}
            training = {**fit.model.training, "documents": list(seen.values())}
            return replace(fit, model=replace(fit.model, training=training)) if earlier else fit

        self.start(work)


class EvaluationRun(Job[Evaluation]):
    """A cross-validation. `progress` goes from 0 to 1."""

    progress = 0.0

    def evaluate(
        self, documents: Sequence[Document], arguments: Mapping[str, Any], started_from: Model | None = None
    ) -> None:
        """Documents that the model it `started_from` was trained on are marked as not held out."""
        seen = {each.name for each in documents if started_from and started_from.was_trained_on(each)}

        def advance(done: int, total: int) -> bool:
            self.progress = done / total
            return self.stopping

        def work() -> Evaluation:
            found = evaluate(documents, progress=advance, **arguments)
            folds = (
                replace(
                    fold, seen=tuple(name for name in fold.documents if name in seen or name in fold.seen)
                )
                for fold in found.folds
            )
            return replace(found, folds=tuple(folds))

        self.start(work)


class SearchRun(Job[SearchResult]):
    """A search of the regions, started at once. `steps` and `latest` are what it has reported."""

    def __init__(self, search: RegionSearch) -> None:
        super().__init__()
        self.search = search
        self.steps = 0
        self.latest: Step | None = None
        self.start(lambda: search.run(self._hear))

    def _hear(self, step: Step) -> bool:
        self.steps, self.latest = self.steps + (not step.repeated), step
        return self.stopping


class EncodingRun(Job[bool]):
    """An encoder's download, if need be, and then its reading of a document. It is started at once."""

    def __init__(self, model: Model, document: Document) -> None:
        super().__init__()
        self.is_downloading, self.progress = True, 0.0
        self.start(lambda: self._encode(model, document))

    def _encode(self, model: Model, document: Document) -> bool:
        assert model.features.encoder is not None
        source.fetch(model.features.encoder.name, self._advance)
        self.is_downloading, self.progress = False, 0.0
        model.features.compute(document, model.graph, self._advance)
        return True

    def _advance(self, part: float) -> None:
        self.progress = part
        if self.stopping:
            raise CorewalkError("stopped; what the encoder has read so far is kept")
