"""The forward pass, and what is kept of it: each word's vector, and the attention between mentions.

Both are cached on disk a window at a time, so a text is encoded once, and an edit costs a window or two.
"""

import hashlib
import json
import threading
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from propcache.api import cached_property
from scipy.sparse import csr_array
from tokenizers import Tokenizer

from corewalk.core.arrays import IntArray
from corewalk.core.exceptions import CorewalkError
from corewalk.encoder import cache, source
from corewalk.encoder.forward import Forward, Layer, can_run
from corewalk.encoder.terms import Floats
from corewalk.encoder.windows import Window, windows_of
from corewalk.text.document import Span

# Attention is kept between a mention and this many mentions before it, if they share a window.
NEAREST = 48
# A phrase's head is nearly always among its first words, in most languages.
_LEADING_WORDS = 4
# The layers whose states make a word's vector, as parts of the encoder's depth.
_DEPTHS = (2 / 3, 11 / 12)
_LONGEST_WINDOW = 512
# Looking for a GPU means importing torch, which takes longer than reading a shorter text.
_WINDOWS_WORTH_A_GPU = 10


@dataclass(frozen=True, eq=False)
class Mentions:
    """The heads' inputs for some mentions.

    Attributes:
        vectors: (mentions, 3, size): the vectors of the first word and the last word, and the mean of all.
        attention: (mentions, NEAREST, 2 × heads): to and from each preceding mention, as 255·√weight.
    """

    vectors: NDArray[np.float16]
    attention: NDArray[np.uint8]

    @classmethod
    def joined(cls, windows: Sequence["Mentions"]) -> "Mentions":
        return cls(
            np.concatenate([each.vectors for each in windows]),
            np.concatenate([each.attention for each in windows]),
        )


class Encoder:
    def __init__(self, name: str) -> None:
        self.name, self.folder = name, source.folder_of(name)
        with self._refusing():
            self._config = config = self._settings("config.json")
            self._needs_torch = not (can_run(config) and (self.folder / "tokenizer.json").is_file())
            if self._needs_torch:
                source.require_torch(f"the encoder {name}")
                from corewalk.encoder.torch_forward import loaded

                self.tokenizer = loaded("AutoTokenizer", self.folder).backend_tokenizer
                # Other kinds of model have other names for their sizes, which transformers knows.
                other = loaded("AutoConfig", self.folder)
                sizes = ("num_hidden_layers", "num_attention_heads", "hidden_size", "max_position_embeddings")
                config = config | {size: getattr(other, size, None) for size in sizes}
            else:
                self.tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json"))
            self.tokenizer.no_truncation()
            self.tokenizer.no_padding()
            self._marks = self.tokenizer.encode("").ids
            if (
                config.get("is_encoder_decoder")
                or not config["max_position_embeddings"]
                or len(self._marks) != 2
            ):
                raise source.unsuitable(name, f"it is a {config['model_type']} model")
            longest = self._settings("tokenizer_config.json").get("model_max_length", _LONGEST_WINDOW)
            self.room = int(min(_LONGEST_WINDOW, config["max_position_embeddings"], longest)) - 2
            self.layers = [round(depth * config["num_hidden_layers"]) for depth in _DEPTHS]
            self.size = len(_DEPTHS) * config["hidden_size"]
            self.heads = config["num_hidden_layers"] * config["num_attention_heads"]
        self._loading = threading.Lock()

    def _settings(self, file: str) -> dict[str, Any]:
        return json.loads((self.folder / file).read_bytes()) if (self.folder / file).is_file() else {}

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        """The libraries raise errors of many kinds for a damaged or unusual file."""
        try:
            yield
        except CorewalkError:
            raise
        except Exception as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0]
            raise source.unsuitable(self.name, cause) from error

    @cached_property
    def _in_onnx(self) -> Forward:
        return Forward(self.folder / source.WEIGHTS, self._config, self.layers)

    @cached_property
    def _in_torch(self) -> Callable[[IntArray], tuple[Floats, list[Layer]]]:
        from corewalk.encoder.torch_forward import TorchForward

        return TorchForward(self.folder, self.layers)

    def windows(self, sentences: Sequence[Sequence[str]]) -> list[Window]:
        return list(windows_of(sentences, self.tokenizer, self.room))

    def forward(self, window: Window, is_of_long_text: bool = False) -> tuple[Floats, list[Layer]]:
        """Each piece's vector, and each layer's attention. Piece 0 is the opening mark.

        The weights are loaded at the first call, so a text that is wholly cached never waits for them.
        """
        with self._loading, self._refusing():
            run = self._in_torch if self._needs_torch or (is_of_long_text and _has_gpu()) else self._in_onnx
        vectors, attention = run(np.array([self._marks[0], *window.pieces, self._marks[1]]))
        if sum(len(layer.queries) for layer in attention) != self.heads:
            raise source.unsuitable(self.name, "its attention cannot be read")
        return vectors, attention

    def signature(self) -> Floats:
        """The vector of a fixed word. Heads use it to recognise the encoder that they were trained on."""
        (encoded,) = self.read([["corewalk"]])
        return encoded.words[0].astype(np.float32)

    def read(self, sentences: Sequence[Sequence[str]]) -> Iterator["EncodedWindow"]:
        with cache.opened() as entries:
            # A cache may hold this kind of model's output computed without its mask, which must not match.
            stamp = source.stamp_of(self.folder) + (" masked" if "local_attention" in self._config else "")
            windows = self.windows(sentences)
            for window in windows:
                yield EncodedWindow(self, window, entries, stamp, len(windows) >= _WINDOWS_WORTH_A_GPU)


def _has_gpu() -> bool:
    if not source.has_torch():
        return False
    import torch

    return torch.accelerator.is_available()


@dataclass(eq=False)
class EncodedWindow:
    """The encoder's output for one window. The encoder runs at most once, and only if the cache lacks it."""

    encoder: Encoder
    window: Window
    _cache: Any
    _stamp: str
    _is_of_long_text: bool

    @cached_property
    def _forward(self) -> tuple[Floats, list[Layer]]:
        return self.encoder.forward(self.window, self._is_of_long_text)

    def _cached(self, dtype: type, work: Callable[[], NDArray[Any]], *inputs: object) -> NDArray[Any]:
        key = hashlib.sha256(repr((self._stamp, self.window.pieces.tolist(), inputs)).encode()).hexdigest()
        if (content := self._cache.get(key)) is None:
            content = work().astype(dtype).tobytes()
            self._cache.set(key, content, tag=cache.OWNER.get())
        return np.frombuffer(bytearray(content), dtype)

    @cached_property
    def words(self) -> NDArray[np.float16]:
        """The vector of each of the window's own words, at its first piece."""
        places = (self.window.firsts[self.window.begin - self.window.seen :] + 1).tolist()
        return self._cached(np.float16, lambda: self._forward[0][places], places).reshape(len(places), -1)

    def mentions(self, spans: Sequence[Span]) -> Mentions:
        """The heads' inputs for the `spans` (in text order) that begin among the window's own words."""
        window = self.window
        seen, begin, end = (
            bisect_left(spans, word, key=lambda span: span[0])
            for word in (window.seen, window.begin, window.end)
        )
        own = [self.words[first - window.begin : last + 1 - window.begin] for first, last in spans[begin:end]]
        vectors = [(words[0], words[-1], words.mean(axis=0, dtype=np.float32)) for words in own]
        leads = [
            (first - window.seen, min(last, first + _LEADING_WORDS - 1, window.end - 1) - window.seen)
            for first, last in spans[max(seen, begin - NEAREST) : end]
        ]
        places = window.firsts.tolist(), window.lasts.tolist()
        attention = self._cached(np.uint8, lambda: self._attention(leads, len(own)), leads, len(own), places)
        return Mentions(
            np.array(vectors, dtype=np.float16).reshape(len(own), 3, self.encoder.size),
            attention.reshape(len(own), NEAREST, 2 * self.encoder.heads),
        )

    def _attention(self, leads: list[Span], own: int) -> NDArray[np.uint8]:
        """Mean attention from a mention's leading words to another's, for the last `own` of the `leads`."""
        if not own:
            return np.zeros(0, np.uint8)
        window = self.window
        first, last = np.array(leads).T[..., None]
        words, pieces = np.arange(len(window.firsts)), np.arange(-1, len(window.pieces) + 1)
        is_leading = (first <= words) & (words <= last)
        asking = np.flatnonzero(is_leading.any(axis=0))
        gives = csr_array(is_leading[:, asking] / (last + 1 - first), dtype=np.float32)
        takes = csr_array((window.firsts[first] <= pieces) & (pieces <= window.lasts[last]), dtype=np.float32)
        rows = window.firsts[asking] + 1
        weights = np.array(
            [gives @ taken for layer in self._forward[1] for taken in _shares_taken(layer, rows, takes)]
        )
        levels = (255 * np.sqrt(weights.clip(max=1))).round().astype(np.uint8).transpose(1, 2, 0).copy()
        later = np.arange(len(leads) - own, len(leads))[:, None]
        earlier = later - 1 - np.arange(NEAREST)
        before = earlier.clip(min=0)
        return np.concatenate([levels[later, before], levels[before, later]], -1) * (earlier >= 0)[..., None]


def _shares_taken(layer: Layer, rows: IntArray, takes: csr_array) -> Iterator[Floats]:
    """For each head: how much of the attention of each piece in `rows` goes to each mention.

    One head's scores fit in the processor's cache, where a whole layer's do not.
    """
    for queries, keys in zip(layer.queries[:, rows] * layer.keys.shape[-1] ** -0.5, layer.keys, strict=True):
        scores = keys @ queries.T
        if layer.mask is not None:
            scores[~layer.mask[rows].T] = -np.inf
        scores -= scores.max(axis=0)
        np.exp(scores, out=scores)
        yield (takes @ scores / scores.sum(axis=0)).T


@lru_cache(maxsize=2)
def encoder_named(name: str) -> Encoder:
    return Encoder(name)
