"""The forward pass, and what is kept of it: each word's vector, and the attention between mentions.

Both are cached on disk a window at a time, so a text is encoded once, and an edit costs a window or two.
"""

import hashlib
import threading
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from propcache.api import cached_property
from torch import Tensor

from corewalk.encoder import cache, source
from corewalk.encoder.windows import Window, windows_of
from corewalk.text.document import Span

# Attention is kept between a mention and this many mentions before it, if they share a window.
NEAREST = 48
# A phrase's head is nearly always among its first words, in most languages.
_LEADING_WORDS = 4
# The layers whose states make a word's vector, as parts of the encoder's depth.
_DEPTHS = (2 / 3, 11 / 12)
_LONGEST_WINDOW = 512
DEVICE = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
# Use bfloat16 only on a processor that supports it natively; any other is many times slower with it.
IS_HALVED = DEVICE.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)


# Hold this while using DEVICE. On Apple silicon, using the GPU from two threads can abort the process.
_DEVICE_LOCK = threading.Lock()


class Layer(NamedTuple):
    """The inputs of a layer's attention. `mask` says which pieces each piece sees; None means all."""

    queries: Tensor
    keys: Tensor
    mask: Tensor | None

    def weights(self, rows: list[int]) -> Tensor:
        scores = (self.queries[:, rows] * self.queries.shape[-1] ** -0.5) @ self.keys.mT
        if self.mask is not None:
            scores = scores.masked_fill(~self.mask[:, rows], -torch.inf)
        return scores.softmax(-1)


def _recording_attention(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Any,
    *,
    recorded: list[Layer],
    **settings: Any,
) -> Any:
    """The fast kernel never forms attention weights, so record its queries and keys to compute a few."""
    recorded.append(Layer(query[0].cpu(), key[0].cpu(), None if mask is None else mask[0].cpu()))
    return transformers.AttentionInterface()["sdpa"](module, query, key, value, mask, **settings)


transformers.AttentionInterface.register("corewalk", _recording_attention)
# Without this a model gets no mask, though ModernBERT's layers see only the pieces nearby.
transformers.AttentionMaskInterface.register("corewalk", transformers.AttentionMaskInterface()["sdpa"])


@dataclass(frozen=True, eq=False)
class Mentions:
    """The heads' inputs for some mentions.

    Attributes:
        vectors: (mentions, 3, size): the vectors of the first word and the last word, and the mean of all.
        attention: (mentions, NEAREST, 2 × heads): to and from each preceding mention, as 255·√weight.
    """

    vectors: NDArray[np.float16]
    attention: NDArray[np.uint8]


class Encoder:
    def __init__(self, name: str) -> None:
        self.name, self.folder = name, source.folder_of(name)
        self.tokenizer = self._loaded(transformers.AutoTokenizer)
        config = self._loaded(transformers.AutoConfig)
        if config.is_encoder_decoder or not hasattr(config, "max_position_embeddings") or self._marks is None:
            raise source.unsuitable(name, f"it is a {config.model_type} model")
        self.layers = [round(depth * config.num_hidden_layers) for depth in _DEPTHS]
        self.size = len(_DEPTHS) * config.hidden_size
        self.heads = config.num_hidden_layers * config.num_attention_heads
        self.room = min(_LONGEST_WINDOW, config.max_position_embeddings, self.tokenizer.model_max_length) - 2
        self._tokenizer_lock = threading.Lock()
        # A cache may still hold this kind of model's output computed without its mask, which must not match.
        self._stamp_ending = " masked" if hasattr(config, "local_attention") else ""

    @property
    def _marks(self) -> tuple[int, int] | None:
        marks = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        return None if None in marks else marks

    def _loaded(self, kind: Any, **settings: Any) -> Any:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            return kind.from_pretrained(
                self.folder, local_files_only=True, trust_remote_code=False, **settings
            )
        except Exception as error:
            raise source.unsuitable(self.name, str(error).partition("\n")[0]) from error

    @cached_property
    def model(self) -> Any:
        """The weights are not loaded until some window is missing from the cache."""
        dtype = torch.bfloat16 if IS_HALVED else torch.float32
        model = self._loaded(
            transformers.AutoModel, use_safetensors=True, attn_implementation="corewalk", dtype=dtype
        )
        return model.to(DEVICE).eval()

    def windows(self, sentences: Sequence[Sequence[str]]) -> list[Window]:
        with self._tokenizer_lock:
            return list(windows_of(sentences, self.tokenizer, self.room))

    @torch.inference_mode()
    def forward(self, window: Window) -> tuple[Tensor, list[Layer]]:
        """Each piece's vector, and each layer's attention, on the CPU. Piece 0 is the opening mark."""
        assert self._marks is not None
        pieces, recorded = [[self._marks[0], *window.pieces.tolist(), self._marks[1]]], list[Layer]()
        with _DEVICE_LOCK:
            found = self.model(
                torch.tensor(pieces, device=DEVICE), output_hidden_states=True, recorded=recorded
            )
            vectors = torch.cat([found.hidden_states[layer][0].cpu() for layer in self.layers], -1)
            del found
        if sum(len(layer.queries) for layer in recorded) != self.heads:
            raise source.unsuitable(self.name, "its attention cannot be read")
        return vectors, recorded

    def signature(self) -> Tensor:
        """The vector of a fixed word. Heads use it to recognise the encoder that they were trained on."""
        (encoded,) = self.read([["corewalk"]])
        return torch.from_numpy(encoded.words[0]).float()

    def read(self, sentences: Sequence[Sequence[str]]) -> Iterator["EncodedWindow"]:
        with cache.opened() as entries:
            stamp = source.stamp_of(self.folder) + self._stamp_ending
            for window in self.windows(sentences):
                yield EncodedWindow(self, window, entries, stamp)


class EncodedWindow:
    """The encoder's output for one window. The encoder runs at most once, and only if the cache lacks it."""

    def __init__(self, encoder: Encoder, window: Window, entries: Any, stamp: str) -> None:
        self.encoder, self.window, self._cache, self._stamp = encoder, window, entries, stamp

    @cached_property
    def _forward(self) -> tuple[Tensor, list[Layer]]:
        return self.encoder.forward(self.window)

    def _cached(self, dtype: type, work: Callable[[], Tensor], *inputs: object) -> NDArray[Any]:
        key = hashlib.sha256(repr((self._stamp, self.window.pieces.tolist(), inputs)).encode()).hexdigest()
        if (content := self._cache.get(key)) is None:
            content = work().numpy().astype(dtype).tobytes()
            self._cache.set(key, content, tag=cache.OWNER.get())
        return np.frombuffer(bytearray(content), dtype)

    @cached_property
    def words(self) -> NDArray[np.float16]:
        """The vector of each of the window's own words, at its first piece."""
        places = (self.window.firsts[self.window.begin - self.window.seen :] + 1).tolist()
        return self._cached(np.float16, lambda: self._forward[0][places].float(), places).reshape(
            len(places), -1
        )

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

    @torch.inference_mode()
    def _attention(self, leads: list[Span], own: int) -> Tensor:
        """Mean attention from a mention's leading words to another's, for the last `own` of the `leads`."""
        if not own:
            return torch.zeros(0)
        window, recorded = self.window, self._forward[1]
        first, last = np.array(leads).T[..., None]
        words, pieces = np.arange(len(window.firsts)), np.arange(-1, len(window.pieces) + 1)
        gives = (first <= words) & (words <= last)
        asking = np.flatnonzero(gives.any(axis=0))
        gives, takes = (
            torch.from_numpy(matrix).to(recorded[0].queries.dtype)
            for matrix in (
                gives[:, asking] / (last + 1 - first),
                (window.firsts[first] <= pieces) & (pieces <= window.lasts[last]),
            )
        )
        rows = (window.firsts[asking] + 1).tolist()
        weights = torch.cat([gives @ (layer.weights(rows) @ takes.T) for layer in recorded])
        levels = (
            (255 * weights.float().clamp(max=1).sqrt()).round().to(torch.uint8).permute(1, 2, 0).contiguous()
        )
        later = torch.arange(len(leads) - own, len(leads))[:, None]
        earlier = later - 1 - torch.arange(NEAREST)
        before = earlier.clamp(min=0)
        return torch.cat([levels[later, before], levels[before, later]], -1) * (earlier >= 0)[..., None]


@lru_cache(maxsize=2)
def encoder_named(name: str) -> Encoder:
    return Encoder(name)
