"""Tell a file's encoding: UTF-8, UTF-16 or UTF-32 with or without a mark, else Windows-1252."""

import codecs
import re

from corewalk.formats.source import Source, UnknownFormat, quoted

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_SIGNATURES = {
    b"%PDF-": "a PDF; copy its text into a text file",
    b"\x1f\x8b": "a gzip file; unpack it first",
    b"\xd0\xcf\x11\xe0": "an Office file; save it as CSV or as plain text",
    b"{\\rtf": "an RTF file; save it as plain text",
}
_SAVE_AS_UTF8 = "save the file as UTF-8"
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x19]")
_SURROGATE = re.compile("[\ud800-\udfff]")
# Western words hardly ever have four accented letters in a row; Cyrillic, Greek and CJK bytes do.
_FOREIGN_RUN = re.compile(rb"[\x80-\xff]{4,}+")
_WESTERN_MARKS = "…‘’“”•–—«»\xa0·".encode("cp1252")
# What the accented letters of Mac Roman, DOS and Central European files turn into.
_ODD_IN_A_WORD = re.compile(
    "[a-z][ŠŒŽŸÀ-ÖØ-Þƒˆ˜‡‰‚„‹¤¥¦¨¯¸]|[ƒˆ˜‡‰¤¦¨¯¸][a-z]|[A-Za-z][‘†•›¡¢£§©ª«¬±³µ¶¹¼½¾¿÷][a-z]"
    "|[ƒˆ˜‡‰‚¤¦¨¯¸][^\x00-\x7f]|[^\x00-\x7f][ƒˆ˜‡‰‚¤¦¨¯¸]"
)


def decode(data: bytes | str, source: Source) -> str:
    """The text, with "\\n" for every line end and with no byte order mark."""
    text = data if isinstance(data, str) else _decode_bytes(data, source)
    if "\r" in text:
        # "\r\r\n" is what Python's csv module writes on Windows when the file is opened carelessly.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    # Files that were joined have a mark at each seam; DOS ends a file with Ctrl-Z.
    text = text.lstrip("\ufeff").replace("\n\ufeff", "\n").removesuffix("\x1a")
    if "\x00" in text:
        line = text.count("\n", 0, text.index("\x00")) + 1
        raise source.refusal(line, "a NUL character, which text never holds; remove it")
    if isinstance(data, str) and not text.isascii() and (half := _SURROGATE.search(text)):
        line = text.count("\n", 0, half.start()) + 1
        raise source.refusal(line, f"half of a character (U+{ord(half[0]):X}); mend or remove it")
    return text


def refuse_binary(head: bytes, source: Source) -> None:
    """Refuse a file whose first bytes show that it is not text."""
    for signature, what in _SIGNATURES.items():
        if head.startswith(signature):
            raise source.refusal(None, f"this is {what}", UnknownFormat)
    if (
        _unicode_encoding(head) is None
        and len(_CONTROL_BYTE.findall(head[:4096])) > 2 + len(head[:4096]) / 50
    ):
        raise source.refusal(None, f"not a text file; {_SAVE_AS_UTF8} text", UnknownFormat)


def _decode_bytes(data: bytes, source: Source) -> str:
    refuse_binary(data, source)
    encoding = _unicode_encoding(data)
    try:
        return data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding or "utf-8", "replace").count("\n") + 1
        salvaged = data.decode("utf-8", "ignore")
        readable = len(salvaged) - len(salvaged.encode("ascii", "ignore"))
        unreadable = len(data) - len(salvaged.encode())
        # One in a few pairs of Windows-1252 letters is valid UTF-8 by chance; most of them are not.
        if encoding or 8 * readable >= unreadable:
            name = (encoding or "utf-8").upper()
            raise source.refusal(
                line, f"bytes that are not {name}, in a file that otherwise is; {_SAVE_AS_UTF8}"
            ) from None
    return _decode_western(data, source)


def _decode_western(data: bytes, source: Source) -> str:
    def unknown(place: int) -> Exception:
        cause = f"the encoding is neither Unicode nor Windows-1252; {_SAVE_AS_UTF8}"
        return source.refusal(data.count(b"\n", 0, place) + 1, cause)

    for run in _FOREIGN_RUN.finditer(data):
        if len(run[0].translate(None, _WESTERN_MARKS)) >= 4:
            raise unknown(run.start())
    try:
        text = data.decode("cp1252")
    except UnicodeDecodeError as error:
        raise unknown(error.start) from None
    if odd := _ODD_IN_A_WORD.search(text):
        around = quoted(text[max(0, odd.start() - 8) : odd.end() + 8])
        line = text.count("\n", 0, odd.start()) + 1
        source.warn(line, f"read as Windows-1252, which gives {around}; if that is wrong, {_SAVE_AS_UTF8}")
    return text


def _unicode_encoding(data: bytes) -> str | None:
    """By the byte order mark or, for UTF-16 and UTF-32 without one, by where the zero bytes fall."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:4096]
    if head.count(0) * 16 <= len(head):
        return None
    for encoding in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
        try:
            text = codecs.getincrementaldecoder(encoding)().decode(head)
        except UnicodeDecodeError:
            continue
        plain = text.encode("ascii", "ignore")
        if len(plain) * 8 > len(text) > 0 and not _CONTROL_BYTE.search(plain):
            return encoding
    return None
