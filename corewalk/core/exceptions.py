"""corewalk's error and warning types."""

import difflib
from collections.abc import Iterable


class CorewalkError(Exception):
    """Raised for bad input or an exceeded limit. The message says what is wrong, where, and what to do."""


class CorewalkWarning(UserWarning):
    """Issued when something looks wrong or is left out, but corewalk could carry on."""


def unknown_name(what: str, name: str, known: Iterable[str]) -> CorewalkError:
    """The error for a name that is not in `known`. It lists the choices, or suggests the nearest."""
    choices = list(known)
    if len(choices) <= 6:
        return CorewalkError(f"unknown {what} {name!r}: choose from {', '.join(choices) or 'none'}")
    nearest = difflib.get_close_matches(str(name), choices, n=1, cutoff=0)[0]
    return CorewalkError(f"unknown {what} {name!r}: did you mean {nearest!r}?")
