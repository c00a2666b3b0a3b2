"""Words in and around a mention that tell a particular entity from a general or a new one."""

import numpy as np

from corewalk.english import word_lists as lists
from corewalk.features.feature import choice, first_true
from corewalk.features.rich.grammar import parents
from corewalk.features.sides import Array, Side, Text, per_mention

_MODIFIERS = {
    "other": "other another next new second third last first latter former",
    "same": "same very whole said",
    "familiar": "old young little poor dear good",
    "superlative": "most best only greatest least",
}
_PAST = lists.words("was were had did said came went saw could would")
_PRESENT = lists.words("is are am has have do does can may will shall 'm 're 've 'll must know see")
_MODIFIER_LEVEL = {word: level for level, text in enumerate(_MODIFIERS.values(), 1) for word in text.split()}


@per_mention
def _modifier(text: Text) -> Array:
    own_words = [{phrase.first_word, phrase.head, *phrase.modifiers} for phrase in text.phrases]
    levels = [min((_MODIFIER_LEVEL[w] for w in own if w in _MODIFIER_LEVEL), default=0) for own in own_words]
    return np.array(levels, dtype=np.int8)


@per_mention
def _tense(text: Text) -> Array:
    """Of the first telling verb soon after the mention's start, or else of its sentence as a whole."""
    signs = text.each_word(lambda word: (word in _PAST or word.endswith("ed")) - (word in _PRESENT))
    of_sentence = np.bincount(text.sentence_of_token, signs[: len(text.sentence_of_token)])[text.sentence]
    votes = 100 * signs[text.end + 1] + 30 * signs[text.end + 2] + of_sentence
    return first_true(votes > 0, votes < 0)


@per_mention
def _nesting(text: Text) -> Array:
    around = np.array(parents(text), dtype=np.int32)
    return first_true(around >= 0, np.isin(text.index, around))


@choice(None, *(f"i_says_{name}" for name in _MODIFIERS))
def i_modifier(i: Side) -> Array:
    """Mention i has a word such as "other", "same", "poor" or "best"."""
    return _modifier(i)


@choice(None, "i_past", "i_present")
def i_tense(i: Side) -> Array:
    """The tense around mention i: in a story, the present often marks a general remark."""
    return _tense(i)


@choice(None, "j_within_another", "j_holds_another")
def j_nesting(j: Side) -> Array:
    """Mention j lies within another mention, or has one within it."""
    return _nesting(j)
