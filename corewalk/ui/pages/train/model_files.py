"""Downloading the model in use, and uploading one."""

from pathlib import PurePath

import streamlit as st

from corewalk.core.exceptions import CorewalkError
from corewalk.models.model import model_text
from corewalk.models.storage import parse_model
from corewalk.ui import controls, navigation, safe
from corewalk.ui.pages.train.options import Recipe
from corewalk.ui.session import workspace


def section(_: Recipe | None) -> None:
    space = workspace()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.model_picker(width=320)
        model = space.model
        hint = "The model in use, with the weights that you moved."
        st.download_button("Download", lambda: model_text(model), "model.json", help=hint)
        if st.button("Open in Explore", help="See what this model does."):
            navigation.go("explore")
        controls.undo_buttons()
    trained_on = len(model.training.get("documents", ()))
    st.markdown(
        f"A {model.kind} model on the {model.graph} graph, with {len(model.weights):,} weights, "
        f"{len(space.tuned.changes)} of them moved by you. Training documents: {trained_on}."
    )
    for credit in model.training.get("credits", ()):
        st.caption(safe.markdown(credit))
    st.file_uploader(
        "Upload a model",
        key="model-file",
        max_upload_size=50,
        on_change=_upload,
        help="A JSON file from this page, corewalk train --out or Model.save. It becomes the model in use.",
    )
    if refusal := st.session_state.pop("model-refusal", None):
        st.error(safe.sentence(refusal))


def _upload() -> None:
    if (file := st.session_state["model-file"]) is not None:
        try:
            workspace().add_model(PurePath(file.name).stem, parse_model(file.getvalue(), file.name))
        except CorewalkError as error:
            st.session_state["model-refusal"] = str(error)
