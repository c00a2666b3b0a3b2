"""What it would take to mend an error: which mentions must go to which root of their own entity."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csgraph

from corewalk.core.walk.rewards import Game
from corewalk.debugging.barriers import NAMES_RULE, barrier, within_reach
from corewalk.debugging.comparison import persists
from corewalk.debugging.ranking import Error
from corewalk.debugging.wording import entity_name, named
from corewalk.display.words import counted
from corewalk.models import Resolution
from corewalk.models.corrections import Correction


@dataclass(frozen=True, eq=False)
class Aim:
    """`groups` maps each wanted root to the mentions of its entity that must end there.

    A split error has one group: both of its parts. A merged error has a group for each of its two entities.
    """

    resolution: Resolution
    error: Error
    groups: dict[int, list[int]]

    @classmethod
    def of(cls, resolution: Resolution, error: Error) -> "Aim":
        is_split = error.kind == "split"
        parts = [error.mentions + error.others] if is_split else [error.mentions, error.others]
        return cls(resolution, error, {_own_root(resolution, part): sorted(part) for part in parts})

    def root_for(self, mention: int) -> int | None:
        return next((root for root, members in self.groups.items() if mention in members), None)

    @property
    def moving(self) -> dict[int, list[int]]:
        """The groups, with only the mentions whose root must change."""
        roots = self.resolution.roots
        apart = {root: [m for m in members if roots[m] != root] for root, members in self.groups.items()}
        return {root: members for root, members in apart.items() if members}

    @property
    def words(self) -> str:
        document = self.error.document
        return " and ".join(
            f"{counted(len(own), 'mention')} of {entity_name(self.error, root)} at {named(document, root)}"
            for root, own in self.moving.items()
        )

    def is_met_by(self, roots: list[int]) -> bool:
        """Whether these roots mend the error, and root the mentions that had to move in their own entity."""
        labels = self.error.document.label_numbers
        is_home = all(labels[roots[m]] == labels[m] for members in self.moving.values() for m in members)
        return is_home and not persists(self.error, roots)

    def _can_reach(self, root: int) -> set[int]:
        backwards = self.resolution.walk.matrix.T
        return set(csgraph.breadth_first_order(backwards, root, return_predecessors=False).tolist())

    @property
    def obstacle(self) -> str | None:
        """Why no weights can mend the error. A merged mention can always leave, by being its own root."""
        error, document = self.error, self.error.document
        if error.kind != "split":
            return None
        (root,) = self.groups
        if not (stranded := {*error.mentions, *error.link} - self._can_reach(root)):
            return None
        mention, graph = min(stranded), self.resolution.walk.graph
        cause = (
            NAMES_RULE
            if barrier(document, graph, mention, root)
            else "no chain of candidate links leads there"
        )
        return f"{named(document, mention)} cannot reach {named(document, root)}, as {cause}"

    def game(self) -> Game:
        """Each mention of a group walks, and is rewarded at the group's root.

        Those that cannot reach that root gather at the first of them instead.
        """
        pairs = self.resolution.pairs
        labels, ends = np.full(pairs.size, -1), np.zeros(pairs.size, dtype=bool)
        for root, members in self.groups.items():
            left = {root, *members}
            while left:
                reaching = left & self._can_reach(root)
                labels[list(reaching)], ends[root] = root, True
                left -= reaching
                root = min(left, key=pairs.ranks.__getitem__, default=root)
        return Game(pairs, labels, ends=ends)

    @property
    def correction(self) -> Correction:
        """The correction that mends the error in this document, whatever the weights."""
        groups = tuple(tuple(sorted({root, *members})) for root, members in self.groups.items())
        _, target = self.error.link
        # In the full graph, a third entity at the end of the wrong link could follow the source to its root.
        if self.resolution.walk.graph == "full" and self.root_for(target) is None:
            groups += ((target,),)
        return Correction(f"Root {self.words}", groups)


def _own_root(resolution: Resolution, part: Sequence[int]) -> int:
    """The root of its own entity that the first of these mentions most nearly has, or else that mention."""
    first, labels = min(part, key=resolution.pairs.ranks.__getitem__), resolution.document.label_numbers
    reached = within_reach(resolution.walk, first).tolist()
    ready = [each for each in reached if resolution.roots[each] == each and labels[each] == labels[first]]
    return max(ready, key=resolution.root_distribution(first).__getitem__, default=first)
