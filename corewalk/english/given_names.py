"""Whether a name is likely a man's or a woman's, by its spelling. `recipes.given_names` learns the weights.

Two logistic models read the same pieces of a word. One tells a given name from a surname, and the other tells
a man's given name from a woman's. The whole word is one of the pieces, so common names are simply remembered.
"""

import unicodedata
import zlib
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

import numpy as np

from corewalk.core.arrays import FloatArray
from corewalk.english.names import Name

if TYPE_CHECKING:
    from corewalk.english.analysis import Analysis

ROWS = 2**16
WEIGHTS_FILE = "given-names.npz"
# The weights are stored as whole numbers, in these units.
UNIT = 1 / 16
# What a word gains in the log odds of being a given name, if more of the name follows it.
_BEFORE_A_SURNAME = 3


def without_accents(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", word.lower()) if not unicodedata.combining(c))


def rows_of(word: str) -> list[int]:
    """The rows of the weights that a word adds up: one for all of it, and one for each 3 or 4 letters."""
    marked = f"^^{without_accents(word)}$$"
    pieces = [marked[start : start + size] for size in (3, 4) for start in range(len(marked) - size + 1)]
    # The whole word counts three times, so that a remembered name outweighs names that only look like it.
    return [zlib.crc32(each.encode(errors="replace")) % ROWS for each in ("", *pieces, *[marked] * 3)]


@cache
def _weights() -> FloatArray:
    with (files("corewalk") / "trained" / WEIGHTS_FILE).open("rb") as stream, np.load(stream) as arrays:
        return arrays["weights"] * UNIT


def leaning_of(name: Name) -> float:
    """The chance that the name opens with a man's given name, less the chance of a woman's."""
    first, is_alone = name.words[0].partition("-")[0], len(name.words) == 1
    if not first.isalpha() or len(first) < 2 or (name.title and is_alone):
        return 0
    is_given, is_male = _weights()[rows_of(first[:30])].sum(axis=0)
    return float(np.tanh(is_male / 2) / (1 + np.exp(-is_given - (0 if is_alone else _BEFORE_A_SURNAME))))


def find_leanings(analysis: "Analysis") -> FloatArray:
    """From 1 for a man to -1 for a woman. Every name goes by its bearer's longest name, and others get 0."""
    naming = analysis.naming
    named = {(each, name) for each, name in zip(naming.meaning.tolist(), naming.names, strict=True) if name}
    longest = dict(sorted(named, key=lambda pair: (len(pair[1].words), not pair[1].title, pair[1])))
    return np.array([*(leaning_of(longest[each]) for each in range(len(longest))), 0])[naming.meaning]
