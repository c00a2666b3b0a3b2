"""A small change of weights that gives a mention the root that is wanted, or why there is none."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from propcache.api import cached_property
from threadpoolctl import threadpool_limits

from corewalk.core.arrays import FloatArray, IntArray
from corewalk.core.exceptions import CorewalkError
from corewalk.core.pairs import GRAPHS
from corewalk.core.progress import Result, Work
from corewalk.debugging import search
from corewalk.debugging.barriers import barrier, within_reach
from corewalk.debugging.clustering import Clustering
from corewalk.debugging.comparison import mends_and_breaks
from corewalk.debugging.running import Runner, directly
from corewalk.features.candidates import gold_in_order, is_pruned
from corewalk.models import Model, Resolution
from corewalk.models.model import STOP
from corewalk.models.options import graphs_of
from corewalk.text.document import require_mention


@dataclass(frozen=True, eq=False)
class Fix:
    """A change of weights that gives the wanted root. It has been checked by resolving again.

    Attributes:
        model: the model with the change made.
        weights: the new values of the weights that change.
        size: the Euclidean norm of the change.
        mends, breaks: this document's mentions whose root enters, or leaves, their gold entity.
    """

    model: Model
    weights: Mapping[str, float]
    size: float
    mends: tuple[int, ...]
    breaks: tuple[int, ...]

    @classmethod
    def of(cls, before: Resolution, weights: Mapping[str, float]) -> "Fix":
        model = before.model.with_weights(weights)
        mends, breaks = mends_and_breaks(
            *map(Clustering.of_resolution, (before, model.resolve(before.document)))
        )
        size = np.linalg.norm([value - before.model.weights[name] for name, value in weights.items()])
        return cls(model, weights, float(size), tuple(mends), tuple(breaks))

    def to_json(self) -> dict[str, Any]:
        return {
            "weights": dict(self.weights),
            "size": self.size,
            "mends": list(self.mends),
            "breaks": list(self.breaks),
        }


class FixRequest:
    """A request to give a mention another root. Each search runs when its result is first used."""

    def __init__(self, resolution: Resolution, mention: int, wanted: int, run: Runner = directly) -> None:
        self.resolution, self._run = resolution, run
        self.mention, self.wanted = (require_mention(resolution.document, each) for each in (mention, wanted))

    @property
    def fix(self) -> Fix | None:
        """A change of one weight if that is enough, and otherwise the change of least norm."""
        return self.one_weight or self.least_norm

    @property
    def one_weight(self) -> Fix | None:
        return self._one_weight[0]

    @property
    def tried_every_weight(self) -> bool:
        """False where the document is so long that only the most promising weights were tried alone."""
        return self._one_weight[2]

    @cached_property
    def least_norm(self) -> Fix | None:
        alone, known, _ = self._one_weight
        if self.obstacle or (alone is not None and not alone.weights):
            return alone
        found = self._verified(self._search(partial(search.least_norm, self._goal, known)))
        return alone if found is None or (alone is not None and alone.size <= found.size) else found

    @property
    def reason(self) -> str | None:
        """Why there is no fix."""
        if self.fix is not None:
            return None
        return self.obstacle or (
            f"no change of weights was found that gives mention {self.mention} the root {self.wanted}, "
            "by one weight or by all together. The search is not a proof, but these features may be unable "
            "to favour that root; try adding one"
        )

    @cached_property
    def obstacle(self) -> str | None:
        """Why no fix can exist, where that can be shown."""
        mention, wanted = self.mention, self.wanted
        if self.resolution.roots[mention] == wanted:
            return None
        if wanted not in self.reached:
            return self._out_of_reach()
        if not self._goal.acting.any():
            return (
                "every feature is 0 on the links that this mention's walks can take, so no weight affects "
                "its root; add a feature"
            )
        if (twin := self.reached[self._goal.twins.argmax()]) < wanted:
            return (
                f"the features cannot tell mention {wanted} from mention {twin}: the "
                "two are equally likely under any weights, and a tie goes to the earlier; add a feature"
            )
        return None

    @cached_property
    def reached(self) -> IntArray:
        """The mentions at which the mention's walk can stop."""
        return within_reach(self.resolution.walk, self.mention)

    def _out_of_reach(self) -> str:
        document, model, ends = self.resolution.document, self.resolution.model, (self.mention, self.wanted)
        cause = barrier(document, model.graph, *ends)
        if cause is None:
            pruned = ", as a long document keeps only each mention's likely candidates"
            why = pruned if is_pruned(document) else ""
            return f"no chain of candidate links leads from mention {ends[0]} to mention {ends[1]}{why}"
        remedy = next(graph for graph in GRAPHS if barrier(document, graph, *ends) is None)
        whose = "the" if remedy in graphs_of(model.kind) else "the walk model's"
        return f"{cause}, so no weights can make it the root; use {whose} {remedy} graph"

    @cached_property
    def _goal(self) -> search.Goal:
        walk, has_stop = self.resolution.walk, self.resolution.model.kind == "walk"
        return search.Goal.of(walk, self.reached, self.mention, self.wanted, has_stop)

    @cached_property
    def _one_weight(self) -> tuple[Fix | None, FloatArray | None, bool]:
        if self.resolution.roots[self.mention] == self.wanted:
            return Fix(self.resolution.model, {}, 0.0, (), ()), None, True
        if self.obstacle:
            return None, None, True
        change, complete = self._search(partial(search.one_weight, self._goal))
        return self._verified(change), change, complete

    def _search(self, work: Work[Result]) -> Result:
        with threadpool_limits(1):
            return self._run(work, is_small=not is_pruned(self.resolution.document))

    def _verified(self, change: FloatArray | None) -> Fix | None:
        if change is None:
            return None
        model, names = self.resolution.model, (*self.resolution.pairs.names, STOP)
        # First try without the negligible changes, which are on links that the walk almost never takes.
        for negligible in (1e-6 * np.abs(change).max(), 0):
            kept = [
                place
                for place in np.argsort(-np.abs(change), kind="stable")
                if abs(change[place]) > negligible
            ]
            weights = {names[place]: model.weights[names[place]] + float(change[place]) for place in kept}
            try:
                roots = model.with_weights(weights).resolve(self.resolution.document).roots
            except CorewalkError:
                continue
            if roots[self.mention] == self.wanted:
                return Fix.of(self.resolution, weights)
        return None


def root_to_want(resolution: Resolution, mention: int) -> int | None:
    """A root in the mention's gold entity that would put it with that entity; None if it is there already."""
    document, roots = resolution.document, resolution.roots
    if document.label_numbers[mention] < 0:
        return None
    walk = resolution.walk
    entity = gold_in_order(document, walk.graph)[document.label_numbers[mention]]
    if roots[mention] in entity and roots[mention] == roots[entity[0]]:
        return None
    reached = set(within_reach(walk, mention).tolist())
    apart = [other for other in entity if other in reached and roots[other] != roots[mention]]
    chances = resolution.root_distribution(mention)
    # The wanted root must also be its own root, so a mention that is already a root needs least change.
    ready = [other for other in apart if roots[other] == other] or apart[:1]
    if ready and mention != entity[0]:
        return max(ready, key=lambda other: chances[other])
    # If the right entity is out of reach, the mention can at least leave the wrong entity.
    return entity[0] if entity[0] in reached or roots[mention] in entity else mention
