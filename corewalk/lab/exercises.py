"""The lab's exercises: for each, the function's arguments in a random problem, and the right answer.

The answers come from `core/reference.py`, to which the tests hold the real models.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from propcache.api import cached_property

from corewalk.core import reference
from corewalk.core.arrays import FloatArray, IntArray


class Problem:
    """A random document of `size` mentions with `count` features.

    Features are small whole numbers and weights are halves. So a case can be worked by hand, and ties are
    exact and frequent. With `has_rounding`, the direction is off in its last digits, as a computed one is.
    """

    def __init__(self, size: int, count: int, random: np.random.Generator, has_rounding: bool) -> None:
        self._random = random
        is_earlier = np.tri(size, k=-1, dtype=bool)[:, :, None]
        self.f: FloatArray = np.where(is_earlier, random.integers(0, 3, (size, size, count)), 0.0)
        self.w: FloatArray = random.integers(-4, 5, count) / 2
        self.d: FloatArray = random.choice([-2.0, -1.0, -0.5, 0.5, 1.0, 2.0], count)
        if has_rounding:
            self.d *= 1 + 1e-15 * random.integers(-3, 4, count)
        self.stop = int(random.integers(-2, 3)) / 2
        drawn = random.integers(0, random.integers(1, 4), size).tolist()
        self.labels: IntArray = np.array([list(dict.fromkeys(drawn)).index(label) for label in drawn])
        self.s = reference.scores(self.f, self.w) + 0.0

    @cached_property
    def Q(self) -> FloatArray:
        """Each row, with its stop, is in tenths."""
        rows = np.zeros((len(self.labels), len(self.labels)))
        for i in range(1, len(rows)):
            rows[i, :i] = self._random.multinomial(9, np.full(i + 1, 1 / (i + 1)))[:i] / 10
        return rows

    @property
    def q0(self) -> FloatArray:
        return (1 - self.Q.sum(axis=1)).round(1)

    @property
    def P(self) -> FloatArray:
        return reference.root_probabilities_backward(self.Q, self.q0).round(12)

    @cached_property
    def rho(self) -> FloatArray:
        shares = np.zeros(len(self.labels))
        for label in set(self.labels.tolist()):
            count = np.count_nonzero(self.labels == label)
            shares[self.labels == label] = self._random.multinomial(10, np.full(count, 1 / count)) / 10
        return shares

    @cached_property
    def best(self) -> list[dict[int, int]]:
        """Ties go either way, as they do in a run that has arrived on a boundary."""
        return reference.best_antecedents(self.s + self._random.random(self.s.shape) / 10, self.labels)


@dataclass(frozen=True)
class Exercise:
    """`arguments` are attributes of a `Problem`. `results` names what the function returns.

    An exercise with a `rounding_hint` is also tried on directions that have rounding error.
    """

    arguments: Sequence[str]
    results: Sequence[str]
    answer: Callable[..., Any]
    hint: str
    rounding_hint: str = ""


EXERCISES = {
    "transitions": Exercise(
        ("f", "w", "stop"),
        ("Q", "q0"),
        lambda f, w, stop: reference.transitions(reference.scores(f, w), stop, "backward"),
        "Mention i chooses among the mentions j < i and stopping, so a row of Q and its q0 add up to 1.",
    ),
    "root_probabilities": Exercise(
        ("Q", "q0"),
        ("P",),
        reference.root_probabilities_backward,
        "A walk from i stops at once, or moves to some k and goes on as a walk from k.",
    ),
    "reward": Exercise(
        ("P", "rho", "labels"),
        ("reward",),
        lambda P, rho, labels: float(reference.rewards(P, rho, labels).sum()),
        "A walk from i that stops at j earns rho[j] if j is in i's cluster, and otherwise nothing.",
    ),
    "best_antecedents": Exercise(
        ("s", "labels"),
        ("best",),
        reference.best_antecedents,
        "Mention i has a winner in every cluster with a member before i. A tie goes to the earliest.",
    ),
    "log_likelihood": Exercise(
        ("s", "labels"),
        ("L",),
        reference.log_likelihood,
        "Z has a term for the winner of each earlier cluster, and a 1 for starting a new cluster.",
    ),
    "gradient": Exercise(
        ("f", "w", "labels"),
        ("gradient",),
        reference.log_likelihood_gradient,
        "Each mention adds the features of its gold choice, less the features that it expects.",
    ),
    "alpha_star": Exercise(
        ("f", "w", "d", "labels", "best"),
        ("α*",),
        reference.alpha_star,
        "Only a candidate that gains on its own cluster's winner can overtake it. Take the winners from "
        "`best`, since scores can tie.",
        "Here d·Δf is 0 but for rounding. Count a gain only if it is above 1e-9.",
    ),
}
