"""Fitting words to a width in pixels. Python cannot measure a browser's font, so it overestimates."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

LINE_HEIGHT = 1.3


class Room(NamedTuple):
    """A figure's width and height in pixels. A view reports its size, and may scale the whole figure."""

    width: int
    height: int

    @classmethod
    def reported(cls, width: float, height: float) -> "Room":
        """The room to lay out for. In a view under 300 by 200 pixels, the figure is scaled down."""
        return cls(int(min(max(width, 300), 4000)), int(min(max(height, 200), 4000)))


# The size to use until a view has reported its own.
USUAL_ROOM = Room(594, 540)


@lru_cache(maxsize=4096)
def _ems(letter: str) -> float:
    if letter in " .,:;'’!|()iljtfrI":
        return 0.29
    if letter in "mwMW…→★✎" or unicodedata.east_asian_width(letter) in "WF":
        return 0.85 if letter.isascii() else 1
    return 0.64 if letter.isupper() else 0.54


@lru_cache(maxsize=8192)
def text_width(text: str, size: float) -> float:
    return size * sum(map(_ems, text))


def cut_to(text: str, width: float, size: float) -> str:
    """The text on one line, or as much of it as fits before an ellipsis."""
    text = " ".join(text[:300].split())
    if text_width(text, size) <= width:
        return text
    while len(text) > 1 and text_width(text + "…", size) > width:
        text = text[:-1]
    return text.rstrip() + "…"


def wrapped(text: str, widths: Sequence[float], size: float) -> list[str]:
    """The text in at most as many lines as there are `widths`."""
    lines: list[str] = []
    for word in text[:300].split():
        if lines and (
            len(lines) == len(widths) or text_width(f"{lines[-1]} {word}", size) <= widths[len(lines) - 1]
        ):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return [cut_to(line, width, size) for line, width in zip(lines, widths, strict=False)]
