"""One run of a max-antecedent fit, replayed: its region at each step, and what happened there in words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from propcache.api import cached_property

from corewalk.core.arrays import FloatArray, IntArray
from corewalk.core.exceptions import CorewalkError
from corewalk.core.max_antecedent.boundaries import TIE
from corewalk.core.max_antecedent.landscape import Landscape
from corewalk.core.max_antecedent.likelihood import Problem
from corewalk.core.trace import Search, Step, Switch
from corewalk.display.words import shorten
from corewalk.models import Fit
from corewalk.models.options import require_place


# A corpus takes seconds to prepare and much memory to keep, so only the latest few stay.
@lru_cache(maxsize=2)
def _problem(fit: Fit) -> Problem:
    return fit.problem()


@lru_cache(maxsize=2)
def _landscape(fit: Fit) -> Landscape:
    return Landscape.of(_problem(fit))


@dataclass(frozen=True, eq=False)
class History:
    fit: Fit
    run: int

    @classmethod
    def of(cls, fit: Fit, run: int | None = None) -> "History":
        """The history of the restart with this number, or by default of the best restart."""
        if not isinstance(fit, Fit) or fit.model.kind != "max-antecedent":
            raise CorewalkError(
                'only the max-antecedent model has regions: use train(..., model="max-antecedent")'
            )
        runs = fit.search.runs
        return cls(fit, runs.index(fit.search.best) if run is None else require_place("run", run, len(runs)))

    @property
    def trace(self) -> tuple[Step, ...]:
        return self.fit.search.runs[self.run].trace

    @property
    def is_exact(self) -> bool:
        """Whether the optimizer follows the boundaries, and so records every switch."""
        return self.fit.options.optimizer != "lbfgs"

    @property
    def landscape(self) -> Landscape:
        return _landscape(self.fit)

    def as_fit(self) -> Fit:
        """This run alone, as if it were the whole training."""
        fit, run = self.fit, self.fit.search.runs[self.run]
        if len(fit.search.runs) == 1:
            return fit
        model = fit.model.with_weights(dict(zip(fit.names, run.weights.tolist(), strict=True)))
        record = {**model.training, "objective": float(run.objective), "stop_reason": run.stop_reason}
        return replace(fit, model=replace(model, training=record), search=Search((run,)), warnings=())

    def step_number(self, step: int) -> int:
        """A step of the trace, checked. Negative ones count from its end."""
        return require_place("step", step, len(self.trace))

    def weights(self, step: int) -> FloatArray:
        """The weights at this step. If a long trace has dropped them, the nearest earlier weights."""
        return next(each.weights for each in self.trace[step::-1] if each.weights is not None)

    def event(self, step: int) -> str:
        """What happened at this step. `lbfgs` records no events, so a change of region counts as "cross"."""
        if step == 0:
            return "start"
        here = self.trace[step]
        return here.event or ("step" if here.region == self.trace[step - 1].region else "cross")

    def winners(self, step: int) -> IntArray:
        """The best antecedents at a step. On a boundary the scores tie, so the switches are replayed."""
        if not self.is_exact:
            return self.landscape.partition.winners_at(self.weights(step))
        first, steps, entering = self._replay
        winners, entered = first.copy(), entering[: np.searchsorted(steps, step, side="right")][::-1]
        contests, latest = np.unique(self.landscape.partition.contest_of[entered], return_index=True)
        winners[contests] = entered[latest]
        return winners

    @cached_property
    def _replay(self) -> tuple[IntArray, IntArray, IntArray]:
        """The first region; and for each switch, its step and the candidate that it brings in."""
        landscape, partition = self.landscape, self.landscape.partition
        size = max(len(document.mentions) for document in self.fit.documents)
        keys = (
            partition.spread(landscape.documents * size + landscape.mentions) * size + landscape.antecedents
        )
        switches = [
            (number, (switch.document * size + switch.mention) * size + switch.new)
            for number, step in enumerate(self.trace)
            for switch in step.switches
        ]
        steps, wanted = np.array(switches, dtype=np.int64).reshape(-1, 2).T
        order = np.argsort(keys)
        return partition.winners_at(self.weights(0)), steps, order[np.searchsorted(keys[order], wanted)]

    def switches(self, step: int, most: int) -> tuple[list[Switch], int]:
        """Up to `most` of a step's switches, own-cluster ones first; and how many there are."""
        if step == 0 or self.trace[step].region == self.trace[step - 1].region:
            return [], 0
        if self.is_exact:
            switches = self.trace[step].switches
            return sorted(switches, key=lambda switch: not self.is_own(switch))[:most], len(switches)
        found, count = list[Switch](), 0
        for number, contests in enumerate(_problem(self.fit).documents):
            old, new = (
                contests.pairs.targets[contests.winners(contests.pairs.scores(self.weights(each)))]
                for each in (step - 1, step)
            )
            changed = np.flatnonzero(old != new)
            count += len(changed)
            changed = changed[np.argsort(~np.isin(changed, contests.softmax.own), kind="stable")[:most]]
            columns = (column[changed].tolist() for column in (contests.mentions, contests.labels, old, new))
            found += [Switch(number, *row) for row in zip(*columns, strict=True)]
        return sorted(found, key=lambda switch: not self.is_own(switch))[:most], count

    def ridges(self, step: int, most: int) -> list[Switch]:
        """Rivals that tie with a winner (`old`) at the end of a step, and all along it if it slides."""
        landscape, partition, winners = self.landscape, self.landscape.partition, self.winners(step)
        tied = partition.spread(~landscape.is_own)
        tied[winners] = False
        for weights in map(self.weights, (step - 1, step) if self.event(step) == "slide" else (step,)):
            tied &= partition.gaps(partition.rows.times(weights), winners) <= TIE * partition.reach(weights)
        rivals, candidates = winners.copy(), np.flatnonzero(tied)[:most]
        rivals[partition.contest_of[candidates]] = candidates
        return list(landscape.switches(winners, rivals))

    def is_own(self, switch: Switch) -> bool:
        return bool(self.fit.documents[switch.document].label_numbers[switch.mention] == switch.label)

    def quote(self, document: int, mention: int, numbered: bool = True, width: int = 18) -> str:
        words = shorten(self.fit.documents[document].mention_texts[mention], width)
        return f"'{words}' ({mention})" if numbered else f"'{words}'"

    def phrase(self, switch: Switch, width: int = 18) -> str:
        """A switch as `'she' (7): 'Ada' → 'Quill'`. Identical antecedents also get their numbers."""
        old, new = (self.quote(switch.document, j, False, width) for j in (switch.old, switch.new))
        if old == new:
            old, new = (self.quote(switch.document, j, True, width) for j in (switch.old, switch.new))
        return f"{self.quote(switch.document, switch.mention, True, width)}: {old} → {new}"

    def lines(self, switches: Sequence[Switch], count: int) -> list[str]:
        """A line for each switch, with its document where there are several, and a count of the rest."""
        documents = self.fit.documents
        lines = [
            (f"{shorten(documents[switch.document].name, 24)}, " if len(documents) > 1 else "")
            + self.phrase(switch)
            for switch in switches
        ]
        return lines + ([f"and {count - len(lines):,} more"] if count > len(lines) else [])
