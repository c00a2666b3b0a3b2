"""One system's clusters of one document, beside the gold ones: a model's, or a response file's."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from propcache.api import cached_property

from corewalk import metrics
from corewalk.core.arrays import BoolArray, FloatArray, IntArray
from corewalk.core.exceptions import CorewalkError
from corewalk.models import Model, Resolution, default_model
from corewalk.text.document import Document, Span, text_order


@dataclass(frozen=True, eq=False)
class Clustering:
    """A document's predicted clusters. Unlike a `Resolution`, it is small enough to keep for a corpus.

    Attributes:
        document: the key. For a response it also has, without labels, the mentions that only the
            response has.
        clusters: each mention's predicted cluster as a number, or -1 where a response lacks it.
        counted: the mentions that scoring looks at: all but those that the key leaves unlabelled.
        roots: each mention's root; None for a response.
    """

    document: Document
    clusters: IntArray
    counted: BoolArray
    roots: IntArray | None = None

    @classmethod
    def of_resolution(cls, resolution: Resolution) -> "Clustering":
        roots, document = np.array(resolution.roots, dtype=np.int64), resolution.document
        return cls(document, roots, document.label_numbers >= 0, roots)

    @classmethod
    def of_response(cls, key: Document, clusters: Iterable[Iterable[Span]]) -> "Clustering":
        spans, gold, predicted = metrics.align(key, clusters)
        order = sorted(range(len(spans)), key=lambda place: text_order(spans[place]))
        extra, document = len(spans) - len(key.mentions), key
        if extra:
            labels = [*(key.labels or [None] * len(key.mentions)), *[None] * extra]
            # Mentions are matched by position, so a response with other tokens can reach past the end.
            past_the_end = max(last for _, last in spans) + 1 - len(key.tokens)
            sentences = (*key.sentences, ("…",) * past_the_end) if past_the_end > 0 else key.sentences
            mentions = tuple(spans[place] for place in order)
            document = Document(key.name, sentences, mentions, tuple(labels[place] for place in order))
            document = replace(document, source=key.source)
        return cls(document, predicted[order], ((gold >= 0) | (predicted >= 0))[order])

    @property
    def gold(self) -> IntArray:
        return self.document.label_numbers

    @cached_property
    def predicted(self) -> IntArray:
        """`clusters` as scoring sees them."""
        return np.where(self.counted, self.clusters, -1)

    @cached_property
    def heads(self) -> list[int]:
        """The mention that stands for each mention's cluster: its root, or in a response its first."""
        if self.roots is not None:
            return self.roots.tolist()
        first = {-1: -1}
        return [first.setdefault(cluster, mention) for mention, cluster in enumerate(self.clusters.tolist())]

    @cached_property
    def counts(self) -> FloatArray:
        return metrics.Overlaps.of(self.gold, self.predicted).counts()

    @cached_property
    def rooted_rightly(self) -> BoolArray:
        """Whether each mention's root is in its own gold entity."""
        assert self.roots is not None
        return (self.gold >= 0) & (self.gold[self.roots] == self.gold)


def pooled_counts(clusterings: Iterable[Clustering]) -> FloatArray:
    return sum((clustering.counts for clustering in clusterings), np.zeros(metrics.COUNTS_SHAPE))


def resolve(document: Document, model: Model | None) -> Resolution:
    """Resolve with the given model, or with the model that the command line would choose."""
    if not isinstance(model, Model | None):
        raise CorewalkError(f"model must be a Model, not a {type(model).__name__}; get one from load_model")
    return (default_model(document) if model is None else model).resolve(document)
