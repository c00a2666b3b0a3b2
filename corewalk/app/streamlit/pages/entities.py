"""Entities: the cast, the text, and beside them a picture or the corrections."""

from collections.abc import Callable
from functools import partial
from typing import get_args

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from corewalk.app.controllers.corrections import Correct
from corewalk.app.controllers.entities import EntitiesData, EntitiesPage, Side
from corewalk.app.controllers.events import Select
from corewalk.app.snapshots.explore import ExploreSnapshot
from corewalk.app.streamlit import components, controls, corrections, presentation, readiness, safe, session
from corewalk.app.streamlit.components import fill
from corewalk.figures.style import probability
from corewalk.formats.tables import csv_file
from corewalk.models import corrections as make
from corewalk.text.document import Document

_SIDE_HELP = (
    "**Graph** is the selected mention's entity as a diagram. **Timeline** is where the entities appear. "
    "**Suggestions** are the corrections most worth a look, and **Corrections** lists the ones you made."
)
_CONTEXT = 6


def draw() -> None:
    page, presenting = session.tab().page(EntitiesPage), presentation.is_on()
    toolbar = None if presenting or page.tab.document is None else _toolbar(page)
    if not readiness.can_resolve(page):
        return
    data = page.data(components.room("entities-Graph"))
    if toolbar is not None:
        with toolbar:
            _downloads(data)
    on, above = (page, partial(page.event_of, data.snapshot)), 7.0 if presenting else 12.2
    above_cast, above_text = (3.6, 3.6) if presenting else (12.2, 15.2)
    cast, text, side = st.columns([24, 33, 43] if presenting else [24, 40, 36], gap="small")
    with cast:
        if not presenting:
            _filters(page)
        components.mount("cast", data.cast, key="cast", on=on, max_height=fill(above_cast))
    with text:
        if not presenting:
            corrections.actions(page, data.snapshot)
        components.mount("text", data.text, key="entities-text", on=on, height=fill(above_text))
    with side:
        controls.switch(page, "side", "Show", get_args(Side), help=_SIDE_HELP, label_visibility="collapsed")
        if data.plot is not None:
            components.mount("plot", data.plot, key=f"entities-{page.state.side}", on=on, height=fill(above))
            return
        with st.container(key="entities-advice", gap="xsmall"):
            (_suggestions if page.state.side == "Suggestions" else corrections.listing)(page, data.snapshot)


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


def _downloads(data: EntitiesData) -> None:
    with st.popover("Download", help="The entities, the mentions, or the text with names for its pronouns."):
        resolution = data.snapshot.resolution
        for label, name, content, hint in (
            ("The entities listed, as CSV", "entities.csv", lambda: csv_file(data.csv()), "A row each."),
            ("The text with names", "substituted.txt", resolution.substituted, "Names replace pronouns."),
        ):
            st.download_button(label, content, name, on_click="ignore", help=hint)


def _filters(page: EntitiesPage) -> None:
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


def _suggestions(page: EntitiesPage, snapshot: ExploreSnapshot) -> None:
    resolution, document = snapshot.resolution, snapshot.document
    found = page.suggestions(resolution)

    def correct(kind: Callable[..., make.Correction], *mentions: int) -> Correct:
        return Correct(document, kind(resolution, *mentions))

    st.markdown("**Likeliest merges**" if found.merges else "No two entities seem to be the same.")
    for place, merge in enumerate(found.merges):
        both = (f"{safe.quoted(each['name'])} ({each['size']:,})" for each in (merge.one, merge.other))
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(f"{' and '.join(both)}  \n:small[{safe.sentence(merge.reason)}]", width="stretch")
            event = partial(correct, make.merge, merge.one["root"], merge.other["root"])
            hint = "Merge the two into one entity."
            controls.button(page, "Merge", event, key=f"merge-{place}", size="small", help=hint)
    st.markdown("**Least sure links**" if found.links else "The large entities have no unsure link.")
    for place, link in enumerate(found.links):
        walks = f" :small[About {link.walks:,.0f} walks pass here.]" if link.walks >= 2 else ""
        st.markdown(_in_context(document, link.mention) + walks)
        with st.container(horizontal=True, gap="xsmall"):
            for entity, chance in ((link.entity, link.probability), (link.rival, link.rival_probability)):
                controls.button(
                    page,
                    f"{safe.quoted(entity['name'], 20)} {safe.markdown(probability(chance))}",
                    partial(correct, make.link, link.mention, entity["root"]),
                    key=f"link-{place}-{entity['root']}",
                    size="small",
                    help="Link the mention to this entity. The number is its chance of ending there now.",
                )
            show = Select(document.name, link.mention)
            controls.button(
                page, "Show", show, key=f"unsure-{place}", size="small", help="Select it in the text."
            )


def _in_context(document: Document, mention: int) -> str:
    (first, last), offsets = document.mentions[mention], document.token_offsets
    start, end = document.mention_offsets[mention]
    before = document.text[offsets[max(first - _CONTEXT, 0)][0] : start]
    after = document.text[end : offsets[min(last + _CONTEXT, len(offsets) - 1)][1]]
    return f"…{safe.markdown(before)} **{safe.markdown(document.text[start:end])}** {safe.markdown(after)}…"
