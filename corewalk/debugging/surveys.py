"""The errors of the few models last looked at, kept so that undoing a fix or comparing costs nothing."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from corewalk.core.exceptions import CorewalkError
from corewalk.debugging.ranking import ErrorReport, Findings, Progress
from corewalk.models import Model
from corewalk.text.document import Document

_MODELS_KEPT = 5

Value = TypeVar("Value")


def fingerprint(model: Model, document: Document) -> Hashable:
    """Equal wherever resolving gives the same, and the score carries the same mark."""
    weights = model.vector.tobytes(), model.stop
    return document, model.kind, model.graph, model.features, weights, model.was_trained_on(document)


@dataclass(frozen=True)
class Survey:
    """A report, and the refusal for each document that had to be left out of it."""

    report: ErrorReport
    refusals: tuple[str, ...] = ()


class Surveys:
    """Findings are kept by document, so a survey that was cut short goes on where it ended."""

    def __init__(self) -> None:
        self._findings: OrderedDict[Hashable, Findings | str] = OrderedDict()
        self._surveys: OrderedDict[Hashable, Survey] = OrderedDict()
        self._most_documents = 1

    def of(
        self,
        documents: Sequence[Document],
        model_for: Callable[[Document], Model],
        progress: Progress | None = None,
    ) -> Survey:
        self._most_documents = max(self._most_documents, len(documents))

        def find(place: int, model: Model) -> Findings | str:
            if progress is not None:
                progress(place, len(documents))
            try:
                return Findings.of_resolution(model.resolve(documents[place]))
            except CorewalkError as refusal:
                return str(refusal)

        found = []
        for place, document in enumerate(documents):
            model = model_for(document)
            key, room = fingerprint(model, document), _MODELS_KEPT * self._most_documents
            found.append(_kept(self._findings, key, room, partial(find, place, model)))
        report = ErrorReport(tuple(each for each in found if isinstance(each, Findings)))
        refusals = tuple(each for each in found if isinstance(each, str))
        return _kept(self._surveys, tuple(found), _MODELS_KEPT, lambda: Survey(report, refusals))


def _kept(held: OrderedDict[Hashable, Value], key: Hashable, room: int, make: Callable[[], Value]) -> Value:
    value = held[key] = held.pop(key, None) or make()
    while len(held) > room:
        held.popitem(last=False)
    return value
