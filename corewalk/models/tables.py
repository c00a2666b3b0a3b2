"""Entities, mentions and quotations as CSV. Offsets count characters of the document's `text`."""

from collections.abc import Iterable, Iterator, Sequence

from corewalk.formats.tables import csv_text
from corewalk.models.entities import Entity
from corewalk.models.resolution import Resolution

# Each resolution, with those of its entities that are wanted.
Listed = Iterable[tuple[Resolution, Sequence[Entity]]]


def entities_csv(listed: Listed) -> str:
    rows = (
        [
            resolution.document.name,
            entity["name"],
            entity["root"],
            entity["size"],
            "; ".join(f"{alias} ({count})" for alias, count in entity["aliases"].items()),
            " ".join(map(str, entity["mentions"])),
        ]
        for resolution, entities in listed
        for entity in entities
    )
    return csv_text(["document", "name", "root", "size", "aliases", "mentions"], rows)


def mentions_csv(listed: Listed) -> str:
    header = ["document", "mention", "start", "end", "text", "entity", "root", "kind", "probability"]
    return csv_text(header, (row for each in listed for row in _mention_rows(*each)))


def _mention_rows(resolution: Resolution, entities: Sequence[Entity]) -> Iterator[list[object]]:
    document, chances = resolution.document, resolution.probabilities.tolist()
    wanted = {entity["root"]: entity for entity in entities}
    for mention, ((start, end), root) in enumerate(
        zip(document.mention_offsets, resolution.roots, strict=True)
    ):
        if entity := wanted.get(root):
            about = entity["name"], root, entity["kind"], chances[mention]
            yield [document.name, mention, start, end, document.text[start:end], *about]


def quotations_csv(listed: Listed, every: bool = True) -> str:
    """Unless `every` is set, only the quotations that the listed entities speak."""
    header = ["document", "quotation", "start", "end", "text", "entity", "root", "probability"]
    return csv_text(header, (row for each in listed for row in _quotation_rows(*each, every)))


def _quotation_rows(
    resolution: Resolution, entities: Sequence[Entity], every: bool
) -> Iterator[list[object]]:
    document, walks, wanted = resolution.document, resolution.quotation_walks, {e["root"] for e in entities}
    for number, (root, chance) in enumerate(walks.speakers):
        if every or root in wanted:
            start, end = walks.offsets(number)
            name = "" if root is None else resolution.name_of(root)
            yield [document.name, number, start, end, document.text[start:end], name, root, chance]
