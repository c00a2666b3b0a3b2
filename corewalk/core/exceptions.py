"""The one error that every refusal raises, and the one warning."""

import difflib
from collections.abc import Iterable


class CorewalkError(Exception):
    """A refusal. Its message names the place and the cause, and is fit to show as it is."""


class CorewalkWarning(UserWarning):
    """Something is amiss, but the work went on."""


def unknown_name(what: str, name: str, known: Iterable[str]) -> CorewalkError:
    """The refusal of a name that is not among `known`, with the nearest that is."""
    choices = list(known)
    if len(choices) <= 6:
        return CorewalkError(f"unknown {what} {name!r}: choose from {', '.join(choices) or 'none'}")
    nearest = difflib.get_close_matches(str(name), choices, n=1, cutoff=0)[0]
    return CorewalkError(f"unknown {what} {name!r}: did you mean {nearest!r}?")
