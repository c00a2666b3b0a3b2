"""Documents to text, in each format that can be written."""

import os
import warnings
from collections.abc import Callable, Iterable, Sequence

from corewalk.core.exceptions import CorewalkError, CorewalkWarning, unknown_name
from corewalk.formats import brackets, conll, conllu_writing, json_lines, mention_table
from corewalk.formats.files import write_atomically
from corewalk.formats.losses import Losses
from corewalk.formats.reading import with_unique_names
from corewalk.formats.tables import csv_file
from corewalk.text.document import Document

_WRITERS: dict[str, Callable[[Sequence[Document], Losses], str]] = {
    "jsonl": json_lines.write,
    "conll": conll.write,
    "conllu": conllu_writing.write,
    "csv": mention_table.write,
    "brackets": brackets.write,
}
WRITE_FORMATS = tuple(_WRITERS)


def dump(
    documents: Document | Iterable[Document],
    path: str | os.PathLike[str] | None = None,
    *,
    format: str = "jsonl",
) -> str:
    """The documents as text, which also replaces the file at `path`, whole or not at all.

    What the format cannot hold gives a `CorewalkWarning`, or a refusal where a span would change.

    >>> from corewalk.formats import loads
    >>> print(dump(loads("[Ada]_a left. [She]_a ran.", name="ferry"), format="brackets"), end="")
    # document: ferry
    # tokenized
    [Ada]1 left .
    [She]1 ran .
    """
    text, losses = write(documents, format)
    for message in losses:
        warnings.warn(message, CorewalkWarning, stacklevel=2)
    if path is not None:
        write_atomically(os.fspath(path), csv_file(text) if format == "csv" else text)
    return text


def write(documents: Document | Iterable[Document], format: str) -> tuple[str, list[str]]:
    """The text, and a message for each kind of thing that it lacks."""
    if format not in _WRITERS:
        raise unknown_name("format", format, WRITE_FORMATS)
    listed = list(documents) if isinstance(documents, Iterable) else [documents]
    if not all(isinstance(document, Document) for document in listed):
        raise CorewalkError("only documents can be written; get them from corewalk.load")
    losses = Losses(format)
    return _WRITERS[format](with_unique_names(listed), losses), losses.messages()
