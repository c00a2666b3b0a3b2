"""Who says each mention and to whom, and so whom "I" and "you" mean.

A quotation's speaker is found by `conversation.py`. Outside quotations, the speaker is whoever the file
lists, or else the narrator. Speakers and hearers are given as the numbers of guessed entities.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from corewalk.core.arrays import BoolArray, IntArray
from corewalk.english.conversation import NOBODY, Clue, Narration, find_hearer, find_turns
from corewalk.english.grammar import Form, Role

if TYPE_CHECKING:
    from corewalk.english.analysis import Analysis

# An entity is the narrator if this share of its mentions are "I", even though somebody calls it "sir".
_NARRATOR_SHARE = 0.8


def _listed_hearers(narration: Narration) -> dict[int, int]:
    """For each unquoted mention whose speaker the file lists: who spoke last, or else who speaks next."""
    labels, starts = narration.analysis.listed_speakers, narration.starts
    spoken = [m for m, start in enumerate(starts) if labels and labels[start] and narration.narrated[m]]
    turns = [(who, list(run)) for who, run in groupby(spoken, lambda m: narration.listed_speaker(starts[m]))]
    return {
        mention: turns[number - 1 if number else 1][0] if len(turns) > 1 else NOBODY
        for number, (_, mentions) in enumerate(turns)
        for mention in mentions
    }


class Dialogue(NamedTuple):
    """For each mention: its guessed entity, who says it and to whom, and that speaker's tag and clue."""

    entity: IntArray
    speaker: IntArray
    hearer: IntArray
    tag: IntArray
    clue: IntArray


def find_dialogue(analysis: "Analysis") -> Dialogue:
    narration = Narration(analysis)
    turns = find_turns(narration)
    hearers = [find_hearer(narration, turns, number) for number in range(len(turns))]
    listed_hearers = _listed_hearers(narration)
    rows = []
    # By speaker: whom "we" means, and whom "you" means where no hearer is known.
    groups: dict[int, int] = {}
    audiences: dict[int, int] = {}
    for mention, quote in enumerate(analysis.quotation.tolist()):
        if quote >= 0:
            (speaker, tag, clue), hearer = turns[quote], hearers[quote]
        else:
            speaker, tag = narration.listed_speaker(narration.starts[mention]), -1
            clue = Clue.LISTED if mention in listed_hearers else Clue.NARRATED
            hearer = listed_hearers.get(mention, NOBODY)
        if hearer == NOBODY:
            hearer = audiences.setdefault(speaker, narration.somebody_new())
        entity, own = narration.entities[mention], narration.forms[mention]
        if own == Form.I:
            entity = speaker
        elif own == Form.WE:
            entity = groups.setdefault(speaker, mention)
        elif own == Form.YOU or (narration.roles[mention] == Role.VOCATIVE and own != Form.NAME):
            entity = hearer
        rows.append((entity, speaker, hearer, tag, clue))
    return Dialogue(*np.array(rows, dtype=np.int32).reshape(-1, 5).T.copy())


def find_voices(analysis: "Analysis") -> IntArray:
    """Mentions share a number if they are in one quotation, or are unquoted words of one listed speaker."""
    numbers: dict[str, int] = {}
    labels = (
        analysis.listed_speakers[first] if analysis.listed_speakers else ""
        for first in analysis.start.tolist()
    )
    unquoted = np.array([numbers.setdefault(label, len(numbers)) for label in labels], dtype=np.int32)
    return np.where(analysis.quotation >= 0, analysis.quotation, -1 - unquoted)


def find_unquoted_i(analysis: "Analysis") -> BoolArray:
    """Each "I", "me" and "my" outside the quotations. In a story they mean the narrator."""
    return (analysis.forms == Form.I) & (analysis.quotation < 0)


def is_narrator(analysis: "Analysis", members: Sequence[int]) -> bool:
    """Whether the entity with these mentions is known almost only as "I"."""
    return bool((analysis.forms[list(members)] == Form.I).mean() > _NARRATOR_SHARE)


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
