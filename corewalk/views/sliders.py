"""What the slider view draws: a slider and a box for each weight."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from corewalk.features import encoder
from corewalk.models import Model, Resolution
from corewalk.models.model import STOP

# With more weights than this, the view has a search and shows those that act first.
SHOWN = 40
# These stay together at the top, so that a class can turn the encoder down.
_ENCODER_WEIGHTS = {each.name for each in encoder.FEATURES}


def slider(
    name: str, value: float, base: float | None = None, help: str = "", reach: float = 10
) -> dict[str, Any]:
    """One row of sliders.js. `base` is the value before the user moved it; the range is at least ±reach."""
    base = value if base is None else base
    reach = max(reach, 5 * math.ceil(abs(base) / 4))
    return {"name": name, "value": value, "base": base, "help": help, "low": -reach, "high": reach}


def weight_sliders(model: Model, base: Model, names: Sequence[str]) -> list[dict[str, Any]]:
    return [
        slider(name, model.weights[name], base.weights.get(name, 0.0), model.features.describe(name))
        for name in names
    ]


def weights_to_show(
    model: Model, resolution: Resolution | None, mention: int | None, changed: Collection[str], search: str
) -> tuple[list[str], str]:
    """The names to show, `stop` first, and a line that says which they are."""
    names = sorted(model.weights, key=lambda name: name != STOP)
    if len(names) <= SHOWN:
        return names, ""
    effect: Mapping[str, float] = (
        {} if resolution is None or mention is None else _effects(resolution, mention)
    )
    words = search.lower().split()
    found = [name for name in names if all(word in name.lower() for word in words)]
    found.sort(
        key=lambda name: (
            name != STOP,
            name not in _ENCODER_WEIGHTS,
            name not in changed,
            -effect.get(name, 0),
        )
    )
    what = f"{len(found)} found" if words else f"{len(names)} weights"
    return found[:SHOWN], f"{what}; first, those that act most on mention {mention}"


def _effects(resolution: Resolution, mention: int) -> dict[str, float]:
    """Each weight's part in the scores of the mention's moves, the likelier moves counting for more."""
    own = np.arange(*resolution.pairs.starts[mention : mention + 2])
    if not len(own):
        # A first name has no moves, and the weights act on those that lead to it.
        own = np.flatnonzero(resolution.pairs.targets == mention)
    moves = resolution.walk.moves[own]
    presence = abs(resolution.pairs.rows(own)).T @ (moves + 0.01 / max(1, len(moves)))
    effects = presence * (np.abs(resolution.model.vector) + 0.01)
    return dict(zip(resolution.pairs.names, effects.tolist(), strict=True))
