"""Where a text may be cut into paragraphs, sentences and words, in any language."""

import unicodedata
from collections.abc import Sequence
from itertools import accumulate

# From this code point on come the scripts that put no spaces between words.
_UNSPACED_SCRIPTS = "\u0e00"


def split_at(tokens: Sequence[str], breaks: Sequence[int]) -> list[tuple[str, ...]]:
    """Split tokens into sentences. A new sentence begins at each place in `breaks`."""
    limits = zip([0, *breaks], [*breaks, len(tokens)], strict=True)
    return [tuple(tokens[start:end]) for start, end in limits if start < end]


def outside_mentions(breaks: Sequence[int], mentions: Sequence[tuple[int, int]]) -> list[int]:
    """The sentence `breaks`, given in ascending order, without any that fall inside a mention."""
    waiting = sorted(mentions, reverse=True)
    kept, reach = [], -1
    for place in breaks:
        while waiting and waiting[-1][0] < place:
            reach = max(reach, waiting.pop()[1])
        if reach < place:
            kept.append(place)
    return kept


def paragraph_starts(
    text: str, offsets: Sequence[tuple[int, int]], lengths: Sequence[int]
) -> tuple[int, ...]:
    """The first token of each paragraph, given the tokens' offsets and the lengths of the sentences.

    In a text whose lines are wrapped, an empty line ends a paragraph. In any other, every line end does.
    """
    starts = sorted(set(accumulate(lengths)) - {0, len(offsets)})
    line_ends = [text.count("\n", offsets[start - 1][1], offsets[start][0]) for start in starts]
    within_sentences = text.strip().count("\n") - sum(line_ends)
    is_wrapped = within_sentences > line_ends.count(1) and max(line_ends, default=0) > 1
    found = [start for start, count in zip(starts, line_ends, strict=True) if count > is_wrapped]
    return (0, *found) if found else ()


def splits_a_word(text: str, place: int) -> bool:
    around = text[place - 1 : place + 1] if place else ""
    in_word = all(character.isalnum() or unicodedata.combining(character) for character in around)
    return len(around) == 2 and in_word and max(around) < _UNSPACED_SCRIPTS
