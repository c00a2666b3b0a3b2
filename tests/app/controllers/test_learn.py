import pytest

from corewalk.app.controllers.events import Change, Undo
from corewalk.app.controllers.explore import SetDecoder
from corewalk.app.controllers.learn.exercise import Exercise, LessonSnapshot
from corewalk.app.controllers.learn.form import ExerciseForm, Save, Write
from corewalk.app.controllers.learn.page import (
    Check,
    GoTo,
    LearnPage,
    Move,
    OpenExercise,
    OpenPicture,
    follow,
    link_to,
    screens,
)
from corewalk.app.controllers.regions import RegionsPage
from corewalk.app.lessons import find_lesson
from corewalk.app.lessons.pictures import signed
from corewalk.regions import search
from tests.app.controllers.support import act, choose, explore, fork, move, new_tab, refused


def each_screen(page):
    chosen = [screen for screen in screens() if screen.part.page == page]
    return pytest.mark.parametrize("screen", chosen, ids=lambda screen: screen.key)


def opened(tab, screen, **values):
    page = tab.page(LearnPage)
    for event in (
        follow(link_to(screen)),
        Move(screen, values) if values else Check(screen),
        OpenPicture(screen),
    ):
        act(page, event)
    assert tab.destination == screen.part.page
    return page.data().picture


def screen_named(key):
    return next(screen for screen in screens() if screen.key == key)


@each_screen("explore")
def test_explore_gets_the_document_and_the_weights_and_one_undo_takes_them_back(tab, screen):
    move(tab, stop=9)
    act(explore(tab), SetDecoder("best-link"))
    before = tab.workspace.state
    assert opened(tab, screen).opens.stored() == explore(tab).snapshot().stored()
    act(explore(tab), Undo())
    assert tab.workspace.state is before


@pytest.mark.parametrize(
    ("part", "values", "expected"),
    [
        ("Not concave", {"position": 0}, "−1.39"),
        ("Not concave", {"position": 0.4}, None),
        ("Collapse", {"step": 20}, "−2.77"),
        ("Collapse", {"training": "two stages", "step": 3}, None),
        ("Two objectives", {"pronoun_to_subject": 2}, None),
    ],
)
def test_lesson_5s_log_reward_is_explores(tab, part, values, expected):
    reading = opened(tab, screen_named(f"learning-the-roots.{part}"), **values).reading
    shown = signed(explore(tab).snapshot().game_scores()["document"].log_reward)
    assert shown in reading
    assert expected in (None, shown)
    assert tab.workspace.state.pins == {}


@each_screen("regions")
def test_regions_repeats_the_lessons_run_at_its_step(tab, screen):
    wanted, shown = opened(tab, screen).opens, tab.page(RegionsPage).data().snapshot
    assert (shown.search, shown.step) == (wanted.search, wanted.step)
    assert wanted.run in (None, shown.run)


def test_lesson_7_leaves_no_limit_on_later_runs(tab):
    opened(tab, screen_named("finding-the-top.Overshoot"))
    page = tab.page(RegionsPage)
    assert len(page.data().fit.trace) == 9
    assert len(choose(page, restarts=2).data().fit.trace) > 9
    assert page.settings().unusual == []
    assert choose(page, max_steps=8).settings().unusual == ["at most 8 steps"]


def test_lesson_6s_slider_trains_nothing(monkeypatch):
    part = find_lesson("regions").part("Kinks")
    monkeypatch.delattr(search, "fit_quietly")
    assert part.picture({"nearness": 0.7}).opens.search.options.start["nearness"] == 0.7


def test_a_users_document_of_the_same_name_is_left_alone():
    snapshot = find_lesson("probabilities").parts[0].picture().opens
    own = type(snapshot.document).from_tokens(["Mine"], [(0, 0)], name=snapshot.document.name)
    tab = new_tab([own])
    explore(tab).open(snapshot, "the lesson")
    assert tab.workspace.documents[0] is own
    assert tab.document.tokens == snapshot.document.tokens


def test_each_screen_has_a_draft_of_its_own(tab):
    form = tab.page(ExerciseForm)
    first, second = LessonSnapshot("game", "Walkers", {}), LessonSnapshot("regions", "Kinks", {})
    act(form, Write(form.data(first, []).subject, "question", "How many?"))
    assert form.data(second, []).draft.question == ""
    assert form.data(explore(tab).snapshot(), []).draft.question == ""
    assert form.data(first, []).draft.question == "How many?"
    assert "needs a question" in refused(form, Save(second, []))
    act(form, Save(first, []))
    assert "How many?" in tab.download.text


def test_an_exercise_outlasts_a_visit_to_a_lesson_and_a_reload(tab):
    page, exercise = (
        tab.page(LearnPage),
        Exercise(LessonSnapshot("probabilities", "Equations", {}), "Why?", ["stop"]),
    )
    act(page, OpenExercise("a.json", exercise.text().encode()))
    act(page, Move(page.screen(), {"stop": 2.5}))
    act(page, GoTo("game"))
    assert page.screen().exercise is None
    act(page := fork(tab).page(LearnPage), Change("in_exercise", True))
    assert (page.screen().exercise.question, page.data().values["stop"]) == ("Why?", 2.5)
