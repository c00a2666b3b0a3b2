"""Bytes to text. charset-normalizer chooses among the Unicode encodings and Windows-1252."""

import math
import re

from charset_normalizer import from_bytes

from corewalk.core.exceptions import CorewalkError
from corewalk.formats.source import Source, UnknownFormat, line_at

# With more encodings to choose from, the library misreads short files.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
# Without a byte order mark these encodings fit almost any bytes, so only a file with a zero byte may be one.
_WIDE_WITHOUT_A_MARK = ["utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"]
_NOT_UNICODE = (
    "the file is not Unicode, so it was read as Windows-1252; "
    "if letters look wrong, save it as UTF-8, or name its encoding with --encoding"
)
_SIGNATURES = {
    b"%PDF-": "a PDF; copy its text into a text file",
    b"\x1f\x8b": "a gzip file; unpack it first",
    b"\xd0\xcf\x11\xe0": "an Office file; save it as CSV or as plain text",
    b"{\\rtf": "an RTF file; save it as plain text",
}
_SURROGATE = re.compile("[\ud800-\udfff]")


def decode(data: bytes | str, source: Source) -> str:
    """The text, with "\\n" for every line end and with no opening byte order mark."""
    text = data if isinstance(data, str) else _decode_bytes(data, source)
    if "\r" in text:
        # "\r\r\n" is what Python's csv module writes on Windows when the file is opened carelessly.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    # DOS ends a file with Ctrl-Z.
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    if "\x00" in text:
        line = line_at(text, text.index("\x00"))
        raise source.refusal(line, "a NUL character does not belong in text; remove it", UnknownFormat)
    if isinstance(data, str) and not text.isascii() and (half := _SURROGATE.search(text)):
        line = line_at(text, half.start())
        raise source.refusal(line, f"half of a character (U+{ord(half[0]):X}); fix or remove it")
    return text


def _decode_bytes(data: bytes, source: Source) -> str:
    for signature, what in _SIGNATURES.items():
        if data.startswith(signature):
            raise source.refusal(None, f"this is {what}", UnknownFormat)
    if named := source.named_encoding:
        try:
            return data.decode(named)
        except UnicodeError as error:
            line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise source.refusal(line, f"this is not {named}; name another encoding") from None
        except (LookupError, ValueError):
            raise CorewalkError(f"there is no encoding {named!r}; name one such as cp1250 or utf-8") from None
    wide = _WIDE_WITHOUT_A_MARK if 0 in data else []
    # Brackets and columns of marks look like noise to the library, so its limit on noise is turned off.
    matches = from_bytes(data, cp_isolation=_ENCODINGS + wide, threshold=math.inf)
    # The likeliest match comes first, but one zero-width space can put Windows-1252 ahead of valid UTF-8.
    found = max(matches, key=lambda match: match.encoding == "utf_8" and not wide, default=None)
    if found is None:
        cause = "not a text file in Unicode or Windows-1252; save it as UTF-8 text, or name its encoding"
        raise source.refusal(None, cause, UnknownFormat)
    if found.encoding == "cp1252":
        source.warn(None, _NOT_UNICODE)
    return str(found)
