"""From scores to the walker's moves (Rennie, August 2004, eqs. 5 and 6)."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from propcache.api import cached_property
from scipy import sparse

from corewalk.core.arrays import FloatArray, IntArray, reduce_runs, runs_of
from corewalk.core.pairs import Graph, PairFeatures

# Scores within this of zero need no shift before exp, which saves three passes over the pairs.
_MILD = 200


@dataclass(frozen=True, eq=False)
class Walk:
    """The transition probabilities of one document.

    With Z_i = exp(stop) + Σ_j exp s(i,j), `moves` holds q_ij = exp s(i,j) / Z_i for each pair
    and `stops` holds q_i0 = exp(stop) / Z_i for each mention.

    `fixed` has the rows that a correction replaced. It maps a mention to the mention that it moves to for
    certain, or to itself if it stops for certain.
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
    fixed: Mapping[int, int] = field(default_factory=dict)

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

    def with_fixed_rows(self, fixed: Mapping[int, int]) -> "Walk":
        """With these rows of Q replaced. Each move must be among the pairs: see `PairFeatures.including`."""
        if not fixed:
            return self
        mentions, moves, stops = np.array(list(fixed)), self.moves.copy(), self.stops.copy()
        moves[runs_of(self.pairs.starts, mentions)[0]] = 0
        for mention, target in fixed.items():
            stops[mention] = target == mention
            if target != mention:
                moves[self.pairs.find(mention, target)] = 1
        return replace(self, moves=moves, stops=stops, fixed=fixed)

    @property
    def size(self) -> int:
        return self.pairs.size

    @property
    def is_ordered(self) -> bool:
        """Whether every move goes to a mention that is earlier in some order, so that eq. 9 holds."""
        return self.graph != "full"

    @property
    def is_one_block(self) -> bool:
        """Whether it is ordered, and so short that Q is solved as one dense triangle."""
        return self.is_ordered and len(self.pairs.blocks) == 1

    @cached_property
    def log_moves(self) -> FloatArray:
        logs = self.scores - self.peaks[self.pairs.sources] - self.log_totals[self.pairs.sources]
        places = runs_of(self.pairs.starts, self._fixed_mentions)[0]
        logs[places] = np.where(self.moves[places], 0, -np.inf)
        return logs

    @cached_property
    def log_stops(self) -> FloatArray:
        logs = self.stop - self.peaks - self.log_totals
        logs[self._fixed_mentions] = np.where(self.stops[self._fixed_mentions], 0, -np.inf)
        return logs

    @property
    def _fixed_mentions(self) -> IntArray:
        return np.array(list(self.fixed), dtype=int)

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
