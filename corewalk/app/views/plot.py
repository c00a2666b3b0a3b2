"""What the plot view draws, and where its copy of plotly.js lies."""

from pathlib import Path
from typing import Any, Literal

import msgspec
import plotly
import plotly.graph_objects as go

from corewalk.figures.style import Spec

Clicks = Literal["points", "anywhere"]

PLOTLY_SCRIPT = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"


def plot_data(figure: go.Figure | Spec, name: str = "figure", clicks: Clicks | None = None) -> dict[str, Any]:
    """The data of plot.js. `name` is that of a saved picture."""
    try:
        text = msgspec.json.encode(figure).decode()
    except TypeError:
        # Slower, but it knows figures and arrays.
        text = plotly.io.to_json(figure, validate=False)
    return {"figure": text, "name": name, "clicks": clicks}
