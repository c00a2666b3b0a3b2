"""A lesson's story as a state diagram, with walkers on it."""

from dataclasses import replace

from corewalk.app.lessons.controls import Counter
from corewalk.app.lessons.lesson import Picture
from corewalk.app.lessons.pictures import coloured_text
from corewalk.app.snapshots.explore import ExploreSnapshot
from corewalk.app.views.walkers import walkers_data
from corewalk.figures.states.diagram import StateDiagram
from corewalk.figures.typesetting import USUAL_ROOM
from corewalk.models import Resolution
from corewalk.models.chains import ClusterGraphs

MOST_WALKERS = 20_000
RELEASE = Counter(
    "walkers",
    MOST_WALKERS,
    {"Release 1": 1, "Release 10": 10, "Release 1,000": 1000, "Clear": -MOST_WALKERS},
    "Each walker chooses its moves at random, with the probabilities on the arrows.",
)


def walkers_picture(resolution: Resolution, start: int, count: int, reading: str, gold: bool) -> Picture:
    """Every mention is a state. The states hide where walks end, as that would give the answer away."""
    graphs = ClusterGraphs(resolution, gold)
    chain, root = graphs.chain_of_all(folded=False), int(graphs.roots[start])
    diagram = StateDiagram(graphs, chain, root, start, USUAL_ROOM, shows_reach=False)
    return Picture(
        coloured_text(resolution, start),
        lambda room: replace(diagram, room=room).planned().spec(with_routes=True),
        reading,
        ExploreSnapshot(
            resolution.document,
            resolution.model,
            start,
            picture="States",
            clusters="gold" if gold else "predicted",
        ),
        walkers_data(diagram, count),
    )
