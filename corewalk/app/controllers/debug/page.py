"""The Debug page's controller: its actions, and the results that its sections share."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from cachetools import LRUCache, cached

from corewalk.app.controllers.debug import state as events
from corewalk.app.controllers.debug.state import IN_USE, PREDICTIONS, RESPONSE, DebugState
from corewalk.app.controllers.events import Event, TrainLike
from corewalk.app.controllers.page import Page
from corewalk.app.views.ranked import PAGE, error_id
from corewalk.app.workspace import EditedModel, State
from corewalk.app.workspace.edited_model import signature_of, slot_of
from corewalk.app.workspace.samples import is_sample
from corewalk.app.workspace.workspace import changed_since
from corewalk.core.exceptions import CorewalkError
from corewalk.debugging import Explanation
from corewalk.debugging.aims import Aim
from corewalk.debugging.changes import ScoreChange, Side
from corewalk.debugging.comparison import Difference, RootChange
from corewalk.debugging.error_fixes import ErrorRequest
from corewalk.debugging.fixes import Fix, FixRequest
from corewalk.debugging.learned_roots import count_roots, learned_roots, own_root_history
from corewalk.debugging.ranking import Error, ErrorReport
from corewalk.debugging.responses import match_response, response_errors
from corewalk.debugging.surveys import Survey, fingerprint
from corewalk.debugging.wording import fate, gains, named, number, one_line
from corewalk.display.words import counted
from corewalk.formats import read_upload
from corewalk.formats.stored.schemas import AppliedFix, Response
from corewalk.metrics import response_clusters
from corewalk.models import Model, Resolution, TrainingOptions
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
        self.asked: events.Request | None = None
        self.peek: RootChange | None = None
        self._more_cards: Counter[str] = Counter()
        # Each of these caches its latest result, so that a click recomputes only what it changes.
        self.difference = lru_cache(1)(Difference.on_shared_documents)
        self.request = lru_cache(1)(partial(FixRequest, run=self.run))
        self.error_request = lru_cache(1)(self._error_request)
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
            case events.CorrectError(aim):
                document, correction = aim.error.document, aim.correction
                made = self.workspace.state.corrections.get(document.name, ())
                self.workspace.set_corrections(document, (*made, correction), "a correction")
                self.tab.tell(f"Corrected: {correction.description}")
            case events.ShowCause([kind, source, target]):
                self.handle(events.ClearFilters())
                types = {"source_types": (source,), "target_types": (target,) if target else ()}
                self.change(section="Errors", system=IN_USE, kinds=(kind,), **types)
                if errors := self.survey().report.select(kinds=[str(kind)], **types):  # type: ignore[arg-type]
                    self.handle(events.OpenCard(error_id(errors[0])))
            case events.ApplyAdvice(advice, case):
                self._set(case.document, case.model, {advice.weight: advice.value}, "Advice", advice.by_side)
                self.change(weight=None)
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
            case TrainLike(fit, options):
                self.change(run=self.workspace.train(fit.documents, options))
            case events.TrainAgain(fit, options, document, mention, pinned):
                run = self.workspace.train(fit.documents, options)
                if document in self.workspace.documents:
                    self.workspace.pin(document, mention, pinned)
                self.change(run=run, cluster=(document.name, document.gold_roots()[mention]), pin=mention)
            case _:
                super().handle(event)

    def data(self) -> DebugData:
        edited, state = self.tab.edited, self.workspace.state
        fixes = [(fix, edited.can_take_back(fix)) for fix in reversed(edited.fixes)]
        scored = {slot_of(each): each for each in state.evidence if each.has_gold}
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
        alike = [document for document in state.evidence if signature_of(document) == signature_of(model)]
        return self.workspace.surveys.of(alike, lambda _: model, self.run)

    def survey_of(self, state: State, beside: Document | None = None) -> Survey:
        """The errors in the evidence or, `beside` a sample that is no part of it, in the samples."""
        documents = state.evidence
        if beside is not None and beside not in documents:
            documents = tuple(filter(is_sample, state.documents))
        return self.workspace.surveys.of(documents, state.model_for, self.run)

    def _error_request(self, resolution: Resolution, error: Error, report: ErrorReport) -> ErrorRequest:
        cases = [case for case in report.cases if slot_of(case.document) == slot_of(error.document)]
        return ErrorRequest(Aim.of(resolution, error), cases, self.run)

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

    def _apply(self, request: events.Request, fix: Fix, preview: Difference) -> None:
        document, model = request.resolution.document, request.resolution.model
        if isinstance(request, ErrorRequest):
            self._set(document, model, fix.weights, f"{document.name}: {request.aim.words}", preview.by_side)
            mention = request.aim.error.link[0]
            wanted = fix.model.resolve(document).roots[mention]
            self.tab.tell(fate(request.aim.error, preview))
        else:
            mention, wanted = request.mention, request.wanted
            words = f"{document.name}: {named(document, mention)} to the root {named(document, wanted)}"
            self._set(document, model, fix.weights, words, preview.by_side)
        # Keep showing this request, which is now satisfied, instead of offering another.
        self.change(wanted=(document.name, mention, wanted))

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
