"""The corrections most worth a look. Each is a question, ranked by how many mentions its answer may move."""

from collections.abc import Iterator
from dataclasses import dataclass
from heapq import nlargest
from itertools import chain, combinations

import numpy as np

from corewalk.core.arrays import FloatArray
from corewalk.core.walk.roots import absorb
from corewalk.core.walk.solves import solve
from corewalk.english.analysis import analyse
from corewalk.english.grammar import Form
from corewalk.english.kinship import Character
from corewalk.models.entities import Entity
from corewalk.models.network import is_character
from corewalk.models.quotations import mentions_in
from corewalk.models.resolution import Resolution

# Only this many of the largest entities are looked at, with a column of P for each.
_LARGE = 80
# Suggest merging an unnamed entity with a named one if this share of either's walks ends at the other.
_LEAST_OVERLAP = 0.15
_UNSURE, _UNSURE_SPEAKER = 0.7, 0.9
# Most walks through a mention have other ways to their root, so its link moves only about this share of them.
_LINK_SHARE = 0.3
# How often a suggested merge is right, and how often an entity with no name is somebody who has one.
_MERGE_CHANCE, _NAMELESS_CHANCE = 0.3, 0.3
_FEWEST_NAMELESS = 10
_ONE_SCENE = 100

# Entities with their probabilities, the present answer first.
Choices = list[tuple[Entity, float]]


@dataclass(frozen=True)
class LikelyMerge:
    """`worth`, here and below, is the number of mentions at stake times the chance that they are wrong."""

    one: Entity
    other: Entity
    reason: str
    worth: float


@dataclass(frozen=True)
class Nameless:
    entity: Entity
    worth: float


@dataclass(frozen=True)
class UnsureLink:
    """`walks` is the expected number of walks through the mention, including the walk that starts there."""

    mention: int
    choices: Choices
    walks: float
    worth: float


@dataclass(frozen=True)
class UnsureSpeaker:
    quotation: int
    choices: Choices
    worth: float


Suggestion = LikelyMerge | Nameless | UnsureLink | UnsureSpeaker


def suggestions(resolution: Resolution, most: int) -> list[Suggestion]:
    large = resolution.largest_entities(_LARGE)
    if len(large) < 2:
        return []
    ends = absorb(resolution.walk, np.arange(resolution.walk.size)[:, None] == [e["root"] for e in large])
    found: Iterator[Suggestion] = chain(
        _merges(resolution, large, ends),
        _nameless(resolution, large),
        _links(resolution, large, ends, most),
        _speakers(resolution, large, ends),
    )
    return nlargest(most, found, key=lambda each: each.worth)


def _merges(resolution: Resolution, large: list[Entity], ends: FloatArray) -> list[LikelyMerge]:
    """Each smaller entity with its likeliest partner."""
    overlaps = np.array([ends[entity["mentions"]].mean(axis=0) for entity in large])
    characters = [Character(analyse(resolution.document), entity["mentions"]) for entity in large]
    best: dict[int, LikelyMerge] = {}
    for larger, smaller in combinations(range(len(large)), 2):
        one, other = large[larger], large[smaller]
        if one["kind"] != other["kind"] and "other" not in (one["kind"], other["kind"]):
            continue
        source = one if overlaps[larger, smaller] >= overlaps[smaller, larger] else other
        overlap = max(overlaps[larger, smaller], overlaps[smaller, larger])
        strength, reason = _likeness(characters[larger], characters[smaller], overlap, source)
        worth = _MERGE_CHANCE * strength * other["size"]
        if worth > (best[smaller].worth if smaller in best else 0) and not _were_parted(
            resolution, one, other
        ):
            best[smaller] = LikelyMerge(one, other, reason, worth)
    return list(best.values())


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


def _nameless(resolution: Resolution, large: list[Entity]) -> Iterator[Nameless]:
    for entity in large:
        is_open = not entity["aliases"] and entity["root"] not in resolution.walk.fixed
        if is_open and entity["size"] >= _FEWEST_NAMELESS and is_character(resolution, entity):
            yield Nameless(entity, _NAMELESS_CHANCE * entity["size"])


def _links(resolution: Resolution, large: list[Entity], ends: FloatArray, most: int) -> Iterator[UnsureLink]:
    """Neighbours in one chain raise the same question, so only the best of them is asked."""
    walk, analysis = resolution.walk, analyse(resolution.document)
    walks = solve(walk, np.ones((walk.size, 1)), transposed=True)[:, 0]
    members = np.concatenate([entity["mentions"] for entity in large])
    own = np.repeat(np.arange(len(large)), [entity["size"] for entity in large])
    rows, everyone = ends[members], np.arange(len(members))
    chances = rows[everyone, own].copy()
    rows[everyone, own] = -1
    rivals, rival_chances = rows.argmax(axis=1), rows.max(axis=1)
    # A quoted "I" is asked about with its speaker.
    is_speaker = ((analysis.forms == Form.I) & (analysis.quotation >= 0))[members]
    is_open = (chances < _UNSURE) & (rival_chances > 0.25 * chances) & ~is_speaker
    worths = _LINK_SHARE * walks[members] * rival_chances * (is_open & ~np.isin(members, list(walk.fixed)))
    asked: list[tuple[int, set[int]]] = []
    for place in np.argsort(-worths, kind="stable")[: np.count_nonzero(worths)].tolist():
        mention, both = int(members[place]), {own[place], rivals[place]}
        if any(abs(mention - other) < _ONE_SCENE and both == pair for other, pair in asked):
            continue
        asked.append((mention, both))
        choices = [(large[each], float(ends[mention, each])) for each in (own[place], rivals[place])]
        yield UnsureLink(mention, choices, float(walks[mention]), float(worths[place]))
        if len(asked) == most:
            return


def _speakers(resolution: Resolution, large: list[Entity], ends: FloatArray) -> Iterator[UnsureSpeaker]:
    walks = resolution.quotation_walks
    for speech in walks.analysis.speeches:
        number = speech.quotations[0]
        move = walks.first_move(number)
        chances = np.array(list(move.values())) @ ends[list(move)]
        best = np.argsort(-chances, kind="stable")[:2].tolist()
        if number not in walks.corrected and 0 < chances[best[0]] < _UNSURE_SPEAKER:
            at_stake = 1 + len(mentions_in(walks.analysis, speech.quotations, Form.I))
            choices = [(large[each], float(chances[each])) for each in best]
            yield UnsureSpeaker(number, choices, at_stake * (1 - choices[0][1]))
