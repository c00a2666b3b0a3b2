"""The Edit part of the Data page: the text and its tools, beside the walk graph that they change."""

import streamlit as st

from corewalk.ui import components, controls, safe
from corewalk.ui.components import Event, fill
from corewalk.ui.pages.data import actions
from corewalk.ui.session import workspace
from corewalk.views.clicks import clicked_mention
from corewalk.views.editor import editor_data
from corewalk.workspace.exploring import GRAPHS, Exploration

_HINT = "Change a word, as “he” to “she”, and the graph follows."


def draw() -> None:
    space = workspace()
    document = space.document
    if document is None:
        st.info("Nothing is loaded. Add a document under Documents, then edit it here.")
        return
    text, graph = st.columns([53, 47], gap="small")
    with text.container(horizontal=True, vertical_alignment="center", wrap=False):
        clusters = controls.switch(
            "Clusters",
            ["predicted", "gold"],
            key="data.clusters",
            help="Colour and draw the model's clusters, or the labelled ones.",
            label_visibility="collapsed",
        )
        st.button(
            "Accept predictions as gold",
            size="small",
            disabled=not document.mentions,
            help="The predicted clusters replace this document's gold ones. Undo brings those back.",
            on_click=safe.guarded(actions.accept_predictions),
            args=(space,),
        )
        st.caption(actions.counts([document]).partition(", ")[2], width="content")
    with graph.container(horizontal=True, vertical_alignment="center", wrap=False):
        picture = controls.switch(
            "Picture",
            list(GRAPHS),
            key="data.picture",
            default="Neighbours",
            help="How much of the walk graph to draw around the selected mention.",
            label_visibility="collapsed",
        )
        st.caption(f"Model: {safe.markdown(space.tuned.name)}", help="Choose another in Explore.")

    gold_roots = space.gold_roots(document)
    roots = document.gold_roots(gold_roots)
    with graph, safe.refusals():
        if document.mentions:
            view = Exploration.of(space, clusters == "gold")
            roots = roots if clusters == "gold" else view.clusters
            components.plot(view.picture(picture), key="edit-graph", height=fill(14), on_click=_select_point)
            st.caption(safe.markdown(actions.last_change(space) or _HINT))
        else:
            st.info("There are no mentions yet. Drag over some words, and press Make mention.")
    with text:
        components.mount(
            "editor",
            editor_data(document, roots, gold_roots, space.mention),
            key="editor",
            on_event=lambda event: actions.hear_editor(space, event),
            height=fill(11.4),
        )


def _select_point(point: Event) -> None:
    workspace().select(mention=clicked_mention(point, "Cluster"))
