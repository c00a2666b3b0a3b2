"""The exact CoNLL F1 of documents with one weight of their model set to another value."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from corewalk import metrics
from corewalk.core.arrays import FloatArray, IntArray
from corewalk.core.exceptions import CorewalkError
from corewalk.core.pairs import PairFeatures
from corewalk.core.progress import Listener, ignore
from corewalk.core.walk.roots import decode_roots
from corewalk.core.walk.stretches import Stretch
from corewalk.core.walk.transitions import Walk
from corewalk.debugging.changes import Side, places_by_side
from corewalk.models import Model
from corewalk.models.model import STOP
from corewalk.text.document import Document

# A weight's name and a value for it.
Setting = tuple[str, float]
UNCHANGED: Setting = ("", 0.0)
# The most mentions in an excerpt, and the most excerpts of a document.
_EXCERPT, _EXCERPTS = 750, 4


class Case(NamedTuple):
    """A labelled document, and the model that resolved it."""

    document: Document
    model: Model
    trained_on: bool


@dataclass(frozen=True)
class Curve:
    """For each side, the CoNLL F1 at each value of a weight. It is NaN where a walk cannot be solved."""

    weight: str
    now: float
    values: list[float]
    scores: dict[Side, list[float]]
    documents: dict[Side, int]


def counts_under(
    cases: Sequence[Case], settings: Sequence[Setting], progress: Listener, in_excerpts: bool = False
) -> FloatArray:
    """The counts, of shape (settings, cases, 3, 4). A model that lacks a setting's weight is unchanged.

    `in_excerpts` gives only an estimate for a long document, in a time that does not grow with its length.
    """
    counts = np.zeros((len(settings), len(cases), 3, 4))
    # A document at a time, as the features of a large corpus do not all stay in memory.
    for place, (document, model, _) in enumerate(cases):
        whole, labels = model.features.compute(document, model.graph), document.label_numbers
        parts = _excerpts(whole, labels) if in_excerpts and whole.size > _EXCERPT else [(whole, labels)]
        columns = {name: column for column, name in enumerate(whole.names)}
        for number, (name, value) in enumerate(settings):
            progress((place + number / len(settings)) / len(cases))
            vector = model.vector.copy()
            if name in columns:
                vector[columns[name]] = value
            stop = value if name == STOP and name in model.weights else model.stop
            try:
                for pairs, key in parts:
                    roots = decode_roots(Walk.from_scores(pairs, pairs.scores(vector), stop, model.graph))
                    counts[number, place] += metrics.conll_counts_of_roots(key, roots)
            except CorewalkError:
                counts[number, place] = np.nan
    return counts


def _excerpts(pairs: PairFeatures, labels: IntArray) -> list[tuple[PairFeatures, IntArray]]:
    """A few stretches that are spread over the document, each as a document of its own."""
    pieces = np.array_split(np.arange(pairs.size), -(-pairs.size // _EXCERPT))
    chosen = pieces[:: -(-len(pieces) // _EXCERPTS)]
    return [(Stretch.of(pairs, each).with_features(pairs).pairs, labels[each]) for each in chosen]


def pooled_f1(counts: FloatArray) -> FloatArray:
    """The CoNLL F1 of each setting over all cases; NaN if any case could not be solved."""
    totals = counts.sum(axis=1)
    return np.where(np.isnan(totals).any(axis=(1, 2)), np.nan, metrics.conll_f1(np.nan_to_num(totals)))


def weight_now(cases: Sequence[Case], name: str) -> float:
    return next(case.model.weights[name] for case in cases if name in case.model.weights)


def curve(cases: Sequence[Case], weight: str, values: Sequence[float], progress: Listener = ignore) -> Curve:
    counts = counts_under(cases, [(weight, value) for value in values], progress)
    sides = places_by_side([case.trained_on for case in cases])
    scores = {side: pooled_f1(counts[:, own]).tolist() for side, own in sides.items()}
    sizes = {side: len(own) for side, own in sides.items()}
    return Curve(weight, weight_now(cases, weight), list(values), scores, sizes)
