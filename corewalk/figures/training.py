"""Pictures of a training: its objective, the paths of its weights, and the roots that it learned."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import plotly.graph_objects as go

from corewalk.core.trace import Step
from corewalk.figures import style
from corewalk.figures.style import Spec, plain
from corewalk.models import Fit
from corewalk.text.document import Document

NAMED_PATHS = 8
MOST_CLUSTERS = 60
_MOST_PATHS = 40
_MOST_POINTS = 400
_SMALLEST_SHARE = 0.01


def objective_trajectory(fit: Fit) -> go.Figure:
    """The objective at each step of training, with the penalty included.

    A walk fit gets a panel for each stage. A max-antecedent fit is drawn by `region_trajectory`.
    """
    if fit.model.kind == "max-antecedent":
        from corewalk.figures.regions.trajectory import region_trajectory

        return region_trajectory(fit)
    return style.figure(trajectory_spec(fit.trace))


def trajectory_spec(steps: Sequence[Step]) -> Spec:
    """A panel for each of the last two stages, as each has an objective of its own."""
    stages = [list(group) for _, group in groupby(enumerate(steps), key=lambda entry: entry[1].stage)][-2:]
    data, layout = [], style.layout("Objective, penalty included", margin={"l": 8, "r": 12, "t": 36, "b": 8})
    for panel, stage in enumerate(stages):
        suffix, shown = str(panel + 1) if panel else "", _sample(stage)
        trace = style.line_trace(
            [number for number, _ in shown],
            [step.objective for _, step in shown],
            {"color": style.NEUTRAL, "width": 3},
            mode="lines+markers" if len(shown) < 60 else "lines",
            hovertemplate="step %{x}: %{y:.8~g}<extra></extra>",
        )
        data.append(trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"})
        name = stage[0][1].stage
        domain = [0, 1] if len(stages) == 1 else [[0, 0.44], [0.56, 1]][panel]
        title = f"step<br>{plain(name)}" if name else "step"
        layout[f"xaxis{suffix}"] = style.axis(title, domain=domain, anchor=f"y{suffix}", tickformat="d")
        layout[f"yaxis{suffix}"] = style.axis(anchor=f"x{suffix}", zeroline=False, exponentformat="none")
        if len(stage) < 6:
            layout[f"xaxis{suffix}"]["dtick"] = 1
    return {"data": data, "layout": layout}


def weight_paths(fit: Fit) -> go.Figure:
    """The weights at each step of training. It draws the 40 that moved most, and names the first 8."""
    return style.figure(paths_spec(fit.trace, fit.names))


def paths_spec(steps: Sequence[Step], names: Sequence[str]) -> Spec:
    kept = _sample([(number, step) for number, step in enumerate(steps) if step.weights is not None])
    numbers = [number for number, _ in kept]
    weights = np.array([step.weights for _, step in kept]).reshape(len(kept), len(names))
    # In a run that trains on from a model, the largest weights may hardly move.
    changes = np.abs(weights[-1] - weights[0]) if kept else np.zeros(0)
    largest = np.argsort(-changes, kind="stable")[:_MOST_PATHS]
    named = sorted(largest[:NAMED_PATHS], key=lambda column: -weights[-1, column])
    data = []
    for column in [*largest[NAMED_PATHS:], *named]:
        rank = named.index(column) if column in named else None
        line = {"color": style.GRID, "width": 1.5}
        if rank is not None:
            line = {"color": style.SERIES[rank], "width": 2.5, "dash": "dash" if rank % 2 else "solid"}
        hover = plain(names[column], 80) + "<br>step %{x}: %{y:.6~g}<extra></extra>"
        trace = style.line_trace(numbers, weights[:, column].tolist(), line, hovertemplate=hover)
        data.append(trace | {"name": plain(names[column], 26), "showlegend": rank is not None})
    title = (
        "Weights"
        if len(names) <= _MOST_PATHS
        else f"The {_MOST_PATHS} of {len(names):,} weights that moved most"
    )
    layout = style.layout(
        title,
        xaxis=style.axis("step"),
        yaxis=style.axis("weight"),
        showlegend=True,
        legend={"font": {"size": style.FONT_SIZE - 1}},
    )
    return {"data": data, "layout": layout}


def learned_roots(fit: Fit, document: Document | str | int = 0, step: int | None = None) -> go.Figure:
    """Each mention's share ρ of its gold cluster's root, with a bar for each cluster, the largest first.

    Args:
        fit: a fit of the walk model.
        document: one of the training documents, its name, or its index.
        step: the step of training to show. By default, the end.
    """
    trained_on = fit.documents[fit.place_of(document)]
    shares, texts = fit.root_shares(document, step), trained_on.mention_texts
    groups = sorted(
        (members for members in trained_on.gold_groups if len(members) > 1), key=len, reverse=True
    )
    segments: list[tuple[int, float, float, str, int | None]] = []
    for row, members in enumerate(groups[:MOST_CLUSTERS]):
        large = sorted((m for m in members if shares[m] >= _SMALLEST_SHARE), key=lambda m: -shares[m])
        parts: list[tuple[float, str, int | None]] = [
            (float(shares[m]), f"{'★ ' if m == large[0] else ''}{m} {plain(texts[m], 28)}", m) for m in large
        ]
        if others := [m for m in members if m not in large]:
            parts.append((float(shares[others].sum()), f"{len(others)} others", None))
        starts = np.cumsum([0, *(share for share, _, _ in parts)]).tolist()
        segments += [(row, start, *part) for start, part in zip(starts, parts, strict=False)]
    trace = {
        "type": "bar",
        "orientation": "h",
        "y": [row for row, *_ in segments],
        "base": [start for _, start, *_ in segments],
        "x": [share for _, _, share, *_ in segments],
        "text": [f"{label}: {style.probability(share)}" for _, _, share, label, _ in segments],
        "hovertext": [f"{label}: ρ = {share:.6g}" for _, _, share, label, _ in segments],
        "customdata": [mention for *_, mention in segments],
        "hoverinfo": "text",
        "textposition": "inside",
        "insidetextanchor": "start",
        "textangle": 0,
        "textfont": {"color": "#1c1f24"},
        "marker": {
            "color": [style.REWARD if start == 0 else "#b9bfc8" for _, start, *_ in segments],
            "line": {"color": style.NEUTRAL, "width": 1},
        },
    }
    shown = groups[:MOST_CLUSTERS]
    which = f"the {len(shown)} largest of {len(groups)} clusters" if groups != shown else "each cluster"
    layout = style.layout(
        f"Root shares ρ in {which}" if groups else "Every gold cluster here is a singleton, and its own root",
        barmode="overlay",
        height=90 + 28 * max(len(shown), 4),
        margin={"l": 8, "r": 12, "t": 56, "b": 8},
        uniformtext={"minsize": style.FONT_SIZE - 1, "mode": "hide"},
        xaxis=style.axis(range=[0, 1], fixedrange=True, side="top"),
        yaxis=style.row_axis(
            [f"{plain(texts[each[0]], 24)} ({len(each)}) " for each in shown], 4, showgrid=False
        ),
    )
    return style.figure({"data": [trace], "layout": layout})


def _sample(steps: Sequence[tuple[int, Step]]) -> Sequence[tuple[int, Step]]:
    """At most `_MOST_POINTS` evenly spaced steps, including the first and the last."""
    if len(steps) <= _MOST_POINTS:
        return steps
    return [steps[place] for place in np.linspace(0, len(steps) - 1, _MOST_POINTS).astype(int)]
