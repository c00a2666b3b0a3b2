"""One run of a max-antecedent fit, replayed: its region at each step, and what happened there in words."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from propcache.api import cached_property

from corewalk.core.arrays import FloatArray, IntArray
from corewalk.core.exceptions import CorewalkError
from corewalk.core.max_antecedent.boundaries import TIE
from corewalk.core.max_antecedent.landscape import Landscape
from corewalk.core.max_antecedent.switches import KINDS_SHAPE, SwitchKinds
from corewalk.core.trace import Search, Step, Switch
from corewalk.display.words import shorten
from corewalk.english.analysis import TYPES
from corewalk.models import Fit, TrainingOptions
from corewalk.models.examples import type_numbers
from corewalk.models.options import require_place

REPLAY_STEPS = 100


# A corpus takes seconds to prepare and much memory to keep, so only the latest few stay.
@lru_cache(maxsize=2)
def _landscape(fit: Fit) -> Landscape:
    return Landscape.of(fit.problem())


def replay_from(options: TrainingOptions, weights: Mapping[str, float]) -> TrainingOptions:
    """The options with which `boundary` climbs on from these weights, one crossing at a time."""
    return replace(options, optimizer="boundary", start=weights, max_steps=REPLAY_STEPS, restarts=1)


def _kind_in_words(kind: int) -> str:
    """As in "pronouns leave the nearest mention for a name"."""
    mention, old, new = map(int, np.unravel_index(kind, KINDS_SHAPE))
    roles = [*(f"a {each}" for each in TYPES), "the nearest mention"]
    return f"{TYPES[mention]}s leave {roles[old]} for {'another' if new == old else roles[new]}"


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
        """Whether the optimizer follows the boundaries, and so lists every switch."""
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
        """Up to `most` of a step's switches, those that matter most first; and how many there are."""
        return self.fit.main_switches(self.trace[step], most), self.trace[step].switch_count

    def kinds(self, steps: slice = slice(None)) -> list[tuple[str, int]]:
        """All the switches of these steps, counted by kind. The commonest kind comes first."""
        counts, listed = Counter[int](), defaultdict(list)
        for step in self.trace[steps]:
            counts.update(dict(step.unlisted))
            for switch in step.switches:
                listed[switch.document].append((switch.mention, switch.old, switch.new))
        for place, own in listed.items():
            document = self.fit.documents[place]
            kinds = SwitchKinds.of(type_numbers(document), document.label_numbers)
            counts.update(kinds.numbers(*np.array(own).T).tolist())
        return [(_kind_in_words(kind), count) for kind, count in counts.most_common()]

    def named_weights(self, step: int) -> dict[str, float]:
        return dict(zip(self.fit.names, self.weights(step).tolist(), strict=True))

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
