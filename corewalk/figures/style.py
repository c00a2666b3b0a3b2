"""What every figure shares: colours with one meaning each, the layout, and escaping.

Meanings take Okabe and Ito's saturated colours and clusters take Paul Tol's light ones; both
palettes are safe for colour-blind readers. Backgrounds are clear and text has no colour of its
own, so that a figure suits the light and the dark theme.
"""

import html
from functools import lru_cache
from typing import Any

import plotly.graph_objects as go

from corewalk.text.document import Document, group_by_label

# A figure as Plotly's plain JSON. It is built many times faster than a `go.Figure`.
Spec = dict[str, Any]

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
# Lines that only need telling apart, such as the paths of weights. Each is also named or dashed.
SERIES = ("#6b8fd6", "#c9a227", "#3fae9f", "#aa4499", "#cc6677", "#88ccee", "#999933", "#8d6e63")
PROBABILITY_SCALE = [[0, "rgba(124,92,214,0.04)"], [0.2, "rgba(124,92,214,0.45)"], [1, "rgba(124,72,214,1)"]]
FONT_SIZE = 14
# Points that answer the pointer, and add nothing to the page as invisible markers would.
HOVER_ONLY = {"type": "scatter", "mode": "lines", "line": {"width": 0}}


def cluster_colour(document: Document, root: int) -> str:
    """A cluster's colour follows its root, so it lasts while weights move. -1 is no cluster."""
    return CLUSTERS[colour_numbers(document)[root]] if root >= 0 else NEUTRAL


@lru_cache(maxsize=16)
def colour_numbers(document: Document) -> list[int]:
    """Each mention's place in `CLUSTERS`, should it be a root. The likeliest big roots all differ."""
    groups = document.gold_groups or group_by_label(text.lower() for text in document.mention_texts)
    sizes = {members[0]: len(members) for members in groups}
    numbers = [0] * len(document.mentions)
    for rank, mention in enumerate(sorted(range(len(numbers)), key=lambda m: -sizes.get(m, 0))):
        numbers[mention] = rank % len(CLUSTERS)
    return numbers


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def plain(text: str, limit: int | None = None) -> str:
    """A user's text for any Plotly label, which would otherwise read HTML, TeX and templates in it."""
    text = " ".join(text.split())
    escaped = html.escape(text if limit is None else shorten(text, limit), quote=False)
    return escaped.replace("$", "&#36;").replace("%{", "%&#123;")


def probability(value: float) -> str:
    """Two decimals that never round a possibility to 0 or a doubt to 1."""
    if 0 < value < 0.005:
        return "<0.01"
    return ">0.99" if 0.995 <= value < 1 - 1e-12 else f"{value:.2f}"


def axis(title: str = "", **settings: Any) -> Spec:
    return {
        "title": {"text": title, "standoff": 6, "font": {"size": FONT_SIZE}},
        "gridcolor": GRID,
        "zerolinecolor": GRID,
        "linecolor": GRID,
        "automargin": True,
        **settings,
    }


def layout(title: str = "", **settings: Any) -> Spec:
    """The common layout. `title` must already be `plain`."""
    return {
        "template": {},
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "font": {"size": FONT_SIZE},
        "title": {"text": title, "x": 0.01, "xanchor": "left", "font": {"size": FONT_SIZE + 1}},
        "margin": {"l": 8, "r": 8, "t": 36 if title else 8, "b": 8},
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "#262b33", "bordercolor": NEUTRAL, "font": {"color": "#ffffff"}},
        "showlegend": False,
        "colorway": list(SERIES),
        **settings,
    }


def figure(spec: Spec) -> go.Figure:
    """On white, since a notebook does not lend it the theme's text colour as the plot view does."""
    return go.Figure(spec).update_layout(paper_bgcolor="#ffffff")
