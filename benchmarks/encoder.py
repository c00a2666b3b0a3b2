"""What the encoder costs: resolving against the bare forward pass, with nothing cached."""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from unittest import mock

import corewalk
from benchmarks.timing import Row
from corewalk.encoder import cache, source
from corewalk.features import pair_cache
from corewalk.text.document import Document
from recipes.corpora import Corpora
from recipes.running_text import found_in, running_text

_DOCUMENTS = 7


def measure(corpora: Corpora) -> Iterator[Row]:
    # Only this part needs the extra.
    import torch
    import transformers

    from corewalk.encoder.reading import DEVICE, encoder_named

    torch.set_num_threads(1)
    model = corewalk.load_model("encoder", graph="names-first")
    encoder = encoder_named(source.DEFAULT)
    plain = transformers.AutoModel.from_pretrained(encoder.folder, dtype=encoder.model.dtype).to(DEVICE)
    marks = encoder.tokenizer.cls_token_id, encoder.tokenizer.sep_token_id

    @torch.inference_mode()
    def bare(document: Document) -> float:
        windows = encoder.windows(document.sentences)
        start = time.perf_counter()
        for window in windows:
            plain(torch.tensor([[marks[0], *window.pieces.tolist(), marks[1]]], device=DEVICE))[0].cpu()
        return time.perf_counter() - start

    def uncached(work: Callable[[], Document]) -> float:
        pair_cache.clear()
        with (
            tempfile.TemporaryDirectory() as empty,
            mock.patch.object(cache, "folder", return_value=Path(empty)),
        ):
            start = time.perf_counter()
            model.resolve(work())
            return time.perf_counter() - start

    # The first document pays for loading, and is left out.
    documents = corpora.litbank[: _DOCUMENTS + 1]
    times = [
        (
            bare(document),
            uncached(lambda document=document: document),
            uncached(lambda document=document: found_in(running_text(document), "literary", model.finder)),
        )
        for document in documents
    ][1:]
    words = sum(len(document.tokens) for document in documents[1:])
    for place, work, limit in ((1, "given mentions", 1.3), (2, "raw text", None)):
        ratio = statistics.median(each[place] / each[0] for each in times)
        detail = f"{words / sum(each[place] for each in times):,.0f} words a second"
        yield Row(f"Resolving with `encoder`, {work}", "the bare forward pass", ratio, limit, detail=detail)
