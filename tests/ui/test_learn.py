from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from corewalk.lessons import lessons
from corewalk.lessons.exercise import Exercise, LessonView, read_exercise
from corewalk.lessons.regions_view import RegionsView
from corewalk.ui.exercises import EXERCISE

EXERCISES = Path(__file__).parent.parent / "lessons" / "exercises"
SCREENS = [(lesson, part) for lesson in lessons().values() for part in lesson.parts]


def press(app: AppTest, label):
    assert not next(button for button in app.button if button.label == label).click().run().exception
    return app


def follow(app, **query):
    app.query_params.update(query)
    assert not app.run().exception
    return app


def upload(app, content):
    assert not app.file_uploader[0].set_value(("mine.json", content, "application/json")).run().exception
    return app


def test_a_class_can_go_from_the_first_screen_to_the_last(open_page):
    app = open_page("learn")
    for lesson, part in SCREENS:
        assert app.subheader[0].value == f"{lesson.number}. {lesson.title}"
        assert app.query_params["lesson"] in (lesson.name, [lesson.name])
        assert part.verdict.because in press(app, "Check").info[0].value
        assert not app.error
        if part is not SCREENS[-1][1]:
            press(app, "▶")


def test_a_url_opens_its_lesson_and_a_prediction_is_marked_and_outlives_a_reload(open_page):
    app = follow(open_page("learn"), lesson="backward-or-full", part="2")
    app.radio[0].set_value("Hardly any").run()
    assert "✗" in press(app, "Check").warning[0].value
    reloaded = open_page("learn")
    assert "All of them" in reloaded.warning[0].value
    press(reloaded, "Reset").radio[0].set_value("All of them").run()
    assert "✓" in press(reloaded, "Check").success[0].value


def test_a_wrong_url_or_a_damaged_view_gives_the_first_lesson(open_page, workspace):
    workspace.view.update(
        {"learn.place": [["x"]], "learn.game.Walkers": {"values": 3, "guess": [], "checked": 1}}
    )
    app = follow(open_page("learn"), lesson="regoins", part="-1")
    assert "regions" in app.toast[0].value
    assert app.subheader[0].value == "1. The game"


@pytest.mark.parametrize(
    "part", [part for _, part in SCREENS if part.page == "regions"], ids=lambda p: p.title
)
def test_regions_repeats_the_lessons_run_at_its_step_and_saves_it_again(part, open_page, workspace):
    open_page("regions")
    view = part.picture(part.verdict.shown_by).opens
    view.open_in(workspace, "the lesson")
    open_page("regions")
    again = RegionsView.of(workspace)
    assert again.options.to_json() | {"features": ""} == view.options.to_json() | {"features": ""}
    assert (again.document, again.step) == (view.document, view.step)
    assert view.run in (None, again.run)


def test_a_regions_exercise_on_a_text_opens_in_regions_as_it_was_saved(open_page, workspace):
    names = ["constant", "same_head", "gender_agrees"]
    settings = {
        "document": "chain",
        "features": names,
        "optimizer": "lbfgs",
        "l2": 0.5,
        "across": "same_head",
    }
    workspace.view.update({f"regions.{key}": value for key, value in settings.items()})
    open_page("regions")
    saved = Exercise(RegionsView.of(workspace), "Why?").text()
    workspace.view.clear()
    workspace.remove_documents(["chain"])
    read_exercise(saved, "saved.json").part.picture().opens.open_in(workspace, "the exercise")
    open_page("regions")
    assert Exercise(RegionsView.of(workspace), "Why?").text() == saved


def test_an_exercise_offers_only_its_controls_and_its_question_stays_text(open_page, workspace):
    question = "# Why **not** <b>$x$</b> ![a](b.png)?"
    view = LessonView("learning-the-roots", "Collapse", {"step": 3})
    app = upload(open_page("learn"), Exercise(view, question, ["step"], "*So*").text().encode())
    assert [text.value for text in app.text] == [question]
    assert "Next step ▶" in [button.label for button in app.button]
    assert "training" not in [group.label for group in app.get("button_group")]
    assert press(app, "Show the answer").text[1].value == "*So*"
    press(app, "Close")
    assert EXERCISE not in workspace.scratch


def test_a_damaged_exercise_gets_a_message_and_changes_nothing(open_page, workspace):
    app = upload(open_page("learn"), (EXERCISES / "version-1-explore.json").read_bytes()[:300])
    assert "mine" in app.toast[0].value
    assert EXERCISE not in workspace.scratch
    assert app.subheader[0].value == "1. The game"
