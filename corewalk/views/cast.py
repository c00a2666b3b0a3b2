"""What the cast view draws: the entities by size, each with its aliases and a strip of where it appears."""

from collections.abc import Sequence
from typing import Any

from corewalk.display.colours import CLUSTERS, NEUTRAL
from corewalk.figures.entities import count_parts
from corewalk.models.entities import Entity, timeline
from corewalk.text.colouring import colour_numbers
from corewalk.text.document import Document


def cast_data(
    document: Document, entities: Sequence[Entity], most: int, roots: Sequence[int], selected: int, empty: str
) -> dict[str, Any]:
    """The data of cast.js, which emits {"mention": number} and {"more": true}."""
    parts, rows = count_parts(document), []
    for entity in entities[:most]:
        counts, firsts = timeline(document, entity, parts)
        aliases = [f"{alias} {count:,}" for alias, count in entity["aliases"].items()]
        rows.append(
            {
                "root": entity["root"],
                "name": entity["name"],
                "size": f"{entity['size']:,}",
                "aliases": " · ".join(aliases) or "no name",
                "colour": CLUSTERS[colour_numbers(document)[entity["root"]]]
                if entity["size"] > 1
                else NEUTRAL,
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
