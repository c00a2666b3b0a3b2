"""Cross-validated scores with their intervals, against the trivial baselines."""

from collections.abc import Mapping
from textwrap import wrap

from corewalk.evaluation import BASELINE_TITLES, Evaluation
from corewalk.figures import style
from corewalk.figures.style import Spec, plain


def evaluations_spec(evaluations: Mapping[str, Evaluation], selected: str, rival: str | None = None) -> Spec:
    """A row for each evaluation and for each baseline of the selected one. Small marks are single folds."""
    rows = [
        (BASELINE_TITLES[key], scores["conll_f1"]) for key, scores in evaluations[selected].baselines.items()
    ]
    marks = {"x": [100 * f1 for _, f1 in rows], "y": list(range(len(rows)))}
    data = [_scores(marks, {"color": style.NEUTRAL, "size": 11, "symbol": "diamond"})]
    for name, evaluation in evaluations.items():
        colour = {selected: style.SELECTED, rival: style.RIVAL}.get(name, style.NEUTRAL)
        f1, (low, high), row = evaluation.conll_f1, evaluation.interval, len(rows)
        rows.append((f"⚠ not held out · {name}" if evaluation.seen else name, f1))
        folds = style.marker_trace(
            [100 * fold.conll_f1 for fold in evaluation.folds],
            [row + 0.22] * len(evaluation.folds),
            {"symbol": "line-ns-open", "color": colour, "size": 8},
            hovertemplate="one fold: %{x:.2f}<extra></extra>",
        )
        interval = {"array": [100 * (high - f1)], "arrayminus": [100 * (f1 - low)], "color": colour}
        pooled = {"x": [100 * f1], "y": [row], "error_x": interval | {"symmetric": False, "thickness": 3}}
        data += [folds, _scores(pooled, {"color": colour, "size": 14})]
    held_out = not any(evaluation.seen for evaluation in evaluations.values())
    layout = style.layout(
        f"CoNLL F1{' on held-out documents' if held_out else ''}, with its 95% interval; ticks are folds",
        xaxis=style.axis("CoNLL F1"),
        yaxis=style.axis(
            tickvals=list(range(len(rows))),
            ticktext=[
                "<br>".join(f"{plain(line)} " for line in wrap(name, 46, max_lines=3, placeholder=" …"))
                for name, _ in rows
            ],
            range=[len(rows) - 0.4, -0.8],
            zeroline=False,
        ),
        uirevision=str(len(rows)),
    )
    return {"data": data, "layout": layout}


def _scores(points: Spec, marker: Spec) -> Spec:
    return style.marker_trace(
        **points,
        marker=marker,
        mode="markers+text",
        text=[f"{value:.1f}" for value in points["x"]],
        textposition="top center",
        hovertemplate="%{x:.2f}<extra></extra>",
    )
