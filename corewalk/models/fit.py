"""The result of a training: the model, the steps that led to it, and the learned roots."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from numbers import Integral
from typing import Any, TypedDict

import numpy as np
from propcache.api import cached_property

from corewalk.core import limits
from corewalk.core.arrays import FloatArray, IntArray, starts_from_counts
from corewalk.core.exceptions import CorewalkError, unknown_name
from corewalk.core.max_antecedent.landscape import Landscape
from corewalk.core.max_antecedent.likelihood import Problem
from corewalk.core.trace import Search, Step, StopReason, Switch
from corewalk.core.walk.objectives import log_root_shares
from corewalk.core.walk.roots import earliest_maximum
from corewalk.display import html
from corewalk.display.words import counted, with_minus
from corewalk.english.analysis import analyse
from corewalk.formats.tables import csv_text
from corewalk.models.examples import Example, max_antecedent_problem, penalty_of
from corewalk.models.model import Model
from corewalk.models.options import TrainingOptions, require_place
from corewalk.text.document import Document

STOP_REASONS = {
    "converged": "it reached a maximum",
    "budget": "it used up its steps before reaching a maximum",
    "stalled": "it made no more progress, but no maximum was shown",
    "unbounded": "the weights grow without bound; raise l2 above 0",
    "joined": "it met the path of an earlier run",
    "stopped": "it was stopped, and keeps the best point so far",
}
TRY_LBFGS = (
    "These documents have too many boundaries to cross one at a time. Climb with lbfgs, which counts its "
    "switches, and replay any stretch of that run with boundary."
)


class RootRecord(TypedDict):
    document: str
    root: int
    text: str
    rho: float
    type: str
    size: int


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """The result of `train`. With restarts, `objective` and `trace` describe the best run.

    Attributes:
        model: the trained model.
        documents: the labelled documents that it was trained on.
        options: the training options, with defaults filled in.
        search: every run, with its steps.
        warnings: the messages that `train` warned of.
    """

    model: Model
    documents: tuple[Document, ...]
    options: TrainingOptions
    search: Search
    warnings: tuple[str, ...] = ()

    @property
    def objective(self) -> float:
        """The value of the objective that training reached, including the penalty."""
        return self.search.best.objective

    @property
    def stop_reason(self) -> StopReason:
        """Why the best run ended; "stopped" if the training was stopped before its last run ended."""
        return self.search.stop_reason

    @property
    def converged(self) -> bool:
        """Whether training ended because it reached a maximum."""
        return self.stop_reason == "converged"

    @property
    def is_out_of_crossings(self) -> bool:
        """Whether `boundary` used up its own budget, as it does on any corpus."""
        options = self.options
        return options.optimizer == "boundary" and self.stop_reason == "budget" and options.max_steps is None

    @property
    def trace(self) -> tuple[Step, ...]:
        """The steps of the best run, each with its `objective` and `weights`."""
        return self.search.best.trace

    @property
    def names(self) -> tuple[str, ...]:
        """The name of each entry of a step's weights."""
        return tuple(self.model.weights)

    @cached_property
    def _offsets(self) -> IntArray:
        return starts_from_counts(np.array([len(document.mentions) for document in self.documents]))

    @property
    def summary(self) -> str:
        """How the training ended, in plain sentences."""
        search, best = self.search, self.search.best
        told = [
            f"Objective {with_minus(self.objective, ',.4f')} after {counted(best.steps, 'step')}.",
            f"{self.stop_reason.capitalize()}: {STOP_REASONS[self.stop_reason]}.",
        ]
        if search.stopped and self.options.restarts > 1:
            told.append(f"{len(search.finished)} of {self.options.restarts} runs had finished.")
        elif len(search.runs) > 1:
            worst = with_minus(min(run.objective for run in search.runs), ",.4f")
            told.append(f"The best of {len(search.runs)} runs; the worst reached {worst}.")
        if joined := sum(run.joined is not None for run in search.runs):
            told.append(
                f"{counted(joined, 'run')} joined an earlier path, saving {search.steps_saved:,} steps."
            )
        if self.is_out_of_crossings:
            told.append(TRY_LBFGS)
        if search.regions is not None and self.converged:
            told.append(f"This is the global maximum of {counted(search.regions, 'region')}.")
        return " ".join(told)

    def root_shares(self, document: Document | str | int = 0, step: int | None = None) -> FloatArray:
        """The root share ρ of each mention of a training document: its share of being its cluster's root.

        Args:
            document: the document itself, its name, or its index in `documents`.
            step: a step of the trace; by default, the last. On a large corpus only some steps keep
                their root logits, and the nearest earlier such step is used.
        """
        logits, place = self.search.best.logits, self.place_of(document)
        if logits is None:
            raise CorewalkError("the max-antecedent model learns no roots")
        if self.options.corrected_in(self.documents[place]) is not None:
            raise CorewalkError(f"{self.documents[place].name}: no roots are learned from corrections")
        if step is not None:
            # A step past the end means the last.
            last = len(self.trace) - 1
            step = require_place("step", min(step, last) if isinstance(step, Integral) else step, last + 1)
            logits = next(s.logits for s in self.trace[step::-1] if s.logits is not None)
        own = logits[self._offsets[place] : self._offsets[place + 1]]
        return np.exp(log_root_shares(self.documents[place].label_numbers, own))

    def place_of(self, document: Document | str | int) -> int:
        """The index in `documents` of a training document, given as itself, its name or its index."""
        names = [each.name for each in self.documents]
        if isinstance(document, Document):
            if document not in self.documents:
                raise CorewalkError(
                    f"{document.name}: this fit was not trained on it; give one of fit.documents"
                )
            return self.documents.index(document)
        if isinstance(document, str):
            if document not in names:
                raise unknown_name("training document", document, names)
            return names.index(document)
        return require_place("training document", document, len(names))

    @cached_property
    def roots(self) -> list[RootRecord]:
        """Each gold cluster's `document`, its learned `root`, and that root's `text`, `rho` and `type`.

        The learned root is the member with the largest ρ. `size` counts the cluster's mentions.
        """
        found = []
        for place, document in enumerate(self.documents):
            if self.options.corrected_in(document) is None:
                shares, types = self.root_shares(place), analyse(document).types
                for members in document.gold_groups:
                    root = members[earliest_maximum(shares[members])]
                    found.append(
                        RootRecord(
                            document=document.name,
                            root=root,
                            text=document.mention_texts[root],
                            rho=float(shares[root]),
                            type=types[root],
                            size=len(members),
                        )
                    )
        return found

    def problem(self) -> Problem:
        """The max-antecedent likelihood that this training maximised."""
        examples = [Example.of(document, self.model, self.options) for document in self.documents]
        return max_antecedent_problem(examples, penalty_of(self.model, self.options, examples))

    def to_json(self, detail: bool = False) -> dict[str, Any]:
        """What `corewalk train --json` prints.

        Args:
            detail: give each step of an exact max-antecedent optimizer two more keys. `direction` is the
                line that led to the step, by weight's name, and `alpha_star` is in units of it.
                `antecedents` lists a `[document, i, j]` for each winner j(i,y), as the next step takes them.
        """
        trace = [self._step_json(step) for step in self.trace]
        if detail and self.model.kind == "max-antecedent" and self.options.optimizer != "lbfgs":
            for entry, step, antecedents in zip(trace, self.trace, self._antecedents(), strict=True):
                entry.update(direction=self._named(step.direction), antecedents=antecedents)
        return {
            "objective": _finite(self.objective),
            "weights": dict(self.model.weights),
            "stop_reason": self.stop_reason,
            "converged": self.converged,
            "trace": trace,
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
            **({"roots": self.roots} if self.model.kind == "walk" else {}),
        }

    def trace_csv(self) -> str:
        """The trace as CSV, with a row for each step and a column for each weight."""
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
        switches = [self._switch_json(switch) for switch in self.main_switches(step, limits.SWITCHES)]
        listed = {"switches": switches, "switch_count": step.switch_count}
        if self.options.optimizer == "lbfgs":
            return entry | listed
        return entry | {
            "weights": self._named(step.weights),
            "event": step.event,
            "alpha_star": _finite(step.alpha_star),
            **listed,
        }

    def _named(self, vector: FloatArray | None) -> dict[str, float] | None:
        return None if vector is None else dict(zip(self.names, vector.tolist(), strict=True))

    def _antecedents(self) -> Iterator[list[list[str | int]]]:
        """Each step's winners. On a boundary the scores tie, so they come from replaying the switches."""
        landscape, start = Landscape.of(self.problem()), self.trace[0].weights
        if (count := len(landscape.mentions) * len(self.trace)) > limits.LISTED_ANTECEDENTS:
            raise CorewalkError(
                f"this trace has {count:,} antecedents, past the limit of {limits.LISTED_ANTECEDENTS:,} for "
                "detail=True; train on fewer documents, or with a smaller max_steps"
            )
        assert start is not None
        contests = np.column_stack([landscape.documents, landscape.mentions, landscape.labels]).tolist()
        first = landscape.antecedents[landscape.partition.winners_at(start)].tolist()
        winners = dict(zip(map(tuple, contests), first, strict=True))
        for step in self.trace:
            winners.update({(each.document, each.mention, each.label): each.new for each in step.switches})
            yield [[self.documents[document].name, i, j] for (document, i, _), j in winners.items()]

    def main_switches(self, step: Step, most: int) -> list[Switch]:
        """The switches of a step that matter most.

        A quasi-Newton step lists them by their effect on the objective. On a boundary they have no effect
        yet, so there the switches within a mention's own cluster come first.
        """
        if step.event is None:
            return list(step.switches[:most])
        return sorted(step.switches, key=lambda switch: not self.is_own(switch))[:most]

    def is_own(self, switch: Switch) -> bool:
        """Whether the switch is within the mention's own gold cluster."""
        return bool(self.documents[switch.document].label_numbers[switch.mention] == switch.label)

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
        method = self.options.optimizer if self.model.kind != "walk" else self.trace[-1].stage
        curves = (
            html.objective_curve(stage or "objective", [step.objective for step in steps])
            for stage, steps in groupby(self.trace, key=lambda step: step.stage)
        )
        return html.card(
            f"Fit of the {self.model.kind} model",
            f"{method}, on {counted(len(self.documents), 'document')}",
            html.paragraph(self.summary),
            *(html.note(f"⚠ {warning}") for warning in self.warnings),
            f"<div>{''.join(curves)}</div>",
            html.weight_table(self.model.weights, self.model.features.describe, 8),
        )

    def __repr__(self) -> str:
        return (
            f"<Fit of the {self.model.kind} model: objective {self.objective:.6g} "
            f"after {self.search.best.steps} steps, {self.stop_reason}>"
        )


def _finite(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None
