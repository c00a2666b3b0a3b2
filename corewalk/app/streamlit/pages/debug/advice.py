"""Advice: the causes of the errors, the single weights that gain most, and F1 against a weight."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from corewalk.app.controllers.debug import advice
from corewalk.app.controllers.debug.page import DebugPage
from corewalk.app.controllers.debug.state import ApplyAdvice, ShowCause
from corewalk.app.controllers.events import Change
from corewalk.app.streamlit import components, controls, navigation, progress, safe
from corewalk.app.streamlit.components import fill
from corewalk.app.streamlit.pages.debug import parts
from corewalk.app.views.ranked import advice_card, cause_card
from corewalk.debugging import wording
from corewalk.debugging.changes import SIDES
from corewalk.debugging.ranking import ErrorReport
from corewalk.display.words import counted
from corewalk.figures.debug.curve import curve_spec

_CAUSES_HELP = (
    "The errors, grouped by their kind and by the types of the two mentions involved. The number is the "
    "group's total cost, in points of CoNLL F1."
)
_ADVICE_HELP = (
    "Each card changes one weight, and its number is the gain in CoNLL F1. A change is chosen on up to half "
    "of the documents, and is listed only if it also raises F1 on the other documents."
)


def section(page: DebugPage, toolbar: DeltaGenerator) -> None:
    parts.headline(page, toolbar)
    report = advice.report_of(page)
    if not report.cases:
        navigation.nothing_to_show("Advice needs documents with gold labels.")
        return
    causes, advised, plot = st.columns([28, 24, 48], gap="small")
    with causes:
        _causes(page, report)
    with advised:
        st.markdown("**Weights to change**", help=_ADVICE_HELP)
        job = advice.search(page, report)
        if job.result is None:
            progress.search(page, job, "Trying single weights")
            return
        found = sorted(job.result, key=lambda each: -each.foremost[1].gain)
        shown = advice.plotted(page, report, found)
        greatest = max((each.foremost[1].gain for each in found), default=0)
        parts.cards(
            page,
            found,
            lambda each: advice_card(each, greatest),
            key="debug-advice",
            empty="No single weight was found that raises F1 and still raises it on the other documents.",
            max_height=fill(10.6),
            picked=[shown.weight],
            on_pick=lambda identity: Change("weight", identity[0]),
        )
    with plot:
        _plot(page, shown)


def _causes(page: DebugPage, report: ErrorReport) -> None:
    causes = report.causes
    lead = f"Above all, {causes[0].sentence}." if causes else "The model makes no errors here."
    st.markdown(f"**{lead}**", help=_CAUSES_HELP)
    if causes:
        parts.cards(
            page,
            causes,
            lambda cause: cause_card(cause, causes[0].cost),
            key="debug-causes",
            empty="",
            max_height=fill(12.2),
            picked=[],
            on_pick=ShowCause,
        )


def _plot(page: DebugPage, shown: advice.Plotted) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hint = "Any weight of the model. Type to search."
        controls.field(
            page, "weight", st.selectbox, "F1 against", shown.weights, value=shown.weight, help=hint
        )
        hint = (
            "How far the plot goes to either side of the weight's value. The advised value is always shown."
        )
        controls.switch(page, "reach", "Range", (1, 3, 10), format_func="±{}".format, help=hint)
    if shown.apply is not None:
        _offer(page, shown.apply)
    if shown.job.result is None:
        progress.search(page, shown.job, "Resolving at each value")
    else:
        spec = curve_spec(shown.job.result, shown.apply.advice.value if shown.apply else None)
        components.plot(
            spec,
            key="debug-curve",
            height=fill(20.4 + 1.6 * len(shown.apply.advice.by_side) if shown.apply else 12.6),
        )


def _offer(page: DebugPage, event: ApplyAdvice) -> None:
    found = event.advice
    changes = {
        f"{counted(each.documents, 'document')} {SIDES[side]}": each for side, each in found.by_side.items()
    }
    lines = [f"On {where}: {wording.gain(change)}" for where, change in changes.items()]
    if found.checked is None:
        lines.append("There is no other document to check it on.")
    else:
        lines.append(f"On {found.checked.documents:,} not used to choose it: {wording.gain(found.checked)}")
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        move = f"Move it from {wording.number(found.now)} to **{wording.number(found.value)}**."
        st.markdown(
            "  \n".join([move, *(f":small[{line}]" for line in lines)]),
            help=safe.markdown(event.case.model.features.describe(found.weight)),
            width="stretch",
        )
        controls.button(page, "Apply", event, type="primary", help="Set this weight. Undo takes it back.")
