"""Training the encoder's mention finder. `corewalk.encoder.finder` runs it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from corewalk.core.arrays import FloatArray
from corewalk.core.progress import Listener
from corewalk.encoder.training.learning import IS_HALVED, Standardised, minimise
from corewalk.encoder.training.span_scorer import BiLstm, SpanScorer, batches, dropped, presence

_PASSES, _LEAST_STEPS = 9, 60
_RATE, _BATCH_WORDS = 2e-3, 500
_INPUT_DROPOUT, _DROPOUT = 0.45, 0.25


class Sentence(NamedTuple):
    """A sentence's word vectors, and a row (first word, last word, probability) for each mention."""

    vectors: Tensor
    spans: FloatArray


class Finder(nn.Module):
    """The mention finder, with one scorer for each style of mentions that it was trained on."""

    def __init__(self, size: int, styles: Iterable[str]) -> None:
        super().__init__()
        self.standardised = Standardised(size)
        self.narrow = nn.Linear(size, 256)
        self.lstm = BiLstm(256, 128)
        self.scorers = nn.ModuleDict({style: SpanScorer(512, 128) for style in styles})

    def forward(self, sentences: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """Each word's state in a padded batch, and which places hold a word."""
        present, standard = (
            presence(sentences),
            self.standardised(pad_sequence(list(sentences), batch_first=True)),
        )
        with torch.autocast("cpu", enabled=IS_HALVED and self.training):
            words = nn.functional.gelu(self.narrow(dropped(standard, _INPUT_DROPOUT, self.training)))
            states = torch.cat([words, self.lstm(dropped(words, _DROPOUT, self.training), present)], -1)
        return dropped(states.float(), _DROPOUT, self.training), present

    def scorer(self, style: str) -> SpanScorer:
        scorer = self.scorers[style]
        assert isinstance(scorer, SpanScorer)
        return scorer


def train_finder(
    corpora: Mapping[str, Sequence[Sentence]], seed: int = 0, progress: Listener | None = None
) -> Finder:
    """Train on the sentences of each style. A much smaller corpus is read twice in each pass."""
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    vectors = {style: [sentence.vectors for sentence in corpus] for style, corpus in corpora.items()}
    sample = torch.cat([each for own in vectors.values() for each in own[:: 1 + len(own) // 1_000]])
    finder = Finder(sample.shape[1], corpora)
    finder.standardised.fit(sample)
    words = {style: sum(map(len, own)) for style, own in vectors.items()}
    steps = [
        (style, group)
        for style in corpora
        for _ in range(_PASSES * (1 + (2 * words[style] < max(words.values()))))
        for group in batches(vectors[style], _BATCH_WORDS, random)
    ]
    steps *= -(-_LEAST_STEPS // len(steps))

    def backward(step: tuple[str, list[int]]) -> None:
        batch = [corpora[step[0]][place] for place in step[1]]
        states, present = finder([sentence.vectors for sentence in batch])
        loss = finder.scorer(step[0]).loss(states, present, [sentence.spans for sentence in batch])
        (loss / _BATCH_WORDS).backward()

    minimise(finder, _RATE, [steps[place] for place in random.permutation(len(steps))], backward, progress)
    return finder
