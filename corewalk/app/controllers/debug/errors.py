"""The lists of errors and near misses, after filtering."""

from dataclasses import dataclass

from corewalk.app.controllers.debug.page import DebugPage
from corewalk.app.controllers.debug.state import IN_USE, OpenCard
from corewalk.app.views.ranked import error_id
from corewalk.debugging.mending import KINDS
from corewalk.debugging.ranking import Error, ErrorReport, NearMiss
from corewalk.display.words import counted, first_few
from corewalk.english.analysis import TYPES


@dataclass(frozen=True)
class ErrorList:
    """`choices` has each filter's options by its field name. `filters` describes the active filters."""

    errors: list[Error]
    opened: Error | None
    choices: dict[str, list[str]]
    filters: list[str]
    count: str
    empty: str


def system_shown(page: DebugPage) -> str:
    return page.state.system if page.state.system in page.responses() else IN_USE


def error_list(page: DebugPage, report: ErrorReport) -> ErrorList:
    """A first visit opens the costliest error, unless a mention or an unlabelled text was picked."""
    state, present = page.state, {"merged", "split", *(error.kind for error in report.errors)}
    choices = {
        "kinds": [str(kind) for kind in KINDS if kind in present],
        "source_types": list(TYPES),
        "target_types": list(TYPES),
        "documents": [each.document.name for each in report.findings],
    }
    chosen = {
        name: [each for each in getattr(state, name) if each in known] for name, known in choices.items()
    }
    low, high = state.confidence_at_least, state.confidence_at_most
    errors = report.select(**chosen, confidence=(low, high))
    leads = {"kinds": "", "source_types": "from a ", "target_types": "to a ", "documents": "in "}
    filters = [leads[name] + first_few(values, 2, 30) for name, values in chosen.items() if values]
    filters += [f"confidence {low:g} to {high:g}"] if (low, high) != (0, 1) else []
    if state.opened is None and errors and not page.tab.mention and not page.data().scored_models:
        page.handle(OpenCard(error_id(errors[0])))
    if report.errors:
        empty = "No error passes the filters."
    elif any(document.has_gold for document in page.workspace.documents):
        empty = "No errors."
    else:
        empty = "No loaded document has gold labels, so errors cannot be found. Label some on the Data page."
    count = (f"{len(errors):,} of " if filters else "") + counted(len(report.errors), "error")
    return ErrorList(errors, page.opened_error(report), choices, filters, count, empty)


def near_misses(page: DebugPage, report: ErrorReport) -> list[NearMiss]:
    decisive = page.state.decisive
    return [m for m in report.near_misses if not decisive or m.is_right(m.root) != m.is_right(m.runner_up)]
