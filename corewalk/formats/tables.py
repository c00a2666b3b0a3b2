"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable

# Text that already starts with apostrophes gets one more, so that taking one off always restores it.
_WOULD_RUN = re.compile(r"'*+(?:[\t\r\n]|\s*+[-=+@＝＋－＠])")


def csv_text(header: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    """A table as CSV. Text that a spreadsheet would run gets an apostrophe; numbers stay numbers."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    quoting_writer = csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    for row in (header, *rows):
        cells = [_disarmed(cell) for cell in row]
        # A spreadsheet that splits at semicolons or tabs would find a new cell, and a formula, inside.
        risky = any(isinstance(cell, str) and (";" in cell or "\t" in cell or "\r" in cell) for cell in cells)
        (quoting_writer if risky else writer).writerow(cells)
    return out.getvalue()


def restored(cell: str) -> str:
    """The text of a cell, without the apostrophe that `csv_text` puts before a formula."""
    return cell[1:] if cell.startswith("'") and _WOULD_RUN.match(cell) else cell


def _disarmed(cell: object) -> object:
    return "'" + cell if isinstance(cell, str) and _WOULD_RUN.match(cell) else cell
