"""Documents to text, in each format that can be written."""

import os
import warnings
from collections.abc import Iterable

from corewalk.core.exceptions import CorewalkError, CorewalkWarning, unknown_name
from corewalk.formats.files import write_atomically
from corewalk.formats.losses import OPTIONAL_FIELDS, Losses
from corewalk.formats.reading import with_unique_names
from corewalk.formats.registry import FORMATS, WRITE_FORMATS
from corewalk.formats.tables import csv_file
from corewalk.text.document import Document


def dump(
    documents: Document | Iterable[Document],
    path: str | os.PathLike[str] | None = None,
    *,
    format: str = "jsonl",
) -> str:
    """Return one or several documents as text, and also save the text if `path` is given.

    `format` is a format's name, such as "conll". Anything that it leaves out gives a `CorewalkWarning`,
    and mentions that it cannot hold raise `CorewalkError`. If writing fails, the old file is left as it was.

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
        write_atomically(os.fspath(path), file_content(text, format))
    return text


def write(documents: Document | Iterable[Document], format: str) -> tuple[str, list[str]]:
    """The text, and a message for each kind of thing that the format left out."""
    writer = FORMATS[format].write if format in FORMATS else None
    if writer is None:
        raise unknown_name("format", format, WRITE_FORMATS)
    listed = list(documents) if isinstance(documents, Iterable) else [documents]
    if not all(isinstance(document, Document) for document in listed):
        raise CorewalkError("only documents can be written; get them from corewalk.load")
    listed, losses = with_unique_names(listed), Losses(format)
    for document in listed:
        for field in FORMATS[format].loses:
            if getattr(document, field):
                losses.note(document, OPTIONAL_FIELDS[field])
    return writer(listed, losses), losses.messages()


def file_content(text: str, format: str) -> str:
    """What to save in a file: the text, after a byte order mark if the format is for spreadsheets."""
    return csv_file(text) if format in FORMATS and FORMATS[format].for_spreadsheets else text
