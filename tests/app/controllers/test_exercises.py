import json
from dataclasses import replace

import numpy as np
import pytest

import corewalk
from corewalk import CorewalkError
from corewalk.app.controllers.learn.exercise import Exercise, LessonSnapshot, read_exercise
from corewalk.app.lessons.climbing import climb, snapshot_of
from tests.app.controllers.support import explore, new_tab
from tests.support import REFERENCE, STORED

PAGES = ("explore", "regions", "lesson")


def stored(page, version=1):
    return read_exercise((STORED / f"exercise-{version}-{page}.json").read_bytes(), f"{page}.json")


def reopened(view, controls=()):
    return read_exercise(Exercise(view, "Why?", controls).text(), "exercise.json")


def test_a_version_1_view_of_explore_keeps_its_numbers():
    exercise = stored("explore")
    assert exercise.controls == ("stop", "graph")
    view = exercise.part.picture().opens
    assert (view.document.name, view.mention, view.picture) == ("the doctor", 3, "Roots")
    moves = np.exp(6 - 0.4 * np.log([3, 2, 1]))
    assert view.model.resolve(view.document).transitions[3, :3] == pytest.approx(
        moves / (moves.sum() + np.exp(3))
    )


def test_a_version_1_view_of_regions_keeps_its_run():
    picture = stored("regions").part.picture()
    assert (picture.opens.search.options.optimizer, picture.opens.step) == ("overshoot", 3)
    assert picture.reading.startswith("Step 3 of 8, L = −6.049")


def test_a_version_1_lesson_starts_where_the_lecturer_left_it():
    exercise = stored("lesson")
    assert exercise.part.picture().opens.model.weights["stop"] == 2.5
    assert exercise.answer


def test_version_2_keeps_root_shares_and_where_a_run_was_stopped():
    assert stored("explore", 2).view.game_scores()["document"].log_reward == pytest.approx(2 * np.log(0.5))
    assert stored("regions", 2).part.picture().reading.startswith("Step 3 of 8, L = −6.049")


def test_the_file_does_not_name_the_lecturers_folders():
    tab = new_tab(corewalk.load(REFERENCE / "walk" / "bush.json"))
    assert str(REFERENCE) in tab.document.source
    assert str(REFERENCE) not in Exercise(explore(tab).snapshot(), "Why?").text()


def test_a_feature_may_be_named_like_a_control():
    (document,) = corewalk.loads(
        json.dumps({"mentions": ["a", "b"], "pair_features": {"graph": [[0, 0], [1, 0]]}})
    )
    part = reopened(explore(new_tab([document])).snapshot(), ["graph", "weight graph"]).part
    model = part.picture({"graph": "full", "weight graph": 3}).opens.model
    assert (model.graph, model.weights["graph"]) == ("full", 3)


def test_an_exercise_that_offered_a_feature_named_edges_still_offers_its_slider():
    (document,) = corewalk.loads(
        json.dumps({"mentions": ["a", "b"], "pair_features": {"edges": [[0, 0], [1, 0]]}})
    )
    part = reopened(explore(new_tab([document])).snapshot(), ["edges"]).part
    assert part.picture({"edges": 3}).opens.model.weights["edges"] == 3


def test_every_control_of_a_regions_exercise_acts():
    fit = climb("boundary")
    part = reopened(snapshot_of(fit, 2)).part
    assert part.picture().highs == {"step": len(fit.trace) - 1}
    pictures = [part.picture({"picture": name}) for name in ("Map", "Objective", "Regions", "One step")]
    assert len({str(picture.drawn()["layout"]["title"]) for picture in pictures}) == len(pictures)
    moved = part.picture(
        {"optimizer": "region-maxima", "restarts": 2, "l2": 0.5, "start fullness": 1, "step": 99}
    )
    options = moved.opens.search.options
    assert (options.optimizer, options.restarts, options.l2, options.start["fullness"]) == (
        "region-maxima",
        3,
        0.5,
        1,
    )
    assert moved.opens.step == moved.highs["step"]


def test_a_regions_exercise_stays_with_its_run_and_names_it():
    fit = climb("boundary", restarts=4)
    worse = min(range(4), key=lambda run: fit.search.runs[run].objective)
    part = reopened(replace(snapshot_of(fit, 1), run=worse), ["l2"]).part
    for values in ({}, {"l2": 0.5}):
        picture = part.picture(values)
        assert (picture.opens.run, picture.reading[:11]) == (worse, f"Run {worse}, step")


def test_a_question_and_known_controls_are_required():
    view = LessonSnapshot("game", "Walkers", {})
    with pytest.raises(CorewalkError, match="needs a question"):
        Exercise(view, " \n")
    with pytest.raises(CorewalkError, match="unknown control 'stop'"):
        Exercise(view, "Why?", ["stop"])
    with pytest.raises(CorewalkError, match="unknown lesson 'gam'"):
        Exercise(LessonSnapshot("gam", "Walkers", {}), "Why?")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "exercise.json"),
        (b"\xff\x00\x01", "exercise.json"),
        (b'{"format": "corewalk-exercise", "version": 1, "que', "exercise.json: line 1"),
        (b'{"format": "corewalk-model", "version": 1}', "not a corewalk exercise file"),
        (b'{"format": "corewalk-exercise", "version": 4}', "version 4.*upgrade corewalk"),
        (b'{"format": "corewalk-exercise", "version": 1}', "damaged.*missing required field `question`"),
    ],
)
def test_other_files_are_refused_by_name(content, message):
    with pytest.raises(CorewalkError, match=message):
        read_exercise(content, "exercise.json")


@pytest.mark.parametrize("page", PAGES)
def test_any_damaged_value_is_refused_or_harmless(page):
    text = (STORED / f"exercise-1-{page}.json").read_text("utf-8")
    whole, refused = json.loads(text), 0
    paths = [(key,) for key in whole] + [("view", key) for key in whole["view"]]
    paths += [("view", "options", key) for key in ("optimizer", "start", "restarts") if page == "regions"]
    for *parents, key in paths:
        for junk in (None, -1, [[]], {"x": "y"}):
            data = holder = json.loads(text)
            for parent in parents:
                holder = holder[parent]
            holder[key] = junk
            try:
                read_exercise(json.dumps(data), "bad.json")
            except CorewalkError as error:
                refused += str(error).startswith("bad.json: ")
    assert refused > 3 * len(paths)
