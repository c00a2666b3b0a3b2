"""How long whole novels take, from their raw text."""

import os
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from benchmarks.timing import Row, run_command, yardstick_seconds
from recipes.corpora import Corpora

_SHORT, _LONG = "pride_and_prejudice", "david_copperfield"
_MOVES = 9

# The sliders' input, or a click on a button, until the frame after the graph is drawn again,
# and until the rest of the book has followed.
_UNTIL_DRAWN = """async (button) => {
    const start = performance.now();
    const drawn = new Promise((done, fail) => {
        document.addEventListener("cw-drawn", done, {once: true});
        setTimeout(() => fail(new Error("the graph was not drawn again")), 30000);
    });
    const slider = document.querySelector('input[aria-label="stop"]');
    if (button) button.click();
    else {
        slider.value = Number(slider.value) + 0.1;
        slider.dispatchEvent(new Event("input"));
    }
    await drawn;
    const seconds = async () => {
        await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
        return (performance.now() - start) / 1000;
    };
    const first = await seconds();
    while (document.querySelector(".cw-draft")) await seconds();
    return [first, await seconds()];
}"""


def path_of(corpora: Corpora, title: str) -> Path:
    return next((corpora.folder / "novels").glob(f"*_{title}.txt"))


def _in_print(title: str) -> str:
    return title.replace("_", " ").title().replace(" And", " and").replace(" Of The", " of the")


def measure(corpora: Corpora) -> Iterator[Row]:
    runs = [(yardstick_seconds(), run_command("entities", path_of(corpora, _SHORT))[0]) for _ in range(3)]
    yardstick, short = sorted(runs, key=lambda run: run[1] / run[0])[1]
    detail = f"{short:.1f} s; yardstick {1000 * yardstick:.0f} ms"
    yield Row(
        "`corewalk entities`, *Pride and Prejudice*", "yardstick", short / yardstick, 500, detail=detail
    )
    long, megabytes = run_command("entities", path_of(corpora, _LONG))
    yield Row(
        "`corewalk entities`, *David Copperfield*", "the row above", long / short, 4, detail=f"{long:.1f} s"
    )
    yield Row("Its peak memory", "", megabytes, 3000, "MB")
    for title in (_SHORT, _LONG):
        yield from _in_the_app(corpora, title)


def _in_the_app(corpora: Corpora, title: str) -> Iterator[Row]:
    """In a passage of the largest entity near the book's end, as nothing there can be left for later."""
    # Only this part needs Playwright and Chromium.
    from tests.browser import Visitor, chromium, serving

    # In a home of its own no encoder is agreed to, so the book opens with `rich`.
    with (
        TemporaryDirectory() as home,
        mock.patch.dict(os.environ, COREWALK_HOME=home),
        serving() as (url, _),
        chromium() as browser,
    ):
        visitor = Visitor(browser, url).open("/data")
        page = visitor.page
        page.locator("input[type=file]").set_input_files(path_of(corpora, title))
        page.get_by_text("Read 1 document").wait_for()
        strip = visitor.click("Who is who").page.locator(".cw-strip").first
        strip.wait_for()
        visitor.settle()
        strip.click(position={"x": strip.bounding_box()["width"] - 3, "y": 5})
        # The slider comes first, as the graph of a corrected mention would not change with it.
        visitor.settle().go("Explore")
        moves = [visitor.settle().page.evaluate(_UNTIL_DRAWN, None) for _ in range(_MOVES)]
        visitor.go("Entities")
        corrections = []
        for _ in range(_MOVES):
            visitor.settle().page.locator(".cw-text").press("ArrowLeft")
            button = visitor.settle().button("Make it a root").element_handle()
            corrections.append(page.evaluate(_UNTIL_DRAWN, button))
        time.sleep(1)
        yardstick = yardstick_seconds()
    for work, times in (("A slider move", moves), ("A correction", corrections)):
        (seconds, in_all), name = map(statistics.median, zip(*times, strict=True)), _in_print(title)
        detail = f"{seconds:.2f} s, and {in_all:.1f} s for every root; yardstick {1000 * yardstick:.0f} ms"
        yield Row(f"{work} to repaint, *{name}*", "yardstick", seconds / yardstick, 25, detail=detail)
