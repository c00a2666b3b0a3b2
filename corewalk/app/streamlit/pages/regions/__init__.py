"""Regions: the max-antecedent optimizers, one step at a time or side by side."""

import json
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from corewalk.app.controllers.events import Change, Event
from corewalk.app.controllers.learn.web_pages import SaveRun, SaveView
from corewalk.app.controllers.regions import (
    Compared,
    OneRun,
    RegionsPage,
    Replay,
    RunToTheEnd,
    ShowStep,
    TakeToExplore,
    start_at,
)
from corewalk.app.streamlit import (
    components,
    controls,
    exercises,
    presentation,
    progress,
    safe,
    session,
    web_pages,
)
from corewalk.app.streamlit.components import Message, fill
from corewalk.app.streamlit.pages.regions.settings import draw_settings
from corewalk.app.workspace.jobs import SearchRun
from corewalk.figures.regions.comparison import paths_spec, progress_spec
from corewalk.figures.regions.marks import number
from corewalk.formats.tables import csv_file
from corewalk.models.fit import STOP_REASONS, TRY_LBFGS
from corewalk.regions.history import REPLAY_STEPS

_SCRUBBER = "regions-scrubber"
_KINDS_LISTED = 8


def draw() -> None:
    st.html(Path(__file__).with_name("regions.css"))
    with st.container(key="regions", gap="xsmall"):
        _draw(session.tab().page(RegionsPage))


def _draw(page: RegionsPage) -> None:
    settings = page.settings()
    row = st.container(key="regions-toolbar", horizontal=True, vertical_alignment="bottom", gap="xsmall")
    with row:
        draw_settings(page, settings)
    data = page.data(components.room(_SCRUBBER))
    if isinstance(data, SearchRun):
        progress.search(page, data)
        return
    if data.snapshot.search.stopped_after:
        with row:
            controls.button(
                page, "Run again", RunToTheEnd(), help="This search was stopped. Run it to its end."
            )
    unusual = f"With {', '.join(settings.unusual)}." if settings.unusual else ""
    if isinstance(data, Compared):
        _comparison(page, data, row, unusual)
    else:
        _one_run(page, data, row, unusual)


def _one_run(page: RegionsPage, data: OneRun, row: DeltaGenerator, unusual: str) -> None:
    with row:
        if len(data.labels) > 1:
            controls.field(
                page,
                "run",
                st.selectbox,
                "Run shown",
                list(range(len(data.labels))),
                value=data.snapshot.run,
                format_func=data.labels.__getitem__,
                help="The run that is played. Run 0 begins at the chosen start, the others at random.",
            )
        _between_optimizers(page, data)
        if not presentation.is_on():
            _sharing(page, data)
        hint = "" if len(data.labels) > 1 or presentation.is_on() else "  \nClick the map to start there."
        if page.state.replay:
            hint = f"  \nboundary, from step {page.state.replay[0]} of lbfgs."
        elif data.fit.is_out_of_crossings:
            hint = "  \nToo many boundaries to cross singly."
        words = f"{data.headline} {unusual}" if unusual else data.headline + hint
        st.container(key="regions-headline").caption(words)

    def event_of(message: Message) -> Event:
        if "start" in message:
            return start_at(data.snapshot, data.plane, *message["start"])
        return ShowStep(int(message["step"]), int(message["wanted"]))

    components.mount("scrubber", data.scrubber, key=_SCRUBBER, on=(page, event_of), height="100%")


def _between_optimizers(page: RegionsPage, data: OneRun) -> None:
    """`lbfgs` covers the whole way, and `boundary` replays a stretch of it."""
    if page.state.replay:
        controls.button(page, "Back to lbfgs", Replay(None), help="Leave the replay.")
    elif data.fit.is_out_of_crossings:
        controls.button(
            page, "Climb with lbfgs", Change("optimizer", "lbfgs"), type="primary", help=TRY_LBFGS
        )
    elif data.fit.options.optimizer == "lbfgs":
        hint = f"Take up to {REPLAY_STEPS} steps of boundary from here, one crossing at a time."
        controls.button(page, "Replay from here", Replay(data.fit), help=hint)
        with st.popover("Kinds", help="The run's switches of antecedent, summed up by kind."):
            for kind, count in data.kinds[:_KINDS_LISTED]:
                st.markdown(f"**{count:,}** {kind}")
            if not data.kinds:
                st.caption("No antecedent switched in this run.")


def _sharing(page: RegionsPage, data: OneRun) -> None:
    hint = "Download the trace, take the weights to Explore, or make a web page or an exercise."
    is_single = len(data.fit.documents) == 1
    with st.popover("Share", help=hint):
        trace, web_page, *exercise = st.tabs(
            ["Trace", "Web page", *(["Exercise"] if is_single else [])], width=500
        )
        with trace.container(horizontal=True):
            stem = f"trace-run-{data.snapshot.run}" if len(data.labels) > 1 else "trace"
            st.download_button(
                "Trace as CSV",
                lambda: csv_file(data.fit.trace_csv()),
                f"{stem}.csv",
                "text/csv",
                on_click="ignore",
                help="The run that is shown: a row for each step, with its weights.",
            )
            st.download_button(
                "Trace as JSON",
                lambda: json.dumps(data.fit.to_json(), allow_nan=False),
                f"{stem}.json",
                "application/json",
                on_click="ignore",
                help="The run that is shown, in the format of `corewalk train --json`.",
            )
            hint = "Resolve this document with the final weights of the run that is shown."
            controls.button(page, "Open in Explore", TakeToExplore(data.name, data.fit), help=hint)
        with web_page:
            web_pages.save_button(SaveRun(data))
        if is_single:
            with exercise[0]:
                exercises.form(data.snapshot, ["step"])


def _comparison(page: RegionsPage, data: Compared, row: DeltaGenerator, unusual: str) -> None:
    comparison = data.comparison
    with row:
        if not presentation.is_on() and len(data.snapshot.search.documents) == 1:
            with st.popover("Share", help="Save this view as a web page or an exercise."):
                web_page, exercise = st.tabs(["Web page", "Exercise"], width=500)
                with web_page:
                    web_pages.save_button(SaveView(data.snapshot))
                with exercise:
                    exercises.form(data.snapshot, ["picture"])
        st.caption(
            f"Every optimizer from one start.  \n{unusual or 'Click the map to move it.'}", width="stretch"
        )
    left, right = st.columns([5, 6])
    with left:
        components.plot(
            paths_spec(comparison),
            key="optimizer-paths",
            height=f"min({fill(9.2)}, 115vw)",
            on=(page, lambda at: start_at(data.snapshot, comparison.surface.plane, at["x"], at["y"])),
            clicks="anywhere",
        )
    with right:
        components.plot(
            progress_spec(comparison, names_only=True),
            key="optimizer-progress",
            height=f"min({fill(24)}, 80vw)",
        )
        st.table(
            [
                {
                    "Optimizer": outcome.optimizer,
                    "Final value": f"{outcome.objective:,.6f}".replace("-", "−"),
                    "Gap to global": "unknown" if outcome.gap is None else number(outcome.gap, 3),
                    "Steps": f"{outcome.steps:,}",
                    "Descents": "" if outcome.optimizer == "enumerate" else f"{outcome.descents:,}",
                    "Ended": outcome.stop_reason,
                }
                for outcome in comparison.outcomes
            ],
            hide_index=True,
            border="horizontal",
        )
        reasons = "\n\n".join(f"**{name}**: {meaning}." for name, meaning in STOP_REASONS.items())
        st.caption(safe.sentence(data.gap_note), help=reasons)
