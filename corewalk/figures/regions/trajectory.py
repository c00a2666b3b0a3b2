"""The objective by step, banded by region, with crossings, slides and releases marked."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np
import plotly.graph_objects as go

from corewalk.display.words import counted
from corewalk.figures import style
from corewalk.figures.regions.marks import EVENTS, LEGEND, Cursor, run_colour
from corewalk.figures.style import Spec
from corewalk.models import Fit
from corewalk.regions.history import History

# With more bands or markers than this they would run together, so a strip of counts replaces them.
_MOST_BANDS = 100
_MOST_MARKERS = 100
_BINS = 50


@dataclass(frozen=True)
class Band:
    """Steps `first` to `last` all end in one region."""

    region: int | None
    first: int
    last: int


@dataclass(frozen=True)
class Trajectory:
    """`runs` holds every restart's objective by step; the other fields describe the run `shown`.

    `switch_counts` is set for `lbfgs`, whose every step crosses many boundaries.
    """

    runs: list[list[float]]
    shown: int
    events: list[str]
    bands: list[Band]
    switch_counts: list[int] | None

    @classmethod
    def of(cls, history: History) -> "Trajectory":
        trace, bands = history.trace, []
        for region, group in groupby(range(len(trace)), key=lambda step: trace[step].region):
            steps = list(group)
            bands.append(Band(region, steps[0], steps[-1]))
        runs = [[float(step.objective) for step in run.trace] for run in history.fit.search.runs]
        counts = None if history.is_exact else [step.switch_count for step in trace]
        return cls(runs, history.run, [history.event(step) for step in range(len(trace))], bands, counts)

    @property
    def values(self) -> list[float]:
        return self.runs[self.shown]

    def cursor(self, step: int) -> Cursor:
        way = tuple((each, self.values[each]) for each in range(max(step - 1, 0), step + 1))
        return Cursor(way[-1], way)

    def spec(self) -> Spec:
        crowded = len(self.bands) > _MOST_BANDS
        regions = len({band.region for band in self.bands})
        title = f"Objective by step: {counted(regions, 'region')}"
        last = max(1, min(max(map(len, self.runs)), 3 * len(self.values)) - 1)
        layout = style.layout(
            title,
            xaxis=style.axis("step", showgrid=False, zeroline=False, range=[-0.03 * last, 1.03 * last]),
            yaxis=style.axis("objective", zeroline=False),
            showlegend=True,
            legend=LEGEND,
        )
        layout["xaxis"].update({"dtick": 1} if last < 6 else {})
        if self.switch_counts is not None:
            return self._with_switches(layout, self.switch_counts)
        traces = [*self._lines(), *self._markers()]
        if crowded:
            width = -(-len(self.values) // _BINS)
            traces += self._counts(width)
            layout["yaxis"]["domain"] = [0.28, 1]
            layout["yaxis2"] = style.axis(f"per {width}", domain=[0, 0.22], nticks=2, fixedrange=True)
            layout["xaxis"]["anchor"] = "y2"
            layout.update(barmode="stack", bargap=0.1)
        else:
            layout["shapes"] = [self._band(place, band, last) for place, band in enumerate(self.bands)]
        return {"data": traces, "layout": layout}

    def _with_switches(self, layout: Spec, counts: list[int]) -> Spec:
        """Nearly every step is in a new region, so bars of the switches take the place of the bands."""
        bars = {
            "type": "bar",
            "y": counts,
            "customdata": list(range(len(counts))),
            "yaxis": "y2",
            "marker": {"color": EVENTS["cross"][2], "line": {"width": 0}},
            "hovertemplate": "step %{x}: %{y:,} antecedents switched<extra></extra>",
        }
        # The first steps switch thousands of times as many as the last.
        top = np.log10(max(*counts, 10)) + 0.1
        ticks = {"dtick": 1 + int(top > 3), "tickformat": "~s"}
        layout["yaxis2"] = style.axis("switches", domain=[0, 0.36], type="log", range=[-0.3, top], **ticks)
        layout["yaxis"]["domain"], layout["xaxis"]["anchor"] = [0.44, 1], "y2"
        layout["title"]["text"] = f"Objective, and {sum(counts):,} switches"
        return {"data": [*self._lines(), bars], "layout": layout | {"showlegend": False}}

    def _lines(self) -> list[Spec]:
        regions = [band.region for band in self.bands for _ in range(band.first, band.last + 1)]
        others = [
            {
                "type": "scatter",
                "mode": "lines",
                "y": values,
                "line": {"color": run_colour(run, self.shown), "width": 2},
                "showlegend": False,
                "hovertemplate": f"run {run}, step %{{x}}<br>objective %{{y:.8~g}}<extra></extra>",
            }
            for run, values in enumerate(self.runs)
            if run != self.shown
        ]
        shown = {
            "type": "scatter",
            "mode": "lines+markers" if len(self.values) <= 40 else "lines",
            "y": self.values,
            "customdata": list(range(len(self.values))),
            "text": [f"{event}, region {region}" for event, region in zip(self.events, regions, strict=True)],
            "line": {"color": style.SELECTED, "width": 3},
            "showlegend": False,
            "hovertemplate": "step %{x}: %{text}<br>objective %{y:.8~g}<extra></extra>",
        }
        return [*others, shown]

    def _steps_of(self, event: str) -> list[int]:
        return [step for step, each in enumerate(self.events) if each == event]

    def _markers(self) -> list[Spec]:
        crowded = len(self.bands) > _MOST_BANDS
        marked = [(self._steps_of(event), *looks) for event, looks in EVENTS.items()]
        falls = np.flatnonzero(np.diff(self.values) < -1e-9 * (1 + np.abs(self.values[1:]))) + 1
        # Only `enumerate` jumps downhill, and its order means nothing.
        descents = [step for step in falls.tolist() if self.events[step] != "jump"]
        marked.append((descents, "descent", "triangle-down", style.BAD))
        return [
            style.marker_trace(
                steps,
                [self.values[step] for step in steps],
                {"symbol": symbol, "color": colour, "size": 11 if len(steps) <= 30 else 6},
                name=name,
                hoverinfo="skip",
            )
            for steps, name, symbol, colour in marked
            if steps and (len(steps) <= _MOST_MARKERS or not crowded or name == "descent")
        ]

    def _counts(self, width: int) -> list[Spec]:
        traces = []
        for event, (name, _, colour) in EVENTS.items():
            if steps := self._steps_of(event):
                counts = np.bincount(np.array(steps) // width)
                traces.append(
                    {
                        "type": "bar",
                        "name": name,
                        "x": (np.arange(len(counts)) * width + (width - 1) / 2).tolist(),
                        "y": counts.tolist(),
                        "yaxis": "y2",
                        "marker": {"color": colour, "line": {"width": 0}},
                        "showlegend": len(steps) > _MOST_MARKERS,
                        "hovertemplate": f"{name}: %{{y}} of {width} steps<extra></extra>",
                    }
                )
        return traces

    def _band(self, place: int, band: Band, last: int) -> Spec:
        # A crossing is at the end of its step, so the steps that follow it lie in its region.
        end = band.last + 1 if band.last + 1 < len(self.values) else band.last + 0.03 * last
        has_room = (end - band.first) / last > 0.025 * (1 + len(str(band.region)))
        return {
            "type": "rect",
            "x0": band.first,
            "x1": end,
            "yref": "y domain",
            "y0": 0,
            "y1": 1,
            "layer": "below",
            "line": {"width": 0},
            "fillcolor": style.translucent(style.NEUTRAL, 0.07 if place % 2 else 0.2),
            "label": {
                "text": f"R{band.region}" if has_room else " ",
                "textposition": "bottom center",
            },
        }


def region_trajectory(fit: Fit, *, step: int | None = None, run: int | None = None) -> go.Figure:
    """The objective at each step, with a band for each region that the run passes through.

    For `lbfgs`, bars count the antecedents that each step switched.

    Args:
        fit: a fit of the max-antecedent model.
        step: a step of the run to mark.
        run: the number of the restart to highlight. By default, the best.

    >>> from corewalk.regions.example import example_fit
    >>> region_trajectory(example_fit(), step=2).layout.xaxis.title.text
    'step'
    """
    history = History.of(fit, run)
    trajectory = Trajectory.of(history)
    spec = trajectory.spec()
    return style.figure(spec if step is None else trajectory.cursor(history.step_number(step)).drawn_on(spec))
