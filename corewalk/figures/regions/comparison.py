"""The optimizers side by side from one start: their paths, their values by step, and where they end."""

from collections.abc import Sequence

import plotly.graph_objects as go

from corewalk.figures import style
from corewalk.figures.regions.map import maxima_traces, path_traces, surface_spec
from corewalk.figures.regions.marks import LEGEND, number
from corewalk.figures.style import Spec
from corewalk.figures.typesetting import Room
from corewalk.models import Fit
from corewalk.regions.comparison import ComparedRuns
from corewalk.regions.history import History
from corewalk.regions.search import RegionSearch

# Below this width there is room for the map alone.
_NARROW = 560
_LOOKS = {
    "boundary": (style.SELECTED, "solid"),
    "overshoot": (style.SERIES[4], "solid"),
    "region-maxima": (style.SERIES[2], "dot"),
    "lbfgs": (style.SERIES[3], "dash"),
    "enumerate": (style.NEUTRAL, "longdash"),
}


def paths_spec(comparison: ComparedRuns) -> Spec:
    """The map with each optimizer's path. `enumerate` has no path, only a star at the global maximum."""
    spec = surface_spec(comparison.surface)
    for history in reversed(comparison.histories):
        if (name := history.fit.options.optimizer) != "enumerate":
            lines = path_traces(comparison.surface, history, _LOOKS[name][0], name, detailed=False)
            lines[0]["line"].update(dash=_LOOKS[name][1], width=1.5 if name == "overshoot" else 3)
            lines[1]["line"]["width"] = 1.5 if name == "overshoot" else 3
            spec["data"] += lines
    spec["data"] += maxima_traces(comparison.surface)
    return spec


def progress_spec(comparison: ComparedRuns, names_only: bool = False) -> Spec:
    """The objective by step. Runs differ a hundredfold in length, so the axis is logarithmic."""
    longest = max(len(history.trace) for history in comparison.histories)
    traces = []
    for history, outcome in zip(comparison.histories, comparison.outcomes, strict=True):
        values = [float(step.objective) for step in history.trace]
        steps = list(range(len(values)))
        if outcome.optimizer == "enumerate":
            steps, values = [0, longest - 1], [outcome.objective] * 2
        name, (colour, dash) = outcome.optimizer, _LOOKS[outcome.optimizer]
        gap = "" if outcome.gap is None else f", gap {number(outcome.gap, 2)}"
        result = f"{name}: {number(outcome.objective, 6)} in {outcome.steps:,} steps{gap}"
        trace = style.line_trace(
            [step + 1 for step in steps],
            values,
            {"color": colour, "dash": dash, "width": 1.5 if name == "overshoot" else 3},
            customdata=steps,
            hovertemplate=f"{name}, step %{{customdata}}<br>%{{y:.8~g}}<extra></extra>",
        )
        traces.append(trace | {"name": name if names_only else result, "legendgroup": name})
    ticks = [0, 1, 3, 10, 30, 100, 300, 1000, 3000, 10000]
    layout = style.layout(
        "Objective by step",
        xaxis=style.axis(
            "step (logarithmic)",
            type="log",
            tickvals=[t + 1 for t in ticks],
            ticktext=list(map(str, ticks)),
        ),
        yaxis=style.axis("objective", zeroline=False),
        showlegend=True,
        legend={
            "x": 1,
            "xanchor": "right",
            "y": 0.02,
            "yanchor": "bottom",
            "bgcolor": style.CLEAR,
            "tracegroupgap": 0,
        },
    )
    return {"data": traces, "layout": {**layout, "legend": LEGEND} if names_only else layout}


def comparison_spec(comparison: ComparedRuns, room: Room | None = None) -> Spec:
    """The map and the progress in one figure. With a `room`, the legend has only the optimizers' names."""
    left, right = paths_spec(comparison), progress_spec(comparison, names_only=room is not None)
    layout = left["layout"] | {"legend2": right["layout"]["legend"]}
    if room is not None:
        layout.update(title={}, margin={"l": 8, "r": 8, "t": 18, "b": 8}, meta={"room": list(room)})
        left["data"] = [trace | {"showlegend": False} for trace in left["data"]]
        left["data"][0]["showscale"] = False
        if room.width < _NARROW:
            key = [trace | {"x": [None], "y": [None], "legend": "legend2"} for trace in right["data"]]
            layout["legend2"] = layout["legend2"] | {"font": {"size": 11}}
            return {"data": left["data"] + key, "layout": layout}
    layout["xaxis"]["domain"], left["data"][0]["colorbar"]["x"] = [0, 0.42], 0.42
    layout["xaxis2"] = {**right["layout"]["xaxis"], "domain": [0.56, 1], "anchor": "y2"}
    layout["yaxis2"] = {**right["layout"]["yaxis"], "anchor": "x2"}
    moved = [{**trace, "xaxis": "x2", "yaxis": "y2", "legend": "legend2"} for trace in right["data"]]
    return {"data": left["data"] + moved, "layout": layout}


def optimizer_comparison(fits: Fit | Sequence[Fit], *, plane: Sequence[str] | None = None) -> go.Figure:
    """Compare optimizers on one problem: their paths, final values, steps and gaps to the global maximum.

    Args:
        fits: max-antecedent fits of the same documents, features and `l2`. Given a single fit, every
            optimizer is first run from that fit's start, except `enumerate` if there are too many regions.
        plane: the names of the two weights to plot, as for `region_map`.

    >>> from corewalk.regions.example import example_fit
    >>> optimizer_comparison(example_fit()).data[-1].name.endswith("gap 0")
    True
    """
    if not isinstance(fits, Sequence):
        fit = History.of(fits).fit
        fits = RegionSearch(fit.documents, fit.options, compare=True).run().fits
    return style.figure(comparison_spec(ComparedRuns.of(fits, plane)))
