"""A search of the regions that has no result yet."""

from typing import Any

import streamlit as st

from corewalk.app.controllers.events import SearchAgain
from corewalk.app.controllers.tab import Page
from corewalk.app.streamlit import controls, host, safe, waiting
from corewalk.app.workspace.jobs import SearchRun


def search(page: Page[Any], run: SearchRun) -> None:
    """Its progress, or why it failed."""
    if run.error is None:
        _watch(page, run)
    else:
        (st.info if run.stopping else st.error)(safe.sentence(run.error))
        controls.button(page, "Run again", SearchAgain(), help="Start this search from its beginning.")


@host.polling
def _watch(page: Page[Any], run: SearchRun) -> None:
    if not run.running:
        st.rerun()
    where = f" {run.steps:,} steps so far; objective {run.objective:,.3f}." * bool(run.steps)
    st.info(waiting.in_queue(run.place) or f"Climbing.{where}")
    controls.stop_button(page, [run], "End the run here, and draw it as it is.")
