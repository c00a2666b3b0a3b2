"""Explore: the text, the weights and the walk graph on one screen."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from corewalk.app.controllers.data import DataPage, ReadText
from corewalk.app.controllers.events import Change, Pin
from corewalk.app.controllers.explore import ExplorePage, Release, SetDecoder, Toolbar
from corewalk.app.hosting.store import STORE
from corewalk.app.snapshots.explore import GRAPHS, PICTURE_TITLES, PICTURES, ExploreSnapshot, view_controls
from corewalk.app.snapshots.links import link_query
from corewalk.app.snapshots.script import as_python
from corewalk.app.streamlit import (
    components,
    controls,
    corrections,
    direct,
    host,
    navigation,
    presentation,
    readiness,
    safe,
    session,
)
from corewalk.core.walk.roots import require_dense
from corewalk.models.model import STOP
from corewalk.models.options import CHOICES, HELP

_COREFERENCE = (
    "**Coreference** is when several phrases in a text, such as “Ada Quill” and “she”, "
    "mean the same person or thing."
)
_PICTURE_HELP = (
    "**Diagram** draws the selected mention's cluster as a Markov chain. **All clusters** draws a small "
    "diagram for every cluster. **Ladder** gives each mention of the selected cluster a row."
)
_TEXT_HELP = (
    "Click a mention to select it, or use the arrow keys in the text. Mentions are numbered from 0 in text "
    "order. ★0 marks mention 0 as a root, and →0 marks a mention whose root is mention 0."
)
_CHIEF_PICTURES = PICTURES[:3]


def draw() -> None:
    st.html(Path(__file__).with_name("explore.css"))
    page, presenting = session.tab().page(ExplorePage), presentation.is_on()
    toolbar, grid = page.toolbar(), st.container(key="explore")
    if not presenting:
        with grid:
            _entrance(page)
            if toolbar is not None:
                _toolbar(page, toolbar)
    if not readiness.can_resolve(page) or toolbar is None:
        return
    # The controls stand outside the fragment, so a click in a view redraws nothing but the views.
    with grid.container(key="explore-clusters", horizontal=True, vertical_alignment="center", gap="xsmall"):
        _above_the_text(page, toolbar)
    with grid.container(key="explore-pictures", horizontal=True, vertical_alignment="center", gap="xsmall"):
        _above_the_picture(page)
    _views(
        page,
        toolbar,
        [grid.container(key=f"explore-{name}") for name in ("text", "scores", "picture", "weights")],
    )


def _entrance(page: ExplorePage) -> None:
    with st.container(key="explore-entrance", horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(_COREFERENCE, width="stretch")
        with st.container(
            key="explore-paste", horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False
        ):
            data = page.tab.page(DataPage)
            controls.field(
                data,
                "text",
                st.text_area,
                "Your text",
                placeholder="Paste any text here",
                label_visibility="collapsed",
                help="A sentence or a whole novel. For files, see the Data page.",
            )
            controls.button(data, "Read it", ReadText(), type="primary", help="Find who is who in the text.")
            hint = "The model in one minute, as a game with walkers."
            st.page_link(
                navigation.page("learn"), label="Lesson 1 →", query_params={"lesson": "game"}, help=hint
            )


def _above_the_picture(page: ExplorePage) -> None:
    picture = page.state.picture
    controls.bound(
        page,
        st.segmented_control,
        "Picture",
        _CHIEF_PICTURES,
        key="explore.picture",
        value=picture if picture in _CHIEF_PICTURES else None,
        event=lambda new: new and Change("picture", new),
        format_func=PICTURE_TITLES.get,
        help=_PICTURE_HELP,
        label_visibility="collapsed",
    )
    st.menu_button(
        "More",
        PICTURES[len(_CHIEF_PICTURES) :],
        key="more-pictures",
        size="small",
        format_func=PICTURE_TITLES.__getitem__,
        on_click=lambda: host.queue(page, lambda: Change("picture", st.session_state["more-pictures"])),
        help="Other pictures. The table **Q** has the chance of each move, and **P** shows where walks stop.",
    )
    if picture == "States":
        hint = "Release 100 walkers from the selected mention."
        controls.button(page, "Walk", Release(), key="repeat-walk", size="small", help=hint)
    elif picture in GRAPHS:
        with st.popover("Edges", size="small", help="How many moves to draw."):
            _view_switch(page, "edges", "Moves to draw")


def _view_switch(page: ExplorePage, name: str, label: str, **settings: Any) -> None:
    """A switch for one of the `ViewOptions`."""
    control = view_controls()[name]
    controls.switch(page, name, label, control.choices, help=control.help, **settings)


def _above_the_text(page: ExplorePage, toolbar: Toolbar) -> None:
    has_gold = toolbar.document.has_gold
    shown = page.state.clusters if has_gold else "predicted"
    _view_switch(
        page, "clusters", "Clusters", value=shown, disabled=not has_gold, label_visibility="collapsed"
    )
    if not presentation.is_on():
        controls.button(
            page,
            "Free root" if toolbar.pinned else "Pin root",
            lambda: Pin(page.shown.document, page.shown.mention, not toolbar.pinned),
            key="pin",
            size="small",
            help="Pinning makes the selected mention the root of its gold cluster, here and in training.",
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
def _views(page: ExplorePage, toolbar: Toolbar, areas: Sequence[DeltaGenerator]) -> None:
    if page.toolbar() != toolbar:
        st.rerun(scope="app")
    # A fragment may only write to containers that it used in the last full run, so always use all four.
    text, scores, picture, weights = (area.container() for area in areas)
    data, views, line = direct.open_line(page, toolbar, components.room(direct.PICTURE))

    def mount(area: DeltaGenerator, view: str, key: str, **size: str) -> None:
        if key in views:
            with area:
                components.mount(view, views[key], key=key, on=(page, page.event_of), line=line, **size)

    if data.refusal:
        picture.error(safe.sentence(data.refusal))
    mount(picture, "walkers", direct.PICTURE, height="100%")
    mount(text, "text", "text", height="100%")
    mount(scores, "scoreboard", "scores")
    mount(weights, "sliders", "weights", max_height="100%")


def _toolbar(page: ExplorePage, toolbar: Toolbar) -> None:
    row = st.container(key="explore-toolbar", horizontal=True, vertical_alignment="bottom", wrap=False)
    with row.container(key="explore-document", horizontal=True, vertical_alignment="bottom", wrap=False):
        controls.document_picker(page)
        st.container(width="stretch", key="about").caption(safe.sentence(toolbar.about))
    with row.container(key="explore-model", horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        controls.model_picker(page)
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
        # Opening the popover reruns the page, so that it shares the weights as the sliders now have them.
        share = st.popover(
            "Share", help="A link, a script or a file for this view.", key="share", on_change="rerun"
        )
        if share.open:
            with share, safe.refusals():
                _share(page.snapshot(), list(page.tab.edited.changes))


def _link(snapshot: ExploreSnapshot) -> None:
    if query := link_query(snapshot):
        about = "The link opens this sample with these weights, in the visitor's own workspace."
    elif st.button("Make a link", help="Keep a copy of this view on this server.", type="primary"):
        query = f"view={STORE.share(session.visit(), snapshot)}"
        about = "The link opens a copy of this view as it is now, for anyone who can reach this server."
    else:
        st.caption("Whoever opens the link gets a copy of this whole text, with its model and corrections.")
        return
    st.code(f"{st.context.url or ''}?{query}", language=None, wrap_lines=True)
    st.caption(about)


def _share(snapshot: ExploreSnapshot, moved: Sequence[str]) -> None:
    # Imported here, because exercises import the lessons and the region figures, which is slow.
    from corewalk.app.streamlit import exercises, web_pages

    titles = ["Link", "Web page", "Show as Python", "GraphML", "Exercise"]
    link, web_page, python, graph, exercise = st.tabs(titles, width=560)
    with link, safe.refusals():
        _link(snapshot)
    with web_page, safe.refusals():
        web_pages.with_sliders(snapshot, moved or [STOP])
    with python, safe.refusals():
        script = as_python(snapshot)
        st.code(script, language="python", height=300)
        hint = "The script prints this view's numbers, and shows its picture."
        st.download_button("Download", script, "corewalk_view.py", help=hint)
    with graph, safe.refusals():
        require_dense(snapshot.resolution.walk.size, "the moves")
        st.caption(
            "The walk graph with every move, at full precision. For PNG or SVG, use the icons on a figure."
        )
        for label, whole in (("This cluster", False), ("The whole document", True)):
            content = partial(snapshot.graphml, whole)
            st.download_button(label, content, "walk.graphml", help="For Gephi, yEd or NetworkX.")
    with exercise, safe.refusals():
        exercises.form(snapshot, moved or ["mention"])
