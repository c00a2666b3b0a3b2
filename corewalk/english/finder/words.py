"""What the finder sees of a token: its row in the vocabulary, and rows for its spelling."""

import re
import zlib
from collections.abc import Mapping
from functools import lru_cache

UNKNOWN = 0
SPELLING_ROWS = 8192

_ONE_TYPOGRAPHY = str.maketrans("‘’`“”«»‐‑", '\'\'\'""""--')
_SAME_AS = {"—": "--", "–": "--", "―": "--", "…": "...", "Mr": "Mr.", "Mrs": "Mrs.", "Ms": "Ms.", "Dr": "Dr."}
_LONG_RUN = re.compile(r"(.)\1{2,}")


def is_emphasis_mark(token: str) -> bool:
    """The finder reads "_her_ sister" as "her sister"."""
    return token in ("_", "__")


def plain_form(token: str) -> str:
    """One spelling for the quotes, dashes and titles that editions print differently."""
    if token.startswith("--"):
        return "--"
    return _SAME_AS.get(token) or token.translate(_ONE_TYPOGRAPHY)


def vocabulary_row(word: str, vocabulary: Mapping[str, int]) -> int:
    """The word as written, else in another case, else the last part of a hyphenated word."""
    for form in (word, word.lower(), word.capitalize(), word.rpartition("-")[2]):
        if form in vocabulary:
            return vocabulary[form]
    return UNKNOWN


@lru_cache(maxsize=2**15)
def spelling_rows(word: str) -> tuple[int, ...]:
    """Hashes of the word's shape, start and endings, which are all there is to know of a new word."""
    lower = word.lower()
    parts = (_shape(word), lower[:2], lower[-1:], lower[-2:], lower[-3:])
    return tuple(
        zlib.crc32(f"{kind}{part}".encode(errors="replace")) % SPELLING_ROWS
        for kind, part in enumerate(parts)
    )


def _shape(word: str) -> str:
    kinds = ("X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in word[:30])
    return _LONG_RUN.sub(r"\1\1", "".join(kinds))
