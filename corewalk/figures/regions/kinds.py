"""A run's switches of antecedent, summed up by kind."""

from collections.abc import Sequence

from corewalk.figures import style
from corewalk.figures.regions.marks import EVENTS
from corewalk.figures.style import Spec

_MOST_KINDS = 6


def kinds_spec(kinds: Sequence[tuple[str, int]]) -> Spec:
    """A bar for each of the commonest kinds. Its words go above it, where a narrow screen has room."""
    shown, total = list(kinds[:_MOST_KINDS]), sum(count for _, count in kinds)
    if others := kinds[_MOST_KINDS:]:
        shown.append((f"{len(others)} other kinds", sum(count for _, count in others)))
    counts, rows = [count for _, count in shown], range(len(shown))
    bars = style.bar_trace(
        counts,
        [f"{count:,}" for count in counts],
        [EVENTS["cross"][2]] * len(shown),
        width=0.32,
        hoverinfo="skip",
    )
    bars["constraintext"] = "none"
    words = style.text_trace(
        [0] * len(shown),
        [row - 0.44 for row in rows],
        [kind for kind, _ in shown],
        textposition="middle right",
    )
    layout = style.layout(
        "The run's switches, by kind" if total else "No antecedent switched in this run",
        xaxis={"visible": False, "range": [0, 1.25 * max(counts, default=1)], "fixedrange": True},
        yaxis={"visible": False, "range": [max(len(shown), 4) - 0.7, -0.8], "fixedrange": True},
    )
    return {"data": [bars, words], "layout": layout}
