"""What the cast view draws: the entities by size, each with its aliases and a strip of where it appears."""

from collections.abc import Sequence
from typing import Any

from corewalk.figures.entities import count_parts
from corewalk.figures.style import cluster_colours
from corewalk.models.entities import Entity, timeline
from corewalk.text.document import Document


def cast_data(
    document: Document, entities: Sequence[Entity], most: int, roots: Sequence[int], selected: int, empty: str
) -> dict[str, Any]:
    """The data of cast.js, which emits {"mention": number} and {"more": true}."""
    parts, colours, rows = count_parts(document), cluster_colours(document, roots), []
    for entity in entities[:most]:
        counts, firsts = timeline(document, entity, parts)
        aliases = [f"{alias} {count:,}" for alias, count in entity["aliases"].items()]
        rows.append(
            {
                "root": entity["root"],
                "name": entity["name"],
                "size": f"{entity['size']:,}",
                "aliases": " · ".join(aliases) or "no name",
                "colour": colours[entity["root"]],
                "counts": counts,
                "firsts": firsts,
            }
        )
    return {
        "rows": rows,
        "picked": roots[selected],
        "place": document.mentions[selected][0] / len(document.tokens),
        "more": f"More of the other {len(entities) - most:,}" if len(entities) > most else "",
        "empty": empty,
    }
