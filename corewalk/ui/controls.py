"""Streamlit's widgets, with their values held by the workspace, so a reload or a saved file keeps them."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from corewalk.text.document import Document
from corewalk.ui import safe
from corewalk.ui.session import workspace


def bound(
    widget: Callable[..., Any],
    label: str,
    *options: Any,
    key: str,
    value: Any,
    on_change: Callable[[Any], None],
    **settings: Any,
) -> Any:
    """A widget that always shows `value`, and hands a new one to `on_change`."""
    st.session_state[key] = value
    hear = safe.guarded(lambda: on_change(st.session_state[key]))
    return widget(label, *options, key=key, on_change=hear, **settings)


def remembered(
    widget: Callable[..., Any], label: str, *options: Any, key: str, default: Any, **settings: Any
) -> Any:
    """A widget whose value is `workspace().view[key]`. A value that no longer fits gives way to `default`."""
    view = workspace().view
    value = view.get(key, default)
    if isinstance(default, list):
        value = [each for each in value if each in options[0]] if isinstance(value, list) else default
    elif options:
        value = value if value in options[0] else default
    elif default is not None and type(value) is not type(default):
        value = default
    elif isinstance(value, int | float) and not isinstance(value, bool):
        value = min(max(value, settings.get("min_value", value)), settings.get("max_value", value))
    return bound(
        widget,
        label,
        *options,
        key=key,
        value=value,
        on_change=lambda new: view.update({key: new}),
        **settings,
    )


def switch(label: str, options: Sequence[Any], *, key: str, help: str, **settings: Any) -> Any:
    """A remembered choice among a few of our own words; the first is the default."""
    settings.setdefault("default", options[0])
    return remembered(st.segmented_control, label, options, key=key, help=help, required=True, **settings)


def document_picker(documents: Sequence[Document] | None = None, **settings: Any) -> Document | None:
    """Selects a document everywhere. Among fewer `documents`, the first stands in for one left out."""
    space = workspace()
    names = [document.name for document in (space.documents if documents is None else documents)]
    if not names or space.document is None:
        return None
    name = space.document.name if space.document.name in names else names[0]
    settings.setdefault("help", "The document to show. Load others on the Data page.")
    bound(st.selectbox, "Document", names, key="document", value=name, on_change=space.select, **settings)
    return space.find(name)


def model_picker(**settings: Any) -> None:
    space = workspace()
    bound(
        st.selectbox,
        "Model",
        space.model_names(),
        key="model",
        value=space.tuned.name,
        on_change=space.use_model,
        help="basic has a few weights to teach with; rich has two thousand, and is more accurate. "
        "Models from the Train page are here too.",
        **settings,
    )


def undo_buttons(key: str = "") -> None:
    space = workspace()
    for label, action, step in (
        ("Undo", space.undo_action, space.undo),
        ("Redo", space.redo_action, space.redo),
    ):
        hint = f"{label} {safe.markdown(action)}." if action else f"Nothing to {label.lower()}."
        st.button(label, key=f"{key}{label}", help=hint, disabled=action is None, on_click=step)
