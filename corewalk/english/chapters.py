"""A book's chapters, by their headings."""

import re
from itertools import pairwise
from typing import TypedDict

_IN_WORDS = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]+teen(?:th)?|first|second|third|last"
    "|[a-z]+th|(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:[- ][a-z]+)?"
)
_NUMERAL = r"\d{1,3}|[IVXLC]{1,9}"
_NUMBER = rf"(?:{_NUMERAL}|(?i:(?:the )?(?:{_IN_WORDS})))\b"
# A text uses the first of these kinds of heading that it has, and a kind needs this many to count.
_HEADINGS = (
    (rf"(?:CHAPTER|Chapter|CHAP\.)[ \t]+{_NUMBER}", 1),
    (rf"(?:{_NUMERAL})(?=\.?[ \t]*$)|[IVXLC]{{1,9}}(?=\. )", 3),
    (rf"(?i:stave|letter|book|part|act|volume)[ \t]+{_NUMBER}", 2),
    (r"(?<=# )\S", 2),
)
_LONGEST_LINE = 100
# Headings that are closer together than this many characters may be a table of contents.
_LISTED_WITHIN = 200


class Chapter(TypedDict):
    """`start` and `end` are offsets in the document's `text`, the end excluded."""

    title: str
    start: int
    end: int


def find_chapters(text: str) -> list[Chapter]:
    """Whatever comes before the first heading is in no chapter.

    >>> find_chapters("Chapter I\\n\\nAda left.\\n\\nChapter II\\nThe Return\\n\\nShe came back.")[1]
    {'title': 'Chapter II The Return', 'start': 22, 'end': 59}
    """
    # A wrapped line may begin with "Chapter 3" too, so a heading needs an empty line above, if there are any.
    above = r"(?:\A\s*|\n[ \t]*\n)" if re.search(r"\n[ \t]*\n", text) else r"(?:\A|\n)"
    for label, fewest in _HEADINGS:
        heading = rf"{above}[ \t]*+(?P<line>(?:#{{1,3}} )?[*_]*(?P<label>{label})[^\n]{{0,{_LONGEST_LINE}}})$"
        found = _without_contents(
            [each for each in re.finditer(heading, text, re.MULTILINE) if _is_heading(each)]
        )
        if len(found) >= fewest:
            edges = pairwise([*(each.start("line") for each in found), len(text)])
            return [
                Chapter(title=_title(each), start=start, end=end)
                for each, (start, end) in zip(found, edges, strict=True)
            ]
    return []


def _is_heading(found: re.Match[str]) -> bool:
    """Not a sentence such as "Chapter 3 shows why", and not the first line of a list of chapters."""
    rest = found.string[found.end("label") : found.end()]
    below = found.string[found.end() : found.end() + _LONGEST_LINE].removeprefix("\n").lstrip(" \t")
    is_sentence = rest[:1] in (" ", ",") and rest[1:2].islower() and not found["line"].startswith("#")
    return not is_sentence and not (" " in found["label"] and below.startswith(found["label"].split()[0]))


def _without_contents(found: list[re.Match[str]]) -> list[re.Match[str]]:
    """A table of contents is a run of close headings, each of which comes again later."""
    last = {each["label"].upper(): each for each in found}
    listed: set[str] = set()
    for place, each in enumerate(found):
        label = each["label"].upper()
        is_close = any(
            abs(other.start() - each.start()) < _LISTED_WITHIN
            for other in found[max(place - 1, 0) : place + 2]
            if other is not each
        )
        if label in listed or last[label] is each or not is_close or each["line"].startswith("#"):
            return found[place:]
        listed.add(label)
    return []


def _title(found: re.Match[str]) -> str:
    """The heading, and a short line below it if that stands alone."""
    below = re.compile(r"\n[ \t]*([^\n\"“]{1,70})\n[ \t]*\n").match(found.string, found.end())
    is_bare = found.end() - found.end("label") <= 2
    words = f"{found['line']} {below[1]}" if below and is_bare else found["line"]
    return " ".join(words.strip("#*_ \t").split())
