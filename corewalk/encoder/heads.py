"""A head: a small network that turns what the encoder made of two mentions into a few numbers.

For a later mention i and an earlier j, they are how well the two fit (q_i·k_j + m_i·m_j), what the attention
between them suggests, how likely i is to refer back at all, and how likely j is to be referred to.

The same lines run on NumPy's arrays when resolving, and on torch's tensors in training.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from scipy.special import ndtr

FIT = 48
_DROPOUT = 0.3
# The outputs are the query q, the key k and the shared part m, and then two single numbers.
_QUERY_AND_SHARED = [*range(FIT), *range(2 * FIT, 3 * FIT)]

Array = Any


def gelu(values: Array) -> Array:
    return values * ndtr(values)


class Outputs(NamedTuple):
    """A row for each mention.

    The fit of i and j is `as_later[i] @ as_earlier[j]`. The attention between them is judged in the light of
    `later_context[i] + earlier_context[j]`, because pronouns and names attend in different ways.
    """

    as_later: Array
    as_earlier: Array
    refers_back: Array
    prominence: Array
    later_context: Array
    earlier_context: Array


@dataclass(frozen=True)
class Head:
    weights: Mapping[str, Array]
    gelu: Callable[[Array], Array] = gelu
    dropout: Callable[[Array, float], Array] = lambda values, rate: values

    @property
    def context_size(self) -> int:
        return len(self.weights["attention.0.bias"])

    def _linear(self, name: str, values: Array) -> Array:
        return values @ self.weights[f"{name}.weight"].T + self.weights.get(f"{name}.bias", 0)

    def of_mentions(self, vectors: Array) -> Outputs:
        """`vectors` must already be standardised."""
        words = self._linear("words", vectors.reshape(-1, vectors.shape[-1]))
        words = self.dropout(words.reshape(len(vectors), 3 * words.shape[-1]), _DROPOUT)
        hidden = self.dropout(self.gelu(self._linear("mention.1", words)), _DROPOUT / 2)
        outputs = self._linear("outputs", hidden)
        return Outputs(
            outputs[:, _QUERY_AND_SHARED] / FIT**0.5,
            outputs[:, FIT : 3 * FIT],
            outputs[:, -2],
            outputs[:, -1],
            self._linear("later_context", hidden),
            self._linear("earlier_context", hidden),
        )

    def of_attention(self, levels: Array, context: Array) -> Array:
        """Exactly 0 for mentions that share no window, whose levels are all 0."""
        hidden = self.gelu(self._linear("attention.0", levels / 32) + context)
        at_rest = self.gelu(self.weights["attention.0.bias"])
        return self._linear("attention.2", hidden - at_rest)[..., 0] * levels.any(-1)
