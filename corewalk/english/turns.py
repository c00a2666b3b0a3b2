"""The turns of a chat, a transcript or a play, where a line begins with its speaker, as in "Sam: hello"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from corewalk.english import words as lists

_NAME_WORD = r"[^\W\d_][\w'’.-]{0,29}+"
# A name of up to three words, or a telephone number.
SPEAKER = rf"{_NAME_WORD}(?: (?:{_NAME_WORD}|\d{{1,2}})){{0,2}}?|\+\d[\d ()-]{{5,18}}\d"
_LABEL_OR_BLANK_LINE = re.compile(rf"^[ \t]*+(?:({SPEAKER}):(?=[ \t])|$)", re.MULTILINE)
_HEADINGS = lists.listed("around names", "headings")
# In a novel a wrapped line begins with a name and a colon now and then, which does not make it a transcript.
_LEAST_SPOKEN_SHARE = 0.25


class Turn(NamedTuple):
    """`text[start:end]`, which begins with the speaker's name and a colon unless `speaker` is empty."""

    speaker: str
    start: int
    end: int


def split_into_turns(text: str) -> list[Turn]:
    """The whole text, in parts. A turn lasts until the next speaker or a blank line.

    >>> split_into_turns("Sam: hi\\nPriya: hello")
    [Turn(speaker='Sam', start=0, end=8), Turn(speaker='Priya', start=8, end=20)]
    """
    openings = list(_openings(text))
    ends = [start for _, start in openings[1:]] + [len(text)]
    turns = [Turn(who, start, end) for (who, start), end in zip(openings, ends, strict=True) if start < end]
    spoken = [turn for turn in turns if turn.speaker]
    is_title = len(spoken) == 1 and " " in spoken[0].speaker and "\n" in text.strip()
    if is_title or sum(turn.end - turn.start for turn in spoken) < _LEAST_SPOKEN_SHARE * len(text):
        return [Turn("", 0, len(text))]
    return turns


def _openings(text: str) -> Iterator[tuple[str, int]]:
    speaker = ""
    yield speaker, 0
    for line in _LABEL_OR_BLANK_LINE.finditer(text):
        if line[1] is None:
            if speaker:
                speaker = ""
                yield speaker, line.start()
        elif is_name(line[1]) and (speaker or not continues_a_sentence(text, line.start())):
            speaker = line[1]
            yield speaker, line.start()


def is_name(label: str) -> bool:
    words = label.split()
    return (
        all(word[0].isupper() or not word[0].isalpha() for word in words)
        and words[0].lower() not in _HEADINGS
    )


def continues_a_sentence(text: str, line_start: int) -> bool:
    """Whether the line above is long enough to have been wrapped, and breaks off at a word or a comma."""
    above = text[max(0, line_start - 61) : line_start].removesuffix("\n")
    return len(above) == 60 and "\n" not in above and (above[-1].isalpha() or above[-1] in ",;")
