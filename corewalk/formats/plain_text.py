"""Plain text: it is split into sentences and tokens, and the finder proposes its mentions."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain

from corewalk.english.finder.spans import batches, find_mentions, with_speakers
from corewalk.english.language import looks_english
from corewalk.english.pasted import cleaned
from corewalk.english.tokenizer import iterate_sentences
from corewalk.english.turns import split_into_turns
from corewalk.formats.draft import Draft
from corewalk.formats.source import Source
from corewalk.text.document import Document, Span
from corewalk.text.rewriting import offsets_in

PROPOSED = "the text marks no mentions, so they are a model's proposals; check them"
Sentence = tuple[str, ...]

# The finder takes this many tokens at a time, so that a text past the limit is refused early.
_BLOCK_TOKENS = 20_000


def read(text: str, source: Source) -> Iterator[Document]:
    yield from_text(text, Draft(source, None))


def from_text(text: str, draft: Draft) -> Document:
    draft.original_text = text
    if draft.source.room is not None:
        draft.source.room(len(text.split()), 0)
    clean = cleaned(text)
    labels: list[Span] = []
    sentences = _spoken_sentences(clean.text, draft.speakers, labels)
    printed = len(clean.text) - clean.text.count(" ") - clean.text.count("\n")
    document = _with_found_mentions(sentences, len(clean.text.split()), printed, labels, draft)
    return replace(document, original_offsets=clean.original_offsets(document.tokens))


def from_sentences(sentences: list[Sentence], draft: Draft) -> Document:
    words = sum(token[:1].isalnum() for token in chain.from_iterable(sentences))
    return _with_found_mentions(sentences, words, _characters(sentences), [], draft)


def span_finder(document: Document) -> Callable[[Span, str], Span | None]:
    """Finds a mention from corrections of version 1, which count the tokens of markup too.

    The function takes such a span and its words. It gives None if the text has other words there.
    """
    tokens = list(chain.from_iterable(_spoken_sentences(document.text, [], [])))
    written, (starts, ends) = offsets_in(document.text, tokens), zip(*document.token_offsets, strict=True)

    def find(span: Span, words: str) -> Span | None:
        if not (span[0] <= span[1] < len(tokens) and " ".join(tokens[span[0] : span[1] + 1]) == words):
            return None
        first, last = bisect_right(ends, written[span[0]][0]), bisect_left(starts, written[span[1]][1]) - 1
        return (first, last) if first <= last else None

    return find


def _spoken_sentences(text: str, speakers: list[str], labels: list[Span]) -> Iterator[Sentence]:
    """Yield the sentences. Add each token's speaker to `speakers`, and the "Sam" of "Sam:" to `labels`."""
    for speaker, start, end in split_into_turns(text):
        for number, sentence in enumerate(iterate_sentences(text[start:end])):
            if speaker and number == 0 and ":" in sentence:
                labels.append((len(speakers), len(speakers) + sentence.index(":") - 1))
            speakers += [speaker] * len(sentence)
            yield sentence


def _with_found_mentions(
    sentences: Iterable[Sentence], words: int, characters: int, labels: list[Span], draft: Draft
) -> Document:
    source, style = draft.source, draft.source.style_for(words)
    if source.room is not None:
        sentences = list(sentences)
        source.room(sum(map(len, sentences)), 0)
    if source.finder is None:
        found = _by_the_small_finder(sentences, style, characters, labels, draft)
    else:
        draft.sentences = list(sentences)
        found = source.finder(draft.sentences, style, labels, source.progress.report)
    for span in found:
        draft.add_mention(span, None, draft.line)
    if draft.labels:
        draft.warn(draft.line, PROPOSED)
    if not looks_english(list(chain.from_iterable(draft.sentences[:500]))):
        draft.warn(
            draft.line, "the text does not look like English, which proposals and features are made for"
        )
    return draft.finish(proposed=True, mention_style=style)


def _by_the_small_finder(
    sentences: Iterable[Sentence], style: str, characters: int, labels: list[Span], draft: Draft
) -> Iterator[Span]:
    draft.sentences = []
    places, characters_read = range(0), 0
    for block in batches(sentences, _BLOCK_TOKENS):
        places = range(places.stop, places.stop + sum(map(len, block)))
        found = find_mentions(block, style)
        yield from with_speakers(((places[first], places[last]) for first, last in found), labels, places)
        draft.sentences += block
        characters_read += _characters(block)
        if draft.source.room is not None:
            draft.source.room(places.stop, len(draft.labels))
        draft.source.progress.report(characters_read / max(characters, 1))


def _characters(sentences: list[Sentence]) -> int:
    return sum(map(len, chain.from_iterable(sentences)))
