"""What a document tells about its names: how often each is used, its gender, and which are two people."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from propcache.api import cached_property

from corewalk.english import words as lists
from corewalk.english.names import Name
from corewalk.english.phrases import plain_word
from corewalk.english.pronouns import Gender
from corewalk.text.document import Span

# "Him" is left out: after a name it mostly means somebody else.
_PRONOUN_GENDERS = dict.fromkeys(("he", "his", "himself"), Gender.MALE) | dict.fromkeys(
    ("she", "her", "herself"), Gender.FEMALE
)
_PRONOUN_WITHIN = 8
_FEWEST_VOTES, _MAJORITY = 5, 0.7
# Two forms are two people if they stand in one clause at least this often, and in this share of their uses.
_FEWEST_MEETINGS, _MEETING_SHARE = 3, 0.02
_MEETING_WITHIN = 12
_BREAKS = frozenset(".!?;:\"“”‘’'")
# An author who uses a form this often means one particular person by it.
HABITUAL = 10


class Form(NamedTuple):
    """A way of writing a name, whatever its capitals and the spelling of its title."""

    title: str
    words: tuple[str, ...]

    @classmethod
    def of(cls, name: Name) -> "Form":
        return cls(name.title, name.words)


class Evidence:
    def __init__(self, tokens: Sequence[str], spans: Sequence[Span], names: Sequence[Name | None]) -> None:
        self._tokens = tokens
        self._uses = [(Form.of(name), *span) for name, span in zip(names, spans, strict=True) if name]
        self.counts = Counter(form for form, _, _ in self._uses)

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
        if first in lists.GIVEN_NAMES and not (form.title and len(form.words) == 1):
            return Gender.MALE if first in lists.MALE_NAMES else Gender.FEMALE
        is_thing = not form.title and len(form.words) > 1 and form.words[-1] in lists.THINGS
        return Gender.NEUTER if is_thing else Gender.UNKNOWN

    def are_apart(self, form: Form, others: Sequence[Form]) -> bool:
        """Whether the text treats this form as a different person from the bearer of the other forms."""
        meetings = sum(self._meetings[frozenset((form, other))] for other in others)
        fewer = min(self.counts[form], sum(self.counts[other] for other in others))
        return meetings >= max(_FEWEST_MEETINGS, _MEETING_SHARE * fewer)

    def is_run_together(self, form: Form) -> bool:
        """A name that is met once and is made of two common ones, as in "To Jane Elizabeth said"."""
        alone = [self.alone(word) for word in form.words]
        return not form.title and self.counts[form] == 1 and len(alone) > 1 and min(alone) >= HABITUAL

    def calls(self, form: Form) -> int:
        """How often it is set off by commas or the like, as a name that is called out is."""
        return self._calls[form]

    @cached_property
    def _calls(self) -> Counter[Form]:
        tokens = ("", *self._tokens, "")
        return Counter(
            form
            for form, first, last in self._uses
            if not (tokens[first][-1:].isalnum() or tokens[last + 2][-1:].isalnum())
        )

    def alone(self, word: str) -> int:
        """How often the word is a name by itself."""
        return self.counts[Form("", (word,))]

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
        """How often two forms are the neighbouring names of a clause. "A and B" is proof by itself."""
        meetings: Counter[frozenset[Form]] = Counter()
        for (one, _, last), (other, first, _) in pairwise(self._uses):
            if one != other and 1 < first - last <= _MEETING_WITHIN:
                between = self._tokens[last + 1 : first]
                if _BREAKS.isdisjoint(between) and between != (",",):
                    meetings[frozenset((one, other))] += _FEWEST_MEETINGS if between == ("and",) else 1
        return meetings
