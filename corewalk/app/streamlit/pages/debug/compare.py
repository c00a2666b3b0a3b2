"""Two models, or a model and another system's response, side by side."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from corewalk.app.controllers.debug import compare
from corewalk.app.controllers.debug.page import DebugPage
from corewalk.app.controllers.debug.state import LoadResponse
from corewalk.app.streamlit import components, controls, safe
from corewalk.app.streamlit.components import fill
from corewalk.app.streamlit.pages.debug import mention, parts
from corewalk.app.views.ranked import root_change_card
from corewalk.debugging import wording
from corewalk.debugging.changes import SIDES, Side
from corewalk.debugging.comparison import Difference, weight_changes
from corewalk.debugging.ranking import Error
from corewalk.display.words import counted
from corewalk.figures.debug.bars import weight_changes_spec
from corewalk.metrics import TITLES

_SIDES = ("First", "Second")


def section(page: DebugPage, toolbar: DeltaGenerator) -> None:
    with toolbar:
        _response_upload(page)
    offered, names = compare.systems(page)
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        hint = "“The model in use” includes the weights that you moved. A model chosen by name does not."
        for side, name in zip(_SIDES, names, strict=True):
            controls.field(page, side.lower(), st.selectbox, side, offered, value=name, help=hint, width=230)
    difference, view = page.difference(*(parts.report_of(page, name) for name in names)), page.state.compared
    counts = {
        "Roots changed": difference.root_changes,
        "Errors mended": difference.mended,
        "Errors new": difference.new,
    }
    with row:
        controls.switch(
            page,
            "compared",
            f"From the first to the second, over {counted(len(difference.before.findings), 'document')}",
            ["Scores and weights", *counts],
            format_func=lambda view: f"{view} {len(counts[view]):,}" if view in counts else view,  # type: ignore[arg-type]
            help="Mended errors are made only by the first system, and new errors only by the second.",
        )
    if view not in counts:
        _overview(page, difference, names)
        return
    listing, detail = st.columns([24, 76], gap="small")
    with listing:
        if view == "Roots changed":
            empty = "A response has no roots." if set(names) & set(page.responses()) else "No root differs."
            parts.cards(
                page,
                difference.root_changes,
                root_change_card,
                key="debug-changes",
                empty=empty,
                height=fill(12.4),
            )
        else:
            errors = difference.mended if view == "Errors mended" else difference.new
            parts.error_cards(page, errors, key="debug-differing", empty="None.", height=fill(12.4))
    with detail:
        report = {"Errors mended": difference.before, "Errors new": difference.after}.get(view)
        _texts(page, difference, names, None if report is None else page.opened_error(report))


def _response_upload(page: DebugPage) -> None:
    with st.popover("Load a response", help="Another system's clusters for documents that are loaded."):
        hint = "Any format that corewalk reads, or a zip. Its errors are also listed under Errors."
        controls.uploader(
            page, "Response file", lambda files: LoadResponse(*files[0]), key="response", help=hint, width=420
        )
        notes = compare.response_notes(page)
        for note in [*notes[:6], f"and {len(notes) - 6} more warnings"] if len(notes) > 6 else notes:
            st.caption(safe.sentence(note))


def _overview(page: DebugPage, difference: Difference, names: list[str]) -> None:
    scores, weights = st.columns([40, 60], gap="medium")
    with scores:
        for side in difference.by_side:
            _scores(difference, side, is_of_models=not set(names) & set(page.responses()))
        if not difference.by_side:
            st.info("Scores need gold labels, and these documents have none.")
    with weights:
        if set(names) & set(page.responses()):
            st.info("A response has no weights. Look under Errors mended and Errors new instead.")
        elif changes := weight_changes(*map(page.model_named, names)):
            spec = weight_changes_spec(changes, "weights that differ, first → second")
            components.plot(spec, key="weight-changes", height=fill(12.4))
        else:
            st.info("The two have the same weights. Pick another model, or move a weight on Explore.")


def _scores(difference: Difference, side: Side, is_of_models: bool) -> None:
    """Only models are marked as held out, because a response's training data is unknown."""
    change, (before, after) = difference.by_side[side], difference.scores_on(side)
    rows = {"CoNLL F1": (change.before, change.after)}
    rows |= {title: (before[key]["f1"], after[key]["f1"]) for key, title in TITLES.items()}
    told = f" {SIDES[side]}" if is_of_models or side == "trained_on" else ""
    st.markdown(f"**{counted(change.documents, 'document')}{told}**: {wording.gain(change)}")
    parts.table(
        ["F1", *_SIDES, "change"],
        [
            [title, f"{100 * was:.2f}", f"{100 * now:.2f}", wording.coarse_points(now - was)]
            for title, (was, now) in rows.items()
        ],
    )


def _texts(page: DebugPage, difference: Difference, names: list[str], error: Error | None) -> None:
    selected = page.tab.document
    sides = [
        findings
        for report in (difference.before, difference.after)
        for findings in report.findings
        if selected is not None and findings.document.name == selected.name
    ]
    if selected is None or not sides:
        st.info("Pick an entry of the list to see it in both systems' clusters.")
        return
    if error is not None:
        mention.story(error)
    marks, notes = parts.error_marks(error)
    numbered, focus = (selected, page.tab.mention) if error is None else (error.document, error.link[0])
    for column, side, name, findings in zip(st.columns(2, gap="small"), _SIDES, names, sides, strict=True):
        # A response may number its mentions differently, so match the marks by span.
        own = {span: number for number, span in enumerate(findings.document.mentions)}
        here = {number: own[span] for number, span in enumerate(numbered.mentions) if span in own}
        with column:
            st.caption(f"**{side}**: {safe.markdown(name)}, on {safe.markdown(selected.name)}")
            parts.findings_text(
                page,
                findings,
                key=f"debug-{side}",
                selected=None if focus is None else here.get(focus),
                marks={here[number]: mark for number, mark in marks.items() if number in here},
                notes=notes if error is not None and error.findings is findings else {},
                height=fill(14.8 if error is None else 18),
            )
