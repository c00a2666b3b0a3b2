"""Data: load, list, edit and save documents."""

import streamlit as st

from corewalk.app.controllers.data import DataPage
from corewalk.app.streamlit import controls, session
from corewalk.app.streamlit.pages.data import editor, keeping, library


def draw() -> None:
    page = session.tab().page(DataPage)
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False, key="toolbar"):
        controls.switch(
            page,
            "part",
            "Show",
            ["Documents", "Edit"],
            help="**Documents** loads and lists them. **Edit** changes one document's mentions and words.",
        )
        controls.document_picker(page, width=300, help="The document to look at or edit.")
        st.space("stretch")
        controls.undo_buttons(page)
        keeping.file(page)
    if page.state.part == "Edit":
        editor.draw(page)
    else:
        library.draw(page)
        keeping.where()
