"""How a few words tie one mention to the one before it: apposition, copulas and lists."""

from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from corewalk.core.arrays import IntArray
from corewalk.english import words as lists
from corewalk.english.grammar import QUOTE_MARKS, follows_copula

if TYPE_CHECKING:
    from corewalk.english.analysis import Analysis

Link = IntEnum("Link", "NONE COMMA BRACKET COPULA NAMING ADJACENT AND LIST", start=0)

_NAMING = lists.words("called named as known")


class Partners(NamedTuple):
    """For each mention, the earlier mention to which it is tied (or -1), and the `Link` between them."""

    partner: IntArray
    link: IntArray


def find_ties(analysis: "Analysis") -> Partners:
    words, spans = analysis.words, analysis.spans
    longest_ending = {last: mention for mention, (_, last) in reversed(list(enumerate(spans)))}
    sentence, subjects = analysis.sentence.tolist(), analysis.subjects.tolist()
    partners, links = np.full(analysis.size, -1, dtype=np.int32), np.zeros(analysis.size, dtype=np.int8)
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
        elif words[first - 1] in _NAMING:
            link = Link.NAMING
        elif follows_copula(words, first, words[first - 1]):
            link, partner = Link.COPULA, partner if len(between) in (1, 2, 3) else subjects[mention]
        elif between and between <= {"and", ","}:
            link = Link.AND
        else:
            continue
        if partner >= 0 and sentence[partner] == sentence[mention]:
            partners[mention], links[mention] = partner, link
    return Partners(partners, links)


def _list_goes_on(words: list[str], last: int, ends_by_start: dict[int, int]) -> bool:
    """After token `last` comes "and", or a comma and a mention that is not a clause's subject."""
    if "and" in words[last + 1 : last + 3]:
        return last + 2 in ends_by_start or last + 3 in ends_by_start
    return (
        words[last + 1] == ","
        and last + 2 in ends_by_start
        and words[ends_by_start[last + 2] + 1] in (",", "and")
    )
