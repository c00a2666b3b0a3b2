"""A trained model beside the shipped model that it would replace, on documents that it has not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from corewalk import metrics
from corewalk.core.arrays import FloatArray
from corewalk.core.progress import Listener, ignore
from corewalk.debugging import wording
from corewalk.debugging.changes import ScoreChange
from corewalk.display.words import counted
from corewalk.models import Model, default, load_model
from corewalk.text.document import Document


@dataclass(frozen=True)
class Standing:
    """`change` leads from the shipped model to the other. The shipped model had `seen` so many documents."""

    change: ScoreChange
    seen: int

    @property
    def is_worse(self) -> bool:
        return self.change.gain < 0

    @property
    def sentence(self) -> str:
        change = self.change
        verdict = "Worse than" if self.is_worse else "Better than" if change.gain else "Level with"
        words = (
            f"{verdict} the shipped {default.QUICK} on {counted(change.documents, 'held-out document')}: "
            f"CoNLL F1 {100 * change.after:.2f} against {100 * change.before:.2f}, {wording.gain(change)}."
        )
        flattered = f" The shipped model was trained on {self.seen:,} of them, which flatters it."
        return words + flattered if self.seen else words


def beside_shipped(
    counts: Mapping[Document, FloatArray], singletons: bool = True, progress: Listener = ignore
) -> Standing | None:
    """From the other model's counts on held-out documents. None if none of them has a text."""
    shipped = load_model(default.QUICK)
    texts = [document for document in counts if not document.is_bare]
    if not texts:
        return None
    theirs, ours = (
        score_counts(shipped, texts, singletons, progress),
        np.array([counts[each] for each in texts]),
    )
    return Standing(ScoreChange.of(theirs, ours), sum(map(shipped.was_trained_on, texts)))


def model_beside_shipped(model: Model, documents: Sequence[Document], progress: Listener) -> Standing | None:
    held_out = [each for each in documents if each.has_gold and not model.was_trained_on(each)]
    counts = score_counts(model, held_out, True, lambda part: progress(part / 2))
    return beside_shipped(
        dict(zip(held_out, counts, strict=True)), True, lambda part: progress((1 + part) / 2)
    )


def score_counts(
    model: Model, documents: Sequence[Document], singletons: bool, progress: Listener
) -> FloatArray:
    """Each document's counts for the metrics, as this model resolves it."""
    counts = []
    for place, document in enumerate(documents):
        progress(place / len(documents))
        counts.append(metrics.count_groups(document, model.resolve(document).groups, singletons))
    return np.array(counts)
