"""What a page says while the selected document cannot be resolved, or `rich` answers for the encoder."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from corewalk.app.controllers.events import ChooseDefault, Encode, Event, UseModel
from corewalk.app.controllers.page import Page
from corewalk.app.streamlit import controls, host, navigation, presentation, safe, waiting
from corewalk.app.workspace import Job
from corewalk.app.workspace.edited_model import slot_of
from corewalk.app.workspace.jobs import DownloadRun
from corewalk.core.exceptions import CorewalkError
from corewalk.encoder import source
from corewalk.models import default
from corewalk.models.default import ACCURATE, DOWNLOAD_SIZE, QUICK
from corewalk.text.document import Document

_ANSWERED = "The model **rich** answered."
_PRIVATE = "Only the encoder's weights and vocabulary are loaded, and your text is sent nowhere."


def can_resolve(page: Page[Any]) -> bool:
    """True if the selected document has mentions and its features are ready. Otherwise it shows why not."""
    if page.tab.document is None:
        navigation.nothing_to_show("No document is loaded yet.")
        return False
    if not page.tab.document.mentions:
        navigation.nothing_to_show("This document has no mentions. Mark some on the Data page.")
        return False
    waiting.for_features(page.tab)
    return True


def encoder_notice(page: Page[Any]) -> None:
    """One line above the page: the offer of the encoder, its progress, or why it does not answer."""
    tab, document = page.tab, page.tab.document
    # Drawn even when empty, so that the page below keeps its place and is not built again.
    with st.container(key="encoder"):
        if document is None:
            return
        if tab.reading is not None and tab.reading.error is None:
            _watch(page, tab.reading, tab.awaits_encoder)
        elif tab.reading is not None or tab.awaits_encoder:
            _hindrance(page, document)
        elif default.chosen() is None and slot_of(document) and tab.edited.name == QUICK:
            _offer(page, document)


def _line() -> DeltaGenerator:
    return st.container(key="encoder-line", horizontal=True, vertical_alignment="center", gap="xsmall")


def _offer(page: Page[Any], document: Document) -> None:
    if presentation.is_on():
        return
    label = "Use it" if source.is_ready(source.DEFAULT) else f"Get it ({DOWNLOAD_SIZE})"
    with _line():
        st.markdown(f"{_ANSWERED} The **encoder** is more accurate.", width="stretch")
        hint = f"Download it once, and make it the default model here and in the commands. {_PRIVATE}"
        _button(page, label, ChooseDefault(ACCURATE, document), hint, type="primary")
        hint = "Keep rich as the default model. You can still choose encoder under Model."
        _button(page, "No thanks", ChooseDefault(QUICK, document), hint)


@host.polling
def _watch(page: Page[Any], job: Job[Any], awaits_encoder: bool) -> None:
    if not job.running:
        st.rerun()
    doing = "downloads" if isinstance(job, DownloadRun) else "reads the text"
    title = f"**rich** answers while the encoder {doing}" if awaits_encoder else "Finding the mentions"
    with _line():
        st.progress(job.progress, f"{title}: {job.progress:.0%}. {waiting.in_queue(job.place)}")
        hint = "You can go on later. What the encoder has read so far is kept."
        controls.stop_button(page, [job], hint, key="stop-encoder", size="small")


def _hindrance(page: Page[Any], document: Document) -> None:
    """Say why the model in use has not read the document, and offer the next step."""
    job, parts = page.tab.reading, page.workspace.state.model_for(document).features.encoder
    if job is None:
        assert parts is not None
        cause, label = _missing(parts.name)
    elif job.stopping:
        cause, label = f"The {'encoder' if parts else 'mention finder'} was stopped.", "Go on"
    else:
        cause, label = safe.sentence(job.error), "Try again"
    with _line():
        st.markdown(f"{_ANSWERED} {cause}" if parts else cause, width="stretch")
        if label:
            _button(page, label, Encode(document), _PRIVATE, type="primary")
        if parts and slot_of(document) and default.is_missing():
            _button(page, "Keep rich", ChooseDefault(QUICK, document), "Make rich the default model again.")
        elif parts:
            _button(page, "Keep rich", UseModel(QUICK, document), "You can switch back under Model.")


def _missing(name: str) -> tuple[str, str | None]:
    """What is missing, and the label of the button that agrees to load it."""
    if name == source.DEFAULT and source.is_offered(name):
        return "The encoder is not on this machine.", f"Get it ({DOWNLOAD_SIZE})"
    try:
        size = source.download_bytes(name)
    except CorewalkError as error:
        return safe.sentence(error), None
    needs = f"The model that you chose needs the pretrained encoder {safe.quoted(name, 200)}."
    return needs, f"Get it ({size / 1e6:,.0f} MB)" if size else "Load it"


def _button(page: Page[Any], label: str, event: Event, hint: str, **settings: Any) -> None:
    controls.button(page, label, event, help=hint, size="small", **settings)
