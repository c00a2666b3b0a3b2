"""The views, as Streamlit components.

A height is a number of pixels or any CSS length; `fill(n)` is the window's, less n rem.
Handlers run before the page does, so the page always draws the state after the event.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from streamlit.components.v1 import declare_component

from corewalk import views
from corewalk.figures.style import Spec
from corewalk.text.document import Document
from corewalk.ui.safe import guarded
from corewalk.views.plot import PLOTLY_SCRIPT, Clicks, plot_data
from corewalk.views.text import text_data

Event = dict[str, Any]
Height = int | str | None


def fill(less: float, share: float = 1) -> str:
    return f"max(12rem, (100vh - {less}rem) * {share})"


def mount(
    view: str,
    data: Mapping[str, Any],
    *,
    key: str,
    on_event: Callable[[Event], None] | None = None,
    height: Height = None,
    max_height: Height = None,
) -> None:
    """Draw views/VIEW.js with `data`, which must be plain JSON."""

    def hear() -> None:
        event = st.session_state[key].get("event")
        if on_event is not None and event is not None:
            guarded(on_event)(event)

    shell = {"view": data, "height": _css(height), "maxHeight": _css(max_height), "plotly": _plotly_path()}
    _component(view)(key=key, data=shell, on_event_change=hear)


def plot(
    figure: go.Figure | Spec,
    *,
    key: str,
    height: Height = 360,
    on_click: Callable[[Event], None] | None = None,
    clicks: Clicks = "points",
) -> None:
    """A figure that keeps its zoom until `layout.uirevision` changes, and saves as PNG and SVG."""
    mount(
        "plot",
        plot_data(figure, key, clicks if on_click else None),
        key=key,
        on_event=on_click,
        height=height,
    )


def text(
    document: Document,
    roots: Sequence[int],
    *,
    key: str,
    on_select: Callable[[int], None] | None = None,
    height: Height = None,
    max_height: Height = None,
    **looks: Any,
) -> None:
    """The text with its mentions; `looks` are those of `views.text.text_data`."""

    def select(event: Event) -> None:
        if on_select is not None:
            on_select(int(event["mention"]))

    data = text_data(document, roots, **looks)
    mount("text", data, key=key, on_event=select, height=height, max_height=max_height)


def sliders(
    rows: Sequence[Mapping[str, Any]],
    *,
    key: str,
    on_change: Callable[[dict[str, float], str], None],
    on_other: Callable[[Event], None] | None = None,
    max_height: Height = None,
    **extras: Any,
) -> None:
    """Rows from `views.sliders`. `on_change` gets the new values and the id of the gesture."""

    def hear(event: Event) -> None:
        if "values" in event:
            st.session_state[f"{key}-serial"] = event["serial"]
            on_change(event["values"], event["gesture"])
        elif on_other is not None:
            on_other(event)

    data = {"sliders": rows, "serial": st.session_state.get(f"{key}-serial"), **extras}
    mount("sliders", data, key=key, on_event=hear, max_height=max_height)


def _css(height: Height) -> str:
    return f"{height}px" if isinstance(height, int) else height or ""


def _component(view: str) -> Callable[..., Any]:
    # The registry belongs to the running server, which this module can outlive in tests.
    known = st.session_state.setdefault("components", {})
    if view not in known:
        known[view] = st.components.v2.component(
            f"corewalk_{view}", js=_script(view), css=views.styles(view), isolate_styles=False
        )
    return known[view]


@cache
def _script(view: str) -> str:
    return views.script(view) + (Path(__file__).parent / "mount.js").read_text("utf-8")


def _plotly_path() -> str:
    """Where this server offers the installed plotly.js. Only a v1 component can serve a folder."""
    if "plotly" not in st.session_state:
        folder = declare_component("plotly", path=PLOTLY_SCRIPT.parent)
        st.session_state["plotly"] = f"component/{folder.name}/{PLOTLY_SCRIPT.name}"
    return st.session_state["plotly"]
