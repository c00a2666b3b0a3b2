"""A head: a small network that turns what the encoder made of two mentions into a few numbers.

For a later mention i and an earlier j, they are how well the two fit (q_i·k_j + m_i·m_j), what the attention
between them suggests, how likely i is to refer back at all, and how likely j is to be referred to.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

_HIDDEN, _FIT, _ATTENTION_HIDDEN = 192, 48, 48
_DROPOUT = 0.3


class Outputs(NamedTuple):
    """A row for each mention. The fit of i and j is `as_later[i] @ as_earlier[j]`."""

    as_later: Tensor
    as_earlier: Tensor
    refers_back: Tensor
    prominence: Tensor


class Head(nn.Module):
    def __init__(self, size: int, heads: int) -> None:
        super().__init__()
        self.words = nn.Linear(size, _HIDDEN, bias=False)
        self.mention = nn.Sequential(
            nn.Dropout(_DROPOUT), nn.Linear(3 * _HIDDEN, _HIDDEN), nn.GELU(), nn.Dropout(_DROPOUT / 2)
        )
        self.outputs = nn.Linear(_HIDDEN, 3 * _FIT + 2)
        self.attention = nn.Sequential(
            nn.Linear(2 * heads, _ATTENTION_HIDDEN), nn.GELU(), nn.Linear(_ATTENTION_HIDDEN, 1, bias=False)
        )

    def of_mentions(self, vectors: Tensor) -> Outputs:
        """`vectors` must already be standardised."""
        hidden = self.mention(self.words(vectors).flatten(1))
        query, key, shared, refers_back, prominence = (
            self.outputs(hidden).float().split([*[_FIT] * 3, 1, 1], dim=1)
        )
        as_later = torch.cat([query, shared], 1) / _FIT**0.5
        return Outputs(as_later, torch.cat([key, shared], 1), refers_back[:, 0], prominence[:, 0])

    def of_attention(self, levels: Tensor) -> Tensor:
        """Exactly 0 for mentions that share no window, whose levels are all 0."""
        nothing = self.attention(torch.zeros(levels.shape[-1], device=levels.device))
        return (self.attention(levels / 32) - nothing)[..., 0].float() * levels.amax(-1).bool()
