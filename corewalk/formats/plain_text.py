"""Plain text: it is split into sentences and tokens, and its mentions are proposed."""

from collections.abc import Iterator

from corewalk.formats.draft import Draft
from corewalk.formats.source import Source
from corewalk.text.document import Document


def read(text: str, source: Source) -> Iterator[Document]:
    raise source.refusal(None, "plain text is not read yet; mark its mentions with brackets")


def with_proposals(draft: Draft) -> Document:
    return draft.finish()
