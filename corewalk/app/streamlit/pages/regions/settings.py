"""The Regions page's controls, which say what to run and on which plane to draw it."""

from functools import partial
from typing import Any

import streamlit as st

from corewalk.app.controllers.regions import RegionsPage, SetStart, Settings
from corewalk.app.snapshots.regions import RegionsSnapshot
from corewalk.app.streamlit import controls, presentation, safe
from corewalk.core import limits
from corewalk.core.max_antecedent.search import OPTIMIZERS
from corewalk.models.options import HELP, graphs_of
from corewalk.regions import example
from corewalk.regions.search import MOST_RUNS

_PROJECTION = "(projection)"
_TYPED_WEIGHTS = 3


def draw_settings(page: RegionsPage, settings: Settings) -> None:
    """Draw the controls into the current row."""
    search = settings.snapshot.search
    controls.field(
        page,
        "document",
        st.selectbox,
        "Document",
        list(settings.documents),
        value=settings.chosen,
        format_func=settings.documents.get,
        help="Any loaded document with gold labels: see the Data page. "
        "The example was labelled by a language model. "
        + " ".join(
            f"Its feature **{name}**: {safe.markdown(line)}" for name, line in example.FEATURES.items()
        ),
    )
    hint = "One run, step by step; or every optimizer from the same start."
    controls.switch(page, "mode", "View", ["One run", "Compare"], help=hint)
    if not search.compare:
        controls.field(
            page,
            "optimizer",
            st.selectbox,
            "Optimizer",
            sorted(OPTIMIZERS, key=lambda name: name == "lbfgs"),
            help="\n\n".join(f"**{name}**: {safe.markdown(line)}" for name, line in OPTIMIZERS.items()),
        )
    if not search.compare and search.options.optimizer != "enumerate":
        hint = HELP["restarts"] + " With region-maxima, a run ends where it meets an earlier path."
        _number(page, "restarts", "Runs", min_value=1, max_value=MOST_RUNS, help=hint)
    with st.popover(
        "Settings", help="The graph, the features, the start, the penalty, the budget and the map's plane."
    ):
        _options(page, settings)
        _start(page, settings.snapshot)
        with st.container(horizontal=True):
            _plane(page, settings.snapshot)
        presentation.toggle()


def _number(page: RegionsPage, name: str, label: str, **settings: Any) -> None:
    controls.field(page, name, st.number_input, label, **settings)


def _options(page: RegionsPage, settings: Settings) -> None:
    hint = (
        "Which mentions count as earlier. backward: the text's order. names-first: all names, then the rest."
    )
    hint += " The example marks no mention as a name, so both graphs give the same result on it."
    controls.switch(page, "graph", "Graph", graphs_of("max-antecedent"), help=hint)
    controls.field(
        page,
        "features",
        st.multiselect,
        "Features",
        settings.offered,
        placeholder=f"all {len(settings.offered)}",
        help="Train only these features. With two, the map shows the whole objective.",
    )
    with st.container(horizontal=True, width=440):
        _number(
            page,
            "example_l2" if settings.is_example else "l2",
            "l2",
            min_value=0.0,
            step=0.1,
            help=HELP["l2"],
        )
        hint = HELP["max_steps"] + " At 0, each optimizer has its own budget."
        _number(
            page, "max_steps", "Most steps", min_value=0, max_value=limits.TRACE_WEIGHTS, step=50, help=hint
        )
        _number(page, "seed", "Seed", min_value=0, help=HELP["seed"])


def _start(page: RegionsPage, snapshot: RegionsSnapshot) -> None:
    document, names, start = snapshot.document.name, snapshot.features.names, snapshot.search.options.start

    def typed(name: str, value: float | None) -> SetStart:
        return SetStart(document, {name: value or 0.0})

    with st.container(horizontal=True):
        for name in names if len(names) <= _TYPED_WEIGHTS else ():
            controls.bound(
                page,
                st.number_input,
                f"Start: {safe.markdown(name)}",
                key=f"regions.start.{name}",
                value=float(start.get(name, 0)) if start else None,
                event=partial(typed, name),
                min_value=-limits.MAGNITUDE,
                max_value=limits.MAGNITUDE,
                step=0.25,
                placeholder="random",
                help="Where the first run begins. A click on the map sets it too.",
            )
    controls.button(
        page,
        "Reset the start",
        SetStart(document, None),
        disabled=page.state.start is None or page.state.start.document != document,
        help="Go back to the example's default start, or to a seeded random point near zero.",
    )


def _plane(page: RegionsPage, snapshot: RegionsSnapshot) -> None:
    names = snapshot.features.names
    if len(names) <= 2:
        return
    across, up = snapshot.plane or (_PROJECTION, None)
    controls.field(
        page,
        "across",
        st.selectbox,
        "Map: across",
        [_PROJECTION, *names],
        value=across,
        help="A projection is the plane that best shows the path. Choose two weights for a slice, with the "
        "other weights held at their final values.",
    )
    if up is not None:
        others = [name for name in names if name != across]
        controls.field(
            page, "up", st.selectbox, "Map: up", others, value=up, help="The slice's second weight."
        )
