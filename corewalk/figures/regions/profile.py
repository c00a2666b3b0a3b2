"""One step: the true and the local objective along its direction, which part at α* (December, eq. 10)."""

from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from corewalk.core.exceptions import CorewalkError
from corewalk.figures import style
from corewalk.figures.regions.marks import LEGEND, number
from corewalk.figures.style import Spec
from corewalk.models import Fit
from corewalk.regions.history import History

_POINTS = 37
# A boundary this many steps' lengths ahead would leave the step itself too small to see.
_FAR = 8


@dataclass(frozen=True)
class Profile:
    """Along w + αd from where the step began: `true` is L, and `local` keeps the antecedents of its start.

    `taken` is the α at which the step ended. `cause` is what switches at `alpha_star`.
    """

    step: int
    alphas: list[float]
    true: list[float]
    local: list[float]
    alpha_star: float
    taken: float
    reached: float
    cause: str

    @classmethod
    def of(cls, history: History, step: int) -> "Profile | None":
        """Of the step that led to this entry of the trace; None where there is none, or it was not kept."""
        before, after = history.trace[max(step - 1, 0)], history.trace[step]
        if step == 0 or before.weights is None or after.weights is None:
            return None
        landscape, partition, start = history.landscape, history.landscape.partition, before.weights
        move, direction = after.weights - start, after.direction
        if direction is None:
            # A jump or a quasi-Newton step is its own direction; a crossing on the spot takes the next one's.
            ahead = history.weights(min(step + 1, len(history.trace) - 1))
            direction = move if move.any() else ahead - start
        if not direction.any():
            return None
        winners, taken = history.winners(step - 1), float(move @ direction / (direction @ direction))
        alpha_star, beyond = partition.next_region(start, direction, winners)
        if alpha_star * partition.reach(direction) <= 1e-9 * partition.reach(start):
            alpha_star = 0.0
        end = max(1.6 * taken, 3 * alpha_star if alpha_star <= _FAR * taken else 0)
        end = end or 0.2 * (partition.reach(start) or 1) / partition.reach(direction)
        marked = [alpha for alpha in (alpha_star, 2 * alpha_star, taken) if alpha < end]
        alphas = np.union1d(np.linspace(0, end, _POINTS), marked)

        scores, rates = partition.rows.times(start), partition.rows.times(direction)
        true, local = [], []
        for alpha in alphas:
            weights, moved = start + alpha * direction, scores + alpha * rates
            local.append(landscape.local_value(weights, moved[winners])[0])
            best = None if alpha <= alpha_star else np.maximum.reduceat(moved, partition.starts[:-1])
            true.append(local[-1] if best is None else landscape.local_value(weights, best)[0])
        first = np.flatnonzero(beyond != winners)[:1]
        one_switch = winners.copy()
        one_switch[first] = beyond[first]
        cause = "".join(map(history.phrase, landscape.switches(winners, one_switch)))
        return cls(step, alphas.tolist(), true, local, alpha_star, taken, float(after.objective), cause)

    def spec(self) -> Spec:
        end, alpha_star = self.alphas[-1], self.alpha_star
        title = f"Step {self.step}: " + (
            "no boundary ahead"
            if np.isinf(alpha_star)
            else f"α* = {number(alpha_star, 3)}" + ", beyond the plot" * (alpha_star > end)
        )
        line = {"type": "scatter", "mode": "lines", "x": self.alphas}
        hover = "α = %{x:.4g}<br>%{y:.10~g}"
        differences = np.subtract(self.true, self.local)
        reach = 1.15 * float(np.abs(differences).max()) or 1.0
        traces = [
            {
                **line,
                "y": self.true,
                "name": "true",
                "line": {"color": style.SELECTED, "width": 4},
                "hovertemplate": hover,
            },
            {
                **line,
                "y": self.local,
                "name": "local",
                "line": {"color": style.RIVAL, "width": 3, "dash": "dash"},
                "hovertemplate": hover,
            },
            {
                **line,
                "y": differences.tolist(),
                "yaxis": "y2",
                "name": "true − local",
                "fill": "tozeroy",
                "fillcolor": style.translucent(style.NEUTRAL, 0.3),
                "line": {"color": style.NEUTRAL, "width": 2},
                "hovertemplate": hover,
            },
            {
                "type": "scatter",
                "mode": "markers",
                "x": [self.taken],
                "y": [self.reached],
                "showlegend": False,
                "marker": {"size": 16, "color": style.SELECTED, "line": {"color": "#fff", "width": 3}},
                "hovertemplate": "the step ends here<br>" + hover + "<extra></extra>",
            },
        ]
        marks = [("α*", alpha_star)] + [("2α*", 2 * alpha_star)] * (alpha_star > end / 25)
        marks = [(name, alpha) for name, alpha in marks if alpha <= end]
        layout = style.layout(
            title,
            xaxis=style.axis(
                "α",
                anchor="y2",
                showgrid=False,
                zeroline=False,
                range=[-0.03 * end, end],
                nticks=5,
                exponentformat="e",
            ),
            yaxis=style.axis("objective", domain=[0.27, 1], zeroline=False, nticks=4),
            yaxis2=style.axis(domain=[0, 0.22], range=[-reach, reach], tickvals=[0], fixedrange=True),
            showlegend=True,
            legend=LEGEND,
            shapes=[
                {
                    "type": "line",
                    "x0": alpha,
                    "x1": alpha,
                    "yref": "paper",
                    "y0": 0,
                    "y1": 1,
                    "line": {"color": style.NEUTRAL, "width": 2, "dash": "solid" if name == "α*" else "dot"},
                }
                for name, alpha in marks
            ],
            annotations=[
                {
                    "text": f"<b>{name}</b>",
                    "x": alpha,
                    "xanchor": "left",
                    "yref": "paper",
                    "y": 0.27,
                    "yanchor": "bottom",
                    "showarrow": False,
                    "hovertext": style.plain(self.cause) or None,
                }
                for name, alpha in marks
            ],
            uirevision=f"step {self.step}",
        )
        return {"data": traces, "layout": layout}


def step_profile(fit: Fit, *, step: int | None = None, run: int | None = None) -> go.Figure:
    """The true and the local objective along the step that led to entry `step` of the trace.

    By default that is the first step to cross a boundary. `run` picks a restart other than the best.

    >>> from corewalk.regions.example import example_fit
    >>> [line.name for line in step_profile(example_fit(), step=1).data[:2]]
    ['true', 'local']
    """
    history = History.of(fit, run)
    if step is None:
        kept = [each for each in range(1, len(history.trace)) if history.trace[each].weights is not None]
        step = next((each for each in kept if history.event(each) == "cross"), min(1, len(kept)))
    profile = Profile.of(history, history.step_number(step))
    if profile is None:
        raise CorewalkError(
            f"entry {step} of the trace follows no line: it is the start, it did not move, or a long "
            "trace has not kept its weights; choose another step"
        )
    return style.figure(profile.spec())
