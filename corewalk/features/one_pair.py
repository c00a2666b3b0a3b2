"""Running a user's feature that is written for one pair of mentions, in plain Python.

Every feature is first given arrays of many pairs, which is far quicker. Plain Python fails on those, or gives
a single value, and the function is then called once for each pair.
"""

import dis
from collections.abc import Callable, Container
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from corewalk.core.exceptions import CorewalkError
from corewalk.display.words import shorten
from corewalk.features.feature import Feature
from corewalk.features.sides import Array, Side, Text, Words, once


class Word(str):
    """A string that also has the method of `Words`, so that the two styles can be mixed."""

    def isin(self, words: Container[str]) -> bool:
        return self in words


class Mention:
    """One mention. It has a plain value for each attribute of a `Side`, and its `tokens` as written."""

    def __init__(self, whole: Text, number: int) -> None:
        first, last = whole.document.mentions[number]
        self.whole, self.tokens = whole, whole.document.tokens[first : last + 1]
        vars(self).update({name: values[number] for name, values in _attributes(whole).items()})

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"a mention has no {name!r}; it has tokens, {', '.join(Side.__annotations__)}")

    def each(self, function: Callable[[tuple[str, ...]], Any]) -> Any:
        return function(self.tokens)

    def __repr__(self) -> str:
        return f"{self.index} “{shorten(' '.join(self.tokens), 30)}”"


@once
def _attributes(text: Text) -> dict[str, list[Any]]:
    columns = {name: getattr(text, name) for name in Side.__annotations__}
    return {
        name: list(map(Word, values.tolist())) if isinstance(values, Words) else values.tolist()
        for name, values in columns.items()
    }


@once
def _mentions(text: Text) -> list[Mention]:
    return [Mention(text, number) for number in range(text.size)]


def in_either_style(own: Feature) -> Feature:
    """The feature, whether its function is written for arrays or for one pair."""
    # On a plain truth value, ~ gives −1 or −2, both of which count as true.
    code = getattr(own.function, "__code__", None)
    inverts = code is not None and any(step.opname == "UNARY_INVERT" for step in dis.get_instructions(code))

    def values(i: Side, j: Side) -> Array:
        try:
            found = own.function(i, j)
        except Exception as error:
            if inverts:
                raise CorewalkError(
                    f"{own.place_in(i.whole)} failed on arrays ({type(error).__name__}: {error}). If it is "
                    "meant for one pair at a time, write `not` in place of `~`"
                ) from error
        else:
            if np.ndim(found) or inverts:
                return found
        mentions = _mentions(i.whole)
        pairs = zip(i.mentions.tolist(), j.mentions.tolist(), strict=True)
        return np.array([_value(own, mentions[source], mentions[target]) for source, target in pairs])

    return replace(own, function=values)


def _value(own: Feature, i: Any, j: Any) -> Any:
    try:
        value = own.function(i, j)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        place = own.place_in(i.whole)
        raise CorewalkError(f"{place} failed for i = {i} and j = {j} ({cause}); fix it") from error
    if not isinstance(value, bool | np.bool_ | Real):
        advice = "end every branch with a `return`" if value is None else "for a test, `return bool(...)`"
        raise CorewalkError(
            f"{own.place_in(i.whole)} gave {shorten(repr(value), 40)} for i = {i} and j = {j}. It must give "
            f"a number or a truth value for each pair: {advice}"
        )
    return value
