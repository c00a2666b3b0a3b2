"""Whether an entity is a person, a place, an organisation or something else, by a vote of its mentions."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from corewalk.english import words as lists
from corewalk.english.cues import ORGANISATIONS
from corewalk.english.grammar import Form, Role
from corewalk.english.phrases import singular
from corewalk.english.sorts import PLACES, Sort

if TYPE_CHECKING:
    from corewalk.english.analysis import Analysis

EntityKind = Literal["person", "place", "organisation", "other"]
Vote = tuple[EntityKind, float]

_PEOPLE = (Sort.MAN, Sort.WOMAN, Sort.PERSON, Sort.PEOPLE)
_VEHICLES = lists.listed("synonyms for places", "ship", "carriage") | {"ship", "carriage"}
_WHERE = lists.words("in at near into through")
_WHERE_OR_WHO = lists.words("to from of")
_STRONG, _FAIR, _WEAK = 3, 1, 0.2


def find_votes(analysis: "Analysis") -> list[Vote]:
    """What each mention alone suggests, and how strongly."""
    columns = (analysis.forms.tolist(), analysis.sorts.tolist(), analysis.roles.tolist())
    return [_vote(analysis, mention, *facts) for mention, facts in enumerate(zip(*columns, strict=True))]


def kind_of(analysis: "Analysis", members: Sequence[int]) -> EntityKind:
    totals: dict[EntityKind, float] = defaultdict(float)
    for kind, strength in map(analysis.kind_votes.__getitem__, members):
        totals[kind] += strength
    return max(totals, key=totals.__getitem__)


def _vote(analysis: "Analysis", mention: int, form: int, sort: int, role: int) -> Vote:
    phrase, before = analysis.phrases[mention], analysis.words[analysis.spans[mention][0] - 1]
    head, is_name = singular(phrase.head), form == Form.NAME
    if form < Form.NAME:
        if form in (Form.I, Form.YOU, Form.HE, Form.SHE):
            return "person", _FAIR
        return "person" if form in (
            Form.WE,
            Form.THEY,
        ) else "place" if form == Form.HERE_THERE else "other", _WEAK / 4
    if phrase.title or (not is_name and (head in lists.PEOPLE or sort in _PEOPLE)):
        return "person", _STRONG
    if head in ORGANISATIONS:
        return "organisation", _STRONG
    if head in _VEHICLES:
        return "other", _FAIR
    is_bare_name = is_name and len(phrase.name_words) == 1
    if sort == Sort.PLACE or (head in PLACES and sort not in _PEOPLE):
        return "place", _FAIR if is_bare_name else _STRONG
    if is_name and before in _WHERE and role == Role.AFTER_PREPOSITION and sort != Sort.TIME:
        return "place", _STRONG
    if sort in _PEOPLE or sort == Sort.GROUP:
        return "person", _FAIR
    if is_name and sort in (Sort.UNKNOWN, Sort.DOER, Sort.PLURAL):
        return "place" if before in _WHERE_OR_WHO else "person", _WEAK
    return "person" if sort == Sort.DOER and role == Role.SUBJECT else "other", _WEAK
