"""The curve of every possible arrow between a diagram's vertices. Moving a weight never changes a curve."""

from functools import lru_cache

import numpy as np

from corewalk.core.arrays import FloatArray, IntArray
from corewalk.figures.states.ring import Area, Oval

POINTS = 13
# How far a curve's control point may lie to its left, as a fraction of its length. Preferred bends first.
_BENDS = np.array([0.14, 0.3, -0.14, 0.48, -0.32, 0.7, -0.52, -0.74])
_FINE = np.linspace(0, 1, 41)
_GAP = 2


@lru_cache(maxsize=512)
def routes(ovals: tuple[Oval, ...], area: Area, size: float) -> FloatArray:
    """(sources, targets, POINTS, 2): from each oval's rim to each one's, with a loop on the diagonal.

    `size` is the font size. It matters because an arrow must be long enough for its label.
    """
    shapes = np.array(ovals)
    centres, radii, count = shapes[:, :2], shapes[:, 2:], len(shapes)
    start, end = centres[:, None, None], centres[None, :, None]
    chord = end - start
    length = np.maximum(np.linalg.norm(chord, axis=-1, keepdims=True), 1)
    controls = (start + end) / 2 + _BENDS[:, None] * chord[..., ::-1] * [1, -1] * np.maximum(
        1, 12 * size / length
    )

    def curves(controls: FloatArray, along: FloatArray) -> FloatArray:
        shares = (1 - along) ** 2, 2 * along * (1 - along), along**2
        corners = start, controls, end
        # An axis at a time, as NumPy is slow over a last axis of two.
        x, y = (sum(a * b[..., axis, None] for a, b in zip(shares, corners, strict=True)) for axis in (0, 1))
        return np.moveaxis(np.array([x, y]), 0, -1)

    fine = curves(controls, _FINE)
    own = _depth(fine, centres[:, None, None, None], radii[:, None, None, None] + _GAP / 2)
    other = _depth(fine, centres[None, :, None, None], radii[None, :, None, None] + _GAP)
    leaves, arrives = _rim(own), 1 - _rim(other[..., ::-1])
    along = leaves[..., None] + np.maximum(arrives - leaves, 0.02)[..., None] * np.linspace(0, 1, POINTS)
    options = curves(controls, along)

    is_end = np.eye(count, dtype=bool)[:, :, None] | np.eye(count, dtype=bool)[:, None]
    through = (_points_within(options, centres, radii + 6) * ~is_end[..., None]).sum(axis=0)
    visible = np.linalg.norm(np.diff(options, axis=-2), axis=-1).sum(axis=-1)
    costs = 20.0 * (through + _outside(options, area))
    costs += np.arange(len(_BENDS)) + np.maximum(0, 4.5 - visible / size) * 4
    # The two arrows between a pair lie on top of each other where their bends are opposite.
    clash = 60.0 * (np.abs(_BENDS[:, None] + _BENDS) < 0.15)
    both = costs[..., :, None] + costs.transpose(1, 0, 2)[..., None, :] + clash
    there, back = np.divmod(both.reshape(count, count, -1).argmin(axis=-1), len(_BENDS))
    chosen = np.where(np.tri(count, dtype=bool), there, back.T)
    found = np.take_along_axis(options, chosen[..., None, None, None], axis=2)[:, :, 0]
    found[np.arange(count), np.arange(count)] = _loops(centres, radii, area, size)
    return np.ascontiguousarray(found.round(1))


def _depth(points: FloatArray, centres: FloatArray, radii: FloatArray) -> FloatArray:
    """The distance from an oval's centre, in radii. It is below 1 inside the oval."""
    across, up = ((points[..., axis] - centres[..., axis]) / radii[..., axis] for axis in (0, 1))
    return np.sqrt(across * across + up * up)


def _points_within(curves: FloatArray, centres: FloatArray, radii: FloatArray) -> IntArray:
    """How many points of each curve lie in each oval. Ovals come first, as a long last axis is faster."""
    depths = _depth(np.asfortranarray(curves.reshape(-1, 2)), centres[:, None], radii[:, None])
    return (depths < 1).reshape(len(centres), *curves.shape[:-1]).sum(axis=-1)


def _rim(depths: FloatArray) -> FloatArray:
    """How far along `_FINE` a curve first leaves the oval in which it begins."""
    after = np.maximum((depths >= 1).argmax(axis=-1), 1)[..., None]
    inner, outer = (np.take_along_axis(depths, after - back, axis=-1)[..., 0] for back in (1, 0))
    return (after[..., 0] - 1 + np.clip((1 - inner) / np.maximum(outer - inner, 1e-9), 0, 1)) * _FINE[1]


def _outside(points: FloatArray, area: Area) -> FloatArray:
    return ((points < area[:2]) | (points > area[2:])).any(axis=-1).sum(axis=-1)


def _loops(centres: FloatArray, radii: FloatArray, area: Area, size: float) -> FloatArray:
    """For each oval, the loop that points most nearly outwards, stays in the area and touches no other."""
    outwards = np.arctan2(*(centres - centres.mean(axis=0)).T[::-1])
    turns = np.array([0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6]) * np.pi / 6
    t = np.linspace(0, 1, POINTS)
    angles = (outwards[:, None] + turns)[..., None] - 0.36 * (
        np.cos(np.pi * t) + 0.45 * np.sin(2 * np.pi * t)
    )
    reach = radii[:, None, None] + _GAP + 1.7 * size * np.sin(np.pi * t)[:, None] ** 0.9
    options = centres[:, None, None] + reach * np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    is_other = ~np.eye(len(centres), dtype=bool)
    through = (_points_within(options, centres, radii + size) * is_other[..., None]).sum(axis=0)
    # A loop's label is at its tip, so leave room for the label.
    inner = Area(area.left + size, area.top + size / 2, area.right - size, area.bottom - size / 2)
    costs = 20 * (through + _outside(options, inner)) + np.arange(len(turns))
    return options[np.arange(len(centres)), costs.argmin(axis=1)]
