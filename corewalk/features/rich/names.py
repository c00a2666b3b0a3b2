"""Features of how the words of two mentions match, and of whether those words have come before."""

import numpy as np

from corewalk.english.analysis import count_earlier
from corewalk.english.matching import MATCHES, closest_match, matchable_words, synonym_row
from corewalk.english.phrases import Phrase
from corewalk.features.facts import earlier_with_bearer, earlier_with_head
from corewalk.features.feature import binned, choice
from corewalk.features.sides import Array, Side, Text, once, per_mention

_LEVEL = {name: level for level, name in enumerate(MATCHES)}


@per_mention
def _wording(text: Text) -> Array:
    """For each mention, the first mention that has the same words and can mean the same people."""
    firsts: dict[tuple[Phrase, int], int] = {}
    keys = zip(text.phrases, text.analysis.naming.meaning.tolist(), strict=True)
    return np.array([firsts.setdefault(key, mention) for mention, key in enumerate(keys)], dtype=np.intp)


@per_mention
def _word_bits(text: Text) -> Array:
    """Each word of a mention sets one of 64 bits: mentions with no bit in common share no word."""
    bit_of: dict[str, int] = {}
    masks = [
        sum({1 << bit_of.setdefault(word, len(bit_of) % 64) for word in matchable_words(phrase)})
        for phrase in text.phrases
    ]
    return np.array(masks, dtype=np.uint64)


@per_mention
def _synonym_row(text: Text) -> Array:
    return np.array(list(map(synonym_row, text.phrases)), dtype=np.int8)


@once
def _wordings(text: Text) -> dict[int, tuple[Phrase, frozenset[int], set[str]]]:
    """For each wording: its phrase, whom it can mean, and the words by which it can match."""
    naming = text.analysis.naming
    bearers = [*naming.meanings, frozenset()]
    return {
        first: (text.phrases[first], bearers[naming.meaning[first]], matchable_words(text.phrases[first]))
        for first in np.unique(_wording(text)).tolist()
    }


@choice(*MATCHES)
def word_match(i: Side, j: Side) -> Array:
    """The closest way in which the words of two names or noun phrases match."""
    found = ((_synonym_row(i) == _synonym_row(j)) & (_synonym_row(i) >= 0)) * np.int8(_LEVEL["synonyms"])
    places = np.flatnonzero((_word_bits(i) & _word_bits(j)) != 0)
    text, wordings = i.whole, _wordings(i.whole)
    pairs = _wording(text)[i.mentions[places]] * text.size + _wording(text)[j.mentions[places]]
    # Many pairs have the same two wordings, and those are compared once.
    distinct, inverse = np.unique(pairs, return_inverse=True)
    levels = []
    for pair in distinct.tolist():
        own, bearers, words = wordings[pair // text.size]
        other, other_bearers, other_words = wordings[pair % text.size]
        shares_a_word = not words.isdisjoint(other_words)
        levels.append(_LEVEL[closest_match(own, other, bearers, other_bearers)] if shares_a_word else 0)
    matched = np.array(levels, dtype=np.int8)[inverse]
    found[places] = np.where(matched > 0, matched, found[places])
    return found


@per_mention
def _novelty(text: Text) -> Array:
    same_text = count_earlier(phrase.text for phrase in text.phrases) > 0
    same_name = (earlier_with_bearer(text) > 0) & text.is_name
    return np.where(same_text, 2, (earlier_with_head(text) > 0) | same_name).astype(np.int8)


@choice("i_head_is_new", "i_head_came_before", "i_text_came_before")
def i_novelty(i: Side) -> Array:
    """Whether an earlier mention has the head, or all the words, of mention i."""
    return _novelty(i)


@choice("j_head_is_new", "j_head_came_before", "j_text_came_before")
def j_novelty(j: Side) -> Array:
    """Whether an earlier mention has the head, or all the words, of mention j."""
    return _novelty(j)


@choice(None, "nearest_same_head", "second_same_head", "further_same_head")
def head_distance(i: Side, j: Side) -> Array:
    """How far away j is, counting only the mentions with i's head."""
    return binned(np.abs(earlier_with_head(i) - earlier_with_head(j)), (1, 2, 3)) * (i.head == j.head)
