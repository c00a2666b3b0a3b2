"""The walk graph of a cluster, of a mention's neighbourhood, or of a whole document."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from corewalk.display.words import counted, shorten
from corewalk.figures import style
from corewalk.figures.style import Spec, plain
from corewalk.figures.typesetting import USUAL_ROOM, Room, cut_to, text_width
from corewalk.figures.walk import labels, marks
from corewalk.figures.walk import ladder as places
from corewalk.figures.walk.ladder import Ladder
from corewalk.figures.walk.scene import Edge, Scene, Scope, build_scene
from corewalk.models import Resolution
from corewalk.models.chains import ClusterGraphs

_MARGIN = {"l": 2, "r": 2, "t": 54, "b": 24}
# Below this width the headings are short.
_NARROW = 500


def walk_graph(
    resolution: Resolution,
    mention: int | None = None,
    *,
    gold: bool = False,
    roots: Sequence[int] = (),
    neighbours: bool = False,
    whole: bool = False,
    edges: int | None = None,
) -> go.Figure:
    """The walk graph as a ladder: a row for each mention in text order, and an arc for each move.

    Args:
        resolution: the resolved document.
        mention: any mention of the cluster to draw. By default, the whole document is drawn.
        gold: draw the gold cluster instead of the predicted cluster.
        roots: the mentions to use as roots of their gold clusters. Other clusters use their first mention.
        neighbours: draw only the mention's strongest moves, in and out.
        whole: draw the whole document, with the mention highlighted.
        edges: the most moves to draw. The figure says how much probability the hidden moves have.

    >>> import corewalk
    >>> (story,) = corewalk.loads("[Ada]1 left. [She]1 ran.")
    >>> walk_graph(corewalk.load_model("basic").resolve(story), mention=1).layout.title.text
    'Predicted cluster of Ada: 2 mentions'
    """
    scope: Scope = "neighbours" if neighbours else "document" if whole else "cluster"
    scene = build_scene(resolution, mention, scope, gold=gold, roots=roots, edges=edges)
    return style.figure(graph_spec(resolution, scene)).update_layout(height=USUAL_ROOM.height)


def graph_spec(
    resolution: Resolution,
    scene: Scene,
    colours: Mapping[Edge, str] | None = None,
    room: Room = USUAL_ROOM,
) -> Spec:
    """Draw a scene. `colours` highlights moves. By default the selected mention's moves are highlighted.

    Labels are cut and spaced for the `room`, though the figure can stretch.
    A click on a box gives its mention as `customdata`, and one on a move's label gives [i, j].
    """
    ladder = Ladder(
        scene, room.width - _MARGIN["l"] - _MARGIN["r"], room.height - _MARGIN["t"] - _MARGIN["b"]
    )
    texts, is_narrow = resolution.document.mention_texts, room.width < _NARROW
    if colours is None:
        colours = {edge: style.SELECTED for edge in scene.edges if edge[0] == scene.selected}
    (edges, arrowheads), (profile, boxes) = (
        marks.lines(ladder, colours),
        marks.boxes(ladder, resolution.document),
    )
    data = [
        *arrowheads,
        *boxes,
        *labels.of_rows(ladder, texts, resolution.walk.fixed),
        *labels.of_moves(ladder, resolution, colours),
    ]
    reach = ("ends at " if is_narrow else "chance of ending at ") + (
        "its ★" if scene.scope == "document" else "★"
    )
    headings = {
        (places.ELSEWHERE_RIGHT + places.BOX_LEFT) / 2: "move q<sub>ij</sub>",
        (places.BOX_LEFT + places.BOX_RIGHT) / 2: reach,
        (places.BOX_RIGHT + places.ZERO_LEFT) / 2: "stop q<sub>i0</sub>",
    }
    footnote = {"xref": "paper", "yref": "paper", "x": 0.5, "y": 0, "yanchor": "top", "showarrow": False}
    bare = {"showgrid": False, "zeroline": False, "showline": False, "ticks": ""}
    layout = style.layout(
        plain(cut_to(_title(scene, resolution, is_narrow), room.width - 10, style.FONT_SIZE + 3)),
        xaxis={
            **bare,
            "range": [-0.005, 1.005],
            "fixedrange": True,
            "side": "top",
            "tickvals": list(headings),
            "ticktext": list(headings.values()),
            "tickangle": 0,
        },
        yaxis={**bare, "range": list(ladder.y_range), "showticklabels": False},
        margin=dict(_MARGIN),
        meta={"room": list(room)},
        annotations=[footnote | {"text": _footnote(scene, ladder, resolution, room.width)}],
        barmode="overlay",
        hoverdistance=110 if ladder.crowded else 20,
        shapes=[*_terminals(scene), *edges, *profile],
        uirevision=str(hash((resolution.document.digest, *scene.rows))),
    )
    layout["title"] |= {"y": 1, "yanchor": "top", "pad": {"t": 8}, "font": {"size": style.FONT_SIZE + 3}}
    return {"data": data, "layout": layout}


def _title(scene: Scene, resolution: Resolution, is_narrow: bool) -> str:
    texts = resolution.document.mention_texts
    count = counted(scene.members, "mention")
    if scene.scope == "document" or scene.selected is None:
        return f"Whole document: {count}"
    if scene.scope == "neighbours":
        return f"Around {scene.selected} {texts[scene.selected]}"
    name = shorten(ClusterGraphs(resolution, scene.gold).name(scene.rewarded[0]), 22 if is_narrow else 26)
    kind = "Gold" if scene.gold else "Predicted"
    return f"{name}: {count}" if is_narrow else f"{kind} cluster of {name}: {count}"


def _footnote(scene: Scene, ladder: Ladder, resolution: Resolution, width: int) -> str:
    hidden = f"{scene.hidden:.0%}" if scene.hidden >= 0.005 else "under 1%"
    parts = [
        f"Weaker moves are hidden: {hidden} of the probability" if scene.hidden else "Every move is drawn"
    ]
    if scene.scope != "neighbours" and scene.members > len(scene.vertices):
        parts.append(f"nearest {len(scene.vertices)} shown")
    if not resolution.walk.fixed.keys().isdisjoint(scene.vertices):
        parts.append(f"{style.FIXED} corrected")
    if ladder.crowded:
        parts.append("drag to zoom")
    while len(parts) > 1 and text_width(" · ".join(parts), style.FONT_SIZE) > width:
        parts.pop()
    return " · ".join(parts)


def _terminals(scene: Scene) -> list[Spec]:
    """The zero vertex and "elsewhere", as bars beside all rows, so that no edge to them crosses another."""
    bars = [(places.ZERO_LEFT, 1.0, "the walk stops", 90)]
    if scene.shows_elsewhere and (scene.scope != "document" or scene.members > len(scene.vertices)):
        bars.append((0.0, places.ELSEWHERE_RIGHT, "elsewhere: all other mentions", -90))
    return [
        {
            "type": "rect",
            "x0": left,
            "x1": right,
            "y0": 0,
            "y1": 1,
            "yref": "paper",
            "fillcolor": style.GRID,
            "line": {"width": 0},
            "label": {"text": text, "textangle": angle},
        }
        for left, right, text, angle in bars
    ]
