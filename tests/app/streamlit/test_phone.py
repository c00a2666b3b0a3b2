"""What a student does on a phone, in the room that its browser leaves."""

import pytest
from playwright.sync_api import expect

from tests.browser import Visitor
from tests.support import STORED

SCROLLED = "document.querySelector('[data-testid=stMain]').scrollTop"
IS_ON_TOP = """(part) => { const box = part.getBoundingClientRect();
    return part.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)) }"""


@pytest.fixture(scope="module")
def phone(browser, server):
    yield (student := Visitor(browser, server, width=390, height=664, touch=True))
    student.context.close()
    assert student.faults == []


def choose_page(phone, title):
    phone.page.get_by_test_id("stExpandSidebarButton").tap()
    (link := phone.page.get_by_test_id("stSidebarNavLink").filter(has_text=title)).tap()
    expect(link).not_to_be_in_viewport()
    return phone.settle()


def test_explore_has_room_for_its_text_and_for_what_is_corrected(phone):
    page = phone.open("/?sample=news&mention=5").page
    assert page.get_by_test_id("stAppViewContainer").evaluate("(whole) => whole.scrollWidth") == 390
    lines = "(text) => text.clientHeight / parseFloat(getComputedStyle(text).lineHeight)"
    assert page.locator(".cw-text").evaluate(lines) >= 7
    subject = phone.click("Correct").page.locator(".st-key-corrections p").first
    expect(subject).to_contain_text("Mayor Laura Brandt")
    assert subject.evaluate("(words) => words.scrollWidth <= words.clientWidth")
    expect(phone.button("Save the corrections")).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")


def test_a_mention_of_several_words_is_made_by_taps_or_by_a_drag(phone):
    page = choose_page(phone.open("/?sample=chain"), "Data").click("Edit").page
    words = [
        page.locator(".cw-word").get_by_text(word, exact=True) for word in ("last", "spring", "By", "June")
    ]
    for word in words[:2]:
        word.tap()
        phone.settle()
    expect(phone.click("Make mention").page.locator(".cw-selected")).to_contain_text("last spring")

    words[2].scroll_into_view_if_needed()
    finger, boxes = phone.context.new_cdp_session(page), [word.bounding_box() for word in words[2:]]
    first, last = ({"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2} for box in boxes)
    for kind, points in (("touchStart", [first]), ("touchMove", [last]), ("touchEnd", [])):
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(page.locator(".cw-chosen-label").first).to_have_text("Words “By June”")


def test_the_next_screen_begins_at_its_top_and_an_exercises_picture_covers_its_buttons(phone):
    page = phone.open("/learn").page
    phone.button("▶").scroll_into_view_if_needed()
    page.evaluate(f"{SCROLLED} = 999")
    assert page.evaluate(SCROLLED) > 100
    assert phone.click("▶").page.evaluate(SCROLLED) == 0

    phone.click("Exercises").page.locator("input[type=file]").set_input_files(
        STORED / "exercise-2-explore.json"
    )
    expect(page.get_by_role("slider", name="stop", exact=True)).to_be_in_viewport()
    page.set_viewport_size({"width": 390, "height": 600})
    assert not phone.settle().button("Reset").evaluate(IS_ON_TOP)
    assert page.locator(".cw-text").evaluate(IS_ON_TOP)
