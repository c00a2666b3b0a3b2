"""Playing the game: seeded walkers that follow Q until they stop (August, §3)."""

from dataclasses import dataclass, replace

import numpy as np

from corewalk.core.arrays import IntArray
from corewalk.lessons.controls import Counter
from corewalk.lessons.lesson import Picture
from corewalk.lessons.pictures import coloured_text, ladder_of, whole_graph, whole_scene
from corewalk.models import Resolution
from corewalk.snapshots.explore import ExploreSnapshot
from corewalk.views.walkers import MOST_IN_FLIGHT, walkers_data

MOST_WALKERS = 20_000
RELEASE = Counter(
    "walkers",
    MOST_WALKERS,
    {"Release 1": 1, "Release 10": 10, "Release 1,000": 1000, "Clear": -MOST_WALKERS},
    "Each walker draws its moves by the probabilities on the arrows.",
)
_SEED = 2


@dataclass(frozen=True)
class Crowd:
    """Where each walker stopped and after how many moves, and the mentions that the latest ones visited."""

    ends: IntArray
    moves: IntArray
    paths: list[list[int]]


def release(resolution: Resolution, start: int, count: int) -> Crowd:
    """Walk `count` times from a mention. A larger count begins with the same walkers."""
    thresholds = np.cumsum(resolution.transitions, axis=1)
    places, moves = np.full(count, start), np.zeros(count, dtype=np.int64)
    untraced = max(0, count - MOST_IN_FLIGHT)
    paths = [[start] for _ in range(count - untraced)]
    walking, turn = np.arange(count), 0
    while len(walking):
        draws = np.random.default_rng([_SEED, turn]).random(len(walking))
        # A draw past a row's last threshold falls in what is left of the row: the stop.
        targets = (draws[:, None] >= thresholds[places[walking]]).sum(axis=1)
        going = targets < len(thresholds)
        walking, turn = walking[going], turn + 1
        places[walking], moves[walking] = targets[going], turn
        for walker in walking[walking >= untraced].tolist():
            paths[walker - untraced].append(int(places[walker]))
    return Crowd(places, moves, paths)


def walkers_picture(resolution: Resolution, start: int, count: int, reading: str, gold: bool) -> Picture:
    """The graph with walkers on it, and their tally beside the exact row of P."""
    scene, crowd = whole_scene(resolution, start, gold), release(resolution, start, count)
    opens = ExploreSnapshot(resolution.document, resolution.model, start)
    return Picture(
        coloured_text(resolution, start),
        whole_graph(resolution, replace(scene, shows_reach=False)),
        reading,
        replace(opens, picture="Cluster", clusters="gold") if gold else opens,
        walkers_data(
            resolution.document,
            ladder_of(scene),
            crowd.ends,
            crowd.paths,
            resolution.root_distribution(start),
        ),
    )
