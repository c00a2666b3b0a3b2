"""The teacher: a span scorer on a frozen encoder, which labels sentences in both styles."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

from corewalk.encoder.source import DEFAULT as ENCODER
from corewalk.encoder.training.finder import Sentence, train_finder
from corewalk.encoder.training.span_scorer import batches
from corewalk.english.finder.spans import MENTION_STYLES
from recipes.finder.examples import Example, f1

HINT_SIZE = 64
_LAYERS = (6, 9)
_WINDOW_PIECES = 160
_PIECES_OF_A_WORD = 3
_CHUNK = 2_000


class Encoder:
    """Short windows and the lower layers only, as a million words of novels are to be read."""

    def __init__(self) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(ENCODER)
        model = AutoModel.from_pretrained(ENCODER, add_pooling_layer=False, num_hidden_layers=max(_LAYERS))
        self.piece_vectors = model.embeddings.word_embeddings.weight.detach().clone()
        self.model = model.eval().to(torch.bfloat16)
        self.pieces = cache(self._pieces)

    def _pieces(self, word: str) -> list[int]:
        is_clitic = word[0] == "'" and word[1:].isalpha()
        spaced = word if is_clitic or word in ",.;:!?)" else " " + word
        return self.tokenizer.encode(spaced, add_special_tokens=False)[:_PIECES_OF_A_WORD]

    @torch.no_grad()
    def encode(self, examples: Sequence[Example]) -> list[Tensor]:
        """Each word's vector, at its first piece. Neighbouring sentences share a window, for context."""
        vectors: list[Tensor] = []
        for window in self._windows(examples):
            pieces = [self.pieces(word) for example in window for word in example.words]
            firsts = np.cumsum([1, *map(len, pieces)])[:-1]
            ids = [self.tokenizer.bos_token_id, *np.concatenate(pieces), self.tokenizer.eos_token_id]
            # Few distinct lengths, since the matrix library compiles a kernel for each.
            ids = torch.tensor([ids + [self.tokenizer.pad_token_id] * (-len(ids) % 16)])
            mask = ids != self.tokenizer.pad_token_id
            states = self.model(ids, attention_mask=mask, output_hidden_states=True).hidden_states
            words = torch.cat([states[layer][0, firsts] for layer in _LAYERS], -1)
            vectors += words.split([len(example.words) for example in window])
        return vectors

    def _windows(self, examples: Sequence[Example]) -> Iterator[list[Example]]:
        window: list[Example] = []
        size = 0
        for example in examples:
            pieces = sum(len(self.pieces(word)) for word in example.words)
            if window and (size >= _WINDOW_PIECES or size + pieces > 490):
                yield window
                window, size = [], 0
            window.append(example)
            size += pieces
        yield window


class Teacher:
    """The encoder's finder. Its hints to the student are the main axes of the upper layer's vectors."""

    def __init__(self, gold: dict[str, list[Example]], vectors: dict[str, list[Tensor]]) -> None:
        self.finder = train_finder(
            {
                style: [
                    Sentence(own, each.spans[style])
                    for own, each in zip(vectors[style], gold[style], strict=True)
                ]
                for style in MENTION_STYLES
            }
        )
        sample = self._upper(torch.cat([each for style in MENTION_STYLES for each in vectors[style][::4]]))
        variances, axes = torch.linalg.eigh(sample.T @ sample / len(sample))
        self._hint_axes = axes[:, -HINT_SIZE:] / variances[-HINT_SIZE:].sqrt()

    def _upper(self, vectors: Tensor) -> Tensor:
        return self.finder.standardised(vectors)[:, vectors.shape[1] // 2 :]

    @torch.no_grad()
    def label(self, examples: Sequence[Example], vectors: Sequence[Tensor]) -> list[Example]:
        """The examples as the teacher sees them, in both styles."""
        taught = [Example(example.words) for example in examples]
        for group in batches(examples, 1_500, np.random.default_rng(0)):
            states, present = self.finder([vectors[place] for place in group])
            for style in MENTION_STYLES:
                for place, rows in zip(
                    group, self.finder.scorer(style).spans(states, present, 0.02), strict=True
                ):
                    taught[place].spans[style] = rows
        for example, words in zip(taught, vectors, strict=True):
            example.hints = (self._upper(words) @ self._hint_axes).half().numpy()
        return taught


def teach(
    encoder: Encoder, gold: dict[str, list[Example]], held_out: dict[str, list[Example]], prose: list[Example]
) -> Iterator[list[Example]]:
    """Each style's `gold` sentences with the other style added, and then the `prose` in chunks."""
    vectors = {style: encoder.encode(gold[style]) for style in MENTION_STYLES}
    print("The corpora are encoded", flush=True)
    teacher = Teacher(gold, vectors)
    for style in MENTION_STYLES:
        found = [
            each.spans[style] for each in teacher.label(held_out[style], encoder.encode(held_out[style]))
        ]
        print(f"Teacher, {style}: held-out F1 {f1(found, held_out[style], style):.1f}", flush=True)
        taught = teacher.label(gold[style], vectors.pop(style))
        for example, original in zip(taught, gold[style], strict=True):
            example.spans |= original.spans
        yield taught
    starts = range(0, len(prose), _CHUNK)
    for start in np.random.default_rng(0).permutation(starts):
        chunk = prose[start : start + _CHUNK]
        yield teacher.label(chunk, encoder.encode(chunk))
