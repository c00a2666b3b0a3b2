"""How the chance of ending at a root changes with each score.

With v the expected visits of the walks and h_i = P[i, root], the softmax of eq. 6 gives

    ∂/∂s(i,j) = v_i q_ij (h_j − h_i)            ∂/∂stop = Σ_i v_i q_i0 ([i = root] − h_i)
"""

import numpy as np

from corewalk.core.arrays import FloatArray
from corewalk.core.walk.roots import absorb
from corewalk.core.walk.solves import solve
from corewalk.core.walk.transitions import Walk


def slopes_of_ending(walk: Walk, starts: FloatArray, root: int) -> tuple[FloatArray, float]:
    """The derivatives of Σ_i starts_i P[i, root], by each pair's score and by `stop`."""
    is_root = np.arange(walk.size) == root
    ending = absorb(walk, is_root[:, None])[:, 0]
    visits = solve(walk, starts[:, None], transposed=True)[:, 0]
    sources, targets = walk.pairs.sources, walk.pairs.targets
    grad_score = visits[sources] * walk.moves * (ending[targets] - ending[sources])
    return grad_score, float(visits * walk.stops @ (is_root - ending))
