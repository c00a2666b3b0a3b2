"""The features that a pretrained encoder gives. Each is one number for a pair, so the model stays w·f.

The heads know a pair by its later and its earlier mention in the text, whichever way the walker moves.
"""

import numpy as np

from corewalk.encoder.terms import Terms
from corewalk.features.feature import feature
from corewalk.features.sides import Array, Side

_PAIRS_AT_ONCE = 2_048


def _in_text_order(i: Side, j: Side) -> tuple[Terms, Array, Array]:
    assert i.whole.encoded is not None
    return i.whole.encoded, np.maximum(i.mentions, j.mentions), np.minimum(i.mentions, j.mentions)


@feature
def encoder_fit(i: Side, j: Side) -> Array:
    """How well the two mentions fit in meaning, by the encoder's vectors: "the bird" and "a crow"."""
    terms, later, earlier = _in_text_order(i, j)
    cuts = range(_PAIRS_AT_ONCE, len(later), _PAIRS_AT_ONCE)
    pieces = zip(np.split(later, cuts), np.split(earlier, cuts), strict=True)
    return np.concatenate([np.einsum("pd,pd->p", terms.as_later[a], terms.as_earlier[b]) for a, b in pieces])


@feature
def encoder_attention(i: Side, j: Side) -> Array:
    """How much the encoder's attention between two nearby mentions looks like that within one entity."""
    terms, later, earlier = _in_text_order(i, j)
    between, nearest = later - earlier - 1, terms.attention.shape[1]
    return terms.attention[later, between.clip(max=nearest - 1)] * (between < nearest)


@feature
def encoder_refers_back(i: Side, j: Side) -> Array:
    """How sure the encoder is that the later mention refers back to something, and is not new."""
    terms, later, _ = _in_text_order(i, j)
    return terms.refers_back[later]


@feature
def encoder_prominence(i: Side, j: Side) -> Array:
    """How likely the encoder finds it that the earlier mention will be referred to."""
    terms, _, earlier = _in_text_order(i, j)
    return terms.prominence[earlier]


FEATURES = (encoder_fit, encoder_attention, encoder_refers_back, encoder_prominence)
