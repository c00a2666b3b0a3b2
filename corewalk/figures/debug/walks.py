"""One mention's walks: the likeliest on the graph, where they leak, and the clusters in which they end."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from corewalk.debugging.explanation import Ending, Explanation
from corewalk.debugging.wording import percent
from corewalk.figures import style
from corewalk.figures.style import Spec, plain
from corewalk.figures.typesetting import Room
from corewalk.figures.walk.distribution import chance_bars
from corewalk.figures.walk.graph import graph_spec
from corewalk.figures.walk.scene import Edge, build_scene
from corewalk.models.game_score import gold_roots

_MOST_ENDINGS = 4
_ROOM = Room(594, 470)


def paths_spec(why: Explanation, also: Collection[Edge] = ()) -> Spec:
    """The likeliest walks to the root and to the runner-up, each in its colour, and the edges of `also`."""
    colours = dict.fromkeys(also, style.SELECTED)
    # An edge on walks to both takes the colour of the likeliest.
    for path in sorted([*why.paths, *why.runner_up_paths], key=lambda path: path.probability):
        colour = style.REWARD if path.mentions[-1] == why.root else style.RIVAL
        colours |= dict.fromkeys(pairwise(path.mentions), colour)
    parts = [
        f'<span style="color:{colour}">━━</span> to the {role} {paths[0].mentions[-1]}: '
        f"{percent(why.coverage(paths))} of its probability"
        for role, paths, colour in (
            ("root", why.paths, style.REWARD),
            ("runner-up", why.runner_up_paths, style.RIVAL),
        )
        if paths
    ]
    ends = [why.root, *([] if why.runner_up is None else [why.runner_up])]
    return _graph(why, colours, ends, "The likeliest walks from", "  ·  ".join(parts), gold=False)


def leaks_spec(why: Explanation) -> Spec:
    """The edges by which walks leave the right cluster, and the mention's best links within it."""
    (leaks, total), gold = why.leaks, bool(why.document.label_numbers[why.mention] >= 0)
    right = set(why.right_cluster)
    staying = [(link.source, link.target) for link in why.links if link.target in right][:3]
    for leak in leaks:
        staying += [edge for path in why.paths_to(leak.source, 1) for edge in pairwise(path.mentions)]
    colours = {edge: style.GOOD for edge in staying if right.issuperset(edge)}
    colours |= {(leak.source, leak.target): style.BAD for leak in leaks}
    key = (
        f'<span style="color:{style.BAD}">━━</span> out of its {"entity" if gold else "cluster"}, '
        f'which {percent(total)} of its walks leave  ·  <span style="color:{style.GOOD}">━━</span> within it'
    )
    return _graph(
        why, colours, [_gold_heads(why)[why.mention] if gold else why.root], "The leaks of", key, gold
    )


def endings_spec(why: Explanation, gold: bool) -> Spec:
    """The chance of ending in each gold entity or predicted cluster, always including the mention's."""
    endings, texts = why.gold_endings if gold else why.predicted_endings, why.document.mention_texts
    heads = _gold_heads(why) if gold else why.resolution.roots
    colours = style.cluster_colours(why.document, heads)
    shown = [
        ending
        for place, ending in enumerate(endings)
        if why.mention in ending.members or (place < _MOST_ENDINGS and ending.probability > 0)
    ]

    def bar(ending: Ending) -> tuple[str, float, str, int]:
        head = heads[ending.members[0]]
        label = f"{head} {plain(texts[head], 24)} ({len(ending.members)})"
        label = f"<b>{label} · its own</b>" if why.mention in ending.members else label
        return label, ending.probability, colours[head], head

    rest = 1 - sum(ending.probability for ending in shown)
    others = [("all others", rest, style.NEUTRAL, None)] if rest > 1e-9 else []
    title = f"Ends in each {'gold entity' if gold else 'predicted cluster'} (its size)"
    spec = chance_bars([*map(bar, shown), *others], title, "probability")
    # A fixed margin lines the gold and the predicted bars up.
    spec["layout"]["margin"]["l"] = 290
    return spec


def _gold_heads(why: Explanation) -> list[int]:
    return gold_roots(why.document, why.resolution.walk.graph)


def _graph(
    why: Explanation, colours: Mapping[Edge, str], ends: Sequence[int], title: str, key: str, gold: bool
) -> Spec:
    resolution = why.resolution
    drawn = {edge: colour for edge, colour in colours.items() if resolution.pairs.find(*edge) is not None}
    strongest = [link.target for link in why.links[:2]]
    rows = sorted({why.mention, *ends, *strongest, *(end for edge in colours for end in edge)})
    scene = build_scene(resolution, why.mention, "neighbours", gold=gold, rows=rows, edges=2, include=drawn)
    # No slider moves this picture, so every vertex can have a row.
    spec = graph_spec(resolution, replace(scene, rows=scene.vertices), drawn, room=_ROOM)
    layout, hidden = spec["layout"], percent(scene.hidden)
    layout["title"]["text"] = f"{title} {why.mention} {plain(why.document.mention_texts[why.mention], 24)}"
    layout["annotations"][0]["text"] = f"{key}<br>Moves not drawn hold {hidden} of these rows' probability"
    layout["margin"]["b"], layout["meta"] = 44, {"width": _ROOM.width}
    return spec
