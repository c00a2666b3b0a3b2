"""Debug: the costliest errors, why each happened, and what would fix it."""

import streamlit as st

from corewalk.app.controllers.debug.page import DebugData, DebugPage
from corewalk.app.controllers.debug.state import TakeBackFix
from corewalk.app.controllers.learning import lesson_in_use
from corewalk.app.streamlit import controls, learning, navigation, safe, session
from corewalk.app.streamlit.pages.debug import advice, compare, find, learned
from corewalk.display.words import counted
from corewalk.text.document import Document

_SECTIONS = {
    "Errors": find.errors,
    "Advice": advice.section,
    "Near misses": find.near_misses,
    "Calibration": find.calibration,
    "Learned roots": learned.section,
    "Compare": compare.section,
}
_HELP = (
    "**Errors**: what the model gets wrong, the costliest first. **Advice**: the errors' causes, and "
    "which single weights to change. **Near misses**: roots that barely win. "
    "**Calibration**: whether the probabilities can be trusted. **Learned roots**: the roots that a "
    "training chose. **Compare**: two models, or a model and another system's output."
)


def draw() -> None:
    page = session.tab().page(DebugPage)
    data = page.data()
    if data.document is None:
        navigation.nothing_to_show("No document is loaded yet.")
        return
    if page.tab.awaits_encoder:
        st.info("Debug examines the model that you chose, so it opens once the encoder has read this text.")
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        controls.switch(page, "section", "Section", list(_SECTIONS), help=_HELP, label_visibility="collapsed")
        toolbar = st.container(
            key="debug-toolbar", horizontal=True, vertical_alignment="center", gap="xsmall"
        )
        _fixes(page, data)
        controls.pin_list(page)
        controls.undo_buttons(page)
    _corrections(page, data.document)
    if data.document not in page.workspace.state.evidence:
        st.caption("This is a sample. The scores and errors come from your own labelled documents.")
    elif data.scored_models:
        st.caption(
            "This document has no gold labels. The scores and errors come from the labelled documents, "
            f"which use this model: {safe.markdown(', '.join(data.scored_models))}."
        )
    _SECTIONS[page.state.section](page, toolbar)


def _corrections(page: DebugPage, document: Document) -> None:
    made, fit = page.workspace.state.corrections.get(document.name, ()), lesson_in_use(page)
    if not (made or fit):
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        if made:
            st.caption(
                f"Debug shows the model alone, without your {counted(len(made), 'correction')}.",
                width="content",
            )
            with st.container(width="content"):
                learning.button(page, document)
        if fit:
            hint = "What changed when the model learned from your corrections."
            with st.popover("What it learned", help=hint), st.container(width=520):
                learning.report(page, fit, document)


def _fixes(page: DebugPage, data: DebugData) -> None:
    hint = "The fixes that you have applied to the model in use, the latest first."
    with st.popover(f"Fixes ({len(data.fixes)})", key="fixes", help=hint):
        if not data.fixes:
            st.caption("None yet. Open an error, and look for a fix under Mend.")
        for place, (fix, possible) in enumerate(data.fixes):
            with st.container(horizontal=True, vertical_alignment="center", width=520):
                st.markdown(f"{safe.markdown(fix.request)}  \n{safe.markdown(fix.effect)}", width="stretch")
                controls.button(
                    page,
                    "Take back",
                    TakeBackFix(data.model, data.document, fix),
                    key=f"take-back-{place}",
                    help="Restore the weights." if possible else "These weights have changed since this fix.",
                    disabled=not possible,
                )
