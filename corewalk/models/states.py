"""Which mentions share a state when a large cluster is folded."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, replace
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from corewalk.core.arrays import IntArray
from corewalk.english.analysis import analyse
from corewalk.english.phrases import MentionType
from corewalk.text.document import Document

MOST_STATES = 12
OTHERS = "others"
# The most groups before any is unfolded. This leaves room for unfolding, and more would be hard to read.
_GROUPS_AT_FIRST = 6


@dataclass(frozen=True, eq=False)
class ChainState:
    """One state of a chain: a single mention, or a group of mentions.

    Attributes:
        key: identifies the state even when its members change.
        unfolded: how many unfoldings it took to reveal the state.
        is_run: whether the state has only one stretch of the mentions with this name, and not all of them.
    """

    name: str
    mentions: IntArray
    key: Hashable
    unfolded: int = 0
    is_run: bool = False

    @property
    def first(self) -> int:
        return int(self.mentions[0])


def alone(document: Document, mention: int) -> ChainState:
    return ChainState(document.mention_texts[mention], np.array([mention]), mention)


def states_of(
    document: Document,
    members: IntArray,
    root: int,
    selected: int | None = None,
    most: int = MOST_STATES,
    unfolded: int = 0,
) -> list[ChainState]:
    """At most `most` states: the root, and then the others in text order.

    The root and the selected mention are alone, and the rest are grouped by head word. Each of the
    `unfolded` steps splits the state that would hold the selected mention.
    """
    others = members[members != root]
    if len(members) <= most:
        return [alone(document, mention) for mention in (root, *others.tolist())]
    # The selected mention's place is kept free even for the root, so that selecting changes no group.
    room = most - 1 - (selected is not None)
    states = _split(document, others, min(room, _GROUPS_AT_FIRST))
    for step in range(1, unfolded + 1 if selected not in (None, root) else 0):
        (opened,) = (state for state in states if selected in state.mentions)
        parts = _split(document, opened.mentions, min(room - 1, round(0.6 * room)), may_cut=True)
        rest = _split(document, np.setdiff1d(others, opened.mentions), room - len(parts))
        states = [*rest, *(replace(part, unfolded=step, key=(step, part.key)) for part in parts)]
    found = []
    for state in states:
        for part in (state.mentions[state.mentions == selected], state.mentions[state.mentions != selected]):
            if len(part) == 1:
                found.append(replace(alone(document, int(part[0])), unfolded=state.unfolded))
            elif len(part):
                found.append(replace(state, mentions=part))
    return [alone(document, root), *sorted(found, key=lambda state: state.first)]


def _split(document: Document, mentions: IntArray, most: int, may_cut: bool = False) -> list[ChainState]:
    """Group by head word, with rare words together. If that hardly helps and `may_cut`, cut into runs."""
    if len(mentions) <= most:
        return [alone(document, mention) for mention in mentions.tolist()]
    codes, words = _heads(document)
    heads, counts = np.unique(codes[mentions], return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[: most if len(heads) <= most else most - 1]
    if may_cut and (len(heads) == 1 or 3 * counts[commonest].sum() < len(mentions)):
        name = words[heads[0]] if len(heads) == 1 else OTHERS
        runs = enumerate(np.array_split(mentions, most))
        return [ChainState(name, run, ("run", place), is_run=True) for place, run in runs]
    states = [
        ChainState(words[head], mentions[codes[mentions] == head], ("head", head))
        for head in heads[commonest].tolist()
    ]
    rest = mentions[~np.isin(codes[mentions], heads[commonest])]
    return [*states, ChainState(OTHERS, rest, OTHERS)] if len(rest) else states


@cached(LRUCache(128), key=lambda document: document.digest, lock=Lock())
def _heads(document: Document) -> tuple[IntArray, list[str]]:
    """A number for each mention's head word, and how each is written."""
    written: dict[str, Counter[str]] = {}
    phrases = analyse(document).phrases
    for phrase, text in zip(phrases, document.mention_texts, strict=True):
        word = (
            phrase.head if phrase.type == MentionType.PRONOUN else (text.split() or [""])[phrase.head_place]
        )
        written.setdefault(phrase.head, Counter())["I" if word == "i" else word] += 1
    numbers = {head: number for number, head in enumerate(written)}
    return np.array([numbers[each.head] for each in phrases]), [
        ways.most_common(1)[0][0] for ways in written.values()
    ]
