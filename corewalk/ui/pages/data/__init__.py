"""Data: load, list, edit and save documents."""

import streamlit as st

from corewalk.pages.data import DataPage, OpenWorkspace
from corewalk.pages.events import Event
from corewalk.ui import controls, safe, session
from corewalk.ui.pages.data import editor, library

_POPOVER = "data-workspace"


def draw() -> None:
    page = session.tab().page(DataPage)
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False, key="toolbar"):
        controls.switch(
            page,
            "part",
            "Show",
            ["Documents", "Edit"],
            help="**Documents** loads, lists and downloads them. **Edit** changes one's mentions and words.",
        )
        controls.document_picker(page, width=300, help="The document to look at or edit.")
        st.space("stretch")
        controls.undo_buttons(page)
        _workspace_file(page)
    (editor if page.state.part == "Edit" else library).draw(page)


def _workspace_file(page: DataPage) -> None:
    popover = st.popover(
        "Workspace file",
        key=_POPOVER,
        on_change="rerun",
        help="Save your documents, edits, models, runs and selections in one file, or open such a file.",
    )
    if not popover.open:
        return

    def open_file(files: controls.Files) -> Event:
        st.session_state[_POPOVER] = False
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
        hint = "It takes the place of what is here. Undo brings that back."
        controls.uploader(page, "Open a workspace", open_file, key="workspace", help=hint, width=360)
