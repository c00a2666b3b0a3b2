"""The kinds of job: training, cross-validating, searching the regions, and the work of an encoder."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from corewalk.app.workspace import queues
from corewalk.app.workspace.job import Job, load_of
from corewalk.app.workspace.worker import Reporter
from corewalk.core.progress import Progress, Result, StoppedError
from corewalk.core.trace import Step
from corewalk.encoder import cache, source
from corewalk.evaluation import Evaluation, evaluate
from corewalk.models import Fit, Model, TrainingOptions
from corewalk.models.finding import found_again, needs_finding
from corewalk.models.training import fit_quietly
from corewalk.regions.search import RegionSearch, SearchResult
from corewalk.text.document import Document


class TrainingRun(Job[Fit]):
    """A training. While it runs, `steps` are the steps so far, and `names` name their weights."""

    def __init__(
        self,
        documents: Sequence[Document],
        options: TrainingOptions,
        fit: Fit | None = None,
        error: str | None = None,
    ) -> None:
        super().__init__(partial(_fit, documents, options), load_of(documents))
        self.documents, self.options, self.result, self.error = documents, options, fit, error
        self.names: tuple[str, ...] = ()
        self.steps: list[Step] = []

    def perform(self) -> Fit:
        try:
            fit = super().perform()
        finally:
            self.steps = []
        return replace(fit, documents=tuple(document for document in self.documents if document.has_gold))

    @property
    def nbytes(self) -> int:
        """The size of the result's steps, which take nearly all of its memory."""
        steps = (step for run in self.result.search.runs for step in run.trace) if self.result else ()
        arrays = (each for step in steps for each in (step.weights, step.logits, step.direction))
        return sum(each.nbytes for each in arrays if each is not None)

    def record(self, report: Step | tuple[str, ...]) -> None:
        if isinstance(report, Step):
            self.has_partial_result = True
            self.steps.append(report)
        else:
            self.names = report


def _fit(documents: Sequence[Document], options: TrainingOptions, progress: Reporter) -> Fit:
    """The fit is sent back without its documents, because the server already has them."""
    fit = fit_quietly(documents, options, callback=progress.on_step, on_names=progress.send)
    return replace(fit, documents=())


class EvaluationRun(Job[Evaluation]):
    """A cross-validation, with the `arguments` of `evaluate`."""

    def __init__(self, documents: Sequence[Document], arguments: Mapping[str, Any]) -> None:
        # Parallel folds need their own process, or all visitors would share the server's pool of workers.
        load = load_of(documents) if arguments.get("jobs", 1) == 1 else "heavy"
        super().__init__(partial(evaluate, documents, **arguments), load)

    @classmethod
    def ended(cls, result: Evaluation | None = None, error: str | None = None) -> "EvaluationRun":
        run = cls((), {})
        run.result, run.error = result, error
        return run

    def record(self, report: float) -> None:
        self.has_partial_result = report > 0
        self.progress = report


class SearchRun(Job[SearchResult]):
    """A search of the regions, with the number of `steps` so far and the latest `objective`."""

    def __init__(self, search: RegionSearch) -> None:
        super().__init__(partial(_search, search), load_of(search.documents))
        self.search = search
        self.steps, self.objective = 0, 0.0

    def record(self, report: Step) -> None:
        self.has_partial_result = True
        self.steps += 1
        self.objective = report.objective


def _search(search: RegionSearch, progress: Reporter) -> SearchResult:
    return search.run(progress.on_step)


class _InTheServer(Job[Result]):
    """A job that runs in the server's process, which keeps the encoder loaded."""

    def _advance(self, fraction: float) -> None:
        self.progress = fraction
        if self.stopping:
            raise StoppedError("this was stopped before its end")


class DownloadRun(_InTheServer[bool]):
    """Agrees to an encoder, and downloads it if necessary."""

    def __init__(self, encoder: str) -> None:
        super().__init__()
        self.encoder = encoder

    def perform(self) -> bool:
        source.fetch(self.encoder, self._advance)
        return True


class EncodingRun(_InTheServer[Document]):
    """Has a model read a document into the `visitor`'s cache. The result has that model's mentions."""

    def __init__(self, model: Model, document: Document, visitor: str | None) -> None:
        super().__init__(load=load_of([document]))
        self._model, self.document, self._visitor = model, document, visitor

    def perform(self) -> Document:
        queue, model = queues.BRIEF if self._load == "brief" else queues.HEAVY, self._model
        # The encoder runs in whichever step comes first, and takes nearly all of the time.
        middle = 0.9 if needs_finding(self.document, model) else 0
        with queue.turn(self), cache.reading_for(self._visitor):
            document = found_again(self.document, model, Progress(self._advance, 0, middle).report)
            model.features.compute(document, model.graph, Progress(self._advance, middle, 1).report)
        return document
