"""A progress bar for work that the script itself does, such as reading a novel."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from corewalk.app.controllers.tab import Tab
from corewalk.core import machine
from corewalk.core.exceptions import CorewalkError
from corewalk.features.candidates import is_pruned

# From here on a document's features take seconds, in which they would hold up everybody's pages.
_MANY_MENTIONS = 5_000


def in_queue(place: int | None) -> str:
    """Empty for a job that is not waiting."""
    return f"Waiting for its turn: number {place} in the queue." if place else ""


@contextmanager
def bar(tab: Tab, title: str, patience: float = 0.4) -> Iterator[None]:
    """Show the tab's progress in a bar, which appears only once the work has taken `patience` seconds.

    Streamlit interrupts a script when it next draws. That would lose the work, so it is put off to the end.
    """
    start, shown = time.monotonic(), list[DeltaGenerator]()
    interruptions: list[BaseException] = []

    def advance(part: float) -> None:
        if interruptions or time.monotonic() < start + patience:
            return
        try:
            shown[:] = [(shown[0] if shown else st).progress(part, in_queue(tab.place_in_queue) or title)]
        except BaseException as interruption:
            interruptions.append(interruption)

    tab.on_progress = advance
    yield
    if interruptions:
        raise interruptions[0]
    for drawn in shown:
        drawn.empty()


def for_features(tab: Tab) -> None:
    """Compute a long document's features now, with a progress bar, unless they are cached."""
    if (document := tab.document) is not None and is_pruned(document):
        model = tab.edited.model_for(document)
        # The page will meet any error again, and show it.
        with suppress(CorewalkError), bar(tab, "Comparing the mentions…", patience=0):
            # Only the server's own process has the encoder loaded.
            is_heavy = (
                machine.is_shared() and len(document.mentions) > _MANY_MENTIONS and not model.features.encoder
            )
            model.features.prepare(document, model.graph, partial(tab.wait_for, as_job=is_heavy))
