"""Every field of `ViewOptions` and `ExploreSettings` survives every way in and out of Explore."""

import json
from urllib.parse import parse_qs

import msgspec
import numpy as np
import plotly.graph_objects as go
import pytest

import corewalk
from corewalk.app.controllers.explore import OpenLink
from corewalk.app.controllers.learn.exercise import Exercise, read_exercise
from corewalk.app.snapshots.explore import (
    PICTURES,
    ExploreSettings,
    ExploreSnapshot,
    ViewOptions,
    view_controls,
)
from corewalk.app.snapshots.links import link_query
from corewalk.app.workspace.edited_model import Scaling
from corewalk.app.workspace.samples import samples
from tests.app.controllers.support import act, explore, new_tab
from tests.app.controllers.test_exports import run_script
from tests.app.notebook.test_widget import tell
from tests.support import STORED

NEWS, MENTION = samples()["news"].document, 22
OPTIONS = [
    (field.name, choice)
    for field in msgspec.structs.fields(ViewOptions)
    for choice in view_controls()[field.name].choices
    if choice != field.default
]
SETTINGS = [name for name in ExploreSettings.__struct_fields__ if name not in ViewOptions.__struct_fields__]
every_option = pytest.mark.parametrize(("name", "value"), OPTIONS)


def snapshot(**settings):
    return ExploreSnapshot(NEWS, corewalk.load_model("basic"), MENTION, **settings)


def with_setting(name):
    """A snapshot in which this setting is not the default. A new setting needs a value here."""
    if name == "scaling":
        rich = corewalk.load_model("rich")
        scaling = Scaling({"distance": 0}, dict(rich.weights))
        return ExploreSnapshot(NEWS, rich.with_scaled_families(distance=0), MENTION, scaling=scaling)
    values = {
        "decode": "best-link",
        "pins": (NEWS.gold_groups[NEWS.label_numbers[MENTION]][-1],),
        "root_shares": tuple(1 / len(NEWS.gold_groups[label]) for label in NEWS.label_numbers),
        "corrections": snapshot().resolution.with_root(MENTION).corrections,
        "unfolded": 1,
    }
    return snapshot(clusters="gold", **{name: values[name]})


def by_link(shown):
    page = explore(new_tab([]))
    act(page, OpenLink(parse_qs(link_query(shown))))
    return page.snapshot()


def by_exercise(shown):
    page = explore(new_tab([]))
    page.open(read_exercise(Exercise(shown, "Why?").text(), "exercise.json").part.picture().opens, "exercise")
    return page.snapshot()


def by_reload(shown):
    tab = new_tab([])
    explore(tab).open(shown, "a link")
    stored = json.loads(json.dumps(tab.stored()))
    tab.restore({})
    tab.restore(stored)
    return explore(tab).snapshot()


def assert_script_agrees(shown, monkeypatch):
    resolution, figure = run_script(shown, monkeypatch)
    expected = go.Figure(shown.figure())
    assert (resolution.decode, resolution.corrections) == (shown.decode, shown.corrections)
    np.testing.assert_equal(figure.to_dict()["data"], expected.to_dict()["data"])
    assert figure.layout.shapes == expected.layout.shapes


@every_option
@pytest.mark.parametrize("reopened", [by_link, by_exercise, by_reload])
def test_an_option_survives(name, value, reopened):
    assert reopened(snapshot(**{name: value})).view_options() == ViewOptions(**{name: value}).view_options()


@pytest.mark.parametrize("name", SETTINGS)
@pytest.mark.parametrize("reopened", [by_link, by_exercise, by_reload])
def test_a_setting_survives(name, reopened):
    shown = with_setting(name)
    assert reopened(shown).settings() == shown.settings()


@every_option
def test_the_page_an_exercise_and_the_widget_can_set_an_option(tab, name, value):
    assert getattr(explore(tab, "news", **{name: value}).snapshot(), name) == value
    assert getattr(Exercise(snapshot(), "Why?", [name]).part.picture({name: value}).opens, name) == value
    switches = tell(corewalk.explore(NEWS), **{name.capitalize(): value})["switches"]
    assert {each["name"]: each["value"] for each in switches}[name.capitalize()] == value


@every_option
def test_the_script_draws_what_an_option_draws(name, value, monkeypatch):
    for picture in [value] if name == "picture" else PICTURES:
        assert_script_agrees(snapshot(**{"picture": picture, name: value}), monkeypatch)


@pytest.mark.parametrize("name", SETTINGS)
def test_the_script_draws_what_a_setting_draws(name, monkeypatch):
    for picture in ("States", "Gallery", "Cluster"):
        assert_script_agrees(msgspec.structs.replace(with_setting(name), picture=picture), monkeypatch)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_stored_exercise_keeps_its_settings_under_the_same_flat_keys(version):
    text = (STORED / f"exercise-{version}-explore.json").read_text("utf-8")
    before, after = (json.loads(each)["view"] for each in (text, read_exercise(text, "exercise.json").text()))
    for key in before.keys() - {"model", "document", "corrections"}:
        assert after[key] == before[key]
    assert len(after["corrections"]) == len(before.get("corrections", []))
