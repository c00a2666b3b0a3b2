"""Playing the game: seeded walkers that follow Q until they stop (Rennie, August 2004, §3)."""

from dataclasses import dataclass

import numpy as np

from corewalk.core.arrays import IntArray
from corewalk.core.exceptions import CorewalkError
from corewalk.core.walk.transitions import Walk

MOST_TRACED = 1000
_MOST_MOVES = 3000
_SEED = 2


@dataclass(frozen=True)
class Crowd:
    """Where each walker stopped and after how many moves, and the paths of the last `MOST_TRACED` walkers."""

    ends: IntArray
    moves: IntArray
    paths: list[list[int]]


def release(walk: Walk, start: int, count: int) -> Crowd:
    """Walk `count` times from a mention. A larger count begins with the same walkers."""
    places, moves = np.full(count, start), np.zeros(count, dtype=np.int64)
    untraced = max(0, count - MOST_TRACED)
    paths = [[start] for _ in range(count - untraced)]
    walking = np.arange(count)
    for turn in range(_MOST_MOVES):
        if not len(walking):
            return Crowd(places, moves, paths)
        draws, here = np.random.default_rng([_SEED, turn]).random(len(walking)), places[walking]
        targets = np.empty_like(here)
        for mention in np.unique(here).tolist():
            own = slice(*walk.pairs.starts[mention : mention + 2])
            drawn = np.searchsorted(np.cumsum(walk.moves[own]), draws[here == mention], side="right")
            # A draw past the row's last threshold falls in what is left of the row: the stop.
            targets[here == mention] = np.append(walk.pairs.targets[own], -1)[drawn]
        walking, targets = walking[targets >= 0], targets[targets >= 0]
        places[walking], moves[walking] = targets, turn + 1
        for walker in walking[walking >= untraced].tolist():
            paths[walker - untraced].append(int(places[walker]))
    raise CorewalkError(
        f"some walkers were still in a loop after {_MOST_MOVES:,} moves; raise stop to watch them end"
    )
