"""A change in CoNLL F1 on each "side": the held-out documents, and the model's training documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from corewalk import metrics
from corewalk.core.arrays import FloatArray
from corewalk.evaluation import paired_interval

Side = Literal["held_out", "trained_on"]
SIDES: dict[Side, str] = {"held_out": "held out", "trained_on": "trained on"}


@dataclass(frozen=True)
class ScoreChange:
    """`interval` is the 95% interval of `gain`, from resampling documents. One document has none."""

    documents: int
    before: float
    after: float
    interval: tuple[float, float] | None

    @classmethod
    def of(cls, before: FloatArray, after: FloatArray) -> "ScoreChange":
        """From the counts of each document."""
        was, now = (float(metrics.conll_f1(counts.sum(axis=0))) for counts in (before, after))
        return cls(len(before), was, now, paired_interval(before, after) if len(before) > 1 else None)

    @property
    def gain(self) -> float:
        return self.after - self.before

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "gain": self.gain, "interval": self.interval and list(self.interval)}


def places_by_side(trained_on: Sequence[bool]) -> dict[Side, list[int]]:
    """The indices of the held-out documents, then of the training documents. An empty side is left out."""
    seen = np.array(trained_on, dtype=bool)
    places = zip(SIDES, (np.flatnonzero(~seen), np.flatnonzero(seen)), strict=True)
    return {side: own.tolist() for side, own in places if len(own)}


def changes_by_side(
    before: FloatArray, after: FloatArray, trained_on: Sequence[bool]
) -> dict[Side, ScoreChange]:
    return {side: ScoreChange.of(before[own], after[own]) for side, own in places_by_side(trained_on).items()}
