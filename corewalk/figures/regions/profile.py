"""One step of a run, drawn: the true and the local objective, and their difference."""

import numpy as np
import plotly.graph_objects as go

from corewalk.core.exceptions import CorewalkError
from corewalk.figures import style
from corewalk.figures.regions.marks import LEGEND, number
from corewalk.figures.style import Spec
from corewalk.models import Fit
from corewalk.regions.history import History
from corewalk.regions.profile import Profile


def profile_spec(profile: Profile) -> Spec:
    end, alpha_star = profile.alphas[-1], profile.alpha_star
    title = "no boundary ahead" if np.isinf(alpha_star) else f"α* = {number(alpha_star, 3)}"
    title += ", beyond the plot" if end < alpha_star < np.inf else ""
    hover = "α = %{x:.4g}<br>%{y:.10~g}"
    differences = np.subtract(profile.true, profile.local)
    reach = 1.15 * float(np.abs(differences).max()) or 1.0

    def curve(name: str, values: list[float], **line: object) -> Spec:
        return style.line_trace(profile.alphas, values, line, name=name, hovertemplate=hover)

    traces = [
        curve("true", profile.true, color=style.SELECTED, width=4),
        curve("local", profile.local, color=style.RIVAL, width=3, dash="dash"),
        curve("true − local", differences.tolist(), color=style.NEUTRAL, width=2)
        | {"yaxis": "y2", "fill": "tozeroy", "fillcolor": style.translucent(style.NEUTRAL, 0.3)},
        style.marker_trace(
            [profile.taken],
            [profile.reached],
            {"size": 16, "color": style.SELECTED, "line": {"color": "#fff", "width": 3}},
            showlegend=False,
            hovertemplate="the step ends here<br>" + hover + "<extra></extra>",
        ),
    ]
    marks = [("α*", alpha_star), ("2α*", 2 * alpha_star)] if alpha_star > end / 25 else [("α*", alpha_star)]
    marks = [(name, alpha) for name, alpha in marks if alpha <= end]
    layout = style.layout(
        f"Step {profile.step}: {title}",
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
            style.vertical_line(alpha, color=style.NEUTRAL, width=2, dash="solid" if name == "α*" else "dot")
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
                "hovertext": style.plain(profile.cause) or None,
            }
            for name, alpha in marks
        ],
        uirevision=f"step {profile.step}",
    )
    return {"data": traces, "layout": layout}


def step_profile(fit: Fit, *, step: int | None = None, run: int | None = None) -> go.Figure:
    """The true objective along one step, against the local objective that freezes the best antecedents.

    Args:
        fit: a fit of the max-antecedent model.
        step: the entry of the trace that the step led to. By default, the first step that crosses a boundary.
        run: the number of the restart to show. By default, the best.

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
    return style.figure(profile_spec(profile))
