"""What the plot view draws, and where plotly.js is installed."""

from pathlib import Path
from typing import Any, Literal

import msgspec
import plotly
import plotly.graph_objects as go

from corewalk.figures.style import Spec

Clicks = Literal["points", "anywhere"]

PLOTLY_SCRIPT = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"


def plot_data(figure: go.Figure | Spec, name: str = "figure", clicks: Clicks | None = None) -> dict[str, Any]:
    """The data of plot.js. `name` is the file name for a downloaded picture."""
    try:
        text = msgspec.json.encode(figure).decode()
    except TypeError:
        # Slower, but it can encode a `go.Figure` and NumPy arrays.
        text = plotly.io.to_json(figure, validate=False)
    return {"figure": text, "name": name, "clicks": clicks}
