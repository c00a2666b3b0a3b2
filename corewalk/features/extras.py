"""What can be added to a built-in set: a user's features, a table's attributes, and conjunctions."""

import functools
import math
import operator
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from corewalk.core.exceptions import CorewalkError, unknown_name
from corewalk.features.encoding import AND, Column, value_of
from corewalk.features.feature import Feature
from corewalk.features.one_pair import in_either_style
from corewalk.features.sides import Array, Side
from corewalk.formats.stored.schemas import StoredExtra


@dataclass(frozen=True)
class Attribute:
    """Agreement in one column of a mention table."""

    column: str
    name: str


@dataclass(frozen=True)
class Conjunction:
    """The product of the features with these names."""

    parts: tuple[str, ...]

    @property
    def name(self) -> str:
        return AND.join(self.parts)


Extra = Feature | Attribute | Conjunction


def look_up(name: str, columns: Mapping[str, Column]) -> Column:
    if name not in columns:
        raise unknown_name("feature", name, columns)
    return columns[name]


def as_feature(extra: Extra, columns: Mapping[str, Column]) -> Feature:
    if isinstance(extra, Feature):
        return in_either_style(extra)
    if isinstance(extra, Attribute):
        column = extra.column

        def agree(i: Side, j: Side) -> Array:
            cells = i.whole.as_words(i.whole.document.attributes.get(column, [""] * i.whole.size))
            return (cells.take(i.mentions) == cells.take(j.mentions)) & (cells.take(i.mentions) != "")

        return Feature(extra.name, f"Both mentions have the same value in the column {column!r}.", agree)
    parts = [part for name in extra.parts for part in look_up(name, columns)]
    scale = math.prod(value_of(columns[name]) for name in extra.parts)

    def product(i: Side, j: Side) -> Array:
        factors = [each(i, j) if level is None else each(i, j) == level for each, level in parts]
        # Floats, because a product of small integers can overflow.
        values = functools.reduce(operator.mul, (f if f.dtype == bool else f.astype(float) for f in factors))
        return values if scale == 1 else scale * values

    return Feature(extra.name, f"The product of {' and '.join(extra.parts)}.", product)


def extra_to_json(extra: Extra) -> dict[str, Any]:
    if isinstance(extra, Attribute):
        return {"attribute": extra.column, "name": extra.name}
    return {"own": extra.name} if isinstance(extra, Feature) else {"conjunction": list(extra.parts)}


def restored_extra(stored: StoredExtra, own: Mapping[str, Feature]) -> Extra:
    if stored.attribute is not None:
        return Attribute(stored.attribute, stored.name)
    if stored.conjunction is not None:
        return Conjunction(stored.conjunction)
    if stored.own is None or stored.own not in own:
        raise CorewalkError(
            f"the model needs the feature {stored.own!r}, which is not built in; "
            "hand it in with load_model(path, features=[...])"
        )
    return own[stored.own]
