"""The corrections file, which the app saves and the command line takes.

It gives a mention by its span and its words, so that it still fits when other mentions come or go.
"""

from collections.abc import Mapping, Sequence
from itertools import chain

import msgspec
from msgspec.structs import replace

from corewalk.core.exceptions import CorewalkError
from corewalk.display.words import first_few
from corewalk.formats.plain_text import span_finder
from corewalk.formats.stored.reading import parse_json, reading, require_version
from corewalk.formats.stored.schemas import Correction, StoredCorrection, StoredCorrections, StoredMention
from corewalk.models.corrections import check_mentions, in_place
from corewalk.text.document import Document
from corewalk.text.editing import add_mention

FORMAT = "corewalk-corrections"
# Version 1 has no `kind` or `mentions`, and reads as corrections that give only their groups.
VERSION = 2
_QUOTED_TOKENS = 6

Corrected = tuple[Document, tuple[Correction, ...]]


def corrections_text(corrected: Mapping[Document, Sequence[Correction]]) -> str:
    listed = {document.name: [_stored(each, document) for each in own] for document, own in corrected.items()}
    content = msgspec.json.encode(StoredCorrections(FORMAT, VERSION, listed))
    return msgspec.json.format(content, indent=1).decode() + "\n"


def _stored(correction: Correction, document: Document) -> StoredCorrection:
    def spans(mentions: Sequence[int]) -> list[StoredMention]:
        return [StoredMention(*document.mentions[each], document.mention_texts[each]) for each in mentions]

    groups = list(map(spans, correction.groups))
    stored = StoredCorrection(correction.description, groups, correction.kind, spans(correction.mentions))
    if (first := correction.quotation) is not None:
        words = document.tokens[first : first + _QUOTED_TOKENS]
        stored.quotation = StoredMention(first, first + len(words) - 1, " ".join(words))
    return stored


def parse_corrections(
    content: str | bytes, source: str, documents: Sequence[Document]
) -> dict[str, Corrected]:
    """By name, each document with any mentions that its corrections add, and those corrections.

    With one document and one list, the names need not match.
    """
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
        if data["version"] == 1:
            listed = {each.name: _on_tokens_as_read(listed[each.name], each) for each in fitting}
        return {document.name: _restored(listed[document.name], document) for document in fitting}


def _on_tokens_as_read(stored: list[StoredCorrection], document: Document) -> list[StoredCorrection]:
    """Version 1 counts the tokens that reading passes over, such as the underscores of emphasis."""
    if document.original_offsets is None:
        return stored
    find = span_finder(document)

    def moved(mention: StoredMention) -> StoredMention:
        span = find((mention.first, mention.last), mention.text)
        return StoredMention(*span, " ".join(document.tokens[span[0] : span[1] + 1])) if span else mention

    return [replace(each, groups=[list(map(moved, group)) for group in each.groups]) for each in stored]


def _restored(stored: Sequence[StoredCorrection], document: Document) -> Corrected:
    known = set(document.mentions)
    for place, each in enumerate(stored, 1):
        for wanted in chain(*each.groups, each.mentions, filter(None, [each.quotation])):
            span, words = (wanted.first, wanted.last), document.tokens[wanted.first : wanted.last + 1]
            if " ".join(words) != wanted.text:
                raise CorewalkError(
                    f"correction {place}: {document.name} does not have the words {wanted.text!r} at tokens "
                    f"{wanted.first} to {wanted.last}; use the text that the corrections were made on"
                )
            if span not in known and wanted is not each.quotation:
                document = add_mention(document, span)
                known.add(span)
    number = {span: mention for mention, span in enumerate(document.mentions)}

    def numbers(mentions: Sequence[StoredMention]) -> tuple[int, ...]:
        return tuple(number[each.first, each.last] for each in mentions)

    restored = in_place(
        Correction(
            each.description,
            tuple(map(numbers, each.groups)),
            each.kind,
            numbers(each.mentions),
            quotation=each.quotation.first if each.quotation else None,
        )
        for each in stored
    )
    check_mentions(restored, document)
    return document, restored
