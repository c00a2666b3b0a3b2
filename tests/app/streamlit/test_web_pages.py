"""The saved web pages in Chromium, opened from the disk. A `Visitor` counts any other request as a fault."""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from corewalk.app.controllers.learn.page import link_to, screens
from corewalk.app.lessons.controls import Counter, Pick
from corewalk.cli import main
from tests.app.streamlit.test_learn_browser import INK
from tests.app.streamlit.test_legibility import FAULTS, LAPTOP, PHONE
from tests.browser import Visitor

# What a screen says: its words, each apart from its neighbours, and all that its figure plots.
SHOWN = """(selectors) => {
    const wordsIn = (root) => {
        const nodes = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), found = [];
        while (nodes.nextNode()) {
            const {parentElement, data} = nodes.currentNode;
            if (!parentElement.closest('.katex-html, annotation')) found.push(data);
        }
        return found.join(' ');
    };
    const {data, layout} = document.querySelector('.cw-plot');
    // A state diagram is laid out for its room, so only its labels and its hover texts are the same.
    const plotted = data.map(({x, y, z, text, hovertext}) => layout.meta.room ? hovertext : [x, y, z, text]);
    return {
        words: selectors.map((each) => wordsIn(document.querySelector(each))),
        plotted: plotted.filter(Boolean),
        walkers: document.querySelector('.cw-tally:not([hidden])')?.textContent,
    };
}"""
LAND_THE_WALKERS = """() => {
    const {flying} = document.querySelector('.cw-walkers').view;
    for (const walker of flying) walker.leaves = -Infinity;
    return !flying.length && document.querySelector('.cw-plot svg');
}"""
IN_THE_APP = [".st-key-learn-question", ".st-key-learn-reading", ".cw-text"]
IN_THE_FILE = [".cw-question", ".cw-reading", ".cw-text"]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    path = tmp_path_factory.mktemp("course") / "course.html"
    with pytest.raises(SystemExit, match="0"):
        main(["lessons", "--out", str(path)])
    assert path.stat().st_size <= 20e6
    return path


@pytest.fixture
def reader(browser):
    """Opens a file with the network off."""
    readers = []

    def open_file(path, size=LAPTOP, fragment=""):
        readers.append(person := Visitor(browser, path.as_uri(), width=size[0], height=size[1]))
        person.context.set_offline(True)
        person.page.goto(path.as_uri() + fragment)
        person.page.locator(".cw-plot svg").first.wait_for()
        return person

    yield open_file
    assert [fault for person in readers for fault in person.faults] == []
    for person in readers:
        person.context.close()


def numbers(person, selectors):
    person.page.wait_for_function(LAND_THE_WALKERS)
    shown = person.page.evaluate(SHOWN, selectors)
    words = [
        re.sub(r"\s", "", each) for text in shown["words"] for each in re.findall(r"−?\s*\d[\d.]*", text)
    ]
    return shown | {"words": words}


def move_a_control(person, control):
    """A slider goes to a value that is one of its stops in the file."""
    if isinstance(control, Counter):
        person.button(next(label for label, amount in control.moves.items() if amount == 1)).click()
    elif isinstance(control, Pick):
        person.button(control.options[-1]).click()
    else:
        box = person.page.get_by_label(f"{control.name}, exact value", exact=True)
        box.fill(str(control.low + 1))
        box.press("Enter")


def test_every_screen_of_the_course_has_the_numbers_of_the_app(visitor, reader, course):
    student, changes = reader(course), 0
    visitor.open("/learn")
    for place, screen in enumerate(screens()):
        if place:
            visitor.button("▶").dispatch_event("click")
            student.page.get_by_role("link", name="Next question").click()
        for person, box in (visitor, IN_THE_APP[0]), (student, IN_THE_FILE[0]):
            expect(person.page.locator(box)).to_contain_text(screen.part.options[0][:6])
        visitor.settle(60)
        seen = [numbers(student, IN_THE_FILE)]
        assert seen[-1] == numbers(visitor, IN_THE_APP), screen.key
        assert student.page.evaluate(FAULTS) == [], screen.key
        for act in ("move", "check"):
            for person in (student, visitor):
                if act == "move":
                    move_a_control(person, screen.part.controls[0])
                else:
                    person.button("Check").click()
            visitor.settle(150)
            seen.append(numbers(student, IN_THE_FILE))
            assert seen[-1] == numbers(visitor, IN_THE_APP), f"{screen.key}, after a {act}"
        changes += seen[0] != seen[2]
    assert changes == len(screens())


def test_the_course_on_a_phone_takes_a_guess_a_key_and_a_click_and_keeps_them(reader, course):
    student = reader(course, PHONE, "#lesson=probabilities&part=1")
    page, reading = student.page, student.page.locator(".cw-reading")
    page.get_by_role("slider").press("ArrowRight")
    expect(page.get_by_label("stop, exact value")).to_have_value("1.20")
    label = page.locator(".cw-plot").get_by_text("0.19", exact=True)
    label.scroll_into_view_if_needed()
    box = label.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=100)
    expect(reading).to_contain_text("The score of stopping is stop = 1.20")
    page.get_by_label("Four singletons").check()
    page.reload()
    expect(reading).to_contain_text("The score of stopping is stop = 1.20")
    student.button("Check").click()
    expect(page.locator(".cw-wrong")).to_contain_text("✗ Four singletons. One cluster.")
    student.button("Reset").click()
    expect(page.get_by_label("stop, exact value")).to_have_value("1.00")

    page.get_by_role("link", name="1", exact=True).click()
    student.button("Release 10").click()
    page.wait_for_function(INK)
    expect(page.locator(".cw-heading")).to_have_text("10 of 10 stopped")

    found = []
    for screen in screens():
        page.goto(f"{course.as_uri()}#{urlencode(link_to(screen))}")
        expect(page.locator(".cw-question")).to_contain_text(screen.part.options[0][:6])
        page.locator(".cw-plot svg").first.wait_for()
        found += [f"{screen.key}: {fault}" for fault in page.evaluate(FAULTS)]
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE[0]
    assert found == []


def downloaded(visitor, label, path):
    with visitor.page.expect_download(timeout=180_000) as download:
        visitor.button(label).click()
    download.value.save_as(path)
    return path


def test_share_saves_a_view_of_explore_and_a_run_of_regions(visitor, reader, tmp_path):
    page = visitor.open("/?sample=chain&mention=2&weight=stop=2").click("Share").page
    page.get_by_role("tab", name="Web page").click()
    view = reader(downloaded(visitor, "Save the web page", tmp_path / "view.html")).page
    expect(view.get_by_label("stop, exact value")).to_have_value("2.00")
    assert view.locator(".cw-tag").all_inner_texts() == page.locator(".cw-tag").all_inner_texts()
    view.get_by_role("slider").press("End")
    expect(view.locator(".cw-reading")).to_contain_text("Clusters: 8")

    page.keyboard.press("Escape")
    visitor.go("Regions").click("Share")
    page.get_by_role("tab", name="Web page").click()
    run = reader(downloaded(visitor, "Save the web page", tmp_path / "run.html")).page
    expect(run.locator(".cw-caption")).to_have_text(page.locator(".cw-caption").inner_text())
    run.get_by_role("slider").press("End")
    expect(run.locator(".cw-caption")).to_contain_text("The end: it reached a maximum")
    assert run.evaluate(FAULTS) == []
