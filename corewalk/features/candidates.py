"""Which pairs "i refers to j" a model scores: all of them, or in a long document the likely ones."""

from collections import defaultdict

import numpy as np

from corewalk.core.arrays import IntArray, starts_from_counts
from corewalk.core.pairs import Graph, all_candidates
from corewalk.text.document import Document
from corewalk.text.mentions import MentionType, Phrase, read_mentions

# A document with more mentions than this keeps likely candidates only.
EVERY_PAIR_MENTIONS = 600
NEAREST = 100
# From beyond the nearest, for each of a mention's two keys: the first and the latest few.
SAME_NAME = 10
_KEYS = 2


def is_pruned(document: Document) -> bool:
    """Whether only each mention's likely candidates are kept. Given pair features are all kept."""
    return document.pair_features is None and len(document.mentions) > EVERY_PAIR_MENTIONS


def count_candidates(document: Document, graph: Graph) -> int:
    """At most how many pairs the document has, in training too, without listing them."""
    size = len(document.mentions)
    backward = size * (size - 1) // 2
    if is_pruned(document):
        backward = min(backward, size * (NEAREST + _KEYS * (SAME_NAME + 1) + 1))
    return backward if graph == "backward" else 2 * backward


def candidates(document: Document, graph: Graph, also: IntArray | None = None) -> tuple[IntArray, IntArray]:
    """The `starts` and `targets` of the pairs, as `PairFeatures` holds them.

    `also` is one more earlier candidate for each mention, or -1. The full graph has each
    backward pair in both directions.
    """
    size = len(document.mentions)
    if not is_pruned(document):
        return all_candidates(size, graph)
    further = _same_name_pairs(read_mentions(document))
    if also is not None:
        further += [(i, j) for i, j in enumerate(also.tolist()) if 0 <= j < i - NEAREST]
    far_sources, far_targets = np.array(sorted(set(further)), dtype=np.int64).reshape(-1, 2).T
    near_sources = np.repeat(np.arange(size), NEAREST)
    near_targets = near_sources - np.tile(np.arange(NEAREST, 0, -1), size)
    inside = near_targets >= 0
    sources = np.concatenate([far_sources, near_sources[inside]])
    targets = np.concatenate([far_targets, near_targets[inside]])
    if graph == "full":
        sources, targets = np.concatenate([sources, targets]), np.concatenate([targets, sources])
    ordered = np.sort(sources * size + targets, kind="stable")
    return starts_from_counts(np.bincount(sources, minlength=size)), (ordered % size).astype(np.int32)


def nearest_gold_antecedents(document: Document) -> IntArray:
    """For each mention, the one before it in its gold cluster, or -1."""
    antecedents = np.full(len(document.mentions), -1)
    for members in document.gold_groups:
        antecedents[members[1:]] = members[:-1]
    return antecedents


def _same_name_pairs(phrases: list[Phrase]) -> list[tuple[int, int]]:
    beyond_nearest: dict[str, list[int]] = defaultdict(list)
    pairs = []
    for i in range(NEAREST + 1, len(phrases)):
        for key in _keys(phrases[i - NEAREST - 1]):
            beyond_nearest[key].append(i - NEAREST - 1)
        for key in _keys(phrases[i]):
            earlier = beyond_nearest[key]
            pairs += [(i, j) for j in earlier[:1] + earlier[-SAME_NAME:]]
    return pairs


def _keys(phrase: Phrase) -> set[str]:
    """The head and the first name. Of the pronouns, only a narrator's "I" reaches far back."""
    if phrase.type == MentionType.PRONOUN and phrase.head != "i":
        return set()
    return {phrase.head, *phrase.name_words[:1]}
