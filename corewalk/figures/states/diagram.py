"""One cluster as a state diagram, after Figure 1 of the August note."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import plotly.graph_objects as go
from propcache.api import cached_property

from corewalk.core.arrays import FloatArray
from corewalk.display.words import counted
from corewalk.figures import style
from corewalk.figures.states.arrows import routes
from corewalk.figures.states.drawing import FAINT, Arrow, Drawing
from corewalk.figures.states.ring import Area, Oval, Ring, are_apart, capacity, radii_around
from corewalk.figures.style import Spec, plain, probability
from corewalk.figures.typesetting import LINE_HEIGHT, USUAL_ROOM, Room, cut_to, text_width, wrapped
from corewalk.figures.walk.labels import equation
from corewalk.models import Resolution
from corewalk.models.chains import ELSEWHERE, STOP, Chain, ClusterGraphs
from corewalk.models.states import MOST_STATES, ChainState
from corewalk.text.document import require_mention

SMALLEST_TYPE = 14
# The first of these that fits is used: a size in pixels, and how many ems a name's widest line may have.
_TYPES = ((20, 7.6), (18, 7.6), (16, 7.6), (SMALLEST_TYPE, 7.6), (SMALLEST_TYPE, 5.4))
_FEWEST_STATES = 5
# The room that a vertex needs in the smallest font, across and up.
_SPACING = (104, 84)
_NAME_EMS = 5.4
_TITLE_SIZE = 17
_PIXELS_AN_ARROW = 20_000


def state_diagram(
    resolution: Resolution,
    mention: int | None = None,
    *,
    gold: bool = False,
    roots: Sequence[int] = (),
    unfolded: int = 0,
) -> go.Figure:
    """One cluster as a Markov chain. A cluster of more than 12 mentions is folded into groups by head word.

    Args:
        resolution: the resolved document.
        mention: any mention of the cluster to draw. By default, the largest cluster is drawn.
        gold: draw the gold cluster instead of the predicted cluster.
        roots: the mentions to use as roots of their gold clusters. Other clusters use their first mention.
        unfolded: how many times to split the folded group that the mention belongs to.

    >>> import corewalk
    >>> (story,) = corewalk.loads("[Ada]1 left. [She]1 ran.")
    >>> state_diagram(corewalk.load_model("basic").resolve(story), mention=1).layout.meta["title"]
    'Ada: 2 mentions'
    """
    graphs = ClusterGraphs(resolution, gold, roots)
    mention = graphs.largest_first[0] if mention is None else require_mention(resolution.document, mention)
    return style.sized_figure(StateDiagram.of_cluster(graphs, mention, USUAL_ROOM, unfolded).spec())


@dataclass(frozen=True)
class Plan:
    """A diagram's font size and layout. Reuse it after weights change, so that no state moves."""

    size: int
    name_ems: float
    ring: Ring


@dataclass(frozen=True, eq=False)
class StateDiagram:
    """A chain, and how to draw it.

    Attributes:
        root: the mention whose stop is rewarded.
        title, legend: the words above and below. The lessons have neither.
        shows_reach: whether a state shows its chance of ending at the root. That can give an answer away.
    """

    graphs: ClusterGraphs
    chain: Chain
    root: int
    selected: int
    room: Room
    title: str = ""
    legend: str = ""
    shows_reach: bool = True
    plan: Plan | None = None

    @classmethod
    def of_cluster(
        cls, graphs: ClusterGraphs, mention: int, room: Room, unfolded: int = 0, plan: Plan | None = None
    ) -> "StateDiagram":
        fitting = capacity(Area(0, 60, *room), _SPACING) - 2
        chain = graphs.chain_of(mention, int(np.clip(fitting, _FEWEST_STATES, MOST_STATES)), unfolded)
        facts = f": {counted(chain.size, 'mention')}"
        facts += f" in {len(chain.states)} states" if chain.is_folded else ""
        kind = "Gold cluster of " if graphs.gold and room.width > 480 else ""
        name = cut_to(
            graphs.name(mention), room.width - 30 - text_width(kind + facts, _TITLE_SIZE), _TITLE_SIZE
        )
        legend = "In a state: its chance of ending at ★."
        if any(
            len(state.mentions) == 1 and state.first in graphs.resolution.walk.fixed for state in chain.states
        ):
            legend += f" {style.FIXED} corrected."
        elif room.width > 540:
            legend += f" On an arrow: q. A hairline is under {_faint(chain, room)}."
        root = int(graphs.roots[mention])
        return cls(graphs, chain, root, mention, room, kind + name + facts, legend, plan=plan).planned()

    def planned(self) -> "StateDiagram":
        """A copy with a `plan`. It keeps the old layout if that fits, even in a smaller font."""
        types = [each for each in _TYPES if each[0] <= max(SMALLEST_TYPE, self.room.width / 22)]
        if self.plan is not None and self.plan.ring.area == self._ring_area:
            for size, name_ems in types[types.index((self.plan.size, self.plan.name_ems)) :]:
                radii = self._radii(size, name_ems)
                ring = self.plan.ring.including(radii)
                if are_apart(ring.ovals(radii)):
                    return replace(self, plan=Plan(size, name_ems, ring))
        for size, name_ems in types:
            radii = self._radii(size, name_ems)
            ring = Ring.even(self._ring_area, radii)
            if are_apart(ring.ovals(radii), clearance=20 + 7 * (size - SMALLEST_TYPE)):
                break
        return replace(self, plan=Plan(size, name_ems, ring))

    @property
    def _area(self) -> Area:
        top, bottom = 2 * _TITLE_SIZE if self.title else 0, 1.7 * SMALLEST_TYPE if self.legend else 0
        return Area(2, top + 2, self.room.width - 2, self.room.height - bottom - 2)

    @property
    def _ring_area(self) -> Area:
        """A folded state has a loop, which needs room outside the ring."""
        left, top, right, bottom = self._area
        spare = min(0.05 * self.room.height, 30) if self.chain.is_folded else 3
        return Area(left + 3, top + spare, right - 3, bottom - spare)

    def _lines(self, size: int, name_ems: float) -> dict[Hashable, list[str]]:
        """Each vertex's words, in the order of the ring."""
        lines: dict[Hashable, list[str]] = {ELSEWHERE: [ELSEWHERE]} if self._has_elsewhere else {}
        lines[STOP] = [STOP]
        for state, reach in zip(self.chain.states, self.chain.reach.tolist(), strict=True):
            name = self._name(state, size, name_ems)
            lines[state.key] = [*name, probability(reach)] if self.shows_reach else name
        return lines

    @property
    def _has_elsewhere(self) -> bool:
        return bool(self.title) or self.chain.size < self.graphs.resolution.walk.size

    def _name(self, state: ChainState, size: int, name_ems: float) -> list[str]:
        width, count = _NAME_EMS * size, len(state.mentions)
        if count == 1:
            marks = f"{style.FIXED} " if state.first in self.graphs.resolution.walk.fixed else ""
            marks += "★" if state.first == self.root else ""
            return wrapped(f"{marks}{state.first} {state.name}", (width, name_ems * size), size)
        if not state.is_run:
            return wrapped(f"{cut_to(state.name, width, size)} ×{count:,}", (width, width), size)
        times = f" ×{count:,}"
        name = cut_to(state.name, width + size - text_width(times, size), size)
        return [name + times, f"{state.first}–{state.mentions[-1]}"]

    def _radii(self, size: int, name_ems: float) -> dict[Hashable, tuple[float, float]]:
        # Every probability takes the same room, so that no state grows as weights move.
        radii = {
            key: radii_around(
                [*lines[:-1], "0.00"] if self.shows_reach and key not in (STOP, ELSEWHERE) else lines, size
            )
            for key, lines in self._lines(size, name_ems).items()
        }
        return radii | {STOP: (round(1.75 * size), round(1.75 * size))}

    def spec(self, with_routes: bool = False) -> Spec:
        """A click on a state gives, as `customdata`, the `mention` to select and how far it is `unfolded`.

        `with_routes` adds to `layout.meta` what walkers need: see views/walkers.py.
        """
        assert self.plan is not None, "call `planned` first"
        size, keys = self.plan.size, [*(state.key for state in self.chain.states), STOP, ELSEWHERE]
        radii = self._radii(size, self.plan.name_ems)
        ovals = self.plan.ring.ovals({key: radii[key] for key in keys if key in radii})
        curves, drawing = routes(ovals, self._area, size), Drawing(size, thickest=0.36 * size)
        arrows = self._arrows(curves)
        for arrow in arrows:
            drawing.arrow(arrow)
        drawing.label(arrows, ovals, self._area)
        by_key = dict(zip(keys, ovals, strict=False))
        self._draw_vertices(drawing, by_key)
        for key, lines in self._lines(size, self.plan.name_ems).items():
            texts = [plain(line) for line in lines]
            if self.shows_reach and key not in (STOP, ELSEWHERE):
                texts[-1] = f"<b>{texts[-1]}</b>"
            drawing.words(by_key[key].x, by_key[key].y, texts)
        self._draw_words(drawing)
        meta: dict[str, object] = {"title": plain(self.title)}
        if with_routes:
            meta |= {"centres": [list(oval[:2]) for oval in ovals], "routes": curves[:, :, ::2].tolist()}
        return drawing.spec(self.room, **meta)

    def _arrows(self, curves: FloatArray) -> list[Arrow]:
        """Every move. The moves that most deserve a label come first."""
        states, moves = self.chain.states, self.chain.table
        ranked, faint = [], _faint(self.chain, self.room)
        for source, target in np.argwhere(moves).tolist():
            state, chance = states[source], float(moves[source, target])
            is_reward = state.first == self.root and target == len(states)
            is_own = state.first == self.selected and len(state.mentions) == 1
            colour = style.REWARD if is_reward else style.SELECTED if is_own else style.NEUTRAL
            is_strong = chance >= (FAINT if is_own or is_reward else faint)
            lines = [probability(chance), "reward 1"] if is_reward else [probability(chance)]
            label = lines if is_strong else []
            hover = self._told(source, target, chance)
            arrow = Arrow(
                curves[source, target], chance, colour, target > len(states), is_strong, label, hover
            )
            ranked.append(((not is_reward, not is_own, -chance), arrow))
        return [arrow for _, arrow in sorted(ranked, key=lambda entry: entry[0])]

    @cached_property
    def _called(self) -> list[str]:
        """Each vertex's name in hover texts."""
        return [
            f"{state.first} {plain(state.name, 40)}"
            if len(state.mentions) == 1
            else f"{plain(state.name, 40)} ×{len(state.mentions):,}"
            for state in self.chain.states
        ] + [STOP, ELSEWHERE]

    def _told(self, source: int, target: int, chance: float) -> str:
        states, state, resolution = self.chain.states, self.chain.states[source], self.graphs.resolution
        if target < len(states) and len(state.mentions) == len(states[target].mentions) == 1:
            return equation(resolution, state.first, states[target].first)
        mean = "<br>The mean over its mentions, weighted by their visits" if len(state.mentions) > 1 else ""
        return f"{self._called[source]} → {self._called[target]}<br>q = <b>{chance:.6g}</b>{mean}"

    def colour_of(self, state: ChainState) -> str:
        return self._colours[int(self.graphs.roots[state.first])]

    @cached_property
    def _colours(self) -> Mapping[int, str]:
        return style.cluster_colours(self.graphs.resolution.document, self.graphs.roots.tolist())

    def _draw_vertices(self, drawing: Drawing, ovals: Mapping[Hashable, Oval]) -> None:
        size = drawing.size
        for state, called, reach in zip(
            self.chain.states, self._called, self.chain.reach.tolist(), strict=False
        ):
            oval, is_alone = ovals[state.key], len(state.mentions) == 1
            is_selected = is_alone and state.first == self.selected
            drawing.fill(oval, self.colour_of(state), reach if self.shows_reach else 1)
            outline = (
                style.SELECTED if is_selected else style.REWARD if state.first == self.root else style.NEUTRAL
            )
            drawing.oval(oval, outline, 1.5 if outline == style.NEUTRAL else 0.2 * size)
            how = f"P[{state.first},{self.root}]" if is_alone else f"the mean of P[i,{self.root}]"
            hover = f"<b>{called}</b>"
            hover += f"<br>ends at ★: {how} = {reach:.6g}" if self.shows_reach else ""
            hover += "" if is_alone else "<br>Click to unfold it"
            click = {"mention": state.first, "unfolded": state.unfolded if is_alone else state.unfolded + 1}
            drawing.target(oval.x, oval.y, oval.across + oval.up, hover, click)
        zero = ovals[STOP]
        for inset in (0, 4):
            drawing.oval(zero._replace(across=zero.across - inset, up=zero.up - inset), style.NEUTRAL, 1.5)
        drawing.target(zero.x, zero.y, 2 * zero.up, "The zero vertex. A walk that enters it has ended.")
        if (away := ovals.get(ELSEWHERE)) is not None:
            drawing.oval(away, style.NEUTRAL, 1.5, "4px,3px")
            drawing.target(away.x, away.y, 2 * away.up, "All mentions outside this cluster.")

    def _draw_words(self, drawing: Drawing) -> None:
        width, height = self.room
        if self.title:
            drawing.words(4, _TITLE_SIZE, [plain(self.title)], _TITLE_SIZE, "right")
        y = height - LINE_HEIGHT * SMALLEST_TYPE * 0.6
        if any(state.unfolded for state in self.chain.states):
            drawing.words(width / 2, y, ["<b>↩ Fold it again</b>"], SMALLEST_TYPE)
            for x in (-40, 0, 40):
                drawing.target(
                    width / 2 + x, y, 40, "Back to whole groups", {"mention": self.selected, "unfolded": 0}
                )
        elif self.legend:
            drawing.words(width / 2, y, [cut_to(self.legend, width, SMALLEST_TYPE)], SMALLEST_TYPE)


def _faint(chain: Chain, room: Room) -> float:
    """Below this a move is a hairline. It rises until the arrows are few enough to follow."""
    most = room.width * room.height // _PIXELS_AN_ARROW + 8
    return next((least for least in (FAINT, 0.1, 0.15) if (chain.table >= least).sum() <= most), 0.2)
