"""JSON and JSON lines: finding the records of a file, and the object that a document is written as."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import msgspec

from corewalk.core import limits
from corewalk.core.exceptions import CorewalkError
from corewalk.formats import brackets, pair_features
from corewalk.formats.conll import header_for
from corewalk.formats.draft import Draft
from corewalk.formats.json_records import TEXT_KEYS, read_record
from corewalk.formats.losses import Losses
from corewalk.formats.sentence_objects import by_part
from corewalk.formats.source import FileText, Source, UnknownFormat, line_at
from corewalk.text.document import Document, Span, group_by_label

_OBJECT = re.compile(r"""\s*+(?:\[\s*+)?\{\s*+(?:["'}]|\w++\s*+:|\Z)""")
_ARRAY = re.compile(
    r'\s*+(?:\[\s*+\]\s*+\Z|(?>(?:\[\s*+){2,})(?:["\]{]|\d++\s*+[],]|\Z)|\[\s*+"[^"\n]*+"\s*+,)'
)
_KNOWN_KEY = re.compile(r'"(?:sentences|clusters|mentions|mention_clusters|pair_features)"\s*+:\s*+[\[{]')
_BETWEEN_RECORDS = re.compile(r"(?>(?:[\s,]++|(?://|#).*+)*)")
_SPANS = re.compile(r'"(?:mentions|(?:mention_|span_|gold_|predicted_)?clusters)"\s*+:[][\d\s,.]++')
_WRAPPERS = ("documents", "data", "docs")
_DOCUMENT_KEYS = {*TEXT_KEYS, "clusters", "mentions", "mention_clusters", "span_clusters", "doc_key"}
# Legal inside a JSON string, but a line end to `str.splitlines` and to some editors.
_LINE_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def opens_with_object(file: FileText) -> bool:
    return bool(_OBJECT.match(file.head)) and ('":' in file.head or not brackets.has_label(file))


def has_keys_or_array(file: FileText) -> bool:
    return bool(_KNOWN_KEY.search(file.head) or (_ARRAY.match(file.head) and not brackets.has_label(file)))


def read(text: str, source: Source) -> Iterator[Document]:
    _refuse_endless_spans(text, source)
    whole, lines = source.progress, text.count("\n") + (not text.endswith("\n"))
    for place, (line, record) in enumerate(_records(text, source)):
        source.progress = whole.part(line - 1, line, lines)
        if not isinstance(record, dict):
            message = 'a document is a JSON object, as {"sentences": ..., "clusters": ...}; write one'
            raise source.refusal(line, message, CorewalkError if place else UnknownFormat)
        if place == 0 and "format" in record and "version" in record and not _DOCUMENT_KEYS & record.keys():
            raise source.refusal(
                line, "this is a model or a workspace; open it on the Train or Data page", UnknownFormat
            )
        inner = next((record[key] for key in _WRAPPERS if isinstance(record.get(key), list)), None)
        if inner and all(isinstance(item, dict) and _DOCUMENT_KEYS & item.keys() for item in inner):
            records = inner
        elif place == 0 and not _DOCUMENT_KEYS & {key.strip().lower() for key in record}:
            raise source.refusal(
                line, "JSON with no 'sentences', 'text' or 'pair_features'; add one of them", UnknownFormat
            )
        else:
            records = [record]
        for each in records:
            yield from (read_record(part, source, line) for part in by_part(each, source, line))


def _refuse_endless_spans(text: str, source: Source) -> None:
    """Count the spans roughly before parsing them, since parsing takes twenty times their memory."""
    for spans in _SPANS.finditer(text):
        # A singleton takes two brackets, and a span may be repeated.
        if text.count("[", *spans.span()) > 4 * limits.MENTIONS:
            line = line_at(text, spans.start())
            raise Draft(source, line).too_many_mentions(line)


def _records(text: str, source: Source) -> Iterator[tuple[int, Any]]:
    """Each value with its first line, whether the values follow one another or are in one array."""
    decoder = json.JSONDecoder()
    place, line, counted, in_array = 0, 1, 0, False
    while (place := _BETWEEN_RECORDS.match(text, place).end()) < len(text):  # type: ignore[union-attr]
        if text[place] == ("]" if in_array else "["):
            place, in_array = place + 1, not in_array
            continue
        line, counted = line + text.count("\n", counted, place), place
        try:
            record, place = decoder.raw_decode(text, place)
            # `json` accepts a lone surrogate (half of a character), which could never be written out.
            msgspec.json.encode(record)
        except UnicodeEncodeError as error:
            half = f"\\u{ord(error.object[error.start]):x}"
            raise source.refusal(line, f"{half} is half of a character; fix or remove it") from None
        except RecursionError:
            raise source.refusal(line, "the JSON is nested too deeply; flatten it") from None
        except ValueError as error:
            raise _refusal(error, text, source, line) from None
        yield line, record
    if in_array:
        raise _refusal(json.JSONDecodeError("Expecting ]", text, len(text)), text, source)


def _refusal(error: ValueError, text: str, source: Source, line: int = 1) -> CorewalkError:
    """A plain message for an error from `json`. `line` is used if the error has no position."""
    if not isinstance(error, json.JSONDecodeError):
        return source.refusal(line, "a number has too many digits; shorten it")
    at_next_record = error.colno == 1 and text.startswith("{", error.pos) and "Extra" not in error.msg
    in_record = text.rfind("{", 0, error.pos) > text.rfind("}\n", 0, error.pos)
    never_closes = "Unterminated" in error.msg or not re.search("[]}]", text[error.pos :])
    if at_next_record or not text[error.pos :].strip() or (never_closes and in_record):
        last_line = line_at(text, len(text[: error.pos].rstrip()))
        return source.refusal(last_line, "the JSON is cut off; close its brackets or get the whole file")
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    if text.startswith(("]", "}"), error.pos) and text[: error.pos].rstrip().endswith(","):
        cause = "a comma before a closing bracket"
    return source.refusal(
        error.lineno, f"not valid JSON at column {error.colno} ({cause}); fix it or get the whole file"
    )


def document_to_json(document: Document) -> dict[str, Any]:
    """The object that `convert --to jsonl` prints. It reads back as the same document."""
    record: dict[str, Any] = {
        "doc_key": document.name,
        "sentences": [list(sentence) for sentence in document.sentences],
        "mentions": [list(span) for span in document.mentions],
    }
    if document.has_gold:
        record["clusters"] = _as_lists(document.spans_of(document.gold_groups))
        record["cluster_texts"] = [
            [document.mention_texts[mention] for mention in members] for members in document.gold_groups
        ]
    if document.predicted_labels is not None:
        record["predicted_clusters"] = _as_lists(document.spans_of(group_by_label(document.predicted_labels)))
    if document.speakers is not None:
        speakers = iter(document.speakers)
        record["speakers"] = [list(islice(speakers, len(sentence))) for sentence in document.sentences]
    if document.attributes:
        record["attributes"] = {name: list(cells) for name, cells in document.attributes.items()}
    if document.pair_features is not None:
        record["pair_features"] = {
            name: pair_features.to_json(matrix) for name, matrix in document.pair_features.items()
        }
    if document.conll_header not in ("", header_for(document.name)):
        record["conll_header"] = document.conll_header
    if document.proposed:
        record["proposed"] = True
    return record


def json_line(record: dict[str, Any]) -> str:
    line = json.dumps(record, ensure_ascii=False, allow_nan=False)
    for code, escape in _LINE_SEPARATORS.items():
        line = line.replace(chr(code), escape)
    return line + "\n"


def write(documents: Sequence[Document], losses: Losses) -> str:
    return "".join(json_line(document_to_json(document)) for document in documents)


def _as_lists(clusters: list[list[Span]]) -> list[list[list[int]]]:
    return [[list(span) for span in cluster] for cluster in clusters]
