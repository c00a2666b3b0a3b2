import json

import pytest
from playwright.sync_api import expect

import corewalk
from corewalk.app.snapshots.explore import PICTURES
from tests.app.controllers.support import add, explore, move, set_graph, use_model
from tests.app.streamlit.support import press
from tests.browser import Visitor
from tests.support import CASES, HOSTILE, reference


def upload(visitor, name, content):
    visitor.go("Data")
    file = {"name": name, "mimeType": "text/plain", "buffer": content}
    visitor.page.locator("input[type=file]").first.set_input_files(file)
    return visitor.settle(800)


@pytest.mark.parametrize("model", ["basic", "rich, max-antecedent"])
def test_every_picture_draws(tab, open_page, model):
    use_model(tab, model)
    app = open_page("explore")
    for picture in PICTURES:
        explore(tab, "news", 20, picture=picture, clusters="gold")
        assert not app.run().exception
        assert not app.error


def test_pinning_and_freeing_change_the_rewarded_root(tab, open_page):
    page = explore(tab, "pronoun-first", 1)
    app = open_page("explore")
    for label, root in (("Pin root", 1), ("Free root", 0)):
        press(app, label)
        assert page.snapshot().roots[0] == root


def test_a_loop_too_tight_to_compute_says_what_to_do(tab, open_page):
    add(tab, reference("walk/closed-loop-600"))
    set_graph(tab, "full")
    move(tab, score=2)
    assert "raise stop" in open_page("explore").error[0].value


def test_load_drag_train_and_reload(visitor, browser):
    page = visitor.open().page
    expect(visitor.mention(2)).to_have_attribute("data-root", "0")
    upload(visitor, "broken.conll", (CASES / "never-closed.conll").read_bytes())
    expect(page.get_by_text("line 4").first).to_be_visible()
    upload(visitor, "ferry.conll", (CASES / "empty-last-column.conll").read_bytes()).go("Explore")
    expect(visitor.mention(1)).to_contain_text("the ferry")

    visitor.choose("Model", "basic").click("backward")
    visitor.drag("stop", 0.99, release=False)
    expect(visitor.mention(2)).to_have_attribute("data-root", "2")
    page.mouse.up()
    visitor.click("Undo")
    expect(visitor.mention(2)).to_have_attribute("data-root", "0")
    visitor.set_weight("stop", 25.125)
    page.reload()
    expect(page.get_by_role("slider", name="stop", exact=True)).to_have_value("25.125")

    stranger = Visitor(browser, visitor.url).open()
    expect(stranger.mention(1)).to_contain_text("an old ferry")
    stranger.context.close()

    visitor.go("Train").choose("Train on", "all (10 documents)")
    page.get_by_test_id("stButton").get_by_text("Train").first.click()
    visitor.click("Use in Explore")
    expect(visitor.mention(2)).to_have_attribute("data-root", "0")


def test_it_all_fits_the_screen_and_zoom_outlasts_a_weight(visitor):
    page = visitor.open("/?sample=news&picture=Document").page
    for width in (1024, 1366):
        page.set_viewport_size({"width": width, "height": 768})
        for part in (".cw-text", ".cw-plot", ".cw-scoreboard", ".cw-weight:last-child"):
            box = visitor.settle(100).page.locator(part).bounding_box()
            assert box["y"] + box["height"] <= 768
    rows = "document.querySelector('.cw-plot')._fullLayout.yaxis.range"
    whole = page.evaluate(rows)
    page.mouse.move(700, 350)
    page.mouse.down()
    page.mouse.move(705, 480, steps=4)
    page.mouse.up()
    zoomed = visitor.settle().page.evaluate(rows)
    assert visitor.set_weight("stop", 9).page.evaluate(rows) == zoomed != whole

    page.locator(".cw-text").press("ArrowRight")
    expect(page.locator(".cw-selected").first).to_have_attribute("data-mention", "1")
    with page.expect_download() as download:
        page.get_by_label("Save as SVG").dispatch_event("click")
    assert "Whole document" in download.value.path().read_text()


def test_a_users_text_stays_text(visitor):
    features = {name: [[0] * 5] * 5 for name in HOSTILE}
    record = {
        "doc_key": "".join(HOSTILE),
        "mentions": HOSTILE,
        "labels": [0, 0, 1, 1, 0],
        "pair_features": features,
    }
    assert corewalk.loads(json.dumps(record))
    page = upload(visitor.open(), "odd.json", json.dumps(record).encode()).go("Explore").page
    visitor.click("Show all 6 weights")
    for number, text in enumerate(HOSTILE):
        expect(visitor.mention(number)).to_contain_text(text)
        expect(page.locator(".cw-name").nth(number + 1)).to_have_text(text)
    visitor.click("More").page.get_by_text("Ladder of the document").click()
    expect(page.locator(".cw-plot")).to_contain_text("$x$")
    assert page.locator("img, .katex").count() == 0
    visitor.go("Train")
    page.get_by_test_id("stButton").get_by_text("Train").first.click()
    expect(page.locator(".legend")).to_contain_text("<img src=x")
    assert page.locator("img, .katex").count() == 0


@pytest.mark.parametrize("line_works", [True, False])
def test_a_drag_redraws_every_view_and_one_undo_takes_it_back(visitor, line_works):
    replies = []
    visitor.page.on("response", lambda reply: reply.url.endswith("/move") and replies.append(reply.status))
    if not line_works:
        visitor.page.route("**/move", lambda route: route.abort())

    def views():
        return [
            visitor.page.locator(f".st-key-explore-{name}").inner_text() for name in ("text", "scores")
        ] + [
            visitor.page.locator(".cw-plot").text_content(),
            visitor.page.get_by_label("stop, exact value").input_value(),
        ]

    visitor.open()
    before = views()
    visitor.drag("stop", 0.95)
    after = views()
    assert all(old != new for old, new in zip(before, after, strict=True))
    assert set(replies) == ({200} if line_works else set())
    # A run of the whole page must not bring the old views back.
    visitor.click("Share").page.keyboard.press("Escape")
    assert views() == after
    visitor.settle().click("Undo")
    assert views() == before


def test_a_family_is_dragged_to_zero_and_opened_from_the_keyboard(visitor):
    page = visitor.open("/?sample=chain&model=rich&mention=2").page
    share = page.get_by_role("group", name="Distance", exact=True).locator(".cw-share")
    expect(share).not_to_have_text("0.00")
    with page.expect_response("**/move"):
        visitor.drag("Distance", 0)
    expect(share).to_have_text("0.00")
    title = page.get_by_role("button", name="Distance", exact=True)
    title.press("Enter")
    expect(page.locator(".cw-member .cw-box").first).to_have_value("0.00")
    expect(title).to_be_focused()
