"""Fitting one model: the live run, and the results of a finished run."""

import json

import streamlit as st

from corewalk import figures
from corewalk.app.controllers.events import Change, UseRun
from corewalk.app.controllers.train.page import Runs, TrainData, TrainPage
from corewalk.app.controllers.train.state import DeleteRun, Train
from corewalk.app.streamlit import components, controls, host, safe, waiting
from corewalk.app.streamlit.components import fill
from corewalk.app.streamlit.pages.train import standing, switches
from corewalk.figures.regions.kinds import kinds_spec
from corewalk.figures.regions.trajectory import Trajectory
from corewalk.figures.regions.transitions import Transitions
from corewalk.figures.training import paths_spec, trajectory_spec
from corewalk.formats.tables import csv_file
from corewalk.models import Fit
from corewalk.models.model import model_text
from corewalk.regions.history import History

_HEIGHT = f"max(18rem, {fill(13.5, 0.5)})"


def section(page: TrainPage, data: TrainData) -> None:
    runs, name, run = data.runs, data.runs.name, data.runs.shown
    with st.container(horizontal=True, vertical_alignment="center"):
        controls.button(
            page,
            "Train",
            Train(),
            type="primary",
            help="Fit a model with these options. A reload loses nothing.",
            disabled=bool(runs.running) or data.setup is None or not data.setup.documents,
        )
        if not runs.titles:
            st.markdown(
                "This is a finished run on the samples. Press **Train** for your own.", width="stretch"
            )
            assert run.result is not None
            _actions(page, run.result, name)
        else:
            controls.field(
                page,
                "run",
                st.selectbox,
                "Run",
                list(runs.titles),
                value=name,
                format_func=runs.titles.get,
                help="Every run of this workspace.",
                label_visibility="collapsed",
            )
            if runs.running:
                controls.stop_button(
                    page, runs.running, "End the training, and keep the best weights so far."
                )
            if run not in runs.running:
                if run.result is not None:
                    _actions(page, run.result, name)
                controls.button(
                    page, "Delete", DeleteRun(name, run), help="Delete this run. Undo brings it back."
                )
    if runs.running:
        _watch(runs)
    if run.error is not None:
        st.error(safe.sentence(run.error))
    elif run.result is not None and run not in runs.running:
        _result(page, run.result, name, runs)


@host.polling
def _watch(runs: Runs) -> None:
    if not all(run.running for run in runs.running):
        st.rerun()
    if not runs.shown.running:
        return
    steps = list(runs.shown.steps)
    before = waiting.in_queue(runs.shown.place) or "Computing features…"
    st.markdown(f"Step {len(steps) - 1}: objective **{steps[-1].objective:.4f}**" if steps else before)
    if steps:
        left, right = st.columns([21, 20])
        with left:
            components.plot(trajectory_spec(steps), key="live-objective", height=_HEIGHT)
        with right:
            components.plot(paths_spec(steps, runs.shown.names), key="live-weights", height=_HEIGHT)


def _actions(page: TrainPage, fit: Fit, name: str) -> None:
    hint = "Resolve with these weights, and go to Explore."
    controls.button(page, "Use in Explore", UseRun(name, fit, "explore"), help=hint)
    stem = name.replace(" ", "-")
    with st.popover("Download", help="The model, or its trace."):
        for label, content, file, hint in (
            ("Model", lambda: model_text(fit.model), f"{stem}.json", "For --model-file and load_model."),
            ("Trace as CSV", lambda: csv_file(fit.trace_csv()), f"{stem}-trace.csv", "A row for each step."),
            ("Trace as JSON", lambda: json.dumps(fit.to_json()), f"{stem}-trace.json", "As train --json."),
        ):
            st.download_button(label, content, file, help=hint, width="stretch")


def _result(page: TrainPage, fit: Fit, name: str, runs: Runs) -> None:
    st.markdown(fit.summary)
    for warning in fit.warnings:
        st.warning(safe.sentence(warning))
    if runs.titles:
        standing.draw(page, page.standing_of(fit), fit.options.start_from is None)
    if fit.model.kind == "walk":
        _walk_result(page, fit, name)
    else:
        _max_antecedent_result(page, History.of(fit), name, bool(runs.running))


def _max_antecedent_result(page: TrainPage, history: History, name: str, is_busy: bool) -> None:
    fit, trajectory, last = history.fit, Trajectory.of(history), len(history.trace) - 1
    left, right = st.columns([21, 20])
    with left:
        components.plot(
            trajectory.cursor(min(page.state.step, last)).drawn_on(trajectory.spec()),
            key=f"objective of {name}",
            height=_HEIGHT,
            on=(page, lambda at: Change("step", min(max(round(at["x"]), 0), last))),
            clicks="anywhere",
        )
    with right:
        components.plot(kinds_spec(history.kinds()), key=f"kinds of {name}", height=_HEIGHT)
    switches.draw(page, history, is_busy)
    left, right = st.columns([21, 20])
    with left:
        components.plot(figures.weight_paths(fit), key=f"weights of {name}", height="440px")
    with right:
        graph, key = Transitions.of(history), f"transitions of {name}"
        components.plot(graph.spec(graph.first_row(last), components.room(key)), key=key, height="440px")


def _walk_result(page: TrainPage, fit: Fit, name: str) -> None:
    left, right = st.columns([21, 20])
    with left:
        components.plot(figures.objective_trajectory(fit), key=f"objective of {name}", height=_HEIGHT)
    with right:
        components.plot(figures.weight_paths(fit), key=f"weights of {name}", height=_HEIGHT)
    if fit.options.objective == "antecedent" or fit.options.corrected:
        return
    picker, picture = st.columns([1, 3])
    names = [document.name for document in fit.documents]
    shown = page.state.roots_of if page.state.roots_of in names else names[0]
    with picker:
        hint = "ρ is the softmax of a gold cluster's root logits (August note, eq. 8)."
        controls.field(page, "roots_of", st.selectbox, "Learned roots of", names, value=shown, help=hint)
    with picture:
        roots = figures.learned_roots(fit, shown or 0)
        components.plot(roots, key="learned roots", height=f"{int(roots.layout.height)}px")
