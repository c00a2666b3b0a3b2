"""Fitting one model: the live run, and what a finished one found."""

import json

import streamlit as st

from corewalk import figures
from corewalk.figures.training import paths_spec, trajectory_spec
from corewalk.models import Fit
from corewalk.models.fit import STOP_REASONS
from corewalk.models.model import model_text
from corewalk.ui import components, controls, navigation, safe
from corewalk.ui.components import fill
from corewalk.ui.pages.train.options import Recipe
from corewalk.ui.session import workspace
from corewalk.workspace import TrainingRun
from corewalk.workspace.experiments import run_title

_POLL_SECONDS = 0.5
_HEIGHT = fill(13.5, 0.5)


def section(recipe: Recipe | None) -> None:
    space = workspace()
    busy = any(run.running for run in space.runs.values())
    bar = st.container(horizontal=True, vertical_alignment="center", wrap=False)
    bar.button(
        "Train",
        type="primary",
        help="Fit a model with the options on the left. The page stays usable, and a reload loses nothing.",
        disabled=busy or recipe is None or not recipe.documents,
        on_click=safe.guarded(lambda: recipe and space.train(recipe.documents, **recipe.options)),
    )
    if not space.runs:
        st.info("Choose documents and options on the left, then press **Train**.")
        return
    with bar:
        name = controls.remembered(
            st.selectbox,
            "Run",
            list(space.runs),
            key="run",
            default=list(space.runs)[-1],
            format_func=lambda name: run_title(space.runs[name]),
            help="Every run of this workspace.",
            label_visibility="collapsed",
        )
    run = space.runs[name]
    if busy:
        bar.button("Stop", help="End the training, and keep the best weights so far.", on_click=_stop)
        _watch(run)
    if run.running:
        return
    if run.fit is None:
        st.error(safe.sentence(run.error))
    else:
        with bar:
            _actions(run.fit, name)
        _result(run.fit, name)
    bar.button("Delete", help="Forget this run. This cannot be undone.", on_click=_delete, args=(name,))


def _delete(name: str) -> None:
    workspace().runs.pop(name, None)


def _stop() -> None:
    for run in workspace().runs.values():
        run.stop()


@st.fragment(run_every=_POLL_SECONDS)
def _watch(run: TrainingRun) -> None:
    if not any(each.running for each in workspace().runs.values()):
        st.rerun()
    if not run.running:
        return
    steps = list(run.steps)
    st.markdown(
        f"Step {len(steps) - 1}: objective **{steps[-1].objective:.4f}**" if steps else "Computing features…"
    )
    if steps:
        left, right = st.columns(2)
        with left:
            components.plot(trajectory_spec(steps), key="live-objective", height=_HEIGHT)
        with right:
            components.plot(paths_spec(steps, run.names), key="live-weights", height=_HEIGHT)


def _actions(fit: Fit, name: str) -> None:
    if st.button("Use in Explore", help="Resolve with these weights, and go to Explore."):
        with safe.refusals():
            workspace().use_model(name)
            navigation.go("explore")
    stem = name.replace(" ", "-")
    with st.popover("Download", help="The model, or its trace."):
        for label, content, file, hint in (
            ("Model", lambda: model_text(fit.model), f"{stem}.json", "For --model-file and load_model."),
            ("Trace as CSV", fit.trace_csv, f"{stem}-trace.csv", "A row for each step."),
            ("Trace as JSON", lambda: json.dumps(fit.to_json()), f"{stem}-trace.json", "As train --json."),
        ):
            st.download_button(label, content, file, help=hint, width="stretch")


def _result(fit: Fit, name: str) -> None:
    runs = fit.search.runs
    line = f"Objective **{fit.objective:.4f}** after {fit.search.best.steps} steps. "
    line += f"**{fit.stop_reason.capitalize()}**: {STOP_REASONS[fit.stop_reason]}."
    if len(runs) > 1:
        line += f" The best of {len(runs)} runs; the worst reached {min(run.objective for run in runs):.4f}."
    if fit.search.steps_saved:
        line += f" Joining earlier paths saved {fit.search.steps_saved} steps."
    if fit.search.regions is not None:
        line += f" This is the global maximum of {fit.search.regions} regions."
    st.markdown(line)
    for warning in fit.warnings:
        st.warning(safe.sentence(warning))

    left, right = st.columns(2)
    with left:
        components.plot(figures.objective_trajectory(fit), key=f"objective of {name}", height=_HEIGHT)
    with right:
        components.plot(figures.weight_paths(fit), key=f"weights of {name}", height=_HEIGHT)
    if fit.model.kind != "walk":
        components.plot(figures.region_transitions(fit), key=f"transitions of {name}", height=440)
        return
    picker, picture = st.columns([1, 3])
    names = [document.name for document in fit.documents]
    with picker:
        shown = controls.remembered(
            st.selectbox,
            "Learned roots of",
            names,
            key="train.roots_of",
            default=names[0],
            help="ρ is the softmax of a gold cluster's root logits (August note, eq. 8).",
        )
    with picture:
        roots = figures.learned_roots(fit, names.index(shown))
        components.plot(roots, key="learned roots", height=int(roots.layout.height))
