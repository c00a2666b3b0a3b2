"""Every page and lesson in Chromium, on a phone and on three projectors, presenting too."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from corewalk.app.controllers.learn.exercise import Exercise
from corewalk.app.controllers.learn.page import screens
from corewalk.app.lessons.climbing import search_from
from corewalk.app.snapshots.regions import RegionsSnapshot
from corewalk.app.streamlit.navigation import TITLES
from corewalk.regions.search import RegionSearch
from tests.figures.test_state_diagrams import SAGA

PHONE, LAPTOP = (390, 664), (1366, 768)
SIZES = [PHONE, (1024, 768), (1920, 1080), LAPTOP]
# Nobody presents from a phone, and without presenting the largest window only has more room than a laptop.
SIZES_WHEN = {False: [PHONE, (1024, 768), LAPTOP], True: SIZES[1:]}
_SCRIPT = Path(__file__).with_name("legibility.js").read_text("utf-8").replace("export function", "function")
FAULTS = f"() => {{{_SCRIPT} return faults()}}"
# Whether all of a lesson's controls, or Explore's first slider, can be seen together with all of the picture.
TOGETHER = """() => [...document.querySelectorAll(
    '.cw-stage, .st-key-learn-controls, .st-key-weights .cw-weight:first-child')]
    .map((part) => part.getBoundingClientRect())
    .every((box) => box.top >= 0 && box.bottom <= innerHeight + 1)"""

both_ways = pytest.mark.parametrize("presenting", [False, True], ids=["plain", "presenting"])


def resize(visitor, size):
    visitor.page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    return visitor.settle(60)


def faults(visitor, name, sizes=SIZES):
    """A picture is laid out anew after a change of size, so only a fault that lasts counts."""
    found = []
    for size in sizes:
        if resize(visitor, size).page.evaluate(FAULTS):
            found += [f"{name} at {size}: {each}" for each in visitor.settle(1000).page.evaluate(FAULTS)]
        if not visitor.page.evaluate(TOGETHER):
            found.append(f"{name} at {size}: the controls and the picture are not in view together")
    return found


def opened(visitor, presenting, path="/"):
    return visitor.open(path).click("Present") if presenting else visitor.open(path)


def test_the_check_finds_each_kind_of_fault(visitor):
    visitor.page.set_content(
        '<p style="width:40px;overflow:hidden;white-space:nowrap">far too long</p>'
        '<p>under <span style="margin-left:-30px">over</span></p>'
        '<div class="cw-plot"><div class="nsewdrag" style="width:50px;height:300px"></div></div>'
    )
    assert [fault.partition(":")[0] for fault in visitor.page.evaluate(FAULTS)] == [
        "clipped",
        "overlap",
        "crushed",
    ]


@both_ways
def test_every_page(visitor, presenting):
    found = faults(opened(visitor, presenting), "Explore", [(800, 900), *SIZES])
    for title in (
        ["Entities"] if presenting else [each for each in TITLES.values() if each not in ("Explore", "Learn")]
    ):
        found += faults(visitor.go(title), title)
    assert found == []


def test_the_diagram_is_laid_out_anew_each_time_that_presenting_changes_its_room(visitor):
    visitor.open()
    for button in ("Present", "✕ Leave presentation", "Present"):
        plot = visitor.click(button).page.locator(".cw-plot").element_handle()
        visitor.page.wait_for_function(
            "(plot) => `${plot.layout.meta.room}` === plot.view.reported", arg=plot
        )


@both_ways
def test_every_lesson(visitor, presenting):
    opened(visitor, presenting, "/learn")
    found = []
    for place, screen in enumerate(screens()):
        if place:
            visitor.button("▶").dispatch_event("click")
            expect(visitor.page.locator(".st-key-learn-question")).to_contain_text(screen.part.options[0][:6])
        found += faults(visitor.settle(60), screen.key, SIZES_WHEN[presenting])
    assert found == []


@both_ways
def test_a_large_cluster_folded_and_unfolded_and_the_other_pictures(visitor, presenting):
    page = visitor.open().page
    page.get_by_placeholder("Paste any text").fill(SAGA.text)
    visitor.click("Read it").choose("Model", "basic")
    if presenting:
        visitor.click("Present")
    sizes = SIZES_WHEN[presenting]
    found = faults(visitor, "folded", sizes)
    assert (
        min(page.locator(".cw-plot text").evaluate_all("all => all.map(t => parseFloat(t.style.fontSize))"))
        >= 14
    )
    box = page.locator(".cw-plot text").filter(has_text="he ×").last.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=100)
    expect(page.locator(".cw-plot")).to_contain_text("Fold it again")
    found += faults(visitor, "unfolded", sizes)
    for picture in ("All clusters", "Ladder"):
        found += faults(visitor.click(picture), picture, sizes)
    assert found == []


def test_advice_with_its_curve_is_legible_and_can_be_applied(visitor):
    page = visitor.open().set_weight("stop", 6).go("Debug").click("Advice").page
    visitor.button("Apply").wait_for()
    expect(page.locator(".cw-plot")).to_contain_text("advised")
    assert faults(visitor, "Advice") == []
    visitor.click("Apply").button("Fixes (1)").wait_for()
    page.get_by_text("links too little").last.click()
    expect(page.get_by_text("Only split").first).to_be_visible()


def test_ten_runs_in_the_dark_and_one_picture_on_a_phone(visitor):
    page = visitor.page
    page.emulate_media(color_scheme="dark")
    visitor.open("/regions").choose("Optimizer", "region-maxima")
    page.get_by_role("spinbutton", name="Runs").fill("10")
    page.keyboard.press("Enter")
    expect(page.get_by_text("7 of 10 runs ended early")).to_be_visible()
    widest = """Math.max(...[...document.querySelectorAll('.cw-map .js-line')]
        .map((line) => parseFloat(line.style.strokeWidth)))"""
    before = visitor.settle().page.evaluate(widest)
    visitor.click("Settings").click("Present").page.keyboard.press("Escape")
    assert faults(visitor, "ten runs") == []
    assert page.evaluate(widest) > 1.2 * before
    expect(page.get_by_text("7 of 10 runs ended early")).to_be_in_viewport()
    expect(resize(visitor, (1024, 768)).page.locator(".cw-profile")).to_be_in_viewport(ratio=1)
    resize(visitor, PHONE)
    for title in ("Objective", "Transitions", "One step", "Map"):
        page.locator(".cw-tabs").get_by_text(title).dispatch_event("click")
        assert (page.locator(".cw-plot:visible").count(), page.evaluate(FAULTS)) == (1, [])
    assert faults(resize(visitor, LAPTOP).click("Compare"), "Compare") == []


def test_an_exercise_that_compares_the_optimizers(visitor):
    search = search_from([3, 1], "boundary", max_steps=30)
    file = (
        Exercise(RegionsSnapshot(RegionSearch(search.documents, search.options, True)), "Why?")
        .text()
        .encode()
    )
    page = visitor.open("/learn").click("Exercises").page
    page.locator('input[type="file"]').set_input_files(
        {"name": "a.json", "mimeType": "text/plain", "buffer": file}
    )
    expect(page.locator(".st-key-learn-reading")).to_contain_text("From one start")
    assert faults(visitor.settle(), "the exercise") == []
    assert page.locator(".nsewdrag").first.bounding_box()["width"] > 250
