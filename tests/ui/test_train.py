import json

import pytest
from playwright.sync_api import expect

import corewalk


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception


def words(app):
    return " ".join(element.value for element in app.markdown)


@pytest.mark.parametrize("options", [{}, {"train.model": "max-antecedent", "train.optimizer": "boundary"}])
def test_the_page_trains_as_the_api_does(workspace, open_page, options):
    workspace.view.update({"train.documents": "the selected one", **options})
    app = open_page("train")
    press(app, "Train")
    workspace.runs["run 1"].wait()
    expected = corewalk.train(workspace.document, **{k.removeprefix("train."): v for k, v in options.items()})
    assert f"{expected.objective:.4f}" in words(app.run())
    assert not app.exception


def test_a_combined_feature_is_scored_with_and_without(workspace, open_page):
    workspace.view.update(
        {"train.parts": ["from_pronoun", "nested"], "train.folds": 2, "train.max_steps": 20}
    )
    app = open_page("train")
    press(app, "Add")
    press(app, "Evaluate with and without")
    for job in workspace.evaluations.values():
        job.wait()
    plain, added = (job.result.conll_f1 for job in workspace.evaluations.values())
    assert f"{100 * (added - plain):+.2f}" in words(app.run())


def test_a_model_uploads_and_a_bad_one_loses_nothing(workspace, open_page):
    workspace.view["train.section"] = "Model files"
    app = open_page("train")
    text = json.dumps(corewalk.load_model("basic").with_weights(stop=1.25).to_json()).encode()
    app.file_uploader[0].set_value(("mine.json", text, "application/json")).run()
    app.file_uploader[0].set_value(("cut.json", text[:-9], "application/json")).run()
    assert "cut" in app.error[0].value
    assert (workspace.tuned.name, workspace.model.stop) == ("mine", 1.25)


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
