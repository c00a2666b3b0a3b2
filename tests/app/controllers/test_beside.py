"""Links, runs and exercises open beside a person's work, and never over it."""

from urllib.parse import parse_qs

import pytest

from corewalk.app.controllers.events import UseRun
from corewalk.app.controllers.explore import OpenCopy, OpenLink
from corewalk.app.controllers.learn.exercise import Exercise
from corewalk.app.controllers.learn.page import LearnPage, Move, OpenExercise, OpenOffered
from corewalk.app.snapshots.links import link_query
from corewalk.models import corrections as make
from tests.app.controllers.support import act, explore, move, new_tab, pin, set_graph, train, use_model
from tests.app.controllers.test_entities import correct, paste


def work_on(tab, name):
    state, page = tab.workspace.state, explore(tab, name)
    return state.pins.get(name), state.corrections.get(name), page.snapshot().resolution.roots


@pytest.mark.parametrize("lecturer_corrects", [False, True])
def test_a_link_to_a_text_keeps_the_students_corrections(tab, lecturer_corrects):
    lecturer = new_tab()
    name = paste(lecturer).name
    if lecturer_corrects:
        correct(explore(lecturer), make.root, 3)
    shared = explore(lecturer).snapshot()
    act(explore(tab), OpenCopy(shared))
    correct(explore(tab), make.merge, 1, 2)
    own = work_on(tab, name)

    for _ in range(2):
        assert f"Opened as {name} (2)" in act(explore(tab), OpenCopy(shared))
        assert explore(tab).snapshot().resolution.roots == shared.resolution.roots != own[2]
    assert work_on(tab, name) == own
    assert tab.workspace.state.find(f"{name} (3)") is None


def test_a_samples_link_keeps_pins_corrections_and_moved_weights(tab):
    lecturer = new_tab()
    move(lecturer, stop=-1)
    link = OpenLink(parse_qs(link_query(explore(lecturer, "chain").snapshot())))
    move(tab, constant=1)
    explore(tab, "chain")
    pin(tab, 2)
    correct(explore(tab), make.root, 4)
    own = work_on(tab, "chain")

    assert "choose basic under Model" in act(explore(tab), link)
    assert (tab.document.name, tab.edited.changes) == ("chain (2)", {"stop": -1})
    move(tab, stop=-2)
    first = tab.edited.name
    act(explore(tab), OpenLink(link.query))
    assert tab.edited.changes == {"stop": -1}
    use_model(tab, first)
    assert tab.edited.changes == {"stop": -2}
    use_model(tab, "basic")
    assert (tab.edited.changes, work_on(tab, "chain")) == ({"constant": 1}, own)


def test_using_a_run_again_keeps_its_fixes(tab):
    name, fit = train(tab, use=True, max_steps=3)
    fixed = tab.edited.with_fix({"stop": 1.5}, tab.document, "a request", "its effect")
    tab.workspace.apply("a fix", tab.workspace.state.using(fixed))
    set_graph(tab, "full")
    for other in (name, "basic"):
        use_model(tab, other)
        assert "keeps the 1 weight" in act(explore(tab), UseRun(name, fit, "explore"))
        assert (tab.edited.name, tab.edited.changes, tab.edited.fixes) == (name, {"stop": 1.5}, fixed.fixes)


def test_another_exercise_keeps_what_was_done_in_the_first(tab):
    first, second = (Exercise(explore(tab).snapshot(), why, ["stop"]).text() for why in ("Why?", "How?"))
    page, tab.exercises = tab.page(LearnPage), {"first": first}
    act(page, OpenOffered("first"))
    act(page, Move(page.screen(), {"stop": 1.25}))
    act(page, OpenExercise("second.json", second.encode()))
    assert page.values(page.screen())["stop"] != 1.25
    act(page, OpenOffered("first"))
    assert page.values(page.screen())["stop"] == 1.25
