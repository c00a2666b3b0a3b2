"""Who is at hand for each speech, and what is known of them: the inputs of `turn_taking.py`.

People are given as the numbers of guessed entities. No learned weight is used here.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from corewalk.core.arrays import BoolArray, IntArray
from corewalk.english.grammar import Form
from corewalk.english.sorts import Sort
from corewalk.english.speeches import CAN_SPEAK, Gap, Hint, Speech

if TYPE_CHECKING:
    from corewalk.english.analysis import Analysis

# Each speech has this many places for people. The first is for somebody whom no nearby mention shows.
PLACES = 9
NOBODY, EMPTY = -1, -2
_LOOK_BACK, _LOOK_AHEAD = 150, 25
_BRING_ON = (Hint.TAG, Hint.LIKELY_TAG, Hint.SUBJECT_BESIDE_BEFORE, Hint.SUBJECT_BESIDE_AFTER, Hint.CALLED)
_ANSWERING = (Gap.NOTHING, Gap.A_TAG, Gap.A_LITTLE_NARRATION)
_SPEECHES_NEARBY = (3, 12)

_HINTS = {
    Hint.TAG: "the tag",
    Hint.LIKELY_TAG: "what looks like a tag",
    Hint.IN_THE_TAG: "another mention in the tag's sentence",
    Hint.SUBJECT_BESIDE_BEFORE: "the subject before it in its paragraph",
    Hint.SUBJECT_BESIDE_AFTER: "the subject after it in its paragraph",
    Hint.OTHER_BESIDE: "another mention in its paragraph",
    Hint.SUBJECT_BEFORE: "the last subject narrated",
    Hint.OTHER_BEFORE: "another mention in the sentence before",
    Hint.SUBJECT_AFTER: "the next subject narrated",
    Hint.CALLED: "a call in the speech",
    Hint.SPOKEN_OF: "a name in the speech",
}
_MATCHES = ("names them", "describes them", "probably means them", "could mean them", "has the other sex")
_STANDINGS = (
    "nobody nearby",
    "is the narrator",
    "has a name",
    "is only a pronoun",
    "was called in the speech just before",
    "is met only later",
    "is the last person met",
    "is the second last person met",
    "is the third last person met",
    "was met in the last 10 mentions",
    "was met in the last 40 mentions",
    "has a tag within 3 speeches",
    "has a tag within 12 speeches",
    "has a tag somewhere",
    "has ten tags or more",
)
# What can hold of a person at a speech, and of the speech itself. Each is the name of some weights.
FACTS = (*(f"{hint} {match}" for hint in _HINTS.values() for match in _MATCHES), *_STANDINGS)
CONDITIONS = (
    *(f"after {gap.name.lower().replace('_', ' ')}".replace("after same", "in the same") for gap in Gap),
    "always",
    "with no tag",
    "with a pronoun as its tag",
    "with a subject in its paragraph",
    "after a question",
)


@dataclass(frozen=True, eq=False)
class Stage:
    """Attributes:
    entities: each mention's guessed entity, in which the narrator's "I" and names are one.
    people: (speeches, PLACES): an entity, `NOBODY` or `EMPTY`.
    mentions: (speeches, PLACES): the nearest mention that surely means that entity, or -1.
    facts: (speeches, PLACES, FACTS).
    conditions: (speeches, CONDITIONS).
    """

    entities: IntArray
    people: IntArray
    mentions: IntArray
    facts: BoolArray
    conditions: BoolArray


def find_stage(analysis: "Analysis") -> Stage:
    return stage_for(analysis, analysis.speeches)


def stage_for(analysis: "Analysis", speeches: list[Speech], hidden: frozenset[int] = frozenset()) -> Stage:
    """Training passes the speeches without some of their tags, and those tags as `hidden`."""
    cast = _Cast(analysis, speeches, hidden)
    people = np.full((len(speeches), PLACES), EMPTY)
    mentions, facts = np.full_like(people, -1), np.zeros((*people.shape, len(FACTS)), bool)
    for number, speech in enumerate(speeches):
        standings = cast.at_hand(number)
        people[number, : len(standings) + 1] = NOBODY, *standings
        facts[number, 0, -len(_STANDINGS)] = True
        for place, (person, standing) in enumerate(standings.items(), 1):
            mentions[number, place] = cast.surest_mention(person, speech)
            facts[number, place, -len(standing) :] = standing
            for mention, hint in speech.hints:
                if (match := cast.match(mention, person)) is not None:
                    facts[number, place, hint * len(_MATCHES) + match] = True
    conditions = [
        _conditions(analysis, *pair) for pair in zip(speeches[:1] + speeches, speeches, strict=False)
    ]
    shape = len(speeches), len(CONDITIONS)
    return Stage(
        np.array(cast.entities, int), people, mentions, facts, np.array(conditions, bool).reshape(shape)
    )


def _conditions(analysis: "Analysis", before: Speech, speech: Speech) -> list[bool]:
    return [
        *(speech.gap == gap for gap in Gap),
        True,
        speech.tag < 0,
        speech.tag >= 0 and analysis.forms[speech.tag] in (Form.HE, Form.SHE),
        any(hint in (Hint.SUBJECT_BESIDE_BEFORE, Hint.SUBJECT_BESIDE_AFTER) for _, hint in speech.hints),
        speech.gap in _ANSWERING and "?" in analysis.words[before.last - 1 : before.last + 1],
    ]


class _Cast:
    def __init__(self, analysis: "Analysis", speeches: list[Speech], hidden: frozenset[int]) -> None:
        self.speeches, self.start, self.forms = speeches, analysis.start, analysis.forms.tolist()
        entities = np.array(analysis.third_person_guesses, dtype=int)
        own = analysis.is_narrator | analysis.is_narrators_name
        self.narrator = int(np.argmax(analysis.is_narrator)) if own.any() else NOBODY
        entities[np.isin(entities, entities[own])] = self.narrator
        self.entities: list[int] = entities.tolist()
        self.sexes = (analysis.sorts == Sort.MAN).astype(int) - (analysis.sorts == Sort.WOMAN)
        self.is_guess = is_guess = np.isin(analysis.forms, (Form.HE, Form.SHE))
        stated, guessed = (
            np.bincount(entities, self.sexes * part, analysis.size) for part in (~is_guess, is_guess)
        )
        self.entity_sexes = np.sign(np.where(stated, stated, guessed)).tolist()
        self.named = set(entities[analysis.is_name].tolist())

        is_clear = (analysis.sorts != Sort.UNKNOWN) | analysis.is_name
        is_met = np.isin(analysis.sorts, CAN_SPEAK) & is_clear & (analysis.quotation < 0)
        is_met &= analysis.forms != Form.YOU
        for mention, hint in chain.from_iterable(speech.hints for speech in speeches):
            is_met[mention] |= hint <= Hint.LIKELY_TAG or (hint == Hint.CALLED and analysis.is_name[mention])
        is_met[list(hidden)] = False
        self.is_met, self.met = is_met.tolist(), np.flatnonzero(is_met)
        self.met_entities, self.met_starts = entities[self.met].tolist(), analysis.start[self.met]
        self.sure: dict[int, list[int]] = defaultdict(list)
        for mention in np.flatnonzero(~is_guess).tolist():
            self.sure[self.entities[mention]].append(mention)
        self.tags = [self.entities[s.tag] if s.tag >= 0 and not is_guess[s.tag] else EMPTY for s in speeches]
        self.tag_counts = Counter(self.tags)

    def at_hand(self, number: int) -> dict[int, list[bool]]:
        """The likeliest few people, each with whether the `_STANDINGS` after the first hold."""
        speech = self.speeches[number]
        here = int(np.searchsorted(self.met_starts, speech.first))
        ago: dict[int, int] = {}
        for count, person in enumerate(reversed(self.met_entities[max(here - _LOOK_BACK, 0) : here])):
            ago.setdefault(person, count)
        ranks = {person: rank for rank, person in enumerate(ago)}
        near, wider = (
            {*self.tags[max(number - n, 0) : number], *self.tags[number + 1 : number + n + 1]}
            for n in _SPEECHES_NEARBY
        )
        hinted = [self.entities[m] for m, hint in speech.hints if hint in _BRING_ON and self.is_met[m]]
        before = self.speeches[number - 1].hints if number and speech.gap in _ANSWERING else []
        called = {self.entities[mention] for mention, hint in before if hint == Hint.CALLED}
        ahead = self.met_entities[here : here + _LOOK_AHEAD]
        nearest = sorted({*ago, *ahead}, key=lambda p: self._remoteness(p, ago, ahead, near, wider))
        return {
            person: [
                person == self.narrator,
                person in self.named,
                person not in self.sure,
                person in called,
                person not in ago,
                *(ranks.get(person) == rank for rank in range(3)),
                *(ago.get(person, _LOOK_BACK) < limit for limit in (10, 40)),
                person in near,
                person in wider,
                *(self.tag_counts[person] - (self.tags[number] == person) >= least for least in (1, 10)),
            ]
            for person in list(dict.fromkeys([*hinted, *nearest]))[: PLACES - 1]
        }

    def _remoteness(self, person: int, ago: dict[int, int], ahead: list[int], *tagged: set[int]) -> float:
        """Mentions away, where those ahead count three times. Each sign of being a speaker divides it."""
        distance = min(
            ago.get(person, _LOOK_BACK), 3 * ahead.index(person) if person in ahead else _LOOK_BACK
        )
        reasons = sum(person in each for each in (*tagged, self.named, {self.narrator}, self.tag_counts))
        return (distance + 2) / 2.5**reasons

    def match(self, mention: int, person: int) -> int | None:
        """The place in `_MATCHES` of how a hinting mention bears on this person."""
        is_exact = self.forms[mention] in (Form.NAME, Form.I)
        if self.entities[mention] == person:
            return 0 if is_exact else 2 if self.is_guess[mention] else 1
        if is_exact:
            return None
        is_narrator_as_he = person == self.narrator and self.is_guess[mention]
        return 4 if self.sexes[mention] * self.entity_sexes[person] < 0 or is_narrator_as_he else 3

    def surest_mention(self, person: int, speech: Speech) -> int:
        if not (sure := self.sure.get(person)):
            return person
        place = bisect_left(sure, speech.first, key=self.start.__getitem__)
        return min(sure[max(place - 1, 0) : place + 1], key=lambda m: abs(self.start[m] - speech.first))
