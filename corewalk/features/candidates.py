"""Which pairs "i refers to j" a model scores: all of them, or in a long document the likely ones."""

from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np

from corewalk.core.arrays import IntArray, starts_from_counts
from corewalk.core.pairs import Graph, all_candidates, names_first
from corewalk.text import word_lists as lists
from corewalk.text.bearers import Naming, naming
from corewalk.text.document import Document
from corewalk.text.mentions import MentionType, Phrase, read_mentions

# A document with more mentions than this keeps likely candidates only.
EVERY_PAIR_MENTIONS = 600
NEAREST = 100
# The names-first graph is for whole books, and keeps fewer: these before, and the names among those after.
NEAREST_BEFORE, NEAREST_AFTER = 50, 30
# From beyond the nearest, for each of a mention's two keys: the first and the latest few.
SAME_NAME = 10
_KEYS = 2
# In the names-first graph those lie within this many mentions, unless their head is as common as this.
REACH, COMMON_HEAD = 1_000, 20
_ENDEARMENTS = lists.words("dear dearest love darling pet")
_OTHERS_OWN = lists.words("his her their your")

# Pairs, as their i and their j.
_Pairs = tuple[IntArray, IntArray]


def is_pruned(document: Document) -> bool:
    """Whether only each mention's likely candidates are kept. Given pair features are all kept."""
    return document.pair_features is None and len(document.mentions) > EVERY_PAIR_MENTIONS


def graph_order(document: Document, graph: Graph) -> IntArray | None:
    """The mentions in the graph's order, or None where that is the text's."""
    return names_first(naming(document).is_name) if graph == "names-first" else None


def gold_in_order(document: Document, graph: Graph) -> list[list[int]]:
    """`gold_groups`, with each one's members in the graph's order."""
    if graph != "names-first":
        return document.gold_groups
    is_other = (~naming(document).is_name).tolist()
    return [sorted(members, key=is_other.__getitem__) for members in document.gold_groups]


def count_candidates(document: Document, graph: Graph) -> int:
    """At most how many pairs the document has, in training too, without listing them."""
    size = len(document.mentions)
    earlier = size * (size - 1) // 2
    if is_pruned(document):
        nearest = NEAREST_BEFORE + NEAREST_AFTER if graph == "names-first" else NEAREST
        earlier = min(earlier, size * (nearest + _KEYS * (SAME_NAME + 1) + 1))
    return 2 * earlier if graph == "full" else earlier


def candidates(document: Document, graph: Graph, training: bool = False) -> tuple[IntArray, IntArray]:
    """The `starts` and `targets` of the pairs, as `PairFeatures` holds them.

    The full graph has each backward pair in both directions. In the names-first graph a name has only
    compatible names, except in `training`: a gold cluster may hold others, and its walks must reach its root.
    For the same reason, training on a long document adds each mention's nearest gold antecedent.
    """
    size = len(document.mentions)
    if is_pruned(document):
        parts = _likely_names_first(document) if graph == "names-first" else _likely_backward(document)
        if training:
            parts.append(_gold_antecedents(document, graph))
        sources, targets = map(np.concatenate, zip(*parts, strict=True))
        if graph == "full":
            sources, targets = np.concatenate([sources, targets]), np.concatenate([targets, sources])
        # Many times as fast as np.unique, which hashes.
        keys = np.sort(sources.astype(np.int64) * size + targets, kind="stable")
        sources, targets = np.divmod(keys[np.diff(keys, prepend=-1) > 0], size)
    else:
        starts, targets = all_candidates(size, graph, graph_order(document, graph))
        sources = np.repeat(np.arange(size), np.diff(starts))
    if graph == "names-first" and not training:
        named = naming(document)
        allowed = ~named.is_name[sources]
        allowed[~allowed] = named.compatible(sources[~allowed], targets[~allowed])
        sources, targets = sources[allowed], targets[allowed]
    return starts_from_counts(np.bincount(sources, minlength=size)), targets.astype(np.int32)


def _likely_backward(document: Document) -> list[_Pairs]:
    near = _at_distances(len(document.mentions), np.arange(-NEAREST, 0))
    return [near, _same_head(read_mentions(document), NEAREST)]


def _likely_names_first(document: Document) -> list[_Pairs]:
    named, size = naming(document), len(document.mentions)
    ranks = np.argsort(names_first(named.is_name))
    around = _at_distances(size, np.arange(-NEAREST_BEFORE, NEAREST_AFTER + 1))
    phrases = read_mentions(document)
    far_sources, far_targets = _same_head(phrases, NEAREST_BEFORE)
    heads = Counter(phrase.head for phrase in phrases)
    is_common = np.array([heads[phrase.head] >= COMMON_HEAD for phrase in phrases])
    lasts = ~named.is_name & ~np.array(list(map(_belongs_to_its_scene, phrases)))
    kept = lasts[far_sources] & (is_common[far_sources] | (far_sources - far_targets <= REACH))
    allowed = ranks[around[1]] < ranks[around[0]]
    return [
        (around[0][allowed], around[1][allowed]),
        (far_sources[kept], far_targets[kept]),
        _same_bearer(named),
    ]


def _belongs_to_its_scene(phrase: Phrase) -> bool:
    """ "Her mother" and "sir" mean somebody else a chapter later."""
    is_call = phrase.text == phrase.head and phrase.head in lists.PERSON_NOUNS
    return is_call or phrase.head in _ENDEARMENTS or phrase.first_word in _OTHERS_OWN


def _at_distances(size: int, distances: IntArray) -> _Pairs:
    sources = np.repeat(np.arange(size, dtype=np.int32), len(distances))
    targets = sources + np.tile(distances.astype(np.int32), size)
    inside = (targets >= 0) & (targets < size)
    return sources[inside], targets[inside]


def _as_arrays(pairs: list[tuple[int, int]]) -> _Pairs:
    sources, targets = np.array(pairs, dtype=np.int32).reshape(-1, 2).T
    return sources, targets


def _gold_antecedents(document: Document, graph: Graph) -> _Pairs:
    """Each mention with the one before it in its gold cluster."""
    return _as_arrays([(i, j) for members in gold_in_order(document, graph) for j, i in pairwise(members)])


def _same_head(phrases: list[Phrase], nearest: int) -> _Pairs:
    beyond_nearest: dict[str, list[int]] = defaultdict(list)
    pairs = []
    for i in range(nearest + 1, len(phrases)):
        for key in _keys(phrases[i - nearest - 1]):
            beyond_nearest[key].append(i - nearest - 1)
        for key in _keys(phrases[i]):
            earlier = beyond_nearest[key]
            pairs += [(i, j) for j in earlier[:1] + earlier[-SAME_NAME:]]
    return _as_arrays(pairs)


def _same_bearer(named: Naming) -> _Pairs:
    """Each name with the first and the latest names of the two latest bearers that it can mean."""
    of_bearer: dict[int, list[int]] = defaultdict(list)
    pairs = []
    for i in np.flatnonzero(named.is_name).tolist():
        bearers = named.meanings[named.meaning[i]]
        known = sorted((of_bearer[each] for each in bearers if of_bearer[each]), key=lambda names: names[-1])
        pairs += [(i, j) for earlier in known[-_KEYS:] for j in earlier[:1] + earlier[-SAME_NAME:]]
        if len(bearers) == 1:
            of_bearer[min(bearers)].append(i)
    return _as_arrays(pairs)


def _keys(phrase: Phrase) -> set[str]:
    """The head and the first name. Of the pronouns, only a narrator's "I" reaches far back."""
    if phrase.type == MentionType.PRONOUN and phrase.head != "i":
        return set()
    return {phrase.head, *phrase.name_words[:1]}
