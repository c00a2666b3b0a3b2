"""A class on one server: 60 visitors move a slider every two seconds, while two others train.

python -m benchmarks.classroom [CORPORA] [--seconds N] [--visitors N]
"""

import asyncio
import os
import random
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from unittest import mock

import numpy as np
import psutil

from benchmarks.simulated_tab import SimulatedTab
from benchmarks.timing import Row, markdown_table
from corewalk.app.streamlit.host import POLL_SECONDS
from corewalk.formats.writing import write
from corewalk.text.document import Document
from recipes.corpora import Corpora, parser_with_corpora
from tests.browser import app_with, serving

VISITORS, PAUSE_SECONDS, TRAINING_DOCUMENTS = 60, 2.0, 10


def measure(corpora: Corpora, seconds: float = 60, visitors: int = VISITORS) -> list[Row]:
    with (
        tempfile.TemporaryDirectory() as home,
        mock.patch.dict(os.environ, COREWALK_HOME=home),
        serving(app_with("--host", "127.0.0.1")) as (url, server),
    ):
        link = f"{url}/?token={Path(home, 'token').read_text()}"
        return asyncio.run(_hold_class(link, corpora.litbank, psutil.Process(server.pid), seconds, visitors))


async def _hold_class(
    link: str, litbank: Sequence[Document], server: psutil.Process, seconds: float, visitors: int
) -> list[Row]:
    sizes: list[int] = []
    watcher = asyncio.create_task(_watch_memory(server, sizes))
    students = [await _with_documents(link, [document]) for document in litbank[:visitors]]
    for student, document in zip(students, litbank, strict=False):
        members = max(document.gold_groups, key=len)
        await student.tell("text", {"mention": members[len(members) // 2]})
    others = litbank[VISITORS:]
    trainers = [await _with_documents(link, others[place::2][:TRAINING_DOCUMENTS]) for place in range(2)]
    # Each student takes a turn as the lone visitor, so that both figures are about the same documents.
    alone = [await _move(student) for _ in range(5) for student in students][visitors:]

    end = time.monotonic() + seconds
    trainings = asyncio.gather(*(_keep_training(trainer, end) for trainer in trainers))
    together = np.concatenate(await asyncio.gather(*(_keep_moving(student, end) for student in students)))
    started = sum(await trainings)
    watcher.cancel()
    errors = [error for tab in (*students, *trainers) for error in tab.errors]
    work = f"{visitors} visitors move a slider while two train"
    (lone_middle, lone_slow), (middle, slow) = (
        1000 * np.percentile(each, [50, 95]) for each in (alone, together)
    )
    detail = (
        f"{slow:.0f} ms against {lone_slow:.0f} ms; the medians are {middle:.0f} and {lone_middle:.0f} ms"
    )
    counts = f"{len(together):,} moves, {started} trainings"
    return [
        Row(
            f"{work}: the 95th percentile of the replies",
            "a lone visitor's",
            slow / lone_slow,
            5,
            detail=detail,
        ),
        Row(f"{work}: peak memory, the trainings' processes included", "", max(sizes) / 1e6, 1500, "MB"),
        Row(f"{work}: errors", "", len(errors), 0, "", " ".join([counts, *errors[:1]])),
    ]


async def _with_documents(link: str, documents: Sequence[Document]) -> SimulatedTab:
    tab = SimulatedTab()
    await tab.join(link)
    await tab.set("data.text", string_value=write(documents, "jsonl")[0])
    await tab.click("Read it")
    await tab.set("data.text", string_value="")
    return tab


async def _move(tab: SimulatedTab) -> float:
    serial = f"move {time.monotonic()}"
    values = {"stop": round(random.uniform(2, 5), 2)}
    seconds = await tab.drag({"values": values, "gesture": serial, "serial": serial})
    if serial not in tab.views["weights"]:
        tab.errors.append("a move was not answered")
    return seconds


async def _keep_moving(tab: SimulatedTab, end: float) -> list[float]:
    times, due = [], time.monotonic() + random.uniform(0, PAUSE_SECONDS)
    while due < end:
        await asyncio.sleep(due - time.monotonic())
        times.append(await _move(tab))
        due += PAUSE_SECONDS
    return times


async def _keep_training(tab: SimulatedTab, end: float) -> int:
    """Train `rich`, watch it as the page does, and begin again. Returns how many runs it started."""
    await tab.go("train")
    await tab.set("train.features", string_array_value={"data": ["rich"]})
    started = 0
    while time.monotonic() < end:
        if tab.polling:
            await tab.run(fragment=tab.polling)
        else:
            await tab.click("Train")
            started += 1
        await asyncio.sleep(POLL_SECONDS)
    return started


async def _watch_memory(server: psutil.Process, sizes: list[int]) -> None:
    def size() -> int:
        return sum(each.memory_info().rss for each in (server, *server.children(recursive=True)))

    while True:
        with suppress(psutil.NoSuchProcess):
            sizes.append(await asyncio.to_thread(size))
        await asyncio.sleep(0.5)


if __name__ == "__main__":
    parser = parser_with_corpora(__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="how long the class moves its sliders")
    parser.add_argument("--visitors", type=int, default=VISITORS, help="how many do, up to 60")
    arguments = parser.parse_args()
    random.seed(0)
    print(markdown_table(measure(arguments.corpora, arguments.seconds, arguments.visitors)))
