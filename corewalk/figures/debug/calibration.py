"""How often a root with probability p is in the right entity."""

from collections.abc import Sequence

from scipy import special

from corewalk.debugging.confidence import Bin
from corewalk.figures import style
from corewalk.figures.style import Spec


def calibration_spec(bins: Sequence[Bin]) -> Spec:
    """Each bin's share of right roots with its binomial 95% interval, above a histogram of the roots."""
    x, shares = [each.probability for each in bins], [each.share_right for each in bins]
    lows, highs = zip(*map(_clopper_pearson, bins), strict=True)
    dashed = {"color": style.NEUTRAL, "dash": "dash", "width": 1.5}
    diagonal = style.line_trace([0, 1], [0, 1], dashed, name="if p were exact", hoverinfo="skip")
    hovers = [f"p from {b.low:.1f} to {b.high:.1f}: {b.right:,} of {b.count:,} roots are right" for b in bins]
    observed = style.marker_trace(
        x,
        shares,
        {"color": style.SELECTED, "size": 10},
        mode="lines+markers",
        name="observed (95% interval, if roots were independent)",
        error_y={
            "array": [high - share for high, share in zip(highs, shares, strict=True)],
            "arrayminus": [share - low for low, share in zip(lows, shares, strict=True)],
            "thickness": 1.2,
        },
        hovertext=hovers,
        hoverinfo="text",
    )
    counts = {
        "type": "bar",
        "x": [(each.low + each.high) / 2 for each in bins],
        "y": [each.count for each in bins],
        "width": [0.92 * (each.high - each.low) for each in bins],
        "text": [f"{each.count:,}" for each in bins],
        "textposition": "outside",
        "cliponaxis": False,
        "marker": {"color": style.translucent(style.NEUTRAL, 0.5)},
        "yaxis": "y2",
        "showlegend": False,
        "hoverinfo": "skip",
    }
    layout = style.layout(
        "How often a root with probability p is in the right entity",
        xaxis=style.axis("p, the probability of the root", range=[0, 1.01], anchor="y2", dtick=0.1),
        yaxis=style.axis("share in the right entity", range=[0, 1.03], domain=[0.22, 1], tickformat=".0%"),
        yaxis2=style.axis("roots", domain=[0, 0.15], showticklabels=False, showgrid=False),
        showlegend=True,
        legend={"x": 0.99, "xanchor": "right", "y": 0.24, "yanchor": "bottom"},
    )
    return {"data": [diagonal, observed, counts], "layout": layout}


def _clopper_pearson(each: Bin) -> tuple[float, float]:
    right, wrong = each.right, each.count - each.right
    low = special.betaincinv(right, wrong + 1, 0.025) if right else 0
    high = special.betaincinv(right + 1, wrong, 0.975) if wrong else 1
    return float(low), float(high)
