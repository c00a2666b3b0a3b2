"""Colours with one meaning each.

Meanings take Okabe and Ito's saturated colours and clusters take Paul Tol's light ones; both
palettes are safe for colour-blind readers.
"""

SELECTED = "#1f7fd1"  # what the user has picked: a mention, its moves, the current step
REWARD = "#e69f00"  # a root, its rewarded edge, a maximum
GOOD = "#009e73"  # right, mended, raises the score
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
