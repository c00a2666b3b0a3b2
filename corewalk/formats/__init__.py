"""Reading and writing documents. Each format has a module, and an entry in `registry`."""

from corewalk.formats.json_lines import document_to_json
from corewalk.formats.reading import load, loads, read_upload
from corewalk.formats.registry import WRITE_FORMATS
from corewalk.formats.writing import dump

__all__ = ["WRITE_FORMATS", "document_to_json", "dump", "load", "loads", "read_upload"]
