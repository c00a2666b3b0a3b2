import csv

import msgspec
import pytest

from corewalk.app.controllers import tab as tabs
from corewalk.app.controllers.data import DataPage, OpenWorkspace
from corewalk.app.controllers.events import Stop
from corewalk.app.controllers.learn.exercise import Exercise
from corewalk.app.controllers.learn.page import LearnPage, Move, OpenExercise, OpenPicture
from corewalk.app.controllers.regions import RegionsPage, RunToTheEnd, SetStart, TakeToExplore
from corewalk.app.snapshots.regions import RegionsSnapshot
from corewalk.core import limits
from corewalk.models import train
from corewalk.regions.example import START, example_fit
from corewalk.regions.search import RegionSearch
from tests.app.controllers.support import act, choose, fork, model_of, new_tab

LONG = {"optimizer": "overshoot", "max_steps": 10_000, "restarts": 30}


@pytest.fixture
def page(tab):
    return tab.page(RegionsPage)


def running(page, monkeypatch, **settings):
    monkeypatch.setattr(tabs, "QUICK_SECONDS", 0.02)
    run = choose(page, **settings).data()
    assert run.running
    return run


def stopped(page, monkeypatch, **settings):
    run = running(page, monkeypatch, **settings)
    act(page, Stop((run,)))
    run.wait()
    monkeypatch.setattr(tabs, "QUICK_SECONDS", 60)
    return page.data()


def test_it_opens_on_the_example_and_keeps_its_run(page):
    fit = page.data().fit
    assert fit.objective == example_fit().objective
    assert page.data().fit is fit


def test_the_headline_the_trace_and_the_weights_are_those_of_the_run_shown(tab, page):
    runs = example_fit(restarts=4).search.runs
    assert len({round(run.objective, 4) for run in runs}) > 1
    for number, run in enumerate(runs):
        data = choose(page, restarts=4, run=number).data()
        assert data.headline.startswith(f"Run {number}: **{run.objective:.6g}**".replace("-", "−"))
        objectives = [step.objective for step in run.trace]
        assert [
            float(row["objective"]) for row in csv.DictReader(data.fit.trace_csv().splitlines())
        ] == objectives
        assert [step["objective"] for step in data.fit.to_json()["trace"]] == objectives
        act(page, TakeToExplore(data.name, data.fit))
        assert model_of(tab).vector.tolist() == run.weights.tolist()


def test_a_loaded_document_on_a_slice_or_with_two_features(page):
    assert choose(page, document="dialogue").data().plane.kind == "projection"
    assert choose(page, across="same_head").data().plane.titles == ("same_head", "constant")
    choose(page, features=["same_pronoun", "sentence_distance"])
    act(page, SetStart("dialogue", {"same_pronoun": 2}))
    assert (page.data().fit.trace[0].weights.tolist(), page.data().plane.kind) == ([2, 0], "whole")


def test_a_stopped_search_says_so_until_it_is_run_again(page, monkeypatch):
    data = stopped(page, monkeypatch, **LONG)
    assert f"Stopped when {len(data.labels) - 1} of 30 runs had finished" in data.headline
    assert page.settings().snapshot.search == data.snapshot.search
    act(page, RunToTheEnd())
    assert page.settings().snapshot.search.stopped_after is None


def test_a_stopped_comparison_cites_no_maximum(page, monkeypatch):
    data = stopped(page, monkeypatch, mode="Compare", max_steps=10_000)
    assert data.gap_note.startswith("No gap is known: the comparison was stopped")
    assert {outcome.gap for outcome in data.comparison.outcomes} == {None}


def test_the_comparison_gives_gaps_or_says_why_not(page, monkeypatch):
    data = choose(page, mode="Compare", max_steps=30).data()
    assert [round(outcome.gap, 2) for outcome in data.comparison.outcomes[::4]] == [1.11, 0]
    assert "that enumerate found" in data.gap_note
    monkeypatch.setattr(limits, "REGIONS", 5)
    assert "limit of 5" in choose(page, seed=1).data().gap_note


@pytest.mark.parametrize("compare", [False, True])
@pytest.mark.parametrize("points", [1, 4, 7, 11])
def test_a_stopped_search_is_repeated_exactly(compare, points):
    fit, heard = example_fit(restarts=4), []
    first = RegionSearch(fit.documents, fit.options, compare).run(
        lambda step: heard.append(step) or len(heard) == points
    )
    assert first.search.stopped_after == points
    assert [each.to_json() for each in first.search.run().fits] == [each.to_json() for each in first.fits]


def test_an_exercise_from_a_stopped_run_ends_where_it_was_stopped(page, monkeypatch):
    data = stopped(page, monkeypatch, **LONG)
    student = new_tab([]).page(LearnPage)
    act(student, OpenExercise("a.json", Exercise(data.snapshot, "Why?", ["l2"]).text().encode()))
    assert student.data().picture.highs["step"] == len(data.fit.trace) - 1
    act(student, OpenPicture(student.screen()))
    assert student.tab.page(RegionsPage).data().headline == data.headline

    # Other settings make another search, which shows its progress and can be stopped.
    monkeypatch.setattr(tabs, "QUICK_SECONDS", 0)
    act(student, Move(student.screen(), {"l2": 0.2}))
    run = student.data().search
    act(student, Stop((run,)))
    run.wait()
    assert student.data().picture.opens.search.stopped_after


def test_opening_a_workspace_or_dropping_it_stops_the_search(tab, page, monkeypatch):
    saved = tab.page(DataPage).workspace_file()
    for end in (lambda: act(tab.page(DataPage), OpenWorkspace("a.json", saved)), tab.workspace.stop_jobs):
        run = running(page, monkeypatch, **LONG)
        end()
        run.wait()
        assert run.result.search.stopped_after


def test_a_reload_keeps_the_search_and_the_old_tab_cannot_stop_it(tab, page, monkeypatch):
    run = running(page, monkeypatch, **LONG)
    reloaded = fork(tab).page(RegionsPage)
    choose(page, optimizer="boundary", restarts=1).data()
    assert reloaded.data() is run
    assert not run.stopping


@pytest.mark.parametrize(
    "junk", [None, "x", -7, 1e300, ["x"], {"document": "four peaks", "weights": {"nearness": "x"}}]
)
def test_a_damaged_state_falls_back(tab, page, junk):
    keys = ["document", "mode", "optimizer", "features", "start", "run", "step", "across", "up", "stopped"]
    tab.restore({"regions": dict.fromkeys(keys, junk)})
    assert page.data().fit.trace[0].weights.tolist() == list(START.values())


def test_the_names_first_graph_is_searched_played_and_restored(tab, page):
    data = choose(page, document="pronoun-first", graph="names-first").data()
    document, options = data.snapshot.document, data.snapshot.search.options
    assert (
        data.fit.objective
        == train(document, model="max-antecedent", graph="names-first", optimizer="boundary").objective
    )
    assert data.fit.objective != pytest.approx(choose(page, graph="backward").data().fit.objective)

    other = new_tab()
    other.page(RegionsPage).open(RegionsSnapshot.restore(msgspec.to_builtins(data.snapshot.stored())))
    assert other.page(RegionsPage).data().snapshot.search.options.graph == options.graph
    assert other.page(RegionsPage).data().fit.objective == data.fit.objective
    act(page, TakeToExplore(data.name, data.fit))
    assert model_of(tab).graph == "names-first"
