"""The corrections file, which the app saves and the command line takes.

It gives a mention by its span and its words, so that it still fits when other mentions come or go.
"""

from collections.abc import Mapping, Sequence

import msgspec

from corewalk.core.exceptions import CorewalkError
from corewalk.display.words import first_few
from corewalk.formats.stored.reading import parse_json, reading, require_version
from corewalk.formats.stored.schemas import Correction, StoredCorrection, StoredCorrections, StoredMention
from corewalk.text.document import Document

FORMAT = "corewalk-corrections"
VERSION = 1


def corrections_text(document: Document, corrections: Sequence[Correction]) -> str:
    def stored(mention: int) -> StoredMention:
        return StoredMention(*document.mentions[mention], document.mention_texts[mention])

    own = [
        StoredCorrection(each.description, [list(map(stored, group)) for group in each.groups])
        for each in corrections
    ]
    content = msgspec.json.encode(StoredCorrections(FORMAT, VERSION, {document.name: own}))
    return msgspec.json.format(content, indent=1).decode() + "\n"


def parse_corrections(
    content: str | bytes, source: str, documents: Sequence[Document]
) -> dict[str, tuple[Correction, ...]]:
    """By document's name. A lone document takes a lone list, whatever the names."""
    data = parse_json(content, source)
    with reading(source, "corrections"):
        require_version(data, FORMAT, VERSION)
        listed: Mapping[str, list[StoredCorrection]] = msgspec.convert(data, StoredCorrections).documents
        if len(listed) == len(documents) == 1:
            listed = {documents[0].name: next(iter(listed.values()))}
        fitting = [document for document in documents if document.name in listed]
        if listed and not fitting:
            raise CorewalkError(
                f"these corrections are for {first_few(list(listed), 3)}, and no document has such a name; "
                "give that document"
            )
        return {document.name: _restored(listed[document.name], document) for document in fitting}


def _restored(stored: Sequence[StoredCorrection], document: Document) -> tuple[Correction, ...]:
    numbers = {span: mention for mention, span in enumerate(document.mentions)}

    def find(place: int, wanted: StoredMention) -> int:
        mention = numbers.get((wanted.first, wanted.last))
        if mention is None or document.mention_texts[mention] != wanted.text:
            raise CorewalkError(
                f"correction {place}: {document.name} has no mention {wanted.text!r} at tokens "
                f"{wanted.first} to {wanted.last}; use the text that the corrections were made on, with the "
                "same kind of mentions (all or literary)"
            )
        return mention

    return tuple(
        Correction(each.description, tuple(tuple(find(place, m) for m in group) for group in each.groups))
        for place, each in enumerate(stored, 1)
    )
