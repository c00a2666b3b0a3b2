"""What leaves Explore equals the screen: the link, the script, GraphML and the exercise."""

import json
import re
from dataclasses import replace
from urllib.parse import parse_qs

import networkx as nx
import numpy as np
import plotly.graph_objects as go
import pytest

import corewalk
from corewalk.app.controllers.events import Undo
from corewalk.app.controllers.explore import OpenLink, SetDecoder
from corewalk.app.controllers.learn.exercise import Exercise, read_exercise
from corewalk.app.snapshots.explore import CLUSTERS, PICTURES
from corewalk.app.snapshots.links import link_query
from corewalk.app.snapshots.script import as_python
from tests.app.controllers.support import act, add, explore, move, new_tab, pin, set_graph, train, use_model
from tests.support import CASES, HOSTILE, reference


def pinned(tab):
    explore(tab, "pronoun-first", 3)
    set_graph(tab, "full")
    move(tab, stop=2)
    pin(tab, 1)


def dragged(tab):
    explore(tab, "news", 30, picture="Neighbours", edges="more").data()
    move(tab, sentence_distance=3, stop=-2)
    act(explore(tab), SetDecoder("best-link"))


def after_a_table(tab):
    (table,) = corewalk.load(CASES / "mentions-from-a-spreadsheet.csv", encoding="cp1252")
    add(tab, replace(table, attributes={"gender": ("f", "n", "f", "n")}))
    move(tab, stop=1 / 3, same_gender=2)


def a_sample_after_a_table(tab):
    after_a_table(tab)
    explore(tab, "bush", 2)


def a_sample_after_training_on_a_table(tab):
    after_a_table(tab)
    train(tab, use=True, max_steps=3)
    explore(tab, "bush", 2)


def learned_roots(tab):
    explore(tab, "pronoun-first", 3, clusters="gold")
    train(tab, use=True, graph="full", one_stage=True, max_steps=3)


def max_antecedent(tab):
    use_model(tab, "rich, max-antecedent")
    explore(tab, "nested", 5, picture="Document", clusters="gold")


def scaled_families(tab):
    use_model(tab, "rich")
    explore(tab, "news", 14)
    move(tab, **{"family:distance": 0, "family:gender": 0.35, "gender_differs": -3})
    move(tab, **{"family:gender": 1.7})


def trained_rich(tab):
    train(tab, use=True, features="rich", max_steps=4)


def own_features(tab):
    add(tab, reference("walk/seven-mentions"))
    move(tab, stop=0.123456789)


def hostile(tab):
    words = [*HOSTILE, "'''", '"\\', "\u2028"]
    add(tab, *corewalk.loads(json.dumps({"sentences": [words], "mentions": [[0, 1], [5, 7]]})))


WITH_A_LINK = [
    pinned,
    dragged,
    a_sample_after_a_table,
    a_sample_after_training_on_a_table,
    learned_roots,
    max_antecedent,
    scaled_families,
]
EVERY_CASE = [*WITH_A_LINK, after_a_table, trained_rich, own_features, hostile]


def screen(tab):
    """All that the views show, but for the sliders."""
    data = explore(tab).data()
    assert not data.refusal
    return data.text, data.plot, data.scores


def run_script(snapshot, monkeypatch):
    shown, names = [], {}
    monkeypatch.setattr(go.Figure, "show", lambda figure: shown.append(figure))
    exec(as_python(snapshot), names)
    (figure,) = shown
    return names["resolution"], figure


@pytest.mark.parametrize("prepare", WITH_A_LINK)
def test_a_link_opens_the_same_screen_and_one_undo_takes_it_back(tab, prepare):
    prepare(tab)
    other = new_tab([])
    act(explore(other), OpenLink(parse_qs(link_query(explore(tab).snapshot()))))
    assert screen(other) == screen(tab)
    assert other.workspace.state.pins == tab.workspace.state.pins
    act(explore(other), Undo())
    assert (other.workspace.documents, other.workspace.undo_action) == ((), None)


@pytest.mark.parametrize("prepare", EVERY_CASE)
def test_an_exercise_shows_and_opens_the_same_screen(tab, prepare):
    prepare(tab)
    text, plot, _ = expected = screen(tab)
    picture = read_exercise(Exercise(explore(tab).snapshot(), "Why?").text(), "exercise.json").part.picture()
    assert (picture.text, go.Figure(picture.drawn())) == (text, go.Figure(json.loads(plot["figure"])))
    student = new_tab([])
    explore(student).open(picture.opens, "the exercise")
    assert screen(student) == expected


@pytest.mark.parametrize("prepare", EVERY_CASE)
def test_the_script_prints_the_screens_numbers_and_shows_its_picture(tab, prepare, monkeypatch, capsys):
    prepare(tab)
    snapshot = explore(tab).snapshot()
    resolution, figure = run_script(snapshot, monkeypatch)
    printed = capsys.readouterr().out
    assert resolution.to_json(True) == snapshot.resolution.to_json(True)
    expected = go.Figure(snapshot.figure())
    assert (figure.data, figure.layout.shapes) == (expected.data, expected.layout.shapes)
    assert str(snapshot.resolution.roots) in printed
    if snapshot.document.has_gold:
        game = snapshot.game_scores()["document"]
        rewards = re.search(r"^reward: (\S+) log-reward: (\S+)", printed, re.MULTILINE).groups()
        assert list(map(float, rewards)) == pytest.approx([game.reward, game.log_reward])


def pinned_among_learned_roots(tab):
    learned_roots(tab)
    assert any(0.01 < share < 0.99 for share in explore(tab).snapshot().shares)
    pin(tab, tab.document.gold_groups[-1][-1])


@pytest.mark.parametrize("prepare", [pinned, learned_roots, pinned_among_learned_roots])
@pytest.mark.parametrize("clusters", CLUSTERS)
@pytest.mark.parametrize("picture", PICTURES)
def test_the_script_shows_the_chosen_picture(tab, picture, clusters, prepare, monkeypatch):
    prepare(tab)
    snapshot = explore(tab, picture=picture, clusters=clusters).snapshot()
    figure, expected = run_script(snapshot, monkeypatch)[1], go.Figure(snapshot.figure())
    np.testing.assert_equal(figure.to_dict()["data"], expected.to_dict()["data"])
    for part in ("title", "shapes", "annotations"):
        assert figure.layout[part] == expected.layout[part]


@pytest.mark.parametrize("whole", [False, True])
def test_graphml_rewards_the_pinned_root(tab, whole):
    pinned(tab)
    snapshot = explore(tab).snapshot()
    graph = nx.parse_graphml(snapshot.graphml(whole))
    assert graph.nodes["0"]["root"] == 1
    assert graph.nodes["0"]["root_probability"] == snapshot.resolution.root_probabilities[0, 1] > 0.8
    assert [graph.edges[vertex, "stop"]["reward"] for vertex in "01"] == [0, 1]


def test_a_link_that_leaves_out_options_opens_with_their_defaults(tab):
    query = "sample=pronoun-first&model=basic&graph=full&decode=roots"
    query += "&mention=3&clusters=gold&pin=1&weight=stop%3D2.0"
    other = new_tab()
    act(explore(other), OpenLink(parse_qs(query)))
    pinned(tab)
    assert screen(other) == screen(tab)
    assert (other.edited.name, other.edited.changes) == ("basic", {"stop": 2})


def test_what_does_not_fit_in_an_address_has_no_query(tab):
    for prepare in (trained_rich, own_features):
        prepare(tab)
        assert link_query(explore(tab).snapshot()) is None
