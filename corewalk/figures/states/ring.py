"""Where a state diagram's vertices go: round a ring, so that arrows pass between them and not through.

All lengths are pixels, and y runs down.
"""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from corewalk.figures.typesetting import LINE_HEIGHT, text_width
from corewalk.models.chains import ELSEWHERE, STOP

# The least gap between two vertices, which leaves room for an arrowhead.
_CLEARANCE = 8
_ANGLE_OF_STOP = 1.1 * math.pi
_EMPTY_SLOTS_AFTER: dict[Hashable, int] = {ELSEWHERE: 2, STOP: 4}

# For each vertex, its radius across and up.
Radii = Mapping[Hashable, tuple[float, float]]


class Oval(NamedTuple):
    x: float
    y: float
    across: float
    up: float


class Area(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


def radii_around(lines: Sequence[str], size: float) -> tuple[float, float]:
    """The radii of the smallest oval that holds these lines of text, and is no taller than it is wide."""
    up = size * (LINE_HEIGHT * len(lines) / 2 + 0.3 + 0.08 * len(lines))
    reaches = (size * (LINE_HEIGHT * abs(k - (len(lines) - 1) / 2) + 0.3) for k in range(len(lines)))
    widths = (
        (text_width(line, size) / 2 + 3) / math.sqrt(1 - (reach / up) ** 2)
        for line, reach in zip(lines, reaches, strict=True)
    )
    return round(max(up, *widths)), round(up)


def capacity(area: Area, spacing: tuple[float, float]) -> int:
    """How many vertices fit round this area, each with this much room across and up."""
    across, up = area.right - area.left - spacing[0], area.bottom - area.top - spacing[1]
    return int(math.pi / math.asin(min(1, max(spacing[0] / max(across, 1), spacing[1] / max(up, 1)))))


@dataclass(frozen=True)
class Ring:
    """Each vertex's angle and centre, at the rim of `area`. Reusing a ring keeps the vertices in place."""

    area: Area
    places: Mapping[Hashable, tuple[float, float, float]]

    @classmethod
    def even(cls, area: Area, radii: Radii) -> "Ring":
        """A ring with the vertices clockwise in the order given. The rewarded edge gets a wider gap."""
        # Imported here, as NetworkX is slow to import.
        import networkx as nx

        slots: list[Hashable] = []
        for key in radii:
            slots += [key, *(object() for _ in range(_EMPTY_SLOTS_AFTER.get(key, 3)))]
        circle = nx.circular_layout(slots)
        turn = _ANGLE_OF_STOP - math.atan2(*circle[STOP][::-1])
        return cls(
            area, {key: _place(area, math.atan2(*circle[key][::-1]) + turn, radii[key]) for key in radii}
        )

    def including(self, radii: Radii) -> "Ring":
        """This ring, with each new vertex in the middle of the widest gap between the existing vertices."""
        if radii.keys() <= self.places.keys():
            return self
        places = {key: place for key, place in self.places.items() if key in radii}
        for key in radii:
            if key not in places:
                taken = np.sort([angle % math.tau for angle, _, _ in places.values()])
                gaps = np.diff(taken, append=taken[0] + math.tau)
                places[key] = _place(self.area, float(taken[gaps.argmax()] + gaps.max() / 2), radii[key])
        return Ring(self.area, places)

    def ovals(self, radii: Radii) -> tuple[Oval, ...]:
        return tuple(Oval(*self.places[key][1:], *radii[key]) for key in radii)


def _place(area: Area, angle: float, radii: tuple[float, float]) -> tuple[float, float, float]:
    def along(turn: float, low: float, high: float, radius: float) -> float:
        # The ring is a little square, which leaves its arrows more room.
        return round(
            (low + high) / 2 + math.copysign(abs(turn) ** 0.85, turn) * ((high - low) / 2 - radius), 1
        )

    x, y = (
        along(math.cos(angle), area.left, area.right, radii[0]),
        along(math.sin(angle), area.top, area.bottom, radii[1]),
    )
    return angle, x, y


def are_apart(ovals: Sequence[Oval], clearance: float = _CLEARANCE) -> bool:
    x, y, across, up = np.array(ovals).T
    apart = np.hypot(
        (x - x[:, None]) / (across + across[:, None] + clearance),
        (y - y[:, None]) / (up + up[:, None] + clearance),
    )
    return bool((apart + np.eye(len(x)) >= 1).all())
