"""How a run, or an evaluation, stands beside the shipped model."""

import streamlit as st

from corewalk.app.controllers.train.page import TrainPage
from corewalk.app.streamlit import progress, safe
from corewalk.app.workspace import Job
from corewalk.debugging.shipped import Standing


def draw(page: TrainPage, job: Job[Standing | None] | None, is_from_zero: bool) -> None:
    if job is None:
        return
    if job.running or job.error is not None:
        progress.search(page, job, "Comparing it with the shipped model on the held-out documents.")
    elif (standing := job.result) is not None:
        remedy = " Choose a model under **Start from** to keep what it knows." if is_from_zero else ""
        if standing.is_worse:
            st.warning(safe.markdown(standing.sentence) + remedy)
        else:
            st.markdown(safe.markdown(standing.sentence))
