"""Training the heads and the finder on gold mentions and clusters. The encoder stays as it is.

A head is trained together with linear weights for the other features, so it learns what those features miss.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from corewalk.core.arrays import IntArray, starts_from_counts
from corewalk.core.pairs import PairFeatures
from corewalk.core.progress import Listener, Progress
from corewalk.encoder.finder import Finder, Sentence, train_finder
from corewalk.encoder.heads import Head
from corewalk.encoder.learning import minimise
from corewalk.encoder.networks import HEADS, Networks, heads_without, sentences_in
from corewalk.encoder.reading import IS_HALVED, NEAREST, Encoder, encoder_named
from corewalk.encoder.span_scorer import dropped
from corewalk.encoder.terms import Texts
from corewalk.text.document import Document

_PASSES, _LEAST_STEPS = 8, 30
_STEP_MENTIONS = 300
_RATE, _PLAIN_RATE = 1e-3, 0.015
_INPUT_DROPOUT = 0.3
_NEVER = -1e4
# The fractions of the training time at which the encoding ends, and at which the heads are trained.
_ENCODED, _HEADS_TRAINED = 0.6, 0.85


@dataclass(frozen=True, eq=False)
class _Stretch:
    """One training step: some mentions of a document as rows, and all their candidates as columns.

    The rows are also the last columns. `vectors` cover the whole document, and `attention` only the rows.
    """

    without: int
    vectors: Tensor
    attention: Tensor
    columns: Tensor
    labels: Tensor
    pairs: PairFeatures
    cells: tuple[Tensor, Tensor]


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
    ends = _ENCODED * starts_from_counts(np.array([len(each.tokens) for each in documents]))
    stretches: list[_Stretch] = []
    for document, times in zip(
        documents, pairwise(ends / sum(len(each.tokens) for each in documents)), strict=True
    ):
        stretches += _stretches(encoder, texts, document, plain_pairs(document), stage(*times))
    torch.manual_seed(seed)
    networks = Networks(encoder, [])
    networks.standardised.fit(torch.cat([each.vectors[each.columns[::4], 0] for each in stretches]))
    turns = np.linspace(_ENCODED, _HEADS_TRAINED, HEADS + 1)
    for number, head in enumerate(networks.heads):
        own = [each for each in stretches if each.without != number] or stretches
        _train_head(head, networks, own, random, stage(*turns[number : number + 2]))
    stretches.clear()
    networks.finder = finder or finder_for(encoder, {"all": documents}, seed, stage(_HEADS_TRAINED, 1))
    return networks.saved(), texts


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
    for encoded in encoder.read(document.sentences):
        for start, vectors in zip(*sentences_in(encoded, edges), strict=True):
            inside = (spans[:, 0] >= start) & (spans[:, 1] < start + len(vectors))
            yield Sentence(vectors, spans[inside] - np.array([start, start, 0], dtype=np.float32))


def _stretches(
    encoder: Encoder, texts: Texts, document: Document, pairs: PairFeatures, progress: Listener
) -> Iterator[_Stretch]:
    windows = []
    for encoded in encoder.read(document.sentences):
        windows.append(encoded.mentions(document.mentions))
        progress(encoded.window.end / len(document.tokens))
    vectors = torch.cat([torch.from_numpy(each.vectors) for each in windows])
    attention = torch.cat([torch.from_numpy(each.attention) for each in windows])
    labels, without = document.label_numbers, heads_without(document, texts)
    assert without is not None
    pairs = pairs.among_labelled(labels)
    for number in np.unique(without).tolist():
        own: IntArray = np.flatnonzero(without == number)
        for rows in np.array_split(own, max(1, round(len(own) / _STEP_MENTIONS))):
            chosen = pairs.select((pairs.sources >= rows[0]) & (pairs.sources <= rows[-1]))
            columns = np.union1d(chosen.targets, rows)
            cells = (
                torch.tensor(chosen.sources - rows[0]),
                torch.tensor(np.searchsorted(columns, chosen.targets)),
            )
            yield _Stretch(
                number,
                vectors,
                attention[rows[0] : rows[-1] + 1],
                torch.tensor(columns),
                torch.tensor(labels[columns]),
                chosen,
                cells,
            )


def _train_head(
    head: Head,
    networks: Networks,
    stretches: Sequence[_Stretch],
    random: np.random.Generator,
    progress: Listener,
) -> None:
    weights = torch.zeros(len(stretches[0].pairs.names), requires_grad=True)

    def backward(stretch: _Stretch) -> None:
        plain = torch.tensor(stretch.pairs.scores(weights.detach().double().numpy()), requires_grad=True)
        scores = _scores(head, networks.standardised(stretch.vectors[stretch.columns]), stretch)
        scores = scores + torch.full(scores.shape, _NEVER).index_put(stretch.cells, plain.float())
        (_loss(scores, stretch) / _STEP_MENTIONS).backward()
        assert plain.grad is not None
        weights.grad = torch.tensor(stretch.pairs.gradient(plain.grad.numpy())).float()

    passes = max(_PASSES, -(-_LEAST_STEPS // len(stretches)))
    steps = [stretches[place] for _ in range(passes) for place in random.permutation(len(stretches))]
    minimise(head, _RATE, steps, backward, progress, (weights, _PLAIN_RATE))


def _scores(head: Head, vectors: Tensor, stretch: _Stretch) -> Tensor:
    """The sum of the head's four terms, for each row and column."""
    rows = slice(-len(stretch.attention), None)
    with torch.autocast("cpu", enabled=IS_HALVED):
        outputs = head.of_mentions(dropped(vectors, _INPUT_DROPOUT, True))
        attention = head.of_attention(stretch.attention)
    before = stretch.columns[rows, None] - stretch.columns - 1
    attention = attention.gather(1, before.clamp(0, NEAREST - 1)) * (before < NEAREST)
    return (
        outputs.as_later[rows] @ outputs.as_earlier.T
        + attention
        + outputs.refers_back[rows, None]
        + outputs.prominence
    )


def _loss(scores: Tensor, stretch: _Stretch) -> Tensor:
    """−log of each mention's chance of moving within its gold cluster or, if it is the first, of stopping."""
    is_candidate = torch.zeros(scores.shape, dtype=torch.bool).index_put(stretch.cells, torch.tensor(True))
    is_right = is_candidate & (stretch.labels[-len(scores) :, None] == stretch.labels)
    is_right = torch.cat([is_right, ~is_right.any(1, keepdim=True)], 1)
    scores = torch.cat([scores, torch.zeros(len(scores), 1)], 1)
    return (scores.logsumexp(1) - scores.masked_fill(~is_right, _NEVER).logsumexp(1)).sum()
