import json

import pytest
from playwright.sync_api import expect

import corewalk
from corewalk.workspace.exploring import PICTURES
from tests.browser import Visitor
from tests.support import CASES, HOSTILE, reference


def upload(visitor, name, content):
    visitor.go("Data")
    file = {"name": name, "mimeType": "text/plain", "buffer": content}
    visitor.page.locator("input[type=file]").first.set_input_files(file)
    return visitor.settle(800)


@pytest.mark.parametrize("model", ["basic", "rich, max-antecedent"])
def test_every_picture_draws(workspace, open_page, model):
    workspace.use_model(model)
    workspace.select("news", 20)
    app = open_page("explore")
    for picture in PICTURES:
        workspace.view.update({"explore.picture": picture, "explore.clusters": "gold"})
        assert not app.run().exception
        assert not app.error


def test_pinning_changes_the_rewarded_root(workspace, open_page):
    workspace.select("pronoun-first", 1)
    app = open_page("explore")
    for root in (1, 0):
        next(button for button in app.button if button.label == "Pin root").click().run()
        assert workspace.gold_roots(workspace.document)[0] == root


def test_a_loop_too_tight_to_compute_says_what_to_do(workspace, open_page):
    workspace.add_documents([reference("walk/closed-loop-600")])
    workspace.set_graph("full")
    workspace.set_weights({"score": 2})
    assert "raise stop" in open_page("explore").error[0].value


def test_load_drag_train_and_reload(visitor, browser):
    page = visitor.open().page
    expect(visitor.mention(2)).to_have_attribute("data-root", "0")
    upload(visitor, "broken.conll", (CASES / "never-closed.conll").read_bytes())
    expect(page.get_by_text("line 4").first).to_be_visible()
    upload(visitor, "ferry.conll", (CASES / "empty-last-column.conll").read_bytes()).go("Explore")
    expect(visitor.mention(1)).to_contain_text("the ferry")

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
    for number, text in enumerate(HOSTILE):
        expect(visitor.mention(number)).to_contain_text(text)
        expect(page.locator(".cw-name").nth(number + 1)).to_have_text(text)
    visitor.click("Document")
    expect(page.locator(".cw-plot")).to_contain_text("$x$")
    assert page.locator("img, .katex").count() == 0
    visitor.go("Train")
    page.get_by_test_id("stButton").get_by_text("Train").first.click()
    expect(page.locator(".legend")).to_contain_text("<img src=x")
    assert page.locator("img, .katex").count() == 0
