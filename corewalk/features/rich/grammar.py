"""Features of a mention's form, its length and its role in the sentence."""

import numpy as np

from corewalk.english.grammar import Form, Kind, Role
from corewalk.features.facts import form, kind, role
from corewalk.features.feature import choice, level_names
from corewalk.features.sides import Array, Side, Text, per_mention


@per_mention
def length(text: Text) -> Array:
    """0 for one word, 1 for two, 2 for more that end at the head, 3 with words after the head."""
    heads = np.array([phrase.head_place for phrase in text.phrases], dtype=np.int32)
    more = text.end - text.start
    return np.where(more > heads + 1, 3, np.minimum(more, 2)).astype(np.int8)


@choice(*level_names("i", Form))
def i_form(i: Side) -> Array:
    """Which pronoun mention i is, or how it begins ("the", "this", "his", "a", "no", or bare)."""
    return form(i)


@choice(*level_names("j", Form))
def j_form(j: Side) -> Array:
    """Which pronoun mention j is, or how it begins ("the", "this", "his", "a", "no", or bare)."""
    return form(j)


@choice(*level_names("from", Kind)[:4], "from_proper_name", "from_definite", "from_a_some_no", "from_bare")
def i_kind(i: Side) -> Array:
    """The broad kind of mention i."""
    return kind(i)


@choice(*level_names("to", Kind)[:4], "to_proper_name", "to_definite", "to_a_some_no", "to_bare")
def j_kind(j: Side) -> Array:
    """The broad kind of mention j."""
    return kind(j)


@choice("from_proper_name", "from_definite", "from_a_some_no", "from_bare", None)
def i_phrase_kind(i: Side) -> Array:
    """The broad kind of mention i, where it is a name or a noun phrase."""
    return np.where(kind(i) >= Kind.NAME, kind(i) - Kind.NAME, 4)


@choice("no_name", "only_i_a_name", "only_j_a_name", "two_names")
def which_are_names(i: Side, j: Side) -> Array:
    """Which of the two mentions are names."""
    return i.is_name + j.is_name * np.int8(2)


@choice(None, *level_names("i", Role)[1:])
def i_role(i: Side) -> Array:
    """The part that mention i plays in its sentence, guessed from its neighbours."""
    return role(i)


@choice(None, *level_names("j", Role)[1:])
def j_role(j: Side) -> Array:
    """The part that mention j plays in its sentence, guessed from its neighbours."""
    return role(j)


@choice("i_one_word", "i_two_words", "i_more_words", "i_words_after_head")
def i_length(i: Side) -> Array:
    """How long mention i is: a long description usually brings in something new."""
    return length(i)


@choice("j_one_word", "j_two_words", "j_more_words", "j_words_after_head")
def j_length(j: Side) -> Array:
    """How long mention j is."""
    return length(j)
