"""The Regions page's controls, which say what to run and on which plane to draw it."""

from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from corewalk.core import limits
from corewalk.core.max_antecedent.search import OPTIMIZERS
from corewalk.features.feature_set import FeatureSet, feature_set
from corewalk.models import TrainingOptions
from corewalk.models.options import HELP
from corewalk.regions import example
from corewalk.text.document import Document
from corewalk.ui import controls, presentation, safe
from corewalk.ui.session import workspace

ONE_RUN, COMPARE = "One run", "Compare"
_EXAMPLE = ""
_PROJECTION = "(projection)"
_TYPED_WEIGHTS = 3


@dataclass(frozen=True)
class Settings:
    document: Document
    options: TrainingOptions
    mode: str
    plane: tuple[str, ...] | None


def _width(pixels: int) -> int:
    """Streamlit takes widths in pixels, which presentation mode's larger type would overflow."""
    return int(pixels * (1.3 if presentation.is_on() else 1))


def set_start(document: Document, weights: dict[str, float]) -> None:
    workspace().view.update(
        {
            "regions.start": {"document": document.name, "weights": weights},
            "regions.run": 0,
            "regions.step": 1,
        }
    )


def draw_settings() -> Settings:
    """Draw the controls into the current row."""
    document = _document()
    mode = controls.switch(
        "View",
        [ONE_RUN, COMPARE],
        key="regions.mode",
        help="One run, step by step; or every optimizer from the same start.",
    )
    optimizer, restarts = "boundary", 1
    if mode == ONE_RUN:
        optimizer = controls.remembered(
            st.selectbox,
            "Optimizer",
            sorted(OPTIMIZERS, key=lambda name: name == "lbfgs"),
            key="regions.optimizer",
            default="boundary",
            help="\n\n".join(f"**{name}**: {safe.markdown(line)}" for name, line in OPTIMIZERS.items()),
            width=_width(150),
        )
    if mode == ONE_RUN and optimizer != "enumerate":
        restarts = controls.remembered(
            st.number_input,
            "Runs",
            key="regions.restarts",
            default=1,
            min_value=1,
            max_value=30,
            help=HELP["restarts"] + " With region-maxima, a run ends where it meets an earlier path.",
            width=_width(125),
        )
    with st.popover("Settings", help="The features, the start, the penalty, the budget and the map's plane."):
        options = replace(_options(document), optimizer=optimizer, restarts=restarts)
        assert isinstance(options.features, FeatureSet)
        with st.container(horizontal=True):
            plane = _plane(options.features.names)
        presentation.toggle()
    return Settings(document, options, mode, plane)


def _document() -> Document:
    story, space = example.example_document(), workspace()
    labelled = [document.name for document in space.documents if document.has_gold and document != story]
    name = controls.remembered(
        st.selectbox,
        "Document",
        [_EXAMPLE, *labelled],
        key="regions.document",
        default=_EXAMPLE,
        format_func=lambda name: name or f"Example: {story.name}",
        help="Any loaded document with gold labels: see the Data page. The example is model-labelled. "
        + " ".join(
            f"Its feature **{name}**: {safe.markdown(line)}" for name, line in example.FEATURES.items()
        ),
        width=_width(230),
    )
    return space.find(name) or story


def _options(document: Document) -> TrainingOptions:
    is_example, view = document is example.example_document(), workspace().view
    features = _features(document)
    with st.container(horizontal=True, width=_width(440)):
        l2 = controls.remembered(
            st.number_input,
            "l2",
            key="regions.example-l2" if is_example else "regions.l2",
            default=example.L2 if is_example else 1.0,
            min_value=0.0,
            max_value=1000.0,
            step=0.1,
            help=HELP["l2"],
        )
        max_steps = controls.remembered(
            st.number_input,
            "Most steps",
            key="regions.max-steps",
            default=0,
            min_value=0,
            max_value=limits.TRACE_WEIGHTS,
            step=50,
            help=HELP["max_steps"] + " At 0, each optimizer has its own budget.",
        )
        seed = controls.remembered(
            st.number_input,
            "Seed",
            key="regions.seed",
            default=0,
            min_value=0,
            max_value=10**9,
            help=HELP["seed"],
        )
    start = _stored_start(document) or (example.START if is_example else {})
    start = {name: float(value) for name, value in start.items() if name in features.names}
    row = st.container(horizontal=True)
    for name in features.names if len(features.names) <= _TYPED_WEIGHTS else ():
        controls.bound(
            row.number_input,
            f"Start: {safe.markdown(name)}",
            key=f"regions.start.{name}",
            value=start.get(name, 0.0 if start else None),
            on_change=partial(_type_start, document, start, name),
            min_value=-limits.MAGNITUDE,
            max_value=limits.MAGNITUDE,
            step=0.25,
            placeholder="random",
            help="Where the first run begins. A click on the map sets it too.",
        )
    st.button(
        "Reset the start",
        disabled=not _stored_start(document),
        on_click=lambda: view.pop("regions.start", None),
        help="Back to the example's own start, or to a seeded random point near zero.",
    )
    return TrainingOptions(
        model="max-antecedent",
        features=features,
        l2=l2,
        seed=seed,
        start=start or None,
        max_steps=max_steps or None,
    )


def _type_start(document: Document, start: dict[str, float], name: str, value: float | None) -> None:
    set_start(document, {**start, name: value or 0.0})


def _stored_start(document: Document) -> dict[str, float]:
    """What a workspace file holds may be anything."""
    stored = workspace().view.get("regions.start")
    if not isinstance(stored, dict) or stored.get("document") != document.name:
        return {}
    weights = stored.get("weights")
    entries = weights.items() if isinstance(weights, dict) else ()
    return {name: v for name, v in entries if isinstance(v, int | float) and abs(v) <= limits.MAGNITUDE}


def _features(document: Document) -> FeatureSet:
    own = document.pair_features
    whole = feature_set("basic") if own is None else FeatureSet.given(own)
    chosen = controls.remembered(
        st.multiselect,
        "Features",
        list(whole.names),
        key="regions.features",
        default=[],
        placeholder=f"all {len(whole.names)}",
        help="Train only these. With two, the map shows the whole objective.",
    )
    if chosen and own is not None:
        whole = FeatureSet.given(chosen)
    elif chosen:
        whole = replace(
            whole, terms=tuple(term for name in chosen for term in whole.terms if term[0].name == name)
        )
    return whole.for_documents([document])


def _plane(names: tuple[str, ...]) -> tuple[str, ...] | None:
    if len(names) <= 2:
        return None
    across = controls.remembered(
        st.selectbox,
        "Map: across",
        [_PROJECTION, *names],
        key="regions.across",
        default=_PROJECTION,
        help="A projection is the plane that best shows the path. Choose two weights for a slice, with the "
        "others held where the run ended.",
    )
    if across == _PROJECTION:
        return None
    others = [name for name in names if name != across]
    up = controls.remembered(
        st.selectbox,
        "Map: up",
        others,
        key="regions.up",
        default=others[0],
        help="The slice's second weight.",
    )
    return across, up
