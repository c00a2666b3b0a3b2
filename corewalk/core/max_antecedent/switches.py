"""The kinds of switch, by which thousands of them are summed up.

A kind is the type of the mention i, and the role of its old and of its new best antecedent. An antecedent's
role is NEAREST if no other member of its cluster lies between it and i, and otherwise it is its type.
"""

from dataclasses import dataclass

import numpy as np

from corewalk.core.arrays import IntArray

# The types of mention are numbered from 0, and this role comes after them.
NEAREST = 3
KINDS_SHAPE = (NEAREST, NEAREST + 1, NEAREST + 1)


@dataclass(frozen=True, eq=False)
class SwitchKinds:
    """Each mention's type, and the members of its cluster that come just `before` and `after` it."""

    types: IntArray
    before: IntArray
    after: IntArray

    @classmethod
    def of(cls, types: IntArray, labels: IntArray) -> "SwitchKinds":
        order = np.argsort(labels, kind="stable")
        together = labels[order[:-1]] == labels[order[1:]]
        earlier, later = order[:-1][together], order[1:][together]
        before, after = np.full(len(labels), -1), np.full(len(labels), len(labels))
        before[later], after[earlier] = earlier, later
        return cls(types, before, after)

    def numbers(self, mentions: IntArray, old: IntArray, new: IntArray) -> IntArray:
        """Each switch's kind, as a flat index into `KINDS_SHAPE`."""
        roles = (
            np.where((self.before[j] <= mentions) & (mentions <= self.after[j]), NEAREST, self.types[j])
            for j in (old, new)
        )
        return np.ravel_multi_index((self.types[mentions], *roles), KINDS_SHAPE)
