"""The encoder's mention finder: a span scorer on its word vectors, with an LSTM between.

The LSTM and the scorer are those of the small finder, with other weights.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from corewalk.core.arrays import IntArray
from corewalk.encoder.heads import gelu
from corewalk.encoder.terms import Floats
from corewalk.english.finder.network import bidirectional_lstm, scored_spans

Weights = Mapping[str, Floats]


class Finder:
    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self.styles = sorted({name.split(".")[0] for name in within(weights, "scorers")})
        self._layers = lstm_arrays(within(weights, "lstm"), "lstm")
        for style in self.styles:
            self._layers |= scorer_arrays(within(weights, f"scorers.{style}"), style)

    def scored_spans(
        self, vectors: np.ndarray, lengths: Sequence[int], style: str
    ) -> tuple[IntArray, IntArray, Floats]:
        """The first word, last word and logit of each likely span, in sentences of these lengths.

        A finder that was trained on one style, as on a user's corpus, uses its scorer for any style.
        """
        weights = self._weights
        words = gelu(standardised(weights, vectors) @ weights["narrow.weight"].T + weights["narrow.bias"])
        in_context = bidirectional_lstm(self._layers, "lstm", words, np.arange(len(words)), lengths)
        style = style if style in self.styles else self.styles[0]
        return scored_spans(self._layers, style, np.hstack([words, in_context]), lengths)


def within(weights: Weights, part: str) -> dict[str, Floats]:
    """The weights of one part of a network, under their names within that part."""
    return {name[len(part) + 1 :]: values for name, values in weights.items() if name.startswith(f"{part}.")}


def standardised(weights: Weights, vectors: np.ndarray) -> Floats:
    return (vectors - weights["standardised.mean"]) / weights["standardised.spread"]


def lstm_arrays(trained: Weights, name: str) -> dict[str, Floats]:
    """A trained `BiLstm`'s weights, as `bidirectional_lstm` reads them."""
    sides = [within(trained, "rightward"), within(trained, "leftward")]
    return {
        f"{name}.input": np.stack([side["weight_ih_l0"].T for side in sides]),
        f"{name}.state": np.stack([side["weight_hh_l0"].T for side in sides]),
        f"{name}.bias": np.stack([side["bias_ih_l0"] + side["bias_hh_l0"] for side in sides]),
    }


def scorer_arrays(trained: Weights, style: str) -> dict[str, Floats]:
    """A trained `SpanScorer`'s weights, as `scored_spans` reads them."""
    arrays = {f"{style}.widths": trained["widths"]}
    for name in ("edges", "parts", "output"):
        arrays[f"{style}.{name}"] = trained[f"{name}.weight"].T
        arrays[f"{style}.{name}_bias"] = trained[f"{name}.bias"]
    return arrays
