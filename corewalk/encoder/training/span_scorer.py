"""Scoring spans in torch. `corewalk.english.finder.network` does the same in NumPy, to find mentions."""

from collections.abc import Sequence, Sized

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, pad

from corewalk.english.finder.network import EDGE_LOGIT, INSIDE_SCALE

WIDEST = 40


class BiLstm(nn.Module):
    """Runs each direction separately, so padding does not affect it. Packed sequences are slow on a CPU."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(inputs, hidden, batch_first=True)
        self.leftward = nn.LSTM(inputs, hidden, batch_first=True)

    def forward(self, vectors: Tensor, present: Tensor) -> Tensor:
        count, longest = present.shape
        mirror = (present.sum(1, keepdim=True) - 1 - torch.arange(longest)) % longest
        mirror = (mirror + longest * torch.arange(count)[:, None]).flatten()

        def mirrored(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, mirror).view(count, longest, -1)

        return torch.cat([self.rightward(vectors)[0], mirrored(self.leftward(mirrored(vectors))[0])], -1)


class SpanScorer(nn.Module):
    """Scores words as edges, and then the spans between likely edges."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.edges = nn.Linear(inputs, 2)
        self.parts = nn.Linear(inputs, 3 * hidden)
        self.widths = nn.Parameter(torch.zeros(WIDEST, hidden))
        self.output = nn.Linear(hidden, 1)
        nn.init.constant_(self.edges.bias, -2.0)

    def forward(self, states: Tensor, present: Tensor, wanted: Tensor | None = None) -> tuple[Tensor, ...]:
        """The edges' logits; and each candidate's sentence, first word, width minus 1, and logit."""
        edges = self.edges(states).float()
        likely = edges > EDGE_LOGIT if wanted is None else (edges > EDGE_LOGIT) | wanted
        likely &= present[..., None]
        ends_ahead = pad(likely[..., 1], (0, WIDEST - 1)).unfold(1, WIDEST, 1)
        sentence, first, width = (likely[..., :1] & ends_ahead).nonzero(as_tuple=True)
        start, end, inside = self.parts(states).float().chunk(3, -1)
        inside = inside * INSIDE_SCALE
        total = inside.cumsum(1)
        row = sentence * present.shape[1] + first
        hidden = (
            (start - total + inside).flatten(0, 1).index_select(0, row)
            + (end + total).flatten(0, 1).index_select(0, row + width)
            + self.widths.index_select(0, width)
        )
        return edges, sentence, first, width, self.output(hidden.relu())[:, 0].float()

    def loss(self, states: Tensor, present: Tensor, spans: Sequence[np.ndarray]) -> Tensor:
        rows = torch.from_numpy(np.concatenate(spans))
        owner = torch.from_numpy(np.repeat(np.arange(len(spans)), [len(each) for each in spans]))
        fits = rows[:, 1] - rows[:, 0] < WIDEST
        owner, first, last, probability = (
            owner[fits],
            rows[fits, 0].long(),
            rows[fits, 1].long(),
            rows[fits, 2],
        )
        target, edge_target = torch.zeros(*present.shape, WIDEST), torch.zeros(*present.shape, 2)
        target[owner, first, last - first] = probability
        edge_target[..., 0].index_put_((owner, first), probability, accumulate=True)
        edge_target[..., 1].index_put_((owner, last), probability, accumulate=True)
        edges, sentence, first, width, logits = self(states, present, edge_target > 0.2)
        return binary_cross_entropy_with_logits(
            logits, target[sentence, first, width], reduction="sum"
        ) + 0.5 * binary_cross_entropy_with_logits(
            edges[present], edge_target[present].clamp(max=1), reduction="sum"
        )

    def spans(self, states: Tensor, present: Tensor, least: float) -> list[np.ndarray]:
        """For each sentence, rows of first word, last word and probability."""
        _, sentence, first, width, logits = self(states, present)
        kept = logits.sigmoid() > least
        rows = torch.stack([first, first + width, logits.sigmoid()], 1)[kept].numpy()
        return np.split(rows, np.searchsorted(sentence[kept].numpy(), np.arange(1, len(states))))


def presence(sentences: Sequence[Sized]) -> Tensor:
    """Which places of the padded batch hold a word."""
    lengths = torch.tensor(list(map(len, sentences)))
    return torch.arange(int(lengths.max())) < lengths[:, None]


def dropped(values: Tensor, rate: float, training: bool) -> Tensor:
    """Dropout with one mask per sentence, because drawing a mask per word takes as long as the LSTM."""
    if not training:
        return values
    return values * ((torch.rand(len(values), 1, values.shape[-1]) > rate) / (1 - rate)).to(values.dtype)


def batches(sentences: Sequence[Sized], words: int, random: np.random.Generator) -> list[list[int]]:
    """Indices of `sentences`, in shuffled groups of similar length that each hold about `words` words."""
    lengths = np.array(list(map(len, sentences)))
    groups: list[list[int]] = [[]]
    size = 0
    for place in np.argsort(lengths * random.uniform(0.93, 1.07, len(lengths))).tolist():
        if size >= words:
            groups.append([])
            size = 0
        groups[-1].append(place)
        size += lengths[place]
    return [groups[place] for place in random.permutation(len(groups))]
