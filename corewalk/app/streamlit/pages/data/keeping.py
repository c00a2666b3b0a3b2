"""Says where the visitor's work is kept, and lets them save it as a file, open a file, or delete it."""

import streamlit as st

from corewalk.app.controllers.data import DataPage, OpenWorkspace
from corewalk.app.controllers.events import Event
from corewalk.app.controllers.tab import Notice
from corewalk.app.hosting.database import KEPT_DAYS
from corewalk.app.hosting.store import STORE
from corewalk.app.streamlit import controls, safe, session
from corewalk.core import machine
from corewalk.core.exceptions import CorewalkError

_FILE, _WORK = "data-workspace", "data-work"


def where() -> None:
    if problem := STORE.problem(session.visit()):
        st.warning(safe.sentence(problem))
    place = "on the server" if machine.is_shared() else f"in {safe.markdown(str(STORE.database.path))}"
    with st.container(horizontal=True, vertical_alignment="center", key="keeping"):
        st.caption(
            f"Your work saves itself {place}, for this browser alone. "
            f"It is kept for {KEPT_DAYS} days after your last visit.",
            width="stretch",
        )
        hint = "Go back to the documents that a new visitor gets. Undo brings your work back."
        st.button("Start afresh", help=hint, size="small", on_click=_start_afresh)
        with st.popover("Delete my work", key=_WORK, on_change="rerun", size="small", help="Permanently."):
            st.markdown(
                "This deletes your documents, models, runs and links, and what the encoder has read for you."
                "  \nUndo cannot bring them back."
            )
            st.button(
                "Delete it all", type="primary", help="Delete it from memory and disk.", on_click=_delete
            )


def _start_afresh() -> None:
    tab = session.connect()
    session.visit().start_afresh(tab)
    tab.tell("Started afresh. Undo brings your work back")


def _delete() -> None:
    tab, st.session_state[_WORK] = session.connect(), False
    try:
        STORE.delete(session.visit())
        tab.tell("Your work is deleted")
    except CorewalkError as error:
        tab.notices.append(Notice(f"Your work could not all be deleted: {error}", is_refusal=True))


def file(page: DataPage) -> None:
    popover = st.popover(
        "Workspace file",
        key=_FILE,
        on_change="rerun",
        help="Save your documents, edits, models, runs and selections in one file, or open such a file.",
    )
    if not popover.open:
        return

    def open_file(files: controls.Files) -> Event:
        st.session_state[_FILE] = False
        return OpenWorkspace(*files[0])

    with popover:
        with safe.refusals():
            st.download_button(
                "Save the workspace",
                page.workspace_file(),
                "corewalk-workspace.json",
                "application/json",
                type="primary",
                on_click="ignore",
                help="A run that is still training is left out.",
            )
        hint = "The file replaces your current work. Undo brings your work back."
        controls.uploader(page, "Open a workspace", open_file, key="workspace", help=hint, width=360)
