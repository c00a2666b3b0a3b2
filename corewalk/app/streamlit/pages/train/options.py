"""The form of a training's documents and options, which fitting and cross-validating share."""

from typing import Any

import streamlit as st

from corewalk.app.controllers.events import Change
from corewalk.app.controllers.train.options import PICK, TrainingSetup
from corewalk.app.controllers.train.page import TrainPage
from corewalk.app.controllers.train.state import MOST_RESTARTS, AddConjunction
from corewalk.app.streamlit import controls, safe
from corewalk.app.workspace.workspace import count_or_name
from corewalk.models.options import CHOICES, HELP, graphs_of


def form(page: TrainPage, setup: TrainingSetup) -> None:
    def switch(option: str) -> None:
        controls.switch(page, option, option.capitalize(), CHOICES[option], help=HELP[option])

    _documents(page, setup)
    options, is_walk = setup.options, setup.options.model == "walk"
    has_roots = is_walk and options.objective != "antecedent"
    controls.field(
        page,
        "start_from",
        st.selectbox,
        "Start from",
        ["", *setup.starts],
        value=page.state.start_from if options.start_from else "",
        format_func=lambda name: name or "zero",
        help=f"{HELP['start_from']} With only a few documents, this is much better than starting from zero.",
    )
    if options.start_from:
        st.caption(
            f"It gives the {options.model} model, {setup.plain.name} features and {options.graph} graph."
        )
    with st.container(horizontal=True):
        if not options.start_from:
            switch("model")
            _features_and_graph(page, setup)
        if is_walk:
            name = "objective_from" if options.start_from else "objective"
            controls.switch(page, name, "Objective", CHOICES["objective"], help=HELP["objective"])
        if has_roots:
            switch("roots")
        if not is_walk:
            optimizers = CHOICES["optimizer"]
            controls.field(
                page, "optimizer", st.selectbox, "Optimizer", optimizers, help=HELP["optimizer"], width=170
            )
    with st.container(horizontal=True):
        penalty = {"min_value": 0.0, "step": 0.1, "format": "%g", "help": HELP["l2"]}
        controls.field(
            page, "l2_from" if options.start_from else "l2", st.number_input, "Penalty l2", **penalty
        )
        _number(page, "restarts", "Restarts", min_value=1, max_value=MOST_RESTARTS)
    with st.container(horizontal=True):
        with st.popover("More options", help="The seed, the step budget and the stages."):
            _more(page, has_roots)
        with st.popover("Add a feature", help="Combine existing features into a new one."):
            _combine(page, setup)
        if is_walk and page.workspace.state.pins:
            controls.pin_list(page)
    if setup.out_of_sight:
        st.caption(safe.sentence(f"With {', '.join(setup.out_of_sight)}"))
    if setup.obstacle:
        st.warning(safe.sentence(setup.obstacle))


def _features_and_graph(page: TrainPage, setup: TrainingSetup) -> None:
    hint = (
        "basic: a few features, for teaching. rich: two thousand, for accuracy. If a document brings its "
        "own pair features, they are added to either set; given uses only them. To train new heads on an "
        "encoder, use corewalk train --features encoder."
    )
    first = setup.sets["all"][0]
    sets = ([] if first.is_bare else ["basic", "rich"]) + (["given"] if first.pair_features else [])
    controls.switch(page, "features", "Features", sets, value=setup.plain.name, help=hint)
    graphs = graphs_of(setup.options.model)
    controls.switch(page, "graph", "Graph", graphs, value=setup.options.graph, help=HELP["graph"])


def _documents(page: TrainPage, setup: TrainingSetup) -> None:
    sets = setup.sets
    controls.field(
        page,
        "documents",
        st.selectbox,
        "Train on",
        [*sets, PICK],
        value=setup.choice,
        format_func=lambda name: (
            f"{name} ({count_or_name(sets[name])})" if name in sets else "pick documents…"
        ),
        help="Documents with gold labels. “Your own” leaves out the samples.",
    )
    if setup.choice == PICK:
        names, picked = ([document.name for document in each] for each in (sets["all"], setup.documents))
        controls.field(
            page, "picked", st.multiselect, "Documents", names, value=picked, help="Type to search."
        )


def _number(page: TrainPage, option: str, label: str, **settings: Any) -> None:
    controls.field(page, option, st.number_input, label, help=HELP[option], **settings)


def _more(page: TrainPage, has_roots: bool) -> None:
    _number(page, "seed", "Seed", min_value=0)
    _number(page, "max_steps", "Most steps (0 for the default)", min_value=0, step=50)
    if has_roots:
        controls.field(page, "one_stage", st.toggle, "One stage", help=HELP["one_stage"])


def _combine(page: TrainPage, setup: TrainingSetup) -> None:
    hint = "The new feature is their product: with yes-or-no features, it is 1 where all of them hold."
    controls.field(
        page, "parts", st.multiselect, "Features to combine", setup.plain.names, help=hint, width=420
    )
    with st.container(horizontal=True):
        hint, ready = "Then Cross-validate shows what it does to the score.", len(page.state.parts) > 1
        controls.button(page, "Add", AddConjunction(), disabled=not ready, help=hint, type="primary")
        controls.button(
            page,
            "Remove those added",
            Change("conjunctions", ()),
            disabled=not page.state.conjunctions,
            help="Go back to the plain feature set.",
        )
