"""How one sentence ties two mentions: apposition, copulas, lists, nesting and binding."""

from enum import IntEnum

import numpy as np

from corewalk.features.feature import choice, first_true
from corewalk.features.rich import lexicon
from corewalk.features.rich.grammar import (
    QUOTE_MARKS,
    Role,
    clause,
    follows_copula,
    governor,
    is_reflexive,
    role,
)
from corewalk.features.sides import Array, Side, Text, once, per_mention

Link = IntEnum("Link", "NONE COMMA BRACKET COPULA NAMING ADJACENT AND LIST", start=0)


@once
def _links(text: Text) -> tuple[Array, Array]:
    """For each mention, the earlier one to which a few little words tie it (or -1), and how."""
    words, spans = text.words, text.document.mentions
    longest_ending = {last: mention for mention, (_, last) in reversed(list(enumerate(spans)))}
    sentence, subjects = text.sentence.tolist(), governor(text).tolist()
    partners, links = np.full(text.size, -1, dtype=np.int32), np.zeros(text.size, dtype=np.int8)
    ends_by_start = dict(reversed(spans))
    for mention, (first, last) in enumerate(spans):
        gap = next((gap for gap in range(5) if first - gap - 1 in longest_ending), None)
        partner, between = -1, set()
        if gap is not None:
            partner, between = longest_ending[first - gap - 1], set(words[first - gap : first]) - QUOTE_MARKS
        if partner >= 0 and not between:
            link = Link.ADJACENT
        elif between == {","}:
            link = Link.LIST if _list_goes_on(words, last, ends_by_start) else Link.COMMA
        elif between and between <= {"(", ":", "--", "—", "–", ",", "or", "["}:
            link = Link.BRACKET
        elif words[first - 1] in lexicon.NAMING:
            link = Link.NAMING
        elif follows_copula(words, first, words[first - 1]):
            link, partner = Link.COPULA, partner if len(between) in (1, 2, 3) else subjects[mention]
        elif between and between <= {"and", ","}:
            link = Link.AND
        else:
            continue
        if partner >= 0 and sentence[partner] == sentence[mention]:
            partners[mention], links[mention] = partner, link
    return partners, links


def _list_goes_on(words: list[str], last: int, ends_by_start: dict[int, int]) -> bool:
    """After token `last` comes "and", or a comma and a mention that is not a clause's subject."""
    if "and" in words[last + 1 : last + 3]:
        return last + 2 in ends_by_start or last + 3 in ends_by_start
    return (
        words[last + 1] == ","
        and last + 2 in ends_by_start
        and words[ends_by_start[last + 2] + 1] in (",", "and")
    )


@per_mention
def partner(text: Text) -> Array:
    return _links(text)[0]


@per_mention
def link_to_partner(text: Text) -> Array:
    return _links(text)[1]


@choice(
    None,
    "tied_by_comma",
    "tied_by_bracket",
    "tied_by_copula",
    "tied_by_as_or_called",
    "adjacent",
    "tied_by_and",
    "in_a_list",
    "i_opens_j",
    "i_closes_j",
    "i_inside_j",
    "j_inside_i",
    "reflexive_of_subject",
    "possessive_of_subject",
    "object_of_subject",
    "same_clause",
    "after_subject",
)
def construction(i: Side, j: Side) -> Array:
    """How one sentence ties the two: apposition, a copula, nesting, or i standing under the subject j."""
    found = np.zeros(len(i.mentions), dtype=np.int8)
    near = np.flatnonzero(i.sentence == j.sentence)
    i, j = Side(i.whole, i.mentions[near]), Side(j.whole, j.mentions[near])
    inside = (i.start >= j.start) & (i.end <= j.end)
    governed, together = governor(i) == j.index, clause(i) == clause(j)
    others = first_true(
        inside & (i.start == j.start),
        inside & (j.end - i.end <= 1),
        inside,
        (j.start >= i.start) & (j.end <= i.end),
        governed & is_reflexive(i),
        governed & (role(i) == Role.POSSESSOR),
        governed & together & (role(i) != Role.SUBJECT),
        together,
        governed,
    )
    tied = link_to_partner(i) * (partner(i) == j.index) + link_to_partner(j) * (partner(j) == i.index)
    found[near] = np.where(tied > 0, tied, (others + Link.LIST) * (others > 0))
    return found
