"""Reading and writing documents: one module a format, and `detect` to tell them apart."""

from corewalk.formats.json_lines import document_from_json, document_to_json, json_line
from corewalk.formats.reading import (
    FORMAT_TITLES,
    READ_FORMATS,
    Reading,
    load,
    loads,
    read_upload,
    read_uploads,
    with_unique_names,
)
from corewalk.formats.writing import WRITE_FORMATS, dump

__all__ = [
    "FORMAT_TITLES",
    "READ_FORMATS",
    "WRITE_FORMATS",
    "Reading",
    "document_from_json",
    "document_to_json",
    "dump",
    "json_line",
    "load",
    "loads",
    "read_upload",
    "read_uploads",
    "with_unique_names",
]
