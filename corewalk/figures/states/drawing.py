"""Chains as Plotly shapes and traces, batched so that a gallery costs no more parts than one diagram."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from corewalk.core.arrays import FloatArray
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
_LABEL_SPOTS = (6, 5, 7, 4, 8, 3, 9, 2)


class Arrow(NamedTuple):
    """One that is not strong is a hairline. `label` is its lines of text, the first a number."""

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
        x, y, across, up = oval
        points = np.column_stack([x + across * np.cos(_CIRCLE), y + up * np.sin(_CIRCLE)])
        self._paths[4, style.CLEAR, outline, width, dash].append(_path(points) + "Z")

    def fill(self, oval: Oval, colour: str, level: float) -> None:
        """Like a glass, as high as `level`."""
        x, y, across, up = oval
        if level < 0.005:
            return
        angles = np.arccos(1 - 2 * min(level, 1)) * np.linspace(-1, 1, 25)
        points = np.column_stack([x + across * np.sin(angles), y + up * np.cos(angles)])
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
                _path(points)
            )
            return
        width = round(max(1.2, self.thickest * _WIDTHS[int(np.searchsorted(_WIDTH_EDGES, chance))]), 1)
        lit, head = colour != style.NEUTRAL, 0.9 * self.thickest + 1.7 * width
        ink = colour if lit else style.translucent(colour, 0.8)
        # The line ends where the head begins, or its blunt end would show beside the tip.
        kept = np.flatnonzero(np.linalg.norm(points - points[-1], axis=1) > head)
        last = kept[-1] if len(kept) else 0
        way = (points[-1] - points[last]) / max(np.linalg.norm(points[-1] - points[last]), 1e-9)
        base, side = points[-1] - head * way, 0.5 * head * way[::-1] * [1, -1]
        line = _path(np.vstack([points[: last + 1], base + 0.5 * way]))
        self._paths[1 + lit, style.CLEAR, ink, width, "7px,4px" if dashed else "solid"].append(line)
        self._paths[1 + lit, ink, style.CLEAR, 0, "solid"].append(
            _path(np.array([points[-1], base + side, base - side])) + "Z"
        )

    def words(
        self, x: float, y: float, lines: Sequence[str], size: int = 0, at: str = "center", halo: bool = False
    ) -> None:
        """`lines` must already be `plain`. They stand `at` the point's center, left or right."""
        self._words[at, size or self.size, halo].append((round(x, 1), round(y, 1), "<br>".join(lines)))

    def target(self, x: float, y: float, diameter: float, hover: str, click: Any = None) -> None:
        """A spot that answers the pointer. A click gives `click` as its `customdata`."""
        self._targets.append((round(x, 1), round(y, 1), round(diameter), hover, click))

    def label(self, arrows: Sequence[Arrow], ovals: Sequence[Oval], area: Area) -> None:
        """Write on each arrow that has a free spot, the first ones first. All can be hovered."""
        shapes, taken = np.array(ovals), np.zeros((0, 4))
        ink = np.concatenate([np.zeros((0, 2)), *(_dense(each.points) for each in arrows if each.is_strong)])
        for arrow in arrows:
            spot = arrow.points[POINTS // 2]
            for lines in (arrow.label, arrow.label[:1]) if arrow.label else ():
                width = max(text_width(line, self.size) for line in lines) + 4
                half = np.array([width, LINE_HEIGHT * self.size * len(lines)]) / 2
                spots = np.clip(_spots(arrow.points, half, len(lines) > 1), area[:2] + half, area[2:] - half)
                gaps = np.maximum(np.abs(spots[:, None] - shapes[:, :2]) - 0.8 * half, 0) / shapes[:, 2:]
                free = (np.linalg.norm(gaps, axis=2) >= 1).all(axis=1)
                free &= (np.abs(spots[:, None] - taken[:, :2]) >= half + taken[:, 2:]).any(axis=2).all(axis=1)
                if free.any():
                    # A label on a crossing could be that of either arrow.
                    crossed = _near(spots, ink, half) - _near(spots, _dense(arrow.points), half)
                    spot = spots[np.where(free, 3 * crossed + np.arange(len(spots)), np.inf).argmin()]
                    taken = np.vstack([taken, [*spot, *half]])
                    form = "{}" if arrow.colour == style.NEUTRAL else "<b>{}</b>"
                    self.words(
                        spot[0].item(),
                        spot[1].item(),
                        [form.format(style.plain(line)) for line in lines],
                        halo=True,
                    )
                    break
            self.target(spot[0].item(), spot[1].item(), self.size, arrow.hover)

    def spec(self, room: Room, **meta: Any) -> Spec:
        bare = {"visible": False, "fixedrange": True, "constrain": "domain"}
        shapes = [
            {
                "type": "path",
                "path": "".join(paths),
                "fillcolor": fill,
                "fillrule": "nonzero",
                "layer": "below",
            }
            | {"line": {"color": colour, "width": width, "dash": dash}}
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
            looks = {
                "textposition": f"middle {at}",
                "textfont": font,
                "hoverinfo": "skip",
                "cliponaxis": False,
            }
            yield {"type": "scatter", "mode": "text", "x": x, "y": y, "text": text, **looks}
        if self._targets:
            x, y, sizes, hovers, clicks = map(list, zip(*self._targets, strict=True))
            marker = {"size": sizes, "color": style.CLEAR, "line": {"width": 0}}
            answers = {"customdata": clicks, "hovertext": hovers, "hoverinfo": "text"}
            yield {
                "type": "scatter",
                "name": "targets",
                "mode": "markers",
                "x": x,
                "y": y,
                "marker": marker,
                **answers,
            }


def _spots(points: FloatArray, half: FloatArray, is_large: bool) -> FloatArray:
    """Where a label could stand, the best first: on its arrow or, where it would hide that, beside it."""
    middle, way = points[POINTS // 2], points[POINTS // 2 + 1] - points[POINTS // 2 - 1]
    normal = way[::-1] * [1, -1] / max(np.linalg.norm(way), 1e-9)
    normal *= np.sign(normal @ (middle - (points[0] + points[-1]) / 2)) or 1
    beside = middle + np.outer([1, -1], normal) * (np.abs(normal) @ half + 2)
    is_short = np.linalg.norm(points[-1] - points[0]) < 4 * half[0]
    on = points[list(_LABEL_SPOTS)]
    return np.vstack([beside, on] if is_large or is_short else [on, beside])


def _dense(points: FloatArray) -> FloatArray:
    return np.vstack([points, (points[1:] + points[:-1]) / 2])


def _near(spots: FloatArray, points: FloatArray, half: FloatArray) -> FloatArray:
    return (np.abs(spots[:, None] - points) < half + 3).all(axis=2).sum(axis=1)


def _path(points: FloatArray) -> str:
    return "M" + "L".join(f"{x:.1f},{y:.1f}" for x, y in points.tolist())
