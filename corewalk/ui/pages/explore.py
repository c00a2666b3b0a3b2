"""Explore: the text, the weights and the walk graph on one screen."""

from collections.abc import Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from corewalk.core.exceptions import CorewalkError
from corewalk.core.walk.roots import require_dense
from corewalk.models.options import CHOICES, HELP
from corewalk.pages.events import Pin
from corewalk.pages.explore import ExplorePage, SetDecoder, Toolbar
from corewalk.snapshots.explore import CLUSTERS, EDGES, GRAPHS, PICTURES, ExploreSnapshot
from corewalk.snapshots.links import link_query
from corewalk.snapshots.script import as_python
from corewalk.ui import (
    components,
    controls,
    corrections,
    encoder,
    host,
    navigation,
    presentation,
    safe,
    session,
    waiting,
)
from corewalk.ui.components import fill

_PICTURE_HELP = (
    "**Cluster**, **Neighbours** and **Document** draw the walk graph around the selected mention. "
    "**Roots** is where its walk stops. **Q** holds every move, and **P** where every walk stops."
)
_TEXT_HELP = (
    "Click a mention to select it, or use the arrow keys in the text. The small number is its cluster: "
    "the number of the root, marked ★. Mentions are numbered from 0 in text order."
)
# Larger type leaves labels this much of their usual room.
_PRESENTING_ROOM = 0.8


def draw() -> None:
    page, presenting = session.tab().page(ExplorePage), presentation.is_on()
    toolbar = page.toolbar()
    if toolbar is None:
        navigation.nothing_to_show("No document is loaded yet.")
        return
    if not presenting:
        _toolbar(page, toolbar)
    if not toolbar.document.mentions:
        navigation.nothing_to_show("This document has no mentions. Mark some on the Data page.")
        return

    if not encoder.has_read(page):
        return
    waiting.for_features(page.tab)
    # The controls stand outside the fragment, so a slider move redraws nothing but the views.
    columns = st.columns([25, 47, 28] if presenting else [30, 45, 25], gap="small")
    with columns[0].container(horizontal=True, vertical_alignment="center"):
        _above_the_text(page, toolbar)
    with columns[1].container(horizontal=True, vertical_alignment="center", wrap=False):
        controls.switch(
            page, "picture", "Picture", PICTURES, help=_PICTURE_HELP, label_visibility="collapsed"
        )
        if not presenting:
            hint, is_graph = "How many moves to draw.", page.state.picture in GRAPHS
            with st.popover("Edges", size="small", help=hint, disabled=not is_graph):
                controls.switch(
                    page, "edges", "Moves to draw", list(EDGES), help="The graph says how much it hides."
                )
            st.caption("", help=_PICTURE_HELP, width="content")
    _views(page, toolbar, columns)


def _above_the_text(page: ExplorePage, toolbar: Toolbar) -> None:
    has_gold = toolbar.document.has_gold
    controls.switch(
        page,
        "clusters",
        "Clusters",
        CLUSTERS,
        value=page.state.clusters if has_gold else CLUSTERS[0],
        help="Colour and draw the model's clusters, or the labelled ones.",
        disabled=not has_gold,
        label_visibility="collapsed",
    )
    if not presentation.is_on():
        controls.button(
            page,
            "Free root" if toolbar.pinned else "Pin root",
            lambda: Pin(page.shown.document, page.shown.mention, not toolbar.pinned),
            key="pin",
            size="small",
            help="A pinned mention is the rewarded root of its gold cluster, here and in training.",
            disabled=not has_gold,
        )
        hint = "Merge or split entities, make the selected mention a root, or link it to an entity."
        correct = st.popover("Correct", key="correct", size="small", help=hint, on_change="rerun")
        if correct.open:
            with correct, st.container(width=540), safe.refusals():
                corrections.actions(page, page.snapshot())
                corrections.listing(page, page.snapshot())
        st.caption("★", help=_TEXT_HELP, width="content")


@host.fragment
def _views(page: ExplorePage, toolbar: Toolbar, columns: Sequence[DeltaGenerator]) -> None:
    if page.toolbar() != toolbar:
        st.rerun(scope="app")
    # A fragment may only write where it wrote in the page's last full run, refusal or not.
    text, graph, weights = (column.container() for column in columns)
    presenting, on = presentation.is_on(), (page, page.event_of)
    data, above = page.data(_PRESENTING_ROOM if presenting else 1), 6.6 if presenting else 11.4
    with graph:
        if data.plot is None:
            st.error(safe.sentence(data.refusal))
        else:
            components.mount("plot", data.plot, key="walk-graph", on=on, height=fill(above))
    with text:
        if data.text is not None:
            height = fill(above if data.scores is None else above + 7.8 + presenting)
            components.mount("text", data.text, key="text", on=on, height=height)
        if data.scores is not None:
            components.mount("scoreboard", data.scores, key="scores")
    with weights:
        components.mount("sliders", data.sliders, key="weights", on=on, max_height=fill(above - 3.3))


def _toolbar(page: ExplorePage, toolbar: Toolbar) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        controls.document_picker(page, width=250)
        st.container(width="stretch", key="about").caption(safe.sentence(toolbar.about))
        controls.model_picker(page, width=190)
        controls.graph_picker(page)
        controls.bound(
            page,
            st.segmented_control,
            "Decoder",
            CHOICES["decode"],
            key="decoder",
            value=toolbar.decode,
            event=SetDecoder,
            required=True,
            help=HELP["decode"],
        )
        presentation.toggle()
        # Opening it runs the page again, so that it sees what the fragment has moved since.
        share = st.popover(
            "Share", help="A link, a script or a file for this view.", key="share", on_change="rerun"
        )
        if share.open:
            with share, safe.refusals():
                _share(page.snapshot(), list(page.tab.edited.changes))


def _share(snapshot: ExploreSnapshot, moved: Sequence[str]) -> None:
    # Imported here, as exercises bring the lessons and the region figures with them.
    from corewalk.ui import exercises

    link, python, graph, exercise = st.tabs(["Link", "Show as Python", "GraphML", "Exercise"], width=560)
    with link:
        try:
            st.code(f"{st.context.url or ''}?{link_query(snapshot)}", language=None, wrap_lines=True)
            st.caption("It opens this sample with these weights, in a workspace of the visitor's own.")
        except CorewalkError as error:
            st.info(safe.sentence(error))
    with python, safe.refusals():
        script = as_python(snapshot)
        st.code(script, language="python", height=300)
        hint = "It prints this view's numbers, and shows its picture."
        st.download_button("Download", script, "corewalk_view.py", help=hint)
    with graph, safe.refusals():
        require_dense(snapshot.resolution.walk.size, "the moves")
        st.caption(
            "The walk graph with every move and all its digits. The icons on a figure save PNG and SVG."
        )
        for label, whole in (("This cluster", False), ("The whole document", True)):
            content = partial(snapshot.graphml, whole)
            st.download_button(label, content, "walk.graphml", help="For Gephi, yEd or NetworkX.")
    with exercise, safe.refusals():
        exercises.form(snapshot, moved or ["mention"])
