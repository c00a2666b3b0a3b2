"""Chains as Plotly shapes and traces, batched so that a gallery costs no more parts than one diagram."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from corewalk.core.arrays import BoolArray, FloatArray, IntArray
from corewalk.figures import style
from corewalk.figures.states.arrows import POINTS
from corewalk.figures.states.ring import Area, Oval
from corewalk.figures.style import Spec
from corewalk.figures.typesetting import LINE_HEIGHT, Room, text_width

# A weaker move is never more than a hairline, with no head and no label.
FAINT = 0.05
_WIDTHS = (0.2, 0.38, 0.6, 0.8, 1.0)
_WIDTH_EDGES = (0.15, 0.3, 0.55, 0.8)
_HAIRLINES = (0.01, 0.1), (FAINT, 0.22), (1, 0.42)
_CIRCLE = np.linspace(0, 2 * np.pi, 33)
_ACROSS = np.linspace(-1, 1, 25)
_LABEL_SPOTS = (6, 5, 7, 4, 8, 3, 9, 2)

# A label's centre, and half its width and height.
Box = tuple[float, float, float, float]


class Arrow(NamedTuple):
    """An arrow is a hairline unless `is_strong`. `label` is its lines of text, with the probability first."""

    points: FloatArray
    chance: float
    colour: str
    dashed: bool = False
    is_strong: bool = True
    label: Sequence[str] = ()
    hover: str = ""


@dataclass
class Drawing:
    """What has been drawn so far. Coordinates are pixels, and y runs down."""

    size: int
    thickest: float
    _paths: dict[tuple[int, str, str, float, str], list[str]] = field(
        default_factory=lambda: defaultdict(list)
    )
    _words: dict[tuple[str, int, bool], list[tuple[float, float, str]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    _targets: list[tuple[float, float, float, str, Any]] = field(default_factory=list)

    def oval(self, oval: Oval, outline: str, width: float, dash: str = "solid") -> None:
        self._paths[4, style.CLEAR, outline, width, dash].append(_outline(oval))

    def fill(self, oval: Oval, colour: str, level: float) -> None:
        """Fill the oval from the bottom, up to the fraction `level` of its height."""
        x, y, across, up = oval
        if level < 0.005:
            return
        angles = math.acos(1 - 2 * min(level, 1)) * _ACROSS
        points = np.array([x + across * np.sin(angles), y + up * np.cos(angles)]).T
        self._paths[3, style.translucent(colour, 0.5), style.CLEAR, 0, "solid"].append(_path(points) + "Z")

    def frame(self, area: Area, colour: str, width: float) -> None:
        left, top, right, bottom = area
        self._paths[0, style.CLEAR, colour, width, "solid"].append(
            f"M{left:g},{top:g}H{right:g}V{bottom:g}H{left:g}Z"
        )

    def arrow(self, arrow: Arrow) -> None:
        points, chance, colour, dashed, is_strong, *_ = arrow
        if not is_strong:
            opacity = next(opacity for below, opacity in _HAIRLINES if chance < below)
            self._paths[0, style.CLEAR, style.translucent(style.NEUTRAL, opacity), 1, "solid"].append(
                _hairline(points.tobytes())
            )
            return
        width = round(max(1.2, self.thickest * _WIDTHS[bisect_left(_WIDTH_EDGES, chance)]), 1)
        lit, head = colour != style.NEUTRAL, 0.9 * self.thickest + 1.7 * width
        ink = colour if lit else style.translucent(colour, 0.8)
        line, tip = _line_and_tip(points.tobytes(), head)
        self._paths[1 + lit, style.CLEAR, ink, width, "7px,4px" if dashed else "solid"].append(line)
        self._paths[1 + lit, ink, style.CLEAR, 0, "solid"].append(tip)

    def words(
        self, x: float, y: float, lines: Sequence[str], size: int = 0, at: str = "center", halo: bool = False
    ) -> None:
        """`lines` must already be `plain`. They stand `at` the point's center, left or right."""
        self._words[at, size or self.size, halo].append((round(x, 1), round(y, 1), "<br>".join(lines)))

    def target(self, x: float, y: float, diameter: float, hover: str, click: Any = None) -> None:
        """An invisible circle with a hover text. A click gives `click` as its `customdata`."""
        self._targets.append((round(x, 1), round(y, 1), round(diameter), hover, click))

    def label(self, arrows: Sequence[Arrow], ovals: Sequence[Oval], area: Area) -> None:
        """Label each arrow that has room, in the order given. Every arrow gets a hover text."""
        wanted = [
            (number, lines)
            for number, arrow in enumerate(arrows)
            for lines in dict.fromkeys([tuple(arrow.label), tuple(arrow.label[:1])])
            if lines
        ]
        places: dict[int, tuple[float, float]] = {}
        taken: list[Box] = []
        for (number, lines), boxes in zip(wanted, self._boxes(arrows, wanted, ovals, area), strict=True):
            free = (box for box in boxes if not any(_overlap(box, other) for other in taken))
            if number not in places and (box := next(free, None)):
                taken.append(box)
                x, y = places[number] = box[:2]
                form = "{}" if arrows[number].colour == style.NEUTRAL else "<b>{}</b>"
                self.words(x, y, [form.format(style.plain(line)) for line in lines], halo=True)
        for number, arrow in enumerate(arrows):
            x, y = places.get(number) or arrow.points[POINTS // 2].tolist()
            self.target(x, y, self.size, arrow.hover)

    def _boxes(
        self,
        arrows: Sequence[Arrow],
        labels: Sequence[tuple[int, Sequence[str]]],
        ovals: Sequence[Oval],
        area: Area,
    ) -> list[list[Box]]:
        """For each arrow's number and lines: where they would cover no oval, the best place first."""
        if not labels:
            return []
        curves = np.array([arrows[number].points for number, _ in labels])
        sizes = [
            (max(text_width(line, self.size) for line in lines) + 4, LINE_HEIGHT * self.size * len(lines))
            for _, lines in labels
        ]
        half = np.array(sizes)[:, None] / 2
        is_large = np.array([len(lines) > 1 for _, lines in labels])
        spots = np.clip(_spots(curves, half, is_large), area[:2] + half, area[2:] - half)
        shapes = np.array(ovals)
        gaps = np.maximum(np.abs(spots[:, :, None] - shapes[:, :2]) - 0.8 * half[:, None], 0) / shapes[:, 2:]
        free = (gaps[..., 0] ** 2 + gaps[..., 1] ** 2 >= 1).all(axis=2)
        # A label on a crossing could belong to either arrow.
        ink = _dense(np.array([each.points for each in arrows if each.is_strong])).reshape(1, -1, 2)
        costs = 3 * (_near(spots, ink, half) - _near(spots, _dense(curves), half)) + np.arange(spots.shape[1])
        boxes = np.concatenate([spots, np.broadcast_to(half, spots.shape)], axis=2).tolist()
        return [
            [tuple(own[spot]) for spot in order if allowed[spot]]
            for own, order, allowed in zip(
                boxes, costs.argsort(kind="stable").tolist(), free.tolist(), strict=True
            )
        ]

    def spec(self, room: Room, **meta: Any) -> Spec:
        bare = {"visible": False, "fixedrange": True, "constrain": "domain"}
        shapes = [
            style.path_shape(paths, {"color": colour, "width": width, "dash": dash}, fill, fillrule="nonzero")
            for (_, fill, colour, width, dash), paths in sorted(self._paths.items())
        ]
        layout = style.layout(
            xaxis=bare | {"range": [0, room.width]},
            yaxis=bare | {"range": [room.height, 0], "scaleanchor": "x"},
            margin={"l": 0, "r": 0, "t": 0, "b": 0},
            dragmode=False,
            hoverdistance=12,
            shapes=shapes,
            uirevision=str(room),
            meta={"room": list(room), **meta},
        )
        return {"data": list(self._traces()), "layout": layout}

    def _traces(self) -> Iterator[Spec]:
        for (at, size, halo), words in self._words.items():
            x, y, text = map(list, zip(*words, strict=True))
            font = {"size": size, **({"shadow": "auto"} if halo else {})}
            yield style.text_trace(x, y, text, textposition=f"middle {at}", textfont=font, cliponaxis=False)
        if self._targets:
            yield style.click_trace(*map(list, zip(*self._targets, strict=True)))


def _spots(curves: FloatArray, half: FloatArray, is_large: BoolArray) -> FloatArray:
    """Where each curve's label could stand, best first. A label that would hide its curve goes beside it."""
    middle, way = curves[:, POINTS // 2], curves[:, POINTS // 2 + 1] - curves[:, POINTS // 2 - 1]
    normal = way[:, ::-1] * [1, -1] / np.maximum(np.hypot(*way.T), 1e-9)[:, None]
    bulge = (normal * (middle - (curves[:, 0] + curves[:, -1]) / 2)).sum(axis=1, keepdims=True)
    normal = np.where(bulge < 0, -normal, normal)[:, None]
    beside = middle[:, None] + [[1], [-1]] * normal * ((np.abs(normal) * half).sum(axis=2, keepdims=True) + 2)
    is_short = np.hypot(*(curves[:, -1] - curves[:, 0]).T) < 4 * half[:, 0, 0]
    on = curves[:, _LABEL_SPOTS]
    return np.where((is_large | is_short)[:, None, None], np.hstack([beside, on]), np.hstack([on, beside]))


def _dense(curves: FloatArray) -> FloatArray:
    return np.hstack([curves, (curves[:, 1:] + curves[:, :-1]) / 2])


def _near(spots: FloatArray, points: FloatArray, half: FloatArray) -> IntArray:
    across, up = (
        np.abs(spots[:, :, None, axis] - points[:, None, :, axis]) < half[..., axis, None] + 3
        for axis in (0, 1)
    )
    return np.count_nonzero(across & up, axis=2)


def _overlap(one: Box, other: Box) -> bool:
    return abs(one[0] - other[0]) < one[2] + other[2] and abs(one[1] - other[1]) < one[3] + other[3]


# While weights move, ovals and curves stay where they are.
@lru_cache(maxsize=2048)
def _outline(oval: Oval) -> str:
    x, y, across, up = oval
    return _path(np.array([x + across * np.cos(_CIRCLE), y + up * np.sin(_CIRCLE)]).T) + "Z"


@lru_cache(maxsize=8192)
def _hairline(curve: bytes) -> str:
    return _path(np.frombuffer(curve))


@lru_cache(maxsize=8192)
def _line_and_tip(curve: bytes, head: float) -> tuple[str, str]:
    """The line ends where the head begins, or its blunt end would show beside the tip."""
    points = np.frombuffer(curve, dtype=complex).tolist()
    end = points[-1]
    last = max((place for place, point in enumerate(points) if abs(point - end) > head), default=0)
    way = (end - points[last]) / max(abs(end - points[last]), 1e-9)
    base, side = end - head * way, -0.5j * head * way
    line, tip = [*points[: last + 1], base + 0.5 * way], [end, base + side, base - side]
    return _path(np.array(line).view(float)), _path(np.array(tip).view(float)) + "Z"


def _path(points: FloatArray) -> str:
    return "M" + ("L%.1f,%.1f" * (points.size // 2))[1:] % tuple(points.ravel().tolist())
