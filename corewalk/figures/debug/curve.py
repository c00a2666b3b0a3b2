"""The CoNLL F1 against one weight."""

import math

from corewalk.debugging.changes import SIDES
from corewalk.debugging.trials import Curve
from corewalk.display.words import counted
from corewalk.figures import style
from corewalk.figures.style import Spec

_LOOKS = {"held_out": (style.SELECTED, "solid"), "trained_on": (style.NEUTRAL, "dash")}


def curve_spec(curve: Curve, advised: float | None = None) -> Spec:
    """A line each for held-out and training documents. The current and the advised weight are marked."""
    lines = [
        style.line_trace(
            curve.values,
            [None if math.isnan(score) else 100 * score for score in scores],
            {"color": _LOOKS[side][0], "dash": _LOOKS[side][1], "width": 3},
            mode="lines+markers",
            name=f"{counted(curve.documents[side], 'document')} {SIDES[side]}",
            marker={"size": 8},
            hovertemplate=f"%{{y:.2f}} at %{{x:.2f}}, {SIDES[side]}<extra></extra>",
        )
        for side, scores in curve.scores.items()
    ]
    marks = [("now", curve.now, style.NEUTRAL, advised is not None and advised > curve.now)]
    if advised is not None and min(curve.values) <= advised <= max(curve.values):
        marks.append(("advised", advised, style.GOOD, advised < curve.now))
    layout = style.layout(
        xaxis=style.axis(f"the weight of {style.plain(curve.weight, 30)}", zeroline=False),
        yaxis=style.axis("CoNLL F1"),
        showlegend=True,
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        shapes=[style.vertical_line(x, color=colour, dash="dot", width=2) for _, x, colour, _ in marks],
        # The two words lie back to back, so that they never meet.
        annotations=[
            {"text": word, "x": x, "yref": "paper", "y": 0, "yanchor": "bottom", "showarrow": False}
            | {"xanchor": "right" if is_left else "left", "xshift": -3 if is_left else 3}
            for word, x, _, is_left in marks
        ],
    )
    return {"data": lines, "layout": layout}
