"""Each mention's expected reward, reward_i = Σ_j ρ_j P[i,j] over its cluster, and its gradient.

The quick route solves V = (I − Q)⁻¹ diag(q₀) B with a column for each cluster, and the adjoint
Λ = (I − Q)⁻ᵀ G. If it would lose digits it returns None, and `log_rewards` takes over.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from propcache.api import cached_property
from scipy.linalg import blas, lapack

from corewalk.core import limits
from corewalk.core.arrays import BoolArray, FloatArray, IntArray
from corewalk.core.pairs import PairFeatures
from corewalk.core.walk.solves import solve, solve_triangle
from corewalk.core.walk.stretches import Stretch, leading_to
from corewalk.core.walk.transitions import Walk

Solver = Callable[[FloatArray, bool], FloatArray]

# Below this, 1 / reward and its products come near overflow.
_SMALLEST_REWARD = 1e-250
# An LU solve loses about as many digits as a walk's expected length has.
_LONGEST_SAFE_WALK = 1e6
# Numbers held at once for each of V, G and Λ in a long document.
_CELLS = 4_000_000
# Clusters are solved in groups by the number of mentions that they span: up to 256, up to 4 × 256, and so on.
_SHORTEST_SPAN, _SPAN_RATIO = 256, 4


@dataclass(frozen=True, eq=False)
class Game:
    """A document's candidate pairs and gold clusters; the label -1 leaves a mention out.

    Where only some labels are to be learned, `walkers` says how many walkers each mention sends out. Each
    earns 1 for stopping at any of the `ends` in its cluster, and the root shares ρ play no part.
    """

    pairs: PairFeatures
    labels: IntArray
    walkers: FloatArray | None = None
    ends: BoolArray | None = None

    @cached_property
    def labelled(self) -> IntArray:
        return np.flatnonzero(self.labels >= 0)

    @cached_property
    def stakes(self) -> FloatArray:
        """How many times each mention's term counts in the objective."""
        return np.where(self.labels >= 0, 1.0 if self.walkers is None else self.walkers, 0.0)

    @cached_property
    def is_within(self) -> BoolArray:
        """For each pair, whether it is a walker's move within its own cluster."""
        sources = self.pairs.sources
        return (self.stakes[sources] > 0) & (self.labels[sources] == self.labels[self.pairs.targets])

    @cached_property
    def sizes(self) -> IntArray:
        """The size of each mention's cluster, or 0 for an unlabelled mention."""
        counts = np.bincount(self.labels + 1)
        return np.where(self.labels >= 0, counts[self.labels + 1], 0)

    @cached_property
    def firsts(self) -> IntArray:
        """The first mention of each cluster, in the graph's order."""
        ordered = self.pairs.in_order[self.labels[self.pairs.in_order] >= 0]
        return ordered[np.unique(self.labels[ordered], return_index=True)[1]]

    @cached_property
    def cells(self) -> IntArray:
        """Each pair's place in a flattened (mentions, mentions) matrix, whose mentions are in order."""
        ranks = self.pairs.ranks
        return ranks[self.pairs.sources].astype(np.intp) * self.pairs.size + ranks[self.pairs.targets]

    @cached_property
    def pieces(self) -> list[tuple[Stretch, "Game"]]:
        """An ordered game's clusters of several mentions, in groups that each lie in one stretch of text.

        A mention bears on a cluster's rewards only if a walk between two members can pass through it. So
        a long document does not pay for every cluster at every mention.
        """
        members = np.flatnonzero(self.sizes > 1)
        labels = self.labels[members]
        begins, ends = np.full(self.labels.max() + 1, self.pairs.size), np.zeros(self.labels.max() + 1, int)
        np.minimum.at(begins, labels, members)
        np.maximum.at(ends, labels, members)
        spans = np.maximum((ends - begins)[labels] / _SHORTEST_SPAN, 1)
        widths = _SHORTEST_SPAN * _SPAN_RATIO ** np.ceil(np.log(spans) / np.log(_SPAN_RATIO)).astype(int)
        groups = widths * self.pairs.size + begins[labels] // widths
        grouped, pieces = [members[groups == group] for group in np.unique(groups)], []
        for own, passed in zip(grouped, leading_to(self.pairs, grouped), strict=True):
            stretch = Stretch.of(self.pairs, passed)
            own_labels = np.where(np.isin(stretch.mentions, own), self.labels[stretch.mentions], -1)
            pieces.append((stretch, Game(stretch.pairs, own_labels, self.stakes[stretch.mentions])))
        return pieces

    def columns(self, backward: bool) -> list[tuple[IntArray, IntArray]]:
        """The mentions whose reward needs a solve, and their clusters' columns, a batch at a time."""
        return self._backward_columns if backward else self._full_columns

    @cached_property
    def _backward_columns(self) -> list[tuple[IntArray, IntArray]]:
        # A walk never comes back in the backward graph, so a singleton's reward is just its q_i0.
        return self._batches(np.flatnonzero(self.sizes > 1))

    @cached_property
    def _full_columns(self) -> list[tuple[IntArray, IntArray]]:
        return self._batches(self.labelled)

    def _batches(self, members: IntArray) -> list[tuple[IntArray, IntArray]]:
        columns = np.unique(self.labels[members], return_inverse=True)[1]
        batch, column = np.divmod(columns, _CELLS // max(1, self.pairs.size))
        return [(members[batch == number], column[batch == number]) for number in np.unique(batch)]


@dataclass(frozen=True)
class Rewards:
    """log reward_i (0 for a mention left out), and the objective's derivatives by each logarithm."""

    logs: FloatArray
    grad_log_move: FloatArray
    grad_log_stop: FloatArray
    grad_log_share: FloatArray


def is_long(walk: Walk) -> bool:
    """Whether Q is too large to hold densely."""
    return walk.is_ordered and walk.size > limits.DENSE_MENTIONS


def singleton_rewards(
    walk: Walk, game: Game, log_shares: FloatArray, logarithmic: bool
) -> tuple[FloatArray, FloatArray]:
    """In an ordered graph, each singleton's log reward and the derivative by it; 0 for other mentions."""
    alone = (game.sizes == 1) & (game.stakes > 0)
    logs, grad_log_end = np.zeros(walk.size), np.zeros(walk.size)
    logs[alone] = walk.log_stops[alone] + log_shares[alone]
    grad_log_end[alone] = game.stakes[alone] * (1 if logarithmic else np.exp(logs[alone]))
    return logs, grad_log_end


def quick_rewards(walk: Walk, game: Game, log_shares: FloatArray, logarithmic: bool) -> Rewards | None:
    """The rewards for root shares ρ, with derivatives of Σ log reward_i or Σ reward_i; None if unsafe."""
    solver = _solver(walk, game)
    if solver is None:
        return None
    backward = walk.is_ordered
    ends = walk.stops * np.exp(log_shares)
    logs, grad_log_end = np.zeros(walk.size), np.zeros(walk.size)
    if backward:
        logs, grad_log_end = singleton_rewards(walk, game, log_shares, logarithmic)

    grad_move = None
    for members, columns in game.columns(backward):
        right = np.zeros((walk.size, columns.max() + 1))
        right[members, columns] = ends[members]
        values = solver(right, False)
        stakes = game.stakes[members]
        rewards = np.where(stakes > 0, values[members, columns], 1)
        if rewards.min() < _SMALLEST_REWARD and logarithmic:
            return None
        with np.errstate(divide="ignore"):
            logs[members] = np.log(rewards)
        right[members, columns] = stakes / rewards if logarithmic else stakes
        adjoint = solver(right, True)
        grad_log_end[members] = adjoint[members, columns] * ends[members]
        products = _pair_products(game, adjoint, values, not is_long(walk))
        grad_move = products if grad_move is None else grad_move + products
    grad_log_move = (
        np.zeros(len(walk.moves)) if grad_move is None else np.multiply(grad_move, walk.moves, grad_move)
    )
    return Rewards(logs, grad_log_move, grad_log_end, grad_log_end)


def _solver(walk: Walk, game: Game) -> Solver | None:
    if is_long(walk):
        return partial(solve, walk)
    system = np.zeros((walk.size, walk.size))
    system.ravel()[game.cells] = -walk.moves
    if walk.graph == "backward":
        return partial(solve_triangle, system)
    if walk.is_ordered:
        order, ranks = walk.pairs.in_order, walk.pairs.ranks
        return lambda right, transposed: solve_triangle(system, right[order], transposed)[ranks]

    factors = safe_factors(system, _LONGEST_SAFE_WALK)
    if factors is None:
        return None
    return lambda right, transposed: lapack.dgetrs(*factors, right, trans=int(not transposed))[0]


def safe_factors(negated_moves: FloatArray, longest_walk: float) -> tuple[FloatArray, IntArray] | None:
    """The LU factors of (I − Q)ᵀ, which overwrite −Q. None if solving with them would lose many digits."""
    np.fill_diagonal(negated_moves, 1)
    # The transpose is diagonally dominant by columns, so no rows swap and only the pivots subtract.
    factors, pivots, singular = lapack.dgetrf(negated_moves.T, overwrite_a=True)
    if singular:
        return None
    lengths = lapack.dgetrs(factors, pivots, np.ones((len(factors), 1)), trans=1)[0]
    return (factors, pivots) if np.all((lengths > 0.5) & (lengths < longest_walk)) else None


def _pair_products(game: Game, adjoint: FloatArray, values: FloatArray, dense: bool) -> FloatArray:
    """∂/∂q_ij = Λ[i]·V[j] for each pair."""
    pairs = game.pairs
    if dense:
        if pairs.order is not None:
            adjoint, values = adjoint[pairs.order], values[pairs.order]
        return blas.dgemm(1.0, values.T, adjoint.T, trans_a=1).T.ravel().take(game.cells)
    products = np.empty(len(pairs.targets))
    for block in pairs.blocks:
        reached = values[np.concatenate([block.earlier, block.mentions])]
        products[block.pairs] = (adjoint[block.mentions] @ reached.T).take(block.cells)
    return products
