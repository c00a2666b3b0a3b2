"""Words in and around a mention that tell a particular entity from a general or a new one."""

import numpy as np

from corewalk.core.arrays import starts_from_counts
from corewalk.english import words as lists
from corewalk.features.facts import tense
from corewalk.features.feature import choice, first_true
from corewalk.features.sides import Array, Side, Text, per_mention

_MODIFIERS = lists.table("modifiers")
_MODIFIER_LEVEL = {word: level for level, words in enumerate(_MODIFIERS.values(), 1) for word in words}
# A passage reaches this many mentions to either side. Under this share of pronouns, it has few.
_PASSAGE, _FEW_PRONOUNS = 40, 0.35


@per_mention
def _modifier(text: Text) -> Array:
    own_words = [{phrase.first_word, phrase.head, *phrase.modifiers} for phrase in text.phrases]
    levels = [min((_MODIFIER_LEVEL[w] for w in own if w in _MODIFIER_LEVEL), default=0) for own in own_words]
    return np.array(levels, dtype=np.int8)


@per_mention
def _nesting(text: Text) -> Array:
    around = np.array(text.analysis.parents, dtype=np.int32)
    return first_true(around >= 0, np.isin(text.index, around))


@choice(None, *(f"i_says_{name}" for name in _MODIFIERS))
def i_modifier(i: Side) -> Array:
    """Mention i has a word such as "other", "same", "poor" or "best"."""
    return _modifier(i)


@choice(None, "i_past", "i_present")
def i_tense(i: Side) -> Array:
    """The tense around mention i: in a story, the present often marks a general remark."""
    return first_true(tense(i) > 0, tense(i) < 0)


@choice(None, "j_within_another", "j_holds_another")
def j_nesting(j: Side) -> Array:
    """Mention j lies within another mention, or has one within it."""
    return _nesting(j)


@per_mention
def _pronouns_around(text: Text) -> Array:
    so_far = starts_from_counts(text.is_pronoun.astype(np.int32))
    first, end = (text.index - _PASSAGE).clip(min=0), (text.index + _PASSAGE + 1).clip(max=text.size)
    return first_true((so_far[end] - so_far[first]) / (end - first) < _FEW_PRONOUNS)


@choice(None, "among_few_pronouns")
def i_passage(i: Side) -> Array:
    """Few of the mentions around i are pronouns, as in news or an encyclopaedia, and unlike in a story."""
    return _pronouns_around(i)
