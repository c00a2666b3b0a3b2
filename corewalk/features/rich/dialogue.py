"""Who speaks each quotation and to whom, and so whom "I" and "you" mean."""

from bisect import bisect_left
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from corewalk.features.feature import choice, first_true
from corewalk.features.quotations import quotation, quotations, voice
from corewalk.features.rich import lexicon
from corewalk.features.rich.grammar import Form, Role, form, levels, parents, role
from corewalk.features.rich.guesses import third_person_guesses
from corewalk.features.rich.meaning import Sort, sort
from corewalk.features.sides import Array, Side, Text, once, per_mention

# How a speaker was found.
Clue = IntEnum("Clue", "NARRATED LISTED TAGGED CONTINUED ALTERNATING GUESSED", start=0)

_CAN_SPEAK = (Sort.UNKNOWN, Sort.MAN, Sort.WOMAN, Sort.PERSON, Sort.DOER)
_CLOSING_MARKS = ('"', "”", "'", "''", "»")
_NOBODY = -1
# Tokens of narration after which a conversation counts as over.
_PAUSE = 150


class Turn(NamedTuple):
    """Who speaks, as an entity, the mention that says so (or -1), and how it was found."""

    speaker: int
    tag: int
    clue: int


class _Scene:
    """The narration around the quotations. Entities past the mentions' numbers are unnamed people."""

    def __init__(self, text: Text) -> None:
        self.text, self.spans = text, quotations(text)
        self.starts, self.roles = text.start.tolist(), role(text).tolist()
        self.sentence = [*text.sentence_of_token.tolist(), -1]
        self.forms = form(text).tolist()
        self.entities = list(third_person_guesses(text))
        self.narrated = (quotation(text) < 0).tolist()
        is_somebody = np.isin(sort(text), _CAN_SPEAK) & (form(text) != Form.YOU)
        self.is_somebody = is_somebody.tolist()
        self.is_outermost = [parent < 0 for parent in parents(text)]
        self.unnamed = text.size
        self._listed: dict[str, int] = {}
        for mention, own in enumerate(self.forms):
            if own == Form.I and self.narrated[mention]:
                self.entities[mention] = self.listed_speaker(self.starts[mention])

        self.called = [_NOBODY] * len(self.spans)
        for mention, quote in enumerate(quotation(text).tolist()):
            if quote >= 0 and self.roles[mention] == Role.VOCATIVE and self.forms[mention] == Form.NAME:
                self.called[quote] = self.entities[mention]

    def recent_people(self, token: int) -> list[int]:
        """The entities narrated shortly before this token, the latest first."""
        return [self.entities[mention] for mention in reversed(self.people(token - _PAUSE, token))]

    def somebody_new(self) -> int:
        self.unnamed += 1
        return self.unnamed

    def listed_speaker(self, token: int) -> int:
        """The entity of the file's speaker of this token. Without speakers, the narrator."""
        speakers = self.text.document.speakers
        label = speakers[token].lower() if speakers else ""
        if label not in self._listed:
            named = (
                m
                for m, p in enumerate(self.text.phrases)
                if label and p.name_words and len(p.head) > 2 and label.endswith(p.head)
            )
            mention = next(named, None)
            self._listed[label] = self.somebody_new() if mention is None else self.entities[mention]
        return self._listed[label]

    def people(self, first: int, last: int) -> list[int]:
        """The narrated mentions of a person that start from token `first` to `last`."""
        within = range(bisect_left(self.starts, first), bisect_left(self.starts, last + 1))
        return [m for m in within if self.narrated[m] and self.is_somebody[m] and self.is_outermost[m]]

    def tag_after(self, close: int) -> int:
        """The speaker in `"...," said Ada` or `"...," she said`."""
        words = self.text.words
        for mention in self.people(close + 1, close + 4)[:1]:
            first, last = self.text.document.mentions[mention]
            runs_on = words[close - 1] == "," or self.text.document.tokens[close + 1].islower()
            runs_on = runs_on and words[close + 1] not in lexicon.CLAUSE_OPENERS
            has_verb = not lexicon.SPEECH_VERBS.isdisjoint(
                [*words[close + 1 : first], *words[last + 1 : last + 3]]
            )
            if (runs_on or (has_verb and words[close - 1] != ".")) and self.roles[mention] != Role.POSSESSOR:
                return mention
        return -1

    def subject_before(self, opening: int, limit: int, nearest: bool) -> int:
        """A subject of the sentence that ends just before token `opening`, from token `limit` on."""
        begin = bisect_left(self.sentence, self.sentence[opening - 1], hi=opening)
        people = self.people(max(begin, limit), opening)
        subjects = [m for m in people if self.roles[m] == Role.SUBJECT] or people[:1]
        return subjects[-1 if nearest else 0] if subjects else -1


def _find_turns(scene: _Scene) -> list[Turn]:
    turns: list[Turn] = []
    for number in range(len(scene.spans)):
        turns.append(_stated_turn(scene, turns, number) or _answering_turn(scene, turns, number))
    return turns


def _stated_turn(scene: _Scene, turns: list[Turn], number: int) -> Turn | None:
    """The turn, where the narration next to the quotation tells who speaks."""
    words, (opening, close) = scene.text.words, scene.spans[number]
    if (tag := scene.tag_after(close)) >= 0:
        return Turn(scene.entities[tag], tag, Clue.TAGGED)
    previous_close = scene.spans[number - 1][1] if number else -1
    if opening == previous_close + 1:
        left_open = number > 0 and words[previous_close] not in _CLOSING_MARKS
        return turns[-1]._replace(clue=Clue.CONTINUED) if left_open else None
    runs_on = words[opening - 1] not in (".", "!", "?")
    only_a_tag_between = (
        number > 0
        and turns[-1].tag >= 0
        and scene.starts[turns[-1].tag] > previous_close
        and scene.sentence[previous_close + 1] == scene.sentence[opening - 1]
    )
    if only_a_tag_between:
        is_answer = words[previous_close - 1] == "?" or scene.called[number] == turns[-1].speaker
        if is_answer and not runs_on:
            return None
        return turns[-1]._replace(clue=Clue.CONTINUED)
    tag = scene.subject_before(opening, previous_close, nearest=runs_on)
    if tag < 0 or scene.entities[tag] == scene.called[number]:
        return None
    return Turn(scene.entities[tag], tag, Clue.TAGGED if runs_on else Clue.GUESSED)


def _answering_turn(scene: _Scene, turns: list[Turn], number: int) -> Turn:
    """Whoever the last quotation was said to, as long as this one is not said to them too."""
    opening = scene.spans[number][0]
    goes_on = number > 0 and opening - scene.spans[number - 1][1] < _PAUSE
    options = [scene.called[number - 1], _other_speaker(scene, turns, number - 1, -1)] if goes_on else []
    options += scene.recent_people(opening)
    ruled_out = (_NOBODY, scene.called[number], turns[-1].speaker if goes_on else _NOBODY)
    speaker = next((option for option in options if option not in ruled_out), None)
    return Turn(scene.somebody_new() if speaker is None else speaker, -1, Clue.ALTERNATING)


def _other_speaker(scene: _Scene, turns: list[Turn], number: int, step: int) -> int:
    """The nearest speaker of the same conversation, going by `step`, who does not speak turn `number`."""
    for other in range(number + step, number + 8 * step, step):
        if not 0 <= other < len(turns):
            break
        earlier = min(other, other - step)
        if scene.spans[earlier + 1][0] - scene.spans[earlier][1] > _PAUSE:
            break
        if turns[other].speaker != turns[number].speaker:
            return turns[other].speaker
    return _NOBODY


def _find_hearer(scene: _Scene, turns: list[Turn], number: int) -> int:
    if scene.called[number] != _NOBODY:
        return scene.called[number]
    for step in (-1, 1):
        if (other := _other_speaker(scene, turns, number, step)) != _NOBODY:
            return other
    nearby = scene.recent_people(scene.spans[number][0])
    return next((entity for entity in nearby if entity != turns[number].speaker), _NOBODY)


class Dialogue(NamedTuple):
    """For each mention: its guessed entity, who says it and to whom, and that speaker's tag and clue."""

    entity: Array
    speaker: Array
    hearer: Array
    tag: Array
    clue: Array


@once
def dialogue(text: Text) -> Dialogue:
    scene = _Scene(text)
    turns = _find_turns(scene)
    hearers = [_find_hearer(scene, turns, number) for number in range(len(turns))]
    quotes = quotation(text).tolist()
    listed = [scene.listed_speaker(first) for first in scene.starts]
    rows, last_other = [], _NOBODY
    # By speaker: whom "we" means, and whom "you" means where no hearer is known.
    groups: dict[int, int] = {}
    audiences: dict[int, int] = {}
    for mention, quote in enumerate(quotes):
        if mention and listed[mention] != listed[mention - 1]:
            last_other = listed[mention - 1]
        if quote >= 0:
            (speaker, tag, clue), hearer = turns[quote], hearers[quote]
        else:
            is_listed = bool(text.document.speakers and text.document.speakers[scene.starts[mention]])
            speaker, tag, clue, hearer = listed[mention], -1, Clue(is_listed), last_other
        if hearer == _NOBODY:
            hearer = audiences.setdefault(speaker, scene.somebody_new())
        entity, own = scene.entities[mention], scene.forms[mention]
        if own == Form.I:
            entity = speaker
        elif own == Form.WE:
            entity = groups.setdefault(speaker, mention)
        elif own == Form.YOU or (scene.roles[mention] == Role.VOCATIVE and own != Form.NAME):
            entity = hearer
        rows.append((entity, speaker, hearer, tag, clue))
    return Dialogue(*np.array(rows, dtype=np.int32).reshape(-1, 5).T.copy())


entity = per_mention(lambda text: dialogue(text).entity)
speaker = per_mention(lambda text: dialogue(text).speaker)
hearer = per_mention(lambda text: dialogue(text).hearer)
tag = per_mention(lambda text: dialogue(text).tag)
clue = per_mention(lambda text: dialogue(text).clue.astype(np.int8))


@per_mention
def part(text: Text) -> Array:
    """0 for a mention of the speaker, 1 of "we", 2 of the hearer, 3 for any other."""
    return np.where(role(text) == Role.VOCATIVE, 2, np.minimum(form(text), 3)).astype(np.int8)


@choice("i_means_speaker", "i_means_us", "i_means_hearer", "i_means_other")
def i_part(i: Side) -> Array:
    """Whether mention i is "I", "we", "you" or a form of address, or about somebody else."""
    return part(i)


@choice("j_means_speaker", "j_means_us", "j_means_hearer", "j_means_other")
def j_part(j: Side) -> Array:
    """Whether mention j is "I", "we", "you" or a form of address, or about somebody else."""
    return part(j)


@choice(*levels("speaker", Clue))
def speaker_clue(i: Side) -> Array:
    """How the speaker of mention i was found: from the file, a tag such as "said Ada", or by turns."""
    return clue(i)


@choice(None, "j_speaker_stated", "j_speaker_inferred")
def j_speaker_clue(j: Side) -> Array:
    """Whether the file or the narration says who speaks mention j, or it is only inferred."""
    return first_true((clue(j) > Clue.NARRATED) & (clue(j) <= Clue.CONTINUED), clue(j) > Clue.CONTINUED)


@choice(
    "other_quotations",
    "both_narrated",
    "same_quotation",
    "i_in_speech_of_j",
    "j_in_speech_of_i",
    "quoted_to_narrated",
    "narrated_to_quoted",
    "one_speaker",
    "next_turn",
    "speaking_to_each_other",
)
def voices(i: Side, j: Side) -> Array:
    """Whose words the two mentions are: the narrator's, one speaker's, or those of two in conversation."""
    i_narrated, j_narrated = clue(i) == Clue.NARRATED, clue(j) == Clue.NARRATED
    return first_true(
        i_narrated & j_narrated,
        voice(i) == voice(j),
        tag(i) == j.index,
        tag(j) == i.index,
        j_narrated,
        i_narrated,
        speaker(i) == speaker(j),
        np.abs(voice(i) - voice(j)) == 1,
        (speaker(i) == hearer(j)) | (hearer(i) == speaker(j)),
    )


@choice(None, "j_is_the_speaker", "j_is_the_hearer", "i_is_j_speaker", "i_is_j_hearer")
def participant(i: Side, j: Side) -> Array:
    """One mention is guessed to be whoever says, or hears, the other."""
    i_spoken, j_spoken = clue(i) != Clue.NARRATED, clue(j) != Clue.NARRATED
    return first_true(
        i_spoken & (speaker(i) == entity(j)),
        i_spoken & (hearer(i) == entity(j)),
        j_spoken & (speaker(j) == entity(i)),
        j_spoken & (hearer(j) == entity(i)),
    )
