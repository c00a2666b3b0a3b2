"""Training one head on gold clusters.

A head is trained together with linear weights for the other features, so it learns what those features miss.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from corewalk.core.arrays import IntArray, starts_from_counts
from corewalk.core.pairs import PairFeatures
from corewalk.core.progress import Listener
from corewalk.encoder.heads import FIT, Head
from corewalk.encoder.reading import NEAREST, Mentions
from corewalk.encoder.training.learning import IS_HALVED, Standardised, minimise
from corewalk.encoder.training.span_scorer import dropped

STEP_MENTIONS = 300
_HIDDEN, _ATTENTION_HIDDEN = 192, 48
_PASSES, _LEAST_STEPS = 8, 30
_RATE, _PLAIN_RATE = 1.5e-3, 0.015
_INPUT_DROPOUT = 0.5
_NEVER = -1e4


class HeadWeights(nn.Module):
    """The weights that a `Head` reads, under the names that model files give them."""

    def __init__(self, size: int, heads: int) -> None:
        super().__init__()
        self.words = nn.Linear(size, _HIDDEN, bias=False)
        self.mention = nn.ModuleDict({"1": nn.Linear(3 * _HIDDEN, _HIDDEN)})
        self.outputs = nn.Linear(_HIDDEN, 3 * FIT + 2)
        self.later_context = nn.Linear(_HIDDEN, _ATTENTION_HIDDEN, bias=False)
        self.earlier_context = nn.Linear(_HIDDEN, _ATTENTION_HIDDEN, bias=False)
        self.attention = nn.ModuleDict(
            {"0": nn.Linear(2 * heads, _ATTENTION_HIDDEN), "2": nn.Linear(_ATTENTION_HIDDEN, 1, bias=False)}
        )


@dataclass(frozen=True, eq=False)
class Stretch:
    """One training step: some mentions, and their pairs with all their candidates.

    Attributes:
        vectors: the vectors of every mention in the pairs.
        later: each pair's later mention, as a row of `vectors`.
        earlier: each pair's earlier mention.
        is_right: for each pair, whether its mentions are of one entity.
        is_near: for each pair, whether its mentions have attention between them.
        levels: the attention of each near pair.
        usage: times `patterns`, the other features of each pair, as in `PairFeatures`.
    """

    vectors: np.ndarray
    later: IntArray
    earlier: IntArray
    is_right: np.ndarray
    is_near: np.ndarray
    levels: np.ndarray
    usage: sparse.csr_array
    patterns: sparse.csr_array

    @classmethod
    def of(cls, pairs: PairFeatures, labels: IntArray, mentions: Mentions) -> "Stretch":
        used, places = np.unique([pairs.sources, pairs.targets], return_inverse=True)
        between = pairs.sources - pairs.targets - 1
        is_near = between < NEAREST
        is_near[is_near] = mentions.attention[pairs.sources[is_near], between[is_near]].any(axis=-1)
        patterns = (
            sparse.eye_array(len(pairs.names), format="csr") if pairs.patterns is None else pairs.patterns
        )
        in_use = np.flatnonzero(np.bincount(pairs.usage.indices))
        return cls(
            mentions.vectors[used],
            places[0],
            places[1],
            labels[pairs.sources] == labels[pairs.targets],
            is_near,
            mentions.attention[pairs.sources[is_near], between[is_near]],
            pairs.usage[:, in_use],
            patterns[in_use],
        )

    @classmethod
    def joined(cls, stretches: Sequence["Stretch"]) -> "Stretch":
        """Short texts make one step together."""
        parts = {field.name: [getattr(each, field.name) for each in stretches] for field in fields(cls)}
        shifts = starts_from_counts(np.array(list(map(len, parts["vectors"]))))
        for side in ("later", "earlier"):
            parts[side] = [rows + shift for rows, shift in zip(parts[side], shifts, strict=False)]
        usage, patterns = (
            sparse.block_diag(parts.pop("usage"), "csr"),
            sparse.vstack(parts.pop("patterns"), "csr"),
        )
        return cls(
            **{name: np.concatenate(own) for name, own in parts.items()}, usage=usage, patterns=patterns
        )


def train_head(
    standardised: Standardised, stretches: Sequence[Stretch], random: np.random.Generator, progress: Listener
) -> HeadWeights:
    weights = HeadWeights(stretches[0].vectors.shape[-1], stretches[0].levels.shape[-1] // 2)
    head = Head(dict(weights.named_parameters()), nn.functional.gelu, nn.functional.dropout)
    plain_weights = torch.zeros(stretches[0].patterns.shape[1], requires_grad=True)

    def backward(stretch: Stretch) -> None:
        plain_scores = stretch.usage @ (stretch.patterns @ plain_weights.detach().numpy())
        plain = torch.tensor(plain_scores, dtype=torch.float32, requires_grad=True)
        vectors = dropped(standardised(torch.from_numpy(stretch.vectors)), _INPUT_DROPOUT, True)
        (_loss(_scores(head, vectors, stretch) + plain, stretch) / STEP_MENTIONS).backward()
        assert plain.grad is not None
        plain_weights.grad = torch.tensor(plain.grad.numpy() @ stretch.usage @ stretch.patterns).float()

    passes = max(_PASSES, -(-_LEAST_STEPS // len(stretches)))
    steps = [stretches[place] for _ in range(passes) for place in random.permutation(len(stretches))]
    minimise(weights, _RATE, steps, backward, progress, (plain_weights, _PLAIN_RATE))
    return weights


def _scores(head: Head, vectors: Tensor, stretch: Stretch) -> Tensor:
    """The sum of the head's four terms, for each pair."""
    later, earlier = torch.from_numpy(stretch.later), torch.from_numpy(stretch.earlier)
    near = torch.from_numpy(np.flatnonzero(stretch.is_near))
    with torch.autocast("cpu", enabled=IS_HALVED):
        own = head.of_mentions(vectors)
        context = own.later_context.index_select(0, later[near]) + own.earlier_context.index_select(
            0, earlier[near]
        )
        attention = head.of_attention(torch.from_numpy(stretch.levels), context).float()
    scores = own.as_later.float() @ own.as_earlier.float().T + own.refers_back[:, None] + own.prominence
    return scores.flatten().index_select(0, later * len(vectors) + earlier).index_add(0, near, attention)


def _loss(scores: Tensor, stretch: Stretch) -> Tensor:
    """−log of each mention's chance of moving within its gold cluster or, if it is the first, of stopping."""
    size = len(stretch.vectors)
    cells = torch.from_numpy(stretch.later), torch.from_numpy(stretch.earlier)
    is_right = torch.zeros(size, size, dtype=torch.bool).index_put(cells, torch.from_numpy(stretch.is_right))
    is_right = torch.cat([is_right, ~is_right.any(1, keepdim=True)], 1)
    moves = torch.cat([torch.full((size, size), _NEVER).index_put(cells, scores), torch.zeros(size, 1)], 1)
    return (moves.logsumexp(1) - moves.masked_fill(~is_right, _NEVER).logsumexp(1)).sum()
