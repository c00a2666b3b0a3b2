"""The small finder's last stage: it learns modern prose from GUM's biographies and from GAP's passages.

The encoder's finder labels GAP. The small finder keeps its word vectors, and it labels some of the novels
itself beforehand, so that it does not forget them.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from corewalk.encoder import source
from corewalk.encoder.finder import Finder, lstm_arrays, scorer_arrays
from corewalk.encoder.networks import sentence_edges_in
from corewalk.encoder.reading import encoder_named
from corewalk.encoder.training.learning import arrays_of, minimise
from corewalk.encoder.training.span_scorer import BiLstm, SpanScorer, batches, dropped, presence
from corewalk.english.finder.network import Network
from corewalk.english.finder.spans import MENTION_STYLES
from corewalk.english.finder.words import plain_form
from corewalk.text.document import Document
from recipes.corpora import WIKIPEDIA_CREDITS, Corpora
from recipes.encoder_heads import trained_finder
from recipes.finder.examples import TRAINING_FOLDS, Example, labelled, unlabelled

_PASSES, _RATE, _BATCH_WORDS = 3, 1.5e-3, 1_000
_EVERY_NTH_OF_NOVELS = 6
_LEAST_PROBABILITY = 0.02
_FORGETTING = 0.1


class Layers(nn.Module):
    """All of a `Network` above its word vectors, in torch."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        super().__init__()
        hidden, span_hidden = weights["lstm0.state"].shape[1], weights["all.widths"].shape[1]
        self.layers = nn.ModuleList(BiLstm(weights[f"lstm{n}.input"].shape[1], hidden) for n in range(2))
        self.scorers = nn.ModuleDict({style: SpanScorer(2 * hidden, span_hidden) for style in MENTION_STYLES})
        state = {}
        for n in range(2):
            for k, side in enumerate(("rightward", "leftward")):
                inputs, recurrent, bias = (
                    weights[f"lstm{n}.{part}"][k] for part in ("input", "state", "bias")
                )
                own = {"weight_ih": inputs.T, "weight_hh": recurrent.T, "bias_ih": bias, "bias_hh": 0 * bias}
                state |= {f"layers.{n}.{side}.{name}_l0": values for name, values in own.items()}
        for style in MENTION_STYLES:
            state[f"scorers.{style}.widths"] = weights[f"{style}.widths"]
            for name in ("edges", "parts", "output"):
                state[f"scorers.{style}.{name}.weight"] = weights[f"{style}.{name}"].T
                state[f"scorers.{style}.{name}.bias"] = weights[f"{style}.{name}_bias"]
        self.load_state_dict({name: torch.tensor(values) for name, values in state.items()})

    def loss(self, words: Tensor, batch: Sequence[Example]) -> Tensor:
        present = presence(batch)
        lower = self.layers[0](dropped(words, 0.1, True), present)
        states = dropped(lower + self.layers[1](dropped(lower, 0.1, True), present), 0.1, True)
        losses = [
            scorer.loss(states, present, [each.spans[style] for each in batch])
            for style, scorer in self.scorers.items()
        ]
        return torch.stack(losses).sum()

    def arrays(self) -> dict[str, np.ndarray]:
        weights = {}
        for number, layer in enumerate(self.layers):
            weights |= lstm_arrays(arrays_of(layer), f"lstm{number}")
        for style, scorer in self.scorers.items():
            weights |= scorer_arrays(arrays_of(scorer), style)
        return {name: values.astype(np.float16, order="C") for name, values in weights.items()}


def refine(corpora: Corpora, path: Path) -> None:
    with np.load(path) as stored:
        arrays = dict(stored)
    network, litbank = Network(arrays), corpora.litbank_folds(*TRAINING_FOLDS)
    teacher = Finder(arrays_of(trained_finder(corpora, litbank)))
    gum = labelled(corpora.gum_train, "all") + list(_as_tokenized(corpora.gum_more_train))
    fiction = labelled(litbank, "literary") + unlabelled(corpora)[::_EVERY_NTH_OF_NOVELS]
    _label_missing_styles(gum + fiction, network)
    examples = [*gum * 2, *fiction, *_taught(corpora.gap_train, teacher)]

    torch.manual_seed(0)
    layers, random = Layers(network.weights), np.random.default_rng(0)
    rows = {word: row for row, word in enumerate({word: None for each in examples for word in each.words})}
    known = torch.tensor(network.word_vectors(list(rows)))
    # New text has names that the vocabulary lacks, so now and then a known name is shown as a new one.
    forgotten = torch.tensor(Network(arrays | {"vocabulary": np.zeros(0, np.uint8)}).word_vectors(list(rows)))
    rates = torch.tensor([_FORGETTING * (word.istitle() and word.lower() not in rows) for word in rows])

    def backward(group: list[int]) -> None:
        batch = [examples[place] for place in group]
        words = pad_sequence([torch.tensor([rows[word] for word in each.words]) for each in batch], True)
        is_forgotten = (torch.rand(words.shape) < rates[words])[..., None]
        (
            layers.loss(torch.where(is_forgotten, forgotten[words], known[words]), batch) / _BATCH_WORDS
        ).backward()

    steps = [group for _ in range(_PASSES) for group in batches(examples, _BATCH_WORDS, random)]
    minimise(layers, _RATE, steps, backward, None)
    credits = b"\n".join([arrays["credits"].tobytes(), *map(str.encode, WIKIPEDIA_CREDITS)])
    arrays |= layers.arrays() | {"credits": np.frombuffer(credits, np.uint8)}
    np.savez_compressed(path, allow_pickle=False, **arrays)


def _as_tokenized(documents: Sequence[Document]) -> Iterator[Example]:
    for document in documents:
        first, last = np.array(document.mentions).T
        yield from _examples(document.sentences, {"all": (first, last, np.full(len(first), np.inf))})


def _taught(documents: Sequence[Document], teacher: Finder) -> Iterator[Example]:
    for document in documents:
        edges = np.cumsum([0, *map(len, document.sentences)])
        for encoded in encoder_named(source.DEFAULT).read(document.sentences):
            inside = sentence_edges_in(encoded.window, edges)
            sentences = [document.tokens[start:end] for start, end in pairwise(inside)]
            lengths = list(map(len, sentences))
            scored = {style: teacher.scored_spans(encoded.words, lengths, style) for style in MENTION_STYLES}
            yield from _examples(sentences, scored)


def _label_missing_styles(examples: Sequence[Example], network: Network) -> None:
    for group in batches(examples, 4_000, np.random.default_rng(0)):
        sentences = [examples[place].words for place in group]
        scored = {style: network.scored_spans(sentences, style) for style in MENTION_STYLES}
        for place, own in zip(group, _examples(sentences, scored), strict=True):
            examples[place].spans = own.spans | examples[place].spans


def _examples(sentences: Sequence[Sequence[str]], scored: Mapping[str, tuple]) -> Iterator[Example]:
    """`scored` has each style's first words, last words and logits, counted through all the sentences."""
    rows = {style: np.c_[first, last, expit(logits)] for style, (first, last, logits) in scored.items()}
    rows = {style: own[own[:, 2] > _LEAST_PROBABILITY] for style, own in rows.items()}
    start = 0
    for sentence in sentences:
        end = start + len(sentence)
        spans = {
            style: (own[(own[:, 0] >= start) & (own[:, 1] < end)] - [start, start, 0]).astype(np.float32)
            for style, own in rows.items()
        }
        yield Example(list(map(plain_form, sentence)), spans)
        start = end
