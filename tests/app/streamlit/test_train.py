import json

import pytest
from playwright.sync_api import expect

import corewalk
from corewalk.app.controllers.train.page import TrainPage
from tests.app.controllers.support import choose, explore, model_of, pin
from tests.app.streamlit.support import press, shown, upload, words


@pytest.mark.parametrize("options", [{}, {"model": "max-antecedent", "optimizer": "boundary"}])
def test_the_page_trains_as_the_api_does(tab, open_page, options):
    choose(tab.page(TrainPage), documents="the selected one", **options)
    app = press(open_page("train"), "Train")
    tab.workspace.state.runs["run 1"].wait()
    assert corewalk.train(tab.document, **options).summary in words(app.run())
    assert not app.exception


def test_a_number_that_arrives_with_the_click_counts(tab, open_page):
    app = open_page("train")
    app.number_input(key="train.l2").set_value(7.0)
    press(app, "Train")
    assert tab.workspace.state.runs["run 1"].options.l2 == 7


def test_a_pin_in_the_way_is_named_and_freed_on_the_page(tab, open_page):
    explore(tab, "pronoun-first")
    pin(tab, 1)
    app = open_page("train")
    assert "'Nora Finch') is pinned" in shown(app.warning)
    assert not press(app, "Free").warning


def test_a_combined_feature_is_scored_with_and_without(tab, open_page):
    choose(tab.page(TrainPage), parts=["from_pronoun", "nested"], folds=2, max_steps=20)
    app = press(press(open_page("train"), "Add"), "Evaluate with and without")
    runs = tab.workspace.state.evaluations.values()
    for run in runs:
        run.wait()
    plain, added = (run.result.conll_f1 for run in runs)
    assert f"{100 * (added - plain):+.2f}" in words(app.run())


def test_a_folds_file_takes_the_place_of_the_number_until_it_is_dropped(tab, open_page):
    choose(tab.page(TrainPage), section="Cross-validate")
    app = upload(open_page("train"), ("mine", b"bush\t1\nchain\t2\n"))
    assert "Folds" not in [box.label for box in app.number_input]
    assert "Folds" in [box.label for box in press(app, "Folds of mine ✕").number_input]


def test_a_model_uploads_and_a_bad_one_loses_nothing(tab, open_page):
    choose(tab.page(TrainPage), section="Model files")
    text = json.dumps(corewalk.load_model("basic").with_weights(stop=1.25).to_json()).encode()
    app = upload(upload(open_page("train"), ("mine.json", text)), ("cut.json", text[:-9]))
    assert "cut.json: line 1: the JSON is cut off" in shown(app.toast)
    assert (tab.edited.name, model_of(tab).stop) == ("mine", 1.25)


def test_a_running_fit_outlives_a_reload_and_stops_at_its_best(visitor):
    page = visitor.open("/train").page
    page.get_by_role("spinbutton", name="Restarts").fill("200")
    page.keyboard.press("Enter")
    visitor.settle()
    page.get_by_test_id("stButton").get_by_text("Train").first.click()
    expect(page.get_by_text("Objective, penalty included")).to_be_visible()
    page.reload()
    page.get_by_test_id("stButton").get_by_text("Stop").first.click()
    visitor.click("Download")
    with page.expect_download() as download:
        page.get_by_test_id("stDownloadButton").get_by_text("Trace as JSON").first.click()
    assert len(json.loads(download.value.path().read_text())["restarts"]) < 200
