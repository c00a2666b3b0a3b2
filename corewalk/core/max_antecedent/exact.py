"""The optimizers that follow the regions: `boundary`, `overshoot`, `region-maxima` and `enumerate`."""

from collections.abc import Container
from itertools import islice

import numpy as np

from corewalk.core import limits
from corewalk.core.arrays import FloatArray, IntArray
from corewalk.core.exceptions import CorewalkError
from corewalk.core.max_antecedent import enumeration
from corewalk.core.max_antecedent.boundaries import TIE
from corewalk.core.max_antecedent.kinks import Heading, Kink, TooManyTiesError
from corewalk.core.max_antecedent.landscape import Landscape
from corewalk.core.max_antecedent.peaks import RegionMaximum, WarmStart, region_maximum
from corewalk.core.max_antecedent.recorder import Recorder
from corewalk.core.trace import Event, Step, StopReason

# Gradient steps zigzag. After this many that find no new region, jump to the region's maximum.
_PATIENCE = 15


class Ascent:
    """A point and its region. The region is remembered, since on a boundary rounding would decide argmax."""

    def __init__(
        self, landscape: Landscape, start: FloatArray, recorder: Recorder, arriving: IntArray | None = None
    ) -> None:
        """`arriving` has each contest's j(i,y), if another optimizer has already climbed to this point."""
        self.landscape, self.partition, self.recorder = landscape, landscape.partition, recorder
        self._regions_left: set[int] = set()
        self.weights, self.value = start, landscape.value(start)
        self.winners = self.partition.winners_at(start)
        self.region = landscape.key(self.winners)
        # Without a penalty, only a search from w = 0 can tell that the region has no maximum.
        self._warm = WarmStart(start) if arriving is not None and landscape.penalty.l2 else None
        if arriving is None:
            self.move("start", start, self.value, self.winners)
        elif switches := landscape.switches_from(arriving, self.winners):
            # The point lies on a boundary, and the two optimizers break its ties differently.
            recorder.record(Step(self.value, start, region=self.region, event="cross", switches=switches))

    def move(
        self,
        event: Event,
        weights: FloatArray,
        value: float,
        winners: IntArray,
        direction: FloatArray | None = None,
        alpha_star: float = np.inf,
    ) -> None:
        switches = self.landscape.switches(self.winners, winners)
        self.weights, self.value, self.winners = weights, value, winners
        self.region = self.landscape.key(winners)
        step = Step(
            value,
            weights,
            region=self.region,
            event="cross" if switches and event != "jump" else event,
            direction=direction,
            alpha_star=alpha_star if np.isfinite(alpha_star) else None,
            switches=switches,
        )
        self.recorder.record(step)

    def kink(self, weights: FloatArray | None = None) -> Kink:
        return Kink(
            self.landscape, self.weights if weights is None else weights, self.winners, self.recorder.poll
        )

    def cross(self, winners: IntArray, direction: FloatArray) -> None:
        """A step of length α* = 0, into a region that touches the point."""
        if not np.array_equal(winners, self.winners):
            self.move("cross", self.weights, self.value, winners, direction, 0.0)

    def look_along(self, kink: Kink, direction: FloatArray, slack: float) -> tuple[float, float]:
        """α*, and the nearer of α* and the local objective's maximum on the line."""
        from scipy.optimize import brentq

        rates = self.partition.rows.times(direction)
        alpha_star = self.partition.alpha_star(kink.scores, rates, self.winners, slack)
        scores, rates, penalty = kink.scores[self.winners], rates[self.winners], self.landscape.penalty

        def slope(alpha: float) -> float:
            slopes = self.landscape.softmax.value_and_slopes(scores + alpha * rates)[1]
            return float(slopes @ rates - penalty.gradient(self.weights + alpha * direction) @ direction)

        # Without a penalty the line may rise for ever, so a step changes the scores by only so much.
        furthest = min(
            alpha_star, (20 + self.partition.reach(self.weights)) / self.partition.reach(direction)
        )
        if slope(furthest) >= 0:
            return alpha_star, furthest
        if slope(0) <= 0:
            return alpha_star, 0.0
        return alpha_star, brentq(slope, 0, furthest, xtol=1e-300, rtol=1e-13, disp=False)

    def along(self, direction: FloatArray, alpha: float) -> FloatArray:
        """The point w + αd. Near w = 0 it becomes exactly 0, since rounding error would hide the ties."""
        point = self.weights + alpha * direction
        return (
            point
            if self.partition.reach(point) > 100 * TIE * self.partition.reach(self.weights)
            else 0 * point + 0.0
        )

    def peak(self, winners: IntArray | None = None) -> RegionMaximum:
        if self._warm is not None:
            self._warm.weights = self.weights
        region = self.winners if winners is None else winners
        return region_maximum(self.landscape, region, self.recorder.poll, self._warm)

    def ascent_from_maximum(self) -> Heading | StopReason:
        """Jump to the region's own maximum. Returns a direction of ascent from there, or a stop reason."""
        peak = self.peak()
        if peak.value < self.value - 1e-11 * (1 + abs(self.value)):
            return "unbounded" if peak.unbounded else "stalled"
        if self.partition.reach(peak.weights - self.weights) > TIE * self.partition.reach(peak.weights):
            self.move("jump", peak.weights, peak.value, self.winners)
        if peak.unbounded:
            return "unbounded"
        try:
            heading = self.kink(peak.weights).any_ascent()
        except TooManyTiesError:
            return "stalled"
        return "converged" if heading is None else heading

    def leave_region_maximum(self) -> StopReason | None:
        """Go through the region's maximum into a higher neighbour, or say why the run ends."""
        # Only rounding can lead back to a region whose maximum was already left.
        if self.region in self._regions_left:
            return "stalled"
        self._regions_left.add(self.region)
        way_on = self.ascent_from_maximum()
        if not isinstance(way_on, Heading):
            return way_on
        self.cross(way_on.winners, way_on.direction)
        return None


def boundary(ascent: Ascent) -> StopReason:
    """Steps of steepest ascent, each cut at α*: across valleys, along ridges, to a local maximum."""
    while True:
        _follow_gradients(ascent)
        if reason := ascent.leave_region_maximum():
            return reason


def _follow_gradients(ascent: Ascent) -> None:
    """Step until the point is level, or steps no longer find new regions."""
    kink = ascent.kink()
    heading = kink.steepest()
    if heading:
        ascent.cross(heading.winners, heading.direction)
    held: IntArray = np.zeros(0, dtype=np.int64)
    seen, idle_steps = {ascent.region}, 0
    while heading and idle_steps < _PATIENCE:
        direction = heading.direction
        alpha_star, alpha = ascent.look_along(kink, direction, heading.slack)
        kink = ascent.kink(ascent.along(direction, alpha))
        if alpha == 0 or (alpha < alpha_star and kink.value - ascent.value < 1e-9 * (1 + abs(kink.value))):
            return
        released = not np.isin(held, heading.held).all()
        event: Event = "release" if released else "slide" if len(heading.held) else "step"
        held, heading = heading.held, kink.steepest(arriving=direction)
        winners = heading.winners if heading else ascent.winners
        ascent.move(event, kink.weights, kink.value, winners, direction, alpha_star)
        idle_steps = idle_steps + 1 if ascent.region in seen else 0
        seen.add(ascent.region)


def overshoot(ascent: Ascent) -> StopReason:
    """The note's footnote: plain gradient steps, which go 2α* wherever a boundary would cut them."""
    partition, uncut_steps, turned_at = ascent.partition, 0, set[int]()
    while not (kink := ascent.kink()).is_level(kink.gradient):
        gradient = kink.gradient
        alpha_star, alpha = ascent.look_along(kink, gradient, TIE * partition.reach(gradient))
        if alpha_star * partition.reach(gradient) <= TIE * partition.reach(ascent.weights):
            # α* is 0, so a step of 2α* only changes the region. On a ridge it changes back.
            if ascent.region in turned_at:
                return "stalled"
            turned_at.add(ascent.region)
            ascent.cross(partition.winners_at(ascent.weights, gradient), gradient)
            continue
        turned_at.clear()
        cut = alpha == alpha_star
        point = ascent.along(gradient, 2 * alpha if cut else alpha)
        value = ascent.landscape.value(point)
        if not cut and value - ascent.value < 1e-9 * (1 + abs(value)):
            break
        winners = partition.winners_at(point, gradient) if cut else ascent.winners
        ascent.move("step", point, value, winners, gradient, alpha_star)
        uncut_steps = 0 if cut else uncut_steps + 1
        if ascent.landscape.penalty.l2 == 0 and uncut_steps == _PATIENCE and ascent.peak().unbounded:
            break
    way_on = ascent.ascent_from_maximum()
    return "stalled" if isinstance(way_on, Heading) else way_on


def region_maxima(ascent: Ascent, finished: Container[int | None] = ()) -> StopReason:
    """From each region's maximum into a higher neighbour, until a region is on a `finished` path.

    The next region depends on the present one alone, so ending there loses nothing.
    """
    while ascent.region not in finished:
        if reason := ascent.leave_region_maximum():
            return reason
    return "joined"


def list_regions(ascent: Ascent) -> list[FloatArray]:
    """A point inside each region. Refuses where there are too many."""
    points = []
    if not (too_many := enumeration.surely_more_than(ascent.partition, limits.REGIONS)):
        for point in islice(enumeration.regions(ascent.partition), limits.REGIONS + 1):
            ascent.recorder.poll()
            points.append(point)
    if too_many or len(points) > limits.REGIONS:
        raise CorewalkError(
            f"these documents and features make more regions than the limit of {limits.REGIONS:,} for "
            "enumerate; use fewer mentions or features, or region-maxima with restarts"
        )
    return points


def enumerate_regions(ascent: Ascent, points: list[FloatArray]) -> StopReason:
    """Jump to the maximum of every region in turn, and last to the best of them."""
    best: tuple[RegionMaximum, IntArray] | None = None
    for point in points:
        winners = ascent.partition.winners_at(point)
        peak = ascent.peak(winners)
        ascent.move("jump", peak.weights, peak.value, winners)
        if best is None or peak.value > best[0].value:
            best = peak, winners
    assert best is not None
    peak, winners = best
    if winners is not ascent.winners:
        ascent.move("jump", peak.weights, peak.value, winners)
    return "unbounded" if peak.unbounded else "converged"
