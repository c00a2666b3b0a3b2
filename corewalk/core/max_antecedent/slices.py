"""The objective on a plane of weights: its values, its regions as exact polygons, and its maxima."""

from collections import deque
from dataclasses import dataclass

import numpy as np
from propcache.api import cached_property

from corewalk.core.arrays import FloatArray, IntArray
from corewalk.core.max_antecedent.boundaries import TIE, RegionPartition
from corewalk.core.max_antecedent.landscape import Landscape
from corewalk.core.max_antecedent.rows import Rows


@dataclass(frozen=True, eq=False)
class Cell:
    """The part of one region that lies in a box of the plane. `corners` is (k, 2), anticlockwise."""

    winners: IntArray
    corners: FloatArray


@dataclass(frozen=True, eq=False)
class Slice:
    """The weights `origin + (x, y) @ axes`, for (x, y) from `low` to `high`. `axes` is (2, features)."""

    landscape: Landscape
    origin: FloatArray
    axes: FloatArray
    low: FloatArray
    high: FloatArray

    @cached_property
    def _fan(self) -> RegionPartition:
        """The same contests with three features, whose weights are (1, x, y)."""
        whole, basis = self.landscape.partition, np.vstack([self.origin, self.axes])
        sizes = np.array([whole.reach(vector) or 1.0 for vector in basis])
        return RegionPartition(Rows(whole.rows.times(basis.T)), whole.starts, sizes)

    def value(self, point: FloatArray) -> float:
        winning = np.maximum.reduceat(self._fan.rows.times(_lift(point)), self._fan.starts[:-1])
        return self.landscape.local_value(self.origin + point @ self.axes, winning)[0]

    def grid(self, side: int) -> tuple[FloatArray, FloatArray, FloatArray]:
        """xs, ys, and the objective with a row for each y."""
        xs, ys = np.linspace(self.low, self.high, side).T
        return xs, ys, np.array([[self.value(np.array([x, y])) for x in xs] for y in ys])

    def cells(self, seeds: FloatArray, most: int) -> tuple[list[Cell], bool]:
        """Up to `most` cells, spreading out from the `seeds`, and whether the list is complete."""
        partition, middle = self._fan, (self.low + self.high) / 2
        queue = deque((seed, middle - seed) for seed in [*seeds, middle])
        found: dict[int, Cell] = {}
        seen = set()
        while queue:
            point, heading = queue.popleft()
            winners = partition.winners_at(_lift(point), np.append(0, heading))
            if (key := self.landscape.key(winners)) in seen:
                continue
            if len(found) == most:
                return list(found.values()), False
            seen.add(key)
            corners = self._corners(winners)
            if len(corners) < 3:
                continue
            found[key] = Cell(winners, corners)
            for first, second in zip(corners, np.roll(corners, -1, axis=0), strict=True):
                if not ((first == second) & ((first == self.low) | (first == self.high))).any():
                    along = second - first
                    queue.append(((first + second) / 2, np.array([along[1], -along[0]])))
        return list(found.values()), True

    def _corners(self, winners: IntArray) -> FloatArray:
        """The region's polygon: cut the box by its most violated boundary, until none is violated."""
        (left, bottom), (right, top) = self.low, self.high
        corners = np.array([[left, bottom], [right, bottom], [right, top], [left, top]])
        partition = self._fan
        lines = partition.rows.dense()[partition.spread(winners)] - partition.rows.dense()
        slack = TIE * partition.reach(_lift(np.maximum(np.abs(self.low), np.abs(self.high))))
        while len(corners) >= 3:
            sides = corners @ lines[:, 1:].T + lines[:, 0]
            worst = sides.min(axis=0)
            if worst.min(initial=0) >= -slack:
                break
            corners, lines = _cut(corners, sides[:, worst.argmin()], slack), lines[worst < -slack]
        return corners

    def climb(self, start: FloatArray) -> FloatArray:
        """A maximum within the plane, though perhaps outside the box. Nelder-Mead copes with kinks."""
        from scipy import optimize

        size = self.high - self.low
        simplex = np.vstack([start, start + np.diag(size / 40)])
        options = {"initial_simplex": simplex, "xatol": 1e-5 * size.min(), "fatol": 1e-8}
        return optimize.minimize(lambda at: -self.value(at), start, method="Nelder-Mead", options=options).x

    def maxima(self, xs: FloatArray, ys: FloatArray, values: FloatArray, most: int) -> list[FloatArray]:
        """The highest peaks that a grid shows, each refined to a maximum within the plane and the box."""
        from scipy import ndimage

        rows, columns = np.nonzero(values == ndimage.maximum_filter(values, size=3, mode="nearest"))
        size, peaks = self.high - self.low, list[FloatArray]()
        for place in np.argsort(-values[rows, columns])[:most]:
            peak = self.climb(np.array([xs[columns[place]], ys[rows[place]]]))
            inside = (peak > self.low).all() and (peak < self.high).all()
            if inside and all((np.abs(peak - other) > size / 50).any() for other in peaks):
                peaks.append(peak)
        return peaks


def _lift(point: FloatArray) -> FloatArray:
    return np.array([1.0, point[0], point[1]])


def _cut(corners: FloatArray, sides: FloatArray, slack: float) -> FloatArray:
    """The part of a convex polygon where a linear function, `sides` at its corners, is not negative."""
    kept = []
    for here in range(len(corners)):
        after = (here + 1) % len(corners)
        if sides[here] >= -slack:
            kept.append(corners[here])
        if min(sides[here], sides[after]) < -slack and max(sides[here], sides[after]) > slack:
            share = sides[here] / (sides[here] - sides[after])
            kept.append(corners[here] + share * (corners[after] - corners[here]))
    return np.array(kept).reshape(-1, 2)
