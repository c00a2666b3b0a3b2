"""Several optimizers on one problem: where each ends, and how far that is from the global maximum."""

from collections.abc import Sequence
from dataclasses import dataclass

from corewalk.core.exceptions import CorewalkError
from corewalk.models import Fit
from corewalk.regions.history import History
from corewalk.regions.surface import Surface


@dataclass(frozen=True)
class Outcome:
    """`gap` is the distance to the global maximum. It is None unless `enumerate` finished."""

    optimizer: str
    objective: float
    steps: int
    descents: int
    stop_reason: str
    gap: float | None


@dataclass(frozen=True, eq=False)
class ComparedRuns:
    histories: list[History]
    surface: Surface
    outcomes: list[Outcome]

    @classmethod
    def of(cls, fits: Sequence[Fit], plane: Sequence[str] | None = None) -> "ComparedRuns":
        histories = [History.of(fit) for fit in fits]
        if len({(fit.documents, fit.names, fit.options.l2, fit.options.start_from) for fit in fits}) != 1:
            raise CorewalkError("optimizers can be compared only on the same documents, features and l2")
        tops = [fit.objective for fit in fits if fit.options.optimizer == "enumerate" and fit.converged]
        outcomes = [
            Outcome(
                fit.options.optimizer,
                fit.objective,
                len(fit.trace) - 1,
                sum(b.objective < a.objective - 1e-9 for a, b in zip(fit.trace, fit.trace[1:], strict=False)),
                fit.stop_reason,
                max(0.0, round(tops[0] - fit.objective, 9)) if tops else None,
            )
            for fit in fits
        ]
        return cls(histories, Surface.under(histories, plane), outcomes)
