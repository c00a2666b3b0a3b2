"""A text with its mentions and any gold labels."""

import hashlib
import json
import operator
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from numbers import Integral
from typing import TypeAlias

import numpy as np
from propcache.api import cached_property
from scipy import sparse

from corewalk.core import limits
from corewalk.core.arrays import FloatArray, IntArray
from corewalk.core.exceptions import CorewalkError
from corewalk.display import html
from corewalk.display.colours import CLUSTERS, share_out
from corewalk.display.words import counted, first_few
from corewalk.text.boundaries import paragraph_starts
from corewalk.text.rewriting import offsets_in

# The first and the last token, both included, counted through the whole document.
Span = tuple[int, int]
PairMatrix: TypeAlias = FloatArray | sparse.csr_array


def text_order(span: Span) -> tuple[int, int]:
    """The key by which mentions are numbered: by first token, the longer first."""
    return span[0], -span[1]


def listed_pairs(matrix: PairMatrix) -> FloatArray:
    """A row (i, j, value) for each entry that a sparse matrix holds, in order."""
    entries = sparse.csr_array(matrix).sorted_indices().tocoo()
    return np.column_stack([entries.row, entries.col, entries.data]).astype(float)


def group_by_label(labels: Iterable[Hashable | None]) -> list[list[int]]:
    """The places that share each label, in order of first appearance. A label of None joins no group."""
    groups: dict[Hashable, list[int]] = {}
    for place, label in enumerate(labels):
        if label is not None:
            groups.setdefault(label, []).append(place)
    return list(groups.values())


def group_numbers(groups: Iterable[Sequence[int]], size: int) -> IntArray:
    """For each of `size` mentions, its place among the groups, or -1."""
    numbers = [-1] * size
    for number, members in enumerate(groups):
        for mention in members:
            numbers[mention] = number
    return np.array(numbers, dtype=np.int64)


@dataclass(frozen=True, eq=False, repr=False)
class Document:
    """A text and its mentions. Get one from `corewalk.load`, `corewalk.loads` or `Document.from_tokens`.

    Attributes:
        name: identifies the document in messages, and pairs it with a response when it is scored.
        sentences: the tokens of each sentence.
        mentions: each mention's first and last token, counted from 0 through the document, in text order.
        labels: each mention's gold label, or None if it has none. None if no mention has a label.
        speakers: who says each token ("" for nobody). None if the speakers are not known.
        attributes: for each extra column of a mention table, its cell for each mention.
        pair_features: features f(i,j) that came with the document, as a dense or sparse matrix by name.
        predicted_labels: another system's cluster for each mention, if the file has them.
        proposed: whether a model found the mentions in plain text.
        source: the name of the file that the document was read from.
        format: the name of that file's format.
        warnings: the warnings that reading the document gave.
        conll_header: what followed "#begin document". The reference scorer pairs documents by this.
        original_text: the text with its original white space, if known. Use `text` to read it.
        original_offsets: where each token lies in `original_text`, if the tokens do not spell that text
            because its markup was passed over or its letters were normalised. Use `token_offsets`.
        conllu_source: the CoNLL-U lines that were read, so that writing can keep their other columns.
        mention_style: the style in which the mentions were found. Empty if a file or a person gave them.
        found_by: in the app, the digest of the encoder that found them. Empty for the small finder.
        is_own: the app opens it with the default model, although it marks its mentions as a sample does.
    """

    name: str
    sentences: tuple[tuple[str, ...], ...]
    mentions: tuple[Span, ...]
    labels: tuple[str | None, ...] | None = None
    speakers: tuple[str, ...] | None = None
    attributes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    pair_features: Mapping[str, PairMatrix] | None = None
    predicted_labels: tuple[str | None, ...] | None = None
    proposed: bool = False
    source: str = ""
    format: str = ""
    warnings: tuple[str, ...] = ()
    conll_header: str = ""
    original_text: str | None = None
    conllu_source: str = ""
    original_offsets: tuple[tuple[int, int], ...] | None = None
    mention_style: str = ""
    found_by: str = ""
    is_own: bool = False

    @classmethod
    def from_tokens(
        cls,
        sentences: Sequence[Sequence[str]] | Sequence[str],
        mentions: Iterable[Sequence[int]] = (),
        clusters: Iterable[Iterable[Sequence[int]]] | None = None,
        *,
        name: str = "document",
    ) -> "Document":
        """Build a document from a list of tokens for each sentence, or from one flat list of tokens.

        `mentions` are spans (first token, last token), counted from 0 through the document. `clusters` are
        the gold clusters, each a list of spans. A span in `clusters` need not be repeated in `mentions`.

        >>> ferry = Document.from_tokens([["Ada", "left"], ["She", "ran"]], clusters=[[(0, 0), (2, 2)]])
        >>> ferry.mention_texts
        ('Ada', 'She')
        """
        try:
            if isinstance(sentences, str):
                raise TypeError("the text is one string; read it with corewalk.loads")
            flat = all(isinstance(token, str) for token in sentences)
            rows = tuple(tuple(row) for row in ([sentences] if flat else sentences) if len(row))
            if not all(isinstance(token, str) for token in chain.from_iterable(rows)):
                raise TypeError("a token is not a string")
            label_of: dict[Span, str | None] = dict.fromkeys(map(_as_span, mentions))
            for number, cluster in enumerate(() if clusters is None else clusters):
                for span in map(_as_span, cluster):
                    if label_of.get(span) not in (None, str(number)):
                        raise CorewalkError(f"{name}: the span {list(span)} is in two clusters")
                    label_of[span] = str(number)
        except (TypeError, ValueError) as error:
            raise CorewalkError(
                f"{name}: give lists of tokens, and spans as [first token, last token] ({error})"
            ) from error
        spans = tuple(sorted(label_of, key=text_order))
        return cls(name, rows, spans, tuple(label_of[span] for span in spans))  # type: ignore[arg-type]

    def __post_init__(self) -> None:
        if self.labels is not None and all(label is None for label in self.labels):
            object.__setattr__(self, "labels", None)
        if len(self.mentions) > limits.MENTIONS:
            raise CorewalkError(
                f"{self.name}: {len(self.mentions):,} mentions are past the limit of "
                f"{limits.MENTIONS:,} in one document; split it"
            )
        if self.pair_features is not None and not self.pair_features:
            raise CorewalkError(f"{self.name}: pair_features is empty; give a feature, or leave it out")
        for first, last in self.mentions:
            if not 0 <= first <= last < len(self.tokens):
                raise CorewalkError(
                    f"{self.name}: the span [{first}, {last}] does not lie within the "
                    f"{len(self.tokens)} tokens; spans count from 0 and include their end"
                )

    @cached_property
    def tokens(self) -> tuple[str, ...]:
        """The tokens of all sentences, in order."""
        return tuple(chain.from_iterable(self.sentences))

    @cached_property
    def keeps_original_text(self) -> bool:
        """Whether `original_text` is known and still matches the tokens."""
        if self.original_text is None:
            return False
        if self.original_offsets is not None:
            edges = [0, *chain.from_iterable(self.original_offsets), len(self.original_text)]
            return len(self.original_offsets) == len(self.tokens) and edges == sorted(edges)
        end = 0
        for token in self.tokens:
            start = self.original_text.find(token, end)
            if start < 0 or self.original_text[end:start].strip():
                return False
            end = start + len(token)
        return not self.original_text[end:].strip()

    @cached_property
    def text(self) -> str:
        """The original text, or else the tokens joined by spaces and the sentences by line ends."""
        if self.original_text is not None and self.keeps_original_text:
            return self.original_text
        return "\n".join(" ".join(sentence) for sentence in self.sentences if sentence)

    @cached_property
    def token_offsets(self) -> tuple[tuple[int, int], ...]:
        """Where each token starts and ends in `text`, the end excluded."""
        if self.keeps_original_text:
            return self.original_offsets or offsets_in(self.text, self.tokens)
        offsets, end = [], 0
        for place, token in enumerate(self.tokens):
            # Without the original text, one space or line end comes before each token but the first.
            start = end + min(place, 1)
            end = start + len(token)
            offsets.append((start, end))
        return tuple(offsets)

    @cached_property
    def mention_offsets(self) -> tuple[tuple[int, int], ...]:
        """Where each mention starts and ends in `text`, the end excluded."""
        offsets = self.token_offsets
        return tuple((offsets[first][0], offsets[last][1]) for first, last in self.mentions)

    @cached_property
    def paragraph_starts(self) -> tuple[int, ...]:
        """The first token of each paragraph. Empty if `text` shows no more than one."""
        if not self.keeps_original_text:
            return ()
        return paragraph_starts(self.text, self.token_offsets, list(map(len, self.sentences)))

    @cached_property
    def mention_texts(self) -> tuple[str, ...]:
        """Each mention's tokens, joined by spaces."""
        return tuple(" ".join(self.tokens[first : last + 1]) for first, last in self.mentions)

    @cached_property
    def is_bare(self) -> bool:
        """Whether the document has pair features and no text, so that its tokens only name its mentions."""
        return self.pair_features is not None and self.mentions == tuple(
            (token, token) for token in range(len(self.tokens))
        )

    @property
    def has_gold(self) -> bool:
        """Whether any mention has a gold label."""
        return self.labels is not None

    @cached_property
    def gold_groups(self) -> list[list[int]]:
        """The gold clusters as mention numbers, in order of their first mentions."""
        return group_by_label(self.labels or ())

    @cached_property
    def label_numbers(self) -> IntArray:
        """Each mention's place in `gold_groups`, or -1 where it has no label."""
        return group_numbers(self.gold_groups, len(self.mentions))

    @property
    def clusters(self) -> list[list[Span]] | None:
        """The gold clusters as spans, or None where there is no gold."""
        return self.spans_of(self.gold_groups) if self.has_gold else None

    def gold_roots(self, chosen: Iterable[int] = ()) -> list[int]:
        """Each mention's gold root, or -1. A cluster's root is its first mention, unless one is `chosen`."""
        roots, labels = [*(members[0] for members in self.gold_groups), -1], self.label_numbers.tolist()
        for mention in chosen:
            if labels[mention] >= 0:
                roots[labels[mention]] = mention
        return [roots[label] for label in labels]

    @cached_property
    def preferred_colours(self) -> list[int]:
        """Each mention's colour number if it is a root. Likely roots of big clusters differ in colour."""
        groups = self.gold_groups or group_by_label(text.lower() for text in self.mention_texts)
        sizes = {members[0]: len(members) for members in groups}
        numbers = [0] * len(self.mentions)
        for rank, mention in enumerate(sorted(range(len(numbers)), key=lambda m: -sizes.get(m, 0))):
            numbers[mention] = rank % len(CLUSTERS)
        return numbers

    def spans_of(self, groups: Iterable[Iterable[int]]) -> list[list[Span]]:
        """Turn groups of mention numbers into groups of spans."""
        return [[self.mentions[mention] for mention in members] for members in groups]

    def without_labels(self) -> "Document":
        """A copy with no gold or predicted clusters."""
        return replace(self, labels=None, predicted_labels=None, conllu_source="")

    @cached_property
    def text_digest(self) -> str:
        """A hash of the tokens. It shows that a model was trained on this text, under whatever name."""
        return hashlib.sha256(json.dumps(self.tokens).encode()).hexdigest()[:16]

    @cached_property
    def digest(self) -> str:
        """A hash of the sentences, the mentions and what the file says of them, apart from their labels."""
        visible = [self.sentences, self.mentions, self.speakers, dict(self.attributes)]
        digest = hashlib.sha256(json.dumps(visible).encode())
        for name, matrix in (self.pair_features or {}).items():
            values = listed_pairs(matrix) if sparse.issparse(matrix) else np.asarray(matrix, dtype=float)
            kind = b"sparse" if sparse.issparse(matrix) else b""
            digest.update(json.dumps(name).encode() + kind + values.tobytes())
        return digest.hexdigest()[:32]

    @cached_property
    def features_key(self) -> tuple[str, int]:
        """Equal for two documents only if all that features may read is equal, which includes paragraphs."""
        return self.digest, hash(self.paragraph_starts)

    @cached_property
    def gold_digest(self) -> str:
        """A hash of `digest` and the gold clusters, however their labels are spelt."""
        return hashlib.sha256(json.dumps([self.digest, self.gold_groups]).encode()).hexdigest()[:32]

    def __eq__(self, other: object) -> bool:
        """The same name, text, mentions and gold clusters, however the labels are spelt."""
        if not isinstance(other, Document):
            return NotImplemented
        return (self.name, self.digest, self.gold_groups) == (other.name, other.digest, other.gold_groups)

    def __hash__(self) -> int:
        return hash(self.digest)

    def _repr_html_(self) -> str:
        gold = counted(len(self.gold_groups), "gold cluster") if self.has_gold else "no gold labels"
        mentions = counted(len(self.mentions), "proposed mention" if self.proposed else "mention")
        own = [f"Pair features: {first_few(list(self.pair_features), 12, 30)}"] if self.pair_features else []
        roots = self.gold_roots()
        return html.card(
            f"Document {self.name}",
            f"{counted(len(self.tokens), 'token')}, {mentions}, {gold}",
            html.marked_text(self.tokens, self.mentions, roots, share_out(roots, self.preferred_colours)),
            *map(html.note, [*own, *(f"⚠ {warning}" for warning in self.warnings[:3])]),
        )

    def __repr__(self) -> str:
        gold = f"{len(self.gold_groups)} gold clusters" if self.has_gold else "no gold labels"
        return f"<Document {self.name!r}: {len(self.tokens)} tokens, {len(self.mentions)} mentions, {gold}>"


def size_of(documents: Sequence[Document]) -> tuple[int, int]:
    """The total numbers of tokens and of mentions."""
    return sum(len(each.tokens) for each in documents), sum(len(each.mentions) for each in documents)


def require_mention(document: Document, mention: object) -> int:
    """The mention's number as an int. Raises if the document has no such mention."""
    if not isinstance(mention, Integral) or not 0 <= int(mention) < len(document.mentions):
        known = f"0 to {len(document.mentions) - 1}" if document.mentions else "none"
        raise CorewalkError(f"{document.name}: there is no mention {mention!r}; its mentions are {known}")
    return int(mention)


def _as_span(span: Sequence[int]) -> Span:
    first, last = span
    return operator.index(first), operator.index(last)
