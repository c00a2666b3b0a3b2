"""The optimizers side by side from one start: their paths, their values by step, and where they end."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import plotly.graph_objects as go

from corewalk.core.exceptions import CorewalkError
from corewalk.core.trace import Callback
from corewalk.figures import style
from corewalk.figures.regions.map import maxima_traces, path_traces, surface_spec
from corewalk.figures.regions.marks import LEGEND, number
from corewalk.figures.style import Spec
from corewalk.models import Fit, TrainingOptions
from corewalk.models.training import fit_quietly
from corewalk.regions.history import History
from corewalk.regions.surface import Surface
from corewalk.text.document import Document

_LOOKS = {
    "boundary": (style.SELECTED, "solid"),
    "overshoot": (style.SERIES[4], "solid"),
    "region-maxima": (style.SERIES[2], "dot"),
    "lbfgs": (style.SERIES[3], "dash"),
    "enumerate": (style.NEUTRAL, "longdash"),
}


@dataclass(frozen=True)
class Outcome:
    """`gap` is to the global maximum, which is known only where `enumerate` finished."""

    optimizer: str
    objective: float
    steps: int
    descents: int
    stop_reason: str
    gap: float | None


def run_all(
    documents: Sequence[Document], options: TrainingOptions, callback: Callback | None = None
) -> tuple[list[Fit], list[str]]:
    """A run of each optimizer from the options' first start, and the refusal of `enumerate` if it cannot."""
    fits, refusals = list[Fit](), []
    for optimizer in _LOOKS:
        budget = None if optimizer == "enumerate" else options.max_steps
        chosen = replace(options, optimizer=optimizer, restarts=1, max_steps=budget)
        try:
            fits.append(fit_quietly(documents, chosen, callback=callback))
        except CorewalkError as refusal:
            if optimizer != "enumerate":
                raise
            refusals.append(str(refusal))
        if fits[-1].stop_reason == "stopped":
            break
    return fits, refusals


@dataclass(frozen=True, eq=False)
class Comparison:
    histories: list[History]
    surface: Surface
    outcomes: list[Outcome]

    @classmethod
    def of(cls, fits: Sequence[Fit], plane: Sequence[str] | None = None) -> "Comparison":
        histories = [History.of(fit) for fit in fits]
        if len({(fit.documents, fit.names, fit.options.l2) for fit in fits}) != 1:
            raise CorewalkError("optimizers can be compared only on the same documents, features and l2")
        tops = [fit.objective for fit in fits if fit.options.optimizer == "enumerate" and fit.converged]
        outcomes = [
            Outcome(
                fit.options.optimizer,
                fit.objective,
                len(fit.trace) - 1,
                sum(b.objective < a.objective - 1e-9 for a, b in zip(fit.trace, fit.trace[1:], strict=False)),
                fit.stop_reason,
                max(0.0, round(tops[0] - fit.objective, 9)) if tops else None,
            )
            for fit in fits
        ]
        return cls(histories, Surface.under(histories, plane), outcomes)

    def map_spec(self) -> Spec:
        """`enumerate` has no path to speak of: its star marks the global maximum."""
        spec = surface_spec(self.surface)
        for history in reversed(self.histories):
            if (name := history.fit.options.optimizer) != "enumerate":
                lines = path_traces(self.surface, history, _LOOKS[name][0], name, detailed=False)
                lines[0]["line"].update(dash=_LOOKS[name][1], width=1.5 if name == "overshoot" else 3)
                lines[1]["line"]["width"] = 1.5 if name == "overshoot" else 3
                spec["data"] += lines
        spec["data"] += maxima_traces(self.surface)
        return spec

    def progress_spec(self, names_only: bool = False) -> Spec:
        """The objective by step. Runs differ a hundredfold in length, so the axis is logarithmic."""
        longest = max(len(history.trace) for history in self.histories)
        traces = []
        for history, outcome in zip(self.histories, self.outcomes, strict=True):
            values = [float(step.objective) for step in history.trace]
            steps = list(range(len(values)))
            if outcome.optimizer == "enumerate":
                steps, values = [0, longest - 1], [outcome.objective] * 2
            name, (colour, dash) = outcome.optimizer, _LOOKS[outcome.optimizer]
            gap = "" if outcome.gap is None else f", gap {number(outcome.gap, 2)}"
            traces.append(
                {
                    "type": "scatter",
                    "mode": "lines",
                    "name": f"{name}: {number(outcome.objective, 6)} in {outcome.steps:,} steps{gap}",
                    "legendgroup": outcome.optimizer,
                    "x": [step + 1 for step in steps],
                    "y": values,
                    "customdata": steps,
                    "line": {
                        "color": colour,
                        "dash": dash,
                        "width": 1.5 if outcome.optimizer == "overshoot" else 3,
                    },
                    "hovertemplate": f"{name}, step %{{customdata}}<br>%{{y:.8~g}}<extra></extra>",
                }
            )
            traces[-1].update({"name": name} if names_only else {})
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

    def spec(self) -> Spec:
        """The map and the progress in one figure."""
        left, right = self.map_spec(), self.progress_spec()
        layout = left["layout"]
        layout["xaxis"]["domain"] = [0, 0.42]
        layout["xaxis2"] = {**right["layout"]["xaxis"], "domain": [0.56, 1], "anchor": "y2"}
        layout["yaxis2"] = {**right["layout"]["yaxis"], "anchor": "x2"}
        layout["legend2"] = {**LEGEND, "x": 0.56, "orientation": "v"}
        left["data"][0]["colorbar"]["x"] = 0.42
        moved = [{**trace, "xaxis": "x2", "yaxis": "y2", "legend": "legend2"} for trace in right["data"]]
        return {"data": left["data"] + moved, "layout": layout}


def optimizer_comparison(fits: Fit | Sequence[Fit], *, plane: Sequence[str] | None = None) -> go.Figure:
    """Several fits of one problem: their paths, final values, steps and gaps to the global maximum.

    Given a single fit, it first runs every optimizer from that fit's start; `enumerate` is left
    out where there are too many regions. `plane` is as for `region_map`.

    >>> from corewalk.regions.example import example_fit
    >>> optimizer_comparison(example_fit()).data[-1].name.endswith("gap 0")
    True
    """
    if not isinstance(fits, Sequence):
        fit = History.of(fits).fit
        fits, _ = run_all(fit.documents, fit.options)
    return style.figure(Comparison.of(fits, plane).spec())
