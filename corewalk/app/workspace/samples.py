"""The sample documents, and the other files that travel with the package."""

import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from corewalk.formats import load
from corewalk.text.document import Document

_PACKAGE = Path(__file__).parents[2]
# A wheel carries app.py and sample_docs/ inside the package; a clone has them beside it.
BUNDLE = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent


@dataclass(frozen=True)
class Sample:
    document: Document
    shows: str


@cache
def samples() -> dict[str, Sample]:
    """The samples by name, in the order of the table in sample_docs/README.md."""
    folder = BUNDLE / "sample_docs"
    table = re.findall(r"^\| `(.+?)` \| (.+?) \|$", (folder / "README.md").read_text("utf-8"), re.MULTILINE)
    found = [Sample(replace(load(folder / file)[0], source=file), shows) for file, shows in table]
    return {sample.document.name: sample for sample in found}


def is_sample(document: Document) -> bool:
    """Whether this is one of the samples, unedited."""
    return document.name in samples() and samples()[document.name].document == document


def as_own(document: Document) -> Document:
    """Mark a loaded document to open with the default model. A sample stays as it is, and keeps `basic`."""
    return document if is_sample(document) else replace(document, is_own=True)
