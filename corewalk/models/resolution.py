"""One document under one model: the walk, each mention's root, and the clusters."""

from dataclasses import dataclass, replace
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
from propcache.api import cached_property

from corewalk import metrics
from corewalk.core.arrays import FloatArray, IntArray
from corewalk.core.exceptions import CorewalkError
from corewalk.core.pairs import PairFeatures
from corewalk.core.walk import roots
from corewalk.core.walk.transitions import Walk
from corewalk.display import html
from corewalk.display.words import counted, first_few, shorten
from corewalk.english.chapters import Chapter, find_chapters
from corewalk.english.substitution import Replacement, substituted
from corewalk.features.candidates import is_pruned
from corewalk.formats import document_to_json
from corewalk.models import corrections
from corewalk.models.chains import ClusterGraphs
from corewalk.models.colouring import colour_numbers
from corewalk.models.corrections import Correction
from corewalk.models.entities import Entity, entity_of, name_of
from corewalk.models.network import LEAST_PROBABILITY, Tie, entity_network
from corewalk.models.options import Decoder
from corewalk.models.quotations import Quotation, QuotationWalks
from corewalk.text.document import Document, Span, group_by_label, require_mention

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

    from corewalk.models.model import Model

_CLUSTERS_SHOWN, _MEMBERS_SHOWN = 10, 6


@dataclass(frozen=True, eq=False, repr=False)
class Resolution:
    """A document's mentions in clusters, as `Model.resolve` returns them.

    Mentions are numbered from 0 in text order. A resolution never changes: each `with_` method returns a
    new resolution that has one more correction.

    Attributes:
        document: the document that was resolved.
        model: the model that resolved it.
        walk: the probability of each move and each stop.
        decode: the decoder that chose the roots, "roots" or "best-link".
        roots: `roots[i]` is the number of mention i's root. Mentions with the same root are one cluster.
        corrections: the corrections that were applied, in order.
    """

    document: Document
    model: "Model"
    walk: Walk
    decode: Decoder
    roots: list[int]
    corrections: tuple[Correction, ...] = ()

    @property
    def pairs(self) -> PairFeatures:
        """The moves that the graph allows, with their features."""
        return self.walk.pairs

    @cached_property
    def groups(self) -> list[list[int]]:
        """The clusters as mention numbers, in order of their first mentions."""
        return group_by_label(self.roots)

    @cached_property
    def clusters(self) -> list[list[Span]]:
        """The clusters as (first token, last token) spans, singletons included."""
        return self.document.spans_of(self.groups)

    @property
    def labels(self) -> tuple[str, ...]:
        """A label for each mention, such as "root 3". The space tells it apart from a file's gold ids."""
        return tuple(f"root {root}" for root in self.roots)

    @cached_property
    def entities(self) -> list[Entity]:
        """Each cluster's `name`, `root`, `size`, `aliases`, `mentions`, `offsets` and `kind`, by size."""
        return self.largest_entities()

    def largest_entities(self, most: int | None = None, singletons: bool = True) -> list[Entity]:
        """The first `most` of `entities`. In a novel this is quicker than making them all."""
        groups = sorted(self.groups, key=len, reverse=True)[:most]
        return [self.entity_of(group[0]) for group in groups if singletons or len(group) > 1]

    def entity_of(self, mention: int) -> Entity:
        """The entry of `entities` that contains this mention."""
        root = self.roots[require_mention(self.document, mention)]
        if root not in self._entities:
            self._entities[root] = entity_of(self.document, root, self._members[root])
        return self._entities[root]

    @cached_property
    def _entities(self) -> dict[int, Entity]:
        return {}

    @cached_property
    def _members(self) -> dict[int, list[int]]:
        return {self.roots[group[0]]: group for group in self.groups}

    def name_of(self, mention: int) -> str:
        """The `name` of the entity that contains this mention. For a few mentions it is quicker."""
        root = self.roots[require_mention(self.document, mention)]
        if root not in self._names:
            self._names[root] = name_of(
                self.document, root, np.flatnonzero(self._root_array == root).tolist()
            )
        return self._names[root]

    @cached_property
    def _root_array(self) -> IntArray:
        return np.array(self.roots, dtype=int)

    @cached_property
    def _names(self) -> dict[int, str]:
        return {}

    @cached_property
    def probabilities(self) -> FloatArray:
        """Each mention's chance of ending at its root."""
        return roots.chances_of(self.walk, self._root_array)

    @cached_property
    def quotations(self) -> list[Quotation]:
        """Each quotation's `start` and `end`, its `speaker` as a place in `entities`, and that `probability`.

        >>> import corewalk
        >>> (story,) = corewalk.loads('[Ada]1 met [Tom]2. "[I]2 am late," said [Tom]2.')
        >>> resolution = corewalk.load_model().resolve(story)
        >>> resolution.entities[resolution.quotations[0]["speaker"]]["name"]
        'Tom'
        """
        return self.quotation_walks.listed([entity["root"] for entity in self.entities])

    @cached_property
    def quotation_walks(self) -> QuotationWalks:
        return QuotationWalks(self)

    @property
    def chapters(self) -> list[Chapter]:
        """Each chapter's `title`, `start` and `end`. A text with no headings has no chapters."""
        return find_chapters(self.document.text)

    def entity_network(
        self, by: Tie = "together", least_probability: float = LEAST_PROBABILITY
    ) -> "nx.Graph":
        """The people as a NetworkX graph. A node's key is a root, and it has `label`, `mentions` and `kind`.

        Args:
            by: with "together", an edge's `weight` counts the paragraphs that mention both people, or the
                sentences if the text has no paragraphs. With "speech", it counts the speeches of either
                to the other.
            least_probability: a mention, a speaker or a hearer counts only if it is at least this sure.
        """
        return entity_network(self, by, least_probability)

    def with_root(self, mention: int) -> "Resolution":
        """Make this mention a root: every walk that reaches it stops there."""
        return self._with(corrections.root(self, require_mention(self.document, mention)))

    def with_link(self, mention: int, other: int) -> "Resolution":
        """Link `mention` to the entity of `other`. Every walk that reaches `mention` follows the link.

        >>> import corewalk
        >>> (story,) = corewalk.loads("[Ada]1 met [Eve]2. [She]2 left, with [her]2 dog.")
        >>> corewalk.load_model("basic").resolve(story).with_link(2, 0).roots[2]
        0
        """
        return self._with(corrections.link(self, *self._both(mention, other)))

    def with_merge(self, mention: int, other: int) -> "Resolution":
        """Merge the entities of these two mentions."""
        return self._with(corrections.merge(self, *self._both(mention, other)))

    def with_split(self, mention: int, alias: str) -> "Resolution":
        """Split a name off this mention's entity, as a new entity. `alias` is one of its `aliases`."""
        return self._with(corrections.split(self, require_mention(self.document, mention), alias))

    def with_speaker(self, quotation: int, mention: int) -> "Resolution":
        """Give a quotation, by its place in `quotations`, to this mention's entity. Its "I" goes with it."""
        return self._with(corrections.speaker(self, quotation, require_mention(self.document, mention)))

    def without(self, correction: Correction) -> "Resolution":
        """Take back one of the `corrections`. The result is as if that correction had never been made."""
        if correction not in self.corrections:
            raise CorewalkError(f"{correction!r} is not among this resolution's `corrections`")
        return self.model.resolve(self.document, self.decode, corrections.without(self, correction))

    def _both(self, mention: int, other: int) -> tuple[int, int]:
        return require_mention(self.document, mention), require_mention(self.document, other)

    def _with(self, correction: Correction) -> "Resolution":
        return self.model.resolve(self.document, self.decode, (*self.corrections, correction))

    def as_document(self) -> Document:
        """The document, with these clusters as its gold. Corrections are included."""
        return replace(self.document.without_labels(), labels=self.labels, proposed=False, mention_style="")

    def substituted(self) -> str:
        """The text, with each pronoun replaced by the name of the pronoun's entity.

        >>> import corewalk
        >>> (story,) = corewalk.loads("[Ada]1 sold [[her]1 boat]2.")
        >>> corewalk.load_model().resolve(story).substituted()
        "Ada sold Ada's boat."
        """
        replacements = (Replacement(e["name"], bool(e["aliases"]), e["mentions"]) for e in self.entities)
        return substituted(self.document, replacements)

    def to_dataframe(self) -> "pd.DataFrame":
        """A pandas table with a row for each mention.

        The columns are `text`, `first_token`, `last_token` (inclusive), `start_char`, `end_char` (exclusive),
        `root`, `probability` (of stopping at that root), `entity` (its name) and `gold` (the gold label).
        """
        import pandas as pd

        document = self.document
        tokens, offsets = (
            np.array(s, dtype=int).reshape(-1, 2) for s in (document.mentions, document.mention_offsets)
        )
        columns = {
            "text": [document.text[start:end] for start, end in offsets.tolist()],
            "first_token": tokens[:, 0],
            "last_token": tokens[:, 1],
            "start_char": offsets[:, 0],
            "end_char": offsets[:, 1],
            "root": np.array(self.roots, dtype=int),
            "probability": self.probabilities,
            "entity": [self.entity_of(root)["name"] for root in self.roots],
            "gold": list(document.labels or [None] * len(self.roots)),
        }
        return pd.DataFrame(columns).rename_axis("mention")

    def to_networkx(self, mention: int | None = None, gold: bool = False, fold: bool = False) -> "nx.DiGraph":
        """The walk graph of this mention's cluster or, without a mention, of the whole document.

        A node's key is its first mention's number, and it has `mentions`, `label`, `root` and
        `root_probability`. Two extra nodes are "stop" (the zero vertex) and "elsewhere" (all other mentions).
        Every edge has a `probability`, and an edge to "stop" also has a `reward`.

        Args:
            mention: any mention of the cluster.
            gold: use the gold clusters instead of the predicted clusters.
            fold: group mentions into at most 12 nodes: by head word in a cluster, by cluster in a document.

        >>> import corewalk
        >>> (story,) = corewalk.loads("[Ada]1 left. [She]1 ran.")
        >>> list(corewalk.load_model("basic").resolve(story).to_networkx(1).edges)
        [(0, 'stop'), (1, 0), (1, 'stop')]
        """
        return ClusterGraphs(self, gold).to_networkx(mention, fold)

    def root_distribution(self, mention: int) -> FloatArray:
        """The chance that a walk from this mention stops at each mention: one row of P."""
        return roots.root_distribution(self.walk, require_mention(self.document, mention))

    @cached_property
    def root_probabilities(self) -> FloatArray:
        """The matrix P: row i, column j is the chance that a walk from mention i stops at mention j."""
        roots.require_dense(self.walk.size, f"{self.document.name}: all root probabilities")
        return roots.root_probabilities(self.walk)

    @cached_property
    def transitions(self) -> FloatArray:
        """The matrix Q: row i, column j is the chance q_ij of moving from i to j."""
        roots.require_dense(self.walk.size, f"{self.document.name}: all transitions")
        return self.walk.matrix.toarray()

    @property
    def stops(self) -> FloatArray:
        """Each mention's chance q_i0 of stopping."""
        return self.walk.stops

    def to_json(self, probabilities: bool = False) -> dict[str, Any]:
        """What `corewalk resolve` prints, as a dictionary. `probabilities` adds P, Q and the stops."""
        result = document_to_json(self.document)
        result["predicted_clusters"] = [[list(span) for span in cluster] for cluster in self.clusters]
        result["roots"] = self.roots
        result["mention_offsets"] = [list(span) for span in self.document.mention_offsets]
        result["model"] = self.model.features.name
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
            facts += (
                " (the model was trained on this document)" if self.model.was_trained_on(document) else ""
            )
        linked = sorted((group for group in self.groups if len(group) > 1), key=len, reverse=True)
        rows, colours = [], colour_numbers(document, self.roots)
        for group in linked[:_CLUSTERS_SHOWN]:
            root = self.roots[group[0]]
            called = escape(shorten(self.name_of(root), 40))
            name = html.mention(called, root, root, colours[root])
            others = first_few([texts[member] for member in group], _MEMBERS_SHOWN, 30)
            rows.append([name, f"{len(group):,}", escape(others)])
        notes = []
        if len(linked) > _CLUSTERS_SHOWN:
            notes.append(
                f"The {_CLUSTERS_SHOWN} largest of {len(linked):,} clusters that have several mentions."
            )
        notes += [f"Corrected: {each.description}." for each in self.corrections]
        if is_pruned(document):
            notes.append("This long document keeps only each mention's likely candidates.")
        return html.card(
            f"Resolution of {document.name}",
            facts,
            html.marked_text(document.tokens, document.mentions, self.roots, colours),
            html.table(["entity", "mentions", "in the text"], rows),
            *map(html.note, notes),
        )

    def __repr__(self) -> str:
        return (
            f"<Resolution of {self.document.name!r}: {len(self.roots)} mentions, {len(self.groups)} clusters>"
        )
