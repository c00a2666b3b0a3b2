"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable

# Where a spreadsheet may begin a cell: at the start, or inside if it splits at semicolons or tabs. It then
# ignores the quotation marks of a later column, so a line break begins a cell too.
_CELL_START = r"(?:\A|(?<=[;\t\r\n]))"
_FORMULA = r"""(?:[^\S\t\r\n]|")*[-=+@＝＋－＠]"""
# Text that already has apostrophes there gets one more, so that taking one off always restores it.
_WOULD_RUN = rf"\A'*+[\t\r\n]|{_CELL_START}'*+{_FORMULA}"
_TO_GUARD = re.compile(f"(?={_WOULD_RUN})")
_GUARD = re.compile(f"(?={_WOULD_RUN})'")


def csv_text(header: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    """A table as CSV. Text that a spreadsheet would run as a formula gets an apostrophe. Numbers do not."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    quoting_writer = csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    for row in (header, *rows):
        cells = [_TO_GUARD.sub("'", cell) if isinstance(cell, str) else cell for cell in row]
        # Unquoted, such a cell would fall apart in a program that guesses the separator.
        risky = any(isinstance(cell, str) and (";" in cell or "\t" in cell or "\r" in cell) for cell in cells)
        (quoting_writer if risky else writer).writerow(cells)
    return out.getvalue()


def csv_file(text: str) -> str:
    """The text after a byte order mark, which Excel needs in order to read a file as UTF-8."""
    return f"\ufeff{text}"


def restored(cell: str) -> str:
    """The text of a cell, without the apostrophes that `csv_text` puts before formulas."""
    return _GUARD.sub("", cell)
