"""Two models, or a model and another system's response, side by side."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from corewalk.debugging.comparison import Difference, weight_changes
from corewalk.debugging.ranking import Error
from corewalk.debugging.wording import counted
from corewalk.figures.debug.bars import weight_changes_spec
from corewalk.models import Model
from corewalk.ui import components, controls, safe
from corewalk.ui.components import fill
from corewalk.ui.pages.debug import mention, parts
from corewalk.ui.pages.debug.desk import IN_USE, RESPONSE, Desk
from corewalk.views.ranked import root_change_card

_SIDES = ("First", "Second")


def section(desk: Desk, toolbar: DeltaGenerator) -> None:
    space = desk.space
    with toolbar:
        _response_upload(desk)
    systems = [IN_USE, *space.model_names(), *desk.responses()]
    # Moved weights are best seen against the model that they were moved from.
    other = next((name for name in space.model_names() if name != space.tuned.name), space.tuned.name)
    defaults = (space.tuned.name, IN_USE if space.tuned.changes else other)
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        names = [
            controls.remembered(
                st.selectbox,
                side,
                systems,
                key=f"debug.{side}",
                default=default,
                help="The model in use has the weights that you moved; a model under its own name does not.",
                width=230,
            )
            for side, default in zip(_SIDES, defaults, strict=True)
        ]
    difference = desk.difference(*(parts.report_of(desk, name) for name in names))
    counts = {
        "Roots changed": difference.root_changes,
        "Errors mended": difference.mended,
        "Errors new": difference.new,
    }
    with row:
        view = controls.switch(
            f"From the first to the second, over {counted(len(difference.before.findings), 'document')}",
            ["Scores and weights", *counts],
            key="debug.compared",
            format_func=lambda view: f"{view} {len(counts[view]):,}" if view in counts else view,  # type: ignore[arg-type]
            help="An error is mended if the second does not make it, even in part; new is the reverse.",
        )
    if view not in counts:
        _overview(desk, difference, names)
        return
    listing, detail = st.columns([24, 76], gap="small")
    with listing:
        if view == "Roots changed":
            empty = "A response has no roots." if set(names) & set(desk.responses()) else "No root differs."
            parts.cards(
                desk,
                difference.root_changes,
                root_change_card,
                key="debug-changes",
                empty=empty,
                height=fill(12.4),
            )
        else:
            errors = difference.mended if view == "Errors mended" else difference.new
            parts.error_cards(desk, errors, key="debug-differing", empty="None.", height=fill(12.4))
    with detail:
        side = {"Errors mended": difference.before, "Errors new": difference.after}.get(view)
        _texts(desk, difference, names, None if side is None else desk.opened_error(side))


def _response_upload(desk: Desk) -> None:
    def load() -> None:
        upload = st.session_state["debug.upload"]
        if upload is not None:
            desk.load_response(upload.name, upload.getvalue())
            desk.space.view["debug.Second"] = RESPONSE

    with st.popover("Load a response", help="Another system's clusters for documents that are loaded."):
        st.file_uploader(
            "Response file",
            key="debug.upload",
            help="Any format that corewalk reads, or a zip. Its errors are also listed under Errors.",
            on_change=safe.guarded(load),
            width=420,
        )
        notes = desk.response_notes()
        for note in [*notes[:6], *[f"and {len(notes) - 6} more warnings"] * (len(notes) > 6)]:
            st.caption(safe.sentence(note))


def _overview(desk: Desk, difference: Difference, names: list[str]) -> None:
    def model(name: str) -> Model:
        return desk.space.model if name == IN_USE else desk.space.named_model(name)

    scores, weights = st.columns([40, 60], gap="medium")
    with scores:
        if any(each.document.has_gold for each in difference.before.findings):
            parts.score_table(dict(zip(_SIDES, (difference.before, difference.after), strict=True)))
        else:
            st.info("Scores need gold labels, and these documents have none.")
    with weights:
        if set(names) & set(desk.responses()):
            st.info("A response has no weights. See the errors that it mends and those that are new.")
        elif changes := weight_changes(*map(model, names)):
            spec = weight_changes_spec(changes, "weights that differ, first → second")
            components.plot(spec, key="weight-changes", height=fill(12.4))
        else:
            st.info("The two have the same weights. Pick another model, or move a weight on Explore.")


def _texts(desk: Desk, difference: Difference, names: list[str], error: Error | None) -> None:
    selected = desk.space.document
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
    numbered, focus = (selected, desk.space.mention) if error is None else (error.document, error.link[0])
    for column, side, name, findings in zip(st.columns(2, gap="small"), _SIDES, names, sides, strict=True):
        # A response may number its mentions differently, so marks go by their spans.
        own = {span: number for number, span in enumerate(findings.document.mentions)}
        here = {number: own[span] for number, span in enumerate(numbered.mentions) if span in own}
        with column:
            st.caption(f"**{side}**: {safe.markdown(name)}, on {safe.markdown(selected.name)}")
            parts.findings_text(
                desk,
                findings,
                key=f"debug-{side}",
                selected=None if focus is None else here.get(focus),
                marks={here[number]: mark for number, mark in marks.items() if number in here},
                notes=notes if error is not None and error.findings is findings else {},
                height=fill(14.8 if error is None else 18),
            )
