"""A feature of how one sentence ties two mentions: apposition, copulas, lists, nesting and binding."""

import numpy as np

from corewalk.english.constructions import Link
from corewalk.english.grammar import Role
from corewalk.features.facts import clause, is_reflexive, link_to_partner, partner, role, subject
from corewalk.features.feature import choice, first_true
from corewalk.features.sides import Array, Side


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
    governed, together = subject(i) == j.index, clause(i) == clause(j)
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
