"""The views, as Streamlit components.

A height is any CSS length, or empty for none; `fill(n)` is the window's height minus n rem. `on` is a
page and a function that turns a message from the view into an event for that page.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import plotly.graph_objects as go
import streamlit as st

from corewalk.app import views
from corewalk.app.controllers.events import Event, Select
from corewalk.app.controllers.page import Page
from corewalk.app.streamlit import host, session
from corewalk.app.streamlit.server import PLOTLY_PATH
from corewalk.app.views.plot import Clicks, plot_data
from corewalk.app.views.text import text_data
from corewalk.figures.style import Spec
from corewalk.figures.typesetting import USUAL_ROOM, Room
from corewalk.text.document import Document

Message = dict[str, Any]
Handler = tuple[Page[Any], Callable[[Message], Event | None]]

_FOLDER = Path(__file__).parent


def fill(less: float, share: float = 1) -> str:
    return f"max(12rem, (100vh - {less}rem - var(--notice, 0rem)) * {share})"


def mount(
    view: str,
    data: Mapping[str, Any],
    *,
    key: str,
    on: Handler | None = None,
    height: str = "",
    max_height: str = "",
    line: Mapping[str, Any] | None = None,
) -> None:
    """Draw views/VIEW.js with `data`, which must be plain JSON. For `line`, see direct.py."""

    def hear() -> None:
        message = st.session_state[key].get("event")
        # An empty message only asks for a run.
        if on is not None and message:
            # A typed weight counts as a value, and so goes before any button.
            host.queue(on[0], lambda: on[1](message), is_value="values" in message)

    shell = {
        "view": data,
        "height": height,
        "maxHeight": max_height,
        "plotly": PLOTLY_PATH,
        "room": st.session_state.get(key, {}).get("room"),
        "line": line and {**line, "key": key},
    }
    script = views.script(view) + _read("direct.js") + _read("mount.js")
    component = _component(view, script, views.styles(view))
    # Sent as bytes, because Streamlit would otherwise encode the data twice, and slowly.
    component(key=key, data=msgspec.json.encode(shell), on_event_change=hear, on_room_change=lambda: None)


def room(key: str) -> Room:
    """The size that the picture with this key last reported, on this visit to its page or an earlier one."""
    rooms = st.session_state.setdefault("rooms", {})
    if reported := st.session_state.get(key, {}).get("room"):
        rooms[key] = Room.reported(*reported)
    return rooms.get(key, USUAL_ROOM)


def plot(
    figure: go.Figure | Spec,
    *,
    key: str,
    height: str,
    on: Handler | None = None,
    clicks: Clicks = "points",
) -> None:
    """A figure that keeps its zoom until `layout.uirevision` changes, and saves as PNG and SVG."""
    mount("plot", plot_data(figure, key, clicks if on else None), key=key, on=on, height=height)


def text(
    document: Document,
    roots: Sequence[int],
    *,
    key: str,
    selects: Page[Any] | None = None,
    height: str = "",
    **looks: Any,
) -> None:
    """The text with its mentions. A click selects one on the page `selects`. `looks` go to `text_data`."""

    def select(message: Message) -> Event | None:
        """Find the mention by its span, because a response's extra mentions shift the numbers."""
        loaded = selects.workspace.state.find(document.name) if selects else None
        span = document.mentions[message["mention"]]
        return (
            Select(loaded.name, loaded.mentions.index(span)) if loaded and span in loaded.mentions else None
        )

    mount(
        "text",
        text_data(document, roots, **looks),
        key=key,
        on=(selects, select) if selects else None,
        height=height,
    )


def frame(query: str, on_rewritten: Callable[[], None]) -> None:
    """Run frame.js, which shows nothing. It reruns every time, as Back may have changed the address."""
    runs = st.session_state["runs"] = st.session_state.get("runs", 0) + 1
    tab = session.tab()
    download = tab.download
    data = {"query": query, "run": runs, "tab": st.session_state[session.TAB_KEY]}

    def downloaded() -> None:
        if tab.download is download:
            tab.download = None

    _component("frame", _read("frame.js"))(
        key="frame",
        data=data | {"download": download and asdict(download)},
        on_rewritten_change=on_rewritten,
        on_downloaded_change=downloaded,
    )


def _component(name: str, script: str, styles: str | None = None) -> Callable[..., Any]:
    # Cached per session: components are registered with the server, and tests start several servers.
    known = st.session_state.setdefault("components", {})
    if name not in known:
        known[name] = st.components.v2.component(
            f"corewalk_{name}", js=script, css=styles, isolate_styles=False
        )
    return known[name]


@cache
def _read(file: str) -> str:
    return (_FOLDER / file).read_text("utf-8")
