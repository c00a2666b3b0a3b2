"""Q and P as heat maps: a row for each mention that a walk starts from."""

import numpy as np
import plotly.graph_objects as go

from corewalk.core.arrays import FloatArray
from corewalk.core.walk.roots import absorb
from corewalk.figures import style
from corewalk.figures.style import Spec, plain
from corewalk.models import Resolution
from corewalk.text.document import require_mention

# More rows than this would be thinner than a pixel; the figure then shows the rows around the mention.
MOST_ROWS = 400
_NAMED_ROWS = 32
_NUMBERED_CELLS, _ROOMY_CELLS = 11, 5


def transition_heat_map(resolution: Resolution, mention: int | None = None) -> go.Figure:
    """The matrix Q as a heat map: row i, column j is the chance q_ij of moving from mention i to mention j.

    The first column is the chance q_i0 of stopping. The row of `mention` is outlined. A long document shows
    only the 400 rows around that mention.
    """
    window = _window(resolution, mention)
    moves = resolution.walk.matrix[window, window].toarray()
    values = np.column_stack([resolution.stops[window], moves])
    return _heat_map(resolution, mention, window, values, "Q: one move, from row to column", "q", "moves to")


def root_heat_map(resolution: Resolution, mention: int | None = None) -> go.Figure:
    """The matrix P as a heat map: row i, column j is the chance that a walk from mention i stops at j.

    The row of `mention` is outlined. A long document shows only the 400 rows around that mention.
    """
    window = _window(resolution, mention)
    values = absorb(resolution.walk, np.eye(resolution.walk.size, window.stop - window.start, -window.start))
    title = "P = (I − Q)⁻¹ diag(q₀): where a walk from each row stops"
    return _heat_map(resolution, mention, window, values[window], title, "P", "stops at")


def _window(resolution: Resolution, mention: int | None) -> slice:
    centre = 0 if mention is None else require_mention(resolution.document, mention)
    end = min(resolution.walk.size, max(centre + MOST_ROWS // 2, MOST_ROWS))
    return slice(max(0, end - MOST_ROWS), end)


def _heat_map(
    resolution: Resolution,
    mention: int | None,
    window: slice,
    values: FloatArray,
    title: str,
    symbol: str,
    verb: str,
) -> go.Figure:
    rows = list(range(window.start, window.stop))
    has_stop = values.shape[1] > len(rows)
    names = [f"{row} {plain(resolution.document.mention_texts[row], 16)}" for row in rows]
    columns, column_names = ([window.start - 1, *rows], ["stop", *names]) if has_stop else (rows, names)
    trace: Spec = {
        "type": "heatmap",
        "x": columns,
        "y": rows,
        # Single precision halves what is sent, and holds the six digits that hovering shows.
        "z": values.astype(np.float32),
        "zmin": 0,
        "zmax": 1,
        "colorscale": style.PROBABILITY_SCALE,
        "colorbar": {"thickness": 10, "outlinewidth": 0, "title": {"text": symbol}},
        "hovertemplate": f"%{{y}} {verb} %{{x}}: %{{z:.6~g}}<extra></extra>",
    }
    data = [trace]
    ticks: list[Spec] = [{"labelalias": {str(columns[0]).replace("-", "−"): "stop"}} if has_stop else {}, {}]
    if len(rows) <= _NAMED_ROWS:
        trace |= {"xgap": 1, "ygap": 1}
        ticks = [
            {"tickvals": columns, "ticktext": column_names, "tickangle": -45},
            {"tickvals": rows, "ticktext": names},
        ]
    if len(rows) <= _NUMBERED_CELLS:
        # In a larger table the cells are too narrow for "<0.01".
        least = 0.005 if len(rows) > _ROOMY_CELLS else 1e-300
        for picked, font in (((values >= least) & (values < 0.6), {}), (values >= 0.6, {"color": "#ffffff"})):
            down, across = np.nonzero(picked)
            labels = [style.probability(value) for value in values[down, across]]
            data.append(
                style.text_trace(np.take(columns, across), np.take(rows, down), labels, textfont=font)
            )
    if len(rows) < resolution.walk.size:
        title += f" ({rows[0]} to {rows[-1]})"
    plain_axis = {"showgrid": False, "zeroline": False}
    layout = style.layout(
        title,
        xaxis=style.axis(f"{verb} mention j", range=[window.start - 0.5 - has_stop, window.stop - 0.5]),
        yaxis=style.axis("from mention i", range=[window.stop - 0.5, window.start - 0.5]),
        uirevision=f"{resolution.document.digest} {window} {symbol}",
        meta={"width": 520},
    )
    layout["xaxis"] |= plain_axis | ticks[0]
    layout["yaxis"] |= plain_axis | ticks[1]
    if mention is not None:
        layout["shapes"] = [style.row_outline(mention, 2)]
    return style.figure({"data": data, "layout": layout})
