"""Entities: the cast, the text, and beside them a picture, the quotations or the corrections."""

from collections.abc import Callable
from functools import partial
from typing import get_args

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from corewalk.app.controllers.entities import EntitiesPage, Kinds, Side
from corewalk.app.snapshots.explore import ExploreSnapshot
from corewalk.app.streamlit import components, controls, corrections, presentation, readiness, session
from corewalk.app.streamlit.components import fill
from corewalk.app.streamlit.pages.entities import quotations, suggestions
from corewalk.formats.tables import csv_file
from corewalk.models.tables import Listed, entities_csv, mentions_csv, quotations_csv

_SIDE_HELP = (
    "**Graph** is the selected mention's entity as a diagram. **Timeline** is where the entities appear. "
    "**Network** is who meets whom, and **Quotations** is who says what. "
    "**Suggestions** are the corrections most worth a look, and **Corrections** lists the ones you made."
)
_KINDS = {"person": "People", "place": "Places", "organisation": "Orgs", "other": "Other", "all": "All"}
# The height of one row of controls, in rem.
_ROW = 3.3


def draw() -> None:
    page, presenting = session.tab().page(EntitiesPage), presentation.is_on()
    toolbar = None if presenting or page.tab.document is None else _toolbar(page)
    if not readiness.can_resolve(page):
        return
    shown = page.state.side
    data = page.data(components.room(f"entities-{shown}"))
    if toolbar is not None:
        with toolbar:
            _downloads(page, data.snapshot)
    on, above = (page, partial(page.event_of, data.snapshot)), 7.0 if presenting else 12.2
    above_lists = 3.6 if presenting else 15.2
    cast, text, side = st.columns([24, 33, 43] if presenting else [23.5, 39, 37.5], gap="small")
    with cast, st.container(gap="xsmall", key="entities-cast"):
        if not presenting:
            _filters(page, data.kind)
        components.mount("cast", data.cast, key="cast", on=on, max_height=fill(above_lists))
    with text:
        if not presenting:
            corrections.actions(page, data.snapshot)
        components.mount("text", data.text, key="entities-text", on=on, height=fill(above_lists))
    with side, st.container(gap="xsmall", key="entities-beside"):
        controls.switch(page, "side", "Show", get_args(Side), help=_SIDE_HELP, label_visibility="collapsed")
        if shown == "Network":
            _network_controls(page)
        if data.plot is not None:
            height = fill(above + _ROW if shown == "Network" else above)
            components.mount("plot", data.plot, key=f"entities-{shown}", on=on, height=height)
        elif shown == "Quotations":
            quotations.draw(page, data.snapshot, fill(above + _ROW))
        else:
            with st.container(key="entities-advice", gap="xsmall"):
                (suggestions.draw if shown == "Suggestions" else corrections.listing)(page, data.snapshot)


def _toolbar(page: EntitiesPage) -> DeltaGenerator:
    """Returns the toolbar's last container, where the downloads go once there is something to download."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.document_picker(page, width=250)
        controls.model_picker(page, width=190)
        controls.graph_picker(page)
        apart = page.tab.edited.base.graph == "names-first"
        st.container(width="stretch").caption("" if apart else "Only names-first keeps names apart.")
        controls.undo_buttons(page)
        presentation.toggle()
        return st.container(width="content")


def _downloads(page: EntitiesPage, snapshot: ExploreSnapshot) -> None:
    """Each file is made when it is asked for, and so from the whole resolution and never from a draft."""

    def table(write: Callable[[Listed], str], only_listed: bool = False) -> str:
        resolution = snapshot.resolution
        entities = page.listed(resolution)[0] if only_listed else resolution.entities
        return csv_file(write([(resolution, entities)]))

    def network() -> str:
        # Imported here, as NetworkX is slow to import.
        from corewalk.formats.graphml import graphml_text

        return graphml_text(snapshot.resolution.entity_network(page.state.tie, page.state.least_probability))

    offsets = "A row each, with its offsets in the text, its entity and its probability."
    files: tuple[tuple[str, str, Callable[[], str], str], ...] = (
        ("The entities listed, as CSV", "entities.csv", partial(table, entities_csv, True), "A row each."),
        ("The mentions, as CSV", "mentions.csv", partial(table, mentions_csv), offsets),
        ("The quotations, as CSV", "quotations.csv", partial(table, quotations_csv), offsets),
        ("The network, as GraphML", "network.graphml", network, "For Gephi. It is set under Network."),
        (
            "The text with names",
            "substituted.txt",
            lambda: snapshot.resolution.substituted(),
            "Names replace pronouns.",
        ),
    )
    with st.popover("Download", help="Tables, the network, or the text with names for its pronouns."):
        for label, name, content, hint in files:
            st.download_button(label, content, name, on_click="ignore", help=hint)


def _filters(page: EntitiesPage, kind: Kinds) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        controls.field(
            page,
            "search",
            st.text_input,
            "Search",
            value=page.search,
            placeholder="Search names",
            label_visibility="collapsed",
            help="Part of a name or of an alias.",
        )
        hint = "Hide the entities that have only one mention. A search still finds them."
        controls.field(page, "hide_singletons", st.checkbox, "Hide singletons", help=hint)
    controls.switch(
        page,
        "kind",
        "Kind",
        list(_KINDS),
        value=kind,
        format_func=_KINDS.get,
        help="Which kind of entity to list. A search finds all kinds.",
        label_visibility="collapsed",
    )


def _network_controls(page: EntitiesPage) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small", key="network-tools"):
        hint = "Tie people who are mentioned in one paragraph, or who speak to each other."
        titles = {"together": "Together", "speech": "Speech"}
        controls.switch(
            page, "tie", "Ties", list(titles), format_func=titles.get, help=hint, label_visibility="collapsed"
        )
        controls.field(
            page,
            "least_probability",
            st.number_input,
            "Least probability",
            min_value=0.0,
            max_value=1.0,
            step=0.1,
            help="A mention or a speaker counts only if its walk ends at its root with at least this chance.",
        )
