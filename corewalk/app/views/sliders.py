"""What the slider view draws: a slider and a box for each weight, and what the weight does now."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from corewalk.core.walk.slopes import slopes_of_ending
from corewalk.display.words import shorten, with_minus
from corewalk.features import encoder
from corewalk.features.plain_names import plain_name
from corewalk.models import Model, Resolution
from corewalk.models.model import STOP

CHIEF = 5
# With more weights than this, the full list has a search.
SHOWN = 40
# These stay together at the top of the full list, so that a class can turn the encoder down.
_ENCODER_WEIGHTS = {each.name for each in encoder.FEATURES}
# Added to every weight's size when ranking, because a weight at zero can matter once it is moved.
_LEAST_SIZE = 0.5
_MOVES_LOOKED_AT = 400


def slider(name: str, value: float, base: float | None = None, help: str = "") -> dict[str, Any]:
    """One row of sliders.js. `base` is the value before the user moved it. The range is at least ±10."""
    base = value if base is None else base
    reach = max(10, 5 * math.ceil(abs(base) / 4))
    return {"name": name, "value": value, "base": base, "help": help, "low": -reach, "high": reach}


@dataclass(frozen=True)
class Influence:
    """How the weights bear on one mention's root.

    Attributes:
        importance: for each weight that affects the text, its size times the derivative of the mention's
            chance of ending at its root. If the mention is a root, the derivative is summed over its
            cluster's walks, and if it is a singleton, over all walks.
        moves: for each weight that affects these walks, the move (i, j) that it affects most, and f(i,j).
    """

    importance: Mapping[str, float]
    moves: Mapping[str, tuple[int, int, float]]

    @classmethod
    def on(cls, resolution: Resolution, mention: int) -> "Influence":
        pairs, root = resolution.pairs, resolution.roots[mention]
        starts = 1.0 * (np.arange(pairs.size) == mention)
        if root == mention:
            is_member = np.array(resolution.roots) == root
            starts = 1.0 * (is_member | (is_member.sum() == 1))
        grad_score, grad_stop = slopes_of_ending(resolution.walk, starts, root)
        sizes = np.abs(pairs.gradient(grad_score)) * (np.abs(resolution.model.vector) + _LEAST_SIZE)
        importance = {pairs.names[k]: float(sizes[k]) for k in np.flatnonzero(pairs.present)}
        importance[STOP] = abs(grad_stop) * (abs(resolution.model.stop) + _LEAST_SIZE)

        pulls, most = np.abs(grad_score), min(_MOVES_LOOKED_AT, len(grad_score))
        chief = np.argpartition(-pulls, most - 1)[:most] if most else np.zeros(0, dtype=int)
        values = pairs.rows(chief[pulls[chief] > 0]).tocoo()
        places = chief[pulls[chief] > 0][values.row]
        moves = {
            pairs.names[values.col[k]]: (
                int(pairs.sources[places[k]]),
                int(pairs.targets[places[k]]),
                float(values.data[k]),
            )
            for k in np.argsort(pulls[places] * np.abs(values.data)).tolist()
            if values.data[k]
        }
        return cls(importance, moves)

    def told(self, name: str, value: float, texts: Sequence[str]) -> str:
        """The weight's current effect, in a few words."""
        if name == STOP:
            return "is the score that links must beat"
        if name not in self.importance:
            return "has no effect on this text"
        if name not in self.moves:
            return "affects other mentions"
        source, target, feature = self.moves[name]
        ends = " → ".join(shorten(texts[end], 16) for end in (source, target))
        return f"adds {with_minus(value * feature, '.2f')} to {ends}"


def weight_sliders(
    model: Model, base: Model, names: Sequence[str], influence: Influence | None, texts: Sequence[str]
) -> list[dict[str, Any]]:
    """Without an `influence`, as after a refusal, the sliders say nothing of their effects."""
    return [
        slider(name, model.weights[name], base.weights.get(name, 0.0), model.features.describe(name))
        | {
            "label": name if name in model.features.given_weights else plain_name(name),
            "effect": influence.told(name, model.weights[name], texts) if influence else "",
            "idle": influence is not None and name not in influence.importance,
        }
        for name in names
    ]


def weights_to_show(
    model: Model, influence: Influence | None, changed: Collection[str], search: str | None
) -> list[str]:
    """`stop` and the few weights that matter most. With a `search`, even an empty one, the full list."""
    importance = influence.importance if influence else dict.fromkeys(changed, 1.0)
    ranked = sorted(model.weights, key=lambda name: (name != STOP, -importance.get(name, -1)))
    if search is None:
        return ranked[:CHIEF]
    words = search.lower().split() if len(ranked) > SHOWN else []
    if words:
        ranked = [n for n in ranked if all(word in f"{n} {plain_name(n)}".lower() for word in words)]
    return sorted(ranked, key=lambda name: (name != STOP, name not in _ENCODER_WEIGHTS, name not in changed))[
        :SHOWN
    ]
