"""The sliders of whole families of weights."""

import gc
import weakref
from dataclasses import replace
from urllib.parse import parse_qs

import msgspec
import numpy as np
import pytest

import corewalk
from corewalk.app.controllers.events import Redo, Undo
from corewalk.app.controllers.explore import MoveWeights, OpenCopy, OpenLink
from corewalk.app.snapshots.explore import ExploreSnapshot
from corewalk.app.snapshots.links import link_query
from corewalk.app.workspace.storage import open_workspace, workspace_bytes
from corewalk.features.families import families_of
from tests.app.controllers.support import (
    act,
    add,
    explore,
    fork,
    model_of,
    move,
    new_tab,
    refused,
    reset,
    set_graph,
    use_model,
)
from tests.support import sample

NEAR = "sentences_0"


@pytest.fixture
def rich(tab):
    use_model(tab, "rich")
    explore(tab, "chain", 2)
    return tab


def scale(tab, gesture=None, **factors):
    move(tab, gesture, **{f"family:{family}": factor for family, factor in factors.items()})


def tell(tab, **message):
    page = explore(tab)
    page.data()
    act(page, page.event_of(message))
    return page.data().sliders


def families(tab):
    return {row["family"]: row for row in explore(tab).data().sliders["sliders"] if "family" in row}


def members(sliders):
    return [row for row in sliders["sliders"] if row.get("member")]


def factors(tab):
    return {family: row["value"] for family, row in families(tab).items() if row["value"] != 1}


@pytest.mark.parametrize("name", ["rich", "rich, max-antecedent"])
@pytest.mark.parametrize("graph", ["backward", "names-first"])
def test_the_shares_add_up_to_the_score_of_every_move_on_offer(tab, name, graph):
    use_model(tab, name)
    set_graph(tab, graph)
    scale(tab, distance=0.4, gender=0)
    move(tab, constant=2)
    model = model_of(tab)
    for mention in (0, 6):
        for option in explore(tab, "chain", mention).data().sliders["move"]["options"][::2]:
            source, target = option["ends"]
            menu = tell(tab, move=[source, target])["move"]
            links = corewalk.explain(tab.document, source, model).links
            (link,) = (each for each in links if each.target == target)
            shares = {family: row["share"] for family, row in families(tab).items()}
            expected = dict.fromkeys(shares, 0.0)
            for weight, part in link.contributions.items():
                expected[families_of(model.features)[weight]] += part
            assert menu["options"][menu["chosen"]] == option
            assert shares == pytest.approx(expected)
            assert sum(shares.values()) == pytest.approx(link.score) == menu["score"]


def test_the_selected_move_is_the_mentions_likeliest_or_the_likeliest_into_a_root(rich):
    resolution = explore(rich).snapshot().resolution
    for mention, root in enumerate(resolution.roots):
        menu = explore(rich, "chain", mention).data().sliders["move"]
        ends = menu["options"][menu["chosen"]]["ends"]
        if root != mention:
            assert ends == (mention, np.argmax(resolution.transitions[mention]))
        elif resolution.roots.count(root) > 1:
            assert ends == (np.argmax(resolution.transitions[:, mention]), mention)


def test_a_text_with_one_mention_has_families_and_no_move(tab):
    add(tab, *corewalk.loads("[Ada]1 left."))
    use_model(tab, "rich")
    assert explore(tab).data().sliders["move"] is None
    assert {row["share"] for row in families(tab).values()} == {None}


def test_a_factor_scales_just_its_members_and_zero_loses_nothing(rich):
    move(rich, **{NEAR: 0.3})
    before = model_of(rich)
    for factor in (0.7, 0, 2.15, 1):
        scale(rich, distance=factor)
        assert model_of(rich).weights == {
            name: value * (factor if families_of(before.features).get(name) == "distance" else 1)
            for name, value in before.weights.items()
        }
    assert rich.edited.changes == {NEAR: 0.3}


@pytest.mark.parametrize(("factor", "at_one"), [(2, 1.5), (0.35, 3 / 0.35), (0, 3)])
def test_a_weight_that_is_set_in_a_scaled_family_has_that_value_and_then_follows(rich, factor, at_one):
    scale(rich, distance=factor)
    move(rich, **{NEAR: 3})
    assert model_of(rich).weights[NEAR] == 3
    for later in (1, 0, 1):
        scale(rich, distance=later)
        assert model_of(rich).weights[NEAR] == at_one * later


def test_a_weight_can_be_set_back_to_the_value_that_it_had_before_scaling(rich):
    move(rich, **{NEAR: 3})
    scale(rich, distance=2)
    move(rich, **{NEAR: 3})
    assert model_of(rich).weights[NEAR] == 3


@pytest.mark.parametrize("factor", [0, 0.35])
def test_a_fix_in_a_scaled_family_is_exact_and_can_be_taken_back(rich, factor):
    move(rich, **{NEAR: 3})
    scale(rich, distance=factor)
    wanted = {NEAR: 0.1, "sentences_1": 0.7}
    fixed = rich.edited.with_fix(wanted, rich.document, "", "")
    assert wanted.items() <= fixed.model_for(rich.document).weights.items()
    assert fixed.can_take_back(fixed.fixes[0])
    assert fixed.without_fix(fixed.fixes[0]).edits == rich.edited.edits


def test_undo_redo_reset_a_second_tab_and_another_graph_agree_with_the_slider(rich):
    for factor in (0.5, 0):
        scale(rich, "drag", distance=factor)
    assert factors(fork(rich)) == {"distance": 0}
    assert act(explore(rich), Undo()).startswith("Undid moving “Distance”")
    assert factors(rich) == {}
    act(explore(rich), Redo())
    set_graph(rich, "names-first")
    assert (factors(rich), model_of(rich).weights["ahead_1"]) == ({"distance": 0}, 0)
    use_model(rich, "basic")
    assert families(rich) == {}
    use_model(rich, "rich")
    assert factors(rich) == {"distance": 0}
    reset(rich)
    assert model_of(rich).weights == corewalk.load_model("rich", graph="names-first").weights


def by_file(tab, other):
    open_workspace(other.workspace, workspace_bytes(tab.workspace, {}), "saved.json")
    explore(other, "chain", 2)


def by_link(tab, other):
    act(explore(other), OpenLink(parse_qs(link_query(explore(tab).snapshot()))))


def by_copy(tab, other):
    stored = msgspec.json.decode(msgspec.json.encode(explore(tab).snapshot().stored()))
    act(explore(other), OpenCopy(ExploreSnapshot.restore(stored)))


@pytest.mark.parametrize("carry", [by_file, by_link, by_copy])
def test_the_factors_travel_and_a_family_that_arrives_at_zero_can_be_turned_up(rich, carry):
    scale(rich, distance=0, gender=0.5)
    move(rich, gender_differs=-3)
    carry(rich, other := new_tab([]))
    assert (families(other), model_of(other).weights) == (families(rich), model_of(rich).weights)
    scale(other, distance=1, gender=1)
    assert (
        model_of(other).weights
        == corewalk.load_model("rich", graph="backward").with_weights(gender_differs=-6).weights
    )


def test_the_widget_has_the_scaled_model():
    model = corewalk.load_model("rich")
    widget = corewalk.explore(sample("chain"), model)
    widget._hear({"values": {"family:words": 0.5}, "gesture": "drag", "serial": "1"})
    assert widget.model.weights == model.with_scaled_families(words=0.5).weights != model.weights
    with pytest.raises(corewalk.CorewalkError, match="words"):
        model.with_scaled_families(word=0.5)


def test_a_family_opens_to_all_its_weights_with_those_of_the_move_first(rich):
    sliders = tell(rich, family="gender")
    shares = [row["share"] for row in members(sliders)]
    acting = [share for share in shares if share is not None]
    assert shares[: len(acting)] == sorted(acting, key=abs, reverse=True)
    assert sum(acting) == pytest.approx(families(rich)["gender"]["share"])
    while sliders["more"]:
        sliders = tell(rich, **sliders["more"]["event"])
    wanted = [name for name, family in families_of(model_of(rich).features).items() if family == "gender"]
    assert sorted(row["name"] for row in members(sliders)) == sorted(wanted)
    assert len(members(tell(rich, family="distance"))) == 10
    assert NEAR in [row["name"] for row in tell(rich, search="in one sentence")["sliders"]]
    assert members(tell(rich, search=" "))


def test_a_documents_pair_features_are_a_family(tab):
    story = sample("chain")
    add(tab, replace(story, name="scored", pair_features={"score": np.ones((len(story.mentions),) * 2)}))
    scale(tab, own=2)
    assert (families(tab)["own"]["share"], model_of(tab).weights["score"]) == (2, 2)


def test_a_factor_is_refused_if_it_is_too_large_or_the_model_has_no_families(tab):
    refused(explore(tab), MoveWeights(tab.edited, tab.document, {"family:distance": 2}))
    use_model(tab, "rich")
    for factor in (1e6, float("nan")):
        assert "“Distance”" in refused(
            explore(tab), MoveWeights(tab.edited, tab.document, {"family:distance": factor})
        )


def test_the_steps_of_undo_do_not_keep_their_models(rich):
    first = rich.edited.moved({"stop": 1}, None)
    model = weakref.ref(first.model_for(None))
    for step in range(200):
        first.moved({"stop": step}, None)
    gc.collect()
    assert model() is None
    assert first.model_for(None).stop == 1
