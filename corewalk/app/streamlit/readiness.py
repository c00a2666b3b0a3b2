"""What a page shows instead of its pictures until the selected document can be resolved."""

from typing import Any

import streamlit as st

from corewalk.app.controllers.events import Encode, UseModel
from corewalk.app.controllers.tab import QUICK_SECONDS, Page
from corewalk.app.streamlit import controls, host, navigation, safe, waiting
from corewalk.app.workspace.jobs import EncodingRun
from corewalk.core.exceptions import CorewalkError
from corewalk.encoder import source


def can_resolve(page: Page[Any]) -> bool:
    """True if the selected document has mentions and its features are ready. Otherwise it shows why not."""
    if page.tab.document is None:
        navigation.nothing_to_show("No document is loaded yet.")
        return False
    if not page.tab.document.mentions:
        navigation.nothing_to_show("This document has no mentions. Mark some on the Data page.")
        return False
    if not encoder_has_read(page):
        return False
    waiting.for_features(page.tab)
    return True


def encoder_has_read(page: Page[Any]) -> bool:
    """True if there is nothing to wait for. Otherwise it shows the progress, or what is missing."""
    document = page.tab.document
    model = page.workspace.state.model_for(document)
    if document is None or (parts := model.features.encoder) is None:
        return True
    run = page.workspace.encoding(model, document)
    if run is not None:
        run.wait(QUICK_SECONDS)
        if run.result:
            return True
    with st.container(width=720):
        label = None
        if run is None:
            label = _offer(parts.name)
        elif run.error:
            (st.info if run.stopping else st.error)(safe.sentence(run.error))
            label = "Go on" if run.stopping else "Try again"
        else:
            _watch(run, parts.name)
        with st.container(horizontal=True):
            if label:
                hint = "Load the encoder, and have it read this document."
                controls.button(page, label, Encode(model, document), type="primary", help=hint)
            elif run is not None:
                controls.stop_button(page, [run], "What the encoder has read so far is kept.")
            hint = "rich needs no encoder. The encoder keeps reading, and you can switch back later."
            controls.button(page, "Use the model rich", UseModel("rich", document), help=hint)
    return False


def _offer(name: str) -> str | None:
    """Says what agreeing would do, and returns the label of the button that agrees."""
    try:
        size = source.download_bytes(name)
    except CorewalkError as error:
        st.error(safe.sentence(error))
        return None
    cost = f"a download of {size / 1e6:,.0f} MB from Hugging Face, once" if size else "on this machine"
    st.info(
        f"This model reads text with the pretrained encoder {safe.quoted(name, 200)}, which is {cost}. Only "
        "its weights and vocabulary are loaded, and your text is sent nowhere."
    )
    return "Download it" if size else "Load it"


@host.polling
def _watch(run: EncodingRun, name: str) -> None:
    if not run.running:
        st.rerun()
    doing = "Fetching" if run.is_downloading else "Reading the text with"
    st.progress(
        run.progress, waiting.in_queue(run.place) or f"{doing} {safe.quoted(name, 200)}: {run.progress:.0%}"
    )
