"""Train: fit a model without freezing the page, cross-validate it, and keep model files."""

import streamlit as st

from corewalk.app.controllers.train.page import TrainPage
from corewalk.app.streamlit import controls, navigation, session
from corewalk.app.streamlit.pages.train import evaluations, model_files, options, runs

_SECTIONS = {"Fit": runs.section, "Cross-validate": evaluations.section, "Model files": model_files.section}


def draw() -> None:
    page = session.tab().page(TrainPage)
    data = page.data()
    left, right = st.columns([27, 73], gap="medium")
    with left:
        if data.setup is None:
            navigation.nothing_to_show(
                "Training needs documents with gold labels. Load some, or label these."
            )
        else:
            options.form(page, data.setup)
    with right:
        with st.container(horizontal=True, vertical_alignment="center"):
            controls.switch(
                page,
                "section",
                "Section",
                list(_SECTIONS),
                help="Fit one model, score the same options on held-out documents, or save and load models.",
                label_visibility="collapsed",
            )
            st.space("stretch")
            controls.undo_buttons(page)
        _SECTIONS[page.state.section](page, data)
