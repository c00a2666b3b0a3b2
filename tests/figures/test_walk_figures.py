import json
import re
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import corewalk
from corewalk import CorewalkError, Document, figures
from corewalk.core.trace import Step
from corewalk.figures import style
from corewalk.figures.training import paths_spec
from corewalk.figures.walk.ladder import Ladder
from corewalk.figures.walk.scene import build_scene, plan_rows
from tests.support import HOSTILE, sample


def resolved(name="news", graph="backward", **weights):
    return corewalk.load_model("basic", graph=graph).with_weights(weights).resolve(sample(name))


@pytest.mark.parametrize("graph", ["backward", "full"])
@pytest.mark.parametrize("gold", [False, True])
@pytest.mark.parametrize("scope", ["cluster", "neighbours", "document"])
def test_a_scene_accounts_for_all_probability_and_renormalises_nothing(scope, gold, graph):
    resolution = resolved(graph=graph)
    scene = build_scene(resolution, 9, scope, gold=gold)
    drawn = scene.stops.sum() + scene.leaks.sum() + sum(scene.edges.values())
    assert drawn / len(scene.vertices) + scene.hidden == pytest.approx(1)
    assert all(resolution.transitions[edge] == chance for edge, chance in scene.edges.items())
    np.testing.assert_allclose(scene.reach, resolution.root_probabilities[scene.vertices, scene.rewarded])


@pytest.mark.parametrize("name", ["chain", "news"])
def test_vertices_stay_put_while_the_cluster_shrinks_and_grows(name):
    rows = plan_rows(resolved(name), 7, "cluster")
    ladders = [
        Ladder(build_scene(resolved(name, stop=stop), 7, "cluster", rows=rows), 590, 490)
        for stop in (-9, 3, 12)
    ]
    assert len({len(ladder.y) for ladder in ladders}) == 3
    everything = ladders[0].y
    assert all(ladder.y.items() <= everything.items() for ladder in ladders)
    assert np.all(np.diff(list(everything.values())) > 0)
    assert len({ladder.y_range for ladder in ladders}) == 1


def test_the_graph_says_what_it_hides():
    resolution = resolved()
    scene = build_scene(resolution, None, "document", edges=5)
    assert len(scene.edges) == 5
    assert f"{scene.hidden:.0%}" in figures.walk_graph(resolution, edges=5).layout.annotations[0].text


def test_gold_clusters_need_gold():
    resolution = corewalk.load_model("basic").resolve(sample("chain").without_labels())
    with pytest.raises(CorewalkError, match="no gold"):
        figures.walk_graph(resolution, 0, gold=True)


def test_heat_maps_and_bars_hold_the_resolutions_numbers():
    resolution = resolved(graph="full")
    moves = np.column_stack([resolution.stops, resolution.transitions])
    np.testing.assert_allclose(figures.transition_heat_map(resolution).data[0].z, moves, atol=1e-7)
    np.testing.assert_allclose(
        figures.root_heat_map(resolution).data[0].z, resolution.root_probabilities, atol=1e-7
    )
    assert sum(figures.root_distribution(resolution, 30).data[0].x) == pytest.approx(1)


def test_the_stages_of_a_trajectory_are_plotted_apart():
    fit = corewalk.train(sample("news"))
    first, second = figures.objective_trajectory(fit).data
    assert first.yaxis != second.yaxis
    assert [*first.y, *second.y] == [step.objective for step in fit.trace]
    bars = figures.learned_roots(fit).data[0]
    np.testing.assert_allclose(np.bincount(bars.y, bars.x), 1)


@given(st.lists(st.integers(-1, 14), max_size=40).map(lambda roots: [3 * root for root in roots]))
def test_no_colour_repeats_while_another_is_unused(roots):
    sizes = Counter(root for root in roots if root >= 0)
    linked = [root for root, size in sizes.most_common() if size > 1]
    colours = style.cluster_colours(sample("news"), roots)
    largest = linked[: len(style.CLUSTERS)]
    assert len({colours[root] for root in largest} - {style.NEUTRAL}) == len(largest)
    assert all(colours[root] == style.NEUTRAL for root in roots if root not in linked)


def test_a_colour_lasts_while_other_clusters_come_and_go():
    document = sample("news")
    roots = document.gold_roots()
    kept = max(set(roots), key=roots.count)
    alone = [root if root == kept else -1 for root in roots]
    assert style.cluster_colours(document, alone)[kept] == style.cluster_colours(document, roots)[kept]


def test_a_users_text_stays_text_in_every_figure():
    features = {name: np.tri(5, k=-1).tolist() for name in HOSTILE}
    (document,) = corewalk.loads(
        json.dumps({"mentions": HOSTILE, "labels": [0, 0, 1, 1, 0], "pair_features": features})
    )
    fit = corewalk.train(document, roots="first")
    resolution = fit.model.resolve(document)
    pictures = [
        figures.walk_graph(resolution, 0, gold=True),
        figures.root_heat_map(resolution),
        figures.root_distribution(resolution, 4),
        figures.weight_paths(fit),
        figures.learned_roots(fit),
    ]
    for picture in pictures:
        text = str(picture.to_dict())
        assert "&lt;img" in text
        assert not re.search(r"<img|\$x", text)


@pytest.mark.parametrize("mention", [None, 9])
def test_graphml_holds_every_move(mention):
    resolution = resolved(graph="full")
    graph = nx.parse_graphml(corewalk.graphml(resolution, mention, gold=True))
    mentions = set(graph) - {"stop", "elsewhere"}
    assert [graph.out_degree(vertex, "weight") for vertex in mentions] == pytest.approx([1] * len(mentions))
    root = graph.nodes["9"]["root"]
    assert graph.edges["9", str(root)]["weight"] == resolution.transitions[9, root]
    assert (graph.edges[str(root), "stop"]["reward"], "elsewhere" in graph) == (1, mention is not None)


def test_graphml_keeps_text_as_text():
    document = Document.from_tokens([*HOSTILE, "a\x01"], [(k, k) for k in range(6)])
    graph = nx.parse_graphml(corewalk.graphml(corewalk.load_model("basic").resolve(document)))
    assert [graph.nodes[str(k)]["label"] for k in range(6)] == [*HOSTILE, "a\ufffd"]


def test_one_mention_draws():
    resolution = corewalk.load_model("basic").resolve(Document.from_tokens(["Ada"], [(0, 0)]))
    assert figures.walk_graph(resolution, 0).layout.title.text.endswith("Ada: 1 mention")


def test_the_weights_that_are_drawn_are_those_that_moved_and_not_the_largest():
    names, start = [f"w{k}" for k in range(50)], np.arange(50.0)
    steps = [Step(0, start), Step(1, start + 0.5 * (start < 8))]
    named = {trace["name"] for trace in paths_spec(steps, names)["data"] if trace["showlegend"]}
    assert named == set(names[:8])
