"""Which pairs "i refers to j" a model scores: all of them, or in a long document the likely ones."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from operator import itemgetter

import numpy as np
from scipy import sparse

from corewalk.core.arrays import IntArray, starts_from_counts
from corewalk.core.pairs import Graph, all_candidates, names_first
from corewalk.english.analysis import analyse
from corewalk.english.bearers import Naming
from corewalk.english.grammar import Form
from corewalk.english.name_evidence import HABITUAL
from corewalk.english.phrases import MentionType, Phrase, belongs_to_its_scene
from corewalk.english.speeches import CAN_SPEAK
from corewalk.features import turns
from corewalk.features.facts import count_nearby
from corewalk.features.sides import Text
from corewalk.text.document import Document, listed_pairs

# A document with more mentions than this keeps likely candidates only.
EVERY_PAIR_MENTIONS = 600
NEAREST = 100
# The names-first graph is for whole books. It keeps fewer earlier mentions, and the names among some later.
NEAREST_BEFORE, NEAREST_AFTER = 50, 30
# From further back, a mention keeps the first and this many of the latest that share one of its two keys.
SAME_NAME = 10
_KEYS = 2
# In the names-first graph they must lie within this many mentions, unless their head is used this often.
REACH, COMMON_HEAD = 1_000, 20
# A story is told in the first person if this share of its mentions are a narrator's.
_NARRATOR_SHARE = 0.05
_LIKELY_TURN = 0.1
# A name that a book uses once is a candidate only this near, and never for a phrase with a common head.
# Nor is it one for a pronoun that keeps coming, as that means whomever the passage is about.
_NEAR_A_PASSING_NAME = 8
_LONG_RUN, _RUN_WITHIN = 15, 25

# Pairs, as their i and their j.
_Pairs = tuple[IntArray, IntArray]


def is_pruned(document: Document) -> bool:
    """Whether a mention keeps only its likely candidates, and the pairs that the document itself scores."""
    given = (document.pair_features or {}).values()
    return len(document.mentions) > EVERY_PAIR_MENTIONS and all(map(sparse.issparse, given))


def graph_order(document: Document, graph: Graph) -> IntArray | None:
    """The mentions in the graph's order, or None where that is the text's."""
    return names_first(analyse(document).is_name) if graph == "names-first" else None


def gold_in_order(document: Document, graph: Graph) -> list[list[int]]:
    """`gold_groups`, with each one's members in the graph's order."""
    if graph != "names-first":
        return document.gold_groups
    is_other = (~analyse(document).is_name).tolist()
    return [sorted(members, key=is_other.__getitem__) for members in document.gold_groups]


def count_candidates(document: Document, graph: Graph) -> int:
    """At most how many pairs the document has, in training too, without listing them."""
    size = len(document.mentions)
    earlier = size * (size - 1) // 2
    if is_pruned(document):
        nearest = NEAREST_BEFORE + NEAREST_AFTER if graph == "names-first" else NEAREST
        listed = sum(matrix.size for matrix in (document.pair_features or {}).values())
        earlier = min(earlier, size * (nearest + _KEYS * (SAME_NAME + 1) + 1) + listed)
    return 2 * earlier if graph == "full" else earlier


def candidates(
    text: Text, graph: Graph, gold: Sequence[Sequence[int]] | None = None
) -> tuple[IntArray, IntArray]:
    """The `starts` and `targets` of the pairs, as `PairFeatures` holds them.

    The full graph has each backward pair in both directions. In the names-first graph a name has only
    compatible names. Training gives the `gold` clusters, in the graph's order, as all their walks must reach
    their roots: then a name has incompatible ones too, and a long document has each gold antecedent.
    """
    document, size = text.document, text.size
    if is_pruned(document):
        parts = _likely_names_first(text) if graph == "names-first" else _likely_backward(text)
        parts += _listed(document, graph)
        if gold is not None:
            parts.append(_gold_antecedents(gold))
        sources, targets = map(np.concatenate, zip(*parts, strict=True))
        if graph == "full":
            sources, targets = np.concatenate([sources, targets]), np.concatenate([targets, sources])
        # Many times as fast as np.unique, which hashes.
        keys = np.sort(sources.astype(np.int64) * size + targets, kind="stable")
        sources, targets = np.divmod(keys[np.diff(keys, prepend=-1) > 0], size)
    else:
        starts, targets = all_candidates(size, graph, graph_order(document, graph))
        sources = np.repeat(np.arange(size), np.diff(starts))
    if graph == "names-first" and gold is None:
        allowed = ~text.is_name[sources]
        allowed[~allowed] = text.analysis.naming.compatible(sources[~allowed], targets[~allowed])
        sources, targets = sources[allowed], targets[allowed]
    return starts_from_counts(np.bincount(sources, minlength=size)), targets.astype(np.int32)


def _listed(document: Document, graph: Graph) -> list[_Pairs]:
    """The pairs of the document's sparse features, from the later in the graph's order to the earlier."""
    order = graph_order(document, graph)
    ranks = np.arange(len(document.mentions)) if order is None else np.argsort(order)
    parts = []
    for matrix in (document.pair_features or {}).values():
        i, j = listed_pairs(matrix)[:, :2].T.astype(np.int32)
        if graph == "full":
            i, j = np.maximum(i, j), np.minimum(i, j)
        parts.append((i[ranks[j] < ranks[i]], j[ranks[j] < ranks[i]]))
    return parts


def _likely_backward(text: Text) -> list[_Pairs]:
    return [_at_distances(text.size, np.arange(-NEAREST, 0)), _same_head(text.phrases, NEAREST)]


def _likely_names_first(text: Text) -> list[_Pairs]:
    """Over a whole book, a small chance of a wrong move at each of many steps adds up to a wrong root.

    So a name moves only to names of its bearer. The narrator's "I" and a byname move only to their
    earlier uses and to their person's name. A description of a person does not move to a pronoun.
    """
    chains = _chains(text)
    is_other = ~text.is_name
    for uses, _ in chains:
        is_other[uses] = False
    analysis, meaning = text.analysis, text.analysis.naming.meaning + 1
    is_description = (analysis.forms == Form.DEFINITE) & np.isin(analysis.sorts, CAN_SPEAK)
    uses_of_name = np.bincount(meaning)[meaning] * text.is_name
    # Where nobody is named often, a name that is used once may be the hero's.
    is_passing = (uses_of_name == 1) & (uses_of_name.max(initial=0) >= HABITUAL)
    is_common = np.bincount(text.head.codes)[text.head.codes] >= COMMON_HEAD
    in_a_run = np.add(*count_nearby(text.head.codes, within=_RUN_WITHIN)) >= _LONG_RUN
    recurs = np.where(text.is_pronoun, in_a_run, is_common)

    sources, targets = _at_distances(text.size, np.arange(-NEAREST_BEFORE, NEAREST_AFTER + 1))
    near = is_other[sources] & ((targets < sources) | text.is_name[targets])
    near &= ~(is_description[sources] & text.is_pronoun[targets])
    near &= ~(is_passing[targets] & (recurs[sources] | (np.abs(sources - targets) > _NEAR_A_PASSING_NAME)))

    far_sources, far_targets = _same_head(text.phrases, NEAREST_BEFORE)
    lasts = is_other & ~np.array(list(map(belongs_to_its_scene, text.phrases)), dtype=bool)
    far = lasts[far_sources] & (is_common[far_sources] | (far_sources - far_targets <= REACH))
    far &= ~is_passing[far_targets]

    turn_sources, turn_targets = _by_turns(text)
    by_turn = is_other[turn_sources]
    return [
        (sources[near], targets[near]),
        (far_sources[far], far_targets[far]),
        (turn_sources[by_turn], turn_targets[by_turn]),
        _same_bearer(analysis.naming),
        *(_along(uses, names) for uses, names in chains),
    ]


def _chains(text: Text) -> list[tuple[list[int], IntArray]]:
    """The uses of each byname, and of the "I" of a story told in the first person, each with its names."""
    analysis, names = text.analysis, np.flatnonzero(text.is_name)
    found = [(uses, names[analysis.stage.entities[names] == owner]) for uses, owner in analysis.bynames]
    if analysis.is_narrator.sum() >= _NARRATOR_SHARE * text.size:
        found.append(
            (np.flatnonzero(analysis.is_narrator).tolist(), np.flatnonzero(analysis.is_narrators_name))
        )
    return found


def _along(uses: list[int], names: IntArray) -> _Pairs:
    pairs = [(i, j) for place, i in enumerate(uses) for j in _first_and_latest(uses, place)]
    if len(names):
        pairs += zip(uses, names[np.searchsorted(names, uses).clip(max=len(names) - 1)].tolist(), strict=True)
    return _as_arrays(pairs)


def _by_turns(text: Text) -> _Pairs:
    """However far away they are, "I" and "you" keep a mention of each likely speaker or hearer."""
    sources, places = np.nonzero(turns.meant(text)[:, 1:] >= _LIKELY_TURN)
    targets = text.analysis.stage.mentions[turns.speech(text)[sources], places + 1]
    allowed = (targets < sources) | text.is_name[targets]
    return sources[allowed], targets[allowed]


def _first_and_latest(mentions: list[int], end: int | None = None) -> list[int]:
    end = len(mentions) if end is None else end
    return mentions[: min(end, 1)] + mentions[max(end - SAME_NAME, 1) : end]


def _at_distances(size: int, distances: IntArray) -> _Pairs:
    sources = np.repeat(np.arange(size, dtype=np.int32), len(distances))
    targets = sources + np.tile(distances.astype(np.int32), size)
    inside = (targets >= 0) & (targets < size)
    return sources[inside], targets[inside]


def _as_arrays(pairs: list[tuple[int, int]]) -> _Pairs:
    sources, targets = np.array(pairs, dtype=np.int32).reshape(-1, 2).T
    return sources, targets


def _gold_antecedents(gold: Sequence[Sequence[int]]) -> _Pairs:
    """Each mention with the one before it in its gold cluster, or with the nearest of its names."""
    pairs = []
    for members in gold:
        for place, (j, i) in enumerate(pairwise(members), 1):
            # A link to the last name would tie the whole book into every cluster's solve.
            pairs.append((i, j if j < i else min(members[:place], key=lambda name: abs(name - i))))
    return _as_arrays(pairs)


def _same_head(phrases: list[Phrase], nearest: int) -> _Pairs:
    beyond_nearest: dict[str, list[int]] = defaultdict(list)
    pairs = []
    for i in range(nearest + 1, len(phrases)):
        for key in _keys(phrases[i - nearest - 1]):
            beyond_nearest[key].append(i - nearest - 1)
        for key in _keys(phrases[i]):
            pairs += [(i, j) for j in _first_and_latest(beyond_nearest[key])]
    return _as_arrays(pairs)


def _same_bearer(named: Naming) -> _Pairs:
    """A name pairs with the first and the latest names of each bearer that it can mean, in whatever form."""
    of_bearer: dict[int, list[int]] = defaultdict(list)
    pairs = []
    for i in np.flatnonzero(named.meaning >= 0).tolist():
        bearers = named.meanings[named.meaning[i]]
        known = sorted(filter(None, map(of_bearer.get, bearers)), key=itemgetter(-1))
        pairs += [(i, j) for earlier in known[-_KEYS:] for j in _first_and_latest(earlier)]
        if len(bearers) == 1:
            of_bearer[min(bearers)].append(i)
    return _as_arrays(pairs)


def _keys(phrase: Phrase) -> set[str]:
    """The head and the first name. Of the pronouns, only a narrator's "I" reaches far back."""
    if phrase.type == MentionType.PRONOUN and phrase.head != "i":
        return set()
    return {phrase.head, *phrase.name_words[:1]}
