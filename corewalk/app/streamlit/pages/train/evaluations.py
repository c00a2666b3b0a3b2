"""Cross-validation, as `corewalk evaluate`, and the paired comparison of two runs."""

import json
from collections.abc import Mapping

import streamlit as st

from corewalk.app.controllers.events import Change
from corewalk.app.controllers.train.options import TrainingSetup
from corewalk.app.controllers.train.page import CORES, Evaluations, TrainData, TrainPage
from corewalk.app.controllers.train.state import Evaluate, LoadFolds
from corewalk.app.streamlit import components, controls, host, safe, waiting
from corewalk.app.streamlit.pages.train import standing
from corewalk.app.workspace import EvaluationRun
from corewalk.core.exceptions import CorewalkError
from corewalk.display.words import counted, first_few, shorten
from corewalk.evaluation import compare
from corewalk.figures.evaluation import evaluations_spec
from corewalk.metrics import TITLES

_MOST_ROWS = 6


def section(page: TrainPage, data: TrainData) -> None:
    found = data.evaluations
    if data.setup is not None:
        _start_bar(page, data.setup, bool(found.running))
    if found.running:
        _watch(page, found.running)
    if found.error:
        st.error(safe.sentence(found.error))
    if found.shown is not None:
        _results(page, found, found.shown)
    elif not found.running:
        st.info("Press **Evaluate** to score each fold of the documents with a model trained on the others.")


def _start_bar(page: TrainPage, setup: TrainingSetup, busy: bool) -> None:
    file = page.state.folds_file
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.button(
            page,
            "Evaluate with and without" if setup.added else "Evaluate",
            Evaluate(),
            type="primary",
            disabled=busy or not setup.documents,
            help="Score the options on the left on documents that training has not seen."
            + (" It runs twice, to show what the added features change." if setup.added else ""),
        )
        if file is None:
            hint = "The documents are dealt into this many folds."
            controls.field(page, "folds", st.number_input, "Folds", min_value=2, width=120, help=hint)
            with st.popover("Folds file", help="Take the folds from a file, such as a corpus's own."):
                hint = "A table with a document's name and its fold on each line."
                controls.uploader(page, "Folds", lambda files: LoadFolds(*files[0]), key="folds", help=hint)
        else:
            label = f"Folds of {safe.markdown(shorten(file.name, 30))} ✕"
            controls.button(
                page, label, Change("folds_file", None), help="Stop using this file, and give a number."
            )
        controls.field(
            page,
            "jobs",
            st.number_input,
            "At once",
            value=min(page.state.jobs, CORES),
            min_value=1,
            max_value=CORES,
            width=120,
            help="How many folds run in parallel, each in its own process. The result is the same.",
        )
        hint = "LitBank and GUM label clusters of one mention; OntoNotes does not."
        controls.field(page, "singletons", st.toggle, "Score singletons", help=hint)


@host.polling
def _watch(page: TrainPage, running: Mapping[str, EvaluationRun]) -> None:
    if not any(run.running for run in running.values()):
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        for name, run in running.items():
            st.progress(run.progress, f"{safe.markdown(name)} {waiting.in_queue(run.place)}")
        controls.stop_button(page, list(running.values()), "End the evaluation, and keep its finished folds.")


def _results(page: TrainPage, found: Evaluations, name: str) -> None:
    done, rival, shown = found.done, found.rival, found.done[name]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hint = "Every finished evaluation."
        controls.field(page, "evaluation", st.selectbox, "Show", list(done), value=name, help=hint)
        if rival is not None:
            hint = "A paired bootstrap: both are scored on the same resamples of the documents."
            others = [other for other in done if other != name]
            controls.field(page, "rival", st.selectbox, "Compared with", others, value=rival, help=hint)
        hint = "As corewalk evaluate --json prints it."
        st.download_button("JSON", lambda: json.dumps(shown.to_json()), "evaluation.json", help=hint)
    if shown.seen:
        st.warning(
            f"Not a held-out score: training began with weights fitted to, or had a copy of, "
            f"{counted(len(shown.seen), 'scored document')} ({safe.markdown(first_few(shown.seen, 3))})."
        )
    if shown.stopped:
        st.warning("This evaluation was stopped, so it covers its finished folds only.")
    standing.draw(page, page.standing_in(shown), "start_from" not in shown.options)
    if rival is not None:
        try:
            gain = compare(done[rival], shown)
        except CorewalkError as error:
            st.caption(f"No difference is given: {safe.sentence(error)}")
        else:
            low, high = (100 * end for end in gain.interval)
            verdict = "That is more than chance." if gain.significant else "Chance could explain that."
            if shown.seen or done[rival].seen:
                verdict = "This is not a fair test, because a score is not held out."
            st.markdown(
                f"Difference: **{100 * gain.difference:+.2f}** CoNLL F1 "
                f"(95% interval {low:+.2f} to {high:+.2f}). {verdict}"
            )
    rows = {key: done[key] for key in done if key in (name, rival, *list(done)[-_MOST_ROWS:])}
    height = f"{130 + 52 * (len(rows) + 1)}px"
    components.plot(evaluations_spec(rows, name, rival), key="evaluations", height=height)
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
