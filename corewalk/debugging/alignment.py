"""CEAF's best alignment of clusters, kept best while clusters come and go.

Costing an error changes two predicted clusters. Solving the assignment afresh for each of the
thousands of errors in a long document takes minutes; the Hungarian method repairs it with one
short search for each changed cluster.
"""

import heapq
from collections.abc import Iterable, Mapping

_Edges = Mapping[int, float]


class Alignment:
    """A matching of greatest weight in a bipartite graph whose vertices are numbers.

    Every vertex has a price. The prices at the ends of an edge sum to at least its weight, and to
    exactly that on a matched edge; an unmatched vertex has price 0. By duality the matching is
    then the best, and its weight is the sum of all prices.
    """

    def __init__(self, clusters: Mapping[int, _Edges]) -> None:
        self._edges: dict[int, dict[int, float]] = {}
        self._price: dict[int, float] = {}
        self._mate: dict[int, int] = {}
        self.weight = 0.0
        self.exchange((), clusters)

    def gain(self, old: Iterable[int], new: Mapping[int, _Edges]) -> float:
        """By how much the weight would rise if the `old` vertices made way for the `new` ones."""
        before, removed = self.weight, {vertex: dict(self._edges[vertex]) for vertex in old}
        self.exchange(removed, new)
        gain = self.weight - before
        self.exchange(new, removed)
        self.weight = before
        return gain

    def exchange(self, old: Iterable[int], new: Mapping[int, _Edges]) -> None:
        """Remove some vertices, and add others with their edges to the opposite side."""
        for vertex in old:
            self._remove(vertex)
        for vertex, edges in new.items():
            self._edges[vertex] = dict(edges)
            for other, weight in edges.items():
                self._edges.setdefault(other, {})[vertex] = weight
                self._price.setdefault(other, 0.0)
            self._price[vertex] = max(
                [0.0, *(weight - self._price[other] for other, weight in edges.items())]
            )
            self.weight += self._price[vertex]
            self._settle(vertex)

    def _remove(self, vertex: int) -> None:
        for other in self._edges.pop(vertex):
            del self._edges[other][vertex]
        self.weight -= self._price.pop(vertex)
        if vertex in self._mate:
            mate = self._mate.pop(vertex)
            del self._mate[mate]
            self._settle(mate)

    def _settle(self, start: int) -> None:
        """Match an unmatched vertex or lower its price to 0, by Dijkstra's search on the slacks."""
        price, mate = self._price, self._mate
        near, far, came_from = {start: 0.0}, {}, {}
        # (distance, goes on, vertex reached, vertex left); a vertex that reaches itself gives up its mate.
        queue: list[tuple[float, bool, int, int]] = []
        vertex, distance = start, 0.0
        while True:
            heapq.heappush(queue, (distance + price[vertex], False, vertex, vertex))
            for other, weight in self._edges[vertex].items():
                if other not in far:
                    slack = max(price[vertex] + price[other] - weight, 0.0)
                    heapq.heappush(queue, (distance + slack, other in mate, other, vertex))
            while queue[0][2] in far:
                heapq.heappop(queue)
            distance, goes_on, reached, left = heapq.heappop(queue)
            came_from[reached] = left
            if not goes_on:
                break
            vertex = mate[reached]
            far[reached] = near[vertex] = distance

        for vertex, at in near.items():
            price[vertex] -= distance - at
        for vertex, at in far.items():
            price[vertex] += distance - at
        self.weight -= distance

        free = mate.pop(reached, None) if reached == left else reached
        while free is not None:
            vertex = came_from[free]
            previous = mate.get(vertex)
            mate[vertex], mate[free] = free, vertex
            free = previous
