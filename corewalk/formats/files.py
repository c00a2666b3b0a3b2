"""Bytes to text, text to JSON and text to disk, within the limits and with errors that name the line."""

import json
import os
import re
import secrets
import stat
from pathlib import Path
from typing import IO, Any

import numpy as np

from corewalk.core import limits
from corewalk.core.exceptions import CorewalkError
from corewalk.formats.encodings import decode
from corewalk.formats.source import Source

JSON_DEPTH = 100
_BLOCK = 2**16

# The closing quote is optional so that a string that never ends is scanned once, not once a quote.
_JSON_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_JSON_STRINGS = re.compile(_JSON_STRING)
_STRING_OR_CONSTANT = re.compile(_JSON_STRING + "|(NaN|Infinity)")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|(\\u[dD][89a-fA-F])|\\.")
_ALL_BUT_NESTING = bytes(set(range(256)) - set(b"[]{}\n"))


def check_size(size: int, name: str, limit: int | None = None) -> None:
    limit = limit or limits.FILE_BYTES
    if size > limit:
        raise CorewalkError(
            f"{name}: past the limit of {limit // 2**20} MB for one file; split it into several"
        )


def read_stream(stream: IO[bytes], name: str) -> bytes:
    """All of a stream, of which no more than the limit is ever held."""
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
    """A file's text in whatever common encoding, with every line ending in a line feed."""
    return decode(read_bytes(path), Source(str(path)))


def write_atomically(path: str | Path, text: str) -> None:
    """Replace the file whole or not at all, in UTF-8. A link is followed and permissions are kept."""
    try:
        data = text.encode()
        if os.path.exists(path) and not os.path.isfile(path):
            Path(path).write_bytes(data)  # A pipe or a device, which renaming would destroy.
            return
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".corewalk-{secrets.token_hex(6)}.tmp")
        try:
            with open(draft, "xb") as stream:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except (OSError, ValueError) as error:
        raise CorewalkError(f"{path}: cannot be written ({_cause(error)}); choose another path") from error


def parse_json(text: str | bytes, source: str, *, limit: int | None = None) -> Any:
    """One strict JSON value: no NaN or Infinity, no half characters, no nesting past `JSON_DEPTH`."""
    origin = Source(source)
    check_size(len(text), source, limit)
    text = decode(text, origin)
    check_json(text, origin)

    def refuse_constant(constant: str) -> None:
        place = next(found.start() for found in _STRING_OR_CONSTANT.finditer(text) if found[1])
        raise origin.refusal(line_at(text, place), f"{constant} is not a number in JSON; give a finite one")

    try:
        return json.loads(text, parse_constant=refuse_constant)
    except ValueError as error:
        raise json_refusal(error, text, origin) from None


def check_json(text: str, source: Source) -> None:
    """Refuse what `json` would choke on, or would pass on for something else to choke on."""
    marks = np.frombuffer(_JSON_STRINGS.sub("", text).encode().translate(None, _ALL_BUT_NESTING), np.uint8)
    steps = np.zeros(256, np.int8)
    steps[list(b"[{")], steps[list(b"]}")] = 1, -1
    depth = 0
    for start in range(0, len(marks), _BLOCK):
        depths = depth + np.cumsum(steps[marks[start : start + _BLOCK]])
        if depths.max() > JSON_DEPTH:
            line = 1 + int(np.count_nonzero(marks[: start + (depths > JSON_DEPTH).argmax()] == ord("\n")))
            raise source.refusal(line, f"JSON nested past the limit of {JSON_DEPTH} levels; flatten it")
        depth = depths[-1]
    if _ESCAPED_SURROGATE.search(text):
        for found in _ESCAPE.finditer(text):
            if found[1]:
                escape = text[found.start() : found.start() + 6]
                raise source.refusal(
                    line_at(text, found.start()), f"{escape} is half of a character; mend or remove it"
                )


def json_refusal(error: ValueError, text: str, source: Source, line: int = 1) -> CorewalkError:
    """What `json` objected to, in our words. `line` serves where the error has no place."""
    if not isinstance(error, json.JSONDecodeError):
        return source.refusal(line, "a number has too many digits; shorten it")
    if not text.strip():
        return source.refusal(None, "the file is empty; choose another")
    at_next_record = error.colno == 1 and text.startswith("{", error.pos) and "Extra" not in error.msg
    if at_next_record or not text[error.pos :].strip():
        last_line = line_at(text, len(text[: error.pos].rstrip()))
        return source.refusal(last_line, "the JSON is cut off; close its brackets or get the whole file")
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    if text.startswith(("]", "}"), error.pos) and text[: error.pos].rstrip().endswith(","):
        cause = "a comma before a closing bracket"
    return source.refusal(
        error.lineno, f"not valid JSON at column {error.colno} ({cause}); mend it or get the whole file"
    )


def line_at(text: str, place: int) -> int:
    return text.count("\n", 0, place) + 1


def _cause(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
