"""Who speaks each quotation, and to whom, judged from the narration around it and from whose turn it is."""

from bisect import bisect_left
from enum import IntEnum
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from corewalk.english import words as lists
from corewalk.english.grammar import Form, Role
from corewalk.english.sorts import Sort

if TYPE_CHECKING:
    from corewalk.english.analysis import Analysis


class Clue(IntEnum):
    """How a speaker was found."""

    NARRATED = 0  # There is only the narrator.
    LISTED = 1  # The file lists the speaker.
    TAGGED = 2  # A tag such as "said Ada" names the speaker.
    CONTINUED = 3  # The last speaker goes on.
    ALTERNATING = 4  # The speakers take turns.
    GUESSED = 5  # It is the subject of the sentence before.


_CAN_SPEAK = (Sort.UNKNOWN, Sort.MAN, Sort.WOMAN, Sort.PERSON, Sort.DOER)
_CLOSING_MARKS = ('"', "”", "'", "''", "»")
NOBODY = -1
# Tokens of narration after which a conversation counts as over.
_PAUSE = 150


class Attribution(NamedTuple):
    """A quotation's speaker, the mention that names the speaker (or -1), and the `Clue`."""

    speaker: int
    tag: int
    clue: int


class Narration:
    """The narration around the quotations. People who are never mentioned get numbers past the mentions'."""

    def __init__(self, analysis: "Analysis") -> None:
        self.analysis, self.spans = analysis, analysis.quotation_spans
        self.starts, self.roles = analysis.start.tolist(), analysis.roles.tolist()
        self.sentence = [*analysis.sentence_of_token.tolist(), -1]
        self.forms = analysis.forms.tolist()
        self.entities = list(analysis.third_person_guesses)
        self.narrated = (analysis.quotation < 0).tolist()
        is_somebody = np.isin(analysis.sorts, _CAN_SPEAK) & (analysis.forms != Form.YOU)
        self.is_somebody = is_somebody.tolist()
        self.is_outermost = [parent < 0 for parent in analysis.parents]
        self.unnamed = analysis.size
        self._listed: dict[str, int] = {}
        for mention in np.flatnonzero(analysis.is_unquoted_i).tolist():
            self.entities[mention] = self.listed_speaker(self.starts[mention])

        self.called = [NOBODY] * len(self.spans)
        for mention, quote in enumerate(analysis.quotation.tolist()):
            if quote >= 0 and self.roles[mention] == Role.VOCATIVE and self.forms[mention] == Form.NAME:
                self.called[quote] = self.entities[mention]

    def recent_people(self, token: int) -> list[int]:
        """The entities narrated shortly before this token, the latest first."""
        return [self.entities[mention] for mention in reversed(self.people(token - _PAUSE, token))]

    def somebody_new(self) -> int:
        self.unnamed += 1
        return self.unnamed

    def listed_speaker(self, token: int) -> int:
        """The entity of the speaker whom the file lists for this token. If it lists none, the narrator."""
        label = self.analysis.listed_speakers[token].lower() if self.analysis.listed_speakers else ""
        if label not in self._listed:
            entity = self._entity_called(label) if label else NOBODY
            is_free = entity != NOBODY and entity not in self._listed.values()
            self._listed[label] = entity if is_free else self.somebody_new()
        return self._listed[label]

    def _entity_called(self, label: str) -> int:
        """The entity of the first mention that spells a speaker's name, or else ends as that name does."""
        phrases, letters = self.analysis.phrases, _letters(label)
        spelt = (m for m, phrase in enumerate(phrases) if phrase.content and _letters(phrase.text) == letters)
        ending = (
            m for m, p in enumerate(phrases) if p.name_words and len(p.head) > 2 and label.endswith(p.head)
        )
        return next((self.entities[mention] for mention in chain(spelt, ending)), NOBODY)

    def people(self, first: int, last: int) -> list[int]:
        """The narrated mentions of a person that start from token `first` to `last`."""
        within = range(bisect_left(self.starts, first), bisect_left(self.starts, last + 1))
        return [m for m in within if self.narrated[m] and self.is_somebody[m] and self.is_outermost[m]]

    def tag_after(self, close: int) -> int:
        """The speaker in `"...," said Ada` or `"...," she said`."""
        words = self.analysis.words
        for mention in self.people(close + 1, close + 4)[:1]:
            first, last = self.analysis.spans[mention]
            runs_on = words[close - 1] == "," or self.analysis.tokens[close + 1].islower()
            runs_on = runs_on and words[close + 1] not in lists.CLAUSE_OPENERS
            has_verb = not lists.SPEECH_VERBS.isdisjoint(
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


def find_turns(narration: Narration) -> list[Attribution]:
    turns: list[Attribution] = []
    for number in range(len(narration.spans)):
        turns.append(_stated_turn(narration, turns, number) or _answering_turn(narration, turns, number))
    return turns


def _stated_turn(narration: Narration, turns: list[Attribution], number: int) -> Attribution | None:
    """The speaker, if the narration next to the quotation tells who it is."""
    words, (opening, close) = narration.analysis.words, narration.spans[number]
    if (tag := narration.tag_after(close)) >= 0:
        return Attribution(narration.entities[tag], tag, Clue.TAGGED)
    previous_close = narration.spans[number - 1][1] if number else -1
    if opening == previous_close + 1:
        left_open = number > 0 and words[previous_close] not in _CLOSING_MARKS
        return turns[-1]._replace(clue=Clue.CONTINUED) if left_open else None
    runs_on = words[opening - 1] not in (".", "!", "?")
    only_a_tag_between = (
        number > 0
        and turns[-1].tag >= 0
        and narration.starts[turns[-1].tag] > previous_close
        and narration.sentence[previous_close + 1] == narration.sentence[opening - 1]
    )
    if only_a_tag_between:
        is_answer = words[previous_close - 1] == "?" or narration.called[number] == turns[-1].speaker
        if is_answer and not runs_on:
            return None
        return turns[-1]._replace(clue=Clue.CONTINUED)
    tag = narration.subject_before(opening, previous_close, nearest=runs_on)
    if tag < 0 or narration.entities[tag] == narration.called[number]:
        return None
    return Attribution(narration.entities[tag], tag, Clue.TAGGED if runs_on else Clue.GUESSED)


def _answering_turn(narration: Narration, turns: list[Attribution], number: int) -> Attribution:
    """The hearer of the last quotation answers it, unless this quotation calls them by name."""
    opening = narration.spans[number][0]
    goes_on = number > 0 and opening - narration.spans[number - 1][1] < _PAUSE
    options = (
        [narration.called[number - 1], _other_speaker(narration, turns, number - 1, -1)] if goes_on else []
    )
    options += narration.recent_people(opening)
    ruled_out = (NOBODY, narration.called[number], turns[-1].speaker if goes_on else NOBODY)
    speaker = next((option for option in options if option not in ruled_out), None)
    return Attribution(narration.somebody_new() if speaker is None else speaker, -1, Clue.ALTERNATING)


def _other_speaker(narration: Narration, turns: list[Attribution], number: int, step: int) -> int:
    """The nearest speaker of the same conversation, going by `step`, who does not speak turn `number`."""
    for other in range(number + step, number + 8 * step, step):
        if not 0 <= other < len(turns):
            break
        earlier = min(other, other - step)
        if narration.spans[earlier + 1][0] - narration.spans[earlier][1] > _PAUSE:
            break
        if turns[other].speaker != turns[number].speaker:
            return turns[other].speaker
    return NOBODY


def find_hearer(narration: Narration, turns: list[Attribution], number: int) -> int:
    if narration.called[number] != NOBODY:
        return narration.called[number]
    for step in (-1, 1):
        if (other := _other_speaker(narration, turns, number, step)) != NOBODY:
            return other
    nearby = narration.recent_people(narration.spans[number][0])
    return next((entity for entity in nearby if entity != turns[number].speaker), NOBODY)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
