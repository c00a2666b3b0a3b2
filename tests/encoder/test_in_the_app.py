"""Choosing the encoder in the app, and opening its work where the encoder is missing."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

import corewalk
from corewalk.app.controllers.events import Encode, UseModel
from corewalk.app.controllers.explore import ExplorePage
from corewalk.app.controllers.tab import Tab
from corewalk.app.workspace import Workspace
from corewalk.app.workspace.storage import open_workspace, workspace_bytes
from corewalk.encoder import source
from corewalk.features.encoder import FEATURES
from tests.browser import CHROMIUM, Visitor, chromium, serving
from tests.support import sample


def with_the_encoder_chosen():
    tab = Tab(Workspace())
    page = tab.page(ExplorePage)
    tab.send(page, UseModel("encoder", tab.document))
    return tab, page


def test_a_workspace_opens_whole_without_the_encoder_and_rich_answers():
    tab, _ = with_the_encoder_chosen()
    saved, workspace = workspace_bytes(tab.workspace, tab.stored()), Workspace([])
    assert workspace_bytes(workspace, open_workspace(workspace, saved, "saved.json")) == saved
    (later := Tab(workspace)).catch_up()
    assert (later.awaits_encoder, later.edited.name) == (True, "rich")


def test_nothing_is_fetched_until_asked_and_a_stopped_reading_goes_on(monkeypatch):
    fetched = []

    def fetch(name, progress):
        fetched.append(name)
        while True:
            progress(0.5)

    monkeypatch.setattr(source, "fetch", fetch)
    tab, page = with_the_encoder_chosen()
    assert tab.workspace.catch_up(tab.document) is None
    assert tab.awaits_encoder
    assert not fetched
    for times in (1, 2):
        for _ in ("click", "again"):
            tab.send(page, Encode(tab.document))
        run = tab.workspace.catch_up(tab.document)
        run.stop()
        run.wait()
        assert "stopped" in run.error
        assert fetched == [source.DEFAULT] * times


def test_only_a_model_with_an_encoder_takes_one():
    with pytest.raises(corewalk.CorewalkError, match="uses no encoder"):
        corewalk.load_model("rich", encoder="other")
    with pytest.raises(corewalk.CorewalkError, match="needs the features encoder"):
        corewalk.train([], features="rich", encoder="other")


@pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on PATH")
def test_a_reader_pastes_agrees_and_turns_the_encoder_down(home):
    with serving() as (url, _), chromium() as browser:
        page = (visitor := Visitor(browser, url).open()).page
        page.get_by_label("Your text", exact=True).fill(
            "The rain had stopped. Ada Quill lit her lamp, and she read."
        )
        expect(visitor.click("Read it").page.locator(".cw-selected")).to_contain_text("Ada Quill")
        expect(page.get_by_text("The model rich answered")).to_be_visible()
        assert not source.is_ready(source.DEFAULT)
        page.get_by_role("button", name="Get it (499 MB)").first.click()
        expect(page.locator(".st-key-model").get_by_role("combobox")).to_have_value(
            "encoder", timeout=300_000
        )
        expect(visitor.settle().page.locator(".cw-selected")).to_contain_text("Ada Quill")
        assert corewalk.load_model().features.name == "encoder"
        expect(page.get_by_role("slider", name="The encoder")).to_be_visible()
        before = page.locator(".cw-plot").inner_text()
        page.get_by_label("Search the weights").fill("encoder_")
        for each in FEATURES:
            visitor.set_weight(each.name, 0)
        assert page.locator(".cw-plot").inner_text() != before
        assert visitor.faults == []


@pytest.mark.parametrize("offered", ["", "1"])
def test_a_class_has_the_encoder_only_if_it_is_offered(home, monkeypatch, offered):
    source.fetch(source.DEFAULT)
    monkeypatch.setenv("_COREWALK_SHARED", "1")
    monkeypatch.setenv("COREWALK_OFFER_ENCODER", offered)
    state, text = Workspace().state, replace(sample("chain"), proposed=True)
    assert ("encoder" in state.model_names(text)) == bool(offered)
    assert state.edited_for(text).name == ("encoder" if offered else "rich")
