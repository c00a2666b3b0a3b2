"""Saving a view as an exercise, and opening one."""

from collections.abc import Sequence
from typing import Literal

import streamlit as st

from corewalk.lessons.exercise import MOST_CHARACTERS, MOST_CONTROLS, Exercise, View, part_of, read_exercise
from corewalk.lessons.explore_view import ExploreView
from corewalk.lessons.regions_view import RegionsView
from corewalk.ui import controls, safe
from corewalk.ui.session import workspace

# Where the workspace's scratch holds the open exercise, and its view the student's progress.
EXERCISE = "learn.exercise"
# The key of the popover that holds `open_form`, which closes once a file is open.
POPOVER = "learn-exercises"


def save_form(view: Literal["explore", "regions"]) -> None:
    """The form that saves what this page shows. Put it in a popover."""
    space = workspace()
    with safe.refusals():
        if view == "explore":
            form(ExploreView.of(space), list(space.tuned.changes) or ["mention"])
        else:
            form(RegionsView.of(space), ["step"])


def form(view: View, suggested: Sequence[str]) -> None:
    offered = [control.name for control in part_of(view).controls]
    key = f"exercise.{view.page}"
    st.markdown("**Save as an exercise**")
    question = _typed(
        "Question", f"{key}.question", "Plain text, shown beside the view. Students open the file on Learn."
    )
    chosen = controls.remembered(
        st.multiselect,
        "Controls for students",
        offered,
        key=f"{key}.controls",
        default=[name for name in suggested if name in offered][:MOST_CONTROLS],
        max_selections=MOST_CONTROLS,
        help="Everything else stays as it is now.",
    )
    answer = _typed("Answer (optional)", f"{key}.answer", "Hidden behind a button, but readable in the file.")
    ready = bool(question.strip())
    st.download_button(
        "Save the exercise",
        Exercise(view, question, chosen, answer).text() if ready else "",
        "exercise.json",
        "application/json",
        on_click="ignore",
        disabled=not ready,
        help="One file with the view, its document and its weights." if ready else "Write a question first.",
    )


def _typed(label: str, key: str, help: str) -> str:
    """A box that reports while it is typed in, so that a click on Save never gets the text from before."""
    view = workspace().view
    view[key] = st.text_input(
        label, str(view.get(key, ""))[:MOST_CHARACTERS], MOST_CHARACTERS, key, help=help, live=True, width=480
    )
    return view[key]


def open_form() -> None:
    st.file_uploader(
        "Open an exercise",
        type="json",
        key="exercise-file",
        on_change=safe.guarded(_open),
        help="A file that a lecturer saved from a lesson, from Explore or from Regions.",
    )


def _open() -> None:
    file, space = st.session_state["exercise-file"], workspace()
    if file is not None:
        space.scratch[EXERCISE] = read_exercise(file.getvalue(), file.name)
        space.view.pop(EXERCISE, None)
        st.session_state[POPOVER] = False
