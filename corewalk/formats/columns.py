"""What CoNLL-2012 and CoNLL-U share: mentions as round brackets on one line a word."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from corewalk.core import limits
from corewalk.formats.draft import Draft
from corewalk.formats.source import quoted
from corewalk.text.document import Span

_BRACKET = re.compile(r"[| ]*+(?:\(([^()|]++)(\))?|([^()|]++)\))[| ]*+")
# Repeated spans do not count as nesting, so this limit is generous; the exact test is in `Draft.finish`.
MOST_BRACKETS = 10 * limits.NESTING


class Bracket(NamedTuple):
    label: str
    opens: bool
    closes: bool


class Opening(NamedTuple):
    token: int
    line: int
    order: int


def parse_brackets(cell: str) -> tuple[Bracket, ...] | None:
    """The brackets of a cell such as `(1|(2)` or `3)1)`, or None if it holds anything else.

    Reading stops at one more than `MOST_BRACKETS`, which the caller refuses.
    """
    return _parse_remembered(cell) if len(cell) < 40 else _parse(cell)


def _parse(cell: str) -> tuple[Bracket, ...] | None:
    brackets: list[Bracket] = []
    place = 0
    while place < len(cell) and len(brackets) <= MOST_BRACKETS:
        found = _BRACKET.match(cell, place)
        if found is None:
            return None
        opened, closed_at_once, closed = found.groups()
        brackets.append(Bracket((opened or closed).strip(), bool(opened), bool(closed or closed_at_once)))
        place = found.end()
    return tuple(brackets)


_parse_remembered = lru_cache(maxsize=4096)(_parse)


class OpenMentions:
    """The brackets not yet closed. A closing bracket ends the latest one opened with its label."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._stacks: defaultdict[str, list[Opening]] = defaultdict(list)
        self._opened = 0
        self._depth = 0

    def parse(self, cell: str, line: int) -> tuple[Bracket, ...] | None:
        brackets = parse_brackets(cell)
        if brackets and len(brackets) > MOST_BRACKETS:
            raise self._draft.too_deep(line)
        return brackets

    def open(self, label: str, token: int, line: int) -> None:
        self._opened += 1
        self._depth += 1
        self._stacks[label].append(Opening(token, line, self._opened))
        if self._depth > MOST_BRACKETS:
            raise self._draft.too_deep(line)

    def holds(self, label: str) -> bool:
        return bool(self._stacks[label])

    def close(self, label: str, line: int) -> Opening:
        if not self._stacks[label]:
            raise self._draft.source.refusal(
                line, f"a mention of {quoted(label)} closes but never opened; add its opening bracket"
            )
        self._depth -= 1
        return self._stacks[label].pop()

    def require_closed(self) -> None:
        if self._depth:
            line, label = min((stack[0].line, label) for label, stack in self._stacks.items() if stack)
            raise self._draft.source.refusal(
                line, f"a mention of {quoted(label)} opens and never closes; add its closing bracket"
            )


def brackets_by_token(mentions: Sequence[Span]) -> Iterator[tuple[int, list[int], list[int], list[int]]]:
    """For each token with a bracket: the mentions that begin on it, consist of it alone, and end on it."""
    places: defaultdict[int, tuple[list[int], list[int], list[int]]] = defaultdict(lambda: ([], [], []))
    for mention, (first, last) in enumerate(mentions):
        if first == last:
            places[first][1].append(mention)
        else:
            places[first][0].append(mention)
            places[last][2].insert(0, mention)
    return ((token, *kinds) for token, kinds in places.items())
