"""The student: the small network that ships, trained on gold labels and on the teacher's."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from corewalk.encoder.finder import lstm_arrays, scorer_arrays
from corewalk.encoder.training.learning import arrays_of
from corewalk.encoder.training.span_scorer import BiLstm, SpanScorer, batches, dropped, presence
from corewalk.english.finder.spans import MENTION_STYLES
from corewalk.english.finder.words import SPELLING_ROWS
from recipes.finder.examples import Example
from recipes.finder.lexicon import PRETRAINED_SIZE, Lexicon
from recipes.finder.teacher import HINT_SIZE

_WORD_SIZE = 64
_SPELLING_SIZE = 32
_HIDDEN = 96
_SPAN_HIDDEN = 80
_BATCH_WORDS = 1_000
_HINT_WEIGHT = 0.3


class Student(nn.Module):
    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__()
        self.lexicon = lexicon
        self.narrow = nn.Linear(PRETRAINED_SIZE, _WORD_SIZE, bias=False)
        self.tuned = nn.Embedding(int(lexicon.tuned_row.max()) + 1, _WORD_SIZE, padding_idx=0)
        self.spelling = nn.Embedding(SPELLING_ROWS, _SPELLING_SIZE)
        nn.init.zeros_(self.tuned.weight)
        nn.init.zeros_(self.spelling.weight)
        self.layers = nn.ModuleList(
            [BiLstm(_WORD_SIZE + _SPELLING_SIZE, _HIDDEN), BiLstm(2 * _HIDDEN, _HIDDEN)]
        )
        self.scorers = nn.ModuleDict(
            {style: SpanScorer(2 * _HIDDEN, _SPAN_HIDDEN) for style in MENTION_STYLES}
        )
        self.hints = nn.Linear(2 * _HIDDEN, HINT_SIZE)

    def word_vectors(self, rows: Tensor) -> Tensor:
        return self.narrow(self.lexicon.pretrained[rows]) + self.tuned(self.lexicon.tuned_row[rows])

    def forward(self, rows: Tensor, spelling: Tensor, present: Tensor) -> Tensor:
        words = torch.cat([self.word_vectors(rows), self.spelling(spelling).sum(-2)], -1)
        with torch.autocast("cpu", enabled=self.training):
            lower = self.layers[0](dropped(words, 0.1, self.training), present)
            upper = self.layers[1](dropped(lower, 0.1, self.training), present)
        return dropped(lower.float() + upper.float(), 0.1, self.training)

    def loss(self, batch: Sequence[Example]) -> Tensor:
        present = presence(batch)
        forms = pad_sequence([self.lexicon.numbers(example.words) for example in batch], batch_first=True)
        states = self(*self.lexicon.varied(forms), present)
        hints = torch.from_numpy(np.concatenate([example.hints for example in batch])).float()
        loss = _HINT_WEIGHT * (self.hints(states)[present] - hints).square().mean(1).sum()
        for style, scorer in self.scorers.items():
            loss = loss + scorer.loss(states, present, [example.spans[style] for example in batch])
        return loss

    @torch.no_grad()
    def arrays(self) -> dict[str, np.ndarray]:
        """The weights under the names that `corewalk.english.finder.network` reads."""
        vocabulary = self.lexicon.vocabulary
        tables = {"words": self.word_vectors(torch.arange(len(vocabulary))), "spelling": self.spelling.weight}
        weights = {}
        for number, layer in enumerate(self.layers):
            weights |= lstm_arrays(arrays_of(layer), f"lstm{number}")
        for style, scorer in self.scorers.items():
            weights |= scorer_arrays(arrays_of(scorer), style)
        arrays = {"vocabulary": np.frombuffer("\n".join(vocabulary).encode(), dtype=np.uint8)}
        for name, table in tables.items():
            scale = table.abs().amax(1, keepdim=True).clamp(min=1e-2) / 127
            weights[f"{name}.scale"] = scale.numpy()
            arrays[name] = (table / scale).round().to(torch.int8).numpy()
        return arrays | {name: values.astype(np.float16, order="C") for name, values in weights.items()}


def train_student(
    lexicon: Lexicon, examples: Sequence[Example], epochs: int, report: Callable[[int, Student], None]
) -> Student:
    student, random = Student(lexicon), np.random.default_rng(0)
    passes = [batches(examples, _BATCH_WORDS, random) for _ in range(epochs)]
    optimizer = torch.optim.AdamW(student.parameters(), betas=(0.9, 0.98), weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 5e-3, sum(map(len, passes)), pct_start=0.03, anneal_strategy="linear", cycle_momentum=False
    )
    for epoch, groups in enumerate(passes, 1):
        for group in groups:
            optimizer.zero_grad()
            (student.loss([examples[place] for place in group]) / _BATCH_WORDS).backward()
            nn.utils.clip_grad_norm_(student.parameters(), 1.0)
            optimizer.step()
            schedule.step()
        report(epoch, student)
    return student
