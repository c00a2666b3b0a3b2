"""What the model in use does wrong, the single weights that would gain most, and F1 against any weight."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from corewalk.app.controllers.debug.page import DebugPage
from corewalk.app.controllers.debug.state import ApplyAdvice
from corewalk.app.workspace.edited_model import slot_of
from corewalk.app.workspace.job import Job, Load, load_of
from corewalk.debugging.advice import Advice, advise
from corewalk.debugging.ranking import ErrorReport
from corewalk.debugging.trials import Curve, curve, weight_now
from corewalk.models.model import STOP

_POINTS = 13


@dataclass(frozen=True)
class Plotted:
    """The plot of F1 against `weight`, one of `weights`. `apply` is set if that weight has advice."""

    weights: list[str]
    weight: str
    job: Job[Curve]
    apply: ApplyAdvice | None


def report_of(page: DebugPage) -> ErrorReport:
    """The errors of the labelled documents that share a model, preferably the selected document's model."""
    state = page.workspace.state
    labelled = [document for document in state.evidence if document.has_gold]
    slots = [slot_of(document) for document in labelled]
    slot = slot_of(page.tab.document) if slot_of(page.tab.document) in slots else next(iter(slots), None)
    alike = [document for document in labelled if slot_of(document) == slot]
    return page.workspace.surveys.of(alike, state.model_for, page.run).report


def search(page: DebugPage, report: ErrorReport) -> Job[tuple[Advice, ...]]:
    return page.trial("advice", report, partial(advise, report.cases), _load(report))


def plotted(page: DebugPage, report: ErrorReport, found: list[Advice]) -> Plotted:
    """Plot the weight that the user chose; by default, the weight of the best advice."""
    cases, advised = report.cases, {advice.weight: advice for advice in found}
    known = dict.fromkeys(name for model in {case.model: None for case in cases} for name in model.weights)
    weights = list(dict.fromkeys([*advised, *([STOP] if STOP in known else []), *known]))
    weight = page.state.weight if page.state.weight is not None and page.state.weight in known else weights[0]
    values = (weight_now(cases, weight) + page.state.reach * np.linspace(-1, 1, _POINTS)).tolist()
    apply = None
    if (advice := advised.get(weight)) is not None:
        apply = ApplyAdvice(advice, next(case for case in cases if weight in case.model.weights))
        values = sorted({*values, advice.value})
    job = page.trial("curve", (report, weight, *values), partial(curve, cases, weight, values), _load(report))
    return Plotted(weights, weight, job, apply)


def _load(report: ErrorReport) -> Load:
    return load_of([case.document for case in report.cases])
