"""Where people speak: between quotation marks, or after a dash that opens a paragraph."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from corewalk.core.arrays import IntArray
from corewalk.english import words as lists
from corewalk.english.pronouns import PRONOUNS
from corewalk.text.document import Span

if TYPE_CHECKING:
    from corewalk.english.analysis import Analysis

_OPENING = {"“": "double", "``": "double", "«": "double", "‘": "single", "`": "single"}
_CLOSING = {"”": "double", "''": "double", "»": "double", "’": "single"}
_STRAIGHT = {'"': "double", "'": "single"}
MARKS = _OPENING | _CLOSING | _STRAIGHT
DASHES = frozenset(["—", "―", "–", "--"])
_STOPS = frozenset([".", "!", "?", "...", "…", "?!", "!?"])
_PAUSES = _STOPS | DASHES | {",", ";", ":", "-"}
_ABOUT_THE_SPEAKERS = frozenset(word for word, pronoun in PRONOUNS.items() if pronoun.person < 3)
# In "the old man said", the verb is this many words into the tag.
_TAG_WORDS = 4


def find_quotations(analysis: "Analysis") -> list[Span]:
    """The first and last token of each outermost quotation, with its marks."""
    marked = [span for span in _between_marks(analysis) if _is_spoken(analysis, *span)]
    dashed = list(_after_dashes(analysis))
    # A text uses one way or the other. With dashes, marks only set off what a speaker quotes.
    return dashed if len(dashed) > len(marked) else marked


def number_tokens(analysis: "Analysis") -> IntArray:
    """The number of the quotation that holds each token, or -1."""
    of_token = np.full(len(analysis.tokens), -1, dtype=np.int32)
    for number, (first, last) in enumerate(analysis.quotation_spans):
        of_token[first : last + 1] = number
    return of_token


def _between_marks(analysis: "Analysis") -> Iterator[Span]:
    """A speech of several paragraphs opens each and closes only the last, and a passage may begin inside one.

    So a straight mark is judged by its neighbours, and not by counting.
    """
    tokens, sentence, paragraph = analysis.tokens, analysis.sentence_of_token, analysis.paragraph_of_token
    opened, style = -1, ""
    for place in [place for place, token in enumerate(tokens) if token in MARKS]:
        token = tokens[place]
        begins_sentence = place == 0 or sentence[place - 1] != sentence[place]
        ends_sentence = place + 1 == len(tokens) or sentence[place + 1] != sentence[place]
        after_pause = place > 0 and tokens[place - 1] in _PAUSES
        before_capital = analysis.words[place + 1] != "" and tokens[place + 1][:1].isupper()
        if opened < 0:
            is_apostrophe = token == "'" and not (before_capital and (begins_sentence or after_pause))
            if token in _OPENING or (token in _STRAIGHT and not is_apostrophe and not ends_sentence):
                opened, style = place, MARKS[token]
        elif MARKS[token] == style:
            in_later_paragraph = paragraph[place] > paragraph[opened]
            opens = begins_sentence or (in_later_paragraph and before_capital and style == "double")
            if token in _OPENING or (token in _STRAIGHT and opens and not ends_sentence):
                yield opened, min(place - 1, _end_of_paragraph(paragraph, opened))
                opened = place
            elif style == "double" or after_pause or place - opened < 6:
                yield opened, place
                opened = -1
    if opened >= 0:
        yield opened, _end_of_paragraph(paragraph, opened)


def _end_of_paragraph(paragraph: IntArray, token: int) -> int:
    return int(np.searchsorted(paragraph, paragraph[token], side="right")) - 1


def _is_spoken(analysis: "Analysis", first: int, last: int) -> bool:
    """Marks also set off a title or a borrowed word, as in: he went into the "Coach and Horses"."""
    words = analysis.words
    return last > first and (
        not (first and words[first - 1][-1:].isalpha())
        or not lists.SPEECH_VERBS.isdisjoint(words[max(first - 2, 0) : first])
        or not _ABOUT_THE_SPEAKERS.isdisjoint(words[first:last])
        or analysis.sentence_of_token[first - 1] != analysis.sentence_of_token[last]
        or words[last - 1] in ("!", "?")
    )


def _after_dashes(analysis: "Analysis") -> Iterator[Span]:
    """A list has dashes too, so they mark speech only if some line has a tag, or says "I" or "you"."""
    tokens, words = analysis.tokens, analysis.words
    starts = analysis.paragraph_starts or np.cumsum([0, *analysis.sentence_lengths[:-1]]).tolist()
    lines = [
        (first, end)
        for first, end in pairwise([*starts, len(tokens)])
        if end - first > 1 and tokens[first] in DASHES | {"-"} and not tokens[first + 1].islower()
    ]
    spans = [span for line in lines for span in _outside_tags(analysis, *line)]
    has_a_tag = len(spans) > len(lines) or any(a[1] + 1 < b[1] for a, b in zip(spans, lines, strict=True))
    is_personal = any(
        tokens[first] != "-" and not _ABOUT_THE_SPEAKERS.isdisjoint(words[first:end]) for first, end in lines
    )
    if has_a_tag or (is_personal and len(lines) > 1):
        yield from spans


def _outside_tags(analysis: "Analysis", first: int, end: int) -> Iterator[Span]:
    """The one or two spoken parts of "—Come up, said Ada. It is late." and of "—Come —said Ada— now."."""
    tokens, words = analysis.tokens, analysis.words
    for pause in range(first + 2, end - 2):
        if tokens[pause] in DASHES | {",", "!", "?"} and _opens_a_tag(analysis, pause + 1, end):
            in_dashes = tokens[pause] in DASHES
            closers = DASHES if in_dashes else _STOPS | {":"}
            yield first, pause - in_dashes
            close = next((place for place in range(pause + 2, end) if words[place] in closers), end)
            if any(word.isalpha() for word in words[close:end]):
                yield close + 1, end - 1
            return
    yield first, end - 1


def _opens_a_tag(analysis: "Analysis", first: int, end: int) -> bool:
    """As "said Ada" and "the old man said." do, and as "he said that it was late" does not."""
    words = analysis.words
    for place in range(first, min(first + _TAG_WORDS, end)):
        if words[place] in lists.SPEECH_VERBS and not words[place].endswith(("ing", "say")):
            after = words[place + 1]
            return place == first or not after.isalpha() or after == "to" or after.endswith("ly")
        if not words[place][:1].isalpha():
            break
    return False
