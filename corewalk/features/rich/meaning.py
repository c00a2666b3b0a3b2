"""Features of the sort of thing that a mention names: a man, a woman, people, a place."""

import numpy as np

from corewalk.english import words as lists
from corewalk.english.phrases import singular
from corewalk.english.pronouns import Gender
from corewalk.english.sorts import FITS, Sort, with_learned_pronouns
from corewalk.features.feature import binned, choice, first_true, level_names
from corewalk.features.sides import Array, Side, Text, once, per_mention

_BROAD_SORTS = ("UNKNOWN", "MAN WOMAN PERSON DOER", "PEOPLE GROUP PLURAL", "PLACE", "THING THINGS TIME")
_BROAD_SORT = np.array(
    [level for own in Sort for level, names in enumerate(_BROAD_SORTS) if own.name in names.split()], np.int8
)
_GENERAL = lists.listed("others", "general")


@per_mention
def sort(text: Text) -> Array:
    """What each mention names, with the help of the model's table of pronouns."""
    return with_learned_pronouns(text.analysis, text.tables.get("pronoun", {}))


@per_mention
def noun_class(text: Text) -> Array:
    heads = [singular(phrase.head) for phrase in text.phrases]
    return np.array([1 if h in _GENERAL else 2 * (h in lists.KIN) for h in heads], dtype=np.int8)


@once
def _fitting_so_far(text: Text) -> Array:
    """(sorts, mentions): how many third-person mentions up to each one would fit that sort."""
    return np.cumsum(FITS[:, sort(text)] & (text.person == 3), axis=1, dtype=np.int32)


@per_mention
def _row(text: Text) -> Array:
    return sort(text).astype(np.intp) * text.size


@per_mention
def _fitting_before(text: Text) -> Array:
    return _fitting_so_far(text)[sort(text), text.index]


@choice(*level_names("i_is", Sort))
def i_sort(i: Side) -> Array:
    """What mention i names, from word lists, training counts and the pronouns near a name."""
    return sort(i)


@choice(*level_names("j_is", Sort))
def j_sort(j: Side) -> Array:
    """What mention j names, from word lists, training counts and the pronouns near a name."""
    return sort(j)


@choice("sorts_clash", "same_sort", "sorts_fit")
def sort_fit(i: Side, j: Side) -> Array:
    """Whether what i names (a man, people, a place) can be what j names."""
    return first_true(sort(i) == sort(j), FITS.ravel().take(sort(i) * np.int16(len(Sort)) + sort(j)))


@per_mention
def _pronoun_sex(text: Text) -> Array:
    """1 for "he", -1 for "she", and 0 for any other mention."""
    return text.is_pronoun * ((text.gender == Gender.MALE).astype(np.int8) - (text.gender == Gender.FEMALE))


@per_mention
def _name_sex(text: Text) -> Array:
    """From 2 for a man to -2 for a woman, for a name whose sex no title or list gives."""
    levels = np.digitize(text.analysis.name_leanings, (-0.6, -0.25, 0.25, 0.6)) - 2
    return (levels * (text.gender == Gender.UNKNOWN)).astype(np.int8)


@choice(
    None, "name_suggests_that_sex", "name_shows_that_sex", "name_shows_other_sex", "name_suggests_other_sex"
)
def name_sex(i: Side, j: Side) -> Array:
    """Whether a name's spelling fits "he" or "she", as learned from given names of many countries."""
    return (_pronoun_sex(i) * _name_sex(j) + _pronoun_sex(j) * _name_sex(i)) % 5


@choice("nearest_fit", "second_fit", "third_fit", "fit_4_to_5", "fit_6_to_9", "fit_10_to_19", "fit_20_on")
def fitting_distance(i: Side, j: Side) -> Array:
    """How far away j is, counting only the mentions whose sort fits i."""
    at_j = _fitting_so_far(i.whole).ravel().take(_row(i) + j.mentions)
    return binned(np.abs(_fitting_before(i) - at_j), (2, 3, 4, 6, 10, 20))


@choice("i_unsorted", "i_somebody", "i_several", "i_somewhere", "i_something")
def i_broad_sort(i: Side) -> Array:
    """Whether mention i names one person, several, a place or a thing."""
    return _broad_sort(i)


@per_mention
def _broad_sort(text: Text) -> Array:
    return _BROAD_SORT[sort(text)]


@choice(None, "i_general_noun", "i_kin_noun")
def i_noun(i: Side) -> Array:
    """Mention i's head can stand for anybody ("man", "place"), or is a relation ("mother")."""
    return noun_class(i)
