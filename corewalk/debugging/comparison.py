"""Two systems on the same documents: the weights that differ, roots changed, errors fixed and new."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from propcache.api import cached_property

from corewalk.core.exceptions import CorewalkError
from corewalk.debugging.changes import ScoreChange, Side, changes_by_side
from corewalk.debugging.clustering import Clustering
from corewalk.debugging.ranking import Error, ErrorReport, Findings
from corewalk.metrics import Scores
from corewalk.models import Model


@dataclass(frozen=True)
class WeightChange:
    """None stands for a weight that one of the models lacks."""

    name: str
    before: float | None
    after: float | None

    @property
    def change(self) -> float:
        return (self.after or 0.0) - (self.before or 0.0)


def weight_changes(before: Model, after: Model) -> list[WeightChange]:
    """The weights that differ, the largest difference first."""
    names = dict.fromkeys([*before.weights, *after.weights])
    changes = (WeightChange(name, before.weights.get(name), after.weights.get(name)) for name in names)
    return sorted((each for each in changes if each.change), key=lambda each: -abs(each.change))


@dataclass(frozen=True, eq=False)
class RootChange:
    """A mention's new root. The change "mends" if the root enters the gold entity, "breaks" if it leaves."""

    findings: Findings
    mention: int
    before: int
    after: int
    effect: Literal["mends", "breaks", "neither"]


def mends_and_breaks(before: Clustering, after: Clustering) -> tuple[list[int], list[int]]:
    """The mentions whose root enters their gold entity, and those whose root leaves it."""
    was, now = before.rooted_rightly, after.rooted_rightly
    return np.flatnonzero(now & ~was).tolist(), np.flatnonzero(was & ~now).tolist()


@dataclass(frozen=True, eq=False)
class Difference:
    """The difference between two error reports on the same documents."""

    before: ErrorReport
    after: ErrorReport

    @classmethod
    def on_shared_documents(cls, before: ErrorReport, after: ErrorReport) -> "Difference":
        first, second = ({each.document.name: each for each in side.findings} for side in (before, after))
        if list(first) == list(second) != []:
            return cls(before, after)
        shared = [name for name in first if name in second]
        if not shared:
            raise CorewalkError("these systems have no document in common; pick two with the same documents")
        return cls(*(ErrorReport(tuple(side[name] for name in shared)) for side in (first, second)))

    @property
    def gain(self) -> float:
        """The change in CoNLL F1."""
        return self.after.conll_f1 - self.before.conll_f1

    @cached_property
    def by_side(self) -> dict[Side, ScoreChange]:
        """The change in F1 on each side. A document counts as trained on if either system trained on it."""
        scored = self._scored
        before, after = (np.array([pair[end].clustering.counts for pair in scored]) for end in (0, 1))
        return changes_by_side(before, after, [old.trained_on or new.trained_on for old, new in scored])

    @cached_property
    def _scored(self) -> list[tuple[Findings, Findings]]:
        pairs = zip(self.before.findings, self.after.findings, strict=True)
        return [(old, new) for old, new in pairs if old.document.has_gold]

    def _on(self, side: Side) -> list[tuple[Findings, Findings]]:
        return [
            (old, new)
            for old, new in self._scored
            if (old.trained_on or new.trained_on) == (side == "trained_on")
        ]

    def scores_on(self, side: Side) -> list[Scores]:
        """All metrics on this side's documents, before and after."""
        return [ErrorReport(findings).scores for findings in zip(*self._on(side), strict=True)]

    def errors_on(self, side: Side) -> tuple[int, int]:
        """How many errors on this side's documents are fixed, and how many are new."""
        own = {findings for pair in self._on(side) for findings in pair}
        return sum(each.findings in own for each in self.mended), sum(
            each.findings in own for each in self.new
        )

    def to_json(self) -> dict[str, Any]:
        effects = Counter(change.effect for change in self.root_changes)
        return {
            **{
                side: change.to_json()
                | dict(zip(("errors_mended", "errors_new"), self.errors_on(side), strict=True))
                for side, change in self.by_side.items()
            },
            "roots": {"changed": effects.total(), "mended": effects["mends"], "broken": effects["breaks"]},
        }

    @cached_property
    def root_changes(self) -> list[RootChange]:
        """Empty if either system is a response file, which has no roots."""
        changes = []
        for old, new in zip(self.before.findings, self.after.findings, strict=True):
            was, now = old.clustering.roots, new.clustering.roots
            if was is not None and now is not None:
                mends, breaks = map(set, mends_and_breaks(old.clustering, new.clustering))
                changes += [
                    RootChange(
                        new,
                        mention,
                        int(was[mention]),
                        int(now[mention]),
                        "mends" if mention in mends else "breaks" if mention in breaks else "neither",
                    )
                    for mention in np.flatnonzero(was != now).tolist()
                ]
        return changes

    @cached_property
    def mended(self) -> list[Error]:
        """The first system's errors that the second system does not make, the costliest first."""
        return _absent(self.before, self.after)

    def successor(self, error: Error) -> Error | None:
        """The second system's largest error that has any of this error's mentions, preferably of its kind."""
        mentions = set(error.mentions)
        later = (each for each in self.after.errors if each.document == error.document)
        sharing = (each for each in later if not mentions.isdisjoint(each.mentions))
        return max(sharing, key=lambda each: (each.kind == error.kind, len(each.mentions)), default=None)

    @cached_property
    def new(self) -> list[Error]:
        return _absent(self.after, self.before)


def _absent(report: ErrorReport, other: ErrorReport) -> list[Error]:
    """The errors of `report` that `other` does not make. An error that only changes size still counts."""
    clusters: dict[Findings, list[int]] = {}
    for own, theirs in zip(report.findings, other.findings, strict=True):
        # By span, because a response may number its mentions differently.
        by_span = dict(zip(theirs.document.mentions, theirs.clustering.predicted.tolist(), strict=True))
        clusters[own] = [by_span.get(span, -1) for span in own.document.mentions]
    return [error for error in report.errors if not persists(error, clusters[error.findings])]


def persists(error: Error, clusters: list[int]) -> bool:
    """Whether another clustering of the same mentions makes this error too."""
    own = {clusters[mention] for mention in error.mentions}
    others = Counter(clusters[mention] for mention in error.others if clusters[mention] >= 0)
    if error.kind == "merged":
        # The wrong link may lead to a third entity, and then it can outlast the parting of the two.
        source, target = (clusters[end] for end in error.link)
        return not own.isdisjoint(others) or source == target >= 0
    if error.kind == "split":
        # A split is fixed once its mentions share a cluster with the link's ends and most of the entity.
        joined, *apart = own | {clusters[end] for end in error.link}
        return bool(apart) or 2 * others[joined] <= len(error.others)
    return -1 in own if error.kind == "missing" else own != {-1}
