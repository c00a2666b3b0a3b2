"""Redraws the pictures in docs/images/: python -m docs.screenshots [CORPORA]"""

from pathlib import Path

from benchmarks.novels import path_of
from recipes.corpora import parser_with_corpora
from tests.browser import Visitor, app_with, chromium, serving

IMAGES = Path(__file__).parent / "images"
LITBANK_DOCUMENT, ITS_MENTION = "27_far_from_the_madding_crowd_brat", 61


def main() -> None:
    corpora = parser_with_corpora(__doc__).parse_args().corpora
    IMAGES.mkdir(exist_ok=True)
    with chromium() as browser:
        with serving() as (url, _):
            visitor = Visitor(browser, url).open().select(4)
            visitor.screenshot(IMAGES / "explore.png")
            # That line gives a path on the machine that draws the pictures.
            visitor.page.add_style_tag(content=".st-key-keeping { opacity: 0 }")
            for title in ("Data", "Regions"):
                visitor.go(title).settle(1500).screenshot(IMAGES / f"{title.lower()}.png")
            visitor.go("Learn").click("Release 1,000").settle(2500).screenshot(IMAGES / "learn.png")
            visitor.go("Debug").settle(2500).screenshot(IMAGES / "debug.png")
            visitor.go("Train").settle(1500).screenshot(IMAGES / "train.png")
        with serving(app_with(corpora.litbank_folder / f"{LITBANK_DOCUMENT}.conll")) as (url, _):
            visitor = Visitor(browser, url).open().choose("Model", "basic").click("backward")
            visitor.click("gold").select(ITS_MENTION)
            visitor.screenshot(IMAGES / "explore-litbank.png")
        with serving() as (url, _):
            page = (visitor := Visitor(browser, url).open("/data")).page
            page.locator("input[type=file]").set_input_files(path_of(corpora, "pride_and_prejudice"))
            page.get_by_text("Read 1 document").wait_for()
            visitor.click("Who is who").page.locator(".cw-strip").nth(1).click()
            visitor.settle().click("Quotations").screenshot(IMAGES / "entities.png")


if __name__ == "__main__":
    main()
