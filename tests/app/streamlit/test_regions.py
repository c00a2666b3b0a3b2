"""The Regions page, under AppTest and in Chromium."""

import csv
import json
from pathlib import Path

from playwright.sync_api import expect

from corewalk.app.controllers import tab as tabs
from corewalk.app.controllers.regions import RegionsPage
from corewalk.core import limits
from tests.app.controllers.support import choose
from tests.app.streamlit.support import press, words


def test_restarts_report_the_work_saved(open_page, tab):
    app = open_page("regions")
    app.selectbox(key="regions.optimizer").select("region-maxima").run()
    app.number_input(key="regions.restarts").set_value(8).run()
    assert "of 8 runs ended early, saving" in words(app)
    assert any("joins" in option for option in app.selectbox(key="regions.run").options)
    assert "Run 4: " in words(app.selectbox(key="regions.run").set_value(4).run())


def test_the_settings_reach_the_search_and_those_out_of_sight_are_told(open_page, tab):
    app = open_page("regions")
    app.selectbox(key="regions.document").set_value("dialogue").run()
    app.selectbox(key="regions.across").set_value("same_head").run()
    assert app.selectbox(key="regions.up").value == "constant"
    app.multiselect(key="regions.features").set_value(["same_pronoun", "sentence_distance"]).run()
    app.number_input(key="regions.start.same_pronoun").set_value(2.0).run()
    app.number_input(key="regions.max_steps").set_value(8).run()
    assert tab.page(RegionsPage).data().fit.trace[0].weights.tolist() == [2, 0]
    assert "With 2 features, at most 8 steps." in words(app)


def test_the_comparison_has_a_row_for_each_optimizer(open_page, tab):
    choose(tab.page(RegionsPage), mode="Compare", max_steps=30)
    gaps = open_page("regions").table[0].value.set_index("Optimizer")["Gap to global"]
    assert (gaps["boundary"], gaps["enumerate"], len(gaps)) == ("1.11", "0", 5)


def test_a_refusal_leaves_the_controls(open_page, tab, monkeypatch):
    monkeypatch.setattr(limits, "REGIONS", 5)
    choose(tab.page(RegionsPage), optimizer="enumerate")
    app = open_page("regions")
    assert "limit of 5" in app.error[0].value
    assert not app.selectbox(key="regions.optimizer").select("lbfgs").run().error


def test_a_long_run_can_be_stopped_and_is_drawn_as_it_is(open_page, tab, monkeypatch):
    monkeypatch.setattr(tabs, "QUICK_SECONDS", 0)
    run = choose(tab.page(RegionsPage), optimizer="overshoot", max_steps=10_000, restarts=30).data()
    app = press(open_page("regions"), "Stop")
    run.wait()
    assert "of 30 runs had finished" in words(app.run())
    assert "Climbing" in words(press(app, "Run again"))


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

    visitor.click("Share")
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
    visitor.click("Share").click("Open in Explore")
    expect(page.get_by_role("slider", name="nearness", exact=True)).to_be_visible()
