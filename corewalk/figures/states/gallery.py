"""All clusters at once: a small state diagram for each, the largest first."""

from collections.abc import Hashable, Sequence

import numpy as np
import plotly.graph_objects as go

from corewalk.core.arrays import FloatArray
from corewalk.core.walk.roots import absorb
from corewalk.display.words import counted
from corewalk.figures import style
from corewalk.figures.states.arrows import routes
from corewalk.figures.states.diagram import SMALLEST_TYPE
from corewalk.figures.states.drawing import FAINT, Arrow, Drawing
from corewalk.figures.states.ring import Area, Ring
from corewalk.figures.style import Spec, plain
from corewalk.figures.typesetting import USUAL_ROOM, Room, cut_to, text_width
from corewalk.models import Resolution
from corewalk.models.chains import ELSEWHERE, STOP, Chain, ClusterGraphs
from corewalk.models.game_score import ALL_OF_IT, check_shares, leading_roots, shares_of_roots
from corewalk.models.states import states_of
from corewalk.text.document import require_mention

# A longer list is shown this many at a time.
PAGE = 48
_STATES = 4
_KEY = "★ root · ◎ stop · ◌ elsewhere"
_CELL_WIDTH, _CELL_HEIGHT = 172, 172
_HEADING, _CELL_HEADING = 30, 42


def cluster_gallery(
    resolution: Resolution,
    mention: int | None = None,
    *,
    gold: bool = False,
    roots: Sequence[int] = (),
    shares: Sequence[float] | None = None,
) -> go.Figure:
    """A small state diagram for each cluster, with the reward that its walks earn. Singletons are counted.

    Args:
        resolution: the resolved document.
        mention: highlight this mention's cluster. At most 48 clusters are drawn: the page of 48 that has
            this cluster, or by default the largest.
        gold: draw the gold clusters instead of the predicted clusters.
        roots: the mentions to use as roots of their gold clusters.
        shares: each mention's ρ, as `Fit.root_shares` returns it, for the gold clusters that have no mention
            in `roots`. By default, their first mentions are the roots.
    """
    document = resolution.document
    mention = None if mention is None else require_mention(document, mention)
    graphs, rho = ClusterGraphs(resolution, gold, roots), None
    if gold and shares is not None:
        check_shares(document, shares)
        rho = shares_of_roots(document, graphs.chosen_roots, shares, resolution.model.graph)
        graphs = ClusterGraphs(resolution, gold, leading_roots(document, resolution.model.graph, rho))
    return style.sized_figure(gallery_spec(graphs, mention, rho, USUAL_ROOM))


def gallery_spec(graphs: ClusterGraphs, mention: int | None, shares: FloatArray | None, room: Room) -> Spec:
    """As tall as it needs to be. A click gives a `mention`, and the `picture` to show it in.

    A cluster's reward is counted at its ★, unless `shares` spreads it over the members (eq. 8).
    """
    linked = [root for root in graphs.largest_first if graphs.sizes[root] > 1]
    own = None if mention is None else int(graphs.roots[mention])
    begin = linked.index(own) // PAGE * PAGE if own in linked else 0
    shown, columns = linked[begin : begin + PAGE], max(1, room.width // _CELL_WIDTH)
    # With few clusters, use fewer and larger cells.
    columns = min(columns, max(2, -(-len(shown) // max(1, room.height // _CELL_HEIGHT))))
    width, rows = room.width // columns, -(-len(shown) // columns)
    height = int(np.clip((room.height - _HEADING) // max(rows, 1), _CELL_HEIGHT, 1.1 * width))
    drawing = Drawing(SMALLEST_TYPE, thickest=4)
    document, reach = graphs.resolution.document, graphs.reach(shown) if shown else np.zeros((0, 0))
    colours = style.cluster_colours(document, graphs.roots.tolist())
    earned = reach
    if shares is not None and shown:
        earned = absorb(graphs.resolution.walk, shares[:, None] * (graphs.roots[:, None] == np.array(shown)))
    for place, root in enumerate(shown):
        left, top = place % columns * width, _HEADING + place // columns * height
        cell, members = Area(left + 3, top + 3, left + width - 3, top + height - 3), graphs.members(root)
        chain = graphs.chain(states_of(document, members, root, most=_STATES), reach[:, place])
        drawing.frame(cell, *((style.SELECTED, 2.5) if root == own else (style.GRID, 1)))
        reward = f"reward {earned[members, place].sum():.2f} of {len(members):,}"
        star = "★" if shares is None or shares[root] >= ALL_OF_IT else f"★ ρ {shares[root]:.2f}"
        _draw_cell(drawing, cell, chain, graphs.name(root), reward, star, colours[root])
        click = {"mention": mention if root == own else root, "picture": "States"}
        hover = f"{plain(graphs.name(root), 60)}<br>Click to enlarge it"
        drawing.target(left + width / 2, top + height / 2, min(width, height), hover, click)

    alone = len(graphs.largest_first) - len(linked)
    noun = "gold cluster" if graphs.gold else "cluster"
    title = f"{counted(len(linked), noun)} and {counted(alone, 'singleton')}"
    drawing.words(4, _HEADING / 2, [cut_to(title, room.width, 17)], 17, "right")
    if shown and text_width(title, 17) + text_width(_KEY, SMALLEST_TYPE) + 50 < room.width:
        drawing.words(room.width - 4, _HEADING / 2, [_KEY], at="left")
    bottom = _HEADING + rows * height
    if len(linked) > PAGE:
        following = begin + PAGE if begin + PAGE < len(linked) else 0
        which = "next" if following else "first"
        words = f"{begin + 1} to {begin + len(shown)} are shown. <b>Show the {which} ones</b>"
        drawing.words(room.width / 2, bottom + 20, [words])
        for x in range(-120, 121, 40):
            drawing.target(
                room.width / 2 + x, bottom + 20, 40, "More clusters", {"mention": linked[following]}
            )
        bottom += 40
    return drawing.spec(Room(room.width, max(bottom, room.height)), title=title, scrolls=True)


def _draw_cell(
    drawing: Drawing, cell: Area, chain: Chain, name: str, reward: str, star: str, colour: str
) -> None:
    size, width = drawing.size, cell.right - cell.left
    count = f" ×{chain.size:,}"
    name = cut_to(name, width - 12 - text_width(count, 1.06 * size), 1.06 * size)
    drawing.words(cell.left + 6, cell.top + 12, [f"<b>{plain(name)}</b>{count}"], at="right")
    drawing.words(cell.left + 6, cell.top + 30, [cut_to(reward, width - 8, size)], at="right")

    labels = []
    for place, state in enumerate(chain.states):
        times = f" ×{len(state.mentions):,}" if len(state.mentions) > 1 else ""
        room = 0.38 * width - text_width(times, size)
        labels.append(star if place == 0 else cut_to(state.name, room, size) + times)
    sizes = [(max(13, round(text_width(label, size) / 2 + 5)), 13) for label in labels]
    radii: dict[Hashable, tuple[float, float]] = dict(enumerate(sizes))
    ends: dict[Hashable, tuple[float, float]] = {STOP: (8, 8), ELSEWHERE: (8, 8)}
    # Routes are cached by position, so every cell is drawn at the origin and then moved.
    area = Area(4, 4, width - 4, cell.bottom - cell.top - _CELL_HEADING - 4)
    shift = np.array([cell.left, cell.bottom - area.bottom - 4])
    ovals = Ring.even(area, dict(reversed(ends.items())) | radii).ovals(radii | ends)
    curves, moves = routes(ovals, area, 8), chain.table
    for source, target in np.argwhere(moves >= FAINT).tolist():
        ink = style.REWARD if (source, target) == (0, len(labels)) else style.NEUTRAL
        drawing.arrow(Arrow(curves[source, target] + shift, moves[source, target], ink, target > len(labels)))
    *states, zero, away = (oval._replace(x=oval.x + shift[0], y=oval.y + shift[1]) for oval in ovals)
    for place, (oval, label) in enumerate(zip(states, labels, strict=True)):
        drawing.fill(oval, colour, chain.reach[place])
        drawing.oval(oval, *((style.NEUTRAL, 1.2) if place else (style.REWARD, 2.5)))
        drawing.words(oval.x, oval.y, [plain(label)])
    for ring in (zero, zero._replace(across=5, up=5)):
        drawing.oval(ring, style.NEUTRAL, 1.2)
    drawing.oval(away, style.NEUTRAL, 1.2, "4px,3px")
