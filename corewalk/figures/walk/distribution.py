"""Where the walk from one mention stops: one row of P, as bars."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from corewalk.figures import style
from corewalk.figures.style import Spec, plain
from corewalk.models import Resolution

MOST_BARS = 12


def root_distribution(resolution: Resolution, mention: int) -> go.Figure:
    """Where this mention's walk stops: a bar for each of the 12 likeliest mentions, and one for the rest."""
    return style.figure(distribution_spec(resolution, mention))


def distribution_spec(resolution: Resolution, mention: int) -> Spec:
    chances, texts = resolution.root_distribution(mention), resolution.document.mention_texts
    likeliest = np.argsort(-chances, kind="stable")[:MOST_BARS]
    shown = sorted(int(end) for end in likeliest if chances[end] > 0)
    root, colours = resolution.roots[mention], style.cluster_colours(resolution.document, resolution.roots)
    bars = [
        (
            f"{'★ ' if end == root else ''}{end} {plain(texts[end], 24)}",
            chances[end],
            colours[resolution.roots[end]],
            end,
        )
        for end in shown
    ]
    rest = np.delete(chances, shown)
    others = [(f"{np.count_nonzero(rest)} others", rest.sum(), style.NEUTRAL, None)] if rest.any() else []
    title = f"Where a walk from {mention} {plain(texts[mention], 30)} stops"
    return chance_bars([*bars, *others], title, f"P[{mention}, j]")


def chance_bars(bars: Sequence[tuple[str, float, str, int | None]], title: str, quantity: str) -> Spec:
    """Bars from (escaped label, probability, colour, the mention to select)."""
    trace = style.bar_trace(
        [float(chance) for _, chance, _, _ in bars],
        [style.probability(chance) for _, chance, _, _ in bars],
        [colour for _, _, colour, _ in bars],
        customdata=[mention for *_, mention in bars],
        hovertemplate="%{x:.6~g}<extra></extra>",
    )
    layout = style.layout(
        title,
        xaxis=style.axis(quantity, range=[0, 1.12], tickvals=[0, 0.25, 0.5, 0.75, 1], fixedrange=True),
        yaxis=style.row_axis([label + " " for label, *_ in bars], 5, showgrid=False),
    )
    return {"data": [trace], "layout": layout}
