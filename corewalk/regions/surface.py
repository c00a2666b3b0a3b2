"""What lies under a path on the map: the plane, the objective on it, its regions and its maxima."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from corewalk.core.arrays import FloatArray, IntArray
from corewalk.core.exceptions import CorewalkError, unknown_name
from corewalk.core.max_antecedent.maxima import local_maxima
from corewalk.core.max_antecedent.slices import Cell, Slice
from corewalk.display.words import shorten
from corewalk.regions.history import History

_MOST_CELLS = 120
_HOVER_LINES = 12


@dataclass(frozen=True, eq=False)
class Plane:
    """The weights `origin + (x, y) @ axes`. `kind` is "whole" if the model has at most two weights."""

    kind: str
    origin: FloatArray
    axes: FloatArray
    titles: tuple[str, str]

    @classmethod
    def of_weights(cls, names: Sequence[str], chosen: Sequence[str], held: FloatArray) -> "Plane":
        if isinstance(chosen, str) or len(set(chosen)) != len(chosen) or len(chosen) != min(2, len(names)):
            raise CorewalkError(f"a plane needs the names of two different weights, not {chosen!r}")
        axes = np.zeros((2, len(names)))
        for axis, name in zip(axes, chosen, strict=False):
            if name not in names:
                raise unknown_name("weight", name, names)
            axis[names.index(name)] = 1
        titles = chosen[0], chosen[1] if len(chosen) > 1 else "(there is no second weight)"
        return cls("whole" if len(names) <= 2 else "slice", held * (1 - axes.sum(axis=0)), axes, titles)

    @classmethod
    def of_paths(cls, names: Sequence[str], paths: Sequence[FloatArray], end: FloatArray) -> "Plane":
        """The plane through `end` that lies closest to the paths. Steps are weighted by their length."""
        rows = [np.zeros((2, len(names)))]
        for path in paths:
            lengths = np.linalg.norm(np.diff(path, axis=0, prepend=path[:1], append=path[-1:]), axis=1)
            rows.append((path - end) * np.sqrt(lengths[1:] + lengths[:-1])[:, None])
        axes = np.linalg.svd(np.vstack(rows), full_matrices=False)[2][:2]
        axes *= np.where(axes @ (end - paths[0][0]) < 0, -1, 1)[:, None]
        first, second = (_mostly(axis, names) for axis in axes)
        return cls("projection", end - (axes @ end) @ axes, axes, (first, second))

    def project(self, weights: FloatArray) -> FloatArray:
        return (weights - self.origin) @ self.axes.T

    def weights_at(self, x: float, y: float) -> FloatArray:
        return self.origin + np.array([x, y]) @ self.axes


def _mostly(axis: FloatArray, names: Sequence[str]) -> str:
    largest = np.argsort(-np.abs(axis))[:2]
    terms = (f"{'−' if axis[k] < 0 else '+'} {abs(axis[k]):.1f} {shorten(names[k], 18)}" for k in largest)
    return " ".join(terms).removeprefix("+ ") + " …"


@dataclass(frozen=True)
class Maximum:
    """`kind` is "global maximum", "local maximum" or "maximum of this slice"."""

    x: float
    y: float
    value: float
    kind: str


@dataclass(frozen=True, eq=False)
class Patch:
    """A region's polygon, with its antecedents in words. `region` is its number, if a run was there."""

    corners: FloatArray
    lines: list[str]
    region: int | None


@dataclass(frozen=True, eq=False)
class Surface:
    """`values` has a row for each of `ys`. Unless `complete`, `patches` has only regions near the paths."""

    plane: Plane
    xs: FloatArray
    ys: FloatArray
    values: FloatArray
    patches: list[Patch]
    complete: bool
    maxima: list[Maximum]
    starts: FloatArray

    @classmethod
    def under(cls, histories: Sequence[History], chosen: Sequence[str] | None = None) -> "Surface":
        """The surface under these runs of one problem. The plane passes through the first run's end."""
        shown = histories[0]
        landscape, names = shown.landscape, shown.fit.names
        paths = [path_of(history) for history in histories]
        end = shown.fit.search.runs[shown.run].weights
        if chosen is None and len(names) > 2:
            plane = Plane.of_paths(names, paths, end)
        else:
            plane = Plane.of_weights(names, names if chosen is None else chosen, end)
        # Each value and each polygon costs a pass over all candidates.
        passes = 4e7 / max(int(landscape.partition.starts[-1]), 1)
        most_cells = int(np.clip(passes / 15, 8, _MOST_CELLS))
        maxima = _true_maxima(histories, plane, most_cells)
        points = plane.project(np.vstack(paths))
        low, high = _box(points, [(m.x, m.y) for m in maxima], plane.kind == "whole")
        cut = Slice(landscape, plane.origin, plane.axes, low, high)
        if plane.kind != "whole" and not maxima and passes > 500:
            # Widen the view to the nearest maximum, unless the path would shrink to nothing.
            peak = cut.climb(plane.project(end))
            if (np.abs(peak - plane.project(end)) < 3 * (high - low)).all():
                low, high = _box(np.vstack([points, peak]), [], False)
                cut = replace(cut, low=low, high=high)
        xs, ys, values = cut.grid(int(np.clip(np.sqrt(passes), 10, 56)))
        if plane.kind != "whole":
            for peak in cut.maxima(xs, ys, values, 4 if passes > 500 else 1):
                if all((np.abs(peak - (m.x, m.y)) > (high - low) / 50).any() for m in maxima):
                    maxima.append(Maximum(peak[0], peak[1], cut.value(peak), "maximum of this slice"))
        cells, complete = cut.cells(_along(points[: len(paths[0])], most_cells // 2), most_cells)
        numbers = _region_numbers(histories) if plane.kind == "whole" else {}
        lines = _antecedents(shown, cells)
        patches = [
            Patch(cell.corners, words, numbers.get(landscape.key(cell.winners)))
            for cell, words in zip(cells, lines, strict=True)
        ]
        return cls(
            plane,
            xs,
            ys,
            values,
            patches,
            complete,
            maxima,
            plane.project(np.array([path[0] for path in paths])),
        )


def path_of(history: History) -> FloatArray:
    """The weights at each step, (steps, features)."""
    path = [history.weights(0)]
    for step in history.trace[1:]:
        path.append(path[-1] if step.weights is None else step.weights)
    return np.array(path)


def _true_maxima(histories: Sequence[History], plane: Plane, most_regions: int) -> list[Maximum]:
    """The true maxima that lie in the plane: all if regions are few, or else the maxima that runs reached."""
    runs = [(history.fit.options.optimizer, history.fit.search.runs[history.run]) for history in histories]
    reached = [
        (name == "enumerate", run.weights, run.objective)
        for name, run in runs
        if run.stop_reason == "converged"
    ]
    peaks = local_maxima(histories[0].landscape, most_regions) if plane.kind == "whole" else None
    found = sorted(reached, key=lambda each: not each[0]) + [(False, p.weights, p.value) for p in peaks or ()]
    maxima: list[Maximum] = []
    for is_global, weights, value in found:
        x, y = plane.project(weights)
        near = 1e-3 * float(np.linalg.norm(weights)) + 1e-12
        in_plane = np.linalg.norm(plane.weights_at(x, y) - weights) <= near
        if in_plane and all(np.hypot(x - other.x, y - other.y) > near for other in maxima):
            maxima.append(Maximum(x, y, value, "global maximum" if is_global else "local maximum"))
    return maxima


def _box(
    points: FloatArray, maxima: list[tuple[float, float]], has_tip: bool
) -> tuple[FloatArray, FloatArray]:
    """The view's corners. They depend on the maxima and the origin, so a new start in view moves nothing."""
    fixed = np.array([*maxima, (0, 0)]) if has_tip and maxima else points
    low, high = fixed.min(axis=0), fixed.max(axis=0)
    size = np.maximum(high - low, 0.4 * (high - low).max() or 1)
    half = (0.65 if fixed is points else 0.85) * size
    low, high = (low + high) / 2 - half, (low + high) / 2 + half
    if fixed is not points:
        low = np.minimum(low, -0.85 * size)
    least, most = points.min(axis=0), points.max(axis=0)
    margin = 0.06 * (np.maximum(high, most) - np.minimum(low, least))
    return np.where(least < low, least - margin, low), np.where(most > high, most + margin, high)


def _along(path: FloatArray, count: int) -> FloatArray:
    """Points evenly spaced along a path, from its end back."""
    travelled = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))])
    wanted = np.linspace(travelled[-1], 0, count)
    return np.column_stack([np.interp(wanted, travelled, coordinate) for coordinate in path.T])


def _region_numbers(histories: Sequence[History]) -> dict[int, int | None]:
    """Each visited region's number by its key. Empty for several fits, as each has its own numbers."""
    if len({history.fit for history in histories}) > 1:
        return {}
    visits = {
        step.region: (history, place) for history in histories for place, step in enumerate(history.trace)
    }
    key = histories[0].landscape.key
    return {key(history.winners(place)): region for region, (history, place) in list(visits.items())[-500:]}


def _antecedents(history: History, cells: list[Cell]) -> list[list[str]]:
    """For each cell, the best antecedents that vary on the map. Differences from cell 0 are preferred."""
    landscape = history.landscape
    varying: IntArray = np.flatnonzero(np.any([cell.winners != cells[0].winners for cell in cells], axis=0))
    if not len(varying):
        varying = np.flatnonzero(landscape.partition.counts > 1)
    described = []
    for cell in cells:
        usual = cell.winners[varying] == cells[0].winners[varying]
        listed = np.sort(varying[np.lexsort((~landscape.is_own[varying], usual))[:_HOVER_LINES]])
        lines = []
        for contest in listed:
            document, j = landscape.documents[contest], landscape.antecedents[cell.winners[contest]]
            link = f"{history.quote(document, landscape.mentions[contest])} → {history.quote(document, j)}"
            lines.append(link if landscape.is_own[contest] else f"{link}, a rival")
        hidden = len(varying) - len(lines)
        described.append([*lines, f"and {hidden:,} more"] if hidden else lines)
    return described
