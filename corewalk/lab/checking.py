"""Checking a student's function on fresh random problems, from the smallest up."""

import inspect
import io
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stdout
from copy import deepcopy
from functools import partial
from itertools import product
from textwrap import indent
from typing import Any, NamedTuple

import numpy as np

from corewalk.core.exceptions import CorewalkError, unknown_name
from corewalk.display.words import counted
from corewalk.features.feature import Feature
from corewalk.features.feature_set import feature_set
from corewalk.lab.corpus import teaching_corpus
from corewalk.lab.differences import first_difference
from corewalk.lab.exercises import EXERCISES, Exercise, Problem

# The numbers of mentions and of features, from the smallest problem up.
_SIZES = list(product(range(1, 8), range(1, 4)))
_PROBLEMS_OF_A_SIZE = 50
# Fewer examples than this say little about a feature's weight.
_FEW_PAIRS = 10


class _Failure(NamedTuple):
    size: tuple[int, int]
    case: Mapping[str, Any]
    fault: str


def check(
    function: Callable[..., Any] | Feature, exercise: str | None = None, seed: int | None = None
) -> bool:
    """Check your answer to an exercise of the lab, print the outcome, and return whether it is right.

    The function is tried on random problems. If it is wrong, you are shown the smallest problem on which it
    went wrong, and where its result differs. A `@feature` is run on the teaching corpus instead.

    Args:
        function: your function.
        exercise: the exercise's name, if your function has another.
        seed: repeats the same problems. By default they are new each time.

    >>> def reward(P, rho, labels):
    ...     return sum(P[i] @ (rho * (labels == labels[i])) for i in range(len(P)))
    >>> check(reward)
    ✓ reward is right on 1,050 random problems.
    True
    """
    if isinstance(function, Feature):
        is_right, report = _try_feature(function)
    elif callable(function):
        name = exercise or getattr(function, "__name__", "")
        if name not in EXERCISES:
            raise unknown_name("exercise", name, [*EXERCISES, "a function with @corewalk.feature above it"])
        is_right, report = _try_function(function, name, np.random.default_rng(seed))
    else:
        raise CorewalkError("check takes the function itself, with no brackets, as in check(transitions)")
    print(report)
    return is_right


def _try_function(function: Callable[..., Any], name: str, random: np.random.Generator) -> tuple[bool, str]:
    exercise = EXERCISES[name]
    try:
        inspect.signature(function).bind(*exercise.arguments)
    except TypeError:
        return False, f"✗ {name} must begin with `def {name}({', '.join(exercise.arguments)}):`."
    hints = {False: exercise.hint} | ({True: exercise.rounding_hint} if exercise.rounding_hint else {})
    for has_rounding, hint in hints.items():
        search = partial(_first_failure, function, exercise, random, has_rounding)
        try:
            failure = search(_SIZES, _PROBLEMS_OF_A_SIZE)
        except NotImplementedError:
            return False, f"{name} is not written yet."
        if failure is not None:
            # A fault that is rare in small problems may have been missed there, so look harder.
            failure = search(_SIZES[: _SIZES.index(failure.size)], 10 * _PROBLEMS_OF_A_SIZE) or failure
            return False, (
                f"✗ {name} is wrong. {failure.fault}\n\n"
                f"The smallest case found has {counted(failure.size[0], 'mention')}:\n\n"
                f"{indent(_as_python(failure.case), '    ')}\n\n{hint}"
            )
    return True, f"✓ {name} is right on {len(hints) * len(_SIZES) * _PROBLEMS_OF_A_SIZE:,} random problems."


def _first_failure(
    function: Callable[..., Any],
    exercise: Exercise,
    random: np.random.Generator,
    has_rounding: bool,
    sizes: Sequence[tuple[int, int]],
    count: int,
) -> _Failure | None:
    for size in sizes:
        problems = [Problem(*size, random, has_rounding) for _ in range(count)]
        cases = [{name: getattr(problem, name) for name in exercise.arguments} for problem in problems]
        for case in sorted(cases, key=_intricacy):
            if fault := _fault(function, exercise, case):
                return _Failure(size, case, fault)
    return None


def _intricacy(case: Mapping[str, Any]) -> float:
    """Among cases of one size, the one with the smallest numbers is the easiest to work by hand."""
    return sum(float(np.abs(value).sum()) for value in case.values() if not isinstance(value, list))


def _fault(function: Callable[..., Any], exercise: Exercise, case: Mapping[str, Any]) -> str | None:
    arguments = deepcopy(list(case.values()))
    try:
        # A student's own `print` would otherwise run a thousand times.
        with redirect_stdout(io.StringIO()), np.errstate(all="ignore"):
            given = function(*arguments)
    except NotImplementedError:
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)[1:]
        lines = [frame.line for frame in frames if frame.filename == frames[0].filename and frame.line]
        return f"It raises {type(error).__name__}: {error}" + (
            f"\nin the line `{lines[-1]}`" if lines else ""
        )
    if difference := first_difference(exercise.results, given, exercise.answer(*case.values())):
        return difference
    for (name, before), after in zip(case.items(), arguments, strict=True):
        if not np.array_equal(before, after):
            return f"It changes its argument {name}. Work on a copy."
    return None


def _as_python(case: Mapping[str, Any]) -> str:
    """Lines that a student can paste into a cell."""
    lines = []
    for name, value in case.items():
        if isinstance(value, np.ndarray):
            opening = f"{name} = np.array(["
            between = ", " if value.ndim == 1 else ",\n" + " " * len(opening)
            lines.append(f"{opening}{between.join(map(str, value.tolist()))}])")
        else:
            lines.append(f"{name} = {value}")
    return "\n".join(lines)


def _try_feature(own: Feature) -> tuple[bool, str]:
    """A feature has no right answer, but it must run and must tell some pairs from others."""
    features, values, are_together = feature_set("basic").only([]).adding(own), [], []
    try:
        for document in teaching_corpus("train"):
            pairs, labels = features.compute(document, "backward"), document.label_numbers
            values += pairs.scores(np.ones(1)).tolist()
            are_together += (labels[pairs.sources] == labels[pairs.targets]).tolist()
    except CorewalkError as error:
        if isinstance(error.__cause__, NotImplementedError):
            return False, f"{own.name} is not written yet."
        return False, f"✗ {error}."
    if len(set(values)) == 1:
        return False, (
            f"✗ {own.name} is {values[0]:g} for all {len(values):,} pairs of the teaching corpus, so it "
            "tells none apart. `text` and `head` are in lower case, and `gender` and `type` are numbers."
        )
    is_high, together = np.array(values) > np.mean(values), np.array(are_together)
    how = "true" if set(values) == {0, 1} else "above its mean"
    few = " That is too few to learn much from." if min(is_high.sum(), (~is_high).sum()) < _FEW_PAIRS else ""
    return True, (
        f"✓ {own.name} is {how} for {is_high.sum():,} of {len(values):,} pairs.{few} Of those, "
        f"{together[is_high].mean():.0%} corefer, against {together[~is_high].mean():.0%} of the others."
    )
