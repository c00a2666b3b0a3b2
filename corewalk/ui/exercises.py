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
    question = controls.remembered(
        st.text_area,
        "Question",
        key=f"{key}.question",
        default="",
        height=80,
        max_chars=MOST_CHARACTERS,
        help="Plain text, shown beside the view. Students open the file on the Learn page.",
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
    answer = controls.remembered(
        st.text_input,
        "Answer (optional)",
        key=f"{key}.answer",
        default="",
        max_chars=MOST_CHARACTERS,
        help="Hidden behind a button, but readable in the file.",
    )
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
