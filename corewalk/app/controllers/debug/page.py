"""The Debug page's controller: its actions, and the results that its sections share."""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

from cachetools import LRUCache, cached

from corewalk.app.controllers.debug import state as events
from corewalk.app.controllers.debug.state import IN_USE, PREDICTIONS, RESPONSE, DebugState
from corewalk.app.controllers.events import Event, SearchAgain
from corewalk.app.controllers.tab import QUICK_SECONDS, Page
from corewalk.app.views.ranked import PAGE, error_id
from corewalk.app.workspace import EditedModel, State
from corewalk.app.workspace.edited_model import slot_of
from corewalk.app.workspace.job import Job, load_of
from corewalk.app.workspace.workspace import changed_since
from corewalk.core import machine
from corewalk.core.exceptions import CorewalkError
from corewalk.core.progress import Result, Work
from corewalk.debugging import Explanation
from corewalk.debugging.changes import ScoreChange, Side
from corewalk.debugging.comparison import Difference, RootChange
from corewalk.debugging.fixes import Fix, FixRequest
from corewalk.debugging.learned_roots import count_roots, learned_roots, own_root_history
from corewalk.debugging.ranking import Error, ErrorReport
from corewalk.debugging.responses import match_response, response_errors
from corewalk.debugging.surveys import Survey, fingerprint
from corewalk.debugging.trials import Case
from corewalk.debugging.wording import gains, named, number, one_line
from corewalk.display.words import counted
from corewalk.formats import read_upload
from corewalk.formats.stored.schemas import AppliedFix, Response
from corewalk.metrics import response_clusters
from corewalk.models import Model, TrainingOptions
from corewalk.text.document import Document

_RUNS_COUNTED = 32
_FILTERS = ("kinds", "source_types", "target_types", "documents", "confidence_at_least", "confidence_at_most")


@dataclass(frozen=True)
class DebugData:
    """What is shown above every section. Each of the model's fixes comes with whether it can be taken back.

    `scored_models` names the models that the scores come from, if the selected model is not one of them.
    """

    model: EditedModel
    document: Document | None
    fixes: list[tuple[AppliedFix, bool]]
    scored_models: list[str]


class DebugPage(Page[DebugState]):
    """Attributes:
    asked: the request whose search the user has started.
    peek: a side effect of that request's fix, which the text view shows instead of the selected mention.
    """

    name, schema = "debug", DebugState

    def forget_results(self) -> None:
        self.asked: FixRequest | None = None
        self.peek: RootChange | None = None
        self._trials: dict[str, tuple[Hashable, Job[Any]]] = {}
        self._more_cards: Counter[str] = Counter()
        # Each of these caches its latest result, so that a click recomputes only what it changes.
        self.difference = lru_cache(1)(Difference.on_shared_documents)
        self.request = lru_cache(1)(partial(FixRequest, run=self.run))
        self.learned_roots = lru_cache(1)(learned_roots)
        self.own_root_history = lru_cache(1)(own_root_history)
        self.count_roots = lru_cache(_RUNS_COUNTED)(count_roots)
        self._resolution = cached(LRUCache(1), key=fingerprint)(Model.resolve)
        self._explanation = lru_cache(1)(Explanation)
        self._response_survey = lru_cache(2)(_response_survey)

    def handle(self, event: Event) -> None:
        match event:
            case events.OpenCard(identity):
                self.tab.select(str(identity[0]), int(identity[1]))
                self.change(opened=tuple(identity))
            case events.ShowMore(key):
                self._more_cards[key] += PAGE
            case events.ShowEdge(document, source, target):
                self.tab.select(document, source)
                self.change(view="Edges", edges=(document, source, target, None))
            case events.ClearFilters():
                self.change(**{name: getattr(DebugState(), name) for name in _FILTERS})
            case events.FindFix(request):
                self.asked, self.peek = request, None
            case events.Peek(change):
                self.peek = change
            case events.ApplyFix(request, fix, preview):
                self._apply(request, fix, preview)
            case events.ShowCause([kind, source, target]):
                self.handle(events.ClearFilters())
                types = {"source_types": (source,), "target_types": (target,) if target else ()}
                self.change(section="Errors", system=IN_USE, kinds=(kind,), **types)
                if errors := self.survey().report.select(kinds=[str(kind)], **types):  # type: ignore[arg-type]
                    self.handle(events.OpenCard(error_id(errors[0])))
            case events.ApplyAdvice(advice, case):
                self._set(case.document, case.model, {advice.weight: advice.value}, "Advice", advice.by_side)
                self.change(weight=None)
            case SearchAgain():
                self._trials = {name: each for name, each in self._trials.items() if each[1].error is None}
            case events.TakeBackFix(model, document, fix):
                if not self.workspace.state.edited_for(document).can_take_back(fix):
                    raise changed_since("that fix's weights")
                self.workspace.edit_model(
                    model, document, lambda now: now.without_fix(fix), "taking a fix back"
                )
            case events.LoadResponse(name, content):
                self._load_response(name, content)
            case events.TrainNow():
                self._train_now()
            case events.TrainLike(fit, options):
                self.change(run=self.workspace.train(fit.documents, options))
            case events.TrainAgain(fit, options, document, mention, pinned):
                run = self.workspace.train(fit.documents, options, fit.model if options.start else None)
                if document in self.workspace.documents:
                    self.workspace.pin(document, mention, pinned)
                self.change(run=run, cluster=(document.name, document.gold_roots()[mention]), pin=mention)
            case _:
                super().handle(event)

    def data(self) -> DebugData:
        edited, state = self.tab.edited, self.workspace.state
        fixes = [(fix, edited.can_take_back(fix)) for fix in reversed(edited.fixes)]
        scored = {slot_of(each): each for each in state.documents if each.has_gold}
        if slot_of(self.tab.document) in scored:
            scored = {}
        return DebugData(
            edited, self.tab.document, fixes, [state.edited_for(each).name for each in scored.values()]
        )

    def cards_shown(self, key: str) -> int:
        return PAGE + self._more_cards[key]

    def responses(self) -> list[str]:
        """The names of the other systems whose output is loaded."""
        predicts = any(
            each.has_gold and each.predicted_labels is not None for each in self.workspace.documents
        )
        responses = [] if self.workspace.state.response is None else [RESPONSE]
        return [*responses, PREDICTIONS] if predicts else responses

    def survey(self, system: str = IN_USE) -> Survey:
        """The errors of the model in use, of a response, or of a named model without its moved weights."""
        state = self.workspace.state
        if system == IN_USE:
            return self.survey_of(state)
        if system in (RESPONSE, PREDICTIONS):
            predictions = tuple(each.predicted_labels for each in state.documents)
            return self._response_survey(
                state.documents, state.response if system == RESPONSE else None, predictions
            )
        model = self.model_named(system)
        return self.workspace.surveys.of(state.documents_like(model), lambda _: model, self.run)

    def survey_of(self, state: State) -> Survey:
        return self.workspace.surveys.of(state.documents, state.model_for, self.run)

    def run(self, work: Work[Result], is_small: bool) -> Result:
        """On a shared server the work is a job, so that it takes turns with other visitors' work."""
        return self.tab.wait_for(work, machine.is_shared(), "brief" if is_small else "heavy")

    def trial(self, name: str, key: Hashable, work: Work[Result], cases: list[Case]) -> Job[Result]:
        """The background job of this name, running or done. Asking with another key replaces it."""
        known, job = self._trials.get(name, (None, None))
        if job is None or known != key:
            if job is not None:
                job.stop()
            load = load_of([case.document for case in cases])
            job = self.workspace.start(Job(work, load))
            self._trials[name] = key, job
            job.wait(QUICK_SECONDS if load == "brief" else 0)
        return job

    def model_named(self, system: str) -> Model:
        state, document = self.workspace.state, self.tab.document
        edited = state.named_model(system, document)
        return state.model_for(document) if edited is None else edited.base

    def opened_error(self, report: ErrorReport) -> Error | None:
        """The open error. It stays open while the user looks at other mentions of its document."""
        opened, document = self.state.opened, self.tab.document
        if document is None or opened is None or opened[:1] != (document.name,):
            return None
        own = (error for error in report.errors if error.document.name == document.name)
        return next((error for error in own if tuple(error_id(error)) == opened), None)

    def explanation(self, document: Document, mention: int) -> Explanation:
        """The explanation always decodes by roots, whichever decoder Explore uses."""
        return self._explanation(
            self._resolution(self.workspace.state.model_for(document), document), mention
        )

    def _apply(self, request: FixRequest, fix: Fix, preview: Difference) -> None:
        document = request.resolution.document
        mention, wanted = named(document, request.mention), named(document, request.wanted)
        words = f"{document.name}: {mention} to the root {wanted}"
        self._set(document, request.resolution.model, fix.weights, words, preview.by_side)
        # Keep showing this request, which is now satisfied, instead of offering another.
        self.change(wanted=(document.name, request.mention, request.wanted))

    def _set(
        self,
        document: Document,
        model: Model,
        weights: Mapping[str, float],
        words: str,
        by_side: Mapping[Side, ScoreChange],
    ) -> None:
        """Set weights that were found for this model, as a fix that can be taken back."""
        document, state = self.workspace.require(document), self.workspace.state
        if fingerprint(state.model_for(document), document) != fingerprint(model, document):
            raise CorewalkError("the weights have changed since this fix was found; find it again")
        first, *others = weights
        effect = f"{one_line(first, 60)} {number(model.weights[first])} → {number(weights[first])}"
        effect = counted(len(weights), "weight") if others else effect
        if by_side:
            effect += f"; {gains(by_side)}, on the {model.graph} graph"
        self.workspace.apply(
            "a fix", state.using(state.edited_for(document).with_fix(weights, document, words, effect))
        )

    def _load_response(self, name: str, content: bytes) -> None:
        reading = read_upload(name, content)
        if reading.failures:
            raise CorewalkError(reading.failures[0])
        try:
            claims, notes = match_response(self.workspace.documents, reading.documents)
        except CorewalkError as error:
            raise CorewalkError(f"{name}: {error}") from error
        clusters = {key: [list(cluster) for cluster in own] for key, own in claims.items()}
        response = Response(name, (*reading.warnings, *notes), clusters)
        self.workspace.apply(f"loading the response {name}", replace(self.workspace.state, response=response))
        self.change(second=RESPONSE)

    def _train_now(self) -> None:
        labelled = [document for document in self.workspace.documents if document.has_gold]
        if not labelled:
            raise changed_since("the documents")
        chosen = next((document for document in labelled if document is self.tab.document), labelled[0])
        alike = [document for document in self.workspace.state.documents_like(chosen) if document.has_gold]
        self.change(run=self.workspace.train(alike, TrainingOptions()))


def _response_survey(
    documents: tuple[Document, ...], response: Response | None, predictions: object
) -> Survey:
    """With no response, score the documents' own predictions. `predictions` is only part of the cache key."""
    own = {each.name: response_clusters(each) for each in documents if each.predicted_labels is not None}
    return Survey(response_errors(documents, own if response is None else response.clusters))
