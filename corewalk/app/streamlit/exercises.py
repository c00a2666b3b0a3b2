"""The form that saves what a page shows as an exercise. Put it in a popover."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from corewalk.app.controllers.learn.exercise import MOST_CHARACTERS, MOST_CONTROLS, Snapshot
from corewalk.app.controllers.learn.form import ExerciseForm, FormData, Save, Write
from corewalk.app.streamlit import controls, host, session


def form(snapshot: Snapshot, suggested: Sequence[str]) -> None:
    page = session.tab().page(ExerciseForm)
    data = page.data(snapshot, suggested)
    st.markdown("**Save as an exercise**")
    _typed(
        page,
        data,
        "question",
        "Question",
        "Plain text, shown beside the view.",
    )
    controls.bound(
        page,
        st.multiselect,
        "Controls for students",
        list(data.offered),
        format_func=data.offered.get,
        key=f"controls of {data.subject}",
        value=data.chosen,
        event=partial(Write, data.subject, "controls"),
        max_selections=MOST_CONTROLS,
        help="Everything else stays as it is now.",
    )
    _typed(page, data, "answer", "Answer (optional)", "Hidden behind a button, but readable in the file.")
    # Streamlit's download button would make its file before the last letters had arrived.
    with st.container(horizontal=True):
        hint = "One file with the view, its document and its weights. Students open it on Learn."
        controls.button(page, "Save the exercise", Save(snapshot, suggested), help=hint)
        hint = "One file that students open in a browser, with no server."
        controls.button(page, "Save as a web page", Save(snapshot, suggested, as_web_page=True), help=hint)


def _typed(page: ExerciseForm, data: FormData, name: str, label: str, help: str) -> None:
    """A text box that reports as it is typed in. Setting its value on each run would lose keystrokes."""
    key = f"{name} of {data.subject}"

    def hear() -> None:
        host.queue(page, lambda: Write(data.subject, name, st.session_state[key]), is_value=True)

    st.text_input(
        label,
        getattr(data.draft, name),
        MOST_CHARACTERS,
        key,
        help=help,
        on_change=hear,
        live=True,
        width=480,
    )
