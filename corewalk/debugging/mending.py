"""The errors of one clustering, and what mending each alone does to the counts of the CoNLL F1."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from corewalk.core.arrays import FloatArray, IntArray
from corewalk.debugging.alignment import Alignment

Kind = Literal["merged", "split", "missing", "spurious"]

# The last two arise only in a response file, whose mentions need not be the key's.
KINDS: dict[Kind, str] = {
    "merged": "A cluster holds mentions of another entity than its main one; mending splits them off.",
    "split": "A part of an entity lies outside the cluster with most of it; mending moves it there.",
    "missing": "The response lacks mentions of an entity; mending adds them to the cluster with most of it.",
    "spurious": "The response has mentions that the key does not; mending drops them.",
}

_NOWHERE = -1
# How many mentions of each entity a predicted cluster holds.
_Contents = Mapping[int, int]


@dataclass(frozen=True, eq=False)
class Mending:
    """One error.

    Attributes:
        mentions: those that mending moves.
        others: those that they are wrongly with (the cluster's main entity) or wrongly apart from
            (the largest part of their own).
        change: what mending adds to the counts of MUC, B³ and CEAFe, shape (3, 4).
    """

    kind: Kind
    mentions: tuple[int, ...]
    others: tuple[int, ...]
    change: FloatArray


def find_mendings(gold: IntArray, predicted: IntArray) -> Iterator[Mending]:
    """All errors, from each mention's entity and cluster (-1 for none). Of equal parts the earliest leads."""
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
                yield Mending("merged", mentions, with_them, changes.split_off(entity, cluster))
            if cluster != home:
                yield Mending(
                    "split", mentions, apart_from, changes.move(entity, len(mentions), cluster, home)
                )


class _CountChanges:
    """The change in the counts when mentions change cluster, from the two clusters concerned alone."""

    def __init__(self, entity_sizes: list[int], contents: Mapping[int, _Contents]) -> None:
        self._entity_sizes, self._contents = entity_sizes, contents
        self.fresh = max(contents, default=0) + 1
        self._alignment = Alignment(self._vertices(contents))
        self._of_whole_entities: dict[tuple[int, int], FloatArray] = {}

    def split_off(self, entity: int, cluster: int) -> FloatArray:
        size = self._contents[cluster][entity]
        if size < self._entity_sizes[entity]:
            return self.move(entity, size, cluster, self.fresh)
        # Whole entities of one size are alike to every metric, and one cluster can hold thousands.
        if (cluster, size) not in self._of_whole_entities:
            self._of_whole_entities[cluster, size] = self.move(entity, size, cluster, self.fresh)
        return self._of_whole_entities[cluster, size]

    def move(self, entity: int, size: int, origin: int, destination: int) -> FloatArray:
        old = {each: self._contents[each] for each in (origin, destination) if each in self._contents}
        new: dict[int, _Contents] = {}
        if origin != _NOWHERE and len(old[origin]) > 1:
            new[origin] = {other: shared for other, shared in old[origin].items() if other != entity}
        if destination != _NOWHERE:
            held = old.get(destination, {})
            new[destination] = {**held, entity: held.get(entity, 0) + size}
        change = self._counts(new) - self._counts(old)
        change[2, [0, 2]] = self._alignment.gain([~cluster for cluster in old], self._vertices(new))
        return change

    def _counts(self, clusters: Mapping[int, _Contents]) -> FloatArray:
        """These clusters' terms in `Overlaps.conll_counts`, but for the alignment."""
        links = mentions = 0
        by_entity = by_cluster = 0.0
        for contents in clusters.values():
            size = sum(contents.values())
            mentions += size
            for entity, shared in contents.items():
                if entity != _NOWHERE:
                    links += shared - 1
                    by_entity += shared**2 / self._entity_sizes[entity]
                    by_cluster += shared**2 / size
        count = len(clusters)
        return np.array(
            [[links, 0, links, mentions - count], [by_entity, 0, by_cluster, mentions], [0, 0, 0, count]]
        )

    def _vertices(self, clusters: Mapping[int, _Contents]) -> dict[int, dict[int, float]]:
        """CEAFe's similarities. Clusters get negative numbers, to tell them from entities."""
        sizes = {cluster: sum(contents.values()) for cluster, contents in clusters.items()}
        return {
            ~cluster: {
                entity: 2 * shared / (self._entity_sizes[entity] + sizes[cluster])
                for entity, shared in contents.items()
                if entity != _NOWHERE
            }
            for cluster, contents in clusters.items()
        }
