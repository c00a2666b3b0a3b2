"""Which columns of a CoNLL document hold its words, speakers and mentions. Every corpus differs."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise, repeat

from corewalk.formats.columns import parse_brackets
from corewalk.formats.draft import Draft

NOTHING = frozenset({"-", "_", "*", "", "–", "—"})
_WORD_COLUMN, _SPEAKER_COLUMN = 3, 9
# A word's id or offset, as "t12", "3-7" or "104".
_PLACE = re.compile(r"(?>(?:[^\W\d]{0,8}+\d++[-.:]?)+)")
_LOOSE_BRACKETS = re.compile(r"(?=.*\d)(?=.*[()])[-\d()|_,;:+/&.]++")

Row = list[str]
# The words, the speakers and the mention cells.
Columns = tuple[list[str], list[str], list[str]]


@dataclass
class Lines:
    """A document's word lines and their line numbers. `breaks` indexes the lines that follow a blank one."""

    texts: list[str] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    breaks: list[int] = field(default_factory=list)


def read_columns(lines: Lines, name: str, draft: Draft) -> Columns:
    """Each line's word, speaker and mention cell. The first column may repeat the document's `name`."""
    tabs = set(map(str.count, lines.texts, repeat("\t")))
    # Split at tabs if they separate all columns, so that cells may be empty or hold spaces. Else at spaces.
    by_tabs = 0 not in tabs and not any(
        line[0] in " \t" or (is_standard(line.split()) and not is_standard(line.split("\t")))
        for line in lines.texts[:20]
    )
    separator = "\t" if by_tabs else None
    word_column = _word_column([line.split(separator) for line in lines.texts[:200]], name)
    if by_tabs and len(tabs) == 1 and word_column is not None:
        columns = _even_columns(lines.texts, tabs.pop() + 1, word_column)
        if columns is not None:
            return columns
    rows = [line.split(separator) for line in lines.texts]
    return _ragged_columns(rows, lines, word_column, draft)


def _even_columns(texts: list[str], width: int, word_column: int) -> Columns | None:
    """A fast path for lines of equal width. None unless the last column clearly holds the mentions."""
    cells = "\t".join(texts).split("\t")

    def column(number: int) -> list[str]:
        return list(map(str.strip, cells[number::width]))

    mentions = column(width - 1)
    kinds = set(mentions)
    if width == word_column + 1 or ("" in kinds and not _leaves_cells_empty(kinds)):
        return None
    has_speakers = word_column == _WORD_COLUMN and width > _SPEAKER_COLUMN + 1
    return column(word_column), column(_SPEAKER_COLUMN) if has_speakers else [""] * len(texts), mentions


def _leaves_cells_empty(last_cells: set[str]) -> bool:
    """Whether an empty cell means no mention, as in LitBank. If any line uses "-", it is a stray tab."""
    return len(last_cells) > 1 and last_cells & NOTHING == {""}


def _ragged_columns(rows: list[Row], lines: Lines, word_column: int | None, draft: Draft) -> Columns:
    least_width = (word_column or 0) + 1
    marked_widths = {len(row) for row in rows if row[-1].rstrip().endswith(")")}
    full_width = min(marked_widths) if len(marked_widths) == 1 else None
    trusted_width = full_width if _leaves_cells_empty({row[-1].strip() for row in rows}) else None

    def mention_cell(row: Row) -> str:
        if len(row) == trusted_width:
            return row[-1].strip()
        start = 0 if word_column is None and len(row) == 1 else least_width
        cell = next(filter(None, map(str.strip, reversed(row[start:]))), "")
        if cell in NOTHING or _LOOSE_BRACKETS.fullmatch(cell) or (parse_brackets(cell) and "*" not in cell):
            return cell
        # `cell` may be from an earlier column, if the last is empty or an editor has trimmed its tab.
        return "" if not row[-1].strip() or len(row) + 1 == full_width else cell

    for start, end in pairwise([0, *lines.breaks, len(rows)]):
        usual = max(widths := Counter(map(len, rows[start:end])), key=widths.__getitem__, default=0)
        for line, row in zip(lines.numbers[start:end], rows[start:end], strict=True):
            if len(row) < least_width:
                raise draft.source.refusal(line, "too few columns to hold a word; fix or remove the line")
            if len(row) != usual and not _differs_in_last_column(row, usual):
                draft.warn(line, "a line has more or fewer columns than most in its sentence; check its word")
    has_speakers = word_column == _WORD_COLUMN
    return (
        ["" if word_column is None else row[word_column].strip() for row in rows],
        [
            row[_SPEAKER_COLUMN].strip() if has_speakers and len(row) > _SPEAKER_COLUMN + 1 else ""
            for row in rows
        ],
        [mention_cell(row) for row in rows],
    )


def _differs_in_last_column(row: Row, usual: int) -> bool:
    """Whether the odd width is harmless: stray tabs, or a mention column that is left out when empty."""
    is_marked = bool(parse_brackets(row[-1].strip()))
    if len(row) < usual:
        return len(row) + 1 == usual or not row[-1].strip()
    return not "".join(row[usual:]).strip() or (len(row) == usual + 1 and is_marked)


def is_standard(row: Row) -> bool:
    """Whether the row begins in the standard way: document, part, word number, word."""
    return len(row) > _WORD_COLUMN and row[1].strip().isdecimal() and row[2].strip().isdecimal()


def _word_column(rows: list[Row], name: str) -> int | None:
    """The first column that holds neither the document's name nor a counter. None if there are no words."""
    width = max(map(len, rows), default=0)
    if width > _WORD_COLUMN + 1 and 2 * sum(map(is_standard, rows)) > len(rows):
        return _WORD_COLUMN
    numbered = None
    for column in range(max(width - 1, 1)):
        cells = [row[column].strip() for row in rows if len(row) > column]
        constant = len(set(cells)) == 1 and (len(cells) > 2 or cells[0] == name)
        only_brackets = width == 1 and all(cell in NOTHING or parse_brackets(cell) for cell in cells)
        if constant or only_brackets or _is_counter(cells):
            continue
        if not all(map(_PLACE.fullmatch, cells)):
            return column
        numbered = column if numbered is None else numbered
    return numbered


def _is_counter(cells: list[str]) -> bool:
    if not all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return False
    return all(after <= 1 or 0 <= after - before <= 1 for before, after in pairwise(map(int, cells)))
