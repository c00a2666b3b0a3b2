"""Finding what matters: errors, near misses and calibration."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from corewalk.debugging import wording
from corewalk.debugging.confidence import NEAR
from corewalk.debugging.mending import KINDS
from corewalk.debugging.ranking import TYPES, Error, ErrorReport
from corewalk.debugging.wording import counted
from corewalk.figures.debug.calibration import calibration_spec
from corewalk.ui import components, controls, navigation
from corewalk.ui.components import fill
from corewalk.ui.pages.debug import mention, parts
from corewalk.ui.pages.debug.desk import IN_USE, Desk
from corewalk.views.ranked import error_id, near_miss_card

_COLUMNS = [24, 76]
_NO_GOLD = (
    "No loaded document has gold labels, so there is nothing to be wrong about. Label some on the Data page."
)


def errors(desk: Desk, toolbar: DeltaGenerator) -> None:
    system = IN_USE
    with toolbar:
        if desk.responses():
            system = controls.remembered(
                st.selectbox,
                "Errors of",
                [IN_USE, *desk.responses()],
                key="debug.system",
                default=IN_USE,
                help="Whose errors to list. Load a response file under Compare.",
                label_visibility="collapsed",
                width=170,
            )
    report = _headline(desk, toolbar, system)
    listing, detail = st.columns(_COLUMNS, gap="small")
    with listing:
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            chosen = _filtered(desk, report)
            st.download_button(
                "CSV",
                lambda: report.to_csv(chosen),
                "corewalk-errors.csv",
                "text/csv",
                help="Download the errors that pass the filters.",
                on_click="ignore",
            )
            st.caption(
                counted(len(chosen), "error"),
                help="The figure is the CoNLL F1, in points over all documents, that mending this error "
                "alone gains; the tag has its kind and how many mentions move.\n\n" + _kinds_help(report),
            )
        if "debug.opened" not in desk.space.view and chosen and not desk.space.mention:
            desk.open(error_id(chosen[0]))
        has_gold = any(document.has_gold for document in desk.space.documents)
        empty = "No error passes the filters." if report.errors else "No errors." if has_gold else _NO_GOLD
        parts.error_cards(desk, chosen, key="debug-errors", empty=empty, height=fill(10.6))
    with detail:
        if system == IN_USE:
            mention.detail(desk, desk.opened_error(report))
        else:
            _response_detail(desk, report)


def near_misses(desk: Desk, toolbar: DeltaGenerator) -> None:
    report = _headline(desk, toolbar)
    listing, detail = st.columns(_COLUMNS, gap="small")
    with listing:
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            decisive = controls.remembered(
                st.toggle,
                "Decisive",
                key="debug.decisive",
                default=False,
                help="Only those where one of the two roots is in the mention's entity and the other is not.",
            )
            misses = [
                m for m in report.near_misses if not decisive or m.is_right(m.root) != m.is_right(m.runner_up)
            ]
            st.caption(
                f"{len(misses):,} near",
                help=f"The runner-up has at least {NEAR:.0%} of the root's probability. The closest first.",
            )
        empty = "No near misses: every root wins clearly."
        parts.cards(desk, misses, near_miss_card, key="debug-near-misses", empty=empty, height=fill(9.6))
    with detail:
        mention.detail(desk, None)


def calibration(desk: Desk, toolbar: DeltaGenerator) -> None:
    bins = _headline(desk, toolbar).calibration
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
        "Below the dashed line the model is too sure; above it, too shy. Shyness is to be expected: p is "
        "the chance of stopping at one mention, and to stop at another of the same entity is not wrong.\n\n"
        "Mentions that are their own root are left out: that root is in their entity whatever the model does."
    )


def _headline(desk: Desk, toolbar: DeltaGenerator, system: str = IN_USE) -> ErrorReport:
    if system == IN_USE:
        with toolbar:
            controls.model_picker(label_visibility="collapsed", width=200)
    report = parts.report_of(desk, system)
    scored = sum(each.document.has_gold for each in report.findings)
    if scored:
        label = f"CoNLL F1 **{100 * report.conll_f1:.2f}**" + " ⚠ trained on" * bool(report.trained_on)
        with toolbar.popover(
            label, help=f"All scores, over {counted(scored, 'document')}. {wording.flattered(report)}"
        ):
            parts.score_table({system: report})
    if system == IN_USE and desk.space.state.decode != "roots":
        toolbar.caption(
            "by roots", help="Explore decodes by best links. This page explains roots, so it uses those."
        )
    return report


def _kinds_help(report: ErrorReport) -> str:
    present = {"merged", "split", *(error.kind for error in report.errors)}
    return "\n\n".join(f"**{kind}**: {line}" for kind, line in KINDS.items() if kind in present)


def _filtered(desk: Desk, report: ErrorReport) -> list[Error]:
    def several(
        widget: Any, label: str, options: list[str], key: str, help: str, **settings: Any
    ) -> list[str]:
        return controls.remembered(
            widget, label, options, key=f"debug.{key}", default=[], help=help, **settings
        )

    names = [each.document.name for each in report.findings]
    kinds = [
        kind for kind in KINDS if kind in ("merged", "split") or any(e.kind == kind for e in report.errors)
    ]
    with st.popover(
        "Filter", help="By kind, by the types of the two mentions, by document, and by confidence."
    ):
        pills = {"selection_mode": "multi"}
        chosen = {
            "kinds": several(st.pills, "Kind", list(kinds), "kinds", _kinds_help(report), **pills),
            "source_types": several(
                st.pills, "From a", list(TYPES), "from", "The mention that went wrong.", **pills
            ),
            "target_types": several(
                st.pills, "To a", list(TYPES), "to", "The mention that it joined or missed.", **pills
            ),
            "documents": several(
                st.multiselect, "Documents", names, "documents", "None picked means all.", width=380
            ),
        }
        low, high = (
            controls.remembered(
                st.slider,
                f"Confidence {word}",
                key=f"debug.confidence {word}",
                default=default,
                min_value=0.0,
                max_value=1.0,
                step=0.05,
                help="The probability of the root that the erring mention got. A response has none.",
            )
            for word, default in (("at least", 0.0), ("at most", 1.0))
        )
    return report.select(**chosen, confidence=(low, high))


def _response_detail(desk: Desk, report: ErrorReport) -> None:
    """A response has no probabilities to explain, so its clusters stand beside the gold ones."""
    error = desk.opened_error(report)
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
            parts.findings_text(desk, error.findings, gold, key=f"debug-response-{gold}", **looks)
