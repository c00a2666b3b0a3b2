"""Saying where a student's result first differs from the right one."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from corewalk.display.words import shorten


def first_difference(names: Sequence[str], given: Any, right: Any) -> str | None:
    """One sentence, or None if the results agree. With several `names`, each result is a tuple."""
    if given is None:
        return "Your function returns None. Does it end with a `return`?"
    if len(names) == 1:
        given, right = [given], [right]
    elif not isinstance(given, tuple | list) or len(given) != len(names):
        return f"Your function must return {' and '.join(names)}, as in `return {', '.join(names)}`."
    found = (
        (_in_winners if isinstance(wanted, list) else _in_numbers)(name, own, wanted)
        for name, own, wanted in zip(names, given, right, strict=True)
    )
    return next(filter(None, found), None)


def _in_numbers(name: str, given: Any, right: Any) -> str | None:
    try:
        own, wanted = np.asarray(given, dtype=float), np.asarray(right)
    except (TypeError, ValueError):
        return f"Your {name} is {shorten(repr(given), 60)}, but it should be {_kind(np.shape(right))}."
    if own.shape != wanted.shape:
        return f"Your {name} is {_kind(own.shape)}, but it should be {_kind(wanted.shape)}."
    is_wrong = ~np.isclose(own, wanted, rtol=1e-6, atol=1e-8)
    if not is_wrong.any():
        return None
    place = np.unravel_index(is_wrong.argmax(), is_wrong.shape)
    entry = f"{name}[{', '.join(map(str, place))}]" if place else name
    return f"Your {entry} is {own[place] + 0:.7g}, but it should be {wanted[place] + 0:.7g}."


def _kind(shape: tuple[int, ...]) -> str:
    return f"an array of shape {shape}" if shape else "one number"


def _in_winners(name: str, given: Any, right: Sequence[Mapping[int, int]]) -> str | None:
    is_list = isinstance(given, Sequence) and all(isinstance(each, Mapping) for each in given)
    if not is_list or len(given) != len(right):
        return f"Your {name} is {shorten(repr(given), 60)}, but it should be a list of {len(right)} dicts."
    for mention, (own, wanted) in enumerate(zip(given, right, strict=True)):
        for label in [*wanted, *own]:
            sides = own.get(label, "missing"), wanted.get(label, "left out")
            if not np.array_equal(*sides):
                return f"Your {name}[{mention}][{label}] is {sides[0]}, but it should be {sides[1]}."
    return None
