"""Keeping the Regions page's one run, and its pictures, for as long as their settings hold."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from corewalk.core.trace import Callback, Step
from corewalk.ui import safe
from corewalk.ui.session import workspace
from corewalk.workspace.jobs import Job

Result = TypeVar("Result")

# Work that is done within this time replaces the old pictures in place, with no progress shown.
_QUICK_SECONDS = 1.5


class _Climb(Job):
    """A job that knows its settings, and what its optimizers have reported."""

    def __init__(self, settings: object) -> None:
        super().__init__("the Regions page's run")
        self.settings = settings
        self.heard = 0
        self.latest: Step | None = None

    def hear(self, step: Step) -> bool:
        self.heard, self.latest = self.heard + 1, step
        return self.stopping


def in_background(
    purpose: str, settings: object, work: Callable[[Callback], Result], row: DeltaGenerator
) -> Result | None:
    """The result of `work`; or None, with its progress or refusal drawn. New settings stop old work."""
    scratch = workspace().scratch
    job = scratch.get(purpose)
    if job is None or job.settings != settings:
        if job is not None:
            job.stop()
        climb = job = scratch[purpose] = _Climb(settings)
        job.start(lambda _: work(climb.hear))
        job.wait(_QUICK_SECONDS)
    if job.running:
        _progress(job)
        return None
    if job.error is not None:
        st.error(safe.sentence(job.error))
    elif job.stopping:
        row.button(
            "Run again", on_click=lambda: scratch.pop(purpose), help="This run was stopped before its end."
        )
    return job.result


@st.fragment(run_every=0.5)
def _progress(job: _Climb) -> None:
    if not job.running:
        st.rerun()
    where = (
        "" if job.latest is None else f" {job.heard:,} steps so far; objective {job.latest.objective:,.3f}."
    )
    st.info(f"Climbing.{where}")
    st.button(
        "Stop", on_click=job.stop, disabled=job.stopping, help="End the run here, and draw it as it is."
    )


def kept(purpose: str, settings: object, make: Callable[[], Result]) -> Result:
    scratch: dict[str, Any] = workspace().scratch
    if purpose not in scratch or scratch[purpose][0] != settings:
        scratch[purpose] = settings, make()
    return scratch[purpose][1]
