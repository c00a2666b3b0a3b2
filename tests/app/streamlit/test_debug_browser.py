import csv
import json

from playwright.sync_api import expect

from tests.browser import Visitor, app_with, serving

TAG = '<img src=x onerror="alert(1)">'
SCRIPT = "</script><script>alert(2)</script>"
MARKDOWN = "![a](x) **b** $c$ :red[d] | %{x}"
FORMULA = "=1+1"


def download(visitor, label, path):
    with visitor.page.expect_download() as started:
        visitor.page.get_by_role("button", name=label, exact=True).first.click()
    started.value.save_as(path)
    return path


def test_an_error_is_opened_explained_and_mended(visitor):
    page = visitor.open("/debug").page
    card = page.locator(".cw-card").nth(1)
    card.click()
    expect(card).to_have_attribute("aria-current", "true")
    link = card.get_attribute("title").split(" because ")[1]
    source = link[1:].split()[0]
    expect(page.locator(".cw-selected")).to_have_attribute("data-mention", source)
    expect(page.locator(".cw-plot")).to_contain_text(f"The likeliest walks from {source}")
    root = visitor.mention(source).get_attribute("data-root")

    visitor.click("Mend").click("Find a fix").click("Apply")
    expect(visitor.mention(source)).not_to_have_attribute("data-root", root)
    page.reload()
    expect(page.get_by_text("Fixes (1)").first).to_be_visible()

    visitor.click("Learned roots").click("Train now")
    rail = page.locator(".slider-rail-touch-rect")
    expect(rail).to_be_visible()
    visitor.settle()
    rail.click(position={"x": 2, "y": 8})
    expect(page.locator(".cw-plot")).to_contain_text("step 0 · log-reward, first roots")
    assert page.locator(".cw-plot").evaluate("plot => plot.data[0].x[0]") == 1


def test_names_that_look_like_markup_stay_text_in_the_page_and_its_downloads(browser, tmp_path):
    apart = [[0, 0, 0], [0, 0, 0], [1, 0, 0]]
    document = {
        "doc_key": f"{FORMULA}{TAG}",
        "mentions": [FORMULA, SCRIPT, MARKDOWN],
        "labels": [0, 0, 1],
        "pair_features": {TAG: apart, SCRIPT: [[0, 0, 0], [1, 0, 0], [0, 2, 0]]},
    }
    (tmp_path / "odd.json").write_text(json.dumps(document))
    with serving(app_with(tmp_path / "odd.json")) as (url, _):
        visitor = Visitor(browser, url)
        page = visitor.open("/debug").page
        page.locator(".cw-card").filter(has_text=TAG).click()
        main = page.get_by_test_id("stMain")
        expect(main).to_contain_text(f"The root of #2 “{MARKDOWN[:12]}")
        for view, shown in (("Walks", SCRIPT[:9]), ("Ends", MARKDOWN[:17]), ("Edges", TAG), ("Weights", TAG)):
            expect(visitor.click(view).page.locator(".cw-plot").first).to_contain_text(shown)
        visitor.click("Mend").click("Find a fix").click("One mention").click("Find a fix").click("Least norm")
        expect(page.locator(".cw-plot")).to_contain_text(TAG)
        assert main.locator("img, script, .katex").count() == 0
        saved = download(visitor, "HTML", tmp_path / "why.html")
        with download(visitor, "CSV", tmp_path / "errors.csv").open(encoding="utf-8-sig") as stream:
            rows = [row for row in csv.DictReader(stream) if TAG in row["document"]]
        visitor.context.close()
    assert visitor.faults == []
    assert {row["document"] for row in rows} == {f"'{FORMULA}{TAG}"}
    assert (MARKDOWN, f"'{FORMULA}") in {(row["from_text"], row["to_text"]) for row in rows}

    reader = Visitor(browser, saved.as_uri())
    reader.page.goto(saved.as_uri())
    expect(reader.page.locator("h1")).to_contain_text(TAG)
    expect(reader.page.locator(".js-plotly-plot")).to_have_count(6)
    expect(reader.page.locator("table").last).to_contain_text(SCRIPT)
    assert reader.page.locator("img").count() == 0
    reader.context.close()
    assert reader.faults == []
