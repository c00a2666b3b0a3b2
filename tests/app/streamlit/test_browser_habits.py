"""What people do in a browser: a second tab, a double click, Back, a reload, a quick tap."""

import re
import time

import pytest
from playwright.sync_api import expect

from tests.browser import Visitor
from tests.proxy import proxy


def double_click(visitor, target, counted=True):
    """The page has changed by the second click, which is dated just after the first. A phone counts none."""
    box, start = target.bounding_box(), time.time()
    spot = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2, "button": "left"}
    browser = visitor.context.new_cdp_session(visitor.page)
    for count, moment in ((1, start), (2 if counted else 1, start + (0.45 if counted else 0.2))):
        for kind in ("mousePressed", "mouseReleased"):
            browser.send(
                "Input.dispatchMouseEvent", {"type": kind, "clickCount": count, "timestamp": moment, **spot}
            )
        visitor.settle()


def run_shown(visitor):
    return visitor.page.locator(".st-key-train-run").get_by_role("combobox")


def test_two_tabs_keep_their_own_selections_and_act_on_them(visitor):
    page = visitor.open("/data").choose("Document", "dialogue").click("Edit").page
    other = visitor.second_tab().open(page.url.removeprefix(visitor.url))
    expect(other.mention(0)).to_have_text(visitor.mention(0).text_content())
    other.choose("Document", "news")
    visitor.click("Accept predictions as gold").click("Undo")
    expect(page.get_by_test_id("stToast")).to_contain_text("accepting the predictions in dialogue")
    for person, name in ((visitor, "dialogue"), (other, "news")):
        person.page.reload()
        expect(person.page.get_by_role("combobox", name="Document")).to_have_value(name)
        # Both tabs count as in front here, so one that is still loading would claim the other's reload.
        person.settle(1000)

    # A slider of a model that the other tab has put away moves nothing, and the page catches up.
    visitor.settle().go("Explore")
    other.settle().go("Explore").choose("Model", "rich")
    visitor.set_weight("stop", 9)
    expect(page.get_by_role("combobox", name="Model")).to_have_value("rich")
    expect(page.get_by_role("slider", name="stop", exact=True)).not_to_have_value("9")


@pytest.mark.parametrize("counted", [True, False], ids=["mouse", "phone"])
def test_a_double_click_removes_one_document_and_one_mention(visitor, counted):
    page = visitor.open("/data").page
    double_click(visitor, page.get_by_label("Remove chain"), counted)
    expect(page.locator(".cw-documents tbody tr")).to_have_count(8)
    double_click(visitor.click("Edit"), visitor.button("Remove mention"), counted)
    expect(page.locator(".cw-mention")).to_have_count(2)


def test_a_double_click_deletes_one_run_and_undo_brings_it_back(visitor):
    visitor.open("/train").choose("Train on", "the selected one (chain)")
    for number in (1, 2, 3):
        visitor.page.get_by_test_id("stButton").get_by_text("Train").first.click()
        expect(run_shown(visitor)).to_have_value(re.compile(f"run {number}"))
        expect(visitor.page.locator(f".st-key-objective-of-run-{number} .gtitle")).to_be_visible()
        visitor.settle()
    double_click(visitor, visitor.button("Delete"))
    expect(run_shown(visitor)).to_have_value(re.compile("run 2"))
    # While the pointer rests on Delete, its tooltip covers Undo.
    visitor.page.mouse.move(0, 0)
    expect(run_shown(visitor.click("Undo"))).to_have_value(re.compile("run 3"))


def test_a_double_click_checks_a_prediction_once_and_a_stepper_still_counts_two(visitor):
    page = visitor.open("/learn?lesson=regions&part=3").page
    double_click(visitor, visitor.button("Next step ▶"))
    expect(page.locator(".st-key-learn-reading")).to_contain_text("Step 2")
    double_click(visitor, visitor.button("Check"))
    expect(page.get_by_test_id("stAlert")).to_contain_text("It slides along the boundary")


def test_a_double_click_on_the_region_map_starts_no_run(visitor):
    page = visitor.open("/regions").page
    area = page.locator(".cw-map .nsewdrag").bounding_box()
    page.mouse.dblclick(area["x"] + 0.15 * area["width"], area["y"] + 0.5 * area["height"])
    expect(visitor.settle(1200).page.get_by_text("−5.87232")).to_be_visible()


def test_a_double_click_that_undoes_a_zoom_selects_no_mention(visitor):
    page = visitor.open("/?sample=news&picture=Document").page
    rows = "document.querySelector('.cw-plot')._fullLayout.yaxis.range"
    whole = page.evaluate(rows)
    page.mouse.move(760, 350)
    page.mouse.down()
    page.mouse.move(765, 480, steps=4)
    page.mouse.up()
    visitor.settle(600).page.mouse.move(780, 450, steps=3)
    visitor.settle().page.mouse.dblclick(780, 450)
    assert visitor.settle(1000).page.evaluate(rows) == whole
    expect(page.locator(".cw-selected").first).to_have_attribute("data-mention", "0")
    page.mouse.move(782, 452)
    visitor.settle().page.mouse.click(782, 452)
    expect(page.locator(".cw-selected").first).not_to_have_attribute("data-mention", "0")


def test_back_does_not_open_a_link_again(visitor):
    page = visitor.open("/?sample=bush&weight=stop=2").set_weight("stop", 5).page
    visitor.go("Data").page.go_back()
    expect(page.get_by_label("stop, exact value")).to_have_value("5.00")
    page.reload()
    expect(page.get_by_label("stop, exact value")).to_have_value("5.00")
    page.go_back()
    assert page.url == "about:blank"


def test_back_and_forward_visit_just_the_screens_that_were_open(visitor):
    page = visitor.open("/learn?lesson=roots-not-links&part=2").page
    question = page.locator(".st-key-learn-question")
    seen = [question.text_content(), visitor.click("▶") and question.text_content()]
    seen.append(visitor.click("1 The game") and question.text_content())
    visitor.click("Open in Explore")
    for move, text in [*((page.go_back, text) for text in reversed(seen)), (page.go_forward, seen[1])]:
        move()
        expect(question).to_have_text(text)
        visitor.settle()
    page.go_back()
    visitor.settle().page.go_back()
    assert page.url == "about:blank"


@pytest.mark.parametrize("touch", [False, True], ids=["click", "tap"])
def test_a_number_typed_just_before_train_is_the_one_used(browser, server, touch):
    visitor = Visitor(browser, server, touch=touch).open("/train")
    page = visitor.page
    box = page.get_by_test_id("stButton").get_by_text("Train").first.bounding_box()
    page.get_by_role("spinbutton", name="Penalty l2").fill("7")
    (page.touchscreen.tap if touch else page.mouse.click)(box["x"] + 5, box["y"] + 5)
    assert "l2 7," in run_shown(visitor).input_value()
    visitor.context.close()


def test_text_that_was_typed_and_not_read_outlasts_a_reload(visitor):
    page = visitor.open().page
    page.get_by_placeholder("Paste any text").fill("Zebedee met Bo.")
    page.reload()
    expect(page.get_by_placeholder("Paste any text")).to_have_value("Zebedee met Bo.")
    expect(visitor.settle().click("Read it").mention(0)).to_contain_text("Zebedee")


def test_a_browser_that_blocks_storage_can_still_paste(visitor):
    visitor.page.add_init_script(
        "Object.defineProperty(window, 'sessionStorage', {get() { throw new Error('blocked') }})"
    )
    visitor.open().page.get_by_placeholder("Paste any text").fill("Zebedee met Bo.")
    expect(visitor.click("Read it").settle(1200).mention(0)).to_contain_text("Zebedee")


def test_a_reply_that_was_on_its_way_undoes_nothing_that_is_typed_meanwhile(visitor, server):
    with proxy(server, delay=0.4) as port:
        visitor.url = f"http://127.0.0.1:{port}"
        page = visitor.open("/train").settle(900).page
        box = page.get_by_role("spinbutton", name="Penalty l2")
        page.evaluate(
            """() => { const box = document.querySelector('.st-key-train-l2 input'); window.seen = [];
            setInterval(() => seen.at(-1) === box.value || seen.push(box.value), 5) }"""
        )
        page.get_by_role("radio", name="reward", exact=True).click()
        page.wait_for_timeout(250)
        box.fill("7")
        box.press("Enter")
        assert visitor.settle(900).page.evaluate("seen") == ["1", "7"]


def test_a_click_while_an_upload_is_read_loses_neither(visitor):
    page = visitor.open("/data").page
    text = "Zebedee met Bo. He smiled.\n" * 9_000
    page.locator("input[type=file]").set_input_files(
        {"name": "long.txt", "mimeType": "text/plain", "buffer": text.encode()}
    )
    expect(page.get_by_text("Reading the text…")).to_be_visible()
    visitor.click("Samples").click("Files")
    expect(page.locator(".cw-documents")).to_contain_text("long")


def test_a_refused_weight_can_be_raised_after_a_reload(visitor):
    page = visitor.open().click("full").set_weight("stop", -1000).page
    page.reload()
    expect(page.get_by_text("raise stop")).to_be_visible()
    visitor.settle().set_weight("stop", 2)
    expect(page.locator(".cw-plot")).to_contain_text("Ada Quill")
    expect(page.get_by_role("slider", name="stop", exact=True)).to_have_value("2")


def test_the_exercise_form_starts_empty_on_another_screen(visitor):
    page = visitor.open("/learn").click("Exercises").page
    question = page.get_by_role("textbox", name="Question")
    question.press_sequentially("How many stop?", delay=20)
    for arrow, text in (("▶", ""), ("◀", "How many stop?")):
        visitor.settle(600).page.keyboard.press("Escape")
        visitor.settle().click(arrow).click("Exercises")
        expect(question).to_have_value(text)


@pytest.mark.parametrize("link", ["/?sample=bush", "/learn?lesson=probabilities"])
def test_a_session_that_is_made_anew_does_not_open_its_link_again(visitor, link):
    """When a phone wakes, Streamlit starts a session from the query of its latest message."""
    sent = []
    visitor.page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    visitor.open(link).set_weight("stop", 2)
    latest = [frame for frame in sent if b"stop" in frame][-1]
    assert b"sample=" not in latest
    assert visitor.page.url.partition("?")[2].encode() in latest


def test_each_undo_says_what_it_undid_and_covers_no_button(visitor):
    page = visitor.open("/data").page
    for name in ("chain", "bush", "news"):
        page.get_by_label(f"Remove {name}").click()
        visitor.settle(600)
    visitor.go("Explore").set_weight("stop", 1).click("Show all 21 weights").set_weight("nested", 1)
    undo = visitor.button("Undo").bounding_box()
    for action in ("moving nested", "moving stop", "removing news", "removing bush", "removing chain"):
        page.mouse.click(undo["x"] + 5, undo["y"] + 5)
        expect(page.get_by_test_id("stToast").filter(has_text=f"Undid {action}")).to_be_visible()
        visitor.settle(100)
