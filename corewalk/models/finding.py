"""Reading documents with a model's mention finder. `formats` does the reading, but knows no models."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from corewalk import formats
from corewalk.core.progress import Listener, Progress
from corewalk.formats import plain_text
from corewalk.formats.draft import Draft
from corewalk.formats.reading import PathLike
from corewalk.formats.source import Finder, Source
from corewalk.models import default
from corewalk.models.model import Model
from corewalk.models.storage import load_model
from corewalk.text.document import Document

FinderChoice = Finder | Literal["default"] | None


def load(
    paths: PathLike | Iterable[PathLike],
    *,
    format: str | None = None,
    mentions: str = "auto",
    finder: FinderChoice = "default",
    progress: Listener | None = None,
    encoding: str | None = None,
) -> list[Document]:
    """Read documents from files, folders (with their subfolders) and zips.

    If documents share a name, the later ones get " (2)", " (3)" and so on. A file that cannot be read raises
    `CorewalkError`. A file that can be read but looks wrong gives a `CorewalkWarning`.

    Args:
        paths: one path or several. "-" is standard input.
        format: a format's name, such as "conll". By default each file's format is detected from its content.
        mentions: what to find in a text that marks no mentions: "all" for every referring phrase, as in GUM,
            or "literary" for people, places, organisations and vehicles, as in LitBank. "auto" is "literary"
            for a document of 5,000 words or more, and "all" for a shorter one.
        finder: what finds those mentions. By default it is the `finder` of the model that `load_model()`
            gives. For another model, pass that model's `finder`. None is the small built-in finder.
        progress: a callback that gets the fraction done, rising to 1.
        encoding: the files' encoding, such as "cp1250". Unicode and Windows-1252 need not be named.
    """
    return formats.load(
        paths, format=format, mentions=mentions, finder=_chosen(finder), progress=progress, encoding=encoding
    )


def loads(
    text: str | bytes,
    *,
    format: str | None = None,
    name: str = "text",
    mentions: str = "auto",
    finder: FinderChoice = "default",
    progress: Listener | None = None,
    encoding: str | None = None,
) -> list[Document]:
    """Read documents from a string, or from the bytes of a file.

    `name` is used in messages, and names a lone document that has no name. For the other options, see `load`.

    >>> loads("[Ada Quill]1 sold [[her]1 boat]2.")[0].mention_texts
    ('Ada Quill', 'her boat', 'her')
    """
    finder = _chosen(finder)
    return formats.loads(
        text, format=format, name=name, mentions=mentions, finder=finder, progress=progress, encoding=encoding
    )


def _chosen(finder: FinderChoice) -> Finder | None:
    if finder != "default":
        return finder
    return load_model(default.ACCURATE).finder if default.usable() == default.ACCURATE else None


def finder_id(model: Model) -> str:
    """What `Document.found_by` is for the mentions that this model finds."""
    return model.features.encoder.digest if model.features.encoder else ""


def needs_finding(document: Document, model: Model) -> bool:
    """Whether the document's mentions are unedited proposals of a finder that is not this model's."""
    return bool(document.mention_style) and document.found_by != finder_id(model)


def found_again(document: Document, model: Model, progress: Listener | None = None) -> Document:
    """The document with the mentions that it would have had if it had been read with this model's finder."""
    if not needs_finding(document, model):
        return document
    source = Source(
        document.name, mention_style=document.mention_style, finder=model.finder, progress=Progress(progress)
    )
    if document.original_text is None:
        again = plain_text.from_sentences(list(document.sentences), Draft(source, None))
    else:
        again = plain_text.from_text(document.original_text, Draft(source, None))
    # A saved workspace may come from a release that split the text into other tokens.
    mentions = again.mentions if again.tokens == document.tokens else document.mentions
    return replace(document, mentions=mentions, found_by=finder_id(model))
