"""Explore: the text, the weights and the walk graph on one screen."""

from collections.abc import Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import corewalk
from corewalk.core.exceptions import CorewalkError
from corewalk.core.walk.roots import require_dense
from corewalk.features.candidates import is_pruned
from corewalk.models.options import CHOICES, HELP
from corewalk.text.document import Document
from corewalk.ui import components, controls, navigation, presentation, safe
from corewalk.ui.components import Event, fill
from corewalk.ui.session import workspace
from corewalk.views.clicks import clicked_mention
from corewalk.views.scoreboard import scoreboard_data
from corewalk.workspace.exploring import EDGES, GRAPHS, PICTURES, Exploration
from corewalk.workspace.links import link_query
from corewalk.workspace.samples import is_sample, samples
from corewalk.workspace.script import as_python
from corewalk.workspace.weights_panel import hear_panel, panel_data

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


def page() -> None:
    space = workspace()
    document = space.document
    if document is None:
        navigation.nothing_to_show("No document is loaded yet.")
        return
    presenting = presentation.is_on()
    if not presenting:
        _toolbar(document)
    if not document.mentions:
        navigation.nothing_to_show("This document has no mentions. Mark some on the Data page.")
        return

    # The controls stand outside the fragment, so a slider move redraws nothing but the views.
    text, graph, weights = st.columns([25, 47, 28] if presenting else [30, 45, 25], gap="small")
    with text.container(horizontal=True, vertical_alignment="center"):
        clusters = controls.switch(
            "Clusters",
            ["predicted", "gold"],
            key="explore.clusters",
            help="Colour and draw the model's clusters, or the labelled ones.",
            disabled=not document.has_gold,
            label_visibility="collapsed",
        )
        if not presenting:
            st.button(
                "Pin root",
                size="small",
                help="Make the selected mention the rewarded root of its gold cluster, here and in training. "
                "Press again to free it.",
                disabled=not document.has_gold,
                on_click=safe.guarded(_toggle_pin),
            )
            st.caption("★ root", help=_TEXT_HELP, width="content")
    with graph.container(horizontal=True, vertical_alignment="center", wrap=False):
        picture = controls.switch(
            "Picture", PICTURES, key="explore.picture", help=_PICTURE_HELP, label_visibility="collapsed"
        )
        edges = "strongest" if presenting else _edges(picture)

    @st.fragment
    def live() -> None:
        _draw((text, graph, weights), clusters == "gold", picture, edges)
        safe.show_refusals()

    live()


def _edges(picture: str) -> str:
    with st.popover("Edges", size="small", help="How many moves to draw.", disabled=picture not in GRAPHS):
        edges = controls.switch(
            "Moves to draw", list(EDGES), key="explore.edges", help="The graph says how much it hides."
        )
    st.caption("", help=_PICTURE_HELP, width="content")
    return edges


def _toggle_pin() -> None:
    space = workspace()
    if space.document is not None and space.mention is not None:
        space.pin(
            space.document, space.mention, space.mention not in space.state.pins.get(space.document.name, ())
        )
        space.view["explore.clusters"] = "gold"


def _draw(columns: Sequence[DeltaGenerator], gold: bool, picture: str, edges: str) -> None:
    text, graph, weights = columns
    space, presenting = workspace(), presentation.is_on()
    above = 6.6 if presenting else 11.4
    try:
        view = Exploration.of(space, gold)
        figure = view.picture(picture, edges, _PRESENTING_ROOM if presenting else 1)
    except CorewalkError as error:
        view = None
        graph.error(safe.sentence(error))
    if view is not None:
        document, scores = view.resolution.document, view.scores()
        with graph:
            components.plot(figure, key="walk-graph", height=fill(above), on_click=_select_point)
        with text:
            components.text(
                document,
                view.clusters,
                key="text",
                selected=view.mention,
                on_select=lambda mention: space.select(mention=mention),
                height=fill(above if scores is None else above + 7.8 + presenting),
                **view.looks(),
            )
            if scores is not None:
                trained_on = view.resolution.model.was_trained_on(document)
                components.mount(
                    "scoreboard", scoreboard_data(scores, view.game_scores(), trained_on), key="scores"
                )
    with weights:
        components.mount(
            "sliders",
            panel_data(space, None if view is None else view.resolution),
            key="weights",
            on_event=_hear_weights,
            max_height=fill(above - 3.3),
        )


def _hear_weights(event: Event) -> None:
    hear_panel(workspace(), event)
    # Undo can bring back another document, model or graph, which the controls must show.
    if "button" in event:
        st.rerun(scope="app")


def _select_point(point: Event) -> None:
    space = workspace()
    space.select(mention=clicked_mention(point, space.view.get("explore.picture", PICTURES[0])))


def _toolbar(document: Document) -> None:
    space = workspace()
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        controls.document_picker(width=250)
        st.container(width="stretch", key="about").caption(_about(document))
        controls.model_picker(width=190)
        controls.bound(
            st.segmented_control,
            "Graph",
            CHOICES["graph"],
            key="graph",
            value=space.model.graph,
            on_change=space.set_graph,
            required=True,
            disabled=space.model.kind != "walk",
            help=HELP["graph"] + " The max-antecedent model has the backward graph only.",
        )
        controls.bound(
            st.segmented_control,
            "Decoder",
            CHOICES["decode"],
            key="decoder",
            value=space.state.decode,
            on_change=space.set_decoder,
            required=True,
            help=HELP["decode"],
        )
        presentation.toggle()
        share = st.popover(
            "Share", help="A link, a script or a file for this view.", key="share", on_change="rerun"
        )
        if share.open:
            with share:
                _share()


def _about(document: Document) -> str:
    if is_sample(document):
        return safe.sentence(samples()[document.name].shows)
    mentions = f"{len(document.mentions):,} {'proposed ' * document.proposed}mentions"
    if is_pruned(document):
        return f"{mentions}: so many that each keeps only its likely candidates."
    return (
        f"{mentions}, {f'{len(document.gold_groups):,} gold clusters' if document.has_gold else 'no gold'}."
    )


def _graph_files() -> None:
    space = workspace()
    view = Exploration.of(space, space.view.get("explore.clusters") == "gold")
    require_dense(view.resolution.walk.size, "the moves")
    st.caption("The walk graph with every move and all its digits. The icons on a figure save PNG and SVG.")
    for label, mention in (("This cluster", space.mention), ("The whole document", None)):
        content = partial(corewalk.graphml, view.resolution, mention, gold=view.gold)
        st.download_button(label, content, "walk.graphml", help="For Gephi, yEd or NetworkX.")


def _share() -> None:
    # Imported here, as exercises bring the region figures with them.
    from corewalk.ui import exercises

    space = workspace()
    link, python, graph, exercise = st.tabs(["Link", "Show as Python", "GraphML", "Exercise"], width=560)
    with link:
        try:
            st.code(f"{st.context.url or ''}?{link_query(space)}", language=None, wrap_lines=True)
            st.caption("It opens this sample with these weights, in a workspace of the visitor's own.")
        except CorewalkError as error:
            st.info(safe.sentence(error))
    with python, safe.refusals():
        script = as_python(space)
        st.code(script, language="python", height=300)
        st.download_button("Download", script, "corewalk_view.py", help="It prints this view's numbers.")
    with graph, safe.refusals():
        _graph_files()
    with exercise, safe.refusals():
        exercises.save_form("explore")
