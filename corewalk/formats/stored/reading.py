"""Opening a stored file: strict JSON of a known kind and version, or one error that names the file."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import msgspec

from corewalk.core.exceptions import CorewalkError
from corewalk.formats.encodings import decode
from corewalk.formats.files import check_size
from corewalk.formats.source import Source

Record = TypeVar("Record", bound=msgspec.Struct)


def parse_json(content: str | bytes, source: str, *, limit: int | None = None) -> Any:
    origin = Source(source)
    check_size(len(content), source, limit)
    data = decode(content, origin).rstrip().encode()
    if not data:
        raise origin.refusal(None, "the file is empty; choose another")
    try:
        return msgspec.json.decode(data)
    except RecursionError:
        raise origin.refusal(None, "the JSON is nested too deeply; flatten it") from None
    except msgspec.DecodeError as error:
        cause = str(error).replace("Input data was truncated", "the JSON is cut off")
        place = re.search(r" \(byte (\d+)\)", cause)
        line = data.count(b"\n", 0, int(place[1]) if place else None) + 1
        raise origin.refusal(line, f"{cause.split(' (byte')[0]}; fix it, or get the whole file") from None


def require_version(data: Any, format: str, newest: int) -> int:
    """The file's version. Refuses a file of another kind, or from a later release."""
    kind = format.removeprefix("corewalk-")
    if not isinstance(data, Mapping) or data.get("format") != format:
        raise CorewalkError(f'this is not a corewalk {kind} file: it lacks "format": "{format}"')
    version = data.get("version")
    if not isinstance(version, int) or version < 1:
        raise CorewalkError(f"the {kind} file has no valid version; save it again")
    if version > newest:
        raise CorewalkError(
            f"this {kind} file has version {version}, and this corewalk reads up to version {newest}; "
            "upgrade corewalk"
        )
    return version


@contextmanager
def reading(source: str, kind: str) -> Iterator[None]:
    """Turn any exception that a damaged file causes into a `CorewalkError` that names the file."""
    try:
        yield
    except CorewalkError as error:
        raise CorewalkError(f"{source}: {error}") from error
    except (
        msgspec.ValidationError,
        LookupError,
        TypeError,
        ValueError,
        OverflowError,
        RecursionError,
    ) as error:
        raise CorewalkError(f"{source}: the {kind} file is damaged ({error}); save it again") from error


def check(holds: object, what: str) -> None:
    """A check across fields, which a schema cannot make. Call it within `reading`."""
    if not holds:
        raise ValueError(what)


def as_far_as_it_fits(data: Any, schema: type[Record]) -> Record:
    """Read a record leniently: a missing or invalid field takes its default. Use it only for selections."""
    values = {}
    for field in msgspec.structs.fields(schema) if isinstance(data, Mapping) else ():
        try:
            values[field.name] = msgspec.convert(data[field.name], field.type)
        except (KeyError, msgspec.ValidationError):
            continue
    return schema(**values)
