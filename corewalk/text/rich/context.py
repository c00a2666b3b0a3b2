"""Words in and around a mention that tell a particular entity from a general or a new one."""

import numpy as np

from corewalk.text import word_lists as lists
from corewalk.text.feature import binned, choice, first_true
from corewalk.text.quotations import quotation
from corewalk.text.rich.grammar import Form, form, parents
from corewalk.text.rich.meaning import Sort, sort
from corewalk.text.sides import Array, Side, Text, per_mention

_BEFORE = {
    "of": "of",
    "like": "like as than",
    "in": "in into at on within",
    "to": "to from through toward towards",
    "with": "with by for",
    "and": "and or nor",
    "if": "if when whenever unless",
    "article": "the a an",
}
_MODIFIERS = {
    "other": "other another next new second third last first latter former",
    "same": "same very whole said",
    "familiar": "old young little poor dear good",
    "superlative": "most best only greatest least",
}
_PAST = lists.words("was were had did said came went saw could would")
_PRESENT = lists.words("is are am has have do does can may will shall 'm 're 've 'll must know see")


def _numbered(classes: dict[str, str]) -> dict[str, int]:
    return {word: level for level, text in enumerate(classes.values(), 1) for word in text.split()}


_BEFORE_LEVEL, _MODIFIER_LEVEL = _numbered(_BEFORE), _numbered(_MODIFIERS)


@per_mention
def _before(text: Text) -> Array:
    return np.array(
        [_BEFORE_LEVEL.get(text.words[first - 1], 0) for first in text.start.tolist()], dtype=np.int8
    )


@per_mention
def _modifier(text: Text) -> Array:
    return np.array(
        [
            min(
                (
                    _MODIFIER_LEVEL[word]
                    for word in (p.first_word, p.head, *p.modifiers)
                    if word in _MODIFIER_LEVEL
                ),
                default=0,
            )
            for p in text.phrases
        ],
        dtype=np.int8,
    )


@per_mention
def _tense(text: Text) -> Array:
    """Of the first telling verb soon after the mention's start, or else of its sentence as a whole."""
    signs = np.array([(word in _PAST or word.endswith("ed")) - (word in _PRESENT) for word in text.words])
    of_sentence = np.bincount(text.sentence_of_token, signs[: len(text.sentence_of_token)])[text.sentence]
    votes = 100 * signs[text.end + 1] + 30 * signs[text.end + 2] + of_sentence
    return first_true(votes > 0, votes < 0)


@per_mention
def _nesting(text: Text) -> Array:
    around = np.array(parents(text), dtype=np.int32)
    return first_true(around >= 0, np.isin(text.index, around))


@per_mention
def _style(text: Text) -> Array:
    things = np.isin(sort(text), (Sort.THING, Sort.TIME)) & ~text.is_pronoun
    narrators = (form(text) == Form.I) & (quotation(text) < 0)
    level = 2 if things.sum() > 0.1 * text.size else int(narrators.sum() > 0.04 * text.size)
    return np.full(text.size, level, dtype=np.int8)


@per_mention
def _is_quoted(text: Text) -> Array:
    return quotation(text) >= 0


@per_mention
def _position(text: Text) -> Array:
    return binned(text.index, (5, 20, 60))


@choice(None, *(f"i_after_{name}" for name in _BEFORE))
def i_follows(i: Side) -> Array:
    """The kind of word just before mention i: "like a child" is about no particular child."""
    return _before(i)


@choice(None, *(f"j_after_{name}" for name in _BEFORE))
def j_follows(j: Side) -> Array:
    """The kind of word just before mention j."""
    return _before(j)


@choice(None, *(f"i_says_{name}" for name in _MODIFIERS))
def i_modifier(i: Side) -> Array:
    """Mention i has a word such as "other", "same", "poor" or "best"."""
    return _modifier(i)


@choice(None, "i_past", "i_present")
def i_tense(i: Side) -> Array:
    """The tense around mention i: in a story, the present often marks a general remark."""
    return _tense(i)


@choice(None, "j_past", "j_present")
def j_tense(j: Side) -> Array:
    """The tense around mention j."""
    return _tense(j)


@choice(None, "i_within_another", "i_holds_another")
def i_nesting(i: Side) -> Array:
    """Mention i lies within another mention, or has one within it."""
    return _nesting(i)


@choice(None, "j_within_another", "j_holds_another")
def j_nesting(j: Side) -> Array:
    """Mention j lies within another mention, or has one within it."""
    return _nesting(j)


@choice("story", "first_person_story", "about_things")
def style(i: Side) -> Array:
    """The document's mentions are mostly people and places, with or without a narrator, or also things."""
    return _style(i)


@choice("i_unquoted", "i_quoted")
def i_quotation(i: Side) -> Array:
    """Whether mention i is within quotation marks."""
    return _is_quoted(i)


@choice("i_in_first_5", "i_in_first_20", "i_in_first_60", None)
def i_position(i: Side) -> Array:
    """Mention i is among the first of its document."""
    return _position(i)
