"""The graph of visited regions: a vertex for each at its best value, and an edge for each crossing.

Regions are stacked by value, so climbing goes up the page. Each restart has a lane, and bends
into an earlier restart's lane where it joins that restart's path.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import plotly.graph_objects as go

from corewalk.core.trace import Switch
from corewalk.display.words import counted
from corewalk.figures import style
from corewalk.figures.regions.marks import Cursor, Point, coordinates, number, run_colour
from corewalk.figures.style import Spec
from corewalk.figures.typesetting import USUAL_ROOM, Room, cut_to, text_width
from corewalk.models import Fit
from corewalk.regions.history import History

ROWS = 10
# Rows drawn beyond those in view, to pan to.
_SPARE_ROWS = 40
_LANES = 6
_HOVER_LINES = 6
_TOP = 30
_MARKUP = re.compile("<.*?>")


@dataclass
class Vertex:
    """`run` and `step` are the first visit. The runs `joined` end here, on an earlier path."""

    region: int | None
    value: float
    run: int
    step: int
    notes: list[str] = field(default_factory=list)
    joined: list[int] = field(default_factory=list)
    is_maximum: bool = False
    row: int = 0
    lane: int = 0

    @property
    def point(self) -> Point:
        return self.lane, self.row


@dataclass
class Edge:
    """`run` and `step` are the first crossing. `row` is the row of the edge's label."""

    source: Vertex
    target: Vertex
    run: int
    step: int
    crossings: int = 0
    row: float = 0

    @property
    def points(self) -> tuple[Point, ...]:
        """Straight up a lane and then across. An edge that would hide another bows out."""
        (x, y), (end_x, end_y) = self.source.point, self.target.point
        towards = 1 if end_y > y else -1
        if x != end_x:
            return (x, y), (x, end_y - 0.8 * towards), (end_x, end_y)
        if end_y == y + 1:
            return (x, y), (end_x, end_y)
        bow = x + (0.45 if towards < 0 else 0)
        return (x, y), (bow, y + 0.4 * towards), (bow, end_y - 0.4 * towards), (end_x, end_y)


@dataclass(frozen=True, eq=False)
class Transitions:
    history: History
    vertices: dict[int | None, Vertex]
    edges: dict[tuple[int | None, int | None], Edge]
    rows: int

    @classmethod
    def of(cls, history: History) -> "Transitions":
        vertices: dict[int | None, Vertex] = {}
        edges: dict[tuple[int | None, int | None], Edge] = {}
        runs = history.fit.search.runs
        for run, each in enumerate(runs):
            for place, step in enumerate(each.trace):
                vertex = vertices.setdefault(step.region, Vertex(step.region, step.objective, run, place))
                vertex.value = max(vertex.value, step.objective)
            for place, (before, after) in enumerate(pairwise(each.trace), 1):
                # `enumerate` jumps between regions that need not touch, which crosses nothing.
                if before.region != after.region and after.event != "jump":
                    source, target = vertices[before.region], vertices[after.region]
                    edges.setdefault(
                        (before.region, after.region), Edge(source, target, run, place)
                    ).crossings += 1
                    if history.fit.options.optimizer == "boundary":
                        # The step ran within the old region, as far as its boundary.
                        source.value = max(source.value, after.objective)
            name, last = f" {run}" if len(runs) > 1 else "", vertices[each.trace[-1].region]
            vertices[each.trace[0].region].notes.append(f"start{name}")
            if each.stop_reason == "joined":
                last.joined.append(run)
            elif each.stop_reason != "converged":
                last.notes.append(f"end{name}")
            last.is_maximum |= each.stop_reason == "converged"
        return cls(history, vertices, edges, _arrange(vertices, edges))

    def cursor(self, step: int) -> Cursor:
        trace = self.history.trace
        edge = self.edges.get((trace[max(step - 1, 0)].region, trace[step].region))
        return Cursor(self.vertices[trace[step].region].point, edge.points if edge else ())

    def first_row(self, step: int) -> int:
        """The lowest row in view at a step. The view moves by most of its height at a time."""
        row, stride = self.vertices[self.history.trace[step].region].row, ROWS - 2
        return max(0, min((row - 1) // stride * stride, self.rows - ROWS))

    def spec(self, first_row: int, room: Room = USUAL_ROOM) -> Spec:
        low, high = first_row - _SPARE_ROWS, first_row + ROWS + _SPARE_ROWS
        vertices = [vertex for vertex in self.vertices.values() if low <= vertex.row < high]
        edges = [e for e in self.edges.values() if low <= e.row < high or low <= e.target.row < high]
        lanes = 1 + max(vertex.lane for vertex in self.vertices.values())
        title = f"Transitions: {counted(len(self.vertices), 'region')}"
        if self.rows > ROWS:
            title += ", drag for more"
        digits, in_view = _digits([vertex.value for vertex in vertices]), max(min(self.rows, ROWS), 4)
        row_px = (room.height - _TOP) / (in_view + 0.15)
        size = int(min(style.FONT_SIZE, max(row_px - 4, 11), room.width // 26))
        ticks = [_tick(vertex, digits, 0.45 * room.width, size) for vertex in vertices]
        left = 6 + max(text_width(_MARKUP.sub("", tick), size) for tick in ticks)
        lane_px = min(18, 0.16 * room.width / lanes)
        label_px = room.width - left - (lanes + 0.9) * lane_px
        layout = style.layout(
            cut_to(title, room.width - 8, style.FONT_SIZE + 1),
            xaxis={
                "visible": False,
                "range": [-0.7, (room.width - left) / lane_px - 0.7],
                "fixedrange": True,
            },
            yaxis=style.axis(
                range=[first_row - 0.45, first_row + in_view - 0.3],
                tickvals=[vertex.row for vertex in vertices],
                ticktext=ticks,
                showgrid=False,
                zeroline=False,
                showline=False,
                automargin=False,
            ),
            margin={"l": round(left), "r": 0, "t": _TOP, "b": 2},
            font={"size": size},
            dragmode="pan",
            uirevision=f"rows from {first_row}",
            meta={"room": list(room)},
        )
        labelled = [edge for edge in edges if low <= edge.row < high - 1]
        labels = self._labels(labelled, lanes, label_px, size, two_lines=row_px > 2.8 * size)
        traces = [*self._arrows(edges, labelled, lanes), labels, self._dots(vertices)]
        return {"data": traces, "layout": layout}

    def _arrows(self, edges: list[Edge], labelled: list[Edge], lanes: int) -> list[Spec]:
        leaders = [
            p
            for e in labelled
            for p in (
                (e.points[1][0] if len(e.points) > 3 else e.source.lane, e.row),
                (lanes - 0.4, e.row),
                None,
            )
        ]
        dotted = {"color": style.NEUTRAL, "width": 1, "dash": "dot"}
        traces = [style.line_trace(**coordinates(leaders), line=dotted, hoverinfo="skip")]
        for run in sorted({edge.run for edge in edges}):
            paths = [edge.points for edge in edges if edge.run == run]
            colour = run_colour(run, self.history.run)
            sizes = [size for path in paths for size in (*[0] * (len(path) - 1), 9, 0)]
            head = {
                "symbol": "arrow",
                "angleref": "previous",
                "standoff": [0.8 * size for size in sizes],
                "size": sizes,
                "color": colour,
                "opacity": 1,
                "line": {"width": 0},
            }
            points = coordinates([point for path in paths for point in (*path, None)])
            trace = style.line_trace(**points, line={"color": colour, "width": 2}, hoverinfo="skip")
            traces.append(trace | {"mode": "lines+markers", "marker": head})
        return traces

    def _labels(self, edges: list[Edge], lanes: int, width: float, size: int, two_lines: bool) -> Spec:
        texts, hovers = [], []
        for edge in edges:
            switches, count = History(self.history.fit, edge.run).switches(edge.step, _HOVER_LINES)
            more = f" +{count - 1:,}" if count > 1 else ""
            fitting = (
                lines
                for lines in (self._wordings(switches[0], more, two_lines) if switches else ())
                if all(text_width(line, size) <= width for line in lines)
            )
            texts.append("<br>".join(map(style.plain, next(fitting, ["…" if switches else ""]))) or " ")
            again = f", crossed {edge.crossings} times" if edge.crossings > 1 else ""
            head = (
                f"R{edge.source.region} → R{edge.target.region} at step {edge.step} of run {edge.run}{again}"
            )
            hovers.append("<br>".join([head, *map(style.plain, self.history.lines(switches, count))]))
        points = coordinates([(lanes - 0.3, edge.row) for edge in edges])
        return style.text_trace(
            **points, text=texts, textposition="middle right", hovertext=hovers, hoverinfo="text"
        )

    def _wordings(self, switch: Switch, more: str, two_lines: bool) -> Iterator[list[str]]:
        """Labels for a switch, from the longest to the shortest, which has only the mentions' numbers."""
        for letters in (18, 12):
            phrase = self.history.phrase(switch, letters) + more
            yield [phrase]
            if two_lines:
                yield phrase.replace("): ", "):\n", 1).split("\n", 1)
        numbers = f"({switch.old}) → ({switch.new})"
        yield [f"{self.history.quote(switch.document, switch.mention, True, 12)}: {numbers}{more}"]
        yield [f"({switch.mention}): {numbers}{more}"]
        yield [f"{switch.mention}: {switch.old}→{switch.new}"]

    def _dots(self, vertices: list[Vertex]) -> Spec:
        visits = {step.region: place for place, step in reversed(list(enumerate(self.history.trace)))}
        return style.marker_trace(
            **coordinates([vertex.point for vertex in vertices]),
            customdata=[visits.get(vertex.region) for vertex in vertices],
            marker={
                "symbol": ["star" if vertex.is_maximum else "circle" for vertex in vertices],
                "size": [18 if vertex.is_maximum else 12 for vertex in vertices],
                "color": [
                    style.REWARD if v.is_maximum else run_colour(v.run, self.history.run) for v in vertices
                ],
                "opacity": 1,
                "line": {"width": 0},
            },
            hovertext=[
                "<br>".join(
                    [
                        f"Region {v.region}: best value seen {number(v.value, 9)}",
                        *v.notes,
                        *(f"run {run} joins here and ends" for run in v.joined),
                    ]
                )
                for v in vertices
            ],
            hoverinfo="text",
        )


def _arrange(vertices: dict[int | None, Vertex], edges: dict[tuple[int | None, int | None], Edge]) -> int:
    """Give each vertex a lane and a row, with a row above it for each edge's label. Returns the rows used."""
    leaving: dict[int | None, list[Edge]] = {region: [] for region in vertices}
    for edge in edges.values():
        leaving[edge.source.region].append(edge)
    # Regions that meet at a point share its value. Even there, crossings lead up and a maximum is on top.
    ranked = sorted(vertices.values(), key=lambda v: (round(v.value, 9), v.is_maximum, -v.run, v.step))
    row = 0
    for vertex in ranked:
        vertex.row = row
        for place, edge in enumerate(leaving[vertex.region]):
            edge.row = row + place + 0.5
        row += max(1, len(leaving[vertex.region]))
    spans: dict[int, list[int]] = {}
    for run, vertex in [(v.run, v) for v in ranked] + [(edge.run, edge.target) for edge in edges.values()]:
        spans.setdefault(run, []).append(vertex.row - (vertex.run != run))
    # A run takes the first lane that is free over all its rows, which leaves the labels more room.
    taken_to, lanes = [-1] * _LANES, {}
    for run in sorted(spans, key=lambda run: min(spans[run])):
        free = (lane for lane in range(_LANES) if taken_to[lane] < min(spans[run]))
        lanes[run] = next(free, run % _LANES)
        taken_to[lanes[run]] = max(spans[run])
    for vertex in ranked:
        vertex.lane = lanes[vertex.run]
    return row


def _digits(values: list[float]) -> int:
    """The decimals that tell most of these values apart."""
    return next(
        (
            d
            for d in range(2, 5)
            if len({round(v, d) for v in values}) >= 0.8 * len({round(v, 5) for v in values})
        ),
        5,
    )


def _tick(vertex: Vertex, digits: int, width: float, size: int) -> str:
    """A vertex's axis label, with the longest of its notes that fits."""
    notes = [f"{vertex.notes[0]}…"] if len(vertex.notes) > 1 else vertex.notes
    if len(joined := vertex.joined) == 1:
        notes = [f"{joined[0]} joins"]
    elif joined:
        count = f"{len(joined)} runs join"
        notes = [f"{', '.join(map(str, joined))} join", count] if len(joined) <= 3 else [count]
    value = f"{vertex.value:.{digits}f}".replace("-", "−")
    note = next((each for each in notes if text_width(f"{each} R{vertex.region} {value}", size) <= width), "")
    return (f"<i>{note}</i> " if note else "") + f"<b>R{vertex.region}</b> {value}"


def region_transitions(fit: Fit, *, step: int | None = None, run: int | None = None) -> go.Figure:
    """A graph of the regions that the restarts visited, and of the antecedents that switched between them.

    Args:
        fit: a fit of the max-antecedent model.
        step: a step of the run to mark. If regions are many, the view is around this step, or the last.
        run: the number of the restart to highlight. By default, the best.

    >>> from corewalk.regions.example import example_fit
    >>> region_transitions(example_fit("region-maxima", restarts=4)).layout.dragmode
    'pan'
    """
    history = History.of(fit, run)
    graph, shown = Transitions.of(history), history.step_number(-1 if step is None else step)
    spec = graph.spec(graph.first_row(shown))
    # A notebook's font is wider than the app's.
    spec["layout"]["yaxis"]["automargin"] = True
    return style.figure(spec if step is None else graph.cursor(shown).drawn_on(spec))
