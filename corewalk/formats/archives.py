"""The files of a folder or a zip, in a fixed order. Hidden files, READMEs and licences are skipped."""

import io
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial

from corewalk.core import limits
from corewalk.core.exceptions import CorewalkError
from corewalk.formats.files import check_size, read_stream
from corewalk.formats.source import Source, UnknownFormat

ZIP_MEMBERS = 50_000

# "LICENSE-MIT" is a licence, but "license_plate.txt" may be a story.
_NOT_A_DOCUMENT = re.compile(
    r"(?i:read_?me|licen[cs]e|copying)(?:$|\.)|(?:README|LICEN[CS]E)[-_]|~\$|Thumbs\.db$|desktop\.ini$"
)
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, OverflowError, OSError, EOFError, ValueError, RuntimeError)


def is_skipped(relative_path: str) -> bool:
    *folders, name = relative_path.replace("\\", "/").split("/")
    return any(map(_is_hidden, [*folders, name])) or _NOT_A_DOCUMENT.match(name) is not None


def _is_hidden(name: str) -> bool:
    return (name.startswith(".") and name not in (".", "..")) or name in ("__MACOSX", "__pycache__")


def files_in_folder(folder: str) -> list[str]:
    """Links are followed, but no folder is entered twice."""

    def refuse(error: OSError) -> None:
        raise CorewalkError(f"{error.filename}: cannot be read ({error.strerror}); check its permissions")

    found, entered = [], {os.path.realpath(folder)}
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        unseen = []
        for name in sorted(folders):
            real = os.path.realpath(os.path.join(parent, name))
            if not _is_hidden(name) and real not in entered:
                entered.add(real)
                unseen.append(name)
        folders[:] = unseen
        found += [os.path.join(parent, name) for name in names if not is_skipped(name)]
    # Opening a pipe would block forever.
    return sorted(filter(os.path.isfile, found), key=lambda path: path.split(os.sep))


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def files_in_zip(data: bytes, source: Source) -> Iterator[tuple[str, Callable[[], bytes]]]:
    """Each file's name and a function that unpacks the file into memory. Nothing is written to disk."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except _ZIP_ERRORS as error:
        raise source.refusal(None, f"the zip is damaged or cut off ({error}); make it again") from None
    members = archive.infolist()
    if "META-INF/container.xml" in archive.namelist():
        raise source.refusal(None, "this is an EPUB e-book; convert it to plain text", UnknownFormat)
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        raise source.refusal(None, "this is an Office file; save it as CSV or as plain text", UnknownFormat)
    if len(members) > ZIP_MEMBERS:
        raise source.refusal(None, f"past the limit of {ZIP_MEMBERS:,} files in one zip; split it")
    if sum(member.file_size for member in members) > limits.UNPACKED_ZIP_BYTES:
        megabytes = limits.UNPACKED_ZIP_BYTES // 2**20
        raise source.refusal(None, f"unpacks past the limit of {megabytes} MB for one zip; split it")
    for member in sorted(members, key=lambda member: member.filename.split("/")):
        if not member.filename.endswith("/") and not is_skipped(member.filename):
            yield member.filename, partial(_unpack, archive, member, f"{source.name}/{member.filename}")


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> bytes:
    check_size(member.file_size, name)
    if member.flag_bits & 1:
        raise CorewalkError(f"{name}: has a password; unpack it first")
    # With any other method, `zipfile` may unpack far more at once than the header claims.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise CorewalkError(
            f"{name}: is packed by an unusual method; unpack it first, or zip it with Deflate"
        )
    try:
        with archive.open(member) as stream:
            return read_stream(stream, name)
    except _ZIP_ERRORS as error:
        raise CorewalkError(f"{name}: the zip is damaged ({error}); make it again") from None
