import pytest

import corewalk
from corewalk.app.controllers.events import Change, Pin, Redo, Undo, UseRun
from corewalk.app.controllers.train.options import with_conjunctions
from corewalk.app.controllers.train.page import TrainPage
from corewalk.app.controllers.train.state import DeleteRun, Evaluate, LoadFolds, Train
from corewalk.figures.evaluation import evaluations_spec
from tests.app.controllers.support import act, choose, explore, model_of, move, pin, refused, train, use_model


@pytest.fixture
def page(tab):
    return choose(tab.page(TrainPage), max_steps=3, folds=2)


def evaluate(page, **options):
    act(choose(page, **options), Evaluate())
    for run in page.workspace.state.evaluations.values():
        run.wait()
    return page.data().evaluations


def test_a_deletion_removes_one_run_can_be_undone_and_frees_no_name(tab, page):
    for _ in range(3):
        train(tab)
    shown = page.data().runs
    assert "Undo" in act(page, DeleteRun(shown.name, shown.shown))
    refused(page, DeleteRun(shown.name, shown.shown))
    assert list(page.data().runs.titles) == ["run 1", "run 2"]
    assert train(tab)[0] == "run 4"
    act(page, Undo())
    assert list(page.data().runs.titles) == ["run 1", "run 2", "run 3", "run 4"]


def test_no_undo_loses_a_run(tab, page):
    move(tab, stop=1)
    name, _ = train(tab)
    for event in (Undo(), Undo(), Redo()):
        act(page, event)
        assert name in page.data().runs.titles


def test_one_press_of_train_starts_one_run(page):
    press = Train()
    for _ in range(2):
        act(page, press)
        page.workspace.state.runs["run 1"].wait()
    assert list(page.workspace.state.runs) == ["run 1"]


def test_using_a_run_gives_its_own_weights(tab, page):
    name, fit = train(tab, use=True)
    use_model(tab, "basic")
    move(tab, stop=9)
    act(page, UseRun(name, fit, "explore"))
    assert (model_of(tab).weights, tab.destination) == (fit.model.weights, "explore")


@pytest.mark.parametrize("event", [Train(), Evaluate()], ids=str)
def test_a_pin_that_stands_in_the_way_is_named_before_anything_runs(tab, page, event):
    explore(tab, "pronoun-first")
    pin(tab, 1)
    message = refused(page, event)
    assert message == page.data().setup.obstacle
    assert "pronoun-first: mention 1 ('Nora Finch') is pinned" in message
    act(page, Pin(tab.document, 1, False))
    assert page.data().setup.obstacle is None


def test_cross_validation_trains_with_the_pins(tab, page):
    explore(tab, "pronoun-first")
    pin(tab, 1)
    found = evaluate(page, graph="full")
    assert "1 pin" in found.shown
    assert found.done[found.shown].options["pins"] == {"pronoun-first": [1]}


def test_a_failed_evaluations_error_goes_with_the_next_result(page):
    assert "99 folds need" in evaluate(page, folds=99).error
    found = evaluate(page, folds=2)
    assert (found.error, len(found.done)) == (None, 1)


def test_evaluations_are_named_by_what_sets_them_apart(tab, page):
    folds = "".join(f"{each.name}\t{place % 3}\n" for place, each in enumerate(tab.workspace.documents))
    evaluate(page)
    evaluate(page, folds=3)
    evaluate(page, documents="pick", picked=["bush", "chain", "news"])
    evaluate(page, conjunctions=[["from_pronoun", "nested"]])
    act(page, LoadFolds("mine.tsv", folds.encode()))
    found = evaluate(page, conjunctions=[["from_name", "nested"]], documents="all")
    titles = [name.partition(": ")[2] for name in found.done]
    # The fourth is the third again, as what the added feature is compared with.
    assert len(set(titles)) == len(titles) - 1 == 6
    assert titles[-1].endswith("+ from_name & nested, folds of mine.tsv, on 9 documents")
    act(page, Change("folds_file", None))
    assert "3 folds" in evaluate(page).shown


def test_a_score_from_weights_trained_on_the_documents_is_not_called_held_out(tab, page):
    found = evaluate(page, start_from="basic")
    assert "held-out" in evaluations_spec(found.done, found.shown)["layout"]["title"]["text"]
    explore(tab, "bush")
    first, _ = train(tab)
    explore(tab, "chain")
    second, _ = train(tab, start_from=first)
    found = evaluate(page, documents="all", start_from=second)
    assert sorted(found.done[found.shown].to_json()["not_held_out"]) == ["bush", "chain"]
    assert "held-out" not in evaluations_spec(found.done, found.shown)["layout"]["title"]["text"]


def test_options_in_a_popover_are_told_on_the_page(page):
    choose(page, one_stage=True, seed=4)
    assert page.data().setup.out_of_sight == ["seed 4", "at most 3 steps", "one stage"]


def test_a_conjunction_that_the_set_already_has_or_cannot_make_is_left_out():
    rich = corewalk.feature_set("rich")
    crossed = next(name for name in rich.names if name.count(" & ") == 1).split(" & ")
    assert with_conjunctions(rich, [crossed, ["no", "such"], ["constant"]]).names == rich.names


def test_a_failed_run_keeps_its_message(page):
    act(choose(page, model="max-antecedent", optimizer="enumerate", restarts=2), Train())
    (run := page.data().runs.shown).wait()
    assert "takes no restarts" in run.error
