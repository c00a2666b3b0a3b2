"""Edits of a document. Each returns a new one, so that undo is only keeping the old."""

import heapq
from collections.abc import Sequence
from itertools import accumulate, chain

from corewalk.core import limits
from corewalk.text.document import Span
from corewalk.text.tokenizer import outside_mentions, split_at


def too_deeply_nested(mentions: Sequence[Span]) -> Span | None:
    """The first mention, in text order, at which more than the limit share a token."""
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
