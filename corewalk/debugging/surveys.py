"""The errors of the few models last looked at, kept so that undoing a fix or comparing costs nothing."""

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from cachetools import LRUCache

from corewalk.core.exceptions import CorewalkError
from corewalk.debugging.ranking import ErrorReport, Findings, Progress
from corewalk.models import Model
from corewalk.text.document import Document

_MODELS_KEPT = 5
# Each document's findings take an equal part of this room, so that it holds one model's for a whole corpus.
_ROOM = 10**6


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
        self._findings: LRUCache[Hashable, tuple[Findings | str, int]] = LRUCache(
            _MODELS_KEPT * _ROOM, getsizeof=lambda entry: entry[1]
        )
        self._lock = threading.Lock()
        self._survey = lru_cache(_MODELS_KEPT)(_survey)

    def of(
        self,
        documents: Sequence[Document],
        model_for: Callable[[Document], Model],
        progress: Progress | None = None,
    ) -> Survey:
        found = []
        for place, document in enumerate(documents):
            model = model_for(document)
            key = fingerprint(model, document)
            with self._lock:
                findings, _ = self._findings.get(key, (None, 0))
            if findings is None:
                if progress is not None:
                    progress(place, len(documents))
                findings = _findings(model, document)
            with self._lock:
                self._findings[key] = findings, _ROOM // len(documents)
            found.append(findings)
        return self._survey(tuple(found))


def _findings(model: Model, document: Document) -> Findings | str:
    try:
        return Findings.of_resolution(model.resolve(document))
    except CorewalkError as refusal:
        return str(refusal)


def _survey(found: tuple[Findings | str, ...]) -> Survey:
    report = ErrorReport(tuple(each for each in found if isinstance(each, Findings)))
    return Survey(report, tuple(each for each in found if isinstance(each, str)))
