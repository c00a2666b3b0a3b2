"""A story whose max-antecedent objective has eleven regions and four local maxima, one on a ridge.

The sentences were written, and the two features chosen, to give that shape. The clusters are
model-labelled.
"""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from corewalk.formats import loads
from corewalk.models import Fit, train
from corewalk.text.document import Document

NAME = "four peaks"
STORY = (
    "[Ada Quill]1 was late again. [She]1 ran [the ferry]2. [It]2 leaked, and [the captain]1 swore. "
    "But [Miss Ada Quill]1 kept [her]1 word. At noon [she]1 sailed. "
    "The whole town misses [Captain Ada Quill]1."
)
FEATURES = {
    "nearness": "1 − (tokens from the start of j to the start of i) / 10.",
    "fullness": "The words in j minus the words in i: a name is fuller than a pronoun.",
}
L2 = 0.1
# From here `boundary` crosses valleys, then slides on a ridge to the lowest of the four maxima.
START = {"nearness": 1.2, "fullness": -1.6}


@cache
def example_document() -> Document:
    """The story, which brings its two features as a pair-feature document does."""
    (story,) = loads(STORY, format="brackets", name=NAME)
    first, last = np.array(story.mentions, dtype=float).T
    words = last - first + 1
    values = 1 - np.abs(first[:, None] - first) / 10, words - words[:, None]
    return replace(story, name=NAME, pair_features=dict(zip(FEATURES, values, strict=True)))


def example_fit(optimizer: str = "boundary", **options: Any) -> Fit:
    """A run on the story, by default from `START`. The options are those of `train`."""
    options = {"l2": L2, "start": START, **options}
    return train(example_document(), model="max-antecedent", optimizer=optimizer, **options)
