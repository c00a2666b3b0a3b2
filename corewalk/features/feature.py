"""A feature f(i,j): a small named function over arrays of pairs."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from corewalk.core import limits
from corewalk.core.exceptions import CorewalkError
from corewalk.features.sides import Array, Side, Text

PairFunction = Callable[[Side, Side], Array]


@dataclass(frozen=True, eq=False)
class Feature:
    """A function of the pairs' two sides, with its name and its line of help.

    A feature without `levels` gives a number or a truth value for each pair, and has one weight. A feature
    with `levels` sorts the pairs: it gives an index into `levels`, and each named level has a weight.
    `reads` is "i" or "j" if the value depends on that mention alone.
    """

    name: str
    help: str
    function: PairFunction
    levels: tuple[str | None, ...] | None = None
    reads: str = "ij"

    def __call__(self, i: Side, j: Side) -> Array:
        if not isinstance(i, Side):
            # A user's feature, written for one pair, has called this one.
            return self.function(i, j)
        if self not in i.known:
            i.known[self] = self._checked(i, j)
        return i.known[self]

    def place_in(self, text: Text) -> str:
        """How an error message about this feature begins."""
        return f"{text.document.name}: the feature {self.name!r}"

    def _checked(self, i: Side, j: Side) -> Array:
        place = self.place_in(i.whole)
        try:
            values = np.asarray(self.function(i, j))
        except CorewalkError:
            raise
        except Exception as error:
            raise CorewalkError(f"{place} failed ({type(error).__name__}: {error}); fix it") from error
        if values.dtype.kind not in "biuf" or values.shape not in ((), i.mentions.shape):
            raise CorewalkError(f"{place} must give one number or truth value for each pair")
        if self.levels is None and values.dtype != bool and not (np.abs(values) <= limits.MAGNITUDE).all():
            raise CorewalkError(f"{place} must give finite numbers, of at most {limits.MAGNITUDE:g} in size")
        return values if values.shape else np.full(i.mentions.shape, values)


def feature(function: PairFunction) -> Feature:
    """Make a feature of a function of `i` and `j`, the two mentions of a pair "i refers to j".

    It gives a number or a truth value. Write it for one pair in plain Python or, for speed, for arrays of
    many pairs. Its name is the weight's name, and the first line of its docstring is the help that the app
    shows.

    >>> @feature
    ... def same_sentence(i, j):
    ...     '''Both mentions are in one sentence.'''
    ...     return i.sentence == j.sentence
    >>> same_sentence.help
    'Both mentions are in one sentence.'
    """
    name = getattr(function, "__name__", "")
    if not callable(function) or not name.isidentifier():
        raise CorewalkError("a feature needs a name: put @feature above a `def name(i, j)`")
    if name == "stop":
        raise CorewalkError("'stop' is the walk model's own weight: give the feature another name")
    return Feature(name, (inspect.getdoc(function) or name).splitlines()[0], function)


def choice(*levels: str | None) -> Callable[[Callable[..., Array]], Feature]:
    """Make a feature that sorts pairs into `levels`. A level of None has no weight.

    The function takes `i` and `j`, or only one of them: then it runs once for each mention.
    """

    def decorate(function: Callable[..., Array]) -> Feature:
        plain, reads = feature(function), "".join(inspect.signature(function).parameters)
        of_pairs = {"ij": function, "i": lambda i, j: function(i), "j": lambda i, j: function(j)}[reads]
        return Feature(plain.name, plain.help, of_pairs, levels, reads)

    return decorate


def level_names(prefix: str, members: type[IntEnum]) -> list[str]:
    """A name for each member of an enumeration, as `choice` takes them."""
    return [f"{prefix}_{member.name.lower()}" for member in members]


def first_true(*conditions: Array) -> Array:
    """For each pair, the number (from 1) of the first condition that holds, or 0."""
    # Sums of bytes are many times as fast as np.select.
    none_yet = ~conditions[0]
    failed = none_yet.astype(np.int8)
    for condition in conditions[1:]:
        none_yet &= ~condition
        failed += none_yet
    return (failed + 1) * ~none_yet


def binned(values: Array, lower_edges: Sequence[int]) -> Array:
    """How many of `lower_edges` each value has reached."""
    reached = np.zeros(values.shape, dtype=np.int8)
    for edge in lower_edges:
        reached += values >= edge
    return reached
