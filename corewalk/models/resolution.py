"""One document under one model: the walk, each mention's root, and the clusters."""

from dataclasses import dataclass
from functools import cached_property
from html import escape
from numbers import Integral
from typing import TYPE_CHECKING, Any

from corewalk import metrics
from corewalk.core.arrays import FloatArray
from corewalk.core.exceptions import CorewalkError
from corewalk.core.pairs import PairFeatures
from corewalk.core.walk import roots
from corewalk.core.walk.transitions import Walk
from corewalk.display import html
from corewalk.display.words import counted, first_few, shorten
from corewalk.features.candidates import is_pruned
from corewalk.formats import document_to_json
from corewalk.models.options import Decoder
from corewalk.text.document import Document, Span, group_by_label

if TYPE_CHECKING:
    from corewalk.models.model import Model

_CLUSTERS_SHOWN, _MEMBERS_SHOWN = 10, 6


def require_mention(document: Document, mention: object) -> int:
    """The mention's number, if the document has it."""
    if not isinstance(mention, Integral) or not 0 <= int(mention) < len(document.mentions):
        known = f"0 to {len(document.mentions) - 1}" if document.mentions else "none"
        raise CorewalkError(f"{document.name}: there is no mention {mention!r}; its mentions are {known}")
    return int(mention)


@dataclass(frozen=True, eq=False, repr=False)
class Resolution:
    """What `Model.resolve` gives. `roots[i]` is the number of mention i's root."""

    document: Document
    model: "Model"
    walk: Walk
    decode: Decoder
    roots: list[int]

    @classmethod
    def decoded(cls, document: Document, model: "Model", walk: Walk, decode: Decoder) -> "Resolution":
        try:
            found = roots.decode_roots(walk) if decode == "roots" else roots.decode_best_link(walk)
        except CorewalkError as error:
            raise CorewalkError(f"{document.name}: {error}") from error
        return cls(document, model, walk, decode, found.tolist())

    @property
    def pairs(self) -> PairFeatures:
        return self.walk.pairs

    @cached_property
    def groups(self) -> list[list[int]]:
        """The clusters as mention numbers, in order of their first mentions."""
        return group_by_label(self.roots)

    @cached_property
    def clusters(self) -> list[list[Span]]:
        """The clusters as spans, singletons included."""
        return self.document.spans_of(self.groups)

    def root_distribution(self, mention: int) -> FloatArray:
        """The chance that a walk from this mention stops at each mention: one row of P."""
        return roots.root_distribution(self.walk, require_mention(self.document, mention))

    @cached_property
    def root_probabilities(self) -> FloatArray:
        """All of P: row i is where a walk from mention i stops."""
        roots.require_dense(self.walk.size, f"{self.document.name}: all root probabilities")
        return roots.root_probabilities(self.walk)

    @cached_property
    def transitions(self) -> FloatArray:
        """All of Q: row i, column j is the chance q_ij of moving from i to j."""
        roots.require_dense(self.walk.size, f"{self.document.name}: all transitions")
        return self.walk.matrix.toarray()

    @property
    def stops(self) -> FloatArray:
        """Each mention's chance q_i0 of stopping."""
        return self.walk.stops

    def to_json(self, probabilities: bool = False) -> dict[str, Any]:
        """What `corewalk resolve` prints."""
        result = document_to_json(self.document)
        result["predicted_clusters"] = [[list(span) for span in cluster] for cluster in self.clusters]
        result["roots"] = self.roots
        if probabilities:
            result["root_probabilities"] = self.root_probabilities.tolist()
            result["transitions"] = self.transitions.tolist()
            result["stops"] = self.stops.tolist()
        return result

    def _repr_html_(self) -> str:
        document, texts = self.document, self.document.mention_texts
        facts = f"{counted(len(self.groups), 'cluster')} by {self.decode}"
        if document.has_gold:
            facts += f", CoNLL F1 {100 * metrics.score_groups(document, self.groups)['conll_f1']:.1f}"
            facts += " (the model was trained on this document)" * self.model.was_trained_on(document)
        linked = sorted((group for group in self.groups if len(group) > 1), key=len, reverse=True)
        rows = []
        for group in linked[:_CLUSTERS_SHOWN]:
            root = self.roots[group[0]]
            name = html.mention(escape(shorten(texts[root], 40)), root, root, document.colour_numbers[root])
            others = first_few([texts[member] for member in group if member != root], _MEMBERS_SHOWN, 30)
            rows.append([name, f"{len(group):,}", escape(others)])
        notes = []
        if len(linked) > _CLUSTERS_SHOWN:
            notes.append(
                f"The {_CLUSTERS_SHOWN} largest of {len(linked):,} clusters that have several mentions."
            )
        if is_pruned(document):
            notes.append("This long document keeps only each mention's likely candidates.")
        return html.card(
            f"Resolution of {document.name}",
            facts,
            html.marked_text(document.tokens, document.mentions, self.roots, document.colour_numbers),
            html.table(["root", "mentions", "the others"], rows),
            *map(html.note, notes),
        )

    def __repr__(self) -> str:
        return (
            f"<Resolution of {self.document.name!r}: {len(self.roots)} mentions, {len(self.groups)} clusters>"
        )
