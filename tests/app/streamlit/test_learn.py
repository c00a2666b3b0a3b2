from corewalk.app.controllers.learn.exercise import Exercise, LessonSnapshot
from corewalk.app.controllers.learn.page import LearnPage
from corewalk.app.lessons import lessons
from tests.app.streamlit.support import press, upload, words
from tests.support import STORED

SCREENS = [(lesson, part) for lesson in lessons().values() for part in lesson.parts]


def follow(app, **query):
    app.query_params.update(query)
    assert not app.run().exception
    return app


def test_a_class_can_go_from_the_first_screen_to_the_last(open_page):
    app = open_page("learn")
    for lesson, part in SCREENS:
        assert app.subheader[0].value == f"{lesson.number}. {lesson.title}"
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


def test_a_wrong_url_or_a_damaged_view_gives_the_first_lesson(open_page, tab):
    tab.restore({"learn": {"place": [["x"]], "progress": {"game.Walkers": {"values": 3}}, "exercise": 1}})
    app = follow(open_page("learn"), lesson="regoins", part="-1")
    assert "regions" in app.toast[0].value
    assert app.subheader[0].value == "1. The game"


def test_a_regions_exercise_is_drawn_at_its_step(open_page):
    app = upload(open_page("learn"), ("mine.json", (STORED / "exercise-1-regions.json").read_bytes()))
    assert "Step 4 of 8" in words(press(app, "Next step ▶"))


def test_an_exercise_offers_only_its_controls_and_its_question_stays_text(open_page, tab):
    question = "# Why **not** <b>$x$</b> ![a](b.png)?"
    view = LessonSnapshot("learning-the-roots", "Collapse", {"step": 3})
    app = upload(
        open_page("learn"), ("mine.json", Exercise(view, question, ["step"], "*So*").text().encode())
    )
    assert [text.value for text in app.text] == [question]
    assert "Next step ▶" in [button.label for button in app.button]
    assert "training" not in [group.label for group in app.get("button_group")]
    assert press(app, "Show the answer").text[1].value == "*So*"
    press(app, "Close")
    assert tab.page(LearnPage).state.exercise is None


def test_a_damaged_exercise_gets_a_message_and_changes_nothing(open_page, tab):
    app = upload(open_page("learn"), ("mine.json", (STORED / "exercise-1-explore.json").read_bytes()[:300]))
    assert "mine" in app.toast[0].value
    assert tab.page(LearnPage).state.exercise is None
    assert app.subheader[0].value == "1. The game"
