"""Jobs that have no result yet: a search of the regions or of the weights, and a file that is being made."""

from typing import Any

import streamlit as st

from corewalk.app.controllers.events import SearchAgain
from corewalk.app.controllers.page import Page
from corewalk.app.streamlit import controls, host, safe, waiting
from corewalk.app.workspace import Job
from corewalk.app.workspace.jobs import SearchRun
from corewalk.display.words import with_minus


def search(page: Page[Any], job: Job[Any], title: str = "Climbing.") -> None:
    """Show the job's progress and a Stop button, or why the job failed."""
    if job.error is None:
        _watch(page, job, title)
    else:
        (st.info if job.stopping else st.error)(safe.sentence(job.error))
        controls.button(page, "Run again", SearchAgain(), help="Start this search from its beginning.")


def saving(page: Page[Any]) -> None:
    """It floats above every page, so that the person can work on while the file is made."""
    if page.tab.saving is not None:
        with st.container(key="saving", horizontal=True, vertical_alignment="center", wrap=False):
            _watch(page, page.tab.saving, "Drawing the web page's pictures…")


@host.polling
def _watch(page: Page[Any], job: Job[Any], title: str) -> None:
    if not job.running:
        st.rerun()
    if isinstance(job, SearchRun):
        where = (
            f" {job.steps:,} steps so far; objective {with_minus(job.objective, ',.3f')}."
            if job.steps
            else ""
        )
        st.info(waiting.in_queue(job.place) or title + where)
        controls.stop_button(page, [job], "End the run here, and draw it as it is.")
    else:
        st.progress(job.progress, waiting.in_queue(job.place) or title)
        controls.stop_button(page, [job], "End this work.", key=f"stop {title}")
