"""What the encoder costs, with nothing cached: against torch's forward pass, and as a whole command."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from unittest import mock

import joblib

import corewalk
from benchmarks.timing import Row, run_command, yardstick_seconds
from corewalk.encoder import cache, source
from corewalk.encoder.reading import encoder_named
from corewalk.features import pair_cache
from corewalk.text.document import Document
from recipes import everyday
from recipes.corpora import Corpora
from recipes.running_text import found_in, running_text

_DOCUMENTS = 3


def measure(corpora: Corpora) -> Iterator[Row]:
    yield from _against_torch(corpora)
    yield from _paragraph()


def _against_torch(corpora: Corpora) -> Iterator[Row]:
    # Only this part needs the extra.
    import torch
    import transformers

    torch.set_num_threads(joblib.cpu_count(only_physical_cores=True))
    model, encoder = corewalk.load_model("encoder"), encoder_named(source.DEFAULT)
    plain = transformers.AutoModel.from_pretrained(encoder.folder, dtype=torch.float32)
    opening, closing = encoder.tokenizer.encode("").ids

    @torch.inference_mode()
    def in_torch(document: Document) -> None:
        for window in encoder.windows(document.sentences):
            plain(torch.tensor([[opening, *window.pieces.tolist(), closing]]))

    works: dict[str, Callable[[Document], object]] = {
        "The encoder's forward pass": lambda each: [*map(encoder.forward, encoder.windows(each.sentences))],
        "Resolving with `encoder`, given mentions": model.resolve,
        "Resolving with `encoder`, raw text": lambda each: model.resolve(
            found_in(running_text(each), "literary", model.finder)
        ),
    }
    documents = corpora.litbank[:_DOCUMENTS]
    # The first use pays for loading.
    in_torch(first := found_in("She left.", "all", model.finder))
    encoder.forward(*encoder.windows(first.sentences))
    times = [[_uncached_seconds(work, each) for work in (in_torch, *works.values())] for each in documents]
    words = sum(len(document.tokens) for document in documents)
    for place, work in enumerate(works, 1):
        ratio = statistics.median(each[place] / each[0] for each in times)
        detail = f"{words / sum(each[place] for each in times):,.0f} words a second"
        yield Row(work, "torch's float32 pass", ratio, 1, detail=detail)


def _uncached_seconds(work: Callable[[Document], object], document: Document) -> float:
    pair_cache.clear()
    with tempfile.TemporaryDirectory() as empty, mock.patch.object(cache, "folder", return_value=Path(empty)):
        start = time.perf_counter()
        work(document)
        return time.perf_counter() - start


def _paragraph() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, COREWALK_HOME=home):
        path = Path(home, "paragraph.txt")
        path.write_text(" ".join(each.text for each in everyday.read("dev")[:3]), encoding="utf-8")
        words = len(path.read_text(encoding="utf-8").split())
        seconds, megabytes = run_command("resolve", path, "--model-file", "encoder")
    work, unit = f"`resolve` with `encoder`, a paragraph of {words} words", yardstick_seconds()
    yield Row(
        work, "yardstick", seconds / unit, 150, detail=f"{seconds:.1f} s; yardstick {1e3 * unit:.0f} ms"
    )
    yield Row(f"{work}: peak memory", "", megabytes, 1_200, "MB")
