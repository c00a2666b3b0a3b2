"""Speeches, and the mentions around each that hint at who speaks it and to whom.

A *speech* is what one person says in one go: a quotation, or several that only narration interrupts. Its
*tag* is the mention in "said Ada". `turn_taking.py` weighs the hints.
"""

from bisect import bisect_left
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING

import numpy as np

from corewalk.english import words as lists
from corewalk.english.grammar import Form, Role
from corewalk.english.quotations import DASHES, MARKS
from corewalk.english.sorts import Sort

if TYPE_CHECKING:
    from corewalk.english.analysis import Analysis

# Where a hinting mention stands. The narration "beside" a speech is known to share its paragraph.
Hint = IntEnum(
    "Hint",
    "TAG LIKELY_TAG IN_THE_TAG SUBJECT_BESIDE_BEFORE SUBJECT_BESIDE_AFTER OTHER_BESIDE "
    "SUBJECT_BEFORE OTHER_BEFORE SUBJECT_AFTER CALLED SPOKEN_OF",
    start=0,
)
# What lies between a speech and the one before it.
Gap = IntEnum("Gap", "NOTHING SAME_PARAGRAPH A_TAG A_LITTLE_NARRATION SOME_NARRATION MUCH_NARRATION", start=0)

CAN_SPEAK = (Sort.UNKNOWN, Sort.MAN, Sort.WOMAN, Sort.PERSON, Sort.DOER)
_NARRATION_TOKENS = (40, 200)
_LONGEST_TAG_VERB = 5


@dataclass
class Speech:
    """`quotations` are places in `Analysis.quotation_spans`, and `first` and `last` are tokens."""

    quotations: list[int]
    first: int
    last: int
    gap: Gap
    tag: int = -1
    hints: list[tuple[int, Hint]] = field(default_factory=list)


def find_speeches(analysis: "Analysis") -> list[Speech]:
    narration, speeches = _Narration(analysis), list[Speech]()
    for number, (first, last) in enumerate(analysis.quotation_spans):
        before = speeches[-1] if speeches else None
        tag, hint = narration.tag_of(number)
        if before is not None and narration.goes_on(before, first, tag):
            before.quotations.append(number)
            before.last = last
        else:
            speeches.append(Speech([number], first, last, narration.gap_before(before, first)))
        if tag >= 0 and speeches[-1].tag < 0:
            speeches[-1].tag = tag
            speeches[-1].hints.append((tag, hint))
    ends = [-1, *(speech.last for speech in speeches)]
    starts = [*(speech.first for speech in speeches[1:]), len(analysis.tokens)]
    for speech, after, until in zip(speeches, ends, starts, strict=False):
        speech.hints += narration.hints_around(speech, after + 1, until - 1)
    return speeches


class _Narration:
    def __init__(self, analysis: "Analysis") -> None:
        self.analysis, self.words, self.quotations = analysis, analysis.words, analysis.quotation_spans
        self.starts, self.roles = analysis.start.tolist(), analysis.roles.tolist()
        self.sentence = [*analysis.sentence_of_token.tolist(), -1]
        self.paragraph = [*analysis.paragraph_of_token.tolist(), -1]
        self.has_paragraphs = bool(analysis.paragraph_starts)
        self.is_narrated = (analysis.quotation < 0).tolist()
        self.is_somebody = (np.isin(analysis.sorts, CAN_SPEAK) & (analysis.forms != Form.YOU)).tolist()

    def _within(self, first: int, last: int) -> range:
        return range(bisect_left(self.starts, first), bisect_left(self.starts, last + 1))

    def _narrated(self, first: int, last: int) -> list[int]:
        """The outermost narrated mentions that start from token `first` to `last`."""
        parents = self.analysis.parents
        return [m for m in self._within(first, last) if self.is_narrated[m] and parents[m] < 0]

    def _people(self, first: int, last: int) -> list[int]:
        return [mention for mention in self._narrated(first, last) if self.is_somebody[mention]]

    def _sentence_around(self, token: int) -> tuple[int, int]:
        own, end = self.sentence[token], len(self.sentence) - 1
        return bisect_left(self.sentence, own, hi=end), bisect_left(self.sentence, own + 1, hi=end) - 1

    def tag_of(self, number: int) -> tuple[int, Hint]:
        """The mention that a quotation's own sentence gives as its speaker, or -1, and how sure that is."""
        first, last = self.quotations[number]
        after = self.quotations[number - 1][1] + 1 if number else 0
        until = self.quotations[number + 1][0] - 1 if number + 1 < len(self.quotations) else len(self.words)
        return self._tag_after(last, until) or self._tag_before(first, after) or (-1, Hint.TAG)

    def _tag_after(self, close: int, until: int) -> tuple[int, Hint] | None:
        """As in `"...," said Ada` and `"...!" Ada cried`."""
        words, tokens = self.words, self.analysis.tokens
        if self.paragraph[close] != self.paragraph[close + 1]:
            return None
        ending = words[close - (tokens[close] in MARKS)]
        begin = close + 1 + (words[close + 1] in DASHES | {","})
        for mention in self._narrated(begin, min(begin + _LONGEST_TAG_VERB, until))[:1]:
            first, last = self.analysis.spans[mention]
            verb = words[begin:first] or words[last + 1 : last + 3]
            runs_on = ending == "," or (
                tokens[begin].islower() and self.sentence[begin] == self.sentence[close]
            )
            if self.roles[mention] == Role.POSSESSOR or self.sentence[first] != self.sentence[begin]:
                return None
            if not lists.SPEECH_VERBS.isdisjoint(verb) and (runs_on or ending != "."):
                is_object = words[first - 1] in lists.PREPOSITIONS and words[first - 1] != "on"
                return None if is_object else (mention, Hint.TAG)
            if runs_on and self.is_somebody[mention]:
                is_close = first - begin <= 1 and words[begin] not in lists.CLAUSE_OPENERS
                return mention, Hint.TAG if is_close else Hint.LIKELY_TAG
        return None

    def _tag_before(self, opening: int, after: int) -> tuple[int, Hint] | None:
        """As in `Ada said, "..."`. The quotation may begin a paragraph."""
        if opening <= after or self.words[opening - 1] in (".", "!", "?"):
            return None
        people = self._people(max(self._sentence_around(opening - 1)[0], after), opening)
        if not people:
            return None
        subjects = [mention for mention in people if self.roles[mention] == Role.SUBJECT]
        for mention in reversed(subjects):
            verb = self.analysis.spans[mention][1] + 1
            if not lists.SPEECH_VERBS.isdisjoint(self.words[verb : min(verb + 2, opening)]):
                return mention, Hint.TAG
        # As in "Ada, who had seen that he was tired, said".
        clause = max((t for t in range(self.starts[people[0]], opening) if self.words[t] == ";"), default=-1)
        people = [mention for mention in people if self.starts[mention] > clause] or people
        is_main = [m for m in people if self.roles[m] not in (Role.AFTER_PREPOSITION, Role.POSSESSOR)]
        return (is_main or people)[0], Hint.LIKELY_TAG

    def goes_on(self, speech: Speech, opening: int, tag: int) -> bool:
        """Whether the quotation that opens here, with this tag, belongs to the speech before it."""
        tokens, close = self.analysis.tokens, speech.last
        if opening == close + 1:
            return tokens[speech.first] in MARKS and tokens[close] not in MARKS
        if min(tag, speech.tag) >= 0 and self.starts[tag] > opening:
            return False
        is_one_sentence = self.sentence[close + 1] == self.sentence[opening - 1]
        if self.has_paragraphs and self.paragraph[close] == self.paragraph[opening]:
            return tag < 0 or is_one_sentence
        return is_one_sentence and self._follows(speech) and self.words[opening - 1] not in (".", "!", "?")

    def _follows(self, speech: Speech) -> bool:
        """Whether the speech ends with its tag."""
        return speech.tag >= 0 and self.starts[speech.tag] > speech.last

    def gap_before(self, before: Speech | None, opening: int) -> Gap:
        if before is None:
            return Gap.MUCH_NARRATION
        close = before.last
        if opening == close + 1 or self.paragraph[opening] == self.paragraph[close] + 1:
            return Gap.NOTHING
        if self.has_paragraphs and self.paragraph[opening] == self.paragraph[close]:
            return Gap.SAME_PARAGRAPH
        if self._follows(before) and self.sentence[close + 1] == self.sentence[opening - 1]:
            return Gap.A_TAG
        return Gap(Gap.A_LITTLE_NARRATION + bisect_left(_NARRATION_TOKENS, opening - close))

    def hints_around(self, speech: Speech, after: int, until: int) -> list[tuple[int, Hint]]:
        """The narration from token `after` to `until` is what lies between the neighbouring speeches."""
        first, last = speech.first, speech.last
        hints = []
        for mention in self._within(first, last):
            if not self.is_narrated[mention] and self.is_somebody[mention]:
                if self.roles[mention] == Role.VOCATIVE:
                    hints.append((mention, Hint.CALLED))
                elif self.analysis.is_name[mention]:
                    hints.append((mention, Hint.SPOKEN_OF))
        taken = {speech.tag}

        def add(mentions: list[int], hint: Hint) -> None:
            hints.extend((mention, hint) for mention in mentions if mention not in taken)
            taken.update(mentions)

        if speech.tag >= 0:
            begin, end = self._sentence_around(self.starts[speech.tag])
            add(self._people(max(begin, after), min(end, until)), Hint.IN_THE_TAG)
        if self.has_paragraphs:
            end = len(self.paragraph) - 1
            begin = max(bisect_left(self.paragraph, self.paragraph[first], hi=end), after)
            end = min(bisect_left(self.paragraph, self.paragraph[last] + 1, hi=end) - 1, until)
            # Only without a tag does such narration serve to show the speaker: `Ada smiled. "Yes."`
            if speech.tag < 0:
                add(self._main_subjects(begin, first)[-1:], Hint.SUBJECT_BESIDE_BEFORE)
                add(self._main_subjects(first, end)[:1], Hint.SUBJECT_BESIDE_AFTER)
                add(self._people(max(begin, first - _NARRATION_TOKENS[0]), end), Hint.OTHER_BESIDE)
            # The narration in a neighbouring speech's paragraph tells of that speech.
            if after and self.paragraph[after - 1] == self.paragraph[max(begin - 1, 0)]:
                after = begin
            if self.paragraph[until + 1] == self.paragraph[end + 1]:
                until = end
        if after < first:
            add(self._main_subjects(after, first)[-1:], Hint.SUBJECT_BEFORE)
            add(self._people(max(self._sentence_around(first - 1)[0], after), first), Hint.OTHER_BEFORE)
        add([m for m in self._main_subjects(last, until) if m not in taken][:1], Hint.SUBJECT_AFTER)
        return hints

    def _main_subjects(self, first: int, last: int) -> list[int]:
        """Each sentence's first subject that is a person, or its owner, as in "Ada's face fell"."""
        found: dict[int, int] = {}
        for mention in self._within(first, last):
            sentence = self.sentence[self.starts[mention]]
            opens = self.sentence[self.starts[mention] - 1] != sentence
            is_person = self.is_narrated[mention] and self.is_somebody[mention]
            if is_person and (opens or self.roles[mention] == Role.SUBJECT):
                found.setdefault(sentence, mention)
        return list(found.values())
