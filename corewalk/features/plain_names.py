"""A weight's name in a few plain words. A move goes from a "mention" (i) to its "target" (j)."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path

from corewalk.features.encoding import AND

_WHOLE: dict[str, str] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
# Any other level is named by pattern. These apply in turn, once underscores are spaces.
_PATTERNS = (
    (r"(\d+) on$", r"\1 or more"),
    (r"^(sentences|mentions) (.+)", r"\2 \1 apart"),
    (r"^ahead (\d.*)", r"\1 mentions ahead"),
    (r"^fit (\d.*)", r"number \1 of the targets that agree"),
    (r"i we you$", "“I”, “we” or “you”"),
    (r"a some no$", "“a …”, “some …” or “no …”"),
    (r"(he|it|this|here) (she|this|that|there)$", r"“\1” or “\2”"),
    (r"^([ij]) (we|you|he|she|it|they)$", r"\1 is “\2”"),
    (r"^([ij]) “", r"\1 is “"),
    (r"^([ij]) (?:is )?(name|subject|possessor|man|woman|person|group|place|thing|time)$", r"\1 is a \2"),
    (r"\bi\b", "the mention"),
    (r"\bj\b", "the target"),
)


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """Of a built-in weight.

    >>> plain_name("from_he_she & j_subject")
    'From “he” or “she”; the target is a subject'
    """
    words = "; ".join(map(_part, name.split(AND)))
    return words[:1].upper() + words[1:]


def _part(name: str) -> str:
    if name in _WHOLE:
        return _WHOLE[name]
    if name.startswith("j_") and (twin := f"i{name[1:]}") in _WHOLE:
        return _WHOLE[twin].replace("mention", "target")
    words = name.replace("_", " ")
    for pattern, replacement in _PATTERNS:
        words = re.sub(pattern, replacement, words)
    return words
