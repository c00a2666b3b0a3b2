"""Explore's controller, and the undo, models and pins that all pages share."""

from dataclasses import replace

import pytest

import corewalk
from corewalk.app.controllers.data import DataPage, RemoveDocuments
from corewalk.app.controllers.events import Change, Pin, Redo, Undo
from corewalk.app.controllers.explore import MoveWeights, OpenLink, SetGraph
from corewalk.app.controllers.tab import Tab
from corewalk.app.workspace import EditedModel
from corewalk.models import default_model
from tests.app.controllers.support import (
    act,
    add,
    explore,
    fork,
    model_of,
    move,
    pin,
    refused,
    set_graph,
    train,
    use_model,
)
from tests.support import CASES, reference, sample


def test_one_undo_stack_holds_weights_documents_and_switches(tab):
    workspace, page = tab.workspace, explore(tab)
    states = [workspace.state]
    for action in (
        lambda: [move(tab, "drag", stop=value) for value in (1, 2, 3)],
        lambda: add(tab, reference("walk/ties")),
        lambda: set_graph(tab, "full"),
        lambda: act(tab.page(DataPage), RemoveDocuments([sample("chain")])),
    ):
        action()
        states.append(workspace.state)
    for state in reversed(states[:-1]):
        act(page, Undo())
        assert workspace.state is state
    assert workspace.undo_action is None
    act(page, Redo())
    assert workspace.state.model_for(sample("chain")).stop == 3


def test_undo_says_what_it_took_back(tab):
    add(tab, reference("walk/ties"))
    move(tab, stop=2)
    assert act(explore(tab), Undo()).startswith("Undid moving stop")
    assert act(explore(tab), Undo()) == "Undid loading ties. Redo restores it"
    assert act(explore(tab), Redo()) == "Redid loading ties"


def test_undo_never_takes_back_what_another_tab_did_unseen(tab):
    move(tab, stop=2)
    add(Tab(tab.workspace), reference("walk/ties"))
    assert "another tab" in refused(tab.page(DataPage), Undo())
    assert "loading ties" in act(tab.page(DataPage), Undo())


def test_a_refused_change_leaves_no_trace(tab):
    refused(explore(tab), MoveWeights(tab.edited, tab.document, {"stop": float("nan")}))
    assert "picture cannot be 'Pie'" in refused(explore(tab), Change("picture", "Pie"))
    with pytest.raises(corewalk.CorewalkError, match="load its documents first"):
        tab.use(EditedModel("other", default_model(reference("walk/ties"))), "adding a model")
    assert tab.workspace.undo_action is None


def test_switching_the_graph_takes_the_model_trained_for_it_and_keeps_moved_weights(tab):
    move(tab, nested=4)
    set_graph(tab, "full")
    assert model_of(tab).weights == corewalk.load_model("basic", graph="full").with_weights(nested=4).weights


@pytest.mark.parametrize("other", ["rich", "basic, max-antecedent", "run 1"])
def test_each_model_keeps_its_moved_weights_while_another_is_in_use(tab, other):
    train(tab, max_steps=2)
    set_graph(tab, "full")
    move(tab, stop=7)
    before = model_of(tab)
    use_model(tab, other)
    move(tab, constant=3)
    use_model(tab, "basic")
    assert (model_of(tab).weights, model_of(tab).graph) == (before.weights, "full")
    use_model(tab, other)
    assert model_of(tab).weights["constant"] == 3


@pytest.mark.parametrize("change", [lambda tab: use_model(tab, "rich"), lambda tab: set_graph(tab, "full")])
def test_a_move_never_lands_in_a_model_that_another_tab_chose(tab, change):
    page = explore(tab)
    page.data()
    change(Tab(tab.workspace))
    refused(page, page.event_of({"values": {"stop": 9}, "gesture": "drag", "serial": "a:1"}))
    refused(page, SetGraph(page.shown_model, page.shown.document, "full"))
    # The sliders wait for this answer before they send again.
    assert page.data().sliders["serial"] == "a:1"


def test_tabs_share_the_work_and_not_the_selection(tab):
    explore(tab, "news", 7, picture="P")
    other = fork(tab)
    assert explore(other).snapshot() == explore(tab).snapshot()
    explore(other, "bush", 1, picture="Q")
    move(other, stop=5)
    shown = explore(tab).snapshot()
    assert (shown.document.name, shown.mention, shown.picture, shown.model.stop) == ("news", 7, "P", 5)


def test_text_and_pair_feature_documents_each_keep_their_own_weights(tab):
    move(tab, stop=7)
    assert add(tab, reference("walk/bush")).name == "bush (2)"
    move(tab, link=-1)
    assert model_of(tab).weights == {"pronoun_agrees": 0, "link": -1, "stop": 0}
    assert explore(tab, "chain").snapshot().model.stop == 7


def test_the_weight_of_a_tables_column_stays_with_the_table(tab):
    (table,) = corewalk.load(CASES / "mentions-from-a-spreadsheet.csv", encoding="cp1252")
    column = add(tab, replace(table, attributes={"gender": ("f", "n", "f", "n")})).name
    move(tab, same_gender=2)
    assert "same_gender" not in explore(tab, "bush").snapshot().model.weights
    set_graph(tab, "full")
    assert explore(tab, column).snapshot().model.weights["same_gender"] == 2


def test_loading_a_file_twice_adds_it_once_even_where_its_name_was_taken(tab):
    before = len(tab.workspace.documents)
    for _ in range(2):
        add(tab, reference("walk/bush"), sample("chain"))
    assert len(tab.workspace.documents) == before + 1


def test_a_pin_follows_its_words_through_an_edit_and_a_repeat_changes_nothing(tab):
    chain = tab.document
    for _ in range(2):
        pin(tab, 4)
    tab.workspace.replace_document(
        chain, replace(chain, mentions=chain.mentions[1:], labels=chain.labels[1:]), "x"
    )
    assert tab.workspace.state.pins == {"chain": (3,)}
    assert explore(tab).snapshot().rewarded == [3]
    refused(explore(tab), Pin(chain, 2))


@pytest.mark.parametrize("options", [{}, {"graph": "full"}, {"objective": "reward"}], ids=str)
def test_a_run_in_use_shows_the_objective_that_it_reached(tab, options):
    explore(tab, "pronoun-first")
    _, fit = train(tab, use=True, documents="all", **options)
    games = [explore(tab, document.name).snapshot().game_scores()["document"] for document in fit.documents]
    total = sum(game.reward if "objective" in options else game.log_reward for game in games)
    assert total - fit.model.vector @ fit.model.vector / 2 == pytest.approx(fit.objective)


def test_rich_shows_first_the_weights_that_act_on_the_mention_and_keeps_their_order(tab):
    use_model(tab, "rich")
    page = explore(tab, "chain", 2, family="distance")

    def names():
        return [row["name"] for row in page.data().sliders["sliders"] if "family" not in row]

    before, pairs = names(), page.shown.resolution.pairs
    acting = {pairs.names[column] for column in pairs.rows(slice(*pairs.starts[2:4])).nonzero()[1]}
    assert before[-1] == "stop"
    assert len(before) == 11
    assert set(before[:4]) <= acting
    move(tab, **{before[2]: 0})
    assert names() == before
    explore(tab, search="GENDER")
    assert names()
    assert all("gender" in name for name in names())


def test_the_max_antecedent_models_choices_are_marked_and_sum_to_one(tab):
    use_model(tab, "basic, max-antecedent")
    shown = explore(tab, "chain", 7, clusters="gold").snapshot()
    choices, new = shown.choices
    assert sum(choice.probability for choice in choices) + new == pytest.approx(1)
    noted = [int(mention) for mention in shown.text()["notes"] if mention != "7"]
    assert sorted(shown.document.label_numbers[noted]) == [0, 1, 2]


def test_a_clusters_rows_stay_while_weights_move(tab):
    page = explore(tab, "news", 14, picture="Cluster")
    rows = page.snapshot().figure()["layout"]["uirevision"]
    move(tab, stop=-4)
    assert page.snapshot().figure()["layout"]["uirevision"] == rows


@pytest.mark.parametrize(
    "query",
    [
        {"sample": ["x"]},
        *(
            {"sample": ["bush"], key: [value]}
            for key, value in (("weight", "stop=x"), ("weight", "no=1"), ("shares", "1 1 1"))
        ),
    ],
    ids=str,
)
def test_a_bad_link_changes_nothing(tab, query):
    refused(explore(tab), OpenLink(query))
