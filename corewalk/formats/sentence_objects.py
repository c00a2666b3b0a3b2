"""OntoNotes as Hugging Face lays it out: each sentence is an object, with a part number and spans."""

from itertools import groupby
from typing import Any

import msgspec

from corewalk.formats.source import Source


class _Sentence(msgspec.Struct):
    words: list[str]
    part_id: int = 0
    speaker: str | None = None
    coref_spans: list[tuple[int, int, int]] | None = None


def by_part(record: dict[str, Any], source: Source, line: int) -> list[dict[str, Any]]:
    """An ordinary record for each part of an OntoNotes record. Any other record is returned unchanged."""
    given = record.get("sentences")
    if not (isinstance(given, list) and given and isinstance(given[0], dict) and "words" in given[0]):
        return [record]
    try:
        sentences = msgspec.convert(given, list[_Sentence])
    except msgspec.ValidationError as error:
        raise source.refusal(line, f"'sentences' is not as in OntoNotes ({error}); fix it") from None
    records = []
    for part, run in groupby(sentences, key=lambda sentence: sentence.part_id):
        members, start = list(run), 0
        clusters: dict[int, list[list[int]]] = {}
        for sentence in members:
            for cluster, first, last in sentence.coref_spans or ():
                if not 0 <= first <= last < len(sentence.words):
                    raise source.refusal(
                        line,
                        f"the span {[cluster, first, last]} in 'coref_spans' does not lie within its "
                        "sentence; write [cluster, first, last], counting from 0 and including the end",
                    )
                clusters.setdefault(cluster, []).append([start + first, start + last])
            start += len(sentence.words)
        marked = any(sentence.coref_spans is not None for sentence in members)
        records.append(
            {"clusters": list(clusters.values()) if marked else None}
            | record
            | {
                "part_id": part,
                "sentences": [sentence.words for sentence in members],
                "speakers": [[sentence.speaker] * len(sentence.words) for sentence in members],
            }
        )
    return records
