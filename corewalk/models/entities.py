"""Clusters as entities: what each is called, and its aliases."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypedDict

from corewalk.english.analysis import analyse
from corewalk.english.captions import description, full_name
from corewalk.formats.tables import csv_text
from corewalk.text.document import Document


class Entity(TypedDict):
    """A cluster with a name. `aliases` counts its names as the text writes them, the commonest first.

    `offsets` has each mention's [start, end] in the document's `text`, the end excluded.
    """

    name: str
    root: int
    size: int
    aliases: dict[str, int]
    mentions: list[int]
    offsets: list[list[int]]


def entity_of(document: Document, root: int, members: list[int]) -> Entity:
    all_names = analyse(document).naming.names
    named = [name for member in members if (name := all_names[member])]
    called = full_name(Counter(named)) if named else description(document, root, members)
    aliases = dict(Counter(name.written for name in named).most_common())
    offsets = [list(document.mention_offsets[member]) for member in members]
    return Entity(
        name=called, root=root, size=len(members), aliases=aliases, mentions=members, offsets=offsets
    )


def gold_name(document: Document, mention: int) -> str:
    """The name of this mention's gold cluster, or the mention's own name if it is in no gold cluster."""
    label = document.label_numbers[mention]
    members = document.gold_groups[label] if label >= 0 else [mention]
    return entity_of(document, members[0], members)["name"]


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


def entities_csv(by_document: Iterable[tuple[str, Sequence[Entity]]]) -> str:
    rows = (
        [
            document,
            entity["name"],
            entity["root"],
            entity["size"],
            "; ".join(f"{alias} ({count})" for alias, count in entity["aliases"].items()),
            " ".join(map(str, entity["mentions"])),
        ]
        for document, entities in by_document
        for entity in entities
    )
    return csv_text(["document", "name", "root", "size", "aliases", "mentions"], rows)
