"""Downloading the model in use, and uploading one."""

import streamlit as st

from corewalk.app.controllers.events import Go
from corewalk.app.controllers.train.page import TrainData, TrainPage
from corewalk.app.controllers.train.state import LoadModel
from corewalk.app.streamlit import controls, safe
from corewalk.models.model import model_text


def section(page: TrainPage, _: TrainData) -> None:
    edited = page.tab.edited
    model = edited.model_for(page.tab.document)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.model_picker(page, width=320)
        hint = "The model in use, with the weights that you moved."
        st.download_button("Download", lambda: model_text(model), "model.json", help=hint)
        controls.button(page, "Open in Explore", Go("explore"), help="See what this model does.")
    trained_on = len(model.training.get("documents", ()))
    st.markdown(
        f"A {model.kind} model on the {model.graph} graph, with {len(model.weights):,} weights, "
        f"{len(edited.moved_weights(page.tab.document))} of them moved by you. "
        f"Training documents: {trained_on}."
    )
    for credit in model.training.get("credits", ()):
        st.caption(safe.markdown(credit))
    controls.uploader(
        page,
        "Upload a model",
        lambda files: LoadModel(*files[0]),
        key="model-file",
        max_upload_size=50,
        help="A JSON file from this page, corewalk train --out or Model.save. It becomes the model in use.",
    )
