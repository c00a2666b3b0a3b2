"""What sort of thing a mention names: a man, a woman, people, a place, and so on."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from enum import IntEnum
from itertools import product, takewhile
from typing import TYPE_CHECKING

import numpy as np

from corewalk.core.arrays import IntArray
from corewalk.english import words as lists
from corewalk.english.grammar import Form, Role
from corewalk.english.phrases import MentionType, Phrase, read_phrase, singular
from corewalk.english.pronouns import Gender, Number

if TYPE_CHECKING:
    from corewalk.english.analysis import Analysis

# A DOER is an unlisted noun that ends like a word for a person, in "-er" or "-ist".
# A PLURAL may be people or things.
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
_PLACE_SYNONYMS = (row | {first} for first, row in lists.table("synonyms for places").items())
PLACES = lists.listed("others", "places").union(*_PLACE_SYNONYMS)
_PLACE_NAMES = lists.listed("others", "place names")
_TIMES = lists.listed("others", "times")
_USUALLY_MEN = lists.listed("people", "usually men")
_ABSTRACT_ENDINGS = ("tion", "sion", "ment", "ness", "ity", "ance", "ence", "ism", "ing", "ogy", "ure")
_AGENT_ENDINGS = ("er", "or", "ist", "ian", "ant", "ent", "ee", "ess", "mate", "son", "boy", "girl")
_SOMEBODY = lists.words("somebody someone anybody anyone everybody everyone nobody")
_IS_A = frozenset(product(("is", "was"), ("a", "an")))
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
# FITS[a, b] says whether a mention of sort a can refer to a mention of sort b.
FITS = np.array([[other.name in _STANDS_FOR[own].split() for other in Sort] for own in Sort])


def _sort_of_words(phrase: Phrase, learned: Mapping[str, str]) -> Sort:
    if phrase.type == MentionType.PRONOUN:
        return _OF_PRONOUN[phrase.head]
    head = singular(phrase.head)
    if head not in lists.PEOPLE and head not in PLACES and phrase.type != MentionType.NAME:
        head = head.rpartition("-")[2]
    if phrase.head in _PLACE_NAMES and not phrase.title and not phrase.is_list:
        return Sort.PLACE
    if phrase.number == Number.PLURAL:
        if head in lists.PEOPLE or head in lists.GROUPS or head.endswith(("man", "ist", "ian")):
            return Sort.PEOPLE
        is_inanimate = head in PLACES or head in _TIMES or head.endswith(_ABSTRACT_ENDINGS)
        return Sort.THINGS if is_inanimate else Sort.PLURAL
    if phrase.gender in (Gender.MALE, Gender.FEMALE):
        return Sort(phrase.gender)
    if phrase.title in _USUALLY_MEN or head in _USUALLY_MEN:
        return Sort.MAN
    if phrase.title:
        return Sort.PERSON
    for nouns, found in (
        (lists.GROUPS, Sort.GROUP),
        (PLACES, Sort.PLACE),
        (_TIMES, Sort.TIME),
    ):
        if head in nouns:
            return found
    if learned.get(phrase.head) in ("he", "she") and phrase.type != MentionType.NAME:
        return _OF_PRONOUN[learned[phrase.head]]
    if head in lists.PEOPLE or phrase.head in _SOMEBODY:
        return Sort.PERSON
    if head.isdigit():
        return Sort.TIME
    if phrase.type == MentionType.NAME:
        return Sort.UNKNOWN
    if head.endswith("man"):
        return Sort.WOMAN if head.endswith("woman") else Sort.MAN
    if phrase.head in learned:
        return Sort.THING if learned[phrase.head] == "it" else Sort.PERSON
    is_thing = phrase.gender == Gender.NEUTER or head.endswith(_ABSTRACT_ENDINGS) or head in ("this", "that")
    if is_thing:
        return Sort.THING
    return Sort.DOER if head.endswith(_AGENT_ENDINGS) else Sort.UNKNOWN


def _acts_as_a_person(analysis: "Analysis", mention: int) -> bool:
    """Whether the mention is followed by "who", speaks, or is spoken to."""
    (first, last), words = analysis.spans[mention], analysis.words
    if analysis.is_pronoun[mention]:
        return False
    head = first + analysis.phrases[mention].head_place
    speaks = words[last + 1] in lists.SPEECH_VERBS or words[first - 1] in lists.SPEECH_VERBS
    is_called = analysis.roles[mention] == Role.VOCATIVE
    return (
        is_called
        or not {"who", "whom"}.isdisjoint(words[head + 1 : head + 3])
        or (speaks and analysis.roles[mention] == Role.SUBJECT)
    )


def find_sorts(analysis: "Analysis") -> IntArray:
    """Each mention's sort by its own words. An unclear name also goes by its other uses."""
    sorts = _sorts_alone(analysis, range(analysis.size), {})
    votes, people = _votes_on_names(analysis, sorts)
    for mention, group in enumerate(analysis.naming.meaning.tolist()):
        if sorts[mention] in _OPEN and group >= 0:
            best, count = max(votes[group].items(), key=lambda vote: vote[1], default=(Sort.UNKNOWN, 0))
            if count > 0.6 * votes[group].total() and not (best == Sort.PLACE and group in people):
                sorts[mention] = best
            elif group in people:
                sorts[mention] = Sort.PERSON
    return np.array(sorts, dtype=np.int8)


def with_learned_pronouns(analysis: "Analysis", learned: Mapping[str, str]) -> IntArray:
    """`analysis.sorts`, improved by a model's table of the pronoun that stands for each head noun."""
    known = [
        mention
        for mention, phrase in enumerate(analysis.phrases)
        if phrase.type == MentionType.NOUN_PHRASE and phrase.head in learned
    ]
    sorts = analysis.sorts.copy()
    sorts[known] = _sorts_alone(analysis, known, learned)
    return sorts


def _sorts_alone(analysis: "Analysis", mentions: Sequence[int], learned: Mapping[str, str]) -> list[Sort]:
    """The sorts of these mentions, each judged without the others."""
    forms, phrases = analysis.forms.tolist(), analysis.phrases
    of_words = {phrase: _sort_of_words(phrase, learned) for phrase in {phrases[each] for each in mentions}}
    sorts = []
    for mention in mentions:
        sort = _OF_FORM.get(forms[mention]) or of_words[phrases[mention]]
        if sort in (Sort.UNKNOWN, Sort.DOER, Sort.PLURAL) and _acts_as_a_person(analysis, mention):
            sort = Sort.PEOPLE if sort == Sort.PLURAL else Sort.PERSON
        sorts.append(sort)
    return sorts


def _stated_sort(analysis: "Analysis", mention: int) -> Sort:
    """The sort of "a small village" in "Elmby was a small village", whether or not that is a mention."""
    verb = analysis.spans[mention][1] + 1
    if analysis.roles[mention] != Role.SUBJECT or tuple(analysis.words[verb : verb + 2]) not in _IS_A:
        return Sort.UNKNOWN
    words = takewhile(lambda token: token[:1].isalpha(), analysis.tokens[verb + 1 : verb + 7])
    return _sort_of_words(read_phrase(tuple(words)), {})


def _votes_on_names(analysis: "Analysis", sorts: list[Sort]) -> tuple[dict[int, Counter[Sort]], set[int]]:
    """The votes on the sort of each name's meaning, and the meanings that are known to be people.

    A use with a clear sort counts most, and so does "Elmby was a village". "In" before a name, or a pronoun
    soon after it, counts a little. So does the spelling of a person's name.
    """
    groups, sentences, roles = (
        analysis.naming.meaning.tolist(),
        analysis.sentence.tolist(),
        analysis.roles.tolist(),
    )
    people = {group for group, own in zip(groups, sorts, strict=True) if own == Sort.PERSON}
    votes: dict[int, Counter[Sort]] = defaultdict(Counter)
    for mention, group in enumerate(groups):
        if group < 0:
            continue
        if sorts[mention] not in _OPEN:
            votes[group][sorts[mention]] += 10
        elif (stated := _stated_sort(analysis, mention)) in (Sort.MAN, Sort.WOMAN, Sort.PLACE, Sort.GROUP):
            votes[group][stated] += 10
        elif (
            analysis.words[analysis.start[mention] - 1] in _PLACE_PREPOSITIONS
            and roles[mention] == Role.AFTER_PREPOSITION
        ):
            votes[group][Sort.PLACE] += 2
        elif roles[mention] in (Role.SUBJECT, Role.POSSESSOR):
            for later in range(mention + 1, min(mention + 5, analysis.size)):
                if sentences[later] > sentences[mention] + 1:
                    break
                if sorts[later] in (Sort.MAN, Sort.WOMAN):
                    if analysis.is_pronoun[later]:
                        is_likely = roles[later] in (Role.SUBJECT, Role.POSSESSOR)
                        votes[group][sorts[later]] += 2 if is_likely else 0
                    break
    for group, leaning in dict(zip(groups, analysis.name_leanings.tolist(), strict=True)).items():
        is_somebody = group in people or votes[group][Sort.MAN] or votes[group][Sort.WOMAN]
        if is_somebody and abs(leaning) > 0.5:
            votes[group][Sort.MAN if leaning > 0 else Sort.WOMAN] += round(6 * abs(leaning))
    return votes, people
