"""Colours with one meaning each.

The named colours are Okabe and Ito's saturated ones, and the clusters' are Paul Tol's light ones. Both
palettes are safe for colour-blind readers.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

SELECTED = "#1f7fd1"  # what the user has picked: a mention, its moves, the current step
REWARD = "#e69f00"  # a root, its rewarded edge, a maximum
GOOD = "#009e73"  # right, fixed, raises the score
BAD = "#d55e00"  # wrong, broken, lowers the score
RIVAL = "#cc79a7"  # the runner-up, or the second of two things compared
NEUTRAL = "#808894"  # all else
GRID = "rgba(128,136,148,0.22)"
CLEAR = "rgba(0,0,0,0)"

CLUSTERS = (
    "#77aadd",
    "#ee8866",
    "#44bb99",
    "#eedd88",
    "#ffaabb",
    "#99ddff",
    "#bbcc33",
    "#b8a1e3",
    "#aaaa00",
)


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


# Behind a mention's words.
CLUSTER_FILLS = tuple(translucent(colour, 0.42) for colour in CLUSTERS)


def share_out(roots: Iterable[int], preferred: Sequence[int]) -> dict[int, int]:
    """A place in `CLUSTERS` for the root of each cluster of several mentions. The root -1 is ignored.

    A root keeps its `preferred` colour, so that colours stay put while weights move. The exception is that
    no two of the largest clusters share a colour.
    """
    linked = [root for root, size in Counter(roots).most_common() if root >= 0 and size > 1]
    largest = sorted(linked[: len(CLUSTERS)])
    holders = {preferred[root]: root for root in reversed(largest)}
    unused = (colour for colour in range(len(CLUSTERS)) if colour not in holders)
    displaced = (root for root in largest if holders[preferred[root]] != root)
    return {root: preferred[root] for root in linked} | dict(zip(displaced, unused, strict=False))
