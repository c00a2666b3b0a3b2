"""The list of formats. Detection, reading, writing, the commands and the Data page all go by it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from corewalk.formats import brackets, conll, conllu, conllu_writing, json_lines, mention_table, plain_text
from corewalk.formats.losses import Losses
from corewalk.formats.source import FileText, Source
from corewalk.text.document import Document

# The kinds of evidence for a format, strongest first: how the text opens, a header line near the top,
# rows with the format's columns, and the format's markup anywhere.
Clue = Literal["opening", "header", "rows", "markup"]


@dataclass(frozen=True)
class FileFormat:
    """Everything that the rest of corewalk knows about one format.

    Attributes:
        name: what `format=`, `--format` and `--to` call it.
        title: what the app calls it.
        endings: the endings of its files' names. A download gets the first, or .txt if there is none.
        clues: the tests that recognise its content, each under the kind of evidence that it finds.
        write: None if the format can only be read.
        loses: the fields of `Document` that `write` leaves out, from `losses.OPTIONAL_FIELDS`.
        for_spreadsheets: whether a saved file needs a byte order mark.
    """

    name: str
    title: str
    endings: tuple[str, ...]
    read: Callable[[str, Source], Iterator[Document]]
    clues: Mapping[Clue, Callable[[FileText], object]]
    write: Callable[[Sequence[Document], Losses], str] | None = None
    loses: tuple[str, ...] = ()
    for_spreadsheets: bool = False


def _near_the_top(pattern: str | re.Pattern[str]) -> Callable[[FileText], object]:
    return lambda file: re.search(pattern, file.head)


PLAIN_TEXT = FileFormat("text", "plain text", (".txt",), plain_text.read, clues={})
# If a file has equally strong clues to two formats, the earlier format here wins.
_ENTRIES = (
    FileFormat(
        name="jsonl",
        title="JSON",
        endings=(".jsonl", ".json", ".jsonlines"),
        read=json_lines.read,
        clues={"opening": json_lines.opens_with_object, "markup": json_lines.has_keys_or_array},
        write=json_lines.write,
    ),
    FileFormat(
        name="conll",
        title="CoNLL-2012",
        endings=(".conll", "conll"),  # The second matches OntoNotes' ".v4_gold_conll".
        read=conll.read,
        clues={"header": _near_the_top(conll.BEGIN), "rows": conll.has_rows},
        write=conll.write,
        loses=("attributes", "pair_features", "predicted_labels"),
    ),
    FileFormat(
        name="conllu",
        title="CoNLL-U",
        endings=(".conllu",),
        read=conllu.read,
        clues={"header": _near_the_top(conllu.STANDARD_COMMENT), "rows": _near_the_top(conllu.ROW_OR_ENTITY)},
        write=conllu_writing.write,
        loses=("attributes", "pair_features", "predicted_labels"),
    ),
    FileFormat(
        name="csv",
        title="mention table",
        endings=(".csv", ".tsv"),
        read=mention_table.read,
        clues={"header": mention_table.is_table},
        write=mention_table.write,
        loses=("speakers", "pair_features", "predicted_labels"),
        for_spreadsheets=True,
    ),
    FileFormat(
        name="brackets",
        title="brackets",
        endings=(),
        read=brackets.read,
        clues={"opening": brackets.opens_with_header, "markup": brackets.has_label},
        write=brackets.write,
        loses=("speakers", "attributes", "pair_features", "predicted_labels"),
    ),
    PLAIN_TEXT,
)
FORMATS = {format.name: format for format in _ENTRIES}
WRITE_FORMATS = tuple(format.name for format in _ENTRIES if format.write)


def title_of(document: Document) -> str:
    """The title of the format that the document was read from, or "" if it came from no file."""
    return FORMATS[document.format].title if document.format in FORMATS else ""
