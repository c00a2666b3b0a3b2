"""From scores to the walker's moves (Rennie, August 2004, eqs. 5 and 6)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from corewalk.core.arrays import FloatArray, reduce_runs
from corewalk.core.pairs import Graph, PairFeatures

# Scores within this of zero need no shift before exp, which saves three passes over the pairs.
_MILD = 200


@dataclass(frozen=True, eq=False)
class Walk:
    """The transition probabilities of one document.

    With Z_i = exp(stop) + Σ_j exp s(i,j), `moves` holds q_ij = exp s(i,j) / Z_i for each pair
    and `stops` holds q_i0 = exp(stop) / Z_i for each mention.
    """

    pairs: PairFeatures
    graph: Graph
    scores: FloatArray
    stop: float
    moves: FloatArray
    stops: FloatArray
    # log Z_i in two parts, as their sum would round the small one away beside a huge score.
    peaks: FloatArray
    log_totals: FloatArray

    @classmethod
    def from_scores(cls, pairs: PairFeatures, scores: FloatArray, stop: float, graph: Graph) -> "Walk":
        counts = np.diff(pairs.starts)
        if scores.min(initial=stop) > -_MILD and scores.max(initial=stop) < _MILD:
            peaks, moves = np.zeros(pairs.size), np.exp(scores)
        else:
            peaks = np.maximum(reduce_runs(np.maximum, scores, pairs.starts, -np.inf), stop)
            moves = np.exp(scores - np.repeat(peaks, counts))
        stops = np.exp(stop - peaks)
        totals = stops + reduce_runs(np.add, moves, pairs.starts, 0.0)
        moves /= np.repeat(totals, counts)
        return cls(pairs, graph, scores, stop, moves, stops / totals, peaks, np.log(totals))

    @property
    def size(self) -> int:
        return self.pairs.size

    @cached_property
    def log_moves(self) -> FloatArray:
        return self.scores - self.peaks[self.pairs.sources] - self.log_totals[self.pairs.sources]

    @cached_property
    def log_stops(self) -> FloatArray:
        return self.stop - self.peaks - self.log_totals

    @cached_property
    def matrix(self) -> sparse.csr_array:
        """Q, as a sparse (mentions, mentions) matrix."""
        starts = self.pairs.starts.astype(self.pairs.targets.dtype)
        return sparse.csr_array((self.moves, self.pairs.targets, starts), shape=(self.size, self.size))

    def through_softmax(
        self, grad_log_move: FloatArray, grad_log_stop: FloatArray
    ) -> tuple[FloatArray, float]:
        """From derivatives by each log q_ij and log q_i0 to derivatives by each score and by `stop`."""
        totals = grad_log_stop + reduce_runs(np.add, grad_log_move, self.pairs.starts, 0.0)
        grad_score = np.repeat(-totals, np.diff(self.pairs.starts))
        grad_score *= self.moves
        grad_score += grad_log_move
        return grad_score, float(np.sum(grad_log_stop - self.stops * totals))
