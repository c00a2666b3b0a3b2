"""What a list of corrections says about which mentions belong together, and the rows of Q that follow.

Mentions that are tied, directly or through others, form one group. The group's earliest member in the
graph's order stops for certain, and the others move to it for certain.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from corewalk.core.arrays import IntArray
from corewalk.formats.stored.schemas import Correction


@dataclass
class Ties:
    """The links and merges that a list of corrections amounts to.

    Attributes:
        ranks: each mention's place in the graph's order.
        links: what each mention was linked to, or the mention itself if it was made a root. A mention
            has only one link, so a new link replaces the earlier one.
        merges: pairs of mentions whose entities were merged.
    """

    ranks: IntArray
    links: dict[int, int] = field(default_factory=dict)
    merges: list[tuple[int, int]] = field(default_factory=list)

    @classmethod
    def of(cls, corrections: Iterable[Correction], ranks: IntArray) -> "Ties":
        ties = cls(ranks)
        for correction in corrections:
            ties._add(correction)
        return ties

    def rows(self) -> dict[int, int]:
        """The rows of Q to replace, as `Walk.fixed` has them."""
        rows: dict[int, int] = {}
        for group in _connected(self._pairs()):
            rows |= dict.fromkeys(group, self._earliest(group))
        return rows

    def anchor(self, mention: int) -> int:
        """Where the links from this mention end.

        A correction names an entity by its root's anchor. The root itself may be a pronoun that was linked
        to a later name, and the pronoun may be linked elsewhere next.
        """
        passed = set()
        while mention not in passed:
            passed.add(mention)
            mention = self.links.get(mention, mention)
        return mention

    def without_link(self, mention: int) -> "Ties":
        return Ties(self.ranks, {m: target for m, target in self.links.items() if m != mention}, self.merges)

    def holding_back(self, mention: int) -> tuple[int, ...]:
        """The mentions that tie this one to an earlier mention, and so keep it from being a root."""
        pairs = self.without_link(mention)._pairs()
        neighbours = {other for pair in pairs if mention in pair for other in pair} - {mention}
        apart = [pair for pair in pairs if mention not in pair] + [(each, each) for each in neighbours]
        earlier = (g for g in _connected(apart) if self.ranks[self._earliest(g)] < self.ranks[mention])
        found = (member for group in earlier for member in group if member in neighbours)
        return tuple(sorted(found, key=lambda member: (self.links.get(member) == mention, member)))

    def _add(self, correction: Correction) -> None:
        first, *others = correction.groups or [()]
        match correction.kind:
            case "link":
                mention = correction.mentions[0]
                self.links[mention] = next((other for other in first if other != mention), mention)
            case "speaker":
                self.links |= dict.fromkeys(first[1:], first[0])
            case "merge":
                self.merges.append((first[0], first[-1]))
            case "root":
                self._make_root(first[0], *others)
            case "split":
                self._split(first, *others)
            case None:
                for group in filter(None, correction.groups):
                    self._replace_rows(group)

    def _make_root(self, mention: int, letting_go: Sequence[int] = ()) -> None:
        """The mentions in `letting_go` were tied to this one. They are tied to the first of them instead."""
        self.links[mention] = mention
        for other in letting_go:
            if self.links.get(other) == mention:
                self.links[other] = letting_go[0]
            self.merges = [
                (letting_go[0], other) if {*pair} == {mention, other} else pair for pair in self.merges
            ]

    def _split(self, leaving: Sequence[int], staying: Sequence[int]) -> None:
        """A merge that was made through a name that leaves stays with the entity."""
        for group in (leaving, staying):
            self.links |= dict.fromkeys(group, group[0])

        def kept(mention: int) -> int:
            return staying[0] if self.anchor(mention) == leaving[0] else mention

        self.merges = [(kept(one), kept(other)) for one, other in self.merges]

    def _replace_rows(self, group: Sequence[int]) -> None:
        """A correction that gives only its groups overrules whatever moved their members before."""
        self.links |= dict.fromkeys(group, self._earliest(group))
        self.merges = [pair for pair in self.merges if max(pair, key=self.ranks.__getitem__) not in group]

    def _earliest(self, mentions: Iterable[int]) -> int:
        return min(mentions, key=self.ranks.__getitem__)

    def _pairs(self) -> list[tuple[int, int]]:
        return [*self.links.items(), *self.merges]


def _connected(pairs: Iterable[tuple[int, int]]) -> list[list[int]]:
    group_of: dict[int, list[int]] = {}
    for pair in pairs:
        smaller, larger = sorted((group_of.setdefault(mention, [mention]) for mention in pair), key=len)
        if smaller is not larger:
            larger += smaller
            group_of |= dict.fromkeys(smaller, larger)
    return [group for mention, group in group_of.items() if mention == group[0]]
