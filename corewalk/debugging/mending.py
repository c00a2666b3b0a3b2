"""The errors of one clustering, and what fixing each one alone does to the counts of the CoNLL F1."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from corewalk.core.arrays import FloatArray, IntArray
from corewalk.debugging.alignment import Alignment, Edges

Kind = Literal["merged", "split", "missing", "spurious"]

# The last two arise only in a response file, whose mentions need not be the key's.
KINDS: dict[Kind, str] = {
    "merged": "A cluster also holds mentions of a different entity. The fix is to split them off.",
    "split": "Some mentions of an entity are outside its main cluster. The fix is to move them there.",
    "missing": "The response lacks mentions of an entity. The fix is to add them to its main cluster.",
    "spurious": "The response has mentions that are not in the key. The fix is to drop them.",
}

_NOWHERE = -1
# How many mentions of each entity a predicted cluster holds.
_Contents = Mapping[int, int]


@dataclass(frozen=True, eq=False)
class Mending:
    """One error, and the effect of fixing it.

    Attributes:
        mentions: the mentions that the fix moves.
        others: the mentions that they are wrongly joined to (the cluster's main entity) or wrongly
            separated from (the largest part of their own entity).
        change: what the fix adds to the counts of MUC, B³ and CEAFe, shape (3, 4).
    """

    kind: Kind
    mentions: tuple[int, ...]
    others: tuple[int, ...]
    change: FloatArray


def find_mendings(gold: IntArray, predicted: IntArray) -> Iterator[Mending]:
    """All errors, given each mention's entity and cluster (-1 for none). Ties go to the earliest part."""
    cells: dict[tuple[int, int], list[int]] = defaultdict(list)
    for mention, cell in enumerate(zip(gold.tolist(), predicted.tolist(), strict=True)):
        cells[cell].append(mention)
    cells.pop((_NOWHERE, _NOWHERE), None)
    members = {cell: tuple(mentions) for cell, mentions in cells.items()}

    main_entity: dict[int, int] = {}
    home_cluster: dict[int, int] = {}
    contents: dict[int, dict[int, int]] = defaultdict(dict)
    for entity, cluster in sorted(members, key=lambda cell: -len(members[cell])):
        if cluster != _NOWHERE:
            contents[cluster][entity] = len(members[entity, cluster])
            if entity != _NOWHERE:
                main_entity.setdefault(cluster, entity)
                home_cluster.setdefault(entity, cluster)
    changes = _CountChanges(np.bincount(gold[gold >= 0]).tolist(), dict(contents))

    for (entity, cluster), mentions in members.items():
        main, home = main_entity.get(cluster, entity), home_cluster.get(entity, changes.fresh)
        with_them, apart_from = members.get((main, cluster), ()), members.get((entity, home), ())
        if entity == _NOWHERE:
            with_them = () if main == _NOWHERE else with_them
            yield Mending(
                "spurious", mentions, with_them, changes.move(entity, len(mentions), cluster, _NOWHERE)
            )
        elif cluster == _NOWHERE:
            yield Mending(
                "missing", mentions, apart_from, changes.move(entity, len(mentions), _NOWHERE, home)
            )
        else:
            if entity != main:
                yield Mending(
                    "merged", mentions, with_them, changes.move(entity, len(mentions), cluster, changes.fresh)
                )
            if cluster != home:
                yield Mending(
                    "split", mentions, apart_from, changes.move(entity, len(mentions), cluster, home)
                )


class _CountChanges:
    """The change in the counts when mentions move between clusters, in time independent of cluster size."""

    def __init__(self, entity_sizes: list[int], contents: Mapping[int, _Contents]) -> None:
        self._entity_sizes, self._contents = entity_sizes, contents
        self.fresh = max(contents, default=0) + 1
        self._sizes = Counter({cluster: sum(held.values()) for cluster, held in contents.items()})
        self._squares = Counter(
            {
                cluster: sum(shared**2 for entity, shared in held.items() if entity != _NOWHERE)
                for cluster, held in contents.items()
            }
        )
        similarities = {~cluster: self._similarities(cluster, size) for cluster, size in self._sizes.items()}
        self._alignment = Alignment(similarities, len(entity_sizes))
        # Cached by size, because most parts of a large cluster have one of a few sizes.
        self._resized: dict[tuple[int, int], Edges] = {}

    def move(self, entity: int, size: int, origin: int, destination: int) -> FloatArray:
        """The change in `Overlaps.conll_counts` when `size` of the entity's mentions move."""
        steps = [step for step in ((origin, -size), (destination, size)) if step[0] != _NOWHERE]
        change = np.zeros((3, 4))
        for cluster, added in steps:
            change += self._counts(cluster, entity, added)
            change -= self._counts(cluster, entity, 0)
        old = [~cluster for cluster, _ in steps if cluster in self._contents]
        new = [
            self._edges(cluster, entity, added) for cluster, added in steps if self._sizes[cluster] + added
        ]
        change[2, 0] = change[2, 2] = self._alignment.gain(old, new)
        return change

    def _shared(self, cluster: int, entity: int) -> int:
        return self._contents.get(cluster, {}).get(entity, 0)

    def _counts(self, cluster: int, entity: int, added: int) -> list[list[float]]:
        """A cluster's terms after it gains `added` mentions of an entity. Constant terms are left out."""
        size, squares, links, by_entity = self._sizes[cluster] + added, self._squares[cluster], 0, 0.0
        if entity != _NOWHERE:
            shared = self._shared(cluster, entity) + added
            squares += shared**2 - (shared - added) ** 2
            links, by_entity = max(shared - 1, 0), shared**2 / self._entity_sizes[entity]
        count = min(size, 1)
        return [
            [links, 0, links, size - count],
            [by_entity, 0, squares / max(size, 1), size],
            [0, 0, 0, count],
        ]

    def _edges(self, cluster: int, entity: int, added: int) -> Edges:
        size = self._sizes[cluster] + added
        if (cluster, size) not in self._resized:
            self._resized[cluster, size] = self._alignment.edges(self._similarities(cluster, size))
        if entity == _NOWHERE:
            return self._resized[cluster, size]
        similarity = self._similarity(entity, self._shared(cluster, entity) + added, size)
        return self._resized[cluster, size]._replace(amended={entity: similarity})

    def _similarities(self, cluster: int, size: int) -> dict[int, float]:
        held = self._contents.get(cluster, {})
        return {entity: self._similarity(entity, held[entity], size) for entity in held if entity != _NOWHERE}

    def _similarity(self, entity: int, shared: int, cluster_size: int) -> float:
        """CEAFe's φ."""
        return 2 * shared / (self._entity_sizes[entity] + cluster_size)
