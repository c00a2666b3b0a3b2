"""The true and the local objective along one step's direction. They differ past α* (December, eq. 10)."""

from dataclasses import dataclass

import numpy as np

from corewalk.regions.history import History

_POINTS = 37
# A boundary this many steps' lengths ahead would leave the step itself too small to see.
_FAR = 8


@dataclass(frozen=True)
class Profile:
    """Values along w + αd, where the step began at w: `true` is L, and `local` keeps w's best antecedents.

    `taken` is the α at which the step ended. `cause` is what switches at `alpha_star`.
    """

    step: int
    alphas: list[float]
    true: list[float]
    local: list[float]
    alpha_star: float
    taken: float
    reached: float
    cause: str

    @classmethod
    def of(cls, history: History, step: int) -> "Profile | None":
        """The profile of the step that led to this trace entry. None if it has no direction or no weights."""
        before, after = history.trace[max(step - 1, 0)], history.trace[step]
        if step == 0 or before.weights is None or after.weights is None:
            return None
        landscape, partition, start = history.landscape, history.landscape.partition, before.weights
        move, direction = after.weights - start, after.direction
        if direction is None:
            # For a jump or a quasi-Newton step, use the move. If it did not move, use the next step's move.
            ahead = history.weights(min(step + 1, len(history.trace) - 1))
            direction = move if move.any() else ahead - start
        if not direction.any():
            return None
        winners, taken = history.winners(step - 1), float(move @ direction / (direction @ direction))
        alpha_star, beyond = partition.next_region(start, direction, winners)
        if alpha_star * partition.reach(direction) <= 1e-9 * partition.reach(start):
            alpha_star = 0.0
        end = max(1.6 * taken, 3 * alpha_star if alpha_star <= _FAR * taken else 0)
        end = end or 0.2 * (partition.reach(start) or 1) / partition.reach(direction)
        marked = [alpha for alpha in (alpha_star, 2 * alpha_star, taken) if alpha < end]
        alphas = np.union1d(np.linspace(0, end, _POINTS), marked)

        scores, rates = partition.rows.times(start), partition.rows.times(direction)
        true, local = [], []
        for alpha in alphas:
            weights, moved = start + alpha * direction, scores + alpha * rates
            local.append(landscape.local_value(weights, moved[winners])[0])
            best = None if alpha <= alpha_star else np.maximum.reduceat(moved, partition.starts[:-1])
            true.append(local[-1] if best is None else landscape.local_value(weights, best)[0])
        first = np.flatnonzero(beyond != winners)[:1]
        one_switch = winners.copy()
        one_switch[first] = beyond[first]
        cause = "".join(map(history.phrase, landscape.switches(winners, one_switch)))
        return cls(step, alphas.tolist(), true, local, alpha_star, taken, float(after.objective), cause)
