"""The walk among some of a document's mentions, for when the other mentions cannot affect the result."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from corewalk.core.arrays import IntArray, runs_of, starts_from_counts
from corewalk.core.pairs import PairFeatures
from corewalk.core.walk.transitions import Walk


@dataclass(frozen=True, eq=False)
class Stretch:
    """Some of a document's `mentions`, ascending, and the featureless `pairs` between them.

    In `pairs` the mentions are numbered from 0. `places` says where those pairs are among the document's.
    """

    mentions: IntArray
    places: IntArray
    pairs: PairFeatures

    @classmethod
    def of(cls, whole: PairFeatures, mentions: IntArray) -> "Stretch":
        numbers = np.full(whole.size, -1, dtype=np.int32)
        numbers[mentions] = np.arange(len(mentions))
        places = runs_of(whole.starts, mentions)[0]
        places = places[numbers[whole.targets[places]] >= 0]
        starts = starts_from_counts(np.bincount(numbers[whole.sources[places]], minlength=len(mentions)))
        order = None if whole.order is None else np.argsort(whole.ranks[mentions])
        featureless = sparse.csr_array((len(places), 0))
        return cls(
            mentions,
            places,
            PairFeatures((), starts, numbers[whole.targets[places]], featureless, order=order),
        )

    def with_features(self, whole: PairFeatures) -> "Stretch":
        pairs = replace(
            self.pairs, names=whole.names, usage=whole.usage[self.places], patterns=whole.patterns
        )
        return replace(self, pairs=pairs)

    def walk(self, whole: Walk) -> Walk:
        """The walk within the stretch. Moves that leave it are dropped, so a row may sum to less than 1."""
        assert not whole.fixed, "corrections have no place in training or debugging"
        scores, moves = whole.scores.take(self.places), whole.moves.take(self.places)
        stops, peaks, totals = (each[self.mentions] for each in (whole.stops, whole.peaks, whole.log_totals))
        return Walk(self.pairs, whole.graph, scores, whole.stop, moves, stops, peaks, totals)


def leading_to(pairs: PairFeatures, groups: Iterable[IntArray]) -> Iterator[IntArray]:
    """For each group in an ordered graph, the mentions through which a walk between its members may pass.

    They are those that can reach a member, and that are no later in the graph's order than its last member.
    """
    into = sparse.csr_array(
        (np.ones(len(pairs.targets), bool), (pairs.targets, pairs.sources)), (pairs.size,) * 2
    )
    for members in groups:
        is_found, last, newest = np.zeros(pairs.size, dtype=bool), pairs.ranks[members].max(), members
        while len(newest):
            is_found[newest] = True
            sources = into[newest].indices
            newest = np.unique(sources[~is_found[sources] & (pairs.ranks[sources] <= last)])
        yield np.flatnonzero(is_found)
