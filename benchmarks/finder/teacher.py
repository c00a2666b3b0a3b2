"""The teacher: a span scorer on a frozen encoder, which labels sentences in both styles."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel, AutoTokenizer

from benchmarks.finder.examples import Example, batches
from benchmarks.finder.network import BiLstm, SpanScorer, dropped, f1, presence
from corewalk.text.finder.spans import MENTION_STYLES

ENCODER = "FacebookAI/roberta-base"
HINT_SIZE = 64
_LAYERS = (6, 9)
_WINDOW_PIECES = 160
_PIECES_OF_A_WORD = 3
_EPOCHS = 6
_CHUNK = 2_000


class Encoder:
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


class Teacher(nn.Module):
    def __init__(self, sample: Tensor) -> None:
        super().__init__()
        self.mean, self.spread = sample.mean(0).bfloat16(), sample.std(0).bfloat16()
        self.narrow = nn.Linear(sample.shape[1], 256)
        self.lstm = BiLstm(256, 128)
        self.scorers = nn.ModuleDict({style: SpanScorer(512, 128) for style in MENTION_STYLES})
        standard = ((sample - self.mean) / self.spread)[:, -sample.shape[1] // 2 :]
        variances, axes = torch.linalg.eigh(standard.T @ standard / len(standard))
        self.hint_axes = axes[:, -HINT_SIZE:] / variances[-HINT_SIZE:].sqrt()

    def forward(self, vectors: Sequence[Tensor], present: Tensor) -> Tensor:
        standard = (pad_sequence(list(vectors), batch_first=True) - self.mean) / self.spread
        with torch.autocast("cpu"):
            words = self.narrow(dropped(standard, 0.25, self.training))
            words = nn.functional.gelu(words)
            states = torch.cat([words, self.lstm(dropped(words, 0.15, self.training), present)], -1)
        return dropped(states.float(), 0.15, self.training)

    @torch.no_grad()
    def label(self, examples: Sequence[Example], vectors: Sequence[Tensor]) -> list[Example]:
        """The examples as the teacher sees them, in both styles."""
        self.eval()
        taught = [Example(example.words) for example in examples]
        for group in batches(examples, 1_500, np.random.default_rng(0)):
            present = presence([examples[place] for place in group])
            states = self([vectors[place] for place in group], present)
            for style in MENTION_STYLES:
                for place, rows in zip(group, self.scorers[style].spans(states, present, 0.02), strict=True):
                    taught[place].spans[style] = rows
        for example, words in zip(taught, vectors, strict=True):
            standard = ((words - self.mean) / self.spread)[:, -len(self.hint_axes) :]
            example.hints = (standard.float() @ self.hint_axes).half().numpy()
        return taught


def train_teacher(
    examples: dict[str, list[Example]], vectors: dict[str, list[Tensor]], random: np.random.Generator
) -> Teacher:
    teacher = Teacher(torch.cat([each for style in MENTION_STYLES for each in vectors[style][::4]]).float())
    # GUM is a third of LitBank's size and the harder to learn, so it is read twice a pass.
    steps = [
        (style, group)
        for _ in range(_EPOCHS)
        for style in ("all", "all", "literary")
        for group in batches(examples[style], 500, random)
    ]
    optimizer = torch.optim.AdamW(teacher.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 2e-3, total_steps=len(steps), pct_start=0.1)
    for step in random.permutation(len(steps)):
        style, group = steps[step]
        batch = [examples[style][place] for place in group]
        present = presence(batch)
        states = teacher([vectors[style][place] for place in group], present)
        loss = teacher.scorers[style].loss(states, present, [example.spans[style] for example in batch])
        optimizer.zero_grad()
        (loss / 500).backward()
        nn.utils.clip_grad_norm_(teacher.parameters(), 1.0)
        optimizer.step()
        schedule.step()
    return teacher


def teach(
    encoder: Encoder, gold: dict[str, list[Example]], held_out: dict[str, list[Example]], prose: list[Example]
) -> Iterator[list[Example]]:
    """Each style's `gold` sentences with the other style added, and then the `prose` in chunks."""
    vectors = {style: encoder.encode(gold[style]) for style in MENTION_STYLES}
    print("The corpora are encoded", flush=True)
    teacher = train_teacher(gold, vectors, np.random.default_rng(0))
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
