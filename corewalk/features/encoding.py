"""From features to the matrix X, in the factored form `usage @ patterns` of `PairFeatures`.

A term is one feature, or several whose levels are crossed. Terms that read the same few features
form a group. All pairs on which a group's features agree share one pattern, so a pair stores one
entry for each group, however many terms the group has.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from propcache.api import cached_property
from scipy import sparse

from corewalk.core.arrays import FloatArray, IntArray, starts_from_counts
from corewalk.core.exceptions import CorewalkError
from corewalk.core.progress import Listener
from corewalk.features.feature import Feature
from corewalk.features.sides import Array, Side, Text, once

Term = tuple[Feature, ...]
# One weight's indicator or value: each of its features, with the level wanted (None: the value).
Column = tuple[tuple[Feature, int | None], ...]

AND = " & "
# Crossed indicators are many and each is rare. At this value the penalty holds their weights
# four times as tightly as a lone feature's, so they only correct what the lone features say.
CROSSED_VALUE = 0.5
# Of a group's features together: a table of this size finds the patterns without sorting.
_MOST_COMBINATIONS = 2**21
_FEW_CLASSES = 8
# Enough for any document that keeps all of its pairs.
_SHARED_ONES = 3_000_000
# Pairs worked on at once, which bounds the memory that the features' own arrays take.
_BLOCK_PAIRS = 2**17


def columns_of(term: Term) -> dict[str, Column]:
    """The term's weights by name."""
    each = [
        [(feature.name, (feature, None))]
        if feature.levels is None
        else [(name, (feature, level)) for level, name in enumerate(feature.levels) if name]
        for feature in term
    ]
    return {
        AND.join(name for name, _ in parts): tuple(part for _, part in parts)
        for parts in itertools.product(*each)
    }


def count_combinations(features: Sequence[Feature]) -> int:
    return math.prod(map(_count_levels, features))


def encode(
    terms: tuple[Term, ...],
    text: Text,
    sources: IntArray,
    targets: IntArray,
    progress: Listener | None = None,
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """`usage` (pairs, patterns) and `patterns` (patterns, weights) for the pairs (sources, targets)."""
    if not len(sources) or not terms:
        return sparse.csr_array((len(sources), 0)), sparse.csr_array((0, _offsets(terms)[-1]))
    blocks = []
    for begin in range(0, len(sources), _BLOCK_PAIRS):
        i, j = (Side(text, side[begin : begin + _BLOCK_PAIRS]) for side in (sources, targets))
        blocks.append(_encode_block(terms, i, j))
        if progress is not None:
            progress(min(1, (begin + _BLOCK_PAIRS) / len(sources)))
    usage, patterns = blocks[0] if len(blocks) == 1 else _stacked(blocks)
    # Without numeric features every value is 1. Sharing the ones saves more than half of the memory.
    if usage.nnz <= _SHARED_ONES and np.all(usage.data == 1):
        usage.data = _ones()[: usage.nnz]
    return usage, patterns


@cache
def _ones() -> FloatArray:
    ones = np.ones(_SHARED_ONES)
    ones.flags.writeable = False
    return ones


def _stacked(
    blocks: list[tuple[sparse.csr_array, sparse.csr_array]],
) -> tuple[sparse.csr_array, sparse.csr_array]:
    patterns = sparse.vstack([patterns for _, patterns in blocks], format="csr")
    earlier = starts_from_counts(np.array([usage.shape[1] for usage, _ in blocks])).tolist()
    shifted = [
        sparse.csr_array(
            (usage.data, usage.indices + shift, usage.indptr), shape=(usage.shape[0], earlier[-1])
        )
        for (usage, _), shift in zip(blocks, earlier, strict=False)
    ]
    return sparse.vstack(shifted, format="csr"), patterns


@dataclass(frozen=True)
class _Group:
    """Some terms and the features that they read. `tables` has each term's column (or -1) by level."""

    terms: tuple[Term, ...]
    tables: tuple[IntArray, ...]

    @cached_property
    def features(self) -> dict[str, list[Feature]]:
        return _by_side(self.terms)

    def find_patterns(self, i: Side, j: Side) -> tuple[IntArray, IntArray]:
        """Each pair's pattern, and each pattern's column for each term: (pairs,), (patterns, terms)."""
        everyone = _every_mention(i.whole)
        # Mentions that agree on all that the group reads of one side are a class: one digit of the key.
        examples, digits = {}, []
        for side, name in ((i, "i"), (j, "j")):
            if self.features[name]:
                own = _combine(
                    [(each(everyone, everyone), _count_levels(each)) for each in self.features[name]],
                    np.int64,
                )
                _, examples[name], classes = np.unique(own, return_index=True, return_inverse=True)
                digits.append((classes.astype(np.int32).take(side.mentions), len(examples[name])))
        digits += [(each(i, j), _count_levels(each)) for each in self.features["ij"]]
        shape = [count for _, count in digits]
        distinct, numbers = _renumber(_combine(digits, np.int32), math.prod(shape))

        met = iter(np.unravel_index(distinct, shape))
        levels = {}
        for name, mentions in examples.items():
            chosen = mentions[next(met)]
            levels.update(
                {each: each(everyone, everyone)[chosen].astype(np.intp) for each in self.features[name]}
            )
        levels.update(zip(self.features["ij"], met, strict=True))
        columns = [
            table[tuple(map(levels.get, term))] for term, table in zip(self.terms, self.tables, strict=True)
        ]
        return numbers, np.stack(columns, axis=1)


@once
def _every_mention(text: Text) -> Side:
    return Side(text, text.index)


def _combine(digits: list[tuple[Array, int]], dtype: type) -> IntArray:
    """The number whose digits these are; each comes with its base."""
    keys: IntArray = digits[0][0].astype(dtype)
    for values, base in digits[1:]:
        keys *= base
        keys += values
    return keys


def _renumber(keys: IntArray, size: int) -> tuple[IntArray, IntArray]:
    """As `np.unique` with its inverse, for keys below `size`, but by a table and not by sorting."""
    places = keys.astype(np.intp)
    met = np.zeros(size, dtype=bool)
    met[places] = True
    distinct = np.flatnonzero(met)
    numbers = np.empty(size, dtype=np.int32)
    numbers[distinct] = np.arange(len(distinct))
    return distinct, numbers.take(places)


def _encode_block(terms: tuple[Term, ...], i: Side, j: Side) -> tuple[sparse.csr_array, sparse.csr_array]:
    numeric = tuple(
        place
        for place, term in enumerate(terms)
        if any(feature.levels is None and feature(i, j).dtype != bool for feature in term)
    )
    groups = _plan(terms, numeric)
    shape = len(i.mentions), len(groups) + len(numeric)
    used, values = np.empty(shape, dtype=np.int32), np.ones(shape)
    tables, count = [], 0
    for slot, group in enumerate(groups):
        numbers, table = group.find_patterns(i, j)
        np.add(numbers, count, out=used[:, slot])
        tables.append(table)
        count += len(table)
    # A number cannot be shared: the pair holds it, and its pattern is the bare column.
    for slot, place in enumerate(numeric, len(groups)):
        used[:, slot], values[:, slot] = count, terms[place][0](i, j)
        tables.append(np.array([[_offsets(terms)[place]]], dtype=np.int32))
        count += 1
    starts = np.arange(0, used.size + 1, shape[1], dtype=np.int32)
    usage = sparse.csr_array((values.ravel(), used.ravel(), starts), shape=(shape[0], count))
    if numeric:
        usage.eliminate_zeros()
    columns = np.concatenate([table[table >= 0] for table in tables])
    pattern_starts = starts_from_counts(np.concatenate([(table >= 0).sum(axis=1) for table in tables]))
    held = _values(terms).take(columns), columns, pattern_starts.astype(np.int32)
    return usage, sparse.csr_array(held, shape=(count, _offsets(terms)[-1]))


def _count_levels(feature: Feature) -> int:
    return 2 if feature.levels is None else len(feature.levels)


@lru_cache(maxsize=32)
def _offsets(terms: tuple[Term, ...]) -> list[int]:
    return [0, *itertools.accumulate(len(columns_of(term)) for term in terms)]


def value_of(term: Term | Column) -> float:
    """What the term's indicator is worth where it holds."""
    return CROSSED_VALUE if len(term) > 1 else 1.0


@lru_cache(maxsize=32)
def _values(terms: tuple[Term, ...]) -> FloatArray:
    return np.repeat([value_of(term) for term in terms], np.diff(_offsets(terms)))


def _by_side(terms: Sequence[Term]) -> dict[str, list[Feature]]:
    features = dict.fromkeys(itertools.chain(*terms))
    return {side: [each for each in features if each.reads == side] for side in ("i", "j", "ij")}


def _are_few_patterns(terms: Sequence[Term]) -> bool:
    of_i, of_j, of_both = map(count_combinations, _by_side(terms).values())
    # One side has no more classes than there are mentions, however many features sort it.
    if of_both == 1 and (of_j == 1 or of_i <= _FEW_CLASSES):
        return of_i * of_j < 2**62
    return of_i * of_j * of_both <= _MOST_COMBINATIONS


@lru_cache(maxsize=32)
def _plan(terms: tuple[Term, ...], numeric: tuple[int, ...]) -> list[_Group]:
    """Put each term into the group that it enlarges least."""
    groups: list[dict[Term, IntArray]] = []
    for place, term in enumerate(terms):
        if place in numeric:
            if len(term) > 1:
                raise CorewalkError(f"{AND.join(f.name for f in term)}: only indicators can be crossed")
            continue
        fitting = [group for group in groups if _are_few_patterns([*group, term])]
        if not fitting:
            groups.append({})
        best = min(
            fitting or groups[-1:], key=lambda group: count_combinations([*set(term).difference(*group)])
        )
        best[term] = _table(term, _offsets(terms)[place])
    return [_Group(tuple(group), tuple(group.values())) for group in groups]


def _table(term: Term, offset: int) -> IntArray:
    table = np.full(tuple(map(_count_levels, term)), -1, dtype=np.int32)
    for number, column in enumerate(columns_of(term).values(), offset):
        table[tuple(1 if level is None else level for _, level in column)] = number
    return table
