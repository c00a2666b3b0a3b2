"""The game's score: each walk's chance of stopping at its gold root (August, eqs. 4 and 11)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from corewalk.core import limits
from corewalk.core.arrays import FloatArray
from corewalk.core.walk.objectives import Game, fixed_logits, objective_and_gradient
from corewalk.core.walk.roots import absorb
from corewalk.models.resolution import Resolution


@dataclass(frozen=True)
class GameScore:
    """`reward` is the total expected reward of this many `walks`; each earns at most 1."""

    walks: int
    reward: float
    log_reward: float

    @classmethod
    def of(cls, log_rewards: FloatArray) -> "GameScore":
        return cls(len(log_rewards), float(np.exp(log_rewards).sum()), float(log_rewards.sum()))


def log_rewards(resolution: Resolution, roots: Sequence[int]) -> FloatArray:
    """log P[i, r(y_i)] for each labelled mention, given the root r(y) of each gold cluster."""
    walk, labels = resolution.walk, resolution.document.label_numbers
    game = Game(walk.pairs, labels)
    # A singleton needs no solve in the backward graph, and most clusters are singletons.
    chances = np.where(labels >= 0, walk.stops, 1)
    for members, columns in game.columns(walk.graph == "backward"):
        ends = np.zeros((walk.size, columns.max() + 1))
        ends[np.take(roots, labels[members]), columns] = 1
        chances[members] = absorb(walk, ends)[members, columns]
    if chances.min(initial=1) < 1e-250 and walk.size <= limits.DENSE_MENTIONS:
        return objective_and_gradient(
            walk, game, fixed_logits(game, np.array(roots)), "log-reward"
        ).log_rewards
    with np.errstate(divide="ignore"):
        return np.log(chances)
