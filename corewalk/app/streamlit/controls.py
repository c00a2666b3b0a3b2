"""Streamlit's widgets, showing a page's state and sending it events. They hold no value of their own."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from corewalk.app.controllers.events import Change, Event, Pin, Redo, Select, Stop, Undo, UseModel
from corewalk.app.controllers.explore import SetGraph
from corewalk.app.controllers.page import Page
from corewalk.app.streamlit import host, internals, safe
from corewalk.app.workspace import Job
from corewalk.debugging.wording import named
from corewalk.models.options import HELP, graphs_of

Widget = Callable[..., Any]
Files = list[tuple[str, bytes]]

_FROM_STATE: Any = object()


def button(
    page: Page[Any], label: str, event: Event | Callable[[], Event], *, help: str, **settings: Any
) -> None:
    """A double click counts once, unless the key begins with "repeat"."""
    make = event if callable(event) else lambda: event
    st.button(label, help=help, on_click=host.unless_polled(lambda: host.queue(page, make)), **settings)


def bound(
    page: Page[Any],
    widget: Widget,
    label: str,
    *options: Any,
    key: str,
    value: Any,
    event: Callable[[Any], Event | None],
    **settings: Any,
) -> None:
    """A widget that always shows `value`, and turns a new one into an event."""

    def show() -> None:
        st.session_state[key] = value

    def hear() -> None:
        host.queue(page, lambda: event(st.session_state[key]), is_value=True)

    # Sending the value again would overwrite what the person clicked or typed during this run.
    if not _browser_shows(key, value, label, options, settings):
        show()
    widget(label, *options, key=key, on_change=host.unless_stale(hear, show), **settings)


def _browser_shows(
    key: str, value: Any, label: str, options: Sequence[Sequence[Any]], settings: Mapping[str, Any]
) -> bool:
    """Whether the browser has reported this value, for a widget that has not changed since."""
    title = settings.get("format_func", str)
    # Streamlit resets a widget if any of these change.
    identity = (
        internals.page_id(),
        label,
        [title(each) for listed in options for each in listed],
        {name: each for name, each in settings.items() if not callable(each)},
    )
    drawn = st.session_state.setdefault("drawn widgets", {})
    before, was_reported = drawn.get(key, (None, False))
    is_shown = before == identity and key in st.session_state and st.session_state[key] == value
    if is_shown and not was_reported:
        # A widget in a popover that has never been opened has no value in the browser yet.
        is_shown = internals.has_widget_state(key)
    drawn[key] = identity, is_shown
    return is_shown


def field(
    page: Page[Any],
    name: str,
    widget: Widget,
    label: str,
    *options: Any,
    value: Any = _FROM_STATE,
    **settings: Any,
) -> None:
    """A widget for one field of the page's state. Give `value` if the stored one may no longer be valid."""
    value = getattr(page.state, name) if value is _FROM_STATE else value
    if isinstance(value, tuple | list):
        value = [each for each in value if each in options[0]]
    key = f"{page.name}.{name}"
    bound(
        page, widget, label, *options, key=key, value=value, event=lambda new: Change(name, new), **settings
    )


def switch(
    page: Page[Any], name: str, label: str, options: Sequence[Any], *, help: str, **settings: Any
) -> None:
    """A field that is a choice among a few of our own words."""
    field(page, name, st.segmented_control, label, options, help=help, required=True, **settings)


def uploader(
    page: Page[Any], label: str, event: Callable[[Files], Event], *, key: str, **settings: Any
) -> None:
    """An uploader that empties itself after handing over its files, so it never shows stale ones."""
    turn = st.session_state.setdefault(f"{key}-turn", 0)

    def take() -> Event | None:
        # A click that was already in flight reports the files again, after they were taken and removed.
        if st.session_state[f"{key}-turn"] != turn or not (chosen := st.session_state[f"{key}-{turn}"]):
            return None
        uploads = chosen if isinstance(chosen, list) else [chosen]
        made = event([(file.name, file.getvalue()) for file in uploads])
        st.session_state[f"{key}-turn"] = turn + 1
        for file in uploads:
            file.close()
            internals.forget_upload(file)
        return made

    st.file_uploader(label, key=f"{key}-{turn}", on_change=lambda: host.queue(page, take), **settings)


def document_picker(page: Page[Any], **settings: Any) -> None:
    if (document := page.tab.document) is not None:
        settings.setdefault("help", "The document to show. Load others on the Data page.")
        names = [each.name for each in page.workspace.documents]
        bound(
            page,
            st.selectbox,
            "Document",
            names,
            key="document",
            value=document.name,
            event=Select,
            **settings,
        )


def model_picker(page: Page[Any], **settings: Any) -> None:
    document = page.tab.document
    bound(
        page,
        st.selectbox,
        "Model",
        page.workspace.state.model_names(document),
        key="model",
        value=page.tab.edited.name,
        event=lambda name: UseModel(name, document),
        help="basic has a few weights, for teaching. rich has two thousand, and is more accurate. "
        "encoder adds four features from a pretrained encoder, and is the most accurate. "
        "Models from the Train page are listed too. Each model remembers the weights that you moved.",
        **settings,
    )


def graph_picker(page: Page[Any]) -> None:
    edited, document = page.tab.edited, page.tab.document
    assert document is not None
    bound(
        page,
        st.segmented_control,
        "Graph",
        graphs_of(edited.base.kind),
        key="graph",
        value=edited.base.graph,
        event=lambda graph: SetGraph(edited, document, graph),
        required=True,
        help=HELP["graph"],
    )


def undo_buttons(page: Page[Any]) -> None:
    workspace = page.workspace
    for label, action, event in (
        ("Undo", workspace.undo_action, Undo()),
        ("Redo", workspace.redo_action, Redo()),
    ):
        hint = f"{label} {safe.markdown(action)}." if action else f"Nothing to {label.lower()}."
        button(page, label, event, key=f"repeat-{label}", help=hint, disabled=action is None)


def stop_button(page: Page[Any], jobs: Sequence[Job[Any]], help: str, **settings: Any) -> None:
    button(page, "Stop", Stop(tuple(jobs)), help=help, disabled=all(job.stopping for job in jobs), **settings)


def pin_list(page: Page[Any]) -> None:
    """Every pinned root of the workspace, each with a button that frees it."""
    state = page.workspace.state
    pins = [(each, mention) for each in state.documents for mention in state.pins.get(each.name, ())]
    with st.popover(f"Pins ({len(pins)})", key="pins", help="The mentions that training must use as roots."):
        if not pins:
            st.caption("None. Pin a root on Explore, or under Learned roots on Debug.")
        for place, (document, mention) in enumerate(pins):
            with st.container(horizontal=True, vertical_alignment="center", width=420):
                st.markdown(safe.markdown(f"{document.name}: {named(document, mention)}"), width="stretch")
                hint = "Let training choose this cluster's root again."
                button(page, "Free", Pin(document, mention, False), key=f"free-{place}", help=hint)
