"""Where a walk graph's parts go: a box for each mention, in text order from the top.

    elsewhere ◀╌╌  moves, as arcs  [ mention ]  ──▶ stop

Rows keep their order and their words stay horizontal at any size, unlike in a force-directed layout.
x runs from 0 to 1; y counts rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from propcache.api import cached_property

from corewalk.core.arrays import FloatArray
from corewalk.figures.walk.scene import Edge, Scene

ELSEWHERE_RIGHT = 0.04
BOX_LEFT, BOX_RIGHT = 0.45, 0.81
ZERO_LEFT = 0.96
ARROW_GAP = 0.01

_WIDEST_ARC = 0.29
_FEWEST_ROWS = 4
_TALLEST_BOX_PX = 44
_ARC_POINTS = np.linspace(0, np.pi, 19)


@dataclass(frozen=True)
class Ladder:
    scene: Scene
    width_px: int
    height_px: int

    @cached_property
    def y_range(self) -> tuple[float, float]:
        """Bottom, then top."""
        rows = len(self.scene.rows)
        # A long cluster's root may stand above its first row.
        outside = self.scene.members > rows and self.scene.vertices[0] < self.scene.rows[0]
        spare = max(0.75, (0.05 if outside else 0.025) * rows, (_FEWEST_ROWS - rows + 1) / 2)
        return rows - 1 + spare, -spare

    @cached_property
    def row_px(self) -> float:
        return self.height_px / (self.y_range[0] - self.y_range[1])

    @property
    def crowded(self) -> bool:
        """Rows are too thin for a label each, so the boxes merge into one silhouette."""
        return self.row_px < 14

    @property
    def roomy(self) -> bool:
        return self.row_px > 55

    @property
    def font_size(self) -> int:
        return min(18 if self.roomy else 15 if self.row_px > 28 else 13, max(13, self.width_px // 32))

    @cached_property
    def y(self) -> dict[int, float]:
        """A vertex without a row stands between its neighbours' rows, so nothing else moves."""
        rows, vertices = np.array(self.scene.rows), np.array(self.scene.vertices)
        places = np.interp(vertices, rows, np.arange(len(rows)))
        between = ~np.isin(vertices, rows)
        places[between] = np.floor(places[between]) + 0.3 + 0.4 * (places[between] % 1)
        for outside, end, spare in (
            (vertices < rows[0], 0, self.y_range[1]),
            (vertices > rows[-1], -1, self.y_range[0] - len(rows) + 1),
        ):
            distance = np.abs(vertices[outside] - rows[end])
            places[outside] = np.arange(len(rows))[end] + spare * (0.55 + 0.3 * distance / (distance + 10))
        return dict(zip(self.scene.vertices, places.round(4).tolist(), strict=True))

    @cached_property
    def heights(self) -> dict[int, float]:
        places = np.array([-np.inf, *self.y.values(), np.inf])
        room = np.minimum(np.diff(places)[1:], np.diff(places)[:-1])
        heights = np.minimum(room if self.crowded else 0.85 * room, self.tallest).clip(0.03)
        return dict(zip(self.y, heights.round(4).tolist(), strict=True))

    @property
    def tallest(self) -> float:
        return min(0.9 if self.crowded else 0.8, _TALLEST_BOX_PX / self.row_px)

    def arcs(self, edges: Sequence[Edge], angles: FloatArray = _ARC_POINTS) -> tuple[FloatArray, FloatArray]:
        """x and y, a row for each move, of its half ellipse from its source (angle 0) to its target (π)."""
        start = np.array([self.y[source] - 0.3 * self.heights[source] for source, _ in edges])[:, None]
        end = np.array([self.y[target] for _, target in edges])[:, None]
        reach = np.minimum(1, np.abs(start - end) / max(len(self.scene.rows) - 1, 2)) ** 0.75
        # A forward move swings wider than the backward one between the same two mentions.
        bulge = 0.035 + (_WIDEST_ARC - 0.06) * reach + 0.045 * (end > start)
        x = BOX_LEFT - ARROW_GAP * angles / np.pi - bulge * np.sin(angles) ** 0.8
        return x.round(4), (start + (end - start) * (1 - np.cos(angles)) / 2).round(3)

    def leak_y(self, vertex: int) -> float:
        return round(self.y[vertex] + 0.35 * self.heights[vertex], 4)
