"""The forms that save a view or a run as a web page. Put them in a popover."""

from collections.abc import Sequence

import streamlit as st

from corewalk.app.controllers.events import Event
from corewalk.app.controllers.learn.web_pages import MOST_SLIDERS, SaveView, WebPages, sliders_of
from corewalk.app.snapshots.explore import ExploreSnapshot
from corewalk.app.streamlit import controls, session

_ABOUT = "One file that opens in any browser, with no server. Whoever has it can read the text."


def with_sliders(snapshot: ExploreSnapshot, suggested: Sequence[str]) -> None:
    page, offered = session.tab().page(WebPages), sliders_of(snapshot)
    controls.field(
        page,
        "sliders",
        st.multiselect,
        "One or two sliders",
        list(offered),
        value=page.chosen(offered, suggested),
        format_func=offered.get,
        max_selections=MOST_SLIDERS,
        help="Everything else stays as it is now.",
    )
    save_button(SaveView(snapshot, suggested))


def save_button(event: Event) -> None:
    st.caption(_ABOUT)
    hint = "Draws every picture beforehand, which can take a minute."
    controls.button(session.tab().page(WebPages), "Save the web page", event, type="primary", help=hint)
