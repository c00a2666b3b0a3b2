"""Features of the guessed entities, and of distance."""

import numpy as np

from corewalk.english.grammar import Form, Role
from corewalk.english.sorts import Sort
from corewalk.features.facts import count_nearby, entity, form, role, subject
from corewalk.features.feature import binned, choice, first_true
from corewalk.features.rich.meaning import sort
from corewalk.features.sides import Array, Side, Text, per_mention


@per_mention
def _next_of_entity(text: Text) -> Array:
    """The next mention of each one's guessed entity, or the number of mentions."""
    order = np.argsort(entity(text), kind="stable")
    following = np.full(text.size, text.size, dtype=np.int32)
    same = entity(text)[order[1:]] == entity(text)[order[:-1]]
    following[order[:-1][same]] = order[1:][same]
    return following


@per_mention
def _prominence(text: Text) -> Array:
    return binned(count_nearby(entity(text))[0], (1, 3, 10))


@per_mention
def _owner(text: Text) -> Array:
    possessors = text.analysis.possessors
    return np.where(possessors >= 0, entity(text)[possessors], -1)


@per_mention
def _first_form(text: Text) -> Array:
    """0 if a mention's guessed entity has had only pronouns so far, 1 a noun phrase, 2 a name."""
    known: dict[int, int] = {}
    found = []
    for own, each in zip(entity(text).tolist(), form(text).tolist(), strict=True):
        known[own] = max(known.get(own, 0), 2 if each == Form.NAME else int(each > Form.NAME))
        found.append(known[own])
    return np.array(found, dtype=np.int8)


@choice("j_only_pronouns", "j_described", "j_named")
def j_known_as(j: Side) -> Array:
    """Whether j's guessed entity has so far had a name, a noun phrase, or only pronouns."""
    return _first_form(j)


@per_mention
def _subject_or_not(text: Text) -> Array:
    return first_true(role(text) == Role.SUBJECT, role(text) == Role.POSSESSOR)


@choice("i_object", "i_as_subject", "i_as_possessor")
def i_case(i: Side) -> Array:
    """Whether mention i is a subject, a possessor or neither."""
    return _subject_or_not(i)


@per_mention
def _later_of_entity(text: Text) -> Array:
    return binned(count_nearby(entity(text))[1], (1, 3, 10))


@choice("i_entity_ends", "i_entity_returns", "i_entity_stays", "i_entity_dominates")
def i_future(i: Side) -> Array:
    """How often i's guessed entity comes soon after i: never, once or twice, up to nine times, or more."""
    return _later_of_entity(i)


@per_mention
def _entity_sort(text: Text) -> Array:
    """A mention's own sort; for "I", "you" and the like, the sex of its guessed entity where known."""
    sexed = np.isin(sort(text), (Sort.MAN, Sort.WOMAN))
    votes = np.bincount(entity(text), sexed * np.where(sort(text) == Sort.MAN, 1, -1))[entity(text)]
    return np.where(sexed, sort(text), first_true(votes > 0, votes < 0)).astype(np.int8)


@choice(None, "entities_same_sex", "entities_other_sex")
def entity_sexes(i: Side, j: Side) -> Array:
    """Whether the guessed entities are of one sex, even where the words are "I" or "the doctor"."""
    known = (_entity_sort(i) > 0) & (_entity_sort(j) > 0)
    return first_true(known & (_entity_sort(i) == _entity_sort(j)), known)


@per_mention
def _subject_entity(text: Text) -> Array:
    return np.where(subject(text) >= 0, entity(text)[subject(text)], -1)


@choice(None, "j_entity_is_i_subject", "j_entity_owns_i", "i_entity_owns_j")
def bound(i: Side, j: Side) -> Array:
    """Whether j's guessed entity is the subject above i, or one mention's entity is the other's possessor."""
    return first_true(_subject_entity(i) == entity(j), _owner(i) == entity(j), _owner(j) == entity(i))


@per_mention
def _has_name(text: Text) -> Array:
    return np.isin(entity(text), entity(text)[form(text) == Form.NAME])


@choice("guessed_apart", "guessed_together", "guessed_two_names")
def guess(i: Side, j: Side) -> Array:
    """Whether a first pass by rules (name forms, prominence, who speaks) takes the two for one entity."""
    return first_true(entity(i) == entity(j), _has_name(i) & _has_name(j))


@choice("j_superseded", "j_latest_of_entity")
def j_latest(i: Side, j: Side) -> Array:
    """Whether j is the last mention of its guessed entity before i."""
    return _next_of_entity(j) >= i.index


@choice("j_entity_new", "j_entity_seen", "j_entity_familiar", "j_entity_central")
def j_prominence(j: Side) -> Array:
    """How often j's guessed entity came shortly before j: never, once or twice, up to nine times, or more."""
    return _prominence(j)


@choice(None, "same_owner", "other_owner", "only_i_owned", "only_j_owned")
def owners(i: Side, j: Side) -> Array:
    """Whether the possessors, as in "her father" and "Ada's father", are guessed to be one."""
    i_owned, j_owned = _owner(i) >= 0, _owner(j) >= 0
    return first_true(i_owned & (_owner(i) == _owner(j)), i_owned & j_owned, i_owned, j_owned)


@choice(*(f"sentences_{span}" for span in ("0", "1", "2", "3_to_4", "5_to_9", "10_to_24", "25_on")))
def sentences_apart(i: Side, j: Side) -> Array:
    """How many sentences apart the two mentions are."""
    return binned(np.abs(i.sentence - j.sentence), (1, 2, 3, 5, 10, 25))


@choice(
    *(
        f"mentions_{span}"
        for span in ("1", "2", "3_to_4", "5_to_8", "9_to_16", "17_to_32", "33_to_64", "65_on")
    )
)
def mentions_apart(i: Side, j: Side) -> Array:
    """How many mentions apart the two are."""
    return binned(np.abs(i.index - j.index), (2, 3, 5, 9, 17, 33, 65))
