"""The parts of a notebook display, as HTML with no script and nothing to fetch.

Styles are inline and text has no colour of its own, so a display suits any theme and any export.
The display of a large object stays short, and says what it leaves out.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape

from corewalk.display.colours import CLUSTER_FILLS, GRID, NEUTRAL, SELECTED
from corewalk.display.words import counted, shorten, with_minus

MOST_TOKENS = 400
_CURVE_POINTS = 200
_OPENS = ("(", "“")
_CLOSES = ("”", ".", ",", ";", ":", "!", "?", ")", "'s", "’s", "n't", "n’t")


def card(title: str, facts: str, *parts: str) -> str:
    """The `parts` are HTML already."""
    # The classes keep MathJax from reading a user's dollar signs as mathematics.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="max-width:72em;overflow-wrap:anywhere">'
        f"<div><b>{escape(title)}</b> · {escape(facts)}</div>{''.join(parts)}</div>"
    )


def paragraph(text: str) -> str:
    return f"<div>{escape(text)}</div>"


def note(text: str) -> str:
    return f'<div style="opacity:0.75;font-size:90%">{escape(text)}</div>'


def table(header: Sequence[str], rows: Sequence[Iterable[str]]) -> str:
    """The cells are HTML already."""

    def line(tag: str, cells: Iterable[str]) -> str:
        opening = f'<{tag} style="text-align:left;padding:0.2em 0.6em;max-width:none;white-space:normal">'
        return f"<tr>{''.join(f'{opening}{cell}</{tag}>' for cell in cells)}</tr>"

    lines = "".join(line("td", row) for row in rows)
    style = "margin:0.4em 0;table-layout:auto"
    return f'<table style="{style}">{line("th", header)}{lines}</table>' if rows else ""


def mention(inner: str, number: int, root: int, colour: int | None) -> str:
    """A box round the HTML `inner`, tagged with the root (-1 for none). `colour` indexes `CLUSTER_FILLS`."""
    fill = "none" if colour is None else CLUSTER_FILLS[colour]
    tag = f"★{root}" if root == number else f"→{'?' if root < 0 else root}"
    return (
        f'<span title="mention {number}" style="background:{fill};border:1px solid {NEUTRAL};'
        f'border-radius:0.3em;padding:0.05em 0.2em">{inner}<sub>{tag}</sub></span>'
    )


def marked_text(
    all_tokens: Sequence[str],
    mentions: Sequence[tuple[int, int]],
    roots: Sequence[int],
    colours: Mapping[int, int],
) -> str:
    """The opening of a text. Each mention takes the colour of its root, unless it is a singleton."""
    tokens = all_tokens[:MOST_TOKENS]
    spans = [span for span in mentions if span[0] < len(tokens)]
    # Each open mention gathers its own HTML; the first entry is the text around them all.
    open_mentions, pieces, following = [-1], [""], 0
    glued, quoted = True, False
    for place, token in enumerate(tokens):
        quoted ^= token == '"'
        pieces[-1] += "" if glued or token in _CLOSES or (token == '"' and not quoted) else " "
        glued = token in _OPENS or (token == '"' and quoted)
        while following < len(spans) and spans[following][0] == place:
            open_mentions.append(following)
            pieces.append("")
            following += 1
        pieces[-1] += escape(shorten(token, 200))
        # HTML cannot overlap, so if an inner mention ends after the outer one, the outer one is extended.
        while len(pieces) > 1 and (spans[open_mentions[-1]][1] <= place or place == len(tokens) - 1):
            number, inner = open_mentions.pop(), pieces.pop()
            root = roots[number]
            pieces[-1] += mention(inner, number, root, colours.get(root))
    rest = len(all_tokens) - len(tokens)
    ending = note(f"… and {counted(rest, 'more token')}") if rest else ""
    return f'<div dir="auto" style="line-height:2.1;margin:0.4em 0">{pieces[0]}</div>{ending}'


def weight_table(weights: Mapping[str, float], describe: Callable[[str], str], most: int) -> str:
    """`stop` and the largest weights as bars, each with its meaning."""
    names = sorted(weights, key=lambda name: (name != "stop", -abs(weights[name])))[:most]
    largest = max((abs(weights[name]) for name in names), default=0) or 1

    def bar(value: float) -> str:
        width = 4 * abs(value) / largest
        looks = f"margin-left:{4 - width if value < 0 else 4:.2f}em;width:{width:.2f}em;height:0.9em"
        return f'<div style="width:8em"><div style="{looks};background:{NEUTRAL}"></div></div>'

    rows = [
        [
            f'<span style="overflow-wrap:normal">{escape(name)}</span>',
            f'<span style="white-space:nowrap">{with_minus(weights[name], ".3g")}</span>',
            bar(weights[name]),
            escape(describe(name)),
        ]
        for name in names
    ]
    rest = len(weights) - len(names)
    ending = note(f"… and {counted(rest, 'smaller weight')}: see .weights") if rest else ""
    return table(["weight", "value", "", "meaning"], rows) + ending


def objective_curve(title: str, objectives: Sequence[float]) -> str:
    """An objective by step, as a small drawing with its first and last values."""
    kept = [*objectives[: -1 : 1 + len(objectives) // _CURVE_POINTS], objectives[-1]]
    values = list(filter(math.isfinite, kept))
    if not values:
        return ""
    low, span = min(values), max(values) - min(values) or 1
    points = " ".join(
        f"{4 + 272 * place / max(len(values) - 1, 1):.1f},{76 - 72 * (value - low) / span:.1f}"
        for place, value in enumerate(values)
    )
    caption = f"{title}: {with_minus(values[0], '.5g')} → {with_minus(values[-1], '.5g')}"
    return (
        '<div style="display:inline-block;margin:0.4em 1.5em 0 0">'
        f'<svg width="280" height="80" role="img" aria-label="The objective by step" style="border:1px solid '
        f'{GRID}"><polyline points="{points}" fill="none" stroke="{SELECTED}" stroke-width="2.5" '
        f'stroke-linejoin="round"/></svg>{note(caption)}</div>'
    )
