"""A text as an encoder's pieces, cut into windows that each end with a sentence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from tokenizers import Tokenizer

from corewalk.core.arrays import IntArray, starts_from_counts
from corewalk.english.finder.words import plain_form

# A window's own words fill at most this fraction of it. The preceding text fills the rest, as context.
_OWN_PART = 0.8
# A longer word is cut, so that any word fits a window.
_LETTERS = 24
_NO_SPACE_BEFORE = frozenset({*",.;:!?)]%", "n't", "'s", "'m", "'d", "'re", "'ve", "'ll"})


@dataclass(frozen=True, eq=False)
class Window:
    """The words from `seen` up to `end`. Those before `begin` are context, and the rest are its own words.

    `firsts` and `lasts` are the places in `pieces` of each of those words' first and last piece.
    """

    pieces: IntArray
    seen: int
    begin: int
    end: int
    firsts: IntArray
    lasts: IntArray


def windows_of(sentences: Sequence[Sequence[str]], tokenizer: Tokenizer, room: int) -> Iterator[Window]:
    """`room` is the most pieces in a window. Only a short text has fewer, as equal sizes run fastest."""
    sentences = [sentence for sentence in sentences if sentence]
    if not sentences:
        return
    pieces, firsts, lasts = _pieces(sentences, tokenizer)
    sentence_ends = starts_from_counts(np.array(list(map(len, sentences))))
    begin = 0
    while begin < len(firsts):
        reach = firsts[begin] + (int(_OWN_PART * room) if begin else room)
        end = max(int(np.searchsorted(lasts, reach)), begin + 1)
        whole = int(sentence_ends[np.searchsorted(sentence_ends, end, side="right") - 1])
        end = whole if whole > begin else end
        start = max(min(lasts[end - 1] + 1 - room, firsts[begin]), 0)
        seen = int(np.searchsorted(firsts, start))
        own = pieces[start : start + room]
        yield Window(
            own, seen, begin, end, firsts[seen:end] - start, (lasts[seen:end] - start).clip(max=room - 1)
        )
        begin = end


def _pieces(sentences: Sequence[Sequence[str]], tokenizer: Tokenizer) -> tuple[IntArray, IntArray, IntArray]:
    """Join the words as in printed text, because that is what an encoder was trained on."""
    spaced = [
        [("" if word.lower() in _NO_SPACE_BEFORE else " ") + word[:_LETTERS] for word in map(plain_form, own)]
        for own in sentences
    ]
    found = tokenizer.encode_batch(list(map("".join, spaced)), add_special_tokens=False)
    # A text of nothing but characters that the tokenizer drops still needs a piece.
    pieces = np.array([piece for own in found for piece in own.ids] or tokenizer.encode("?").ids[1:2])
    words = list(chain.from_iterable(spaced))
    edges = starts_from_counts(np.array(list(map(len, words))))
    shifts = edges[starts_from_counts(np.array(list(map(len, spaced))))].tolist()
    ends = [shift + end for shift, own in zip(shifts, found, strict=False) for _, end in own.offsets]
    first_letters = edges[:-1] + [word.startswith(" ") for word in words]
    firsts = np.searchsorted(ends, first_letters, side="right").clip(max=len(pieces) - 1)
    return pieces, firsts, np.searchsorted(ends, edges[1:]).clip(firsts, len(pieces) - 1)
