"""Advice on which single weights to change. It is chosen on some documents and checked on the others."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from corewalk.core import limits
from corewalk.core.arrays import FloatArray
from corewalk.core.progress import Listener, Progress, ignore
from corewalk.core.walk.roots import chances_of
from corewalk.debugging.changes import ScoreChange, Side, changes_by_side
from corewalk.debugging.trials import UNCHANGED, Case, Setting, counts_under, pooled_f1, weight_now
from corewalk.models.model import STOP

_ADVISED, _TRIED, _REFINED = 5, 24, 8
_STEPS = np.array([sign * 2.0**power for power in range(-4, 4) for sign in (-1, 1)])
_THRESHOLD_STEPS = (-3, -2, -1.5, -1, -0.5, 0.5, 1, 2)
# Weights are chosen on about this many mentions, which bounds the time. A long text gives only excerpts.
_CHOOSING_MENTIONS = 3_000
# On a corpus no larger than this, more weights are checked than are advised, in case some fail.
_FEW_MENTIONS = 10_000
# With fewer held-out documents than this, the training documents are used for choosing too.
_ENOUGH_HELD_OUT = 4


@dataclass(frozen=True)
class Advice:
    """The advice to change `weight` from `now` to `value`.

    Attributes:
        gain: the CoNLL F1 that this change alone adds, over all the documents.
        checked: the change in F1 on documents that were not used to choose it; None if there are none.
        by_side: the change in F1 on the held-out documents, and on the model's training documents.
    """

    weight: str
    now: float
    value: float
    gain: float
    checked: ScoreChange | None
    by_side: dict[Side, ScoreChange]

    @property
    def foremost(self) -> tuple[Side, ScoreChange]:
        """The change on the held-out documents or, if there are none, on the training documents."""
        return next(iter(self.by_side.items()))

    def to_json(self) -> dict[str, Any]:
        changes = [("checked", self.checked), *self.by_side.items()]
        return {"weight": self.weight, "value": self.value, "gain": self.gain} | {
            name: change and change.to_json() for name, change in changes
        }


def advise(cases: Sequence[Case], progress: Listener = ignore) -> tuple[Advice, ...]:
    """The best advice comes first. A change that does not also gain on the other documents is left out."""
    if not cases:
        return ()
    choosing, checking = divide(cases)
    with threadpool_limits(1, "blas"):
        settings = _choose([cases[place] for place in choosing], Progress(progress, 0, 0.7).report)
        if sum(len(case.document.mentions) for case in cases) > _FEW_MENTIONS:
            settings = settings[:_ADVISED]
        before, *afters = counts_under(cases, [UNCHANGED, *settings], Progress(progress, 0.7, 1).report)
    found = []
    for (weight, value), after in zip(settings, afters, strict=True):
        both = np.array([before, after])
        (gain,) = np.diff(pooled_f1(both)).tolist()
        if gain > 0 and (not checking or np.diff(pooled_f1(both[:, checking]))[0] > 0):
            checked = ScoreChange.of(before[checking], after[checking]) if checking else None
            by_side = changes_by_side(before, after, [case.trained_on for case in cases])
            found.append(Advice(weight, weight_now(cases, weight), value, gain, checked, by_side))
    return tuple(sorted(found, key=lambda advice: -advice.gain)[:_ADVISED])


def divide(cases: Sequence[Case]) -> tuple[list[int], list[int]]:
    """The indices of the documents to choose on, and to check on. Copies of a text stay together."""
    pool = [place for place, case in enumerate(cases) if not case.trained_on]
    if len(pool) < _ENOUGH_HELD_OUT:
        pool = list(range(len(cases)))
    # Split by digest, so that the split does not depend on the files' order or genre.
    texts = {cases[place].document.digest: len(cases[place].document.mentions) for place in pool}
    half = sorted(texts)[::2]
    starts = accumulate((texts[digest] for digest in half), initial=0)
    chosen = {digest for digest, start in zip(half, starts, strict=False) if start < _CHOOSING_MENTIONS}
    choosing = [place for place in pool if cases[place].document.digest in chosen]
    return choosing, sorted(set(pool) - set(choosing))


def _choose(cases: Sequence[Case], progress: Listener) -> list[Setting]:
    """Try the promising weights at their likeliest steps, then try nearby steps for the best of them."""
    weights = {name for case in cases for name in case.model.weights}
    threshold = [(STOP, 1)] if STOP in weights else [("constant", -1)] if "constant" in weights else []
    steps = [(name, sign * step) for name, sign in threshold for step in _THRESHOLD_STEPS]
    steps += _promising(cases)
    gains: dict[Setting, float] = {}

    def setting(name: str, step: float) -> Setting:
        value = round(weight_now(cases, name) + step, 2)
        return name, float(np.clip(value, -limits.MAGNITUDE, limits.MAGNITUDE))

    def best_after(steps: list[Setting], listener: Listener) -> list[Setting]:
        steps = [each for each in dict.fromkeys(steps) if each not in gains]
        settings = [UNCHANGED, *(setting(*each) for each in steps)]
        scores = pooled_f1(counts_under(cases, settings, listener, in_excerpts=True))
        gains.update(zip(steps, np.nan_to_num(scores[1:] - scores[0], nan=-1).tolist(), strict=True))
        best: dict[str, float] = {}
        for name, step in sorted(gains, key=lambda each: (-gains[each], abs(each[1]))):
            best.setdefault(name, step)
        return list(best.items())

    best = best_after(steps, Progress(progress, 0, 0.5).report)[:_REFINED]
    nearby = [(name, factor * step) for name, step in best for factor in (0.5, 0.75, 1.5, 2)]
    best = best_after(nearby, Progress(progress, 0.5, 1).report)
    return [setting(*each) for each in best[:_REFINED] if gains[each] > 0]


def _promising(cases: Sequence[Case]) -> list[Setting]:
    """Weights, each with the step that would make most mentions right and fewest mentions wrong."""
    turned: dict[str, FloatArray] = defaultdict(lambda: np.zeros(len(_STEPS)))
    for case in cases:
        margins, slopes = _margins(case)
        names, now = case.model.features.names, margins[slopes.row]
        turns = (now[:, None] + slopes.data[:, None] * _STEPS > 0).astype(float) - (now > 0)[:, None]
        totals = np.column_stack([np.bincount(slopes.col, each, len(names)) for each in turns.T])
        for column in np.flatnonzero(totals.any(axis=1)).tolist():
            turned[names[column]] += totals[column]
    # Raising the constant has the same effect as lowering stop, so only stop is tried.
    if any(STOP in case.model.weights for case in cases):
        turned.pop("constant", None)
    best = sorted(turned, key=lambda name: -turned[name].max())[:_TRIED]
    return [(name, float(_STEPS[turned[name].argmax()])) for name in best if turned[name].max() > 0]


def _margins(case: Case) -> tuple[FloatArray, sparse.coo_array]:
    """Each mention's log odds of its best right choice over its best wrong one, and their derivatives.

    A choice is to stop, or to move to the mentions that share a root. Other mentions keep their roots.
    """
    resolution, gold = case.model.resolve(case.document), case.document.label_numbers
    walk, pairs, roots = resolution.walk, resolution.pairs, np.array(resolution.roots, dtype=np.int64)
    sources, targets, size = pairs.sources, pairs.targets, pairs.size
    is_right = gold[sources] == gold[targets]
    may_stop = np.bincount(sources, is_right & pairs.to_earlier, size) == 0
    masses = walk.moves * chances_of(walk, roots)[targets] * (roots[targets] != sources)
    sides = []
    for own, stops in ((is_right, may_stop), (~is_right & (gold[targets] >= 0), ~may_stop)):
        by_root = sparse.csr_array((masses[own], (sources[own], roots[targets[own]])), shape=(size, size))
        best, mass = by_root.argmax(axis=1).ravel(), by_root.max(axis=1).toarray().ravel()
        moves = mass > walk.stops * stops
        taken = np.flatnonzero(own & (moves & (gold >= 0))[sources] & (roots[targets] == best[sources]))
        shares = masses[taken] / mass[sources[taken]]
        mean = sparse.csr_array((shares, (sources[taken], taken)), shape=(size, len(masses))) @ pairs.usage
        sides.append((np.log(np.maximum(mass, walk.stops * stops) + 1e-300), mean))
    (right, toward), (wrong, away) = sides
    slopes = toward - away if pairs.patterns is None else (toward - away) @ pairs.patterns
    return right - wrong, sparse.coo_array(slopes)
