"""Where each entity appears, from the start of the text to its end."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

import plotly.graph_objects as go

from corewalk.figures import style
from corewalk.figures.style import Spec, plain
from corewalk.models import Resolution
from corewalk.models.entities import Entity, timeline
from corewalk.models.options import require_whole
from corewalk.text.document import Document

_MOST_PARTS = 60
_MOST_NUMBERS = 8
_ROW_PX = 34
_TALLEST, _LOWEST = 0.85, 0.1


def count_parts(document: Document) -> int:
    return min(_MOST_PARTS, len(document.tokens))


def entity_timeline(resolution: Resolution, most: int = 15) -> go.Figure:
    """Where in the text each of the `most` largest entities is mentioned.

    Each entity has a row of bars, which count its mentions in equal parts of the text, all on one scale.
    If the text has chapters, a line marks where each begins.

    >>> import corewalk
    >>> (story,) = corewalk.loads("[Ada]1 left. [She]1 ran.")
    >>> entity_timeline(corewalk.load_model().resolve(story)).layout.yaxis.ticktext
    ('Ada',)
    """
    require_whole("most", most, 1)
    entities = resolution.entities[:most]
    height = 110 + _ROW_PX * max(len(entities), 2)
    return style.figure(timeline_spec(resolution, entities)).update_layout(height=height)


def timeline_spec(resolution: Resolution, entities: Sequence[Entity], selected: int | None = None) -> Spec:
    """A click on a bar gives, as `customdata`, the entity's first mention in that part of the text."""
    document = resolution.document
    parts, colours = count_parts(document), style.cluster_colours(document, resolution.roots)
    rows = [timeline(document, entity, parts) for entity in entities]
    tallest = max((max(counts) for counts, _ in rows), default=1)
    bars: list[Spec] = []
    for row, (entity, (counts, firsts)) in enumerate(zip(entities, rows, strict=True)):
        met = [part for part in range(parts) if counts[part]]
        bars.append(
            {
                "type": "bar",
                "name": plain(entity["name"]),
                "x": [100 * (part + 0.5) / parts for part in met],
                "y": [max(_LOWEST, _TALLEST * counts[part] / tallest) for part in met],
                "base": -row - _TALLEST / 2,
                "width": 100 / parts,
                "marker": {"color": colours[entity["root"]], "line": {"width": 0}},
                "customdata": [firsts[part] for part in met],
                "hovertext": [f"{plain(entity['name'], 40)}: {counts[part]:,} here" for part in met],
                "hoverinfo": "text",
            }
        )
    places = [] if selected is None else [100 * document.mentions[selected][0] / len(document.tokens)]
    starts, titles = _chapter_places(resolution)
    axis = style.axis("place in the text", range=[0, 100], ticksuffix="%", dtick=25, zeroline=False)
    if starts:
        numbered = range(0, len(starts), -(-len(starts) // _MOST_NUMBERS))
        ticks = {"tickvals": [starts[n] for n in numbered], "ticktext": [str(n + 1) for n in numbered]}
        axis = style.axis("chapter", range=[0, 100], showgrid=False, zeroline=False, ticks="outside", **ticks)
        for bar in bars:
            within = (
                bisect_right(starts, 100 * document.mentions[m][0] / len(document.tokens))
                for m in bar["customdata"]
            )
            bar["hovertext"] = [
                f"{hover}<br>{titles[n]}" for hover, n in zip(bar["hovertext"], within, strict=True)
            ]
    lines = [style.vertical_line(start, color=style.GRID, width=1) | {"layer": "below"} for start in starts]
    layout = style.layout(
        f"Mentions along the text (tallest bar: {tallest:,})",
        xaxis=axis,
        yaxis=style.axis(
            tickvals=[-row for row in range(len(entities))],
            ticktext=[plain(entity["name"], 22) for entity in entities],
            range=[0.4 - max(len(entities), 2), 0.6],
            ticklabelstandoff=6,
            showgrid=False,
            zeroline=False,
            fixedrange=True,
        ),
        barmode="overlay",
        shapes=[*(style.vertical_line(place, color=style.SELECTED, width=2) for place in places), *lines],
    )
    return {"data": bars, "layout": layout}


def _chapter_places(resolution: Resolution) -> tuple[list[float], list[str]]:
    """Where each chapter begins, in percent of the tokens, and the titles. Title 0 is for the opening."""
    chapters, offsets = resolution.chapters, resolution.document.token_offsets
    starts = [100 * bisect_left(offsets, (each["start"], 0)) / len(offsets) for each in chapters]
    return starts, ["Before the first chapter", *(plain(each["title"], 50) for each in chapters)]
