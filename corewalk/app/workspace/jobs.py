"""The kinds of job: training, cross-validating, searching the regions, and reading with an encoder."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from corewalk.app.workspace import queues
from corewalk.app.workspace.job import Job, load_of
from corewalk.app.workspace.worker import Reporter
from corewalk.core.progress import StoppedError
from corewalk.core.trace import Step
from corewalk.encoder import cache, source
from corewalk.evaluation import Evaluation, evaluate
from corewalk.models import Fit, Model, TrainingOptions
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
        started_from: Model | None = None,
    ) -> None:
        super().__init__(partial(_fit, documents, options), load_of(documents))
        self.documents, self.options, self.result, self.error = documents, options, fit, error
        self.names: tuple[str, ...] = ()
        self.steps: list[Step] = []
        # The new model also counts as trained on the documents of the model that it started from.
        self._earlier = started_from.training.get("documents", []) if started_from else []

    def perform(self) -> Fit:
        try:
            fit = super().perform()
        finally:
            self.steps = []
        seen = {each["digest"]: each for each in (*self._earlier, *fit.model.training["documents"])}
        model = replace(fit.model, training={**fit.model.training, "documents": list(seen.values())})
        labelled = tuple(document for document in self.documents if document.has_gold)
        return replace(fit, documents=labelled, model=model if self._earlier else fit.model)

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
    """A cross-validation. Documents that `started_from` was trained on are marked as not held out."""

    def __init__(
        self, documents: Sequence[Document], arguments: Mapping[str, Any], started_from: Model | None = None
    ) -> None:
        # Parallel folds need their own process, or all visitors would share the server's pool of workers.
        load = load_of(documents) if arguments.get("jobs", 1) == 1 else "heavy"
        super().__init__(partial(evaluate, documents, **arguments), load)
        self._seen = {each.name for each in documents if started_from and started_from.was_trained_on(each)}

    @classmethod
    def ended(cls, result: Evaluation | None = None, error: str | None = None) -> "EvaluationRun":
        run = cls((), {})
        run.result, run.error = result, error
        return run

    def perform(self) -> Evaluation:
        found, seen = super().perform(), self._seen
        folds = (
            replace(fold, seen=tuple(name for name in fold.documents if name in seen or name in fold.seen))
            for fold in found.folds
        )
        return replace(found, folds=tuple(folds))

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


class EncodingRun(Job[object]):
    """Downloads the model's encoder if necessary, and has it read a document into the `visitor`'s cache.

    It runs in the server's process, which keeps the encoder loaded. torch does not block the pages' threads.
    """

    def __init__(self, model: Model, document: Document, visitor: str | None) -> None:
        super().__init__(partial(model.features.compute, document, model.graph), load_of([document]))
        assert model.features.encoder is not None
        self._encoder, self._visitor, self.is_downloading = model.features.encoder.name, visitor, True

    def perform(self) -> bool:
        assert self._work is not None
        source.fetch(self._encoder, self._advance)
        self.is_downloading, self.progress = False, 0.0
        queue = queues.BRIEF if self._load == "brief" else queues.HEAVY
        with queue.turn(self), cache.reading_for(self._visitor):
            self._work(progress=self._advance)
        return True

    def _advance(self, fraction: float) -> None:
        self.progress = fraction
        if self.stopping:
            raise StoppedError("stopped; what the encoder has read so far is kept")
