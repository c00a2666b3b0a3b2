"""Training the heads and the finder on gold mentions and clusters. The encoder stays as it is."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
import safetensors.numpy
import torch
from torch import nn

from corewalk.core.arrays import starts_from_counts
from corewalk.core.pairs import PairFeatures
from corewalk.core.progress import Listener, Progress
from corewalk.encoder.networks import HEADS, heads_without, sentence_edges_in
from corewalk.encoder.reading import Encoder, Mentions, encoder_named
from corewalk.encoder.terms import Texts
from corewalk.encoder.training.finder import Finder, Sentence, train_finder
from corewalk.encoder.training.heads import STEP_MENTIONS, Stretch, train_head
from corewalk.encoder.training.learning import Standardised, arrays_of
from corewalk.text.document import Document

# The fractions of the training time at which the encoding ends, and at which the heads are trained.
_ENCODED, _HEADS_TRAINED = 0.6, 0.85
# A stretch of fewer mentions shares a step with others.
_FEW_MENTIONS = 60


def train_networks(
    name: str,
    documents: Sequence[Document],
    plain_pairs: Callable[[Document], PairFeatures],
    seed: int = 0,
    progress: Listener | None = None,
    finder: Finder | None = None,
) -> tuple[bytes, Texts]:
    """`plain_pairs` gives a document's other features, in the backward graph. A given `finder` is kept."""

    def stage(begin: float, end: float) -> Listener:
        return Progress(progress, begin, end).report

    encoder, random = encoder_named(name), np.random.default_rng(seed)
    # Shuffled, so that each head's part of the text is like the rest.
    documents = [documents[place] for place in random.permutation(len(documents))]
    texts = tuple({each.text_digest: len(each.tokens) for each in documents}.items())
    ends = starts_from_counts(np.array([len(each.tokens) for each in documents]))
    parts: list[list[Stretch]] = [[] for _ in range(HEADS)]
    for document, times in zip(documents, pairwise(_ENCODED * ends / ends[-1]), strict=True):
        for number, stretch in _stretches(encoder, texts, document, plain_pairs(document), stage(*times)):
            parts[number].append(stretch)
    parts = [list(_steps(part)) for part in parts]
    everything = [stretch for part in parts for stretch in part]

    torch.manual_seed(seed)
    standardised = Standardised(encoder.size)
    standardised.fit(torch.from_numpy(np.concatenate([each.vectors[::4, 0] for each in everything])))
    heads = nn.ModuleList()
    for number, times in enumerate(pairwise(np.linspace(_ENCODED, _HEADS_TRAINED, HEADS + 1))):
        others = [stretch for part in parts if part is not parts[number] for stretch in part]
        heads.append(train_head(standardised, others or everything, random, stage(*times)))
    del parts, everything, others

    finder = finder or finder_for(encoder, {"all": documents}, seed, stage(_HEADS_TRAINED, 1))
    arrays = arrays_of(nn.ModuleDict({"standardised": standardised, "head": heads, "finder": finder}))
    arrays["signature"] = encoder.signature()
    return safetensors.numpy.save({part: values.astype(np.float16) for part, values in arrays.items()}), texts


def finder_for(
    encoder: Encoder,
    corpora: Mapping[str, Sequence[Document]],
    seed: int = 0,
    progress: Listener | None = None,
) -> Finder:
    """Train a finder on the documents of each style of mentions."""
    sentences = {
        style: [sentence for document in documents for sentence in _sentences(encoder, document)]
        for style, documents in corpora.items()
    }
    return train_finder(sentences, seed, progress)


def _sentences(encoder: Encoder, document: Document) -> Iterator[Sentence]:
    edges = starts_from_counts(np.array(list(map(len, document.sentences))))
    spans = np.array([(*span, 1) for span in document.mentions], dtype=np.float32).reshape(-1, 3)
    # Encoded before any tensor is made. Small tensors that are kept between two windows pin the memory that
    # the encoder has freed, and a corpus then takes 17 GB.
    windows = [(encoded.window, encoded.words) for encoded in encoder.read(document.sentences)]
    for window, words in windows:
        for start, end in pairwise(sentence_edges_in(window, edges).tolist()):
            inside = (spans[:, 0] >= start) & (spans[:, 1] < end)
            vectors = torch.from_numpy(words[start - window.begin : end - window.begin])
            yield Sentence(vectors, spans[inside] - np.array([start, start, 0], dtype=np.float32))


def _stretches(
    encoder: Encoder, texts: Texts, document: Document, pairs: PairFeatures, progress: Listener
) -> Iterator[tuple[int, Stretch]]:
    """The document's stretches, each with the number of the head that must not see it."""
    windows = []
    for encoded in encoder.read(document.sentences):
        windows.append(encoded.mentions(document.mentions))
        progress(encoded.window.end / len(document.tokens))
    mentions = Mentions.joined(windows)
    labels, without = document.label_numbers, heads_without(document, texts)
    assert without is not None
    pairs = pairs.among_labelled(labels)
    for number in np.unique(without).tolist():
        own = np.flatnonzero(without == number)
        for rows in np.array_split(own, max(1, round(len(own) / STEP_MENTIONS))):
            chosen = pairs.select((pairs.sources >= rows[0]) & (pairs.sources <= rows[-1]))
            if len(chosen.targets):
                yield number, Stretch.of(chosen, labels, mentions)


def _steps(stretches: Sequence[Stretch]) -> Iterator[Stretch]:
    waiting: list[Stretch] = []
    for stretch in stretches:
        if len(stretch.vectors) >= _FEW_MENTIONS:
            yield stretch
            continue
        waiting.append(stretch)
        if sum(len(each.vectors) for each in waiting) >= STEP_MENTIONS:
            yield Stretch.joined(waiting)
            waiting = []
    if waiting:
        yield Stretch.joined(waiting)
