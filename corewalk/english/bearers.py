"""Whom each name of a document can mean.

A *form* is one way of writing a name, and the forms are sorted into *bearers*. "Mr. Darcy" and "Fitzwilliam
Darcy" have one bearer, and "Miss Darcy" has another. A short form may fit several bearers.

A name is *compatible* with an earlier name if it can mean everybody whom the earlier name can mean. So
"Clinton" may link to "Bill Clinton", and not the other way round. No chain of such links leads from one
bearer to another.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from corewalk.core.arrays import BoolArray, IntArray
from corewalk.english import words as lists
from corewalk.english.name_evidence import DESCRIBED, HABITUAL, NARRATOR, Evidence, Form
from corewalk.english.names import Name, is_given_name, read_names
from corewalk.english.pronouns import Gender

if TYPE_CHECKING:
    from corewalk.english.analysis import Analysis

_PLAIN_TITLES = lists.words("mr mrs ms")
# A form also keeps a less likely bearer, if that bearer has this share of the likeliest one's mentions.
_RIVAL_SHARE = 0.25
# Another bearer must give this many of the answers to a call, and the called name itself next to none.
_FEWEST_ANSWERS, _ANSWER_SHARE, _NEXT_TO_NONE = 3, 0.4, 0.1
# Numbers for the speakers who are no bearers.
_UNNAMED = {NARRATOR: -1, DESCRIBED: -2}
# Only the latest so many bearers of one word are tried, so that a long list of names is still quick.
_MOST_NAMESAKES = 50


@dataclass(frozen=True, eq=False)
class Naming:
    """The names of a document, and whom each can mean.

    Attributes:
        names: each mention's name, or None.
        meanings: the sets of bearers that some name can mean.
        meaning: each mention's place in `meanings`, or -1 if it is not a name.
        genders: each name's gender, if all the bearers that it can mean have the same one.
    """

    names: Sequence[Name | None]
    meanings: Sequence[frozenset[int]]
    meaning: IntArray
    genders: IntArray
    evidence: Evidence

    def compatible(self, sources: IntArray, targets: IntArray) -> BoolArray:
        """For each pair, whether both are names, and the source may move to the target."""
        own, other = self.meaning[sources], self.meaning[targets]
        fits = (own == other) & (own >= 0)
        is_ambiguous = np.array([*(len(bearers) > 1 for bearers in self.meanings), False])
        places = np.flatnonzero(is_ambiguous[own] & (other >= 0))
        pairs = zip(own[places].tolist(), other[places].tolist(), strict=True)
        fits[places] = [self.meanings[j] <= self.meanings[i] for i, j in pairs]
        return fits


def find_naming(analysis: "Analysis") -> Naming:
    """In a document with no text the names are only labels, so they all get the same bearer."""
    names = read_names(analysis)
    meant: list[frozenset[int] | None] = [name and frozenset([0]) for name in names]
    evidence = Evidence(analysis, names)
    sorter = _Sorter(evidence)
    if not analysis.is_bare:
        meant = _meant_by_each(names, sorter.sort())
    numbers: dict[frozenset[int], int] = {}
    meaning = np.array(
        [-1 if each is None else numbers.setdefault(each, len(numbers)) for each in meant], np.int32
    )
    genders = np.array([*map(sorter.gender_of, numbers), Gender.UNKNOWN], np.int8)
    return Naming(names, list(numbers), meaning, genders[meaning], evidence)


def _meant_by_each(
    names: Sequence[Name | None], fitting: dict[Form, list[int]]
) -> list[frozenset[int] | None]:
    """A short form means the bearers who have appeared so far. If none has, it means the likeliest."""
    meant: list[frozenset[int] | None] = []
    appeared: set[int] = set()
    for name in names:
        bearers = None
        if name is not None:
            fits = fitting[Form.of(name)]
            bearers = frozenset(appeared.intersection(fits) or fits[:1])
            appeared |= bearers
        meant.append(bearers)
    return meant


@dataclass
class _Bearer:
    """`forms` begins with the fullest."""

    forms: list[Form] = field(default_factory=list)
    titles: Counter[str] = field(default_factory=Counter)
    gender: Gender = Gender.UNKNOWN

    @property
    def mentions(self) -> int:
        return self.titles.total()


class _Sorter:
    """Takes the forms from the longest to the shortest. Each joins the bearer that it fits, or starts one."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.counts = evidence, evidence.counts
        self.bearers: list[_Bearer] = []
        self.by_word: dict[str, list[int]] = defaultdict(list)

    def sort(self) -> dict[Form, list[int]]:
        """For each form, the bearers that it can mean, the likeliest first."""
        fitting = {}
        for form in sorted(self.counts, key=self._turn):
            fitting[form] = self._bearers_of(form) or [self._new_bearer(form)]
            if len(fitting[form]) == 1:
                bearer = self.bearers[fitting[form][0]]
                bearer.forms.append(form)
                bearer.titles[form.title] += self.counts[form]
                bearer.gender = bearer.gender or self.evidence.gender(form)
        same = dict(self._answering_to_others(fitting))
        return {form: list(dict.fromkeys(same.get(n, n) for n in fits)) for form, fits in fitting.items()}

    def _answering_to_others(self, fitting: dict[Form, list[int]]) -> Iterator[tuple[int, int]]:
        """Pairs of bearers that are one person: when "Miss Honeychurch" is called, "Lucy" keeps answering.

        The names that the narrator answers to are one person too, unless the narration uses them.
        """
        narrator: int | None = None
        for own, other in self._usual_answerers(fitting):
            bearer = self.bearers[own]
            if other == _UNNAMED[NARRATOR]:
                if (
                    sum(self.evidence.narrated[form] for form in bearer.forms)
                    > _NEXT_TO_NONE * bearer.mentions
                ):
                    continue
                narrator = other = own if narrator is None else narrator
            are_apart = any(self.evidence.are_apart(form, self.bearers[other].forms) for form in bearer.forms)
            if self._sexes_agree(own, other) and not are_apart:
                yield own, other

    def _usual_answerers(self, fitting: dict[Form, list[int]]) -> Iterator[tuple[int, int]]:
        """Each bearer for whom somebody else answers, and who that is. The narrator's commonest is first."""
        answers: dict[int, Counter[int]] = defaultdict(Counter)
        for (called, answering), count in self.evidence.answers().items():
            own, other = fitting[called][0], _UNNAMED.get(answering) or fitting[answering][0]
            if called.words[-1] not in lists.PEOPLE and (other < 0 or self._sexes_agree(own, other)):
                answers[own][other] += count
        for own, counts in sorted(answers.items(), key=lambda pair: -pair[1][_UNNAMED[NARRATOR]]):
            other, count = counts.most_common(1)[0]
            is_usual = count >= max(_FEWEST_ANSWERS, _ANSWER_SHARE * counts.total())
            if is_usual and counts[own] <= _NEXT_TO_NONE * count and other != _UNNAMED[DESCRIBED]:
                yield own, other

    def _sexes_agree(self, one: int, other: int) -> bool:
        return len({self.bearers[one].gender, self.bearers[other].gender} - {Gender.UNKNOWN}) < 2

    def gender_of(self, bearers: frozenset[int]) -> Gender:
        genders = {self.bearers[number].gender for number in bearers if self.bearers}
        return genders.pop() if len(genders) == 1 else Gender.UNKNOWN

    def _turn(self, form: Form) -> tuple[int, int, int]:
        """Of single words, given names come first: "Tom" has more claim to Tom Tulliver than his father."""
        if len(form.words) > 1:
            return -len(form.words), not form.title, -self.counts[form]
        is_given = not form.title and form.words[0] not in self.evidence.surnames
        return 0, 0 if is_given else 1 if form.title else 2, -self.counts[form]

    def _new_bearer(self, form: Form) -> int:
        self.bearers.append(_Bearer())
        for key in {*form.words, _initials(form.words), *_full_names(form.words[0])} - {""}:
            self.by_word[key].append(len(self.bearers) - 1)
        return len(self.bearers) - 1

    def _bearers_of(self, form: Form) -> list[int]:
        keys = {form.words[-1], form.words[-1].replace(".", ""), *_full_names(form.words[-1])}
        numbers = sorted({number for key in keys for number in self.by_word[key][-_MOST_NAMESAKES:]})
        for loosely in (False, True):
            namesakes = [number for number in numbers if self._words_fit(form, self.bearers[number], loosely)]
            namesakes = [number for number in namesakes if self._can_be(form, self.bearers[number])]
            if (
                len(namesakes) > 1
                and form.title
                and self.counts[form] >= HABITUAL
                and self._as_surname(form, namesakes)
            ):
                return []  # "Miss Bennet" is one of five sisters, and the words do not tell which.
            if fits := [number for number in namesakes if not self._are_two(form, self.bearers[number])]:
                return self._likely(form, fits)
        return []

    def _as_surname(self, form: Form, numbers: list[int]) -> list[int]:
        """The bearers, among these, who have the form as their surname."""
        return [number for number in numbers if form.words == self.bearers[number].forms[0].words[-1:]]

    def _can_be(self, form: Form, bearer: _Bearer) -> bool:
        gender = self.evidence.gender(form)
        if gender and bearer.gender and gender != bearer.gender:
            return False
        return all(titles_agree(form.title, title, bool(gender and bearer.gender)) for title in bearer.titles)

    def _are_two(self, form: Form, bearer: _Bearer) -> bool:
        if form.words == bearer.forms[0].words[: len(form.words)]:
            return False  # A name and its own full form do meet: "Anne said that she was Anne Shirley".
        return self.evidence.are_apart(form, bearer.forms) or self._is_a_relative(form, bearer)

    def _is_a_relative(self, form: Form, bearer: _Bearer) -> bool:
        """Whether a title and a surname are more likely another member of the family."""
        full = bearer.forms[0].words
        if not form.title or len(full) < 2 or form.words != full[-1:]:
            return False
        by_given_name = sum(self.counts[each] for each in bearer.forms if each.words == full[:1])
        in_full = sum(
            self.counts[each] for each in bearer.forms if each.title == form.title and each.words[1:]
        )
        if form.title == "mrs" and by_given_name > 1 and not in_full:
            # "Mrs. Barry" is the mother of "Diana" Barry, unless a long text has no "Miss Barry" at all.
            return self.counts[form] < HABITUAL or full[-1] in self.evidence.daughters
        # "Mr. John Knightley" is spelt out, to tell him from "Mr. Knightley".
        return min(by_given_name, in_full) >= HABITUAL

    def _words_fit(self, form: Form, bearer: _Bearer, loosely: bool) -> bool:
        """`loosely` lets a nickname stand for a given name."""
        short, full = form.words, bearer.forms[0].words
        # "Tom" is the son of "Sir Thomas".
        loosely = loosely and lists.NOBLE_TITLES.isdisjoint([form.title, *bearer.titles])
        if self.evidence.is_named_after(short, bearer.forms[0]):
            return False
        if len(short) > 1:
            rest = iter(full)
            same_start = same_given_name(short[0], full[0], loosely)
            later = short[1:] if same_start and next(rest) else short
            return all(any(same_given_name(word, other, False) for other in rest) for word in later)
        (word,) = short
        if word == full[-1] and (len(full) > 1 or word in self.evidence.surnames):
            return True
        if not form.title and word.replace(".", "") == _initials(full):
            return True
        if form.title:
            takes_given_name = form.title in lists.BEFORE_GIVEN_NAMES or is_given_name(word)
            return takes_given_name and same_given_name(word, full[0], loosely)
        return word in full or (len(word) > 1 and same_given_name(word, full[0], loosely))

    def _likely(self, form: Form, fits: list[int]) -> list[int]:
        count = self.counts[form]
        if not form.title and not self.evidence.gender(form):
            # A bare surname is seldom a woman who is "Mrs." or "Miss" elsewhere.
            women = [
                n for n in self._as_surname(form, fits) if self.bearers[n].titles.keys() & {"mrs", "miss"}
            ]
            fits = [number for number in fits if number not in women] or fits
        fits = sorted(fits, key=lambda number: -self.bearers[number].mentions)
        likeliest = self.bearers[fits[0]]
        # The form by which somebody is mostly called means that person alone.
        if count >= max(HABITUAL, *(self.counts[each] for each in likeliest.forms)):
            return fits[:1]
        return [
            number for number in fits if self.bearers[number].mentions >= _RIVAL_SHARE * likeliest.mentions
        ]


def _full_names(word: str) -> frozenset[str]:
    return lists.FULL_NAMES.get(word, frozenset())


def same_given_name(one: str, other: str, loosely: bool) -> bool:
    """The same word, an initial and its word, or `loosely` a name and its nickname."""
    if one == other or (min(len(one), len(other)) == 1 and one[0] == other[0]):
        return True
    return loosely and (one in _full_names(other) or other in _full_names(one))


def _initials(words: Sequence[str]) -> str:
    return "".join(word[0] for word in words) if len(words) > 1 else ""


def titles_agree(one: str, other: str, same_gender: bool) -> bool:
    titles = {one, other} - {""}
    if len(titles) < 2 or titles <= lists.OFFICES or titles in ({"ms", "mrs"}, {"ms", "miss"}):
        return True
    plain = titles & _PLAIN_TITLES
    return len(plain) == 1 and titles - plain <= lists.OFFICES and (same_gender or plain == {"mr"})
