"""Data: load, list, edit and save documents."""

import streamlit as st

from corewalk.ui import controls, safe
from corewalk.ui.pages.data import actions, editor, library
from corewalk.ui.session import workspace
from corewalk.workspace.storage import workspace_text


def page() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False, key="toolbar"):
        part = controls.switch(
            "Show",
            ["Documents", "Edit"],
            key="data.part",
            help="**Documents** loads, lists and downloads them. **Edit** changes one's mentions and words.",
        )
        controls.document_picker(width=300, help="The document to look at or edit.")
        st.space("stretch")
        controls.undo_buttons()
        _workspace_file()
    if part == "Edit":
        editor.draw()
    else:
        library.draw()


def _workspace_file() -> None:
    space = workspace()
    popover = st.popover(
        "Workspace file",
        key="data-workspace",
        on_change="rerun",
        help="Save your documents, edits, models, runs and selections in one file, or open such a file.",
    )
    if not popover.open:
        return

    def open_file(files: list[tuple[str, bytes]]) -> None:
        actions.load_workspace(space, *files[0])
        if actions.last_report(space).failures:
            space.view["data.part"] = "Documents"  # Where the message is shown.
        st.session_state["data-workspace"] = False

    with popover:
        with safe.refusals():
            st.download_button(
                "Save the workspace",
                workspace_text(space),
                "corewalk-workspace.json",
                "application/json",
                type="primary",
                on_click="ignore",
                help="A run that is still training is left out.",
            )
        library.uploader(
            "Open a workspace",
            open_file,
            key="workspace",
            help="It takes the place of what is here. Undo brings that back.",
            width=360,
        )
