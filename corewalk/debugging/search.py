"""Searching for a small change of weights that gives a mention a wanted root.

The wanted root J wins where its lead, log P[i,J] − max over other k of log P[i,k], is positive.
The lead is not concave in the weights, nor even monotone in one of them, so these searches can
miss a change that exists. A change that they return always works.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from propcache.api import cached_property
from scipy import optimize

from corewalk.core.arrays import BoolArray, FloatArray, IntArray
from corewalk.core.exceptions import CorewalkError
from corewalk.core.pairs import PairFeatures
from corewalk.core.progress import Listener, StoppedError
from corewalk.core.walk.roots import TIE
from corewalk.core.walk.stretches import Stretch
from corewalk.core.walk.transitions import Walk
from corewalk.debugging.reach import Reach

# The least lead that counts, so that a fix survives being printed and typed in again.
MARGIN = 1e-4

# A search may score about this many pairs in all. Counting work, not time, keeps its answer the same.
_WORK = 3e8
_WORK_OF_A_CALL = 8_000
# This many weights are searched closely in both directions, which covers all of a small model's.
_CLOSELY_FOLLOWED = 24
# With more weights than this, a random change is useless as a starting point.
_FEW_WEIGHTS = 30
_HOPELESS = -1e4


@dataclass(frozen=True, eq=False)
class Goal:
    """To give `mention` the root `wanted`. A change has an entry for each feature, and one for `stop`."""

    walk: Walk
    mention: int
    wanted: int
    has_stop: bool
    on_try: Callable[[], None] | None = None

    @classmethod
    def of(cls, walk: Walk, reached: IntArray, mention: int, wanted: int, has_stop: bool) -> "Goal":
        """Keep only the mentions `reached` by its walks, renumbered from 0. No others affect its root."""
        stretch = Stretch.of(walk.pairs, reached).with_features(walk.pairs)
        mention, wanted = np.searchsorted(reached, [mention, wanted]).tolist()
        return cls(stretch.walk(walk), mention, wanted, has_stop)

    @cached_property
    def magnitudes(self) -> PairFeatures:
        """The pairs with |f(i,j)| for their features."""
        return self.walk.pairs.absolute()

    @cached_property
    def acting(self) -> BoolArray:
        """The weights that change some score."""
        return np.append(self.magnitudes.gradient(np.ones(len(self.walk.scores))) > 0, self.has_stop)

    @cached_property
    def twins(self) -> BoolArray:
        """The mentions that are as likely as the wanted root under any weights, including that root."""
        generic = np.random.default_rng(0).normal(size=len(self.acting)) * self.acting
        scores, pairs = self.walk.pairs.scores(generic[:-1]), self.walk.pairs
        walk = Walk.from_scores(pairs, scores / np.abs(scores).max(initial=1), generic[-1], self.walk.graph)
        distribution = Reach(walk, self.mention).distribution
        twins = np.isclose(distribution, distribution[self.wanted], rtol=TIE, atol=0) & (distribution > 0)
        twins[self.wanted] = True
        return twins

    @cached_property
    def rivals(self) -> BoolArray:
        """The mentions to beat. A later twin needs no beating: ties go to the earliest."""
        return ~(self.twins & (np.arange(self.walk.size) >= self.wanted))

    @cached_property
    def budget(self) -> int:
        """How many points a search may try."""
        solving = self.walk.size**3 / 400 if self.walk.graph == "full" else 0
        return max(int(_WORK / (len(self.walk.scores) + solving + _WORK_OF_A_CALL)), 60)

    def reporting_to(self, progress: Listener) -> "Goal":
        """A copy that reports the fraction of its budget that is spent, about a hundred times."""
        tries, stride = itertools.count(1), max(self.budget // 100, 1)

        def on_try() -> None:
            if (tried := next(tries)) % stride == 0:
                progress(min(tried / self.budget, 1))

        return replace(self, on_try=on_try)

    def reach(self, grad_score: FloatArray | float, grad_stop: float) -> Reach:
        if self.on_try:
            self.on_try()
        walk = self.walk
        changed = Walk.from_scores(walk.pairs, walk.scores + grad_score, walk.stop + grad_stop, walk.graph)
        return Reach(changed, self.mention)

    def reach_after(self, change: FloatArray) -> Reach:
        return self.reach(self.walk.pairs.scores(change[:-1]), change[-1])

    def lead(self, reach: Reach) -> float:
        try:
            wanted, rival = reach.distribution[self.wanted], reach.distribution[self.rivals].max(initial=0)
        except CorewalkError:
            return _HOPELESS
        return float(np.log(wanted) - np.log(max(rival, 1e-300))) if wanted > 0 else _HOPELESS

    def strongest_rivals(self, reach: Reach, count: int) -> list[int]:
        chances = np.where(self.rivals, reach.distribution, 0)
        return [int(rival) for rival in np.argsort(-chances, kind="stable")[:count] if chances[rival] > 0]


class _Ray:
    """The lead along one direction of change."""

    def __init__(self, goal: Goal, direction: FloatArray) -> None:
        self._goal, self._by_stop = goal, direction[-1]
        self._by_score = goal.walk.pairs.scores(direction[:-1])
        self.tried = 1

    def spare_lead(self, length: float) -> float:
        self.tried += 1
        return self._goal.lead(self._goal.reach(length * self._by_score, length * self._by_stop)) - MARGIN

    def far(self) -> float:
        """A length at which this direction outweighs all the present scores."""
        walk, values = self._goal.walk, np.abs(self._by_score[self._by_score != 0])
        spread = np.abs(walk.scores - walk.stop).max(initial=0)
        return float((2 * spread + 30) / (np.median(values) if len(values) else 1))

    def shortest(self, lengths: FloatArray, climb: bool) -> float | None:
        """The shortest length that wins, among these and, with `climb`, on the peak between them."""
        points, leads = [0.0, *lengths], [-np.inf]
        for before, length in zip(points, lengths, strict=False):
            leads.append(self.spare_lead(length))
            if leads[-1] >= 0:
                return self._threshold(before, length)
        peak = int(np.argmax(leads))
        if climb and 1 < peak < len(lengths) and leads[peak] > leads[-1] + 1e-6:
            around = points[peak - 1], points[peak + 1]
            top = optimize.minimize_scalar(
                lambda length: -self.spare_lead(length), bounds=around, options={"maxiter": 12}
            )
            if top.fun <= 0:
                return self._threshold(around[0], top.x)
        return None

    def _threshold(self, loses: float, wins: float) -> float:
        if self.spare_lead(loses) >= 0:
            return wins
        length = optimize.brentq(self.spare_lead, loses, wins, xtol=1e-9 * wins)
        return float(length) if self.spare_lead(length) > -MARGIN / 2 else wins


def one_weight(goal: Goal, progress: Listener) -> tuple[FloatArray | None, bool]:
    """The smallest change of a single weight that was found, and whether every weight was tried.

    Weights are tried in order of the lead's slope, and the steepest are searched closely. Any other is
    only tested at the best length so far, and is skipped if a bound shows that it cannot win.
    """
    goal, reach = goal.reporting_to(progress), Reach(goal.walk, goal.mention)
    slopes = reach.log_gradient(goal.wanted)[1] - reach.log_gradient(int(reach.distribution.argmax()))[1]
    ways = [(int(weight), sign) for weight in np.flatnonzero(goal.acting) for sign in (1, -1)]
    ways.sort(key=lambda way: -way[1] * slopes[way[0]])
    points = int(np.clip(goal.budget // 600, 6, 30))
    closely = min(2 * _CLOSELY_FOLLOWED, goal.budget // (4 * points))
    best, shortest, left, least = None, np.inf, goal.budget, _least_lengths(goal, reach)
    for rank, (weight, sign) in enumerate(ways):
        if least[weight] >= shortest:
            continue
        if left <= 0:
            return best, False
        direction = np.zeros(len(goal.acting))
        direction[weight] = sign
        line = _Ray(goal, direction)
        limit = line.far() if best is None else shortest * (1 - 1e-6)
        if rank < closely:
            length = line.shortest(np.geomspace(limit / (300 if best is None else 10), limit, points), True)
        else:
            length = line.shortest(limit * np.array([1 / 16, 1 / 4, 1] if best is None else [1]), False)
        if length is not None:
            best, shortest = length * direction, length
        left -= line.tried
    return best, True


def _least_lengths(goal: Goal, reach: Reach) -> FloatArray:
    """For each weight, a length of change below which it cannot win alone.

    A change δ of the scores sends a walk another way with probability at most Σ flow·|exp δ − 1|,
    over the edges' present flows, and that must be half the gap between the root and the wanted one.
    """
    walk, pairs = goal.walk, goal.magnitudes
    gap = reach.distribution.max() - reach.distribution[goal.wanted]
    exposure = pairs.gradient(reach.visits[walk.pairs.sources] * walk.moves)
    largest = pairs.largest_values()
    with np.errstate(all="ignore"):
        lengths = np.log1p(gap * largest / (2 * exposure)) / largest
    return np.append(np.where(np.isfinite(lengths), lengths, 0), 0)


def least_norm(goal: Goal, known: FloatArray | None, progress: Listener) -> FloatArray | None:
    """The change of least Euclidean norm found from several starts. `known` is a change that works."""
    descent = _Descent(goal := goal.reporting_to(progress))
    starts = [np.zeros(len(goal.acting)), *([] if known is None else [known]), _direct_link(goal)]
    for start in starts:
        descent.run(start)
    for _ in range(3 if goal.acting.sum() <= _FEW_WEIGHTS else 0):
        before = descent.best
        for start in _scattered_starts(goal, before):
            descent.run(start)
        if descent.best is None or (
            before is not None and descent.best @ descent.best > 0.98 * before @ before
        ):
            break
    if descent.best is None:
        return None
    return descent.best * (_Ray(goal, descent.best).shortest(np.array([0.5, 1]), False) or 1)


def _scattered_starts(goal: Goal, best: FloatArray | None) -> list[FloatArray]:
    """The random changes with the greatest lead: among those smaller than `best`, if there is one."""
    generator = np.random.default_rng(0)
    directions = generator.normal(size=(min(goal.budget // 40, 300), len(goal.acting))) * goal.acting
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    reach = np.linalg.norm(best) if best is not None else _Ray(goal, directions[0]).far() / 2
    changes = directions * reach * generator.uniform(0.1, 1, size=(len(directions), 1))
    leads = np.array([goal.lead(goal.reach_after(change)) for change in changes])
    return list(changes[np.argsort(-leads, kind="stable")[: min(goal.budget // 5000, 4) + (best is None)]])


def _direct_link(goal: Goal) -> FloatArray:
    """A change that makes likely the shortest walk: one move to the wanted root, and a stop there.

    The logarithm of that walk's probability is concave, so this search has no local maxima.
    """
    whole = goal.walk
    keep = np.isin(whole.pairs.sources, [goal.mention, goal.wanted])
    pairs, scores = whole.pairs.select(keep), whole.scores[keep]
    move = ((pairs.sources == goal.mention) & (pairs.targets == goal.wanted)).astype(float)
    stop = (np.arange(pairs.size) == goal.wanted).astype(float)

    def loss(change: FloatArray) -> tuple[float, FloatArray]:
        walk = Walk.from_scores(
            pairs, scores + pairs.scores(change[:-1]), whole.stop + change[-1], whole.graph
        )
        grad_score, grad_stop = walk.through_softmax(move, stop)
        value = move @ walk.log_moves + stop @ walk.log_stops - 0.005 * change @ change
        return -value, 0.01 * change - np.append(pairs.gradient(grad_score), grad_stop) * goal.acting

    return optimize.minimize(loss, np.zeros(len(goal.acting)), jac=True, method="L-BFGS-B").x


class _OutOfBounds(Exception):
    """A descent has spent its budget, or has run off to weights of no use."""


class _Descent:
    """Minimises ‖change‖² by SLSQP, with a constraint for each rival that has been seen in the lead."""

    def __init__(self, goal: Goal) -> None:
        self._goal = goal
        self.best: FloatArray | None = None
        self._left = 0

    def run(self, start: FloatArray) -> None:
        self._left = int(np.clip(self._goal.budget // 8, 100, 400))
        try:
            self._descend(start)
        except (CorewalkError, _OutOfBounds) as error:
            # A step may close a loop so tightly that nothing can be computed; the best point so far stands.
            if isinstance(error, StoppedError):
                raise

    def _descend(self, start: FloatArray) -> None:
        goal, point = self._goal, start[self._goal.acting]
        rivals = goal.strongest_rivals(self._visit(point), 3)
        for _ in range(8):
            point = self._solve(point, rivals)
            reach = self._visit(point)
            fresh = [rival for rival in goal.strongest_rivals(reach, 2) if rival not in rivals]
            if goal.lead(reach) >= MARGIN or not fresh:
                return
            rivals += fresh

    def _visit(self, point: FloatArray) -> Reach:
        self._left -= 1
        if self._left < 0 or not np.all(np.abs(point) < 1e9):
            raise _OutOfBounds
        change = np.zeros(len(self._goal.acting))
        change[self._goal.acting] = point
        reach = self._goal.reach_after(change)
        if self._goal.lead(reach) >= MARGIN and (self.best is None or point @ point < self.best @ self.best):
            self.best = change
        return reach

    def _solve(self, start: FloatArray, rivals: list[int]) -> FloatArray:
        goal = self._goal
        latest: dict[bytes, tuple[FloatArray, FloatArray]] = {}

        def leads(point: FloatArray) -> tuple[FloatArray, FloatArray]:
            if point.tobytes() not in latest:
                reach = self._visit(point)
                values, slopes = map(
                    np.array, zip(*map(reach.log_gradient, [goal.wanted, *rivals]), strict=True)
                )
                self._left -= len(values)
                latest.clear()
                # Aiming past the margin makes the last steps win, though they come from the losing side.
                spare = values[0] - values[1:] - 3 * MARGIN
                latest[point.tobytes()] = spare, (slopes[0] - slopes[1:])[:, goal.acting]
            return latest[point.tobytes()]

        if not rivals:
            return start
        return optimize.minimize(
            lambda point: (point @ point / 2, point.copy()),
            start,
            jac=True,
            method="SLSQP",
            constraints={"type": "ineq", "fun": lambda at: leads(at)[0], "jac": lambda at: leads(at)[1]},
            options={"maxiter": 40, "ftol": 1e-5},
        ).x
