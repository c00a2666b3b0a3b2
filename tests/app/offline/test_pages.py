import json
from collections import Counter

import pytest

import corewalk
from corewalk import CorewalkError
from corewalk.app.controllers.learn import form
from corewalk.app.controllers.learn.exercise import Exercise, LessonSnapshot
from corewalk.app.controllers.learn.web_pages import SaveRun, SaveView, WebPages, exercise_page, snapshot_page
from corewalk.app.controllers.regions import RegionsPage
from corewalk.app.lessons import find_lesson
from corewalk.app.lessons.climbing import search_from
from corewalk.app.lessons.controls import Slider
from corewalk.app.offline.grid import axes_of, count_of
from corewalk.app.snapshots.explore import ExploreSnapshot
from corewalk.app.snapshots.regions import RegionsSnapshot
from corewalk.core import limits
from corewalk.core.progress import ignore
from corewalk.models import drafts
from tests.app.controllers.support import act, add, choose, explore, move, new_tab
from tests.app.offline.support import frame_at, screens_in, words_of

(STORY,) = corewalk.loads("[Ada Quill]1 met [Tom]2. [She]1 waved, and [he]2 left.")
VIEW = ExploreSnapshot(STORY, corewalk.load_model("basic"), 2)


def screen_of(view, controls=(), question="Why?", answer=""):
    (screen,) = screens_in(exercise_page(Exercise(view, question, controls, answer).text(), ignore))
    return screen


def saved(page, event):
    """The file that the event's job makes."""
    act(page, event)
    page.tab.saving.wait()
    page.tab.finish_saving()
    assert page.tab.take_notices() == []
    return page.tab.download


@pytest.fixture
def coarse(monkeypatch):
    monkeypatch.setattr("corewalk.app.controllers.learn.web_pages.USUAL_FRAMES", 40)
    monkeypatch.setattr("corewalk.app.controllers.learn.web_pages._SEARCH_FRAMES", 1)


def test_sliders_stop_at_round_numbers_and_exactly_where_they_start_and_where_check_puts_them():
    sliders = [Slider("a", 0.123, -10, 10, ""), Slider("b", 1, 0, 1.6, "")]
    first, second = axes_of(sliders, {"b": 1.57}, {}, 1000)
    assert 250 < count_of([first, second]) <= 1000
    assert {0.123, -10, 0, 10} <= set(first.stops)
    assert {1, 1.57, 0, 1.6} <= set(second.stops)
    assert all(stop == round(stop, 2) for stop in first.stops if stop != 0.123)


@pytest.mark.usefixtures("coarse")
def test_each_frame_of_a_view_has_the_numbers_of_the_model_with_those_weights():
    (screen,) = screens_in(snapshot_page(VIEW, ["stop", "gender_agrees"], ignore))
    stops = {each["name"]: each["stops"] for each in screen["stage"]["controls"]}
    readings = set()
    for stop in stops["stop"]:
        for agrees in stops["gender_agrees"]:
            frame = frame_at(screen, stop=stop, gender_agrees=agrees)
            resolution = VIEW.model.with_weights(stop=stop, gender_agrees=agrees).resolve(STORY)
            assert frame["text"]["roots"] == resolution.roots
            chance = resolution.root_distribution(2).max()
            assert chance > 0.99 or f"P = {chance:.2f}" in frame["reading"]
            readings.add(frame["reading"])
    assert len(readings) > 5


@pytest.mark.usefixtures("coarse")
@pytest.mark.filterwarnings("ignore:.*marks no mentions")
def test_a_familys_slider_scales_from_the_unscaled_weights_even_if_it_was_saved_at_zero():
    tab = new_tab()
    document = add(tab, *corewalk.loads("Ada Quill met Tom. She waved, and he left with her."))
    explore(tab, document.name, 2)
    move(tab, **{"family:gender": 0})
    (screen,) = screens_in(snapshot_page(explore(tab).snapshot(), ["family:gender"], ignore))
    for factor in (0, 1, 2):
        resolution = corewalk.load_model("rich").with_scaled_families(gender=factor).resolve(document)
        reading = frame_at(screen, **{"family:gender": factor})["reading"]
        assert f"P = {corewalk.figures.style.probability(resolution.root_distribution(2).max())}" in words_of(
            reading
        )
    assert frame_at(screen)["reading"] != frame_at(screen, **{"family:gender": 1})["reading"]


@pytest.mark.usefixtures("coarse")
def test_no_frame_of_a_long_text_is_a_draft(monkeypatch):
    monkeypatch.setattr(drafts, "FEWEST_MENTIONS", 1)
    view = ExploreSnapshot(STORY.without_labels(), VIEW.model, 2)
    (screen,) = screens_in(snapshot_page(view, ["stop"], ignore))
    assert {frame["text"]["draft"] for frame in screen["stage"]["frames"].values()} == {False}


def test_the_first_walkers_of_the_files_crowd_are_the_walkers_of_the_app():
    screen = screen_of(LessonSnapshot("game", "Walkers", {"walkers": 11}), ["walkers"])
    crowd = frame_at(screen)["walkers"]["walkers"]
    assert len(crowd) == screen["stage"]["controls"][0]["high"] == 10_011
    for count in (1, 11, 1000, 2345, 10_011):
        live = find_lesson("game").parts[0].picture({"walkers": count}).walkers
        tally = Counter(walker["row"] for walker in crowd[:count])
        assert [tally[place] for place in range(3)] == [row["count"] for row in live["rows"]]
        assert crowd[:count][-1000:] == live["walkers"]


@pytest.mark.usefixtures("coarse")
def test_each_setting_of_a_regions_exercise_has_all_the_steps_of_its_own_run():
    screen = screen_of(RegionsSnapshot(search_from([3, 1], "region-maxima")), ["step", "start nearness"])
    lengths = set()
    for start in screen["stage"]["controls"][1]["stops"]:
        trace = search_from([start, 1], "region-maxima").run().fits[0].trace
        last = frame_at(screen, step=len(trace) - 1, **{"start nearness": start})
        assert last["highs"] == {"step": len(trace) - 1}
        assert f"L = {trace[-1].objective:.3f}".replace("-", "−") in last["reading"]
        lengths.add(len(trace))
    assert len(lengths) > 1


def test_a_setting_that_the_model_refuses_has_its_reason_in_place_of_a_picture(monkeypatch):
    monkeypatch.setattr(limits, "DENSE_MENTIONS", 2)
    screen = screen_of(VIEW, ["graph"])
    assert "past the full graph's limit" in frame_at(screen, graph="full")["refusal"]
    assert "The root of 2" in frame_at(screen)["reading"]


def test_too_many_settings_or_bytes_are_refused_with_the_cause(monkeypatch):
    with pytest.raises(CorewalkError, match=r"up to 3,000.*4 for mention × 8 for picture.*fewer controls"):
        screen_of(VIEW, ["mention", "picture", "graph", "edges", "stop", "constant"])
    monkeypatch.setattr(limits, "WEB_PAGE_BYTES", 10**6)
    with pytest.raises(CorewalkError, match="the limit is 1 MB"):
        screen_of(VIEW)


def test_a_users_words_stay_text():
    words = "</title></script><img src=x onerror=alert(1)> **b** $x$"
    (document,) = corewalk.loads(
        json.dumps({"doc_key": words, "sentences": [["<img>", "ran"]], "clusters": [[[0, 0]]]})
    )
    view = ExploreSnapshot(document, VIEW.model, 0)
    assert "<img" not in snapshot_page(view, [], ignore)
    screen = screen_of(view, question=words, answer=words)
    assert words_of(screen["question"]) == words_of(screen["check"]["verdicts"][0]) == words
    assert "<img" not in screen["question"] + screen["check"]["verdicts"][0] + frame_at(screen)["reading"]


def test_a_view_and_an_exercise_are_made_in_a_job_and_downloaded():
    tab = new_tab([STORY])
    pages = choose(tab.page(WebPages), sliders=("a weight of another model",))
    assert pages.chosen(["stop", "constant"], ["unknown", "stop"]) == ["stop"]
    file = saved(choose(pages, sliders=()), SaveView(VIEW, ["stop"]))
    assert (file.name, screens_in(file.text)[0]["stage"]["controls"]) == ("view.html", [])

    page = tab.page(form.ExerciseForm)
    act(page, form.Write(page.data(VIEW, []).subject, "question", "Who?"))
    (screen,) = screens_in(saved(page, form.Save(VIEW, ["mention"], as_web_page=True)).text)
    assert words_of(screen["question"]) == "Who?"
    assert frame_at(screen)["clicks"]["mention 3"] == {"mention": 3}


def test_a_run_has_a_frame_for_every_step_and_a_stopped_job_gives_no_file():
    tab = new_tab()
    regions = choose(tab.page(RegionsPage), optimizer="overshoot", max_steps=70)
    tab.search(regions.name, regions.settings().snapshot.search).wait()
    run = regions.data()
    act(pages := tab.page(WebPages), SaveRun(run))
    tab.saving.stop()
    tab.saving.wait()
    tab.finish_saving()
    assert (tab.download, tab.take_notices()) == (None, [])

    (screen,) = screens_in(saved(pages, SaveRun(run)).text)
    for scrubber in screen["run"]["scrubbers"]:
        assert list(scrubber["frames"]) == list(map(str, range(71)))
        assert scrubber["values"] == [step.objective for step in run.fit.trace]
