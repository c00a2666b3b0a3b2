"""One mention in its text, and why it has its root."""

from functools import partial
from typing import Any

import streamlit as st

from corewalk.app.controllers.debug.mention import chosen_fix, edges_shown, fix_request, offer, peeked
from corewalk.app.controllers.debug.page import DebugPage
from corewalk.app.controllers.debug.state import ShowEdge
from corewalk.app.controllers.events import Change, Event, Select
from corewalk.app.snapshots.explore import CLUSTERS
from corewalk.app.streamlit import components, controls, navigation, safe
from corewalk.app.streamlit.components import Message, fill
from corewalk.app.streamlit.pages.debug import mend, parts
from corewalk.debugging import Explanation, wording
from corewalk.debugging.ranking import Error
from corewalk.debugging.wording import named, number
from corewalk.display.words import counted
from corewalk.figures.debug.bars import contributions_spec, sensitivity_spec
from corewalk.figures.debug.report import explanation_html
from corewalk.figures.debug.walks import endings_spec, leaks_spec, paths_spec
from corewalk.figures.style import Spec
from corewalk.models.game_score import gold_roots

_VIEWS = ["Walks", "Leaks", "Ends", "Edges", "Weights", "Mend"]
_VIEWS_HELP = (
    "**Walks**: the likeliest walks to the root and the runner-up. **Leaks**: the edges out of the right "
    "cluster. **Ends**: the chance of ending in each cluster. **Edges**: what each feature adds to two "
    "scores. **Weights**: the weights that affect the root most. **Mend**: a small change of weights that "
    "mends the error, or gives another root."
)


def detail(page: DebugPage, error: Error | None) -> None:
    document, mention, view = page.tab.document, page.tab.mention, page.state.view
    gold = page.state.clusters == "gold" and document is not None and document.has_gold
    text, reasons = st.columns([40, 60], gap="small")
    with text.container(horizontal=True, vertical_alignment="center", wrap=False):
        controls.document_picker(page, label_visibility="collapsed")
        controls.switch(
            page,
            "clusters",
            "Clusters",
            CLUSTERS,
            value=CLUSTERS[gold],
            help="Colour the model's clusters, or the labelled ones.",
            label_visibility="collapsed",
            disabled=document is None or not document.has_gold,
        )
    if document is None or mention is None:
        with reasons:
            navigation.nothing_to_show("This document has no mentions. Mark some on the Data page.")
        return
    why = page.explanation(document, mention)
    with reasons, st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        controls.switch(page, "view", "View", _VIEWS, help=_VIEWS_HELP, label_visibility="collapsed")
        st.caption("", help=_VIEWS_HELP)
        _download(page, why, error)
    with text:
        with parts.progress_bar(page, "Searching for a fix"):
            peek = peeked(page, why, error) if view == "Mend" else None
        if peek is not None:
            mend.peek_text(page, peek, fill(22))
        else:
            _text(page, why, error, gold)
    draw = (_walks, _leaks, _ends, _edges, _weights, mend.section)[_VIEWS.index(view)]
    with reasons:
        draw(page, why, error)


def story(error: Error) -> None:
    st.markdown(
        f"**{error.kind}, {wording.points(error.cost)} F1.** {safe.markdown(wording.error_story(error))}"
    )


def _text(page: DebugPage, why: Explanation, error: Error | None, gold: bool) -> None:
    marks, notes = parts.error_marks(error)
    for end, mark, note in ((why.runner_up, "rival", "runner-up"), (why.root, "reward", "root")):
        if end is not None:
            marks[end], notes[end] = mark, ", ".join(filter(None, [note, notes.get(end)]))
    components.text(
        why.document,
        gold_roots(why.document, why.resolution.walk.graph) if gold else why.resolution.roots,
        key="debug-text",
        selected=why.mention,
        selects=page,
        marks=marks,
        notes=notes,
        height=fill(22),
    )
    if error is not None:
        story(error)
    st.markdown(safe.markdown(wording.verdict(why)))


def _download(page: DebugPage, why: Explanation, error: Error | None) -> None:
    edited, request = page.tab.edited, fix_request(page, why, error)
    moved = len(edited.moved_weights(why.document))
    name = edited.name + (f", with {counted(moved, 'weight')} moved" if moved else "")

    def html() -> str:
        fix = chosen_fix(page, request)
        return explanation_html(why, name, error, fix, offer(page, request, fix).preview if fix else None)

    st.download_button(
        "HTML",
        html,
        "corewalk-explanation.html",
        "text/html",
        help="Download all of this explanation as one file that opens offline.",
        on_click="ignore",
    )


def _graph(page: DebugPage, why: Explanation, spec: Spec) -> None:
    def pick(point: Message) -> Event:
        """A box's data is its mention, and an edge label's data is the edge's two ends."""
        held, name = point["customdata"], why.document.name
        return ShowEdge(name, *held) if isinstance(held, list) else Select(name, held)

    components.plot(spec, key="debug-graph", height=fill(16.9), on=(page, pick))


def _walks(page: DebugPage, why: Explanation, error: Error | None) -> None:
    _graph(
        page, why, paths_spec(why, [error.link] if error is not None and error.link[0] == why.mention else [])
    )
    for column, role, paths in zip(
        st.columns(2), ("root", "runner-up"), (why.paths, why.runner_up_paths), strict=True
    ):
        if paths:
            _lines(column, f"To the {role}", wording.path_rows(paths, why.document, longest=5))


def _leaks(page: DebugPage, why: Explanation, error: Error | None) -> None:
    if not why.leaks[0]:
        st.info("Nothing leaks: every walk from this mention stays in its cluster.")
        return
    _graph(page, why, leaks_spec(why))
    _lines(st, "The share of walks that first leave by each edge", wording.leak_rows(why))


def _lines(place: Any, title: str, rows: list[tuple[str, str]]) -> None:
    lines = (f"{safe.markdown(chance)} &nbsp; {safe.markdown(what)}" for what, chance in rows[:3])
    place.caption("  \n".join([f"**{title}**", *lines]))


def _ends(page: DebugPage, why: Explanation, error: Error | None) -> None:
    for gold in (True, False) if why.document.has_gold else (False,):
        components.plot(
            endings_spec(why, gold),
            key=f"debug-ends-{gold}",
            height=fill(12 if why.choices is None else 17, 0.5),
        )
    if why.choices is not None:
        choices, new = why.choices
        joins = [f"joining {named(why.document, c.antecedent)} {c.probability:.3g}" for c in choices[:3]]
        st.caption(
            "**The max-antecedent softmax**, with each predicted cluster scored by its best member: "
            + safe.markdown("; ".join([*joins, f"a new cluster {new:.3g}"]))
        )


def _edges(page: DebugPage, why: Explanation, error: Error | None) -> None:
    if not why.links:
        st.info("This mention has no edges: its walk can only stop. Click another mention in the text.")
        return
    links = {link.target: link for link in why.links}
    targets = edges_shown(page, why)

    def choose(place: int, target: int) -> Event:
        both = [*targets, None][:2]
        both[place] = target
        return Change("edges", (why.document.name, why.mention, *both))

    row = st.container(horizontal=True, wrap=False)
    for place, target in enumerate(targets):
        controls.bound(
            page,
            row.selectbox,
            ("First edge", "Second edge")[place],
            list(links),
            key=f"debug.edge-{place}",
            value=target,
            event=partial(choose, place),
            format_func=lambda to: f"→ {named(why.document, to, 20)} · q {number(links[to].probability)}",
            help="Any edge out of this mention. Type to search.",
            label_visibility="collapsed",
        )
    shown = [links[target] for target in targets if target is not None]
    with row.popover("All", help="Every feature of these edges, as a table."):
        parts.table(*wording.feature_table(why, shown))
    components.plot(contributions_spec(why, shown), key="debug-edges", height=fill(19))
    st.caption("  \n".join(safe.markdown(wording.softmax(why, link)) for link in shown))


def _weights(page: DebugPage, why: Explanation, error: Error | None) -> None:
    if not why.sensitivities:
        st.info("No weight acts on this mention's root. Click another mention in the text.")
        return
    components.plot(sensitivity_spec(why), key="debug-sensitivity", height=fill(13.5))
    st.caption("Exact derivatives: raising a weight by a small ε changes each quantity by ε times its bar.")
