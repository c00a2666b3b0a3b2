"""The objective over a plane of weights, with its regions, its maxima and the paths of a fit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from corewalk.core.arrays import FloatArray
from corewalk.figures import style
from corewalk.figures.regions.inset import with_inset
from corewalk.figures.regions.marks import EVENTS, LEGEND, Cursor, Point, coordinates, number, run_colour
from corewalk.figures.style import Spec
from corewalk.models import Fit
from corewalk.regions.history import History
from corewalk.regions.surface import Surface, path_of

_LEVELS = 12
_MOST_MARKERS = 300
_MOST_LARGE_MARKERS = 60
_TITLES = {
    "whole": "The objective and its regions",
    "slice": "A slice through the end; the path is projected",
    "projection": "A projection: the plane that best shows the path",
}
_STARS = {
    "global maximum": ("star", 26),
    "local maximum": ("star", 19),
    "maximum of this slice": ("star-open", 19),
}


@dataclass(frozen=True, eq=False)
class RegionMap:
    surface: Surface
    history: History
    others: list[History]
    points: FloatArray

    @classmethod
    def of(cls, history: History, plane: Sequence[str] | None = None) -> "RegionMap":
        runs = range(len(history.fit.search.runs))
        others = [History(history.fit, run) for run in runs if run != history.run]
        surface = Surface.under([history, *others], plane)
        return cls(surface, history, others, surface.plane.project(path_of(history)))

    def cursor(self, step: int) -> Cursor:
        region = self.history.trace[step].region
        outline = next(
            (patch.corners for patch in self.surface.patches if patch.region == region), np.zeros((0, 2))
        )
        way = _points(self.points[max(step - 1, 0) : step + 1])
        return Cursor(way[-1], way, _points(outline))

    def spec(self) -> Spec:
        spec = surface_spec(self.surface)
        for history in self.others:
            colour = run_colour(history.run, self.history.run)
            spec["data"] += path_traces(self.surface, history, colour, f"run {history.run}", detailed=False)
        path = path_traces(
            self.surface, self.history, style.SELECTED, f"run {self.history.run}", detailed=True
        )
        # Only a map of all the weights has the boundaries that the path really crosses.
        boundaries = _polygons(self.surface) if self.surface.plane.kind == "whole" else []
        spec["data"] += [*path, *maxima_traces(self.surface)]
        crossings = [step for step in range(len(self.points)) if self.history.event(step) == "cross"]
        if len(crossings) > _MOST_MARKERS:
            return spec
        return with_inset(spec, self.surface, self.points, crossings, [*boundaries, *path])


def _points(array: FloatArray) -> tuple[Point, ...]:
    return tuple((x, y) for x, y in array.tolist())


def surface_spec(surface: Surface) -> Spec:
    """The shading, the boundaries and the axes."""
    title = _TITLES[surface.plane.kind]
    if not surface.complete:
        title += f"<br>Too many regions: {len(surface.patches)} near the path are drawn"
    across, up = (
        style.axis(
            style.plain(name, 56), range=[float(ticks[0]), float(ticks[-1])], showgrid=False, zeroline=False
        )
        for name, ticks in zip(surface.plane.titles, (surface.xs, surface.ys), strict=True)
    )
    layout = style.layout(title, xaxis=across, yaxis=up, showlegend=True, legend=LEGEND)
    layout["hoverdistance"] = 8
    layout["uirevision"] = str((across, up))
    layout["margin"]["t"] += 0 if surface.complete else 20
    return {"data": [_shading(surface), *_polygons(surface), _numbers(surface)], "layout": layout}


def _polygons(surface: Surface) -> list[Spec]:
    width = 1.5 if len(surface.patches) <= 40 else 0.7
    return [
        style.line_trace(
            **coordinates(_points(np.vstack([patch.corners, patch.corners[:1]]))),
            line={"color": style.NEUTRAL, "width": width},
            fill="toself",
            fillcolor=style.CLEAR,
            hoveron="fills",
            hoverinfo="text",
            text="<br>".join(
                [
                    f"<b>{'Best antecedents here' if patch.region is None else f'Region {patch.region}'}</b>",
                    *map(style.plain, patch.lines or ["No mention has a choice of antecedent."]),
                ]
            ),
            showlegend=False,
        )
        for patch in surface.patches
    ]


def _shading(surface: Surface) -> Spec:
    """Contour bands that get narrower near the top. Equal bands would put all the peaks in one band."""
    top = float(surface.values.max())
    depth = float(np.ptp(surface.values)) or 1.0
    softness = max(top - float(np.quantile(surface.values, 0.8)), 1e-6 * depth)
    span = np.log1p(depth / softness)
    heights = 1 - np.log1p((top - surface.values) / softness) / span
    ticks = np.linspace(0, 1, 5)
    labels = [number(top - softness * np.expm1((1 - tick) * span), 3) for tick in ticks]
    return {
        "type": "contour",
        "x": surface.xs.tolist(),
        "y": surface.ys.tolist(),
        "z": heights.round(4).tolist(),
        "contours": {"start": 1 / _LEVELS, "end": 1 - 0.5 / _LEVELS, "size": 1 / _LEVELS, "showlines": False},
        "colorscale": [[0, "#5b6678"], [0.55, "#b9b4a4"], [1, "#ffd98a"]],
        "opacity": 0.55,
        "colorbar": {
            "thickness": 10,
            "outlinewidth": 0,
            "xpad": 4,
            "tickvals": (0.04 + 0.92 * ticks).tolist(),
            "ticktext": labels,
        },
        "hoverinfo": "skip",
    }


def _numbers(surface: Surface) -> Spec:
    """Each visited region's number, towards the wide end of its polygon, and clear of the marks."""
    size = np.array([np.ptp(surface.xs), np.ptp(surface.ys)])
    marked = np.vstack([surface.starts, *((each.x, each.y) for each in surface.maxima)])
    places, texts = [], []
    for patch in surface.patches:
        x, y = (patch.corners / size).T
        if patch.region is not None and abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 > 0.006:
            outer = patch.corners[np.hypot(x, y) > 1e-9]
            spots = np.outer([0.9, 0.74, 0.58], outer.mean(axis=0))
            room = np.linalg.norm((spots[:, None] - marked) / size, axis=2).min(axis=1)
            places.append(spots[np.minimum(room, 0.09).argmax()])
            texts.append(f"<b>R{patch.region}</b>")
    x, y = np.reshape(places, (-1, 2)).T
    return style.text_trace(x.tolist(), y.tolist(), texts, cliponaxis=False, showlegend=False)


def path_traces(surface: Surface, history: History, colour: str, name: str, *, detailed: bool) -> list[Spec]:
    """A run's path, which starts at an open circle. Jumps are dotted. `detailed` marks each event."""
    points = _points(surface.plane.project(path_of(history)))
    events = [history.event(step) for step in range(len(points))]
    base = {"type": "scatter", "showlegend": False, "legendgroup": name}
    traces = []
    # The order in which `enumerate` visits the regions means nothing, so its maxima are not joined.
    for is_jump in (False, True) if history.fit.options.optimizer != "enumerate" else ():
        line: list[Point | None] = []
        for step in range(1, len(points)):
            if (events[step] == "jump") == is_jump:
                line += (
                    [points[step]]
                    if line and line[-1] is points[step - 1]
                    else [None, *points[step - 1 : step + 1]]
                )
        looks = {"color": colour, "width": 4 if detailed else 2.5, "dash": "dot" if is_jump else "solid"}
        traces.append({**base, "mode": "lines", **coordinates(line), "line": looks, "hoverinfo": "skip"})
    marked = [("start", "circle-open", colour, [0])]
    for event, (label, symbol, own_colour) in EVENTS.items() if detailed else ():
        steps = [step for step, each in enumerate(events) if each == event]
        if 0 < len(steps) <= _MOST_MARKERS:
            marked.append((label, symbol, own_colour, steps))
    for label, symbol, own_colour, steps in marked:
        traces.append(
            {
                **base,
                "mode": "markers",
                **coordinates([points[step] for step in steps]),
                "marker": {
                    "symbol": symbol,
                    "color": own_colour,
                    "size": 14 if label == "start" else 10 if len(steps) <= _MOST_LARGE_MARKERS else 7,
                    # A pale edge keeps overlapping markers apart.
                    "line": {"width": 3} if "open" in symbol else {"width": 0.7, "color": "#fff"},
                },
                "hovertext": [
                    f"{name}, step {step}: {label}<br>{number(history.trace[step].objective, 8)}"
                    for step in steps
                ],
                "hoverinfo": "text",
            }
        )
    return traces


def maxima_traces(surface: Surface) -> list[Spec]:
    traces = []
    for kind, (symbol, size) in _STARS.items():
        prefix = "<b>global</b> " if kind == "global maximum" else ""
        if maxima := [maximum for maximum in surface.maxima if maximum.kind == kind]:
            traces.append(
                style.marker_trace(
                    mode="markers+text",
                    name=kind,
                    **coordinates([(maximum.x, maximum.y) for maximum in maxima]),
                    text=[prefix + number(maximum.value) for maximum in maxima],
                    textposition="top center",
                    # On a low map the highest peak's label stands above the edge.
                    cliponaxis=False,
                    marker={
                        "symbol": symbol,
                        "size": size,
                        "color": style.REWARD,
                        "line": {"color": "#5a3e00", "width": 1.5},
                    },
                    hovertext=[f"{kind}: {number(maximum.value, 9)}" for maximum in maxima],
                    hoverinfo="text",
                )
            )
    return traces


def region_map(
    fit: Fit, *, step: int | None = None, run: int | None = None, plane: Sequence[str] | None = None
) -> go.Figure:
    """The objective over a plane, with exact region boundaries, the maxima and every restart's path.

    Args:
        fit: a fit of the max-antecedent model.
        step: a step of the run to mark.
        run: the number of the restart to highlight. By default, the best.
        plane: the names of the two weights to plot. The other weights are held where the run ended. By
            default, a model of more than two weights is projected on the plane that best shows the path.

    >>> from corewalk.regions.example import example_fit
    >>> region_map(example_fit(), step=2).layout.xaxis.title.text
    'nearness'
    """
    history = History.of(fit, run)
    marked = None if step is None else history.step_number(step)
    picture = RegionMap.of(history, plane)
    return style.figure(picture.spec() if marked is None else picture.cursor(marked).drawn_on(picture.spec()))
