"""The documents and options of a training, which fitting and cross-validating share."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from corewalk.features.feature_set import FeatureSet
from corewalk.models.options import CHOICES, HELP
from corewalk.text.document import Document
from corewalk.ui import controls, safe
from corewalk.ui.session import workspace
from corewalk.workspace.experiments import count_or_name, document_sets, features_for

_CONJUNCTIONS = "train.conjunctions"


@dataclass(frozen=True)
class Recipe:
    """`options` are those of `train`; `plain_features` are their features without the user's conjunctions."""

    documents: list[Document]
    options: dict[str, Any]
    plain_features: FeatureSet


def form() -> Recipe:
    documents = _documents()
    options: dict[str, Any] = {}

    def switch(option: str, **settings: Any) -> None:
        label, key = option.capitalize(), f"train.{option}"
        options[option] = controls.switch(label, CHOICES[option], key=key, help=HELP[option], **settings)

    with st.container(horizontal=True):
        switch("model")
        switch("features", disabled=workspace().model.features.name == "given")
        if options["model"] == "walk":
            switch("graph")
            switch("objective")
            switch("roots")
        else:
            options["optimizer"] = controls.remembered(
                st.selectbox,
                "Optimizer",
                CHOICES["optimizer"],
                key="train.optimizer",
                default="lbfgs",
                help=HELP["optimizer"],
                width=170,
            )
    with st.container(horizontal=True):
        options["l2"] = _number("l2", "Penalty l2", 1.0, min_value=0.0, step=0.1, format="%g")
        options["restarts"] = _number("restarts", "Restarts", 1, min_value=1, max_value=200)

    plain = features_for(documents, options["features"], ())
    with st.container(horizontal=True):
        with st.popover("More options", help="The seed, the step budget and the start."):
            options |= _more(options["model"] == "walk", plain)
        with st.popover("Add a feature", help="Combine existing features into a new one."):
            _combine(plain)
    options["features"] = features_for(documents, options["features"], _conjunctions())
    for name in options["features"].names[len(plain.names) :]:
        st.caption(f"Added: {safe.markdown(name)}")
    pins = sum(len(workspace().state.pins.get(document.name, ())) for document in documents)
    if pins and options["model"] == "walk":
        st.caption(f"Pinned roots: {pins}. Explore and Debug pin and free them.")
    return Recipe(documents, options, plain)


def _documents() -> list[Document]:
    sets = document_sets(workspace())
    choice = controls.remembered(
        st.selectbox,
        "Train on",
        [*sets, "pick"],
        key="train.documents",
        default=next(iter(sets)),
        format_func=lambda name: (
            f"{name} ({count_or_name(sets[name])})" if name in sets else "pick documents…"
        ),
        help="Documents with gold labels. “Your own” leaves out the samples.",
    )
    if choice in sets:
        return sets[choice]
    names = [document.name for document in sets["all"]]
    picked = controls.remembered(
        st.multiselect, "Documents", names, key="train.picked", default=names[:1], help="Type to search."
    )
    return [document for document in sets["all"] if document.name in picked]


def _number(option: str, label: str, default: float | None, **settings: Any) -> Any:
    key = f"train.{option}"
    return controls.remembered(
        st.number_input, label, key=key, default=default, help=HELP[option], **settings
    )


def _more(is_walk: bool, features: FeatureSet) -> dict[str, Any]:
    options = {
        "seed": _number("seed", "Seed", 0, min_value=0),
        "max_steps": _number("max_steps", "Most steps (0 for the default)", 0, min_value=0, step=50) or None,
    }
    if is_walk:
        options["one_stage"] = controls.remembered(
            st.toggle, "One stage", key="train.one_stage", default=False, help=HELP["one_stage"]
        )
    hint = "Start from the weights that Explore has now, in place of zeros or a random point."
    if controls.remembered(
        st.toggle, "Start from Explore's weights", key="train.warm", default=False, help=hint
    ):
        known = {*features.names, *(["stop"] if is_walk else [])}
        options["start"] = {name: value for name, value in workspace().model.weights.items() if name in known}
    return options


def _conjunctions() -> list[list[str]]:
    held = workspace().view.get(_CONJUNCTIONS)
    return (
        [list(map(str, parts)) for parts in held if isinstance(parts, list)] if isinstance(held, list) else []
    )


def _combine(features: FeatureSet) -> None:
    view = workspace().view
    parts = controls.remembered(
        st.multiselect,
        "Features to combine",
        features.names,
        key="train.parts",
        default=[],
        help="The new feature is their product: with yes-or-no features, it is 1 where all of them hold.",
        width=420,
    )

    def add() -> None:
        features.with_conjunction(*parts)
        others = [each for each in _conjunctions() if set(each) != set(parts)]
        view.update({_CONJUNCTIONS: [*others, parts], "train.parts": [], "train.section": "Cross-validate"})

    with st.container(horizontal=True):
        hint = "Then Cross-validate shows what it does to the score."
        st.button("Add", on_click=safe.guarded(add), disabled=len(parts) < 2, help=hint, type="primary")
        st.button(
            "Remove those added",
            on_click=lambda: view.update({_CONJUNCTIONS: []}),
            disabled=not _conjunctions(),
            help="Go back to the plain feature set.",
        )
