"""The button that learns from a person's corrections, and the report of what was learned."""

from typing import Any

import streamlit as st

from corewalk.app.controllers import learning
from corewalk.app.controllers.events import LearnFromCorrections, Select
from corewalk.app.controllers.page import Page
from corewalk.app.streamlit import components, controls, host, progress, safe, waiting
from corewalk.app.streamlit.components import Message
from corewalk.app.views.ranked import follower_card, ranked_data
from corewalk.app.workspace import TrainingRun
from corewalk.debugging import wording
from corewalk.display.words import counted
from corewalk.figures.debug.bars import weight_changes_spec
from corewalk.models import Fit
from corewalk.text.document import Document

_FOLLOWERS_LISTED, _WEIGHTS_DRAWN = 100, 6


def button(page: Page[Any], document: Document) -> None:
    """While the model learns, its progress takes the button's place."""
    state = page.workspace.state
    if (run := page.workspace.learning) is not None:
        _watch(page, run)
        return
    controls.button(
        page,
        "Learn from my corrections",
        LearnFromCorrections(document),
        help="Train on from the model in use, with the mentions that you corrected as the only labels. "
        "Similar mentions may then follow. Undo goes back.",
        disabled=document.name not in state.corrections or page.tab.awaits_encoder,
    )


@host.polling
def _watch(page: Page[Any], run: TrainingRun) -> None:
    if not run.running:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(waiting.in_queue(run.place) or f"Learning from your corrections: step {len(run.steps)}")
        controls.stop_button(page, [run], "Stop, and keep the model as it is.")


def report(page: Page[Any], fit: Fit, document: Document) -> None:
    job = learning.learned(page, fit, document)
    if (learned := job.result) is None:
        progress.search(page, job, "Finding what has changed.")
        return
    lines = []
    if learned.corrected:
        corrected = counted(learned.corrected, "corrected mention")
        lines.append(f"The model now gets **{learned.unaided:,} of {corrected}** right by itself.")
    if (change := learned.held_out) is None:
        lines.append("No labelled document is held out, so there is no score to check it by.")
    else:
        where = counted(change.documents, "sample" if learned.is_on_samples else "held-out document")
        scores = f"{100 * change.before:.2f} → {100 * change.after:.2f}"
        moves = (
            f"goes **{scores}**, {wording.gain(change)}"
            if change.gain
            else f"stays at {100 * change.after:.2f}"
        )
        lines.append(f"On {where}, F1 {moves}.")
    lines.append(f"**{counted(len(learned.followers), 'other mention')}** followed in this document.")
    st.markdown(" ".join(lines))
    for warning in fit.warnings:
        st.warning(safe.sentence(warning))

    def select(message: Message) -> Select | None:
        return Select(document.name, message["pick"][0]) if "pick" in message else None

    if listed := learned.followers[:_FOLLOWERS_LISTED]:
        data = ranked_data(
            listed, lambda each: follower_card(document, *each), len(listed), [page.tab.mention], ""
        )
        components.mount("ranked", data, key="followers", on=(page, select), max_height="11rem")
    if learned.weights:
        spec = weight_changes_spec(learned.weights, "weights", _WEIGHTS_DRAWN)
        components.plot(spec, key="learned-weights", height="15rem")
