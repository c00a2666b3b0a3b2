"""The pieces that the page's sections share."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from corewalk.app.controllers.debug.page import DebugPage
from corewalk.app.controllers.debug.state import IN_USE, OpenCard, ShowMore
from corewalk.app.controllers.events import Event
from corewalk.app.streamlit import components, controls, safe, waiting
from corewalk.app.streamlit.components import Message
from corewalk.app.views.ranked import Card, Item, error_card, ranked_data
from corewalk.core.progress import ignore
from corewalk.debugging import wording
from corewalk.debugging.changes import SIDES
from corewalk.debugging.ranking import Error, ErrorReport, Findings
from corewalk.display.words import counted
from corewalk.metrics import TITLES
from corewalk.models.game_score import gold_roots


@contextmanager
def progress_bar(page: DebugPage, title: str) -> Iterator[None]:
    """A bar that takes no room unless there is work to wait for. A click elsewhere interrupts that work."""
    bar = st.empty()
    page.tab.on_progress = lambda part: bar.progress(part, waiting.in_queue(page.tab.place_in_queue) or title)
    yield
    page.tab.on_progress = ignore
    bar.empty()


def report_of(page: DebugPage, system: str = IN_USE) -> ErrorReport:
    with progress_bar(page, "Finding errors"):
        survey = page.survey(system)
    if survey.refusals:
        first = safe.sentence(survey.refusals[0])
        st.warning(f"Left out: {counted(len(survey.refusals), 'document')}. {first}")
    return survey.report


def headline(page: DebugPage, toolbar: DeltaGenerator, system: str = IN_USE) -> ErrorReport:
    if system == IN_USE:
        with toolbar:
            controls.model_picker(page, label_visibility="collapsed", width=200)
    report = report_of(page, system)
    if report.by_side:
        titles = {side: SIDES[side] if report.cases else "" for side in report.by_side}
        label = " · ".join(
            f"**{100 * own.conll_f1:.2f}** {titles[side]}" for side, own in report.by_side.items()
        )
        hint = f"{wording.headline(report)}. A score on training documents is too optimistic."
        with toolbar.popover(f"F1 {label}".strip(), help=hint):
            for side, own in report.by_side.items():
                _scores(f"{counted(len(own.findings), 'document')} {titles[side]}", own)
    if system == IN_USE and page.workspace.state.decode != "roots":
        toolbar.caption(
            "by roots",
            help="Explore decodes by best links. This page explains roots, so it decodes by roots.",
        )
    return report


def cards(
    page: DebugPage,
    items: Sequence[Item],
    card: Callable[[Item], Card],
    *,
    key: str,
    empty: str,
    height: str = "",
    max_height: str = "",
    picked: object = None,
    on_pick: Callable[[list[Any]], Event] = OpenCard,
) -> None:
    """A list of cards. By default a click opens that mention."""

    def event_of(message: Message) -> Event:
        return on_pick(message["pick"]) if "pick" in message else ShowMore(key)

    data = ranked_data(
        items, card, page.cards_shown(key), page.state.opened if picked is None else picked, empty
    )
    components.mount("ranked", data, key=key, on=(page, event_of), height=height, max_height=max_height)


def error_cards(page: DebugPage, errors: Sequence[Error], **settings: Any) -> None:
    cards(page, errors, lambda error: error_card(error, errors[0].cost), **settings)


def error_marks(error: Error | None) -> tuple[dict[int, str], dict[int, str]]:
    """The outlines and notes that show an error in its text."""
    if error is None:
        return {}, {}
    marks, target = dict.fromkeys(error.mentions, "bad"), error.link[1]
    if error.confidence is None:
        return marks, {error.mentions[0]: error.kind}
    return marks | {target: "good" if error.kind == "split" else "bad"}, {
        target: "missed link" if error.kind == "split" else "wrong link"
    }


def findings_text(page: DebugPage, findings: Findings, gold: bool = False, **looks: Any) -> None:
    """A system's or the gold clusters in the text. A response's cluster is shown by its first mention."""
    document, clustering = findings.document, findings.clustering
    heads = gold_roots(document, findings.graph) if gold else clustering.heads
    components.text(document, heads, selects=page, **looks)


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """A small table of plain text: the first column to the left, the others to the right."""
    lines = [
        map(safe.markdown, header),
        [":--", *["--:"] * (len(header) - 1)],
        *(map(safe.markdown, r) for r in rows),
    ]
    st.markdown("\n".join(f"| {' | '.join(cells)} |" for cells in lines))


def _scores(title: str, report: ErrorReport) -> None:
    rows = [
        [name, *(f"{100 * report.scores[key][part]:.2f}" for part in ("recall", "precision", "f1"))]
        for key, name in TITLES.items()
    ]
    table([title, "recall", "precision", "F1"], [*rows, ["CoNLL F1", "", "", f"{100 * report.conll_f1:.2f}"]])
