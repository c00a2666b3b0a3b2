"""The Regions page, under AppTest and in Chromium."""

import csv
import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from corewalk.core import limits
from corewalk.regions.example import START, example_fit
from corewalk.ui.pages.regions import work


@pytest.fixture(autouse=True)
def _no_progress_on_a_slow_machine(monkeypatch):
    monkeypatch.setattr(work, "_QUICK_SECONDS", 60)


def _fit(workspace):
    return workspace.scratch["regions.fit"].result


def _captions(app):
    return " ".join(caption.value for caption in app.caption)


def test_it_opens_on_the_example_and_keeps_its_run(open_page, workspace):
    app = open_page("regions")
    fit = _fit(workspace)
    assert fit.objective == example_fit().objective
    assert not app.run().exception
    assert _fit(workspace) is fit


def test_restarts_report_the_work_saved(open_page, workspace):
    app = open_page("regions")
    app.selectbox(key="regions.optimizer").select("region-maxima").run()
    app.number_input(key="regions.restarts").set_value(8).run()
    assert f"saving {_fit(workspace).search.steps_saved} steps" in _captions(app)
    assert any("joins" in option for option in app.selectbox(key="regions.run").options)
    assert not app.selectbox(key="regions.run").set_value(4).run().exception
    assert workspace.scratch["regions.player"][1].history.run == 4


def test_a_loaded_document_on_a_slice_or_with_two_features(open_page, workspace):
    app = open_page("regions")
    app.selectbox(key="regions.document").set_value("dialogue").run()
    assert workspace.scratch["regions.player"][1].map.surface.plane.kind == "projection"
    app.selectbox(key="regions.across").set_value("same_head").run()
    assert workspace.scratch["regions.player"][1].map.surface.plane.titles == ("same_head", "constant")
    app.multiselect(key="regions.features").set_value(["same_pronoun", "sentence_distance"]).run()
    app.number_input(key="regions.start.same_pronoun").set_value(2.0).run()
    assert _fit(workspace).trace[0].weights.tolist() == [2, 0]
    assert workspace.scratch["regions.player"][1].map.surface.plane.kind == "whole"


def test_the_comparison_gives_gaps_or_says_why_not(open_page, workspace, monkeypatch):
    workspace.view.update({"regions.mode": "Compare", "regions.max-steps": 30})
    app = open_page("regions")
    gaps = app.table[0].value.set_index("Optimizer")["Gap to global"]
    assert (gaps["boundary"], gaps["enumerate"], len(gaps)) == ("1.11", "0", 5)
    monkeypatch.setattr(limits, "REGIONS", 5)
    app.number_input(key="regions.seed").set_value(1).run()
    assert set(app.table[0].value["Gap to global"]) == {"unknown"}
    assert "limit of 5" in _captions(app)


def test_a_refusal_leaves_the_controls(open_page, workspace, monkeypatch):
    monkeypatch.setattr(limits, "REGIONS", 5)
    workspace.view["regions.optimizer"] = "enumerate"
    app = open_page("regions")
    assert "limit of 5" in app.error[0].value
    assert not app.selectbox(key="regions.optimizer").select("lbfgs").run().error


def test_a_long_run_can_be_stopped_and_is_drawn_as_it_is(open_page, workspace, monkeypatch):
    monkeypatch.setattr(work, "_QUICK_SECONDS", 0)
    workspace.view.update(
        {"regions.optimizer": "overshoot", "regions.max-steps": 10_000, "regions.restarts": 30}
    )
    app = open_page("regions")
    next(button for button in app.button if button.label == "Stop").click().run()
    workspace.scratch["regions.fit"].wait()
    assert "Run again" in [button.label for button in app.run().button]
    assert _fit(workspace).search.runs[-1].stop_reason == "stopped"


@pytest.mark.parametrize(
    "junk", [None, "x", -7, 1e400, ["x"], {"document": "four peaks", "weights": {"nearness": "x"}}]
)
def test_a_damaged_view_falls_back(open_page, workspace, junk):
    keys = ["document", "mode", "optimizer", "features", "start", "run", "step", "across", "up"]
    workspace.view.update({f"regions.{key}": junk for key in keys})
    assert not open_page("regions").error
    assert _fit(workspace).trace[0].weights.tolist() == list(START.values())


def test_one_scrubber_drives_every_picture_and_a_click_starts_a_run(visitor):
    page = visitor.open("/regions").page
    count, caption = page.locator(".cw-count"), page.locator(".cw-caption")
    expect(page.locator(".cw-profile .gtitle")).to_have_text("Step 1: α* = 0.302")
    visitor.settle()
    assert page.locator(".cw-scrubber").evaluate("node => node.getBoundingClientRect().bottom") <= 768

    def dots():
        return [
            page.locator(f".cw-{name} .cw-dot").get_attribute("style")
            for name in ("map", "trajectory", "transitions")
        ]

    before = dots()
    page.get_by_role("slider", name="Step").press("ArrowRight")
    expect(caption).to_contain_text("'her' (6): 'the captain' → 'Miss Ada Quill'")
    expect(page.locator(".cw-profile .gtitle")).to_contain_text("Step 2")
    assert all(old != new for old, new in zip(before, dots(), strict=True))
    assert page.locator(".cw-selected").get_attribute("data-mention") == "6"
    assert page.locator(".cw-mark-rival").get_attribute("data-mention") == "4"
    assert page.locator(".cw-arcs path").count() == 2

    page.get_by_role("button", name="Play or pause the run").click()
    expect(count).to_have_text("5 / 5")
    expect(caption).to_contain_text("Slides along a ridge")

    area = page.locator(".cw-map .nsewdrag").bounding_box()
    spot = area["x"] + 0.15 * area["width"], area["y"] + 0.5 * area["height"]
    page.mouse.move(*spot, steps=4)
    expect(page.locator(".cw-map .hovertext")).to_contain_text("'she' (7) → 'Ada Quill' (0)")
    page.mouse.click(*spot)
    expect(page.get_by_text("−4.76264")).to_be_visible()

    visitor.click("Keep")
    with page.expect_download() as saved:
        page.get_by_role("button", name="Trace as JSON").first.click()
    trace = json.loads(Path(saved.value.path()).read_text())["trace"]
    assert trace[0]["weights"]["nearness"] < -2
    with page.expect_download() as saved:
        page.get_by_role("button", name="Trace as CSV").first.click()
    assert len(list(csv.reader(Path(saved.value.path()).read_text().splitlines()))) == len(trace) + 1


def test_a_long_run_fetches_its_frames_and_a_reload_keeps_the_step(visitor):
    page = visitor.open("/regions").choose("Optimizer", "overshoot").page
    expect(page.locator(".cw-count")).to_have_text("1 / 500")
    page.get_by_role("slider", name="Step").fill("401")
    expect(page.locator(".cw-profile .gtitle")).to_contain_text("Step 401")
    page.reload()
    expect(page.locator(".cw-count")).to_have_text("401 / 500")
    visitor.click("Keep").click("Open in Explore")
    expect(page.get_by_role("slider", name="nearness", exact=True)).to_be_visible()
