"""The corrections most worth a look: entities that may be the same, and links that many walks depend on."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from corewalk.core.arrays import FloatArray
from corewalk.core.walk.roots import absorb
from corewalk.core.walk.solves import solve
from corewalk.english.analysis import analyse
from corewalk.english.kinship import Character
from corewalk.models.entities import Entity
from corewalk.models.resolution import Resolution

# Only this many of the largest entities are looked at, with a column of P for each.
_LARGE = 80
# Suggest merging an unnamed entity with a named one if this share of either's walks ends at the other.
_LEAST_OVERLAP = 0.15
_UNSURE = 0.7


@dataclass(frozen=True)
class LikelyMerge:
    one: Entity
    other: Entity
    reason: str


@dataclass(frozen=True)
class UnsureLink:
    """`walks` is the expected number of walks through the mention, including the walk that starts there."""

    mention: int
    entity: Entity
    probability: float
    rival: Entity
    rival_probability: float
    walks: float


@dataclass(frozen=True)
class Suggestions:
    merges: list[LikelyMerge]
    links: list[UnsureLink]

    @classmethod
    def of(cls, resolution: Resolution, most: int) -> "Suggestions":
        large = resolution.entities[:_LARGE]
        if len(large) < 2:
            return cls([], [])
        ends = absorb(resolution.walk, np.arange(resolution.walk.size)[:, None] == [e["root"] for e in large])
        return cls(_merges(resolution, large, ends)[:most], _links(resolution, large, ends, most))


def _merges(resolution: Resolution, large: list[Entity], ends: FloatArray) -> list[LikelyMerge]:
    """Each smaller entity with its likeliest partner. Likely merges that move many mentions come first."""
    overlaps = np.array([ends[entity["mentions"]].mean(axis=0) for entity in large])
    characters = [Character(analyse(resolution.document), entity["mentions"]) for entity in large]
    best: dict[int, tuple[float, LikelyMerge]] = {}
    for larger, smaller in combinations(range(len(large)), 2):
        one, other = large[larger], large[smaller]
        source = one if overlaps[larger, smaller] >= overlaps[smaller, larger] else other
        overlap = max(overlaps[larger, smaller], overlaps[smaller, larger])
        strength, reason = _likeness(characters[larger], characters[smaller], overlap, source)
        if strength > best.get(smaller, (0, None))[0] and not _were_parted(resolution, one, other):
            best[smaller] = strength, LikelyMerge(one, other, reason)
    ranked = sorted(best.values(), key=lambda found: -found[0] * found[1].other["size"] ** 0.5)
    return [merge for _, merge in ranked]


def _likeness(one: Character, other: Character, overlap: float, source: Entity) -> tuple[float, str]:
    """`overlap` is the share of the walks from `source`, which is one of the two, that end at the other."""
    named, rest = (one, other) if one.names else (other, one)
    if rest.is_narrator and named.is_only_called and not rest.names:
        return 0.6 + overlap, "The name is used to address someone and is rarely narrated, like a narrator's"
    if not named.names or not one.has_gender_of(other):
        return 0, ""
    if rest.names:
        strength, reason = one.kinship(other)
        return strength and strength + overlap, reason
    reason = f"{overlap:.0%} of the walks from “{source['name']}” end at the other"
    return overlap if overlap >= _LEAST_OVERLAP else 0, reason


def _were_parted(resolution: Resolution, one: Entity, other: Entity) -> bool:
    """Whether a split gave the two their roots."""
    roots = one["root"], other["root"]
    return any(
        sum(any(root in group for root in roots) for group in correction.groups) > 1
        for correction in resolution.corrections
    )


def _links(resolution: Resolution, large: list[Entity], ends: FloatArray, most: int) -> list[UnsureLink]:
    """Ranked by the walks through the mention times the rival's chance. One link per pair of entities."""
    walk = resolution.walk
    walks = solve(walk, np.ones((walk.size, 1)), transposed=True)[:, 0]
    members = np.concatenate([entity["mentions"] for entity in large])
    own = np.repeat(np.arange(len(large)), [entity["size"] for entity in large])
    rows, everyone = ends[members], np.arange(len(members))
    chances = rows[everyone, own].copy()
    rows[everyone, own] = -1
    rivals = rows.argmax(axis=1)
    rival_chances = rows[everyone, rivals]
    is_open = (chances < _UNSURE) & (rival_chances > 0.25 * chances) & ~np.isin(members, list(walk.fixed))
    found: dict[frozenset[int], UnsureLink] = {}
    for place in np.flatnonzero(is_open)[
        np.argsort(-(walks[members] * rival_chances)[is_open], kind="stable")
    ]:
        mention, entity, rival = int(members[place]), large[own[place]], large[rivals[place]]
        link = UnsureLink(
            mention, entity, float(chances[place]), rival, float(rival_chances[place]), float(walks[mention])
        )
        found.setdefault(frozenset((entity["root"], rival["root"])), link)
        if len(found) == most:
            break
    return list(found.values())
