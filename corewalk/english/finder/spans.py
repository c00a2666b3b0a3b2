"""From sentences to mentions: batches for the network, and the choice among the spans that it scores."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Sized
from functools import cache
from itertools import filterfalse
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from corewalk.core.arrays import IntArray
from corewalk.core.exceptions import unknown_name
from corewalk.english.finder.network import Network, shipped_network
from corewalk.english.finder.words import is_emphasis_mark, plain_form
from corewalk.english.words import DETERMINERS
from corewalk.text.document import Span, text_order

MENTION_STYLES = ("all", "literary")
LONGEST_SENTENCE = 160

_Sentence = TypeVar("_Sentence", bound=Sized)

_LEAST_LOGIT = -0.4
_BATCH_WORDS = 4_000
_PRONOUNS = (
    "i me my myself you your yourself he him his himself she her herself we our ourselves thou thee thy"
)
# These always refer to someone, so they need no score. "I" is left to the network, as it is also a numeral.
_ALWAYS_MENTIONS = frozenset(form for word in _PRONOUNS.split() for form in (word, word.title())) - {"I", "i"}
_OWNS = ("'s", "'")
_CONTINUES_A_PHRASE = frozenset(
    "about at by for from in of on to upon with without that which who whom whose".split()  # noqa: SIM905
)


def check_style(style: str) -> None:
    if style not in MENTION_STYLES:
        raise unknown_name("kind of mentions", str(style), MENTION_STYLES)


def find_mentions(
    sentences: Sequence[Sequence[str]], style: str = "all", network: Network | None = None
) -> list[Span]:
    """The mentions in text order, counted through all the sentences. They nest, and never cross.

    >>> find_mentions(["Ada Quill sold her boat .".split()])
    [(0, 1), (3, 4), (3, 3)]
    """
    check_style(style)
    network = network or shipped_network()
    tokens = [token for sentence in sentences for token in sentence]
    plain = cache(plain_form)
    mentions: list[Span] = []
    for batch in batches(sorted(_pieces(sentences), key=len, reverse=True), _BATCH_WORDS):
        words = [[plain(tokens[place]) for place in piece] for piece in batch]
        first, last, logits = network.scored_spans(words, style)
        places = np.concatenate(batch)
        mentions += likely_spans(places[first], places[last], logits, tokens)
    return with_pronouns(mentions, tokens, range(len(tokens)))


def likely_spans(
    first: IntArray, last: IntArray, logits: NDArray[np.floating], tokens: Sequence[str]
) -> list[Span]:
    """Of the spans that a finder scored, those to keep."""
    best = np.argsort(-logits, kind="stable")[: np.count_nonzero(logits > _LEAST_LOGIT)]
    return without_crossing(
        one_extent_each(zip(first[best].tolist(), last[best].tolist(), strict=True), tokens)
    )


def with_pronouns(mentions: Iterable[Span], tokens: Sequence[str], places: range) -> list[Span]:
    pronouns = ((place, place) for place in places if tokens[place] in _ALWAYS_MENTIONS)
    return sorted({*mentions, *pronouns}, key=text_order)


def with_speakers(mentions: Iterable[Span], labels: Sequence[Span], places: range) -> list[Span]:
    """The "Sam" of "Sam:" is a mention whatever a finder thinks, and no other takes in it or its colon."""

    def touches_one(span: Span) -> bool:
        before = bisect_left(labels, (span[1] + 1, 0))
        return before > 0 and span[0] <= labels[before - 1][1] + 1

    own = labels[bisect_left(labels, (places.start, 0)) : bisect_left(labels, (places.stop, 0))]
    return sorted([*filterfalse(touches_one, mentions), *own], key=text_order)


def one_extent_each(best_first: Iterable[Span], tokens: Sequence[str]) -> Iterator[Span]:
    """Spans are scored alone, so "the king" and "the king of Spain" may both pass. The better one stays."""
    lasts: dict[int, list[int]] = defaultdict(list)
    for first, last in best_first:
        cuts = ((min(last, other) + 1, max(last, other) + 1) for other in lasts[first])
        if not any(_means_the_same(tokens[first:cut], tokens[cut:end]) for cut, end in cuts):
            lasts[first].append(last)
            yield first, last


def _means_the_same(phrase: Sequence[str], added: Sequence[str]) -> bool:
    """Whether a phrase refers to the same thing with these words after it."""
    words = list(map(plain_form, added))
    is_aside = words[0] == "," and not {"and", "or"} & set(words)
    # After "a crow", "sitting in a tree" can only describe it. After "her", "boat" is something else.
    is_whole = len(phrase) > 1 and phrase[0].lower() in DETERMINERS and plain_form(phrase[-1]) not in _OWNS
    describes = (
        is_whole and words[0].isalpha() and words[0].islower() and words[0] not in ("and", "or", "nor")
    )
    return " ".join(words) in _OWNS or words[0] in _CONTINUES_A_PHRASE or is_aside or describes


def without_crossing(best_first: Iterable[Span]) -> list[Span]:
    """Each span that crosses no better one which was kept."""
    kept: list[Span] = []
    furthest_last: dict[int, int] = {}
    earliest_first: dict[int, int] = {}
    for first, last in best_first:
        if first == last or not any(
            furthest_last.get(token + 1, last) > last or earliest_first.get(token, first) < first
            for token in range(first, last)
        ):
            kept.append((first, last))
            furthest_last[first] = max(last, furthest_last.get(first, last))
            earliest_first[last] = min(first, earliest_first.get(last, first))
    return kept


def _pieces(sentences: Sequence[Sequence[str]]) -> Iterator[list[int]]:
    """The places of each sentence's words. One that never ends is cut, so that a batch stays small."""
    start = 0
    for sentence in sentences:
        places = [place for place, token in enumerate(sentence, start) if not is_emphasis_mark(token)]
        for cut in range(0, len(places), LONGEST_SENTENCE):
            yield places[cut : cut + LONGEST_SENTENCE]
        start += len(sentence)


def batches(sentences: Iterable[_Sentence], words: int) -> Iterator[list[_Sentence]]:
    """Each but the last has at least so many words."""
    batch: list[_Sentence] = []
    size = 0
    for sentence in sentences:
        batch.append(sentence)
        size += len(sentence)
        if size >= words:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
