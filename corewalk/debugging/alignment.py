"""CEAF's best alignment of clusters, and what it would gain if a few clusters changed.

Costing an error changes two predicted clusters. Solving the assignment afresh for each of the
thousands of errors in a long document takes minutes; the Hungarian method repairs it with one
short search for each changed cluster. A cluster can share mentions with thousands of entities, so
a search takes a vertex's edges from the most promising on, and seldom reads more than a few.
"""

import heapq
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

_Weights = Mapping[int, float]
# An edge's slack without the price at its near end, whether its far end is matched, and that end.
_Edge = tuple[float, bool, int]


class Edges(NamedTuple):
    """A vertex's edge weights, and its edges sorted by slack. `amended` weights override both."""

    weights: _Weights
    ranked: list[_Edge]
    amended: _Weights


class Alignment:
    """A matching of greatest weight between clusters, numbered below 0, and entities, numbered from 0.

    Every vertex has a price. The prices at the ends of an edge sum to at least its weight, and to
    exactly that on a matched edge; an unmatched vertex has price 0. By duality the matching is
    then the best, and its weight is the sum of all prices.
    """

    def __init__(self, clusters: Mapping[int, _Weights], entities: int) -> None:
        self._price = dict.fromkeys(range(entities), 0.0)
        self._mate: dict[int, int] = {}
        self._edges: dict[int, Edges] = {}
        # The earlier price and mate of each vertex that changed since the edges were ranked (at first, all).
        self._before: dict[int, tuple[float, int | None]] = dict.fromkeys(range(entities), (0.0, None))
        # The largest come last, so that few searches pass through them.
        by_size = sorted(clusters, key=lambda cluster: len(clusters[cluster]))
        self.weight = math.fsum(self._add(cluster, Edges(clusters[cluster], [], {})) for cluster in by_size)
        self._before = {}
        self._unused = min(clusters, default=0) - 1
        of_entities: dict[int, dict[int, float]] = {entity: {} for entity in range(entities)}
        for cluster, weights in clusters.items():
            for entity, weight in weights.items():
                of_entities[entity][cluster] = weight
        self._edges = {vertex: self.edges(own) for vertex, own in {**clusters, **of_entities}.items()}

    def edges(self, weights: _Weights) -> Edges:
        """A cluster with these weights, ready for any number of calls to `gain`."""
        return Edges(weights, sorted(self._slacks(weights, weights)), {})

    def gain(self, old: Iterable[int], new: Iterable[Edges]) -> float:
        """By how much the weight would rise if the `old` clusters made way for the `new` ones."""
        gain = sum(map(self._remove, old), 0.0)
        gain += sum(self._add(self._unused - place, edges) for place, edges in enumerate(new))
        for vertex, (price, mate) in self._before.items():
            self._price[vertex] = price
            self._mate.pop(vertex, None)
            if mate is not None:
                self._mate[vertex] = mate
        self._before = {}
        return gain

    def _remember(self, vertex: int) -> None:
        if vertex not in self._before:
            self._before[vertex] = self._price[vertex], self._mate.get(vertex)

    def _add(self, cluster: int, edges: Edges) -> float:
        # At price 0 the new cluster's slacks are negative, which Dijkstra's search allows at its start.
        self._edges[cluster], self._price[cluster] = edges, 0.0
        return self._settle(cluster)

    def _remove(self, cluster: int) -> float:
        self._remember(cluster)
        price, self._price[cluster] = self._price[cluster], math.inf
        if cluster not in self._mate:
            return -price
        entity = self._mate.pop(cluster)
        self._remember(entity)
        del self._mate[entity]
        return self._settle(entity) - price

    def _slacks(self, weights: _Weights, ends: Iterable[int]) -> list[_Edge]:
        return [(self._price[end] - weights[end], end in self._mate, end) for end in ends]

    def _by_slack(self, vertex: int) -> Iterator[_Edge]:
        (weights, ranked, amended), changed = self._edges[vertex], self._before
        fresh = self._slacks(weights, (weights.keys() & changed.keys()) - amended.keys())
        fresh += self._slacks(amended, amended)
        if not fresh:
            return iter(ranked)
        unchanged = (edge for edge in ranked if edge[2] not in changed and edge[2] not in amended)
        return heapq.merge(sorted(fresh), unchanged)

    def _settle(self, start: int) -> float:
        """Match an unmatched vertex or lower its price to 0, by Dijkstra's search on the slacks.

        Returns the change in the sum of all prices.
        """
        price, mate = self._price, self._mate
        near, far, came_from = {start: 0.0}, {}, {}
        edges: dict[int, Iterator[_Edge]] = {}
        # (distance, goes on, vertex reached, vertex left); a vertex that reaches itself gives up its mate.
        queue: list[tuple[float, bool, int, int]] = []

        def offer_next_edge(vertex: int) -> None:
            for slack, is_matched, end in edges[vertex]:
                if end not in far:
                    heapq.heappush(queue, (near[vertex] + price[vertex] + slack, is_matched, end, vertex))
                    return

        vertex = start
        while True:
            heapq.heappush(queue, (near[vertex] + price[vertex], False, vertex, vertex))
            edges[vertex] = self._by_slack(vertex)
            offer_next_edge(vertex)
            while queue[0][2] in far:
                offer_next_edge(heapq.heappop(queue)[3])
            distance, goes_on, reached, left = heapq.heappop(queue)
            came_from[reached] = left
            if not goes_on:
                break
            vertex = mate[reached]
            far[reached] = near[vertex] = distance
            offer_next_edge(left)

        for vertex in (*near, *far, reached):
            self._remember(vertex)
        for vertex, at in near.items():
            price[vertex] -= distance - at
        for vertex, at in far.items():
            price[vertex] += distance - at

        free = mate.pop(reached, None) if reached == left else reached
        while free is not None:
            vertex = came_from[free]
            previous = mate.get(vertex)
            mate[vertex], mate[free] = free, vertex
            free = previous
        return -distance
