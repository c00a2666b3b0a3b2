"""From a slider's move to the repaint in Chromium, and the server's memory over many moves.

python -m benchmarks.slider [CORPORA] [--moves N]
"""

import statistics
import subprocess
import sys
from pathlib import Path

from benchmarks.timing import Row, markdown_table
from corewalk.encoder import source
from recipes.corpora import ROOT, Corpora, parser_with_corpora
from tests.browser import Visitor, app_with, chromium, serving

# The moves in an hour of dragging a slider, at about the rate that the page answers.
HOUR_OF_MOVES = 19_000
_ROUNDS, _MOVES_A_ROUND = 5, 20

# Each move waits for the page to change and for the frame after that to be painted.
_MOVE = """async ([moves, hasGraph]) => {
    const slider = document.querySelector('input[aria-label="stop"]');
    const changed = () => new Promise((done) => {
        if (hasGraph) return document.addEventListener("cw-drawn", done, {once: true});
        const watcher = new MutationObserver(() => (watcher.disconnect(), done()));
        watcher.observe(document.querySelector(".cw-caption"), {childList: true});
    });
    const times = [];
    for (let move = 0; move < moves; move++) {
        window.turn = (window.turn ?? 0) + 1;
        const start = performance.now(), drawn = changed();
        slider.value = 2.5 + (window.turn % 40) / 20;
        slider.dispatchEvent(new Event("input"));
        await drawn;
        await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
        times.push(performance.now() - start);
    }
    return times;
}"""
# For the server's memory the picture does not matter, and without it the moves come faster.
_HURRY = """() => {
    window.Plotly.react = async () => {};
    window.requestAnimationFrame = (next) => next();
    document.querySelector('[data-testid="stMain"]').style.display = "none";
}"""


def measure(corpora: Corpora, moves: int = 600) -> list[Row]:
    """On the LitBank document whose largest cluster is of median size, with that cluster drawn."""
    by_size = sorted(corpora.litbank, key=lambda document: max(map(len, document.gold_groups)))
    document = by_size[len(by_size) // 2]
    source.fetch(source.DEFAULT)
    models = ["basic", "rich", "encoder"]
    script = str(Path(__file__).with_name("slider_only.py"))
    bare_command = [sys.executable, "-m", "streamlit", "run", script, "--server.port"]
    with (
        serving(bare_command, cwd=ROOT) as (bare_url, _),
        serving(app_with(document.source)) as (url, server),
        chromium() as browser,
    ):
        bare = Visitor(browser, bare_url).page
        bare.goto(bare_url)
        bare.wait_for_selector(".cw-range")
        members = max(document.gold_groups, key=len)
        visitors = [Visitor(browser, url).open().select(members[len(members) // 2]) for _ in models]
        for visitor, name in zip(visitors, models, strict=True):
            if visitor.button("No thanks").is_visible():
                visitor.click("No thanks")
            # `rich` answers until the encoder has read the document.
            visitor.choose("Model", name).page.wait_for_selector(".st-key-encoder-line", state="detached")
        basic, pages = visitors[0], [bare, *(visitor.page for visitor in visitors)]
        times: list[list[float]] = [[] for _ in pages]
        # The pages take turns, so that a busy moment of the machine slows them alike.
        for _ in range(_ROUNDS + 1):
            for page, own in zip(pages, times, strict=True):
                own += page.evaluate(_MOVE, [_MOVES_A_ROUND, page is not bare])
        before = _resident_megabytes(server.pid)
        basic.page.evaluate(_HURRY)
        basic.page.evaluate(_MOVE, [moves, True])
        bare_ms, *others_ms = (statistics.median(own[_MOVES_A_ROUND:]) for own in times)
        after = _resident_megabytes(server.pid)
    work, against = "Slider to repaint in Chromium, a LitBank document", "a page with only the slider"
    return [
        *(
            Row(f"{work}: `{name}`", against, ms / bare_ms, 5, detail=f"{ms:.0f} ms against {bare_ms:.0f} ms")
            for name, ms in zip(models, others_ms, strict=True)
        ),
        Row(
            f"Server's growth over {moves:,} slider moves",
            "",
            after - before,
            None,
            "MB",
            f"from {before:.0f} MB",
        ),
    ]


def _resident_megabytes(process: int) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process)])) / 1024


if __name__ == "__main__":
    parser = parser_with_corpora(__doc__)
    parser.add_argument("--moves", type=int, default=600, help=f"an hour is about {HOUR_OF_MOVES}")
    arguments = parser.parse_args()
    print(markdown_table(measure(arguments.corpora, arguments.moves)))
