"""The trained networks at work: the heads on a document's mentions, and the finder on its words.

A head scores its training text far better than new text, so feature weights fitted on that text would trust
it too much. Several heads are therefore trained, each without one part of the text. A part is scored only by
the head that did not see it, and a new text by the mean of all heads.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from corewalk.core.arrays import IntArray, starts_from_counts
from corewalk.core.exceptions import CorewalkError
from corewalk.core.progress import Listener, Progress
from corewalk.encoder.finder import Finder
from corewalk.encoder.heads import Head
from corewalk.encoder.learning import Standardised
from corewalk.encoder.reading import EncodedWindow, Encoder, Mentions, encoder_named
from corewalk.encoder.terms import Terms, Texts
from corewalk.english.finder.spans import likely_spans, with_pronouns, with_speakers
from corewalk.text.document import Document, Span

HEADS = 4


class Networks(nn.Module):
    signature: Tensor

    def __init__(self, encoder: Encoder, styles: Iterable[str]) -> None:
        super().__init__()
        self.encoder = encoder
        self.register_buffer("signature", encoder.signature())
        self.standardised = Standardised(encoder.size)
        self.heads = [Head(encoder.size, encoder.heads) for _ in range(HEADS)]
        self.add_module("head", nn.ModuleList(self.heads))
        self.finder = Finder(encoder.size, styles)

    def saved(self) -> bytes:
        return safetensors.torch.save({name: values.half() for name, values in self.state_dict().items()})

    @torch.inference_mode()
    def terms(self, document: Document, texts: Texts, progress: Listener | None) -> Terms:
        shares = torch.full((len(document.mentions), HEADS), 1 / HEADS)
        if (without := heads_without(document, texts)) is not None:
            shares = torch.eye(HEADS)[without]
        parts, done = [], 0
        for encoded in self.encoder.read(document.sentences):
            mentions = encoded.mentions(document.mentions)
            parts.append(self._terms(mentions, shares[done : done + len(mentions.vectors)]))
            done += len(mentions.vectors)
            Progress(progress).report(encoded.window.end / len(document.tokens))
        return Terms(*(torch.cat(own).numpy() for own in zip(*parts, strict=True)))

    def _terms(self, mentions: Mentions, shares: Tensor) -> tuple[Tensor, ...]:
        vectors, levels = (
            self.standardised(torch.from_numpy(mentions.vectors)),
            torch.from_numpy(mentions.attention),
        )
        outputs = [(*head.of_mentions(vectors), head.of_attention(levels)) for head in self.heads]
        as_later, as_earlier, refers_back, prominence, attention = (
            torch.stack(own, dim=1) for own in zip(*outputs, strict=True)
        )
        return (
            (as_later * shares[..., None]).flatten(1),
            as_earlier.flatten(1),
            (refers_back * shares).sum(1),
            (prominence * shares).sum(1),
            (attention * shares[..., None]).sum(1),
        )

    def find_mentions(
        self,
        sentences: Sequence[Sequence[str]],
        style: str,
        labels: Sequence[Span],
        progress: Listener,
    ) -> Iterator[Span]:
        tokens = list(chain.from_iterable(sentences))
        edges = starts_from_counts(np.array(list(map(len, sentences)), dtype=int))
        mentions: list[Span] = []
        for encoded in self.encoder.read(sentences):
            places = range(encoded.window.begin, encoded.window.end)
            firsts, lasts, logits = self._scored_spans(encoded, edges, style)
            found = likely_spans(firsts, lasts, logits, tokens)
            found = with_speakers(with_pronouns(found, tokens, places), labels, places)
            mentions += found
            # Cache the mentions' attention while the forward pass is in memory, as resolving will need it.
            encoded.mentions(mentions)
            progress(places.stop / len(tokens))
            yield from found

    @torch.inference_mode()
    def _scored_spans(
        self, encoded: EncodedWindow, edges: IntArray, style: str
    ) -> tuple[IntArray, IntArray, NDArray[np.float32]]:
        starts, vectors = sentences_in(encoded, edges)
        _, sentence, first, width, logits = self.finder.scorer(style)(*self.finder(vectors))
        firsts = starts[sentence.numpy()] + first.numpy()
        return firsts, firsts + width.numpy(), logits.numpy()


def sentences_in(encoded: EncodedWindow, edges: IntArray) -> tuple[IntArray, list[Tensor]]:
    """The start and word vectors of each of the window's own sentences. `edges` are sentence boundaries."""
    window, words = encoded.window, torch.from_numpy(encoded.words)
    inside = np.unique(edges.clip(window.begin, window.end))
    return inside[:-1], [words[start:end] for start, end in pairwise(inside - window.begin)]


def heads_without(document: Document, texts: Texts) -> IntArray | None:
    """For each mention of a training text, the head that was not trained on it. None for a new text."""
    before = 0
    for digest, words in texts:
        if digest == document.text_digest:
            firsts = np.array([first for first, _ in document.mentions]).clip(max=words - 1)
            return (before + firsts) * HEADS // sum(words for _, words in texts)
        before += words
    return None


@lru_cache(maxsize=2)
def networks_of(name: str, saved: bytes) -> Networks:
    encoder = encoder_named(name)
    refusal = CorewalkError(
        f"the model's heads are damaged, or were trained on an encoder other than {name}; "
        "name the right encoder, or train the model again"
    )
    try:
        weights = safetensors.torch.load(saved)
        styles = sorted({key.split(".")[2] for key in weights if key.startswith("finder.scorers.")})
        networks = Networks(encoder, styles)
        networks.load_state_dict(weights)
    except (safetensors.SafetensorError, RuntimeError, KeyError) as error:
        raise refusal from error
    # Compare by correlation, because processors and number formats change the output slightly.
    if not styles or not np.corrcoef(networks.signature.numpy(), encoder.signature().numpy())[0, 1] > 0.99:
        raise refusal
    return networks.eval()
