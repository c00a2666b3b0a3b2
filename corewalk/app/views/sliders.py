"""What the slider view draws: a slider and a box for each weight or family, and what it does now."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from corewalk.core.walk.slopes import slopes_of_ending
from corewalk.display.words import shorten, with_minus
from corewalk.features.families import FAMILIES, FAMILY_SLIDERS, families_of
from corewalk.features.plain_names import plain_name
from corewalk.models import Model, Resolution
from corewalk.models.model import STOP

CHIEF = 5
# Added to every weight's size when ranking, because a weight at zero can matter once it is moved.
_LEAST_SIZE = 0.5
_MOVES_LOOKED_AT = 400
_MOVES_OFFERED = 5


def slider(name: str, value: float, base: float | None = None, help: str = "") -> dict[str, Any]:
    """One row of sliders.js. `base` is the value before the user moved it. The range is at least ±10."""
    base = value if base is None else base
    reach = max(10, 5 * math.ceil(abs(base) / 4))
    return {"name": name, "value": value, "base": base, "help": help, "low": -reach, "high": reach}


@dataclass(frozen=True)
class Move:
    """The selected move. `parts` has w·f(i,j) for each weight whose feature is not 0 on this move.

    `offered` has the (source, target) of the moves that can be selected, this one included.
    """

    ends: tuple[int, int]
    score: float
    parts: Mapping[str, float]
    offered: Sequence[tuple[int, int]]

    @classmethod
    def of(cls, resolution: Resolution, mention: int, chosen: Sequence[int] = ()) -> "Move | None":
        """The `chosen` move. By default, the mention's likeliest move, or the likeliest into a root."""
        walk, pairs = resolution.walk, resolution.pairs
        leaving, arriving = (
            places[np.argsort(-walk.moves[places], kind="stable")[:_MOVES_OFFERED]].tolist()
            for places in (
                np.arange(*pairs.starts[mention : mention + 2]),
                np.flatnonzero(pairs.targets == mention),
            )
        )
        leads_others = resolution.roots[mention] == mention and resolution.roots.count(mention) > 1
        places = arriving + leaving if leads_others else leaving + arriving
        if not places:
            return None
        place = pairs.find(*chosen) if chosen and chosen[0] < pairs.size else None
        place = places[0] if place is None else place
        ends = {each: (int(pairs.sources[each]), int(pairs.targets[each])) for each in [*places, place]}
        row, weights = pairs.rows(slice(place, place + 1)), resolution.model.vector
        parts = {
            pairs.names[column]: float(value * weights[column])
            for column, value in zip(row.indices, row.data, strict=True)
            if value
        }
        return cls(ends[place], float(walk.scores[place]), parts, list(ends.values()))

    def menu(self, texts: Sequence[str]) -> dict[str, Any]:
        """The data of the menu above the families."""
        options = [
            {"ends": ends, "label": " → ".join(f"{end} {shorten(texts[end], 16)}" for end in ends)}
            for ends in self.offered
        ]
        return {"options": options, "chosen": self.offered.index(self.ends), "score": self.score}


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


def weight_label(model: Model, name: str) -> str:
    """A built-in weight's plain words. A document's own feature keeps the name that it was given."""
    return name if name in model.features.given_weights else plain_name(name)


def weight_sliders(
    model: Model,
    base: Model,
    names: Sequence[str],
    influence: Influence | None,
    texts: Sequence[str],
    move: Move | None = None,
) -> list[dict[str, Any]]:
    """Without an `influence`, as after a refusal, the sliders say nothing of their effects."""
    rows = []
    for name in names:
        share = move.parts.get(name) if move else None
        effect = influence.told(name, model.weights[name], texts) if influence and share is None else ""
        rows.append(
            slider(name, model.weights[name], base.weights.get(name, 0.0), model.features.describe(name))
            | {
                "label": weight_label(model, name),
                "effect": effect,
                "share": share,
                "idle": influence is not None and name not in influence.importance,
            }
        )
    return rows


def family_sliders(
    model: Model, factors: Mapping[str, float], move: Move | None, opened: str, members: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    """A row for each of the model's families. The `opened` one is followed by the rows of its `members`."""
    families = families_of(model.features)
    shares = dict.fromkeys(families.values(), 0.0)
    for name, part in move.parts.items() if move else ():
        shares[families[name]] += part
    rows = []
    for family in filter(shares.__contains__, FAMILIES):
        title, help = FAMILIES[family][:2]
        row = slider(FAMILY_SLIDERS[family], factors.get(family, 1.0), 1.0, help)
        row |= {"low": 0, "high": 3, "step": 0.05, "label": title, "family": family, "open": family == opened}
        rows.append(row | {"share": shares[family] if move else None})
        if family == opened:
            rows += [member | {"member": True} for member in members]
    return rows


def ranked_weights(
    names: Collection[str], influence: Influence | None, changed: Collection[str], move: Move | None = None
) -> list[str]:
    """`stop`, the weights that act on the move by size, the `changed` ones, and the rest by importance."""
    importance, parts = influence.importance if influence else {}, move.parts if move else {}
    return sorted(
        names,
        key=lambda n: (
            n != STOP,
            -abs(parts[n]) if n in parts else 1,
            n not in changed,
            -importance.get(n, -1),
        ),
    )


def found_weights(names: Collection[str], search: str) -> list[str]:
    """The weights that have every word of the search, in their names or in their plain words."""
    words = search.lower().split()
    return [name for name in names if all(word in f"{name} {plain_name(name)}".lower() for word in words)]
