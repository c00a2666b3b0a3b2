"""The finder's network: word vectors, two bidirectional LSTM layers, and a score for each likely span.

A span's logit is v·relu(start[first] + end[last] + Σ inside[k] / 4 + width[last − first]) + b, where each
word's start, inside and end parts are linear in its state. Only spans between likely edges are scored.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from corewalk.core.arrays import IntArray
from corewalk.english.finder.words import spelling_rows, vocabulary_row

Floats = NDArray[np.float32]

EDGE_LOGIT = -4.0
INSIDE_SCALE = 0.25
_DIRECTIONS = np.array([[0], [1]])


class Network:
    """The arrays of a file of weights. The words of a batch lie in one row each, sentence after sentence."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        words = arrays["vocabulary"].tobytes().decode().split("\n")
        self.vocabulary = {word: row for row, word in enumerate(words) if word}
        self.weights = {
            name: a.astype(np.float32) if a.dtype.kind == "f" else a for name, a in arrays.items()
        }

    def word_vectors(self, words: Sequence[str]) -> Floats:
        def looked_up(table: str, rows: Sequence) -> Floats:
            places = np.array(rows)
            return self.weights[table][places] * self.weights[f"{table}.scale"][places]

        known = looked_up("words", [vocabulary_row(word, self.vocabulary) for word in words])
        return np.hstack([known, looked_up("spelling", list(map(spelling_rows, words))).sum(axis=1)])

    def states(self, sentences: Sequence[Sequence[str]]) -> Floats:
        """Each word in its context. No sentence may be empty."""
        numbers: dict[str, int] = {}
        words = [numbers.setdefault(word, len(numbers)) for word in chain.from_iterable(sentences)]
        lengths = list(map(len, sentences))
        lower = bidirectional_lstm(
            self.weights, "lstm0", self.word_vectors(list(numbers)), np.array(words), lengths
        )
        return lower + bidirectional_lstm(self.weights, "lstm1", lower, np.arange(len(words)), lengths)

    def scored_spans(
        self, sentences: Sequence[Sequence[str]], style: str
    ) -> tuple[IntArray, IntArray, Floats]:
        return scored_spans(self.weights, style, self.states(sentences), list(map(len, sentences)))


def bidirectional_lstm(
    weights: Mapping[str, Floats], name: str, vectors: Floats, rows: IntArray, lengths: Sequence[int]
) -> Floats:
    """Both directions at once. Word k's input is `vectors[rows[k]]`, so a repeated word costs less."""
    order, sizes = _steps(np.array(lengths))
    hidden = weights[f"{name}.state"].shape[1]
    # σ(x) = (tanh(x / 2) + 1) / 2, so one tanh serves the input, forget, cell and output gates.
    halves = np.repeat(np.array([0.5, 0.5, 1, 0.5], dtype=np.float32), hidden)
    inputs = vectors @ (weights[f"{name}.input"] * halves)
    inputs += weights[f"{name}.bias"][:, None] * halves
    recurrent = weights[f"{name}.state"] * halves
    outputs = np.empty((len(rows), 2, hidden), dtype=np.float32)
    state = cell = np.zeros((2, sizes[0], hidden), dtype=np.float32)
    done = 0
    for size in sizes:
        words = order[:, done : done + size]
        gates = state[:, :size] @ recurrent
        gates += inputs[_DIRECTIONS, rows[words]]
        np.tanh(gates, out=gates)
        gates *= halves
        gates += 1 - halves
        admit, keep, content, show = gates.reshape(2, size, 4, hidden).transpose(2, 0, 1, 3)
        cell = keep * cell[:, :size] + admit * content
        state = show * np.tanh(cell)
        outputs[words, _DIRECTIONS] = state
        done += size
    return outputs.reshape(len(rows), -1)


def _steps(lengths: IntArray) -> tuple[IntArray, list[int]]:
    """Step t reads word t of each sentence that has one, from the left and from the right, longest first.

    Returns the words that each direction reads, step after step, and how many words each step reads.
    """
    longest_first = np.argsort(-lengths, kind="stable")
    step, rank = np.nonzero(np.arange(lengths.max())[:, None] < lengths[longest_first])
    sentence = longest_first[rank]
    ends = np.cumsum(lengths)[sentence]
    return np.stack([ends - lengths[sentence] + step, ends - 1 - step]), np.bincount(step).tolist()


def scored_spans(
    weights: Mapping[str, Floats], style: str, states: Floats, lengths: Sequence[int]
) -> tuple[IntArray, IntArray, Floats]:
    """The first word, last word and logit of each span between likely edges."""

    def linear(name: str, values: Floats) -> Floats:
        return values @ weights[f"{style}.{name}"] + weights[f"{style}.{name}_bias"]

    widths = weights[f"{style}.widths"]
    likely = linear("edges", states) > EDGE_LOGIT
    starts = np.flatnonzero(likely[:, 0])
    lasts = starts[:, None] + np.arange(len(widths))
    in_sentence = lasts < np.repeat(np.cumsum(lengths), lengths)[starts, None]
    which, width = np.nonzero(in_sentence & likely[:, 1].take(lasts, mode="clip"))
    first, last = starts[which], starts[which] + width

    start, end, inside = np.split(linear("parts", states), 3, axis=1)
    inside *= INSIDE_SCALE
    # In double precision, so that a sentence's scores do not depend on its place in the batch.
    total = np.cumsum(inside, axis=0, dtype=np.float64)
    between = (total[last] - total[first]).astype(np.float32)
    hidden = (start + inside)[first] + between + end[last] + widths[width]
    return first, last, linear("output", np.maximum(hidden, 0))[:, 0]


@cache
def shipped_network() -> Network:
    path = files("corewalk") / "trained" / "mention-finder.npz"
    with path.open("rb") as stream, np.load(stream, allow_pickle=False) as arrays:
        return Network(dict(arrays))
