"""Regions and the boundaries between them (December, eqs. 11 to 14).

A region is a cone of weights with one winner j(i,y) in every contest. With
Δf = f(i,k) − f(i, j(i,y)) for each other candidate k, it is where every w·Δf ≤ 0, and a
line w + αd leaves it at

    α* = min of −(w·Δf) / (d·Δf) over those with d·Δf > 0.
"""

from dataclasses import dataclass

import numpy as np
from propcache.api import cached_property

from corewalk.core.arrays import BoolArray, FloatArray, IntArray, starts_from_counts
from corewalk.core.max_antecedent.likelihood import first_maxima, generic_direction
from corewalk.core.max_antecedent.rows import Rows

# Scores tie when they differ by less than this share of the terms that were summed to make them.
TIE = 1e-10


@dataclass(frozen=True, eq=False)
class RegionPartition:
    """Contests among candidates with distinct features, which cut the weights into regions.

    Contest c has the candidates `starts[c]:starts[c + 1]`. A region is given by its `winners`:
    a candidate for each contest. `magnitudes` holds each feature's largest absolute value.
    """

    rows: Rows
    starts: IntArray
    magnitudes: FloatArray

    @cached_property
    def counts(self) -> IntArray:
        return np.diff(self.starts)

    @cached_property
    def contest_of(self) -> IntArray:
        return self.spread(np.arange(len(self.counts)))

    @cached_property
    def generic(self) -> FloatArray:
        return generic_direction(len(self.magnitudes)) / self.magnitudes

    def spread(self, by_contest: np.ndarray) -> np.ndarray:
        """Each contest's value, once for each of its candidates."""
        return np.repeat(by_contest, self.counts)

    def reach(self, weights: FloatArray) -> float:
        """A bound on the size of any score."""
        return float(self.magnitudes @ np.abs(weights))

    def gaps(self, scores: FloatArray, winners: IntArray) -> FloatArray:
        """−w·Δf: how far each candidate is behind its contest's winner."""
        return self.spread(scores[winners]) - scores

    def leaders(self, scores: FloatArray, slack: float) -> BoolArray:
        """The candidates within `slack` of the best of their contest."""
        return scores >= self.spread(np.maximum.reduceat(scores, self.starts[:-1])) - slack

    def winners_at(self, *directions: FloatArray) -> IntArray:
        """The region of a point; on a boundary, the one that each further direction in turn enters.

        A fixed generic direction settles what is left, so the region always has an interior.
        """
        leading = np.ones(self.starts[-1], dtype=bool)
        for direction in (*directions, self.generic):
            scores = np.where(leading, self.rows.times(direction), -np.inf)
            leading = self.leaders(scores, TIE * self.reach(direction))
            if np.count_nonzero(leading) == len(self.counts):
                return np.flatnonzero(leading)
        return first_maxima(scores, self.starts)

    def among(self, marked: BoolArray) -> tuple["RegionPartition", IntArray]:
        """The partition by the contests with several marked candidates, and those candidates' places."""
        places = np.flatnonzero(marked)
        counts = np.bincount(self.contest_of[places], minlength=len(self.counts))
        places = places[counts[self.contest_of[places]] > 1]
        return RegionPartition(
            self.rows.take(places), starts_from_counts(counts[counts > 1]), self.magnitudes
        ), places

    def normals(self, winners: IntArray, candidates: IntArray) -> FloatArray:
        """−Δf for these candidates: the region is where each has a product ≥ 0 with the weights."""
        ahead = self.rows.take(winners[self.contest_of[candidates]]).dense()
        return ahead - self.rows.take(candidates).dense()

    def alpha_star(self, scores: FloatArray, rates: FloatArray, winners: IntArray, slack: float) -> float:
        """α*, from each candidate's w·f and d·f. A gain below `slack` counts as none."""
        gains = -self.gaps(rates, winners)
        closing = np.flatnonzero(gains > slack)
        behind = scores[winners[self.contest_of[closing]]] - scores[closing]
        return float((np.maximum(behind, 0) / gains[closing]).min(initial=np.inf))

    def next_region(
        self, weights: FloatArray, direction: FloatArray, winners: IntArray
    ) -> tuple[float, IntArray]:
        """α* along a line, and the winners just past α*. The winners that change define the boundary."""
        scores, rates = self.rows.times(weights), self.rows.times(direction)
        slack = TIE * self.reach(direction)
        alpha = self.alpha_star(scores, rates, winners, slack)
        if np.isinf(alpha):
            return alpha, winners
        caught_up = self.gaps(scores + alpha * rates, winners) <= TIE * self.reach(weights) + alpha * slack
        best = first_maxima(np.where(caught_up, rates, -np.inf), self.starts)
        return alpha, np.where(rates[best] > rates[winners] + slack, best, winners)

    def crossings(self, origin: FloatArray, direction: FloatArray) -> FloatArray:
        """Each α > 0 at which the ray origin + α·direction crosses a boundary, in order."""
        scores, rates = self.rows.times(origin), self.rows.times(direction)
        winners, found = self.winners_at(origin, direction), [np.zeros(0)]
        # Contests are independent, so every one moves on to its own next winner at once.
        while True:
            gains = -self.gaps(rates, winners)
            closing = gains > TIE * self.reach(direction)
            if not closing.any():
                break
            times = np.divide(
                self.gaps(scores, winners), gains, out=np.full(len(gains), np.inf), where=closing
            )
            soonest = first_maxima(-times, self.starts)
            moving = closing[soonest]
            winners[moving] = soonest[moving]
            found.append(times[soonest[moving]])
        times = np.sort(np.concatenate(found))
        return times[np.diff(times, prepend=0) > 100 * TIE * times]
