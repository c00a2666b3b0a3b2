"""A document while it is being read. Every reader uses this, to enforce limits and settle repeated spans."""

from collections.abc import Mapping
from typing import Any

from corewalk.core import limits
from corewalk.core.exceptions import CorewalkError
from corewalk.english.tokenizer import breaks_among_tokens
from corewalk.formats.source import Source
from corewalk.text.boundaries import outside_mentions, split_at
from corewalk.text.document import Document, Span, text_order
from corewalk.text.editing import too_deeply_nested

MARKED_TWICE = (
    "a span is marked twice, and stays in the cluster that marks it first; in a key the reference scorer "
    "counts both, so its figures can differ"
)
_LONGEST_LONE_SENTENCE = 50


class Draft:
    """Collects tokens and mentions. `line` is where the document begins; a name may be left empty."""

    def __init__(self, source: Source, line: int | None, name: str = "") -> None:
        self.source = source
        self.line = line
        self.name = name
        self.sentences: list[tuple[str, ...]] = []
        self.speakers: list[str] = []
        self.original_text: str | None = None
        self.labels: dict[Span, str | None] = {}
        self._places: dict[Span, tuple[int, int | None]] = {}
        self._warnings: dict[str, tuple[int | None, int]] = {}

    def add_mention(self, span: Span, label: str | None, line: int | None, opened: int = 0) -> None:
        """If a span repeats, the label with the lowest `opened` wins, and then the label added first."""
        if span in self.labels:
            self.warn(line, MARKED_TWICE)
            if self.labels[span] is not None and (label is None or self._places[span][0] <= opened):
                return
        elif len(self.labels) >= limits.MENTIONS:
            raise self.too_many_mentions(line)
        self.labels[span] = label
        self._places[span] = opened, line

    def refusal(self, text: str) -> CorewalkError:
        """An error about the whole document, reported at the line where the document begins."""
        return self.source.refusal(self.line, text)

    def too_many_mentions(self, line: int | None) -> CorewalkError:
        return self.source.refusal(
            line, f"past the limit of {limits.MENTIONS:,} mentions in one document; split the document"
        )

    def too_deep(self, line: int | None) -> CorewalkError:
        return self.source.refusal(
            line, f"mentions nest past the limit of {limits.NESTING}; close or remove some of them"
        )

    def warn(self, line: int | None, text: str) -> None:
        """Each kind of warning is given once a document, at its first line, with a count."""
        first_line, count = self._warnings.get(text, (line, 0))
        self._warnings[text] = first_line, count + 1

    def split_if_unbroken(self) -> None:
        """A text that is all one sentence would mislead every feature that counts sentences."""
        if len(self.sentences) == 1 and len(words := self.sentences[0]) > _LONGEST_LONE_SENTENCE:
            self.sentences = split_at(words, outside_mentions(breaks_among_tokens(words), list(self.labels)))
            if len(self.sentences) > 1:
                self.warn(self.line, "the text has no sentence breaks, so it is split at full stops")

    def finish(self, predicted: Mapping[Span, str | None] | None = None, **fields: Any) -> Document:
        mentions = tuple(sorted(self.labels, key=text_order))
        if (deepest := too_deeply_nested(mentions)) is not None:
            raise self.too_deep(self._places[deepest][1])
        if not mentions:
            self.warn(self.line, "the document has no mentions; mark some, as on the app's Data page")
        return Document(
            self.name,
            tuple(self.sentences),
            mentions,
            tuple(self.labels[span] for span in mentions),
            speakers=tuple(self.speakers) if any(self.speakers) else None,
            predicted_labels=None if predicted is None else tuple(map(predicted.get, mentions)),
            warnings=tuple(
                self.source.message(line, text if count == 1 else f"{text} ({count:,} times)")
                for text, (line, count) in self._warnings.items()
            ),
            original_text=self.original_text,
            **fields,
        )
