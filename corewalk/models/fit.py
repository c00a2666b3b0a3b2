"""What a training leaves: the model, the path to it, and the learned roots."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from corewalk.core.arrays import FloatArray, IntArray, starts_from_counts
from corewalk.core.exceptions import CorewalkError
from corewalk.core.trace import Search, Step, StopReason, Switch
from corewalk.core.walk.objectives import log_root_shares
from corewalk.formats.tables import csv_text
from corewalk.models.model import Model
from corewalk.models.options import TrainingOptions
from corewalk.text.document import Document

if TYPE_CHECKING:
    from corewalk.core.max_antecedent.likelihood import Problem

STOP_REASONS = {
    "converged": "it reached a maximum",
    "budget": "it used up its steps before reaching a maximum",
    "stalled": "it made no more progress, but no maximum was shown",
    "unbounded": "the weights grow without bound; raise l2 above 0",
    "joined": "it met the path of an earlier run",
    "stopped": "it was stopped, and keeps the best point so far",
}


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """What `train` gives. `objective`, `stop_reason` and `trace` are those of its best run."""

    model: Model
    documents: tuple[Document, ...]
    options: TrainingOptions
    search: Search
    warnings: tuple[str, ...] = ()

    @property
    def objective(self) -> float:
        """The value reached, penalty included."""
        return self.search.best.objective

    @property
    def stop_reason(self) -> StopReason:
        return self.search.best.stop_reason

    @property
    def converged(self) -> bool:
        return self.stop_reason == "converged"

    @property
    def trace(self) -> tuple[Step, ...]:
        return self.search.best.trace

    @property
    def names(self) -> tuple[str, ...]:
        """The name of each entry of a step's weights."""
        return tuple(self.model.weights)

    @cached_property
    def _offsets(self) -> IntArray:
        return starts_from_counts(np.array([len(document.mentions) for document in self.documents]))

    def root_shares(self, document: int = 0, step: int | None = None) -> FloatArray:
        """ρ for each mention of a training document: at the end, or at a step of the trace.

        On a large corpus only some steps keep their logits; the nearest earlier one answers.
        """
        logits = self.search.best.logits
        if logits is None:
            raise CorewalkError("the max-antecedent model learns no roots")
        if step is not None:
            logits = next(s.logits for s in self.trace[step::-1] if s.logits is not None)
        own = logits[self._offsets[document] : self._offsets[document + 1]]
        return np.exp(log_root_shares(self.documents[document].label_numbers, own))

    def problem(self) -> "Problem":
        """The max-antecedent likelihood that was climbed."""
        from corewalk.core.max_antecedent.likelihood import Problem

        pairs = [
            self.model.features.compute_for_training(document, "backward") for document in self.documents
        ]
        return Problem.build(pairs, [document.label_numbers for document in self.documents], self.options.l2)

    def to_json(self) -> dict[str, Any]:
        """What `corewalk train --json` prints."""
        return {
            "objective": _finite(self.objective),
            "weights": dict(self.model.weights),
            "stop_reason": self.stop_reason,
            "converged": self.converged,
            "trace": [self._step_json(step) for step in self.trace],
            "regions": self.search.regions,
            "restarts": [
                {
                    "objective": _finite(run.objective),
                    "stop_reason": run.stop_reason,
                    "steps": run.steps,
                    "joined": run.joined,
                }
                for run in self.search.runs
            ],
            "steps_saved": self.search.steps_saved,
            "warnings": list(self.warnings),
        }

    def trace_csv(self) -> str:
        """The trace with a row for each step and a column for each weight."""
        steps = [self._step_json(step) for step in self.trace]
        keys = [key for key in steps[0] if key != "weights"]
        rows = []
        for number, (step, entry) in enumerate(zip(self.trace, steps, strict=True)):
            entry["switches"] = "; ".join(
                "{document} mention {mention}: {from} to {to}".format_map(switch)
                for switch in entry.get("switches", ())
            )
            weights = [""] * len(self.names) if step.weights is None else step.weights.tolist()
            rows.append([number, *("" if entry[key] is None else entry[key] for key in keys), *weights])
        return csv_text(["step", *keys, *self.names], rows)

    def _step_json(self, step: Step) -> dict[str, Any]:
        entry: dict[str, Any] = {"objective": _finite(step.objective)}
        if self.model.kind == "walk":
            return entry | {"stage": step.stage}
        entry["region"] = step.region
        if self.options.optimizer == "lbfgs":
            return entry
        named = None if step.weights is None else dict(zip(self.names, step.weights.tolist(), strict=True))
        return entry | {
            "weights": named,
            "event": step.event,
            "alpha_star": _finite(step.alpha_star),
            "switches": [self._switch_json(switch) for switch in step.switches],
        }

    def _switch_json(self, switch: Switch) -> dict[str, Any]:
        document = self.documents[switch.document]
        label = str((document.labels or ())[switch.new])
        return {
            "document": document.name,
            "mention": int(switch.mention),
            "label": int(label) if label.isascii() and label.isdigit() and len(label) < 16 else label,
            "from": int(switch.old),
            "to": int(switch.new),
        }

    def _repr_html_(self) -> str:
        from corewalk.notebook import fit_html

        return fit_html(self)

    def __repr__(self) -> str:
        return (
            f"<Fit of the {self.model.kind} model: objective {self.objective:.6g} "
            f"after {self.search.best.steps} steps, {self.stop_reason}>"
        )


def _finite(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None
