"""Clusters as entities: what each is called, and its aliases."""

from collections import Counter
from collections.abc import Iterable
from threading import Lock
from typing import TypedDict

from cachetools import LRUCache, cached

from corewalk.english.analysis import Analysis, analyse
from corewalk.english.captions import description, full_name
from corewalk.english.kinds import EntityKind, kind_of
from corewalk.english.names import Name
from corewalk.text.document import Document


class Entity(TypedDict):
    """A cluster with a name. `aliases` counts its names as the text writes them, the commonest first.

    `offsets` has each mention's [start, end] in the document's `text`, the end excluded. `kind` is "person",
    "place", "organisation" or "other".
    """

    name: str
    root: int
    size: int
    aliases: dict[str, int]
    mentions: list[int]
    offsets: list[list[int]]
    kind: EntityKind


def entity_of(document: Document, root: int, members: list[int]) -> Entity:
    analysis = analyse(document)
    names = _names_among(analysis, members)
    aliases: Counter[str] = Counter()
    for name, count in names.items():
        aliases[name.written] += count
    return Entity(
        name=_called(document, root, members, names),
        root=root,
        size=len(members),
        aliases=dict(aliases.most_common()),
        mentions=members,
        offsets=[list(document.mention_offsets[member]) for member in members],
        kind=kind_of(analysis, members),
    )


# A moved weight leaves most clusters as they were. The key holds no document, so that none is kept in memory.
@cached(
    LRUCache(8_192),
    key=lambda document, root, members: (document.digest, hash(document.text), root, hash(tuple(members))),
    lock=Lock(),
)
def name_of(document: Document, root: int, members: list[int]) -> str:
    """The `name` of an entity, which is much quicker than the whole of it."""
    return _called(document, root, members, _names_among(analyse(document), members))


def _names_among(analysis: Analysis, members: list[int]) -> Counter[Name]:
    return Counter(filter(None, map(analysis.naming.names.__getitem__, members)))


def _called(document: Document, root: int, members: list[int], names: Counter[Name]) -> str:
    return full_name(document, names) if names else description(document, root, members)


def gold_name(document: Document, mention: int) -> str:
    """The name of this mention's gold cluster, or the mention's own name if it is in no gold cluster."""
    label = document.label_numbers[mention]
    members = document.gold_groups[label] if label >= 0 else [mention]
    return name_of(document, members[0], members)


def matching(entities: Iterable[Entity], search: str = "", singletons: bool = True) -> list[Entity]:
    """The entities whose name, or one of whose aliases, contains the search text."""
    wanted = " ".join(search.casefold().split())
    return [
        entity
        for entity in entities
        if (singletons or entity["size"] > 1)
        and (not wanted or any(wanted in name.casefold() for name in (entity["name"], *entity["aliases"])))
    ]


def timeline(document: Document, entity: Entity, parts: int) -> tuple[list[int], list[int]]:
    """For each of `parts` equal parts of the text: the entity's mention count, and first mention or -1."""
    counts, firsts = [0] * parts, [-1] * parts
    for mention in reversed(entity["mentions"]):
        part = document.mentions[mention][0] * parts // len(document.tokens)
        counts[part], firsts[part] = counts[part] + 1, mention
    return counts, firsts
