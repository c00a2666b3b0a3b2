"""One row of P and its derivatives by the weights, quickly enough to search with."""

import numpy as np
from propcache.api import cached_property
from scipy.linalg import lapack

from corewalk.core.arrays import FloatArray
from corewalk.core.walk import roots
from corewalk.core.walk.log_rewards import log_reach_gradient
from corewalk.core.walk.rewards import safe_factors
from corewalk.core.walk.transitions import Walk

# An LU solve and the plain gradient lose as many digits as the expected length of a walk has.
_LONGEST_SAFE_WALK = 1e5
_LEAST_SAFE_PROBABILITY = 1e-200


class Reach:
    """Where walks from one mention stop. On a nearly closed loop it uses the slow, exact methods."""

    def __init__(self, walk: Walk, mention: int) -> None:
        self.walk, self.mention = walk, mention
        self._factors = None if walk.is_ordered else safe_factors(-walk.matrix.toarray(), _LONGEST_SAFE_WALK)

    @cached_property
    def visits(self) -> FloatArray:
        if self._factors is None:
            return roots.visits(self.walk, self.mention)
        return np.maximum(lapack.dgetrs(*self._factors, self._unit(self.mention))[0], 0)

    @cached_property
    def distribution(self) -> FloatArray:
        return self.visits * self.walk.stops

    def log_gradient(self, root: int) -> tuple[float, FloatArray]:
        """log P[mention, root], and its derivatives by each feature weight and, last, by `stop`.

        The derivative by log q_kj is how often a walk that ends at the root moves from k to j.
        """
        walk, pairs = self.walk, self.walk.pairs
        probability, at_root = self.distribution[root], self._unit(root)
        if probability < _LEAST_SAFE_PROBABILITY or (walk.graph == "full" and self._factors is None):
            value, grad_score, grad_stop = log_reach_gradient(walk, self.mention, root)
        else:
            if self._factors is None:
                onward = roots.absorb(walk, at_root[:, None])[:, 0]
            else:
                onward = lapack.dgetrs(*self._factors, at_root * walk.stops, trans=1)[0]
            moves = (self.visits / probability)[pairs.sources] * walk.moves * onward[pairs.targets]
            value, (grad_score, grad_stop) = float(np.log(probability)), walk.through_softmax(moves, at_root)
        return value, np.append(pairs.gradient(grad_score), grad_stop)

    def _unit(self, mention: int) -> FloatArray:
        return (np.arange(self.walk.size) == mention).astype(float)
