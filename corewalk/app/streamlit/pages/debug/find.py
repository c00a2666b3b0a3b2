"""Finding what matters: errors, near misses and calibration."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from corewalk.app.controllers.debug import errors as lists
from corewalk.app.controllers.debug.errors import ErrorList
from corewalk.app.controllers.debug.page import DebugPage
from corewalk.app.controllers.debug.state import IN_USE, ClearFilters
from corewalk.app.streamlit import components, controls, navigation, safe
from corewalk.app.streamlit.components import fill
from corewalk.app.streamlit.pages.debug import mention, parts
from corewalk.app.views.ranked import near_miss_card
from corewalk.debugging.confidence import NEAR
from corewalk.debugging.mending import KINDS
from corewalk.debugging.ranking import ErrorReport
from corewalk.display.words import counted
from corewalk.figures.debug.calibration import calibration_spec
from corewalk.formats.tables import csv_file

_COLUMNS = [24, 76]


def errors(page: DebugPage, toolbar: DeltaGenerator) -> None:
    system = lists.system_shown(page)
    if page.responses():
        with toolbar:
            controls.field(
                page,
                "system",
                st.selectbox,
                "Errors of",
                [IN_USE, *page.responses()],
                value=system,
                help="Whose errors to list. Load a response file under Compare.",
                label_visibility="collapsed",
                width=170,
            )
    report = parts.headline(page, toolbar, system)
    found = lists.error_list(page, report)
    listing, detail = st.columns(_COLUMNS, gap="small")
    with listing:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            _filters(page, found)
            st.download_button(
                "CSV",
                lambda: csv_file(report.to_csv(found.errors)),
                "corewalk-errors.csv",
                "text/csv",
                help="Download the errors that pass the filters.",
                on_click="ignore",
            )
            st.caption(
                found.count,
                help="A card's number is the gain in CoNLL F1, over all documents, from fixing that error "
                "alone. Its tag gives the kind and how many mentions move.\n\n" + _kinds_help(found),
            )
        if found.filters:
            label = f"Only {safe.markdown('; '.join(found.filters))} ✕"
            controls.button(page, label, ClearFilters(), size="small", help="Clear the filters.")
        height = fill(13.6 if found.filters else 10.6)
        parts.error_cards(page, found.errors, key="debug-errors", empty=found.empty, height=height)
    with detail:
        if system == IN_USE:
            mention.detail(page, found.opened)
        else:
            _response_detail(page, report)


def near_misses(page: DebugPage, toolbar: DeltaGenerator) -> None:
    misses = lists.near_misses(page, parts.headline(page, toolbar))
    listing, detail = st.columns(_COLUMNS, gap="small")
    with listing:
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            hint = "Show only the near misses where exactly one of the two roots is in the right entity."
            controls.field(page, "decisive", st.toggle, "Decisive", help=hint)
            st.caption(
                f"{len(misses):,} near",
                help=f"The runner-up has at least {NEAR:.0%} of the root's probability. Closest first.",
            )
        empty = "None is decisive." if page.state.decisive else "No near misses: every root wins clearly."
        parts.cards(page, misses, near_miss_card, key="debug-near-misses", empty=empty, height=fill(9.6))
    with detail:
        mention.detail(page, None)


def calibration(page: DebugPage, toolbar: DeltaGenerator) -> None:
    bins = parts.headline(page, toolbar).calibration
    if not bins:
        navigation.nothing_to_show("This needs labelled mentions that have another mention as their root.")
        return
    plot, words = st.columns([2, 1], gap="medium")
    with plot:
        components.plot(calibration_spec(bins), key="calibration", height=fill(7.5))
    count = sum(each.count for each in bins)
    mean = sum(each.count * each.probability for each in bins) / count
    words.markdown(
        f"**{sum(each.right for each in bins) / count:.0%}** of {counted(count, 'root')} are in the right "
        f"entity. Their mean probability is **{mean:.2f}**.\n\n"
        "Below the dashed line the model is overconfident; above it, underconfident. Expect the second: p is "
        "the chance of stopping at one mention, but any mention of the same entity would be right.\n\n"
        "Mentions that are their own root are left out, because such a root is always in the right entity."
    )


def _kinds_help(found: ErrorList) -> str:
    return "\n\n".join(
        f"**{kind}**: {line}" for kind, line in KINDS.items() if kind in found.choices["kinds"]
    )


def _filters(page: DebugPage, found: ErrorList) -> None:
    hint = "By kind, by the types of the two mentions, by document, and by confidence."
    with st.popover("Filter", key="filter", type="primary" if found.filters else "secondary", help=hint):
        for name, label, hint in (
            ("kinds", "Kind", _kinds_help(found)),
            ("source_types", "From a", "The mention that went wrong."),
            ("target_types", "To a", "The mention that it joined or missed."),
        ):
            controls.field(
                page, name, st.pills, label, found.choices[name], help=hint, selection_mode="multi"
            )
        names, hint = found.choices["documents"], "Leave empty for all documents."
        controls.field(page, "documents", st.multiselect, "Documents", names, help=hint, width=380)
        for end in ("least", "most"):
            controls.field(
                page,
                f"confidence_at_{end}",
                st.slider,
                f"Confidence at {end}",
                min_value=0.0,
                max_value=1.0,
                step=0.05,
                help="The probability of the root that the model chose. A response has no probabilities.",
            )


def _response_detail(page: DebugPage, report: ErrorReport) -> None:
    """A response has no probabilities to explain, so its clusters are shown beside the gold ones."""
    error = page.opened_error(report)
    if error is None:
        st.info("Pick an error to see it in the response's clusters and in the gold ones.")
        return
    mention.story(error)
    marks, notes = parts.error_marks(error)
    for column, gold in zip(st.columns(2, gap="small"), (False, True), strict=True):
        with column:
            st.caption(
                "The gold entities" if gold else "The response's clusters, each numbered by its first mention"
            )
            looks = {"marks": marks, "notes": notes, "selected": error.link[0], "height": fill(12.4)}
            parts.findings_text(page, error.findings, gold, key=f"debug-response-{gold}", **looks)
