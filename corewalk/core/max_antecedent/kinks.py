"""Which way is up from a point on a boundary (December, the paragraph on α* = 0).

A tie within a mention's own cluster is a valley, and one within a rival cluster is a ridge. With
the own-cluster winners fixed, L is concave, and its steepest ascent is the shortest vector among
the mixtures of the tied rivals' gradients. That one quadratic programme adds the note's
constraints and releases those that no longer help.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse
from scipy.sparse import csgraph

from corewalk.core import limits
from corewalk.core.arrays import BoolArray, FloatArray, IntArray
from corewalk.core.max_antecedent import cones, enumeration
from corewalk.core.max_antecedent.boundaries import TIE
from corewalk.core.max_antecedent.landscape import Landscape
from corewalk.core.max_antecedent.likelihood import first_maxima

# A direction is level when it is shorter than this share of the terms that its gradient sums.
_LEVEL = 1e-8
_ROUNDING = 1e-14


class TooManyTiesError(Exception):
    """No way up was found, but the own-cluster ties allow too many choices to try them all."""


@dataclass(frozen=True, eq=False)
class Heading:
    """A direction of ascent, and the region that it enters.

    `held` are the candidates that a slide keeps tied, and none where the direction is the
    region's plain gradient. Scores whose rates differ by less than `slack` keep their distance.
    """

    direction: FloatArray
    winners: IntArray
    held: IntArray
    slack: float


class Kink:
    """A point, a region that touches it, and the ties there. Inside a region there are none."""

    def __init__(
        self,
        landscape: Landscape,
        weights: FloatArray,
        winners: IntArray,
        poll: Callable[[], None] = lambda: None,
    ) -> None:
        partition = landscape.partition
        self.weights, self.winners, self._poll = weights, winners, poll
        self.scores = partition.rows.times(weights)
        self.value, slopes = landscape.local_value(weights, self.scores[winners])
        self.gradient = landscape.gradient(weights, winners, slopes)
        self._ties, self._places = partition.among(
            partition.gaps(self.scores, winners) <= TIE * partition.reach(weights)
        )
        self._contests = partition.contest_of[self._places[self._ties.starts[:-1]]]
        self._current = np.searchsorted(self._places, winners[self._contests])
        self._slopes, self._own = slopes[self._contests], landscape.is_own[self._contests]
        # The size of the terms in each entry of a gradient, against which its rounding is judged.
        pull = np.abs(landscape.penalty.gradient(weights))
        self._terms = partition.magnitudes * np.sqrt(len(landscape.softmax.starts)) + pull
        self._units = 1 / np.hypot(partition.magnitudes, np.sqrt(landscape.penalty.l2))

    def is_level(self, gradient: FloatArray) -> bool:
        return bool((np.abs(gradient) <= _LEVEL * self._terms).all())

    def steepest(self, arriving: FloatArray | None = None) -> Heading | None:
        """The steepest ascent, once the valleys that `arriving` runs into are crossed; None if level."""
        choice = self._current if arriving is None else self._best_along(arriving, self._current, self._own)
        return self._ascend(choice, np.ones(len(self.weights)))

    def any_ascent(self) -> Heading | None:
        """An ascent under any feasible choice among the own-cluster ties. None means a local maximum."""
        for tried, choice in enumerate(self._own_choices()):
            if tried > limits.REGIONS:
                raise TooManyTiesError
            self._poll()
            if heading := self._ascend(choice, self._units):
                return heading
        return None

    def _gradient_of(self, choice: IntArray) -> FloatArray:
        amounts = np.zeros(len(self._places))
        amounts[choice] = self._slopes
        amounts[self._current] -= self._slopes
        return self.gradient + self._ties.rows.mix(amounts)

    def _best_along(self, direction: FloatArray, choice: IntArray, free: BoolArray) -> IntArray:
        """`choice`, in which each free contest passes to a candidate that outruns its winner."""
        rates = self._ties.rows.times(direction)
        best = first_maxima(rates, self._ties.starts)
        return np.where(
            free & (rates[best] > rates[choice] + TIE * self._ties.reach(direction)), best, choice
        )

    def _ascend(self, choice: IntArray, units: FloatArray) -> Heading | None:
        """Steepest in the norm ‖d / units‖, changing own-cluster winners for as long as that gains."""
        noise = _ROUNDING * float(np.linalg.norm(self._terms * units))

        def least_along(scaled: FloatArray) -> FloatArray:
            self._poll()
            best = first_maxima(self._ties.rows.times(scaled * units), self._ties.starts)
            return self._gradient_of(np.where(self._own, choice, best)) * units

        longest = 0.0
        while True:
            scaled = cones.shortest_mixture(self._gradient_of(choice) * units, least_along, noise)
            if self.is_level(scaled / units):
                return None
            better = self._best_along(scaled * units, choice, self._own)
            if np.array_equal(better, choice) or scaled @ scaled <= longest:
                break
            choice, longest = better, float(scaled @ scaled)
        direction = scaled * units
        return self._enter(
            direction, TIE * self._ties.reach(direction) + 10 * noise * self._ties.reach(units)
        )

    def _enter(self, direction: FloatArray, slack: float) -> Heading:
        """The region along `direction` that changes the fewest winners."""
        ties = self._ties
        leading = ties.leaders(ties.rows.times(direction), slack)
        stays = leading[self._current]
        held = leading & ties.spread(np.bincount(ties.contest_of[leading], minlength=len(stays)) > 1)
        tie_break = ties.generic
        if (held & ~ties.spread(stays)).any():
            # New winners must be chosen from the same side of each held boundary as those that stay.
            beaten = held & ties.spread(stays)
            beaten[self._current] = False
            if beaten.any():
                normals = np.unique(ties.normals(self._current, np.flatnonzero(beaten)), axis=0)
                side = cones.interior_point(normals / ties.magnitudes)
                if side is not None:
                    tie_break = side / ties.magnitudes + ties.generic / (4 * ties.reach(ties.generic))
        best = first_maxima(np.where(leading, ties.rows.times(tie_break), -np.inf), ties.starts)
        choice = np.where(stays, self._current, best)
        winners = self.winners.copy()
        winners[self._contests] = self._places[choice]
        slides = not self.is_level(self._gradient_of(choice) - direction)
        return Heading(direction, winners, self._places[held & slides], slack)

    def _own_choices(self) -> Iterator[IntArray]:
        """The present choice, then every feasible one within each independent group of ties in turn."""
        yield self._current
        if not self._own.any():
            return
        groups = self._independent_groups()
        for group in np.unique(groups[self._own]):
            free = self._own & (groups == group)
            partition, places = self._ties.among(self._ties.spread(free))
            for point in enumeration.regions(partition):
                choice = self._current.copy()
                choice[free] = places[partition.winners_at(point)]
                if not np.array_equal(choice, self._current):
                    yield choice

    def _independent_groups(self) -> IntArray:
        """A group for each tied contest, such that the groups' Δf span independent subspaces.

        The slope of L is then a sum over the groups, so their choices need not be tried in combination.
        """
        ties = self._ties
        losers = np.setdiff1d(np.arange(len(self._places)), self._current)
        gaps = ties.gaps(ties.rows.times(ties.generic), self._current)[losers]
        _, firsts, kind = np.unique(gaps.round(13), return_index=True, return_inverse=True)
        normals = cones.unit_rows(ties.normals(self._current, losers[firsts]) / ties.magnitudes)
        triangle, pivots = linalg.qr(normals.T, mode="r", pivoting=True)
        basis = normals[pivots[: np.count_nonzero(np.abs(np.diag(triangle)) > 1e-9)]]
        needs = sparse.csr_array(np.abs(np.linalg.lstsq(basis.T, normals.T)[0].T) > 1e-9, dtype=float)
        has = sparse.csr_array((np.ones(len(losers)), (ties.contest_of[losers], kind))) @ needs
        links = sparse.block_array([[None, has], [has.T, None]])
        return csgraph.connected_components(links, directed=False)[1][: len(self._current)]
