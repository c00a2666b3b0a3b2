"""Cross-validation, as `corewalk evaluate`, and the paired comparison of two runs."""

import json
import os

import streamlit as st

from corewalk.evaluation import Evaluation, Folds, compare, parse_folds
from corewalk.figures.evaluation import evaluations_spec
from corewalk.formats.encodings import decode
from corewalk.formats.source import Source
from corewalk.metrics import TITLES
from corewalk.ui import components, controls, safe
from corewalk.ui.pages.train.options import Recipe
from corewalk.ui.session import workspace
from corewalk.workspace.experiments import start_evaluation

_SHOWN, _RIVAL = "train.evaluation", "train.rival"
_MOST_ROWS = 6


def section(recipe: Recipe | None) -> None:
    jobs = workspace().evaluations
    busy = any(job.running for job in jobs.values())
    if recipe is not None:
        _start_bar(recipe, busy)
    if busy:
        _watch()
    for name in (workspace().view.get(key) for key in (_SHOWN, _RIVAL)):
        if isinstance(name, str) and name in jobs and jobs[name].error:
            st.error(safe.sentence(jobs[name].error))
            break
    done = {name: job.result for name, job in jobs.items() if job.result is not None}
    if done:
        _results(done)
    elif not busy:
        st.info("Press **Evaluate** to train without each fold of the documents in turn, and score on it.")


def _start_bar(recipe: Recipe, busy: bool) -> None:
    space = workspace()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        button = st.container(width="content")
        count = controls.remembered(
            st.number_input,
            "Folds",
            key="train.folds",
            default=4,
            min_value=2,
            width=120,
            help="The documents are dealt into this many folds.",
        )
        jobs = controls.remembered(
            st.number_input,
            "At once",
            key="train.jobs",
            default=1,
            min_value=1,
            max_value=os.cpu_count() or 1,
            width=120,
            help="Folds that run in parallel, each in a process of its own. The result is the same.",
        )
        with st.popover("Folds file", help="Use published folds in place of a number."):
            file = st.file_uploader("Folds", help="A table with a document's name and its fold on each line.")
        singletons = controls.remembered(
            st.toggle,
            "Score singletons",
            key="train.singletons",
            default=True,
            help="LitBank and GUM label clusters of one mention; OntoNotes does not.",
        )
    added = recipe.options["features"] != recipe.plain_features

    def start() -> None:
        folds: Folds = count
        if file is not None:
            folds = parse_folds(decode(file.getvalue(), Source(file.name)), file.name)
        variants = [recipe.options | {"features": recipe.plain_features}] * added + [recipe.options]
        for options in variants:
            job = start_evaluation(
                space, recipe.documents, options, folds=folds, singletons=singletons, jobs=jobs
            )
            space.view.update({_RIVAL: space.view.get(_SHOWN), _SHOWN: job.name})

    button.button(
        "Evaluate with and without" if added else "Evaluate",
        type="primary",
        disabled=busy or not recipe.documents,
        on_click=safe.guarded(start),
        help="Score the options on the left on documents that training has not seen."
        + " It runs twice, to show what the added features change." * added,
    )


@st.fragment(run_every=0.5)
def _watch() -> None:
    running = [job for job in workspace().evaluations.values() if job.running]
    if not running:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        for job in running:
            st.progress(job.progress, safe.markdown(job.name))
        if st.button("Stop", help="End the evaluation, and keep its finished folds."):
            for job in running:
                job.stop()


def _results(done: dict[str, Evaluation]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = controls.remembered(
            st.selectbox,
            "Show",
            list(done),
            key=_SHOWN,
            default=list(done)[-1],
            help="Every finished evaluation.",
        )
        others = [other for other in done if other != name]
        rival = others and controls.remembered(
            st.selectbox,
            "Compared with",
            others,
            key=_RIVAL,
            default=others[-1],
            help="A paired bootstrap: both are scored on the same resamples of the documents.",
        )
        shown = done[name]
        hint = "As corewalk evaluate --json prints it."
        st.download_button("JSON", lambda: json.dumps(shown.to_json()), "evaluation.json", help=hint)
    if rival:
        with safe.refusals():
            gain = compare(done[rival], shown)
            low, high = (100 * end for end in gain.interval)
            verdict = "That is more than chance." if gain.significant else "Chance could explain that."
            st.markdown(
                f"Difference: **{100 * gain.difference:+.2f}** CoNLL F1 "
                f"(95% interval {low:+.2f} to {high:+.2f}). {verdict}"
            )
    rows = {key: done[key] for key in done if key in (name, rival, *list(done)[-_MOST_ROWS:])}
    components.plot(
        evaluations_spec(rows, name, rival or None), key="evaluations", height=130 + 42 * (len(rows) + 1)
    )
    st.table(
        {
            title: {
                part: f"{100 * shown.scores[key][part.lower()]:.1f}" for part in ("Recall", "Precision", "F1")
            }
            for key, title in TITLES.items()
        }
    )
    for warning in shown.warnings:
        st.warning(safe.sentence(warning))
    if shown.stopped:
        st.warning("This evaluation was stopped, so it covers its finished folds only.")
