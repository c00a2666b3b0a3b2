"""The kinds of job: training, cross-validating, searching the regions, and reading with an encoder."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from corewalk.app.workspace import queues
from corewalk.app.workspace.job import Job, are_small
from corewalk.app.workspace.worker import Tell
from corewalk.core.exceptions import CorewalkError
from corewalk.core.trace import Step
from corewalk.encoder import cache, source
from corewalk.evaluation import Evaluation, evaluate
from corewalk.models import Fit, Model, TrainingOptions
from corewalk.models.training import fit_quietly
from corewalk.regions.search import RegionSearch, SearchResult
from corewalk.text.document import Document


class TrainingRun(Job[Fit]):
    """A training, with the steps heard so far and the names of their weights."""

    def __init__(
        self,
        documents: Sequence[Document],
        options: TrainingOptions,
        fit: Fit | None = None,
        error: str | None = None,
    ) -> None:
        super().__init__(fit, error)
        self.documents = documents
        self.options = options
        self.names: tuple[str, ...] = ()
        self.steps: list[Step] = []

    def train(self, started_from: Model | None = None) -> None:
        """The new model counts as trained on whatever the one that it `started_from` was."""

        def work() -> Fit:
            try:
                fit = self.carry_out(partial(_fit, self.documents, self.options), are_small(self.documents))
            finally:
                self.steps = []
            earlier = started_from.training.get("documents", []) if started_from else []
            seen = {each["digest"]: each for each in (*earlier, *fit.model.training["documents"])}
            model = replace(fit.model, training={**fit.model.training, "documents": list(seen.values())})
            labelled = tuple(document for document in self.documents if document.has_gold)
            return replace(fit, documents=labelled, model=model if earlier else fit.model)

        self.start(work)

    @property
    def nbytes(self) -> int:
        """Of its result's steps, which are nearly all of it."""
        steps = (step for run in self.result.search.runs for step in run.trace) if self.result else ()
        arrays = (each for step in steps for each in (step.weights, step.logits, step.direction))
        return sum(each.nbytes for each in arrays if each is not None)

    def hear(self, news: Step | tuple[str, ...]) -> None:
        if isinstance(news, Step):
            self.steps.append(news)
        else:
            self.names = news

    @property
    def has_partial_result(self) -> bool:
        return bool(self.steps)


def _fit(documents: Sequence[Document], options: TrainingOptions, tell: Tell) -> Fit:
    """Without its documents, which the server has."""

    def hear(step: Step) -> bool:
        return tell(None if step.repeated else replace(step, logits=None, direction=None))

    return replace(fit_quietly(documents, options, callback=hear, on_names=tell), documents=())


class EvaluationRun(Job[Evaluation]):
    """A cross-validation."""

    def evaluate(
        self, documents: Sequence[Document], arguments: Mapping[str, Any], started_from: Model | None = None
    ) -> None:
        """Documents that the model it `started_from` was trained on are marked as not held out."""
        seen = {each.name for each in documents if started_from and started_from.was_trained_on(each)}

        def work() -> Evaluation:
            # The server's own pool of processes would be everybody's.
            is_small = are_small(documents) and arguments.get("jobs", 1) == 1
            found = self.carry_out(partial(_evaluate, documents, arguments), is_small)
            folds = (
                replace(
                    fold, seen=tuple(name for name in fold.documents if name in seen or name in fold.seen)
                )
                for fold in found.folds
            )
            return replace(found, folds=tuple(folds))

        self.start(work)

    @property
    def has_partial_result(self) -> bool:
        return self.progress > 0


def _evaluate(documents: Sequence[Document], arguments: Mapping[str, Any], tell: Tell) -> Evaluation:
    return evaluate(documents, progress=lambda done, total: tell(done / total), **arguments)


class SearchRun(Job[SearchResult]):
    """A search of the regions. `steps` and the latest `objective` are what it has reported."""

    def __init__(self, search: RegionSearch) -> None:
        super().__init__()
        self.search = search
        self.steps, self.objective = 0, 0.0

    def climb(self) -> None:
        self.start(lambda: self.carry_out(partial(_search, self.search), are_small(self.search.documents)))

    def hear(self, news: float) -> None:
        self.steps += 1
        self.objective = news

    @property
    def has_partial_result(self) -> bool:
        return self.steps > 0


def _search(search: RegionSearch, tell: Tell) -> SearchResult:
    return search.run(lambda step: tell(None if step.repeated else step.objective))


class EncodingRun(Job[bool]):
    """An encoder's download, if need be, and then its reading of a document.

    It runs in the server's own process, which keeps the encoder loaded. torch lets the pages go on.
    """

    is_downloading = True

    def encode(self, model: Model, document: Document, owner: str | None) -> None:
        def work() -> bool:
            assert model.features.encoder is not None
            source.fetch(model.features.encoder.name, self._advance)
            self.is_downloading, self.progress = False, 0.0
            with (
                (queues.BRIEF if are_small([document]) else queues.HEAVY).turn(self),
                cache.reading_for(owner),
            ):
                model.features.compute(document, model.graph, self._advance)
            return True

        self.start(work)

    def _advance(self, part: float) -> None:
        if self.tell(part):
            raise CorewalkError("stopped; what the encoder has read so far is kept")
