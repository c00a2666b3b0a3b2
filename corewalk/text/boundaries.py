"""Where a text may be cut into sentences and words, in any language."""

import unicodedata
from collections.abc import Sequence

from corewalk.text.document import Span

# From this code point on come the scripts that put no spaces between words.
_UNSPACED_SCRIPTS = "\u0e00"


def split_at(tokens: Sequence[str], breaks: Sequence[int]) -> list[tuple[str, ...]]:
    """Split tokens into sentences. A new sentence begins at each place in `breaks`."""
    limits = zip([0, *breaks], [*breaks, len(tokens)], strict=True)
    return [tuple(tokens[start:end]) for start, end in limits if start < end]


def outside_mentions(breaks: Sequence[int], mentions: Sequence[Span]) -> list[int]:
    """The sentence `breaks`, given in ascending order, without any that fall inside a mention."""
    waiting = sorted(mentions, reverse=True)
    kept, reach = [], -1
    for place in breaks:
        while waiting and waiting[-1][0] < place:
            reach = max(reach, waiting.pop()[1])
        if reach < place:
            kept.append(place)
    return kept


def splits_a_word(text: str, place: int) -> bool:
    around = text[place - 1 : place + 1] if place else ""
    in_word = all(character.isalnum() or unicodedata.combining(character) for character in around)
    return len(around) == 2 and in_word and max(around) < _UNSPACED_SCRIPTS
