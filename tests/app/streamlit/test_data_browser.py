"""The Data page in Chromium: editing by pointer and keys, files in and out, and text that stays text."""

import csv
import json
from pathlib import Path

from playwright.sync_api import expect

from corewalk.formats import load

HOSTILE = ["<img src=x onerror=alert(1)>", "$x$", "![](u)", "=1+1"]


def upload(visitor, name, text):
    file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    visitor.page.locator("input[type=file]").last.set_input_files(file)


def saved(visitor, label, path):
    with visitor.page.expect_download() as download:
        visitor.page.get_by_test_id("stDownloadButton").filter(has_text=label).locator(
            "button:visible"
        ).click()
    download.value.save_as(path)
    return Path(path)


def test_a_text_is_edited_and_the_workspace_opens_again(visitor, tmp_path):
    page = visitor.open("/data").page
    upload(visitor, "story.txt", "[Mr. Brown]1 met [Mrs. Green]2. [He]1 smiled at the boat.")
    expect(page.get_by_text("Read 1 document as brackets")).to_be_visible()
    visitor.click("Edit it")
    expect(visitor.mention(2)).to_have_attribute("data-root", "0")

    page.locator('[data-word="6"]').click()
    page.keyboard.type("wShe\n")
    expect(visitor.mention(2)).to_have_attribute("data-root", "1")
    expect(page.locator(".cw-plot")).to_contain_text("She")

    page.locator('[data-word="9"]').drag_to(page.locator('[data-word="10"]'))
    visitor.click("Make mention")
    expect(visitor.mention(3)).to_contain_text("the boat")
    page.keyboard.press("Delete")
    expect(page.locator(".cw-mention")).to_have_count(3)
    page.keyboard.press("Control+z")
    expect(page.locator(".cw-mention")).to_have_count(4)

    for key in ("ArrowLeft", "Shift+ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(visitor.mention(3)).to_contain_text("at the")
    page.keyboard.type("cMrs\n")
    expect(visitor.mention(3)).to_have_attribute("data-root", "1")

    visitor.click("Workspace file")
    file = saved(visitor, "Save the workspace", tmp_path / "workspace.json")
    page.keyboard.press("Escape")
    visitor.click("Documents").click("Remove all").click("Workspace file")
    upload(visitor, "workspace.json", file.read_text("utf-8"))
    expect(visitor.mention(3)).to_have_attribute("data-root", "1")
    expect(page.locator(".cw-selected")).to_contain_text("at the")


def test_names_stay_text(visitor, tmp_path):
    page = visitor.open("/data").page
    name = " ".join(HOSTILE)
    record = {
        "doc_key": name,
        "sentences": [HOSTILE],
        "speakers": [HOSTILE],
        "mentions": [[place, place] for place in range(4)],
        "labels": [*HOSTILE[:3], HOSTILE[0]],
        "attributes": {name: HOSTILE},
    }

    def check(*selectors):
        for selector in selectors:
            words = page.locator(selector).first.text_content().replace("\u2060", "")
            assert all(hostile[:12] in words for hostile in HOSTILE), selector
        assert (
            page.locator('[data-testid="stMain"] :is(img, .katex), [role=dialog] :is(img, .katex)').count()
            == 0
        )

    upload(visitor, f"{name}.txt", "[a]1 [")
    expect(page.get_by_text("never closes")).to_be_visible()
    check('[data-testid="stAlert"]')
    upload(visitor, "names.json", json.dumps(record))
    expect(page.get_by_text("Read 1 document as JSON")).to_be_visible()
    visitor.settle().click("Download").click("csv")
    check(".cw-documents", '[data-testid="stMarkdown"] table')
    table = saved(visitor, ".csv", tmp_path / "names.csv")
    assert [row[2] for row in csv.reader(table.read_text("utf-8").splitlines())][-1] == "'=1+1"
    assert load(table)[0].mention_texts == tuple(HOSTILE)
    page.keyboard.press("Escape")
    visitor.click("Edit it").click("Document")
    check(".cw-editor .cw-text", ".cw-plot")
    assert page.locator(".cw-word").all_text_contents() == HOSTILE
