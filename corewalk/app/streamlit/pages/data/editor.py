"""The Edit part of the Data page: the text and its tools, beside the walk graph that they change."""

from functools import partial

import streamlit as st

from corewalk.app.controllers.data import AcceptPredictions, DataPage, counts, editor_event
from corewalk.app.controllers.events import Select
from corewalk.app.snapshots.explore import CLUSTERS, GRAPHS
from corewalk.app.streamlit import components, controls, safe
from corewalk.app.streamlit.components import fill
from corewalk.app.views.clicks import clicked


def draw(page: DataPage) -> None:
    document = page.tab.document
    if document is None:
        st.info("Nothing is loaded. Add a document under Documents, then edit it here.")
        return
    data = page.editor(document, components.room("edit-graph"))
    text, graph = st.columns([53, 47], gap="small")
    with text.container(horizontal=True, vertical_alignment="center"):
        hint = "Colour and draw the model's clusters, or the labelled ones."
        controls.switch(page, "clusters", "Clusters", CLUSTERS, help=hint, label_visibility="collapsed")
        controls.button(
            page,
            "Accept predictions as gold",
            AcceptPredictions(document, data.predicted or ()),
            size="small",
            disabled=data.predicted is None,
            help="The predicted clusters replace this document's gold ones. Undo restores the old ones.",
        )
        st.caption(counts([document]).partition(", ")[2], width="content")
    with graph.container(horizontal=True, vertical_alignment="center"):
        hint = "How much of the walk graph to draw around the selected mention."
        controls.switch(page, "picture", "Picture", list(GRAPHS), help=hint, label_visibility="collapsed")
        st.caption(f"Model: {safe.markdown(page.tab.edited.name)}", help="Change the model in Explore.")
    with graph:
        if data.plot is not None:
            on = page, lambda point: Select(document.name, clicked(point, "Cluster")["mention"])
            components.mount("plot", data.plot, key="edit-graph", on=on, height=fill(14))
            st.caption(safe.markdown(data.caption))
        elif data.refusal:
            st.error(safe.sentence(data.refusal))
        else:
            st.info("There are no mentions yet. Drag over some words, and press Make mention.")
    with text:
        components.mount(
            "editor", data.editor, key="editor", on=(page, partial(editor_event, document)), height=fill(11.4)
        )
