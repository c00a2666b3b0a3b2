"""A training cluster's ρ as training went, and a collapse into singletons."""

from collections.abc import Sequence

import numpy as np

from corewalk.debugging.learned_roots import LearnedRoot, share_history
from corewalk.figures import style
from corewalk.figures.style import Spec, plain, probability
from corewalk.models import Fit

_MOST_MEMBERS = 7
_MOST_STOPS = 80
# Leaves out the amber, which looks like the colour of the learned root.
_COLOURS = (style.SERIES[0], *style.SERIES[2:])


def shares_spec(fit: Fit, cluster: LearnedRoot) -> Spec:
    """The members' ρ at one step, beside their ρ over all steps. The slider works without a server."""
    steps, history = share_history(fit, cluster)
    texts = fit.documents[cluster.document].mention_texts
    urgency = history.max(axis=0) + np.isin(cluster.members, [cluster.learned, cluster.decoded])
    shown = np.sort(np.argsort(-urgency, kind="stable")[:_MOST_MEMBERS])
    members = [cluster.members[place] for place in shown]
    labels = [f"{member} {plain(texts[member], 20)}" for member in members]
    colours = [style.REWARD if m == cluster.learned else _COLOURS[n] for n, m in enumerate(members)]
    shares = history[:, shown]
    if len(members) < len(cluster.members):
        shares = np.column_stack([shares, np.delete(history, shown, axis=1).sum(axis=1)])
        labels.append(f"{len(cluster.members) - len(members)} others")
        colours.append(style.NEUTRAL)

    def at(place: int) -> tuple[list[float], list[str]]:
        return shares[place].round(6).tolist(), [probability(share) for share in shares[place]]

    bars = style.bar_trace(*at(-1), colours, hoverinfo="x")
    courses = [
        style.line_trace(
            steps, course.round(6).tolist(), {"color": colour, "width": 2.5}, xaxis="x2", yaxis="y2"
        )
        | {"hovertemplate": f"{label}<br>step %{{x}}: ρ = %{{y:.4f}}<extra></extra>"}
        for course, label, colour in zip(shares.T, labels, colours, strict=True)
    ]
    stops = [
        {
            "label": f"{steps[place]} · {fit.trace[steps[place]].stage}",
            "method": "update",
            "args": [
                {"x": [at(place)[0]], "text": [at(place)[1]]},
                {"shapes[0].x0": steps[place], "shapes[0].x1": steps[place]},
                [0],
            ],
        }
        for place in np.unique(np.linspace(0, len(steps) - 1, _MOST_STOPS).round().astype(int))
    ]
    keyed = [f'{label} <span style="color:{c}">■</span> ' for label, c in zip(labels, colours, strict=True)]
    scrubber = {
        "steps": [stop | {"label": plain(str(stop["label"]))} for stop in stops],
        "active": len(stops) - 1,
        "currentvalue": {
            "prefix": "Drag through training: step ",
            "font": {"size": style.FONT_SIZE, "color": style.SELECTED},
        },
        "font": {"color": style.CLEAR, "size": 1},
        "ticklen": 0,
        "minorticklen": 0,
        "bgcolor": style.SELECTED,
        "bordercolor": style.NEUTRAL,
        "pad": {"t": 52},
    }
    layout = style.layout(
        xaxis=style.axis(
            "ρ, its share of the root",
            domain=[0, 0.36],
            range=[0, 1.2],
            tickvals=[0, 0.5, 1],
            fixedrange=True,
        ),
        yaxis=style.row_axis(keyed, 4, showgrid=False),
        xaxis2=style.axis("step of training", domain=[0.46, 1], anchor="y2"),
        yaxis2=style.axis("ρ", range=[-0.02, 1.02], anchor="x2", fixedrange=True),
        shapes=[style.vertical_line(steps[-1], color=style.SELECTED, width=2) | {"xref": "x2"}],
        sliders=[scrubber],
        uirevision=f"{id(fit)} {cluster.document} {cluster.members[0]}",
    )
    return {"data": [bars, *courses], "layout": layout}


def collapse_spec(steps: Sequence[int], shares: Sequence[float], gold: float) -> Spec:
    """The share of mentions that are their own root, step by step; at 100% all are singletons."""
    line = style.line_trace(
        list(steps), list(shares), {"color": style.BAD}, mode="lines+markers", hoverinfo="x+y"
    )
    wanted = {
        "type": "line",
        "xref": "paper",
        **{"x0": 0, "x1": 1, "y0": gold, "y1": gold},
        "line": {"color": style.GOOD, "dash": "dash"},
        "label": {"text": f"in the gold: {gold:.0%}", "textposition": "end", "yanchor": "bottom"},
    }
    layout = style.layout(
        "Mentions that are their own root",
        xaxis=style.axis("step of training"),
        yaxis=style.axis("share of the mentions", range=[0, 1.05], tickformat=".0%"),
        shapes=[wanted],
    )
    return {"data": [line], "layout": layout}
