"""Regions: the max-antecedent optimizers, one step at a time or side by side."""

import json

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from corewalk.figures.regions.comparison import Comparison, run_all
from corewalk.figures.regions.marks import number
from corewalk.models import Fit
from corewalk.models.fit import STOP_REASONS
from corewalk.models.training import fit_quietly
from corewalk.regions.history import History
from corewalk.regions.surface import Plane
from corewalk.ui import components, controls, exercises, navigation, presentation, safe
from corewalk.ui.pages.regions.settings import COMPARE, Settings, draw_settings, set_start
from corewalk.ui.pages.regions.work import in_background, kept
from corewalk.ui.session import workspace
from corewalk.views.scrubber import Player


def page() -> None:
    row = st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall")
    with row:
        settings = draw_settings()
    if settings.mode == COMPARE:
        _comparison(settings, row)
    else:
        _one_run(settings, row)


def _start_at(settings: Settings, fit: Fit, plane: Plane, x: float, y: float) -> None:
    weights = plane.weights_at(float(x), float(y)).tolist()
    set_start(
        settings.document,
        {name: float(f"{value:.4g}") for name, value in zip(fit.names, weights, strict=True)},
    )


def _one_run(settings: Settings, row: DeltaGenerator) -> None:
    document, options, space = settings.document, settings.options, workspace()
    fit = in_background(
        "regions.fit", (document, options), lambda hear: fit_quietly(document, options, callback=hear), row
    )
    if fit is None:
        return
    with row:
        run = _run_picker(fit)
        if not presentation.is_on():
            _keeping(fit)
            st.caption(_summary(fit), width=280)

    player = kept("regions.player", (fit, run, settings.plane), lambda: Player(fit, run, settings.plane))

    def hear(event: components.Event) -> None:
        if "start" in event:
            _start_at(settings, fit, player.map.surface.plane, *event["start"])
        else:
            space.view["regions.step"] = int(event["step"])
            st.session_state["regions.wanted"] = int(event["wanted"])

    step = space.view.get("regions.step")
    data = player.data(step if isinstance(step, int) else 1, st.session_state.pop("regions.wanted", None))
    components.mount("scrubber", data, key="regions-scrubber", on_event=hear, height=components.fill(9.2))


def _run_picker(fit: Fit) -> int | None:
    runs, best = fit.search.runs, History.of(fit).run
    if len(runs) == 1:
        return None

    def label(run: int) -> str:
        joined = runs[run].joined
        end = number(runs[run].objective) if joined is None else f"joins {joined}"
        return f"{run}: {end}" + ", best" * (run == best)

    return controls.remembered(
        st.selectbox,
        "Run shown",
        list(range(len(runs))),
        key="regions.run",
        default=best,
        format_func=label,
        help="The run that is played. Run 0 begins at the chosen start, the others at random.",
        width=155,
    )


def _summary(fit: Fit) -> str:
    found = fit.search
    words = f"**{number(fit.objective, 6)}**, {fit.stop_reason}."
    if found.regions is not None:
        words += f" There are {found.regions:,} regions."
    if joined := sum(run.joined is not None for run in found.runs):
        return f"{words} {joined} of {len(found.runs)} runs ended early, saving {found.steps_saved:,} steps."
    return f"{words}  \nClick the map to start there."


def _keeping(fit: Fit) -> None:
    popover = st.popover("Keep", help="Download the trace, take the weights to Explore, or set an exercise.")
    with popover, st.container(horizontal=True, width="content"):
        st.download_button(
            "Trace as CSV",
            fit.trace_csv,
            "trace.csv",
            "text/csv",
            on_click="ignore",
            help="The best run: a row for each step, with its weights.",
        )
        st.download_button(
            "Trace as JSON",
            lambda: json.dumps(fit.to_json(), allow_nan=False),
            "trace.json",
            "application/json",
            on_click="ignore",
            help="What `corewalk train --json` prints.",
        )
        if st.button(
            "Open in Explore", help="Resolve this document with the weights that the best run reached."
        ):
            space = workspace()
            space.add_documents(fit.documents)
            space.add_model(f"{fit.options.optimizer} on {fit.documents[0].name}", fit.model)
            navigation.go("explore")
    with popover:
        exercises.save_form("regions")


def _comparison(settings: Settings, row: DeltaGenerator) -> None:
    document, options = settings.document, settings.options
    found = in_background(
        "regions.fits", (document, options), lambda hear: run_all([document], options, hear), row
    )
    if found is None:
        return
    with row:
        if not presentation.is_on():
            with st.popover("Keep", help="Set this view as an exercise."):
                exercises.save_form("regions")
        st.caption("Every optimizer from one start.  \nClick the map to move it.", width=280)
    fits, refusals = found
    comparison = kept(
        "regions.comparison", (fits, settings.plane), lambda: Comparison.of(fits, settings.plane)
    )
    left, right = st.columns([5, 6])
    with left:
        components.plot(
            comparison.map_spec(),
            key="optimizer-paths",
            height=components.fill(9.2),
            on_click=lambda at: _start_at(settings, fits[0], comparison.surface.plane, at["x"], at["y"]),
            clicks="anywhere",
        )
    with right:
        components.plot(
            comparison.progress_spec(names_only=True), key="optimizer-progress", height=components.fill(26)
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
        known = "The gap is to the maximum that enumerate found."
        st.caption(
            " ".join(f"No gap is known: {safe.sentence(each)}" for each in refusals) or known, help=reasons
        )
