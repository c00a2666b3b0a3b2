"""Edits of a document. Each returns a new document, so undo only has to keep the old one."""

import heapq
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, chain, count

from corewalk.core import limits
from corewalk.core.exceptions import CorewalkError
from corewalk.text.boundaries import outside_mentions, split_at
from corewalk.text.document import Document, Span, require_mention, text_order
from corewalk.text.rewriting import offsets_in


def add_mention(document: Document, span: Span) -> Document:
    """Make the tokens of `span` a mention. If the document has gold clusters, it becomes a singleton."""
    first, last = span
    if document.pair_features is not None:
        raise _refusal(document, "a new mention would have no pair features; add it to the file instead")
    if not 0 <= first <= last < len(document.tokens):
        raise _refusal(document, f"there are no words {first} to {last}; select some of the text")
    if (first, last) in document.mentions:
        raise _refusal(document, "these words are a mention already; select others")
    mentions = tuple(sorted([*document.mentions, (first, last)], key=text_order))
    if too_deeply_nested(mentions):
        raise _refusal(document, f"mentions would nest past the limit of {limits.NESTING}; remove one first")
    place = mentions.index((first, last))

    def inserted(cells: Sequence[str | None], cell: str | None) -> tuple:
        return (*cells[:place], cell, *cells[place:])

    return replace(
        document,
        mentions=mentions,
        labels=document.labels and inserted(document.labels, _unused_label(document)),
        predicted_labels=None
        if document.predicted_labels is None
        else inserted(document.predicted_labels, None),
        attributes={name: inserted(cells, "") for name, cells in document.attributes.items()},
    )


def remove_mention(document: Document, mention: int) -> Document:
    """The mention's words stay, except in a document with no text, where the word only names the mention."""
    require_mention(document, mention)

    def without(cells: Sequence) -> tuple:
        return (*cells[:mention], *cells[mention + 1 :])

    edited = replace(
        document,
        mentions=without(document.mentions),
        labels=document.labels and without(document.labels),
        predicted_labels=document.predicted_labels and without(document.predicted_labels),
        attributes={name: without(cells) for name, cells in document.attributes.items()},
    )
    if document.pair_features is None:
        return edited
    kept = list(without(range(len(document.mentions))))
    matrices = {name: matrix[kept][:, kept] for name, matrix in document.pair_features.items()}
    if document.is_bare:
        edited = _splice(edited, mention, ())
    return replace(edited, pair_features=matrices)


def move_mention(document: Document, mention: int, beside: int | None) -> Document:
    """Put `mention` in the gold cluster of the mention `beside`, or in a new cluster if that is None."""
    require_mention(document, mention)
    labels = list(document.labels or [None] * len(document.mentions))
    if beside is None:
        labels[mention] = _unused_label(document)
    else:
        require_mention(document, beside)
        labels[mention] = labels[beside] = labels[beside] or _unused_label(document)
    return replace(document, labels=tuple(labels))


def accept_as_gold(document: Document, groups: Iterable[Iterable[int]]) -> Document:
    """Replace the gold clusters by `groups` of mention numbers, as a resolution gives them."""
    labels: list[str | None] = [None] * len(document.mentions)
    for number, members in enumerate(groups):
        for mention in members:
            require_mention(document, mention)
            labels[mention] = f"accepted {number}"
    return replace(document, labels=tuple(labels))


def change_word(document: Document, token: int, text: str) -> Document:
    """Replace one token by the words of `text`. Mentions of the old token cover all the new words."""
    if not 0 <= token < len(document.tokens):
        raise _refusal(document, f"there is no word {token}; select one in the text")
    words = tuple(text.split())
    if not words:
        raise _refusal(document, "the new word is empty; type one")
    if not all(character.isprintable() or character in "\u200c\u200d" for character in "".join(words)):
        raise _refusal(document, "the new word has a character that cannot be shown; remove it")
    # A pair-feature document's token is a whole mention's name.
    return _splice(document, token, (" ".join(words),) if document.is_bare else words)


def too_deeply_nested(mentions: Sequence[Span]) -> Span | None:
    """The first mention, in text order, that makes too many mentions share one token."""
    ends: list[int] = []
    for first, last in mentions:
        while ends and ends[0] < first:
            heapq.heappop(ends)
        heapq.heappush(ends, last)
        if len(ends) > limits.NESTING:
            return first, last
    return None


def join_sentences_under_mentions(
    sentences: Sequence[Sequence[str]], mentions: Sequence[Span]
) -> list[tuple[str, ...]]:
    breaks = list(accumulate(map(len, sentences)))
    return split_at(list(chain.from_iterable(sentences)), outside_mentions(breaks, mentions))


def _splice(document: Document, token: int, words: tuple[str, ...]) -> Document:
    growth = len(words) - 1
    breaks = [end + growth if end > token else end for end in accumulate(map(len, document.sentences))]
    speakers, original, offsets = document.speakers, None, None
    if document.keeps_original_text:
        start, end = document.token_offsets[token]
        original = document.text[:start] + " ".join(words) + document.text[end:]
        if old := document.original_offsets:
            own = [(start + first, start + last) for first, last in offsets_in(" ".join(words), words)]
            shift = len(original) - len(document.text)
            offsets = (
                *old[:token],
                *own,
                *((first + shift, last + shift) for first, last in old[token + 1 :]),
            )
    return replace(
        document,
        original_text=original,
        original_offsets=offsets,
        sentences=tuple(split_at([*document.tokens[:token], *words, *document.tokens[token + 1 :]], breaks)),
        mentions=tuple(
            (first + growth if first > token else first, last + growth if last >= token else last)
            for first, last in document.mentions
        ),
        speakers=speakers and (*speakers[:token], *[speakers[token]] * len(words), *speakers[token + 1 :]),
    )


def _unused_label(document: Document) -> str:
    used = set(document.labels or ())
    return next(label for label in map(str, count(len(used))) if label not in used)


def _refusal(document: Document, text: str) -> CorewalkError:
    return CorewalkError(f"{document.name}: {text}")
