"""The trained networks at work: the heads on a document's mentions, and the finder on its words.

A head scores its training text far better than new text, so feature weights fitted on that text would trust
it too much. Several heads are therefore trained, each without one part of the text. A part is scored only by
the head that did not see it, and a new text by the mean of all heads.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
import safetensors.numpy

from corewalk.core.arrays import IntArray, starts_from_counts
from corewalk.core.exceptions import CorewalkError
from corewalk.core.progress import Listener, Progress
from corewalk.encoder.finder import Finder, Weights, standardised, within
from corewalk.encoder.heads import Head, Outputs
from corewalk.encoder.reading import NEAREST, Encoder, encoder_named
from corewalk.encoder.terms import Floats, Terms, Texts
from corewalk.encoder.windows import Window
from corewalk.english.finder.spans import likely_spans, with_pronouns, with_speakers
from corewalk.text.document import Document, Span

HEADS = 4


class Networks:
    def __init__(self, encoder: Encoder, weights: Weights) -> None:
        self.encoder, self.weights = encoder, weights
        self.heads = [Head(_with_context(within(weights, f"head.{number}"))) for number in range(HEADS)]
        self.finder = Finder(within(weights, "finder"))

    def terms(self, document: Document, texts: Texts, progress: Listener | None) -> Terms:
        shares = np.full((len(document.mentions), HEADS), 1 / HEADS, np.float32)
        if (without := heads_without(document, texts)) is not None:
            shares = np.eye(HEADS, dtype=np.float32)[without]
        # Row k is of mention k - NEAREST, so that the first mentions too have NEAREST rows before them.
        contexts = np.zeros((NEAREST + len(shares), HEADS, self.heads[0].context_size), np.float32)
        parts, done = [], 0
        for encoded in self.encoder.read(document.sentences):
            mentions = encoded.mentions(document.mentions)
            own = done + np.arange(len(mentions.vectors))
            done += len(own)
            vectors = standardised(self.weights, mentions.vectors)
            by_head = zip(*(head.of_mentions(vectors) for head in self.heads), strict=True)
            outputs = Outputs(*(np.stack(each, axis=1) for each in by_head))
            contexts[NEAREST + own] = outputs.earlier_context
            context = outputs.later_context[:, None] + contexts[own[:, None] + np.arange(NEAREST)[::-1]]
            levels = mentions.attention.astype(np.float32)
            attention = [head.of_attention(levels, context[:, :, k]) for k, head in enumerate(self.heads)]
            parts.append(_mixed(outputs, np.stack(attention, axis=1), shares[own]))
            Progress(progress).report(encoded.window.end / len(document.tokens))
        return Terms(*map(np.concatenate, zip(*parts, strict=True)))

    def try_out(self) -> None:
        """Run every network on one word, so that weights of the wrong shape fail here."""
        word = Document.from_tokens([["corewalk"]], [(0, 0)])
        self.terms(word, (), None)
        for style in self.finder.styles or [""]:
            list(self.find_mentions(word.sentences, style, (), lambda done: None))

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
            lengths = np.diff(sentence_edges_in(encoded.window, edges)).tolist()
            firsts, lasts, logits = self.finder.scored_spans(encoded.words, lengths, style)
            found = likely_spans(places.start + firsts, places.start + lasts, logits, tokens)
            found = with_speakers(with_pronouns(found, tokens, places), labels, places)
            mentions += found
            # Cache the mentions' attention while the forward pass is in memory, as resolving will need it.
            encoded.mentions(mentions)
            progress(places.stop / len(tokens))
            yield from found


def _mixed(outputs: Outputs, attention: Floats, shares: Floats) -> Terms:
    """Each array has a mention's values for every head, and `shares` says how much each head counts."""
    flat = len(shares), HEADS * outputs.as_later.shape[-1]
    return Terms(
        (outputs.as_later * shares[..., None]).reshape(flat),
        outputs.as_earlier.reshape(flat),
        (outputs.refers_back * shares).sum(1),
        (outputs.prominence * shares).sum(1),
        (attention * shares[..., None]).sum(1),
    )


def _with_context(head: Weights) -> Weights:
    """The heads in older model files judge attention alike for every mention, as weights of zero do."""
    zeros = np.zeros((len(head["attention.0.bias"]), len(head["mention.1.bias"])), np.float32)
    return {"later_context.weight": zeros, "earlier_context.weight": zeros, **head}


def sentence_edges_in(window: Window, edges: IntArray) -> IntArray:
    """Those of the text's sentence boundaries that are among the window's own words, and both its ends."""
    return np.unique(edges.clip(window.begin, window.end))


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
    signature = encoder.signature()
    try:
        weights = {part: values.astype(np.float32) for part, values in safetensors.numpy.load(saved).items()}
        networks = Networks(encoder, weights)
        # Compare by correlation, because processors and number formats change the output slightly.
        fits = np.corrcoef(weights["signature"], signature)[0, 1] > 0.99
        networks.try_out()
    except (safetensors.SafetensorError, ValueError, LookupError) as error:
        raise refusal from error
    if not fits:
        raise refusal
    return networks
