"""Choosing the encoder in the app, and opening its work where the extra is missing."""

import subprocess
import sys
from dataclasses import replace

import pytest
from playwright.sync_api import expect

import corewalk
from corewalk.app.controllers.events import Encode, UseModel
from corewalk.app.controllers.explore import ExplorePage
from corewalk.app.controllers.tab import Tab
from corewalk.app.workspace import Workspace
from corewalk.app.workspace.storage import workspace_bytes
from corewalk.encoder import source
from corewalk.features.encoder import FEATURES
from tests.browser import CHROMIUM, Visitor, chromium, serving
from tests.support import sample

WITHOUT_THE_EXTRA = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "safetensors", "huggingface_hub", "diskcache"]))
from corewalk.cli import main
from corewalk.app.controllers.explore import ExplorePage
from corewalk.app.controllers.tab import Tab
from corewalk.app.workspace import Workspace
from corewalk.app.workspace.storage import open_workspace, workspace_bytes

content, workspace = sys.stdin.buffer.read(), Workspace([])
pages = open_workspace(workspace, content, "saved.json")
assert workspace_bytes(workspace, pages) == content
print(Tab(workspace).page(ExplorePage).data().refusal)
main(["resolve", "-", "--model-file", "encoder"])
"""


def with_the_encoder_chosen():
    tab = Tab(Workspace())
    page = tab.page(ExplorePage)
    tab.send(page, UseModel("encoder", tab.document))
    return tab, page, tab.workspace.state.model_for(tab.document)


def test_a_workspace_opens_whole_without_the_extra_and_says_what_is_missing():
    tab, *_ = with_the_encoder_chosen()
    saved = workspace_bytes(tab.workspace, tab.stored())
    done = subprocess.run([sys.executable, "-c", WITHOUT_THE_EXTRA], input=saved, capture_output=True)
    assert done.returncode == 2, done.stderr
    assert b'pip install ".[encoder]"' in done.stdout
    assert b'pip install ".[encoder]"' in done.stderr


def test_nothing_is_fetched_until_asked_and_a_stopped_reading_goes_on(monkeypatch):
    fetched = []

    def fetch(name, progress):
        fetched.append(name)
        while True:
            progress(0.5)

    monkeypatch.setattr(source, "fetch", fetch)
    tab, page, model = with_the_encoder_chosen()
    assert tab.workspace.encoding(model, tab.document) is None
    assert page.data().refusal
    assert not fetched
    for times in (1, 2):
        for _ in ("click", "again"):
            tab.send(page, Encode(model, tab.document))
        run = tab.workspace.encoding(model, tab.document)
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
def test_a_reader_agrees_pastes_and_turns_the_encoder_down(home):
    with serving() as (url, _), chromium() as browser:
        visitor = Visitor(browser, url).open().choose("Model", "encoder")
        page = visitor.page
        expect(page.get_by_text(f"pretrained encoder “{source.DEFAULT}”")).to_be_visible()
        assert not source.is_ready(source.DEFAULT)
        visitor.button("Download it").or_(visitor.button("Load it")).click()
        expect(page.get_by_role("slider", name="The encoder")).to_be_visible(timeout=300_000)

        text = "The rain had stopped. Ada Quill lit her lamp, and she read."
        visitor.go("Data").click("Paste").page.get_by_label("Text in any format", exact=True).fill(text)
        expect(visitor.click("Add the text").page.get_by_text("opens with the model encoder")).to_be_visible()
        expect(visitor.click("Open in Explore").page.locator(".cw-selected")).to_contain_text("Ada Quill")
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
