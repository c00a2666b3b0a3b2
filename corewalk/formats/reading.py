"""Documents from files, folders, zips, uploads and strings."""

import os
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count, repeat
from pathlib import Path, PurePath
from typing import Any, TypeVar

from corewalk.core import limits
from corewalk.core.exceptions import CorewalkError, CorewalkWarning, unknown_name
from corewalk.core.progress import Listener, Progress, only_rising
from corewalk.english.finder.spans import MENTION_STYLES
from corewalk.english.language import is_foreign
from corewalk.formats import archives
from corewalk.formats.detect import detect, foreign_format
from corewalk.formats.encodings import decode
from corewalk.formats.files import check_size, read_bytes, read_stream
from corewalk.formats.registry import FORMATS, PLAIN_TEXT, FileFormat
from corewalk.formats.source import Finder, RoomCheck, Source, UnknownFormat
from corewalk.text.document import Document, size_of

_FENCE = re.compile(r"(\s*+)```\w*+[ \t]*+(?=\n)")

PathLike = str | os.PathLike[str]
Item = TypeVar("Item")


@dataclass
class Reading:
    """The documents that were read, all warnings, and an error message for each file that was refused."""

    documents: list[Document] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def load(
    paths: PathLike | Iterable[PathLike],
    *,
    format: str | None = None,
    mentions: str = "auto",
    finder: Finder | None = None,
    progress: Listener | None = None,
    encoding: str | None = None,
) -> list[Document]:
    """Read documents from files, folders and zips. `corewalk.load` lists the options."""
    reader = _Reader(_format_named(format), mentions, finder, encoding)
    listed = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str | bytes) else [paths]
    for path, part in _shared_out(listed, _whole(progress)):
        if not isinstance(path, str | os.PathLike):
            raise CorewalkError(f"a path is needed, not {type(path).__name__}; corewalk.loads reads text")
        reader.add_path(os.fspath(path), part)
    return reader.documents_or_refusal(", ".join(map(str, listed)) or "no path")


def loads(
    text: str | bytes,
    *,
    format: str | None = None,
    name: str = "text",
    mentions: str = "auto",
    finder: Finder | None = None,
    progress: Listener | None = None,
    encoding: str | None = None,
) -> list[Document]:
    """Read documents from a string, or from the bytes of a file. `corewalk.loads` lists the options."""
    if not isinstance(text, str | bytes):
        raise CorewalkError(f"text is needed, not {type(text).__name__}; corewalk.load reads paths")
    reader = _Reader(_format_named(format), mentions, finder, encoding)
    reader.add_file(name, lambda: text, _whole(progress))
    return reader.documents_or_refusal(name)


def read_upload(name: str, data: bytes | str, format: str | None = None, **options: Any) -> Reading:
    """`read_uploads` for a single file."""
    return read_uploads([(name, data)], format, **options)


def read_uploads(
    files: Iterable[tuple[str, bytes | str]],
    format: str | None = None,
    *,
    mentions: str = "auto",
    finder: Finder | None = None,
    progress: Listener | None = None,
    room: RoomCheck | None = None,
) -> Reading:
    """Read uploaded files. A bad file is listed among the failures, and does not stop the others.

    A name with a "/" came in a folder, so it is skipped if `load` would skip it there. `room` is given the
    total size so far, and refuses a file that would exceed the visitor's limit.
    """
    reader = _Reader(_format_named(format), mentions, finder, keep_going=True, room=room)
    for (name, data), part in _shared_out(files, _whole(progress)):
        in_folder = "/" in name
        if not (in_folder and archives.is_skipped(name)):
            reader.add_file(name, lambda data=data: data, part, in_folder=in_folder)  # type: ignore[misc]
    reading = reader.reading
    if not reading.documents and not reading.failures:
        reading.failures.append("no documents were found; choose files of a known format")
    reading.documents = with_unique_names(reading.documents)
    return reading


def with_unique_names(documents: Iterable[Document]) -> list[Document]:
    """The documents, with each repeated name changed to "name (2)", "name (3)" and so on."""
    listed = list(documents)
    taken = {document.name for document in listed}
    unused_names: dict[str, Iterator[str]] = {}
    for place, document in enumerate(listed):
        if document.name in unused_names:
            name = next(name for name in unused_names[document.name] if name not in taken)
            listed[place] = replace(document, name=name)
        else:
            unused_names[document.name] = map("{} ({})".format, repeat(document.name), count(2))
    return listed


def _format_named(name: str | None) -> FileFormat | None:
    """A file ending, such as "tsv", also names its format."""
    if name is None:
        return None
    for format in FORMATS.values():
        if str(name).lower() == format.name or f".{name}".lower() in format.endings:
            return format
    raise unknown_name("format", name, FORMATS)


def _whole(listener: Listener | None) -> Progress:
    return Progress(None if listener is None else only_rising(listener))


def _shared_out(items: Iterable[Item], progress: Progress) -> Iterator[tuple[Item, Progress]]:
    """Each item with an equal part of the progress bar. A part is complete when the loop moves on."""
    listed = list(items)
    for place, item in enumerate(listed):
        part = progress.part(place, place + 1, len(listed))
        yield item, part
        part.report(1)


@dataclass
class _Reader:
    """Collects the documents of one load. With `keep_going`, a bad file is recorded instead of raising."""

    format: FileFormat | None
    mention_style: str
    finder: Finder | None
    encoding: str | None = None
    keep_going: bool = False
    room: RoomCheck | None = None
    reading: Reading = field(default_factory=Reading)
    _words_read: int = 0
    _mentions_read: int = 0

    def __post_init__(self) -> None:
        if self.mention_style not in (styles := (*MENTION_STYLES, "auto")):
            raise unknown_name("kind of mentions", str(self.mention_style), styles)

    def add_path(self, path: str, progress: Progress) -> None:
        if path == "-":
            self.add_file("stdin", _read_standard_input, progress)
        elif os.path.isdir(path):
            files = archives.files_in_folder(path)
            if not files:
                self.reading.warnings.append(f"{path}: the folder holds no documents (skipped)")
            for file, part in _shared_out(files, progress):
                self.add_file(file, lambda file=file: _read_in_folder(file), part, in_folder=True)  # type: ignore[misc]
        else:
            self.add_file(path, lambda: read_bytes(path), progress)

    def add_file(
        self,
        name: str,
        fetch: Callable[[], bytes | str],
        progress: Progress,
        in_folder: bool = False,
        in_zip: bool = False,
    ) -> None:
        source = Source(
            name.encode(errors="replace").decode(),
            named_encoding=self.encoding,
            mention_style=self.mention_style,
            finder=self.finder,
            room=self.room and partial(self._check_room, name),
            progress=progress,
        )
        try:
            data = fetch()
            check_size(len(data), source.name)
            if isinstance(data, bytes) and archives.is_zip(data):
                if in_zip:
                    raise source.refusal(None, "this is a zip inside a zip; unpack it first", UnknownFormat)
                members = list(archives.files_in_zip(data, source))
                if not members:
                    self.reading.warnings.append(source.message(None, "the zip holds no documents (skipped)"))
                for (member, unpack), part in _shared_out(members, progress):
                    self.add_file(f"{source.name}/{member}", unpack, part, in_folder=True, in_zip=True)
            else:
                self._add_text(decode(data, source), source, in_folder)
        except CorewalkError as error:
            if in_folder and isinstance(error, UnknownFormat):
                self.reading.warnings.append(f"{error} (skipped)")
            elif self.keep_going:
                self.reading.failures.append(str(error))
            else:
                raise
        progress.report(1)

    def _check_room(self, name: str, words: int, mentions: int) -> None:
        assert self.room is not None
        try:
            self.room(self._words_read + words, self._mentions_read + mentions)
        except CorewalkError as error:
            raise CorewalkError(f"{name}: {error}") from error

    def _add_text(self, given: str, source: Source, in_folder: bool) -> None:
        path = PurePath(source.name)
        # Files that were joined have a byte order mark at each seam.
        text = _without_fence(given.replace("\n\ufeff", "\n"))
        if not text or text.isspace():
            raise source.refusal(None, "the file is empty; choose one with text in it", UnknownFormat)
        if not self.format and (advice := foreign_format(text)):
            raise source.refusal(1, f"corewalk does not read {advice}", UnknownFormat)
        ending = path.suffix.lower()
        format = self.format or detect(text, ending)
        if in_folder and not self.format and format is PLAIN_TEXT and ending not in format.endings:
            raise source.refusal(
                None, "the format is not known; if it is plain text, end its name in .txt", UnknownFormat
            )
        # Offsets count in plain text as it was given, and its reader passes over fences and marks itself.
        documents = list(format.read(given if format is PLAIN_TEXT else text, source))
        if not documents:
            raise source.refusal(None, f"no {format.name} document was found; add one", UnknownFormat)
        if source.room is not None:
            words, mentions = size_of(documents)
            source.room(words, mentions)
            self._words_read += words
            self._mentions_read += mentions
        # `plain_text` has already warned about proposed mentions, and pair features work in any language.
        if any(not (each.proposed or each.pair_features) and is_foreign(each.tokens) for each in documents):
            source.warn(None, "the text does not look like English, which the built-in features are made for")
        self.reading.warnings += source.warnings
        for number, document in enumerate(documents, 1):
            # Several documents are numbered without the file's name, so that a key and a response pair up.
            unnamed = path.stem or "text" if len(documents) == 1 else f"document {number}"
            self.reading.warnings += document.warnings
            self.reading.documents.append(
                replace(
                    document,
                    name=document.name or unnamed,
                    source=source.name,
                    format=format.name,
                    warnings=(*source.warnings, *document.warnings),
                )
            )

    def documents_or_refusal(self, where: str) -> list[Document]:
        if not self.reading.documents:
            skipped = f" ({self.reading.warnings[0]})" if self.reading.warnings else ""
            raise CorewalkError(f"{where}: no documents were found; give files of a known format{skipped}")
        for message in self.reading.warnings:
            warnings.warn(message, CorewalkWarning, stacklevel=4)
        return with_unique_names(self.reading.documents)


def _without_fence(text: str) -> str:
    """Text copied from Markdown may come with its ``` lines. Blank them, to keep the line numbers."""
    opening = _FENCE.match(text)
    if opening and (body := text[opening.end() :].rstrip()).endswith("\n```"):
        return opening[1] + body.removesuffix("```")
    return text


def _read_standard_input() -> bytes:
    if sys.stdin is None:
        raise CorewalkError("stdin: standard input is closed; name a file")
    return read_stream(sys.stdin.buffer, "stdin")


def _read_in_folder(path: str) -> bytes:
    """A huge binary file, such as a film, is skipped as not being text. Its size must not stop the load."""
    # `read_bytes` reports a file that cannot be opened.
    with suppress(OSError), Path(path).open("rb") as stream:
        if os.path.getsize(path) > limits.FILE_BYTES and not archives.is_zip(head := stream.read(4096)):
            decode(head, Source(path))
    return read_bytes(path)
