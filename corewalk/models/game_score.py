"""The game's score: each walk's chance of stopping at its gold root (August, eqs. 4 and 11)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from corewalk.core import limits
from corewalk.core.arrays import FloatArray
from corewalk.core.exceptions import CorewalkError
from corewalk.core.pairs import Graph
from corewalk.core.walk.objectives import Game, objective_and_gradient
from corewalk.core.walk.roots import absorb
from corewalk.core.walk.transitions import Walk
from corewalk.features.candidates import gold_in_order
from corewalk.text.document import Document

if TYPE_CHECKING:
    from corewalk.models.resolution import Resolution

# A cluster's root counts as settled from this share on, which is shown as 1.00.
ALL_OF_IT = 0.995


@dataclass(frozen=True)
class GameScore:
    """`reward` is the total expected reward of this many `walks`; each earns at most 1."""

    walks: int
    reward: float
    log_reward: float

    @classmethod
    def of(cls, log_rewards: FloatArray) -> "GameScore":
        return cls(len(log_rewards), float(np.exp(log_rewards).sum()), float(log_rewards.sum()))


def gold_roots(document: Document, graph: Graph, chosen: Iterable[int] = ()) -> list[int]:
    """Each mention's rewarded root, or -1: its gold cluster's member among `chosen`, else its first."""
    return document.gold_roots([*(members[0] for members in gold_in_order(document, graph)), *chosen])


def shares_of_roots(
    document: Document,
    roots: Sequence[int] = (),
    others: Sequence[float] | None = None,
    graph: Graph = "backward",
) -> FloatArray:
    """Each mention's ρ. It is 1 for `roots`. Other clusters use `others`, or put 1 on their first mention."""
    labels = document.label_numbers
    fixed = (np.array(gold_roots(document, graph, roots)) == np.arange(len(labels))).astype(float)
    return fixed if others is None else np.where(np.isin(labels, labels[list(roots)]), fixed, others)


def leading_roots(document: Document, graph: Graph, shares: FloatArray) -> list[int]:
    """Each gold cluster's member with the largest ρ, unless that member is the cluster's first."""
    largest = ((members[0], members[shares[members].argmax()]) for members in gold_in_order(document, graph))
    return [root for first, root in largest if root != first]


def check_shares(document: Document, shares: Sequence[float]) -> None:
    """Refuse root shares, from a file or a link, that do not fit this document."""
    fits = len(shares) == len(document.mentions) and all(0 <= share <= 1 for share in shares)
    if not fits or any(abs(np.take(shares, members).sum() - 1) > 1e-6 for members in document.gold_groups):
        raise CorewalkError(
            f"{document.name}: the root shares do not sum to 1 in each gold cluster; save them again"
        )


def log_rewards(resolution: "Resolution", shares: FloatArray) -> FloatArray:
    """log Σ_j ρ_j P[i,j] over the gold cluster of each labelled mention i (eq. 8), given ρ."""
    walk, labels = resolution.walk, resolution.document.label_numbers
    game = Game(walk.pairs, labels)
    chances = _chances(walk, game, shares)
    with np.errstate(divide="ignore"):
        logits, logs = np.log(shares), np.log(chances)
    is_tiny = chances < 1e-250
    if is_tiny.any() and walk.size <= limits.DENSE_MENTIONS:
        # The solve in logarithms is slow, and has nothing to add where no walk at all leads to the root.
        even = Walk.from_scores(walk.pairs, np.zeros(len(walk.moves)), 0, walk.graph)
        if _chances(even, game, shares)[is_tiny].any():
            return objective_and_gradient(walk, game, logits, "log-reward").log_rewards
    return logs


def _chances(walk: Walk, game: Game, shares: FloatArray) -> FloatArray:
    # A singleton needs no solve in an ordered graph, and most clusters are singletons.
    chances = np.where(game.labels >= 0, walk.stops, 1)
    for members, columns in game.columns(walk.is_ordered):
        ends = np.zeros((walk.size, columns.max() + 1))
        ends[members, columns] = shares[members]
        chances[members] = absorb(walk, ends)[members, columns]
    return chances
