import json
from dataclasses import replace
from urllib.parse import parse_qs

import pytest

import corewalk
from corewalk import CorewalkError
from corewalk.models import default_model
from corewalk.ui.session import IDLE_SECONDS, Store
from corewalk.workspace import Workspace
from corewalk.workspace.experiments import features_for
from corewalk.workspace.exploring import Exploration
from corewalk.workspace.links import link_query, open_link
from corewalk.workspace.script import as_python
from corewalk.workspace.weights_panel import panel_data
from tests.support import CASES, HOSTILE, reference, sample


def trained(space, **options):
    run = space.train([space.document], **options)
    run.wait()
    assert run.error is None
    space.use_model(run.name)
    return run


def test_one_undo_stack_holds_weights_documents_and_switches():
    space = Workspace()
    states = [space.state]
    for action in (
        lambda: [space.set_weights({"stop": value}, gesture="drag") for value in (1, 2, 3)],
        lambda: space.add_documents([reference("walk/ties")]),
        lambda: space.set_graph("full"),
        lambda: space.remove_documents(["chain"]),
    ):
        action()
        states.append(space.state)
    for state in reversed(states[:-1]):
        space.undo()
        assert space.state is state
    assert space.undo_action is None
    space.redo()
    assert space.model_for(sample("chain")).stop == 3


def test_a_refused_change_leaves_no_trace():
    space = Workspace()
    for action in (
        lambda: space.set_weights({"stop": float("nan")}),
        lambda: space.add_model("other", default_model(reference("walk/ties"))),
    ):
        with pytest.raises(CorewalkError):
            action()
    assert space.undo_action is None


def test_switching_the_graph_takes_the_model_trained_for_it_and_keeps_moved_weights():
    space = Workspace()
    space.set_weights({"nested": 4})
    space.set_graph("full")
    assert space.model.weights == corewalk.load_model("basic", graph="full").with_weights(nested=4).weights


def test_text_and_pair_feature_documents_each_keep_their_own_weights():
    space = Workspace()
    space.set_weights({"stop": 7})
    (added,) = space.add_documents([reference("walk/bush")])
    assert added.name == "bush (2)"
    space.set_weights({"link": -1})
    assert space.model.weights == {"pronoun_agrees": 0, "link": -1, "stop": 0}
    space.select("chain")
    assert space.model.stop == 7


def test_loading_a_file_twice_adds_it_once_even_where_its_name_was_taken():
    space = Workspace()
    for _ in range(2):
        space.add_documents([reference("walk/bush"), sample("chain")])
    assert len(space.documents) == len(Workspace().documents) + 1


def test_a_pin_follows_its_words_through_an_edit():
    space = Workspace()
    chain = space.document
    space.pin(chain, 4)
    space.replace_document(replace(chain, mentions=chain.mentions[1:], labels=chain.labels[1:]), "an edit")
    assert space.state.pins == {"chain": (3,)}
    assert 3 in space.gold_roots(space.document)


def test_a_conjunction_that_the_set_already_has_or_cannot_make_is_left_out():
    rich = corewalk.feature_set("rich")
    crossed = next(name for name in rich.names if name.count(" & ") == 1).split(" & ")
    assert features_for([sample("chain")], "rich", [crossed, ["no", "such"]]).names == rich.names


def test_a_failed_run_keeps_its_message():
    space = Workspace([sample("chain").without_labels()])
    run = space.train(space.documents)
    run.wait()
    assert "no gold labels" in run.error


def test_rich_shows_first_the_weights_that_act_on_the_mention_and_keeps_their_order():
    space = Workspace()
    space.use_model("rich")
    space.select(mention=2)

    def names():
        return [row["name"] for row in panel_data(space, space.resolution())["sliders"]]

    before, pairs = names(), space.resolution().pairs
    acting = {pairs.names[column] for column in pairs.rows(slice(*pairs.starts[2:4])).nonzero()[1]}
    assert before[0] == "stop"
    assert set(before[1:10]) <= acting
    space.set_weights({before[5]: 0})
    assert names() == before
    space.view["explore.search"] = "GENDER"
    assert names()
    assert all("gender" in name for name in names())


def test_the_max_antecedent_models_choices_are_marked_and_sum_to_one():
    space = Workspace()
    space.use_model("basic, max-antecedent")
    space.select(mention=7)
    view = Exploration.of(space, gold=True)
    choices, new = view.choices
    assert sum(choice.probability for choice in choices) + new == pytest.approx(1)
    assert sorted(space.document.label_numbers[list(view.looks()["notes"].keys() - {7})]) == [0, 1, 2]


@pytest.mark.parametrize("train", [False, True])
def test_a_link_reproduces_the_view(train):
    space = Workspace()
    space.select("pronoun-first", 3)
    space.set_graph("full")
    if train:
        trained(space, graph="full")
    space.set_weights({"stop": 1 / 3})
    space.set_decoder("best-link")
    space.pin(space.document, 1)
    space.view["explore.picture"] = "P"
    other = Workspace([])
    open_link(other, parse_qs(link_query(space)))
    assert other.resolution().to_json(True) == space.resolution().to_json(True)
    assert (other.mention, other.view["explore.picture"], other.state.pins) == (3, "P", space.state.pins)


@pytest.mark.parametrize("query", ["sample=x", "sample=bush&weight=stop%3Dx", "sample=bush&weight=no%3D1"])
def test_a_bad_link_changes_nothing(query):
    space = Workspace([])
    with pytest.raises(CorewalkError):
        open_link(space, parse_qs(query))
    assert not space.documents


@pytest.mark.parametrize("case", ["shipped", "trained", "rich", "own features", "table", "hostile"])
def test_show_as_python_reproduces_the_numbers(case, capsys):
    space = Workspace()
    space.select("news", 7)
    if case == "trained":
        trained(space, model="max-antecedent")
    elif case == "rich":
        trained(space, features="rich", max_steps=4)
    elif case == "own features":
        space.add_documents([reference("walk/seven-mentions")])
    elif case == "table":
        space.add_documents(corewalk.load(CASES / "mentions-from-a-spreadsheet.csv"))
    elif case == "hostile":
        words = [*HOSTILE, "'''", '"\\', "\u2028"]
        space.add_documents(corewalk.loads(json.dumps({"sentences": [words], "mentions": [[0, 1], [5, 7]]})))
    space.set_weights({space.model.features.names[-1]: 0.123456789})
    script = {}
    exec(as_python(space), script)
    assert script["resolution"].to_json(True) == space.resolution().to_json(True)
    assert str(space.resolution().roots) in capsys.readouterr().out


def test_the_store_gives_each_visitor_their_own_and_drops_the_long_idle():
    now = [0]
    store = Store(lambda: now[0])
    key, first = store.open(None)
    run = first.train(first.documents, restarts=200)
    assert store.open(key) == (key, first)
    assert store.open("chosen-by-a-stranger")[0] not in (key, "chosen-by-a-stranger")
    now[0] = IDLE_SECONDS + 1
    store.open(None)
    run.wait()
    assert run.fit.to_json()["restarts"][199:] == []
    assert store.open(key)[1] is not first
