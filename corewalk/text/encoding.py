"""From features to the matrix X, in the factored form `usage @ patterns` of `PairFeatures`.

A term is one feature, or several whose levels are crossed. Terms that read the same few features
form a group. All pairs on which a group's features agree share one pattern, so a pair stores one
entry for each group, however many terms the group has.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import sparse

from corewalk.core.arrays import IntArray, starts_from_counts
from corewalk.core.exceptions import CorewalkError
from corewalk.text.feature import Feature
from corewalk.text.sides import Side, Text

Term = tuple[Feature, ...]
# One weight's indicator or value: each of its features, with the level wanted (None: the value).
Column = tuple[tuple[Feature, int | None], ...]

AND = " & "
# Of a group's features together: a table of this size finds the patterns without sorting.
MOST_COMBINATIONS = 2**21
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
    terms: tuple[Term, ...], text: Text, sources: IntArray, targets: IntArray
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """`usage` (pairs, patterns) and `patterns` (patterns, weights) for the pairs (sources, targets)."""
    if not len(sources):
        return sparse.csr_array((0, 0)), sparse.csr_array((0, _offsets(terms)[-1]))
    blocks = [
        _encode_block(terms, *(Side(text, side[begin : begin + _BLOCK_PAIRS]) for side in (sources, targets)))
        for begin in range(0, len(sources), _BLOCK_PAIRS)
    ]
    if len(blocks) == 1:
        return blocks[0]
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
    """For each term, its features' places in `features`, and its column (or -1) by their levels."""

    features: tuple[Feature, ...]
    tables: tuple[tuple[tuple[int, ...], IntArray], ...]

    def find_patterns(self, i: Side, j: Side) -> tuple[IntArray, IntArray]:
        """Each pair's pattern, and each pattern's column for each term: (pairs,), (patterns, terms)."""
        shape = tuple(map(_count_levels, self.features))
        keys = np.zeros(len(i.mentions), dtype=np.int32)
        for feature, count in zip(self.features, shape, strict=True):
            keys *= count
            keys += feature(i, j)
        places = keys.astype(np.intp)
        met = np.zeros(math.prod(shape), dtype=bool)
        met[places] = True
        distinct = np.flatnonzero(met)
        numbers = np.empty(len(met), dtype=np.int32)
        numbers[distinct] = np.arange(len(distinct))
        levels = np.unravel_index(distinct, shape)
        columns = [table[tuple(levels[place] for place in read)] for read, table in self.tables]
        return numbers.take(places), np.stack(columns, axis=1)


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
    starts = starts_from_counts(np.concatenate([(table >= 0).sum(axis=1) for table in tables]))
    held = np.ones(len(columns)), columns, starts.astype(np.int32)
    return usage, sparse.csr_array(held, shape=(count, _offsets(terms)[-1]))


def _count_levels(feature: Feature) -> int:
    return 2 if feature.levels is None else len(feature.levels)


@lru_cache(maxsize=32)
def _offsets(terms: tuple[Term, ...]) -> list[int]:
    return [0, *itertools.accumulate(len(columns_of(term)) for term in terms)]


@lru_cache(maxsize=32)
def _plan(terms: tuple[Term, ...], numeric: tuple[int, ...]) -> list[_Group]:
    """Put each term into the group that it enlarges least."""
    members: list[tuple[dict[Feature, None], list[int]]] = []
    for place, term in enumerate(terms):
        if place in numeric:
            if len(term) > 1:
                raise CorewalkError(f"{AND.join(f.name for f in term)}: only indicators can be crossed")
            continue
        fitting = [
            group for group in members if count_combinations([*{*group[0], *term}]) <= MOST_COMBINATIONS
        ]
        if not fitting:
            members.append(({}, []))
        features, places = min(
            fitting or members[-1:], key=lambda group: count_combinations([*set(term) - set(group[0])])
        )
        features.update(dict.fromkeys(term))
        places.append(place)
    return [
        _Group(
            tuple(features),
            tuple(
                (tuple(map(list(features).index, terms[place])), _table(terms[place], _offsets(terms)[place]))
                for place in places
            ),
        )
        for features, places in members
    ]


def _table(term: Term, offset: int) -> IntArray:
    table = np.full(tuple(map(_count_levels, term)), -1, dtype=np.int32)
    for number, column in enumerate(columns_of(term).values(), offset):
        table[tuple(1 if level is None else level for _, level in column)] = number
    return table
