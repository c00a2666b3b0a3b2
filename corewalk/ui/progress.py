"""A search of the regions that has no result yet."""

from typing import Any

import streamlit as st

from corewalk.pages.tab import Page
from corewalk.ui import controls, host, safe
from corewalk.workspace.jobs import SearchRun


def search(page: Page[Any], run: SearchRun) -> None:
    """Its progress, or why it failed."""
    if run.error is None:
        _watch(page, run)
    else:
        st.error(safe.sentence(run.error))


@host.polling
def _watch(page: Page[Any], run: SearchRun) -> None:
    if not run.running:
        st.rerun()
    where = (
        "" if run.latest is None else f" {run.steps:,} steps so far; objective {run.latest.objective:,.3f}."
    )
    st.info(f"Climbing.{where}")
    controls.stop_button(page, [run], "End the run here, and draw it as it is.")
