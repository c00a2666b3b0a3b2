"""The Entities page in Chromium."""

import json

import pytest
from playwright.sync_api import expect

from corewalk.cli import main
from tests.support import HOSTILE, SAMPLES


def names(visitor):
    return visitor.page.locator(".cw-entity-name")


def pick(visitor, menu, option):
    visitor.page.get_by_role("combobox", name=menu).click()
    visitor.page.get_by_role("option", name=option).click()
    return visitor.settle()


def test_a_reader_opens_corrects_and_saves_the_cast(visitor, capsys):
    page = visitor.open("/entities").page
    expect(names(visitor)).to_have_text(["Ada Quill", "passengers"])
    visitor.click("All")
    expect(names(visitor)).to_have_text(["Ada Quill", "an old ferry", "passengers"])
    names(visitor).nth(1).click()
    expect(page.locator(".cw-selected")).to_contain_text("an old ferry")
    expect(page.locator(".cw-plot")).to_contain_text("an old ferry: 2 mentions")
    strip = page.locator(".cw-strip").first
    strip.click(position={"x": strip.bounding_box()["width"] - 2, "y": 5})
    expect(page.locator(".cw-selected")).to_have_attribute("data-mention", "7")

    pick(visitor.settle(), "Merge with", "passengers")
    expect(page.get_by_test_id("stToast")).to_contain_text("2 mentions moved")
    expect(page.locator(".cw-entity-size")).to_have_text(["6", "2"])
    with page.expect_download() as download:
        visitor.click("Corrections").click("Save the corrections")
    saved = str(download.value.path())
    with pytest.raises(SystemExit):
        main(["entities", str(SAMPLES / "chain.txt"), "--corrections", saved, "--json"])
    assert [each["size"] for each in json.loads(capsys.readouterr().out)["documents"][0]["entities"]] == [
        6,
        2,
    ]

    visitor.go("Explore").click("Correct").click("Take back")
    page.keyboard.press("Escape")
    expect(names(visitor.go("Entities"))).to_have_count(3)


def test_a_users_words_stay_words(visitor):
    text = " ".join(f"[Ada {word}]{number} met [Ada]{number}." for number, word in enumerate(HOSTILE[:2]))
    text += f' "{HOSTILE[0]}!" said [Ada]0.'
    visitor.open("/data").click("Paste").page.get_by_label("Text in any format", exact=True).fill(text)
    page = visitor.click("Add the text").click("Who is who").click("Make it a root").page
    for side in ("Timeline", "Network", "Quotations", "Why", "Suggestions", "Corrections"):
        page.keyboard.press("Escape")
        visitor.click(side)
        assert page.locator('[data-testid="stMain"] img, .katex').count() == 0
    expect(page.locator(".st-key-entities-advice")).to_contain_text("<img src")
