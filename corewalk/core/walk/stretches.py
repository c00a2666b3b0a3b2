"""The walk among some of a document's mentions, for when the other mentions cannot affect the result."""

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


def furthest_reached(pairs: PairFeatures) -> IntArray:
    """For each mention of an ordered graph, the last in the text to which a walk from it can come."""
    furthest = np.arange(pairs.size)
    for mention in () if pairs.order is None else pairs.order.tolist():
        targets = pairs.targets[pairs.starts[mention] : pairs.starts[mention + 1]]
        furthest[mention] = furthest[targets].max(initial=mention)
    return furthest
