"""Train: fit a model without freezing the page, cross-validate it, and keep model files."""

import streamlit as st

from corewalk.ui import controls, navigation
from corewalk.ui.pages.train import evaluations, model_files, options, runs
from corewalk.ui.session import workspace
from corewalk.workspace.experiments import document_sets

_SECTIONS = {"Fit": runs.section, "Cross-validate": evaluations.section, "Model files": model_files.section}


def page() -> None:
    left, right = st.columns([27, 73], gap="medium")
    with right:
        section = controls.switch(
            "Section",
            list(_SECTIONS),
            key="train.section",
            help="Fit one model, score the same options on held-out documents, or save and load models.",
            label_visibility="collapsed",
        )
    with left:
        if document_sets(workspace()):
            recipe = options.form()
        else:
            recipe = None
            navigation.nothing_to_show(
                "Training needs documents with gold labels. Load some, or label these."
            )
    with right:
        _SECTIONS[section](recipe)
