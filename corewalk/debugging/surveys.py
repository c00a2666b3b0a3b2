"""A cache of the errors of the last few models, so that undoing a fix or comparing is instant."""

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from cachetools import LRUCache

from corewalk.core.exceptions import CorewalkError
from corewalk.core.progress import Listener
from corewalk.debugging.ranking import ErrorReport, Findings
from corewalk.debugging.running import Runner
from corewalk.models import Model
from corewalk.text.document import Document

_MODELS_KEPT = 5
# The cache's size for one model. Its documents share this equally, so any corpus fits.
_ROOM = 10**6
_FEW_MENTIONS = 3_000


def fingerprint(model: Model, document: Document) -> Hashable:
    """A cache key. It is equal when the resolution is the same, and so is the mark "trained on"."""
    weights = model.vector.tobytes(), model.stop
    return document, model.kind, model.graph, model.features, weights, model.was_trained_on(document)


@dataclass(frozen=True)
class Survey:
    """A report, and the error message for each document that had to be left out of it."""

    report: ErrorReport
    refusals: tuple[str, ...] = ()


class Surveys:
    """Findings are cached by document, so an interrupted survey continues where it stopped."""

    def __init__(self) -> None:
        self._findings: LRUCache[Hashable, tuple[Findings | str, int]] = LRUCache(
            _MODELS_KEPT * _ROOM, getsizeof=lambda entry: entry[1]
        )
        self._lock = threading.Lock()
        self._survey = lru_cache(_MODELS_KEPT)(_survey)

    def of(
        self, documents: Sequence[Document], model_for: Callable[[Document], Model], run: Runner
    ) -> Survey:
        cases = [(model_for(document), document) for document in documents]
        keys = [fingerprint(*case) for case in cases]
        with self._lock:
            known = {key: self._findings[key][0] for key in keys if key in self._findings}
        missing = {key: case for key, case in zip(keys, cases, strict=True) if key not in known}
        found: list[Findings | str] = []
        try:
            if missing:
                is_small = sum(len(document.mentions) for _, document in missing.values()) <= _FEW_MENTIONS
                found = run(partial(_find_the_rest, list(missing.values()), found), is_small)
        finally:
            for (key, case), findings in zip(missing.items(), found, strict=False):
                known[key] = _with_originals(findings, *case)
            with self._lock:
                self._findings.update({key: (each, _ROOM // len(keys)) for key, each in known.items()})
        return self._survey(tuple(known[key] for key in keys))


def _find_the_rest(
    cases: Sequence[tuple[Model, Document]], found: list[Findings | str], progress: Listener
) -> list[Findings | str]:
    for model, document in cases[len(found) :]:
        progress(len(found) / len(cases))
        found.append(_findings(model, document))
    return found


def _with_originals(findings: Findings | str, model: Model, document: Document) -> Findings | str:
    """Another process sends back copies. Documents are compared by identity, so restore the originals."""
    if isinstance(findings, str):
        return findings
    return replace(findings, model=model, clustering=replace(findings.clustering, document=document))


def _findings(model: Model, document: Document) -> Findings | str:
    try:
        return Findings.of_resolution(model.resolve(document))
    except CorewalkError as refusal:
        return str(refusal)


def _survey(found: tuple[Findings | str, ...]) -> Survey:
    report = ErrorReport(tuple(each for each in found if isinstance(each, Findings)))
    return Survey(report, tuple(each for each in found if isinstance(each, str)))
