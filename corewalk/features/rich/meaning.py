"""What sort of thing a mention names: a man, a woman, people, a place."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from enum import IntEnum

import numpy as np

from corewalk.english import word_lists as lists
from corewalk.english.phrases import MentionType, Phrase
from corewalk.english.word_lists import Gender, Number
from corewalk.features.feature import binned, choice, first_true
from corewalk.features.rich import lexicon
from corewalk.features.rich.grammar import Form, Role, form, levels, role
from corewalk.features.rich.names import name_group
from corewalk.features.sides import Array, Side, Text, once, per_mention

# A DOER only ends as the names of people do ("-er", "-ist"); PLURAL may be people or things.
Sort = IntEnum("Sort", "UNKNOWN MAN WOMAN PERSON PEOPLE GROUP PLACE THING THINGS PLURAL TIME DOER", start=0)

_OF_PRONOUN = {
    "i": Sort.PERSON,
    "you": Sort.PERSON,
    "we": Sort.PEOPLE,
    "he": Sort.MAN,
    "she": Sort.WOMAN,
    "it": Sort.THING,
    "they": Sort.PLURAL,
    "he or she": Sort.PERSON,
}
_OF_FORM = {Form.WE: Sort.PEOPLE, Form.YOU: Sort.PERSON, Form.THEY: Sort.PLURAL}
_SOMEBODY = lists.words("somebody someone anybody anyone everybody everyone nobody")
_OPEN = (Sort.UNKNOWN, Sort.DOER, Sort.PERSON)
_PLACE_PREPOSITIONS = lists.words("in at near into through")
# The sorts for which each pronoun can stand. Other mentions can stand for their own sort.
_STANDS_FOR = {
    Sort.UNKNOWN: "UNKNOWN MAN WOMAN PERSON PLACE THING GROUP DOER",
    Sort.MAN: "MAN PERSON UNKNOWN DOER",
    Sort.WOMAN: "WOMAN PERSON UNKNOWN DOER",
    Sort.PERSON: "MAN WOMAN PERSON UNKNOWN",
    Sort.PEOPLE: "PEOPLE PLURAL GROUP",
    Sort.GROUP: "GROUP PEOPLE UNKNOWN",
    Sort.PLACE: "PLACE UNKNOWN",
    Sort.THING: "THING PLACE GROUP UNKNOWN DOER",
    Sort.THINGS: "THINGS PLURAL",
    Sort.PLURAL: "PEOPLE PLURAL THINGS GROUP",
    Sort.TIME: "TIME",
    Sort.DOER: "MAN WOMAN PERSON UNKNOWN DOER",
}
_BROAD_SORTS = ("UNKNOWN", "MAN WOMAN PERSON DOER", "PEOPLE GROUP PLURAL", "PLACE", "THING THINGS TIME")
_BROAD_SORT = np.array(
    [level for own in Sort for level, names in enumerate(_BROAD_SORTS) if own.name in names.split()], np.int8
)
FITS = np.array([[other.name in _STANDS_FOR[own].split() for other in Sort] for own in Sort])


def _sort_of_words(phrase: Phrase, learned: Mapping[str, str]) -> Sort:
    if phrase.type == MentionType.PRONOUN:
        return _OF_PRONOUN[phrase.head]
    head = lexicon.singular(phrase.head)
    if head not in lexicon.PEOPLE and head not in lexicon.PLACES and phrase.type != MentionType.NAME:
        head = head.rpartition("-")[2]
    if phrase.head in lexicon.PLACE_NAMES and not phrase.title and not phrase.is_list:
        return Sort.PLACE
    if phrase.number == Number.PLURAL:
        if head in lexicon.PEOPLE or head in lexicon.GROUPS or head.endswith(("man", "ist", "ian")):
            return Sort.PEOPLE
        is_inanimate = (
            head in lexicon.PLACES or head in lexicon.TIMES or head.endswith(lexicon.ABSTRACT_ENDINGS)
        )
        return Sort.THINGS if is_inanimate else Sort.PLURAL
    if phrase.gender in (Gender.MALE, Gender.FEMALE):
        return Sort(phrase.gender)
    if phrase.title in lexicon.USUALLY_MEN or head in lexicon.USUALLY_MEN:
        return Sort.MAN
    if phrase.title:
        return Sort.PERSON
    for nouns, found in (
        (lexicon.GROUPS, Sort.GROUP),
        (lexicon.PLACES, Sort.PLACE),
        (lexicon.TIMES, Sort.TIME),
    ):
        if head in nouns:
            return found
    if learned.get(phrase.head) in ("he", "she") and phrase.type != MentionType.NAME:
        return _OF_PRONOUN[learned[phrase.head]]
    if head in lexicon.PEOPLE or phrase.head in _SOMEBODY:
        return Sort.PERSON
    if head.isdigit():
        return Sort.TIME
    if phrase.type == MentionType.NAME:
        return Sort.UNKNOWN
    if head.endswith("man"):
        return Sort.WOMAN if head.endswith("woman") else Sort.MAN
    if phrase.head in learned:
        return Sort.THING if learned[phrase.head] == "it" else Sort.PERSON
    is_thing = (
        phrase.gender == Gender.NEUTER or head.endswith(lexicon.ABSTRACT_ENDINGS) or head in ("this", "that")
    )
    if is_thing:
        return Sort.THING
    return Sort.DOER if head.endswith(lexicon.AGENT_ENDINGS) else Sort.UNKNOWN


def _acts_as_a_person(text: Text, mention: int) -> bool:
    """It is followed by "who", it speaks, or it is spoken to."""
    (first, last), words = text.document.mentions[mention], text.words
    if text.is_pronoun[mention]:
        return False
    head = first + text.phrases[mention].head_place
    speaks = words[last + 1] in lexicon.SPEECH_VERBS or words[first - 1] in lexicon.SPEECH_VERBS
    is_called = role(text)[mention] == Role.VOCATIVE
    return (
        is_called
        or not {"who", "whom"}.isdisjoint(words[head + 1 : head + 3])
        or (speaks and role(text)[mention] == Role.SUBJECT)
    )


@per_mention
def sort(text: Text) -> Array:
    """From a mention's own words; for a name, also from its other forms and from nearby pronouns."""
    of_words = {
        phrase: _sort_of_words(phrase, text.tables.get("pronoun", {})) for phrase in set(text.phrases)
    }
    sorts = [
        _OF_FORM.get(own) or of_words[phrase]
        for own, phrase in zip(form(text).tolist(), text.phrases, strict=True)
    ]
    for mention in range(text.size):
        if sorts[mention] in (Sort.UNKNOWN, Sort.DOER, Sort.PLURAL) and _acts_as_a_person(text, mention):
            sorts[mention] = Sort.PEOPLE if sorts[mention] == Sort.PLURAL else Sort.PERSON
    groups, sentences, roles = name_group(text).tolist(), text.sentence.tolist(), role(text).tolist()
    people = {group for group, own in zip(groups, sorts, strict=True) if own == Sort.PERSON}
    votes: dict[int, Counter[Sort]] = defaultdict(Counter)
    for mention, group in enumerate(groups):
        if group < 0:
            continue
        phrase = text.phrases[mention]
        if (
            not votes[group]
            and not phrase.title
            and group in people
            and phrase.name_words[0].endswith(("a", "ie"))
        ):
            votes[group][Sort.WOMAN] += 1
        if sorts[mention] not in _OPEN:
            votes[group][sorts[mention]] += 10
        elif (
            text.words[text.start[mention] - 1] in _PLACE_PREPOSITIONS
            and roles[mention] == Role.AFTER_PREPOSITION
        ):
            votes[group][Sort.PLACE] += 2
        elif roles[mention] in (Role.SUBJECT, Role.POSSESSOR):
            for later in range(mention + 1, min(mention + 5, text.size)):
                if sentences[later] > sentences[mention] + 1:
                    break
                if sorts[later] in (Sort.MAN, Sort.WOMAN):
                    if text.is_pronoun[later]:
                        is_likely = roles[later] in (Role.SUBJECT, Role.POSSESSOR)
                        votes[group][sorts[later]] += 2 if is_likely else 0
                    break
    for mention, group in enumerate(groups):
        if sorts[mention] in _OPEN and group >= 0:
            best, count = max(votes[group].items(), key=lambda vote: vote[1], default=(Sort.UNKNOWN, 0))
            if count > 0.6 * votes[group].total() and not (best == Sort.PLACE and group in people):
                sorts[mention] = best
            elif group in people:
                sorts[mention] = Sort.PERSON
    return np.array(sorts, dtype=np.int8)


@per_mention
def noun_class(text: Text) -> Array:
    heads = [lexicon.singular(phrase.head) for phrase in text.phrases]
    return np.array([1 if h in lexicon.GENERAL else 2 * (h in lexicon.KIN) for h in heads], dtype=np.int8)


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


@choice(*levels("i_is", Sort))
def i_sort(i: Side) -> Array:
    """What mention i names, from word lists, training counts and the pronouns near a name."""
    return sort(i)


@choice(*levels("j_is", Sort))
def j_sort(j: Side) -> Array:
    """What mention j names, from word lists, training counts and the pronouns near a name."""
    return sort(j)


@choice("sorts_clash", "same_sort", "sorts_fit")
def sort_fit(i: Side, j: Side) -> Array:
    """Whether what i names (a man, people, a place) can be what j names."""
    return first_true(sort(i) == sort(j), FITS.ravel().take(sort(i) * np.int16(len(Sort)) + sort(j)))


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
