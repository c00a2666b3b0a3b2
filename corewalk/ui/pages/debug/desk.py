"""What the Debug page knows of a workspace and does to it. Nothing here draws."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar

from corewalk.core import limits
from corewalk.core.exceptions import CorewalkError
from corewalk.debugging import Explanation
from corewalk.debugging.comparison import Difference, RootChange
from corewalk.debugging.fixes import Fix, FixRequest
from corewalk.debugging.ranking import Error, ErrorReport, Progress
from corewalk.debugging.responses import Claims, match_response, response_errors
from corewalk.debugging.surveys import Survey, Surveys, fingerprint
from corewalk.debugging.wording import counted, flattered, named, number, one_line, points
from corewalk.formats import read_upload
from corewalk.metrics import response_clusters
from corewalk.models import Fit, Resolution, TrainingOptions
from corewalk.text.document import Document
from corewalk.views.ranked import error_id
from corewalk.workspace import Workspace
from corewalk.workspace.state import State, signature_of

IN_USE = "the model in use"
RESPONSE = "the response file"
PREDICTIONS = "the documents' own predictions"

Value = TypeVar("Value")


@dataclass
class Request:
    """How far the user has gone with a wish: whether they asked for the search, and the fix last shown."""

    wish: FixRequest | None = None
    asked: bool = False
    shown: Fix | None = None
    # One of that fix's effects elsewhere, which the text shows in place of the mention's own.
    peek: RootChange | None = None


@dataclass(frozen=True)
class Desk:
    space: Workspace

    def held(self, purpose: str, key: Hashable, make: Callable[[], Value]) -> Value:
        """One value for each purpose, made again when its key changes."""
        entry = self.space.scratch.get(f"debug.{purpose}")
        if entry is None or entry[0] != key:
            entry = self.space.scratch[f"debug.{purpose}"] = key, make()
        return entry[1]

    def responses(self) -> list[str]:
        """The other systems whose output is at hand."""
        predicts = any(each.has_gold and each.predicted_labels is not None for each in self.space.documents)
        return [RESPONSE] * bool(self._claims()) + [PREDICTIONS] * predicts

    def survey(self, system: str = IN_USE, progress: Progress | None = None) -> Survey:
        """Of the model in use, a response, or a model of the workspace by its name."""
        documents = self.space.documents
        if system == IN_USE:
            return self._survey_of(self.space.state, progress)
        if system in (RESPONSE, PREDICTIONS):
            predicted = (each for each in documents if each.predicted_labels is not None)
            claims = (
                self._claims() if system == RESPONSE else {d.name: response_clusters(d) for d in predicted}
            )
            return self.held(
                system,
                (documents, id(claims) if system == RESPONSE else str(claims)),
                lambda: Survey(response_errors(documents, claims)),
            )
        model = self.space.named_model(system)
        fitting = [document for document in documents if signature_of(document) == signature_of(model)]
        return self._surveys.of(fitting, lambda _: model, progress)

    def difference(self, before: ErrorReport, after: ErrorReport) -> Difference:
        return self.held("difference", (before, after), lambda: Difference.on_shared_documents(before, after))

    @property
    def _surveys(self) -> Surveys:
        return self.held("surveys", None, Surveys)

    def _survey_of(self, state: State, progress: Progress | None) -> Survey:
        return self._surveys.of(state.documents, lambda document: state.tuned_for(document).model, progress)

    def load_response(self, name: str, content: bytes) -> None:
        reading = read_upload(name, content)
        if reading.failures:
            raise CorewalkError(reading.failures[0])
        try:
            claims, notes = match_response(self.space.documents, reading.documents)
        except CorewalkError as error:
            raise CorewalkError(f"{name}: {error}") from error
        clusters = {key: [list(map(list, cluster)) for cluster in own] for key, own in claims.items()}
        self.space.view["debug.response"] = {
            "name": name,
            "notes": [*reading.warnings, *notes],
            "clusters": clusters,
        }

    def response_notes(self) -> list[str]:
        """The response file's name and size, then what was amiss in it."""
        if not self._claims():
            return []
        stored = self.space.view["debug.response"]
        notes = stored["notes"] if isinstance(stored.get("notes"), list) else []
        return [f"{stored.get('name')} answers {counted(len(self._claims()), 'document')}", *map(str, notes)]

    def _claims(self) -> Claims:
        stored = self.space.view.get("debug.response")
        # The stored object rides along, so that its id is not given to another.
        return self.held("claims", id(stored), lambda: (_checked_claims(stored), stored))[0]

    def open(self, identity: list[Any]) -> None:
        """Select what a card stands for: a document and a mention and, perhaps, an error there."""
        self.space.select(*identity[:2])
        self.space.view["debug.opened"] = identity

    def opened_error(self, report: ErrorReport) -> Error | None:
        """It stays open while other mentions of its document are looked at."""
        identity, document = self.space.view.get("debug.opened"), self.space.document
        if document is None or not isinstance(identity, list) or identity[:1] != [document.name]:
            return None
        return next(
            (e for e in report.errors if e.document.name == document.name and error_id(e) == identity), None
        )

    def resolution(self, document: Document) -> Resolution:
        """Always by roots, which are what there is to explain, whichever decoder Explore uses."""
        model = self.space.model_for(document)
        return self.held("resolution", fingerprint(model, document), lambda: model.resolve(document))

    def explanation(self, document: Document, mention: int) -> Explanation:
        resolution = self.resolution(document)
        return self.held("explanation", (resolution, mention), lambda: Explanation(resolution, mention))

    def request(self, why: Explanation) -> Request:
        return self.held("request", why, Request)

    def wish(self, why: Explanation, wanted: int) -> FixRequest:
        request = self.request(why)
        if request.wish is None or request.wish.wanted != wanted:
            request.wish = FixRequest(why.resolution, why.mention, wanted)
            request.asked, request.shown, request.peek = False, None, None
        return request.wish

    def preview(self, wish: FixRequest, fix: Fix, progress: Progress | None = None) -> Difference:
        """What the fix would do to all loaded documents."""
        after = self._survey_of(self._fixed(wish, fix), progress)
        return self.difference(self.survey().report, after.report)

    def apply(self, wish: FixRequest, fix: Fix) -> None:
        document, model = wish.resolution.document, wish.resolution.model
        if self.resolution(document) is not wish.resolution:
            raise CorewalkError("the weights have changed since this fix was found; find it again")
        (first, *others), difference = fix.weights, self.preview(wish, fix)
        change = f"{one_line(first, 60)} {number(model.weights[first])} → {number(fix.weights[first])}"
        score = (
            f"; CoNLL F1 {points(difference.gain)}"
            if any(each.has_gold for each in self.space.documents)
            else ""
        )
        score += f". {flattered(difference.before)}" if difference.before.trained_on else ""
        entry = {
            "wish": f"{document.name}: {named(document, wish.mention)} to the root "
            f"{named(document, wish.wanted)}",
            "effect": (counted(len(fix.weights), "weight") if others else change) + score,
            "before": {name: model.weights[name] for name in fix.weights},
            "after": dict(fix.weights),
        }
        # The page goes on showing this wish, now granted, in place of offering another.
        self.space.view["debug.wish"] = [document.name, wish.mention, wish.wanted]
        self.space.apply("a fix", replace(self._fixed(wish, fix), fixes=(*self.space.state.fixes, entry)))

    def can_take_back(self, entry: Mapping[str, Any]) -> bool:
        """Whether the weights are still as that fix left them."""
        before, after, weights = entry.get("before"), entry.get("after"), self.space.model.weights
        return (
            isinstance(before, dict)
            and isinstance(after, dict)
            and all(weights.get(name) == value for name, value in after.items())
        )

    def take_back(self, place: int) -> None:
        state = self.space.state
        restored = state.using(self.space.tuned.moved(state.fixes[place]["before"]))
        self.space.apply(
            "taking a fix back", replace(restored, fixes=state.fixes[:place] + state.fixes[place + 1 :])
        )

    def _fixed(self, wish: FixRequest, fix: Fix) -> State:
        state = self.space.state
        return state.using(state.tuned_for(wish.resolution.document).moved(fix.weights))

    def train_with_pin(self, fit: Fit, document: Document, mention: int, options: TrainingOptions) -> None:
        if document in self.space.documents:
            self.space.pin(document, mention)
        chosen = {option.name: getattr(options, option.name) for option in fields(options)}
        self.space.view["debug.run"] = self.space.train(fit.documents, **chosen).name

    def train(self) -> None:
        """With the default options, on the labelled documents that one model fits."""
        labelled = [document for document in self.space.documents if document.has_gold]
        chosen = self.space.document if self.space.document in labelled else labelled[0]
        alike = [document for document in labelled if signature_of(document) == signature_of(chosen)]
        self.space.view["debug.run"] = self.space.train(alike, pins=None).name


def _checked_claims(stored: Any) -> Claims:
    """A workspace file may hold anything here; what is not a response counts as none."""
    try:
        claims = {
            name: [[(first, last) for first, last in cluster] for cluster in clusters]
            for name, clusters in stored["clusters"].items()
        }
    except (AttributeError, LookupError, TypeError, ValueError):
        return {}
    spans = (span for clusters in claims.values() for cluster in clusters for span in cluster)
    # No file holds more tokens than bytes.
    sound = all(
        type(first) is type(last) is int and 0 <= first <= last < limits.FILE_BYTES for first, last in spans
    )
    return claims if sound else {}
