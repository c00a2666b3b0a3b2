"""A magnified inset for the crossings that crowd round a run's start.

All regions meet at w = 0. So a run that starts near 0, as it does by default, makes most of its crossings
within a few pixels of the map.
"""

from collections.abc import Sequence

import numpy as np

from corewalk.core.arrays import FloatArray
from corewalk.figures import style
from corewalk.figures.regions.marks import ON_THE_INSET
from corewalk.figures.style import Spec
from corewalk.regions.surface import Surface

_FEWEST_CROSSINGS = 3
# Lengths, as shares of the map's sides.
_CROWDED, _SIDE, _MARGIN = 0.05, 0.42, 0.02


def with_inset(
    spec: Spec, surface: Surface, points: FloatArray, crossings: Sequence[int], traces: Sequence[Spec]
) -> Spec:
    """The map, with the `traces` again in an inset if it needs one. `crossings` are steps of `points`."""
    corner, size = (
        np.array([surface.xs[0], surface.ys[0]]),
        np.array([np.ptp(surface.xs), np.ptp(surface.ys)]),
    )
    is_near = (np.abs(points - points[0]) < _CROWDED * size).all(axis=1)
    crowded = [step for step in crossings if is_near[: step + 1].all()]
    if len(crowded) < _FEWEST_CROSSINGS:
        return spec
    shown = points[[0, *crowded]]
    share = 1.3 * float((np.ptp(shown, axis=0) / size).max())
    if share < 1e-9:
        return spec
    middle = (shown.min(axis=0) + shown.max(axis=0)) / 2
    ranges = np.column_stack([middle - share * size / 2, middle + share * size / 2]).tolist()
    to_keep_clear = np.vstack([_sampled(points), *((each.x, each.y) for each in surface.maxima)])
    left, bottom = _emptiest_corner((to_keep_clear - corner) / size)
    frame: Spec = {"showticklabels": False, "showgrid": False, "zeroline": False, "fixedrange": True}
    frame |= {"showline": True, "mirror": True, "linecolor": style.NEUTRAL}
    caption = {
        "text": f"The start, ×{_SIDE / share:,.0f}:<br>{len(crowded):,} crossings",
        **{"xref": "x3 domain", "yref": "y3 domain", "x": 0, "y": 1, "xanchor": "left", "yanchor": "top"},
        **{"align": "left", "showarrow": False, "font": {"color": "#222", "size": 12}},
    }
    layout = spec["layout"] | {
        "xaxis3": frame | {"domain": [left, left + _SIDE], "range": ranges[0], "anchor": "y3"},
        "yaxis3": frame | {"domain": [bottom, bottom + _SIDE], "range": ranges[1], "anchor": "x3"},
        "annotations": [caption],
    }
    return {
        "data": [*spec["data"], _backing(ranges), *(each | ON_THE_INSET for each in traces)],
        "layout": layout,
    }


def _backing(ranges: Sequence[Sequence[float]]) -> Spec:
    """It hides the map below the inset."""
    (left, right), (bottom, top) = ranges
    outline = {"x": [left, right, right, left], "y": [bottom, bottom, top, top]}
    looks = {
        "mode": "none",
        "fill": "toself",
        "fillcolor": "#e4e6ea",
        "hoverinfo": "skip",
        "showlegend": False,
    }
    return {"type": "scatter", **outline, **looks, **ON_THE_INSET}


def _sampled(points: FloatArray) -> FloatArray:
    """Points all along the path, since one long step can cross a corner."""
    return np.vstack([points[:-1] + share * np.diff(points, axis=0) for share in np.linspace(0, 1, 9)])


def _emptiest_corner(points: FloatArray) -> tuple[float, float]:
    """The inset's left and bottom, as far as can be from these points. All are shares of the map's sides."""
    ends = _MARGIN, 1 - _MARGIN - _SIDE
    corners = [(left, bottom) for left in ends for bottom in ends]
    return max(corners, key=lambda each: np.abs(points - np.add(each, _SIDE / 2)).max(axis=1).min())
