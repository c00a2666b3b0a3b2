"""A text that is rewritten in steps, and that can still tell where each part stood at first."""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from corewalk.core.arrays import IntArray

# The start and the end of a part of the text, and what takes its place.
Edit = tuple[int, int, str]


class Rewriting:
    """`text` is the text after the steps so far."""

    def __init__(self, text: str) -> None:
        self.text = text
        # For each step, a column for each edit: its old start and end, and its new start and end.
        self._steps: list[IntArray] = []

    def apply(self, edits: Iterable[Edit]) -> None:
        """The edits come in the order of the text, and do not overlap."""
        pieces, places, done, growth = [], [-1] * 4, 0, 0
        for start, end, new in edits:
            if new != self.text[start:end]:
                pieces += [self.text[done:start], new]
                places += [start, end, start + growth, start + growth + len(new)]
                done, growth = end, growth + len(new) - (end - start)
        if pieces:
            self.text = "".join([*pieces, self.text[done:]])
            self._steps.append(np.array(places).reshape(-1, 4).T)

    def replace(self, pattern: re.Pattern[str], new: str | Callable[[re.Match[str]], str] = "") -> None:
        """Replace each group of each match, or the whole match if the pattern has no groups."""
        self.apply(
            (*found.span(group), new if isinstance(new, str) else new(found))
            for found in pattern.finditer(self.text)
            for group in range(1, pattern.groups + 1) or [0]
            if found[group] is not None
        )

    def original_offsets(self, tokens: Sequence[str]) -> tuple[tuple[int, int], ...] | None:
        """Where the tokens of `text` stood at first, or None if nothing was rewritten.

        >>> rewriting = Rewriting("*Ada* left")
        >>> rewriting.replace(re.compile("[*]"))
        >>> rewriting.original_offsets(["Ada", "left"])
        ((1, 4), (6, 10))
        """
        if not self._steps:
            return None
        starts, ends = np.array(offsets_in(self.text, tokens), dtype=np.int64).reshape(-1, 2).T
        for old_start, old_end, new_start, new_end in reversed(self._steps):
            edit = np.searchsorted(new_start, starts, side="right") - 1
            starts = np.where(starts < new_end[edit], old_start[edit], starts - new_end[edit] + old_end[edit])
            edit = np.searchsorted(new_start, ends) - 1
            ends = old_end[edit] + (ends - new_end[edit]).clip(min=0)
        # A token that was put in has no characters, and stands before any that were left out there.
        return tuple(zip(np.minimum(starts, ends).tolist(), ends.tolist(), strict=True))


def offsets_in(text: str, tokens: Iterable[str]) -> tuple[tuple[int, int], ...]:
    """Where each token starts and ends in a text that has only white space between the tokens."""
    offsets, end = [], 0
    for token in tokens:
        start = text.index(token, end)
        end = start + len(token)
        offsets.append((start, end))
    return tuple(offsets)
