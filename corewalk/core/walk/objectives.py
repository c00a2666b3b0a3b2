"""The game's score and its gradient (Rennie, August 2004, eqs. 4, 8 and 11)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from corewalk.core.arrays import FloatArray, IntArray, reduce_runs
from corewalk.core.walk.log_rewards import log_rewards
from corewalk.core.walk.rewards import Game, Rewards, is_long, quick_rewards, singleton_rewards
from corewalk.core.walk.transitions import Walk

Objective = Literal["reward", "log-reward", "antecedent"]


@dataclass(frozen=True)
class Outcome:
    """One document's objective, without the penalty, and its derivatives."""

    value: float
    log_rewards: FloatArray
    grad_score: FloatArray
    grad_stop: float
    grad_logit: FloatArray


def fixed_logits(game: Game, roots: IntArray) -> FloatArray:
    """The logits that put all of ρ on these mentions, one in each cluster."""
    logits = np.full(game.pairs.size, -np.inf)
    logits[roots] = 0
    return logits


def log_root_shares(labels: IntArray, logits: FloatArray) -> FloatArray:
    """log ρ: within each cluster, the softmax of its members' logits (eq. 8). -inf without a label."""
    labelled = labels >= 0
    own, logits = labels[labelled], logits[labelled]
    peaks = np.full(labels.max(initial=0) + 1, -np.inf)
    np.maximum.at(peaks, own, logits)
    shifted = logits - peaks[own]
    result = np.full(len(labels), -np.inf)
    result[labelled] = shifted - np.log(np.bincount(own, np.exp(shifted))[own])
    return result


def objective_and_gradient(walk: Walk, game: Game, logits: FloatArray, objective: Objective) -> Outcome:
    """Σ_i reward_i (eqs. 4 and 8) or Σ_i log reward_i (eq. 11), over the game's walkers."""
    if objective == "antecedent":
        return _antecedent(walk, game)
    logarithmic = objective == "log-reward"
    log_shares = (
        log_root_shares(game.labels, logits) if game.ends is None else np.where(game.ends, 0, -np.inf)
    )
    rewards = (_rewards_by_pieces if is_long(walk) else _rewards)(walk, game, log_shares, logarithmic)
    by_cluster = np.bincount(game.labels + 1, rewards.grad_log_share)[game.labels + 1]
    return Outcome(
        float(np.sum(game.stakes * (rewards.logs if logarithmic else np.exp(rewards.logs)))),
        rewards.logs,
        *walk.through_softmax(rewards.grad_log_move, rewards.grad_log_stop),
        rewards.grad_log_share - np.exp(log_shares) * by_cluster,
    )


def _antecedent(walk: Walk, game: Game) -> Outcome:
    """Mention ranking: Σ_i log Σ_j q_ij over the j of i's own cluster, or log q_i0 where it has none."""
    starts, sources = walk.pairs.starts, walk.pairs.sources
    within = np.where(game.is_within, walk.log_moves, -np.inf)
    peaks = reduce_runs(np.maximum, within, starts, -np.inf)
    has_move = np.isfinite(peaks)
    peaks[~has_move] = 0
    shares = np.exp(within - peaks[sources])
    totals = np.where(has_move, reduce_runs(np.add, shares, starts, 0.0), 1)
    must_stop = (game.stakes > 0) & ~has_move
    logs = np.where(must_stop, walk.log_stops, peaks + np.log(totals))
    gradient = walk.through_softmax(shares * (game.stakes / totals)[sources], must_stop * game.stakes)
    return Outcome(float(game.stakes @ logs), logs, *gradient, np.zeros(walk.size))


def _rewards(walk: Walk, game: Game, log_shares: FloatArray, logarithmic: bool) -> Rewards:
    return quick_rewards(walk, game, log_shares, logarithmic) or log_rewards(
        walk, game, log_shares, logarithmic
    )


def _rewards_by_pieces(walk: Walk, game: Game, log_shares: FloatArray, logarithmic: bool) -> Rewards:
    logs, grad_log_end = singleton_rewards(walk, game, log_shares, logarithmic)
    total = Rewards(logs, np.zeros(len(walk.moves)), grad_log_end, grad_log_end.copy())
    for stretch, piece in game.pieces:
        own = _rewards(stretch.walk(walk), piece, log_shares[stretch.mentions], logarithmic)
        total.logs[stretch.mentions] += own.logs
        total.grad_log_move[stretch.places] += own.grad_log_move
        total.grad_log_stop[stretch.mentions] += own.grad_log_stop
        total.grad_log_share[stretch.mentions] += own.grad_log_share
    return total
