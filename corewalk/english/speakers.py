"""Who says each mention and to whom, and so whom "I" and "you" mean.

In a quotation they are the likeliest speaker and hearer by `turn_taking.py`. Outside quotations, the speaker
is whoever the file lists, or else the narrator. They are given as the numbers of guessed entities, and people
who are never mentioned get numbers past the mentions'.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from enum import IntEnum
from itertools import chain, count, groupby
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from corewalk.core.arrays import IntArray
from corewalk.english.grammar import Form, Role
from corewalk.english.guesses import guess_third_persons
from corewalk.english.speeches import Gap, Hint
from corewalk.english.stage import NOBODY

if TYPE_CHECKING:
    from corewalk.english.analysis import Analysis


class Clue(IntEnum):
    """How a speaker was found."""

    NARRATED = 0  # There is only the narrator.
    LISTED = 1  # The file lists the speaker.
    TAGGED = 2  # A tag such as "said Ada" names the speaker.
    CONTINUED = 3  # The speech goes on after its tag.
    ALTERNATING = 4  # The speakers take turns.
    GUESSED = 5  # The narration nearby suggests the speaker.


class Dialogue(NamedTuple):
    """For each mention: its guessed entity, who says it and to whom, and that speaker's tag and clue."""

    entity: IntArray
    speaker: IntArray
    hearer: IntArray
    tag: IntArray
    clue: IntArray


def find_dialogue(analysis: "Analysis") -> Dialogue:
    unnamed = count(analysis.size)
    # By speaker: whom "we" means, and whom "you" means where no hearer is known.
    groups: dict[int, int] = {}
    audiences: dict[int, int] = defaultdict(unnamed.__next__)
    pairs = list(_likeliest_pairs(analysis, unnamed, audiences))
    entities = _third_persons(analysis, pairs)
    listed = _listed_speakers(analysis, entities, unnamed)
    said_as_i = {mention: who for mention, who in listed.items() if analysis.forms[mention] == Form.I}
    same = said_as_i | {entities[uses[0]]: owner for uses, owner in analysis.bynames if owner >= 0}
    pairs = [(same.get(speaker, speaker), same.get(hearer, hearer)) for speaker, hearer in pairs]
    entities = [same.get(entity, entity) for entity in entities]
    listed_hearers = _listed_hearers(listed)
    own = np.flatnonzero(analysis.is_narrator).tolist()
    narrator = own[0] if own else next(unnamed)
    forms, roles, rows = analysis.forms.tolist(), analysis.roles.tolist(), []
    for mention, number in enumerate(analysis.speech.tolist()):
        if number >= 0:
            (speaker, hearer), (tag, clue) = pairs[number], _tag_and_clue(analysis, pairs, number, mention)
        else:
            speaker, hearer, tag = listed.get(mention, narrator), listed_hearers.get(mention, NOBODY), -1
            clue = Clue.LISTED if mention in listed else Clue.NARRATED
        if hearer == NOBODY:
            hearer = audiences[speaker]
        entity, form = entities[mention], forms[mention]
        if form == Form.I:
            entity = speaker
        elif form == Form.WE:
            entity = groups.setdefault(speaker, mention)
        elif form == Form.YOU or (roles[mention] == Role.VOCATIVE and form != Form.NAME):
            entity = hearer
        rows.append((entity, speaker, hearer, tag, clue))
    return Dialogue(*np.array(rows, dtype=np.int32).reshape(-1, 5).T.copy())


def _likeliest_pairs(
    analysis: "Analysis", unnamed: Iterator[int], audiences: dict[int, int]
) -> Iterator[tuple[int, int]]:
    """Each speech's speaker and hearer. Strangers whom the text never mentions are taken to speak in turn."""
    people, turns = analysis.stage.people.tolist(), analysis.turns
    speaker = hearer = NOBODY
    for speech, own, speaks, hears in zip(
        analysis.speeches, people, turns.speaker, turns.hearer, strict=True
    ):
        place, before = int(speaks.argmax()), speaker
        if place:
            speaker = own[place]
        elif speech.gap != Gap.MUCH_NARRATION and hearer >= analysis.size:
            speaker = hearer
            audiences[speaker] = before
        else:
            speaker = next(unnamed)
        other = next(each for each in np.argsort(-hears, kind="stable").tolist() if each != place or not each)
        hearer = own[other] if other else audiences[speaker]
        yield speaker, hearer


def _third_persons(analysis: "Analysis", pairs: list[tuple[int, int]]) -> list[int]:
    """The guesses, made again now that it is known who speaks."""
    if not pairs:
        return analysis.stage.entities.tolist()
    tags = {
        speech.tag: speaker
        for speech, (speaker, _) in zip(analysis.speeches, pairs, strict=True)
        if speaker < analysis.size and (speech.tag, Hint.TAG) in speech.hints
    }
    present = [pairs[number] if number >= 0 else () for number in analysis.speech.tolist()]
    again = np.array(guess_third_persons(analysis, tags, present), dtype=int)
    is_narrator = analysis.is_narrator | analysis.is_narrators_name
    return np.where(is_narrator[again], analysis.stage.entities[again], again).tolist()


def _tag_and_clue(
    analysis: "Analysis", pairs: list[tuple[int, int]], number: int, mention: int
) -> tuple[int, Clue]:
    speech = analysis.speeches[number]
    if speech.tag >= 0:
        goes_on = speech.first < analysis.start[speech.tag] < analysis.start[mention]
        return speech.tag, Clue.CONTINUED if goes_on else Clue.TAGGED
    if speech.gap == Gap.A_TAG and pairs[number][0] == pairs[number - 1][0]:
        return analysis.speeches[number - 1].tag, Clue.CONTINUED
    return -1, Clue.ALTERNATING if speech.gap in (Gap.NOTHING, Gap.A_TAG) else Clue.GUESSED


def _listed_speakers(analysis: "Analysis", entities: list[int], unnamed: Iterator[int]) -> dict[int, int]:
    """The speaker of each unquoted mention for which the file lists one."""
    if analysis.listed_speakers is None:
        return {}
    known: dict[str, int] = {}
    found = {}
    for mention in np.flatnonzero(analysis.quotation < 0).tolist():
        if label := analysis.listed_speakers[analysis.spans[mention][0]].lower():
            if label not in known:
                entity = next((entities[each] for each in _spelling(analysis, label)), NOBODY)
                known[label] = next(unnamed) if entity in (NOBODY, *known.values()) else entity
            found[mention] = known[label]
    return found


def _spelling(analysis: "Analysis", label: str) -> Iterator[int]:
    """The mentions that spell a speaker's name, and then those that end as that name does."""
    phrases, letters = analysis.phrases, _letters(label)
    spelt = (m for m, phrase in enumerate(phrases) if phrase.content and _letters(phrase.text) == letters)
    ending = (m for m, p in enumerate(phrases) if p.name_words and len(p.head) > 2 and label.endswith(p.head))
    return chain(spelt, ending)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _listed_hearers(listed: dict[int, int]) -> dict[int, int]:
    """For each mention whose speaker the file lists: who spoke last, or else who speaks next."""
    turns = [(who, list(run)) for who, run in groupby(listed, listed.__getitem__)]
    return {
        mention: turns[number - 1 if number else 1][0] if len(turns) > 1 else NOBODY
        for number, (_, mentions) in enumerate(turns)
        for mention in mentions
    }


def find_voices(analysis: "Analysis") -> IntArray:
    """Mentions share a number if they are in one quotation, or are unquoted words of one listed speaker."""
    numbers: dict[str, int] = {}
    labels = (
        analysis.listed_speakers[first] if analysis.listed_speakers else ""
        for first in analysis.start.tolist()
    )
    unquoted = np.array([numbers.setdefault(label, len(numbers)) for label in labels], dtype=np.int32)
    return np.where(analysis.quotation >= 0, analysis.quotation, -1 - unquoted)


def find_participants(analysis: "Analysis") -> IntArray:
    """In a chat or a transcript, the listed speaker whom each "Sam:", "I" or "you" means. Otherwise -1."""
    dialogue = analysis.dialogue
    is_listed = dialogue.clue == Clue.LISTED
    before_colon = np.array([analysis.words[last + 1] == ":" for _, last in analysis.spans], dtype=bool)
    means_speaker = (analysis.opens_sentence & before_colon & ~analysis.is_pronoun) | (
        analysis.forms == Form.I
    )
    means_hearer = (analysis.forms == Form.YOU) & np.isin(dialogue.hearer, dialogue.speaker[is_listed])
    return np.select([~is_listed, means_speaker, means_hearer], [-1, dialogue.speaker, dialogue.hearer], -1)


def find_answerers(analysis: "Analysis") -> IntArray:
    """For each name, the entity that most often speaks next to a quotation that calls the name, or -1."""
    quotes, meaning = analysis.quotation.tolist(), analysis.naming.meaning.tolist()
    speakers = dict(zip(quotes, analysis.dialogue.speaker.tolist(), strict=True))
    votes: dict[int, Counter[int]] = defaultdict(Counter)
    for call in np.flatnonzero((analysis.roles == Role.VOCATIVE) & analysis.is_name).tolist():
        quote = quotes[call]
        beside = {
            speakers[each] for each in (quote - 1, quote + 1) if min(quote, each) >= 0 and each in speakers
        }
        votes[meaning[call]].update(sorted(beside - {speakers[quote]}))
    found = {bearer: counts.most_common(1)[0][0] for bearer, counts in votes.items() if counts}
    return np.array([found.get(bearer, -1) for bearer in meaning], dtype=np.int32)
