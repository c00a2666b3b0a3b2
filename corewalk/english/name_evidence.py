"""What a document tells about its names: how often each is used, its gender, and which are two people."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from propcache.api import cached_property

from corewalk.english import words as lists
from corewalk.english.names import Name
from corewalk.english.phrases import plain_word
from corewalk.english.pronouns import Gender

if TYPE_CHECKING:
    from corewalk.english.analysis import Analysis

# "Him" is left out: after a name it mostly means somebody else.
_PRONOUN_GENDERS = dict.fromkeys(("he", "his", "himself"), Gender.MALE) | dict.fromkeys(
    ("she", "her", "herself"), Gender.FEMALE
)
_PRONOUN_WITHIN = 8
_FEWEST_VOTES, _MAJORITY = 5, 0.7
# With many votes, a smaller majority is enough to keep a man's name apart from a woman's.
_LEANING = 0.6
# Two forms are two people if they stand in one clause at least this often, and in this share of their uses.
_FEWEST_MEETINGS, _MEETING_SHARE = 3, 0.02
_MEETING_WITHIN = 12
_BREAKS = frozenset(".!?;:\"“”‘’'")
_NAMED_AFTER_OTHERS = lists.listed("others", "named after others")
# An author who uses a form this often means one particular person by it.
HABITUAL = 10


class Form(NamedTuple):
    """A way of writing a name, whatever its capitals and the spelling of its title."""

    title: str
    words: tuple[str, ...]

    @classmethod
    def of(cls, name: Name) -> "Form":
        return cls(name.title, name.words)


# These stand for the speakers in "said I" and "said my mother".
NARRATOR, DESCRIBED = Form("", ("I",)), Form("", ())


class Evidence:
    def __init__(self, analysis: "Analysis", names: Sequence[Name | None]) -> None:
        self._analysis, self._tokens = analysis, analysis.tokens
        self._uses = [
            (Form.of(name), *span) for name, span in zip(names, analysis.spans, strict=True) if name
        ]
        self._after_of = {
            Form.of(name): name.words[-len(rest.removeprefix("the ").split()) :]
            for name in filter(None, names)
            if (rest := name.written.partition(" of ")[2])
        }
        self.counts = Counter(form for form, _, _ in self._uses)
        titled = [form for form in self.counts if form.title]
        self.surnames = {form.words[-1] for form in titled if form.title not in lists.BEFORE_GIVEN_NAMES}
        self.daughters = {form.words[-1] for form in titled if form.title == "miss"}

    def gender(self, form: Form) -> Gender:
        """By its title, or else by the pronouns that follow it, or else by its words."""
        if form.title in lists.MALE_TITLES:
            return Gender.MALE
        if form.title in lists.FEMALE_TITLES:
            return Gender.FEMALE
        if (votes := self._votes.get(form)) and votes.total() >= _FEWEST_VOTES:
            gender, count = votes.most_common(1)[0]
            if count >= _MAJORITY * votes.total():
                return gender
        first = form.words[0]
        if not form.title and len(form.words) > 1 and form.words[-1] in _NAMED_AFTER_OTHERS:
            return Gender.NEUTER
        if first in lists.GIVEN_NAMES and not (form.title and len(form.words) == 1):
            return Gender.MALE if first in lists.MALE_NAMES else Gender.FEMALE
        is_thing = not form.title and len(form.words) > 1 and form.words[-1] in lists.THINGS
        return Gender.NEUTER if is_thing else Gender.UNKNOWN

    def are_apart(self, form: Form, others: Sequence[Form]) -> bool:
        """Whether the text treats this form as a different person from the bearer of the other forms."""
        if {self._sex_by_votes([form]), self._sex_by_votes(others)} == {Gender.MALE, Gender.FEMALE}:
            return True
        meetings = sum(self._meetings[frozenset((form, other))] for other in others)
        fewer = min(self.counts[form], sum(self.counts[other] for other in others))
        return meetings >= max(_FEWEST_MEETINGS, _MEETING_SHARE * fewer)

    def _sex_by_votes(self, forms: Sequence[Form]) -> Gender:
        votes = sum((self._votes.get(form, Counter()) for form in forms), Counter[Gender]())
        clear = (sex for sex, count in votes.items() if count >= max(HABITUAL, _LEANING * votes.total()))
        return next(clear, Gender.UNKNOWN)

    def is_named_after(self, words: tuple[str, ...], form: Form) -> bool:
        """Whether the form only borrows these words, as "London Bridge" and "the Mayor of London" do."""
        if words[-1] == form.words[-1]:
            return words == self._after_of.get(form)
        return not form.title and form.words[-1] in _NAMED_AFTER_OTHERS and len(words) < len(form.words)

    def answers(self) -> Counter[tuple[Form, Form]]:
        """How often one form is called in a paragraph, and the other speaks in the one before or after."""
        paragraph, tags = self._analysis.paragraph_of_token, self._tags
        calls = {
            (paragraph[first], form)
            for form, first, last in self._uses
            if first in self._quoted and self._is_set_off(first, last)
        }
        beside = (
            (form, tags.get(own + step), tags.get(own)) for own, form in sorted(calls) for step in (-1, 1)
        )
        return Counter((form, other) for form, other, caller in beside if other and other != caller)

    @cached_property
    def narrated(self) -> Counter[Form]:
        return Counter(form for form, first, _ in self._uses if first not in self._quoted)

    @cached_property
    def _quoted(self) -> set[int]:
        return set(self._analysis.start[self._analysis.quotation >= 0].tolist())

    @cached_property
    def _tags(self) -> dict[int, Form]:
        """By paragraph, what stands beside "said" or the like: a name's form, `NARRATOR` or `DESCRIBED`."""
        analysis, words = self._analysis, self._analysis.words
        others = [
            (NARRATOR if phrase.text == "i" else DESCRIBED, *span)
            for phrase, span in zip(analysis.unnamed_phrases, analysis.spans, strict=True)
            if phrase.text == "i" or phrase.head in lists.PEOPLE
        ]
        return {
            analysis.paragraph_of_token[first]: form
            for form, first, last in (*others, *reversed(self._uses))
            if first not in self._quoted
            and not lists.SPEECH_VERBS.isdisjoint((words[first - 1], words[last + 1]))
        }

    def _is_set_off(self, first: int, last: int) -> bool:
        """By commas or the like, as a name that is called out is."""
        words = self._analysis.words
        return not (words[first - 1][-1:].isalnum() or words[last + 1][-1:].isalnum())

    def calls(self, form: Form) -> int:
        return self._calls[form]

    @cached_property
    def _calls(self) -> Counter[Form]:
        return Counter(form for form, first, last in self._uses if self._is_set_off(first, last))

    @cached_property
    def _votes(self) -> dict[Form, Counter[Gender]]:
        votes: dict[Form, Counter[Gender]] = defaultdict(Counter)
        starts = {first for _, first, _ in self._uses}
        for form, _, last in self._uses:
            for place, token in enumerate(self._tokens[last + 1 : last + 1 + _PRONOUN_WITHIN], last + 1):
                if place in starts or token in _BREAKS:
                    break
                if gender := _PRONOUN_GENDERS.get(plain_word(token)):
                    votes[form][gender] += 1
                    break
        return votes

    @cached_property
    def _meetings(self) -> Counter[frozenset[Form]]:
        """How often two forms are neighbours in a clause, or speak in turn. "A and B" is proof by itself."""
        tags = self._tags
        meetings = Counter(frozenset((form, tags[own + 1])) for own, form in tags.items() if own + 1 in tags)
        for (one, _, last), (other, first, _) in pairwise(self._uses):
            if one != other and 1 < first - last <= _MEETING_WITHIN:
                between = self._tokens[last + 1 : first]
                if _BREAKS.isdisjoint(between) and between != (",",):
                    meetings[frozenset((one, other))] += _FEWEST_MEETINGS if between == ("and",) else 1
        return meetings
