"""Reading and writing files, within the limits and with errors that name the cause."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from corewalk.core import limits
from corewalk.core.exceptions import CorewalkError
from corewalk.formats.encodings import decode
from corewalk.formats.source import Source


def check_size(size: int, name: str, limit: int | None = None) -> None:
    limit = limit or limits.FILE_BYTES
    if size > limit:
        raise CorewalkError(
            f"{name}: past the limit of {limit // 2**20} MB for one file; split it into several"
        )


def read_stream(stream: IO[bytes], name: str) -> bytes:
    """Read a whole stream, but refuse it as soon as it passes the size limit."""
    data = bytearray()
    while chunk := stream.read(2**20):
        data += chunk
        check_size(len(data), name)
    return bytes(data)


def read_bytes(path: str | Path) -> bytes:
    try:
        with open(path, "rb") as stream:
            check_size(os.fstat(stream.fileno()).st_size, str(path))
            return read_stream(stream, str(path))
    except FileNotFoundError:
        raise CorewalkError(f"{path}: no such file or folder; check the path") from None
    except (OSError, ValueError) as error:
        raise CorewalkError(f"{path}: cannot be read ({_cause(error)}); check the path") from error


def read_text(path: str | Path) -> str:
    """A file's text, decoded from Unicode or Windows-1252, with every line ending in a line feed."""
    return decode(read_bytes(path), Source(str(path)))


def write_atomically(path: str | Path, text: str) -> None:
    """Replace the file whole or not at all, in UTF-8. A link is followed and permissions are kept."""
    with _writing(path):
        data = text.encode()
        if os.path.exists(path) and not os.path.isfile(path):
            Path(path).write_bytes(data)  # A pipe or a device, which renaming would destroy.
            return
        target = Path(os.path.realpath(path))
        with _draft(target, data) as draft:
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            draft.replace(target)


def check_writable(path: str) -> None:
    """Raise now if `write_atomically` would fail, as far as that can be known without touching the file."""
    with _writing(path):
        target = Path(os.path.realpath(path))
        if target.is_dir() or path.endswith(("/", os.sep)):
            raise ValueError("it is a folder")
        if os.path.exists(path) and not os.path.isfile(path):
            if not os.access(path, os.W_OK):
                raise ValueError("permission denied")
        else:
            with _draft(target, b"\n"):
                pass


@contextmanager
def _writing(path: str | Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise CorewalkError(f"{path}: cannot be written ({_cause(error)}); choose another path") from error


@contextmanager
def _draft(target: Path, data: bytes) -> Iterator[Path]:
    draft = target.with_name(f".corewalk-{secrets.token_hex(6)}.tmp")
    try:
        with open(draft, "xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _cause(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
