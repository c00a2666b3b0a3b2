"""CoNLL-2012: one word a line, with mentions as brackets in the last column."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from corewalk.formats.columns import OpenMentions, brackets_by_token, parse_brackets
from corewalk.formats.draft import Draft
from corewalk.formats.losses import Losses
from corewalk.formats.source import Source, quoted
from corewalk.text.document import Document

BEGIN = re.compile(r"^[ \t]*+#[ \t]*+begin[ \t]++document\b(.*)", re.IGNORECASE | re.MULTILINE)
_END = re.compile(r"#\s*+end\s++document\b", re.IGNORECASE)
_PART = re.compile(r"\bpart[ _]?(\d{1,9})$", re.IGNORECASE)
NOTHING = frozenset({"-", "_", "*", "", "–", "—"})
_WORD_COLUMN, _SPEAKER_COLUMN = 3, 9

Row = list[str]


def read(text: str, source: Source) -> Iterator[Document]:
    header: str | None = None
    begin_line, ended_any = 1, False
    sentences: list[list[tuple[int, str]]] = [[]]
    for number, line in enumerate(text.split("\n"), 1):
        bare = line.strip()
        if not bare:
            if sentences[-1]:
                sentences.append([])
        elif bare[0] != "#":
            sentences[-1].append((number, line))
        elif (begin := BEGIN.match(bare)) or _END.match(bare):
            if header is not None or sentences[0]:
                draft = Draft(source, begin_line)
                if begin or header is None:
                    draft.warn(begin_line, "'#begin document' and '#end document' do not pair up")
                yield _read_document(draft, header or "", sentences)
            header, begin_line, sentences = begin[1].strip() if begin else None, number, [[]]
            ended_any = True
        elif _is_word_line(bare):
            sentences[-1].append((number, line))
    if header is not None or sentences[0]:
        draft = Draft(source, begin_line)
        if header is not None:
            draft.warn(begin_line, "the document has no '#end document'; check that the file is whole")
        elif ended_any:
            stray = sentences[0][0][0]
            raise source.refusal(stray, "text after '#end document'; remove it or add '#begin document'")
        yield _read_document(draft, header or "", sentences)


def _is_word_line(line: str) -> bool:
    """Whether a line that starts with '#' is the word '#' or a hashtag, and so not a comment."""
    cells = line.split("\t") if "\t" in line else line.split()
    if "\t" not in line and len(cells) != 2:
        return False
    return cells[-1] in NOTHING or bool(parse_brackets(cells[-1]))


def _names(header: str) -> tuple[str, str]:
    """The name in a header, and the document's: the same, but `name_N` for a part N after the first."""
    part = _PART.search(header)
    name = (header[: part.start()] if part else header).strip().removesuffix(";").strip()
    if name.startswith("(") and name.endswith(")"):
        name = name[1:-1].strip()
    return name, f"{name}_{int(part[1])}" if name and part and int(part[1]) else name


def _read_document(draft: Draft, header: str, sentences: list[list[tuple[int, str]]]) -> Document:
    sentences = [sentence for sentence in sentences if sentence]
    name, draft.name = _names(header)
    tables = _split_columns(sentences)
    rows = [row for table in tables for row in table]
    word_column = _word_column(rows, name)
    last_before_mentions = word_column or 0
    has_speakers = word_column == _WORD_COLUMN
    leaves_cells_empty = any(row[-1] for row in rows) and any(not row[-1] for row in rows)
    opened = OpenMentions(draft)
    token = 0
    for sentence, table in zip(sentences, tables, strict=True):
        width = min(map(len, table))
        for (line, _), row in zip(sentence, table, strict=True):
            if len(row) <= last_before_mentions:
                raise draft.source.refusal(line, "too few columns to hold a word; mend or remove the line")
            # An empty last cell is the mention column, unless it is a stray tab after that column.
            if row[-1] or len(row) > width or not leaves_cells_empty or len(table) == 1:
                cell = _mention_cell(row, last_before_mentions, width, leaves_cells_empty)
                if cell not in NOTHING:
                    _read_cell(cell, token, line, opened, draft)
            token += 1
        words = ("_" if word_column is None else row[word_column].strip() or "_" for row in table)
        draft.sentences.append(tuple(words))
        if has_speakers and width > _SPEAKER_COLUMN + 1:
            speakers = (row[_SPEAKER_COLUMN].strip() for row in table)
            draft.speakers += ["" if speaker in NOTHING else speaker for speaker in speakers]
        else:
            draft.speakers += [""] * len(table)
    opened.require_closed()
    return draft.finish()


def _split_columns(sentences: list[list[tuple[int, str]]]) -> list[list[Row]]:
    """At tabs, so that cells may be empty or hold spaces; but at any white space if tabs do not do it."""
    lines = [line for sentence in sentences for _, line in sentence]
    by_tabs = all("\t" in line for line in lines) and not any(
        line[0] in " \t" or (_is_standard(line.split()) and not _is_standard(line.split("\t")))
        for line in lines[:20]
    )
    separator = "\t" if by_tabs else None
    return [[line.rstrip(" ").split(separator) for _, line in sentence] for sentence in sentences]


def _is_standard(row: Row) -> bool:
    """Document, part, word number, word."""
    return len(row) > _WORD_COLUMN and row[1].strip().isdecimal() and row[2].strip().isdecimal()


def _word_column(rows: list[Row], name: str) -> int | None:
    """The first column that neither names the document nor counts. None where there are no words."""
    rows = rows[:200]
    width = max(map(len, rows), default=0)
    if width > _WORD_COLUMN + 1 and 2 * sum(map(_is_standard, rows)) > len(rows):
        return _WORD_COLUMN
    for column in range(max(width - 1, 1)):
        cells = [row[column].strip() for row in rows if len(row) > column]
        constant = len(set(cells)) == 1 and (len(cells) > 2 or cells[0] == name)
        only_brackets = width == 1 and all(cell in NOTHING or parse_brackets(cell) for cell in cells)
        if not (constant or only_brackets or _is_counter(cells)):
            return column
    return None


def _is_counter(cells: list[str]) -> bool:
    if not all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return False
    return all(after <= 1 or 0 <= after - before <= 1 for before, after in pairwise(map(int, cells)))


def _mention_cell(row: Row, last_before_mentions: int, width: int, leaves_cells_empty: bool) -> str:
    if row[-1]:
        is_word = len(row) == last_before_mentions + 1 and (len(row) > 1 or not parse_brackets(row[0]))
        return "" if is_word else row[-1].strip()
    filled = [cell.strip() for cell in row[last_before_mentions + 1 :] if cell.strip()]
    if not filled or not parse_brackets(filled[-1]):
        return ""
    # Where an empty last cell is usual, a bracket before it may be a named entity, as "(PERSON)".
    doubtful = leaves_cells_empty and len(row) <= width and not any(map(str.isdigit, filled[-1]))
    return "" if doubtful else filled[-1]


def _read_cell(cell: str, token: int, line: int, opened: OpenMentions, draft: Draft) -> None:
    brackets = None if "*" in cell else parse_brackets(cell)
    if brackets is None:
        raise draft.source.refusal(
            line, f"the last column holds {quoted(cell)}; write brackets such as (1, 1) or (1), or - for none"
        )
    for label, opens, closes in brackets:
        if opens:
            opened.open(label, token, line)
        if closes:
            opening = opened.close(label, line)
            draft.add_mention((opening.token, token), label, opening.line, opening.order)


def write(documents: Sequence[Document], losses: Losses) -> str:
    return "".join(_write_document(document, losses) for document in documents)


def _write_document(document: Document, losses: Losses) -> str:
    losses.drop(document, "attributes", "pair_features", "predicted_labels")
    clusters = losses.cluster_numbers(document)
    losses.refuse_crossing(document, clusters)
    cells = ["-"] * len(document.tokens)
    for token, opening, alone, closing in brackets_by_token(document.mentions):
        cells[token] = "|".join(
            [f"({clusters[mention]}" for mention in opening]
            + [f"({clusters[mention]})" for mention in alone]
            + [f"{clusters[mention]})" for mention in closing]
        )
    name = losses.one_line(document.name, document)
    first_cell = "_".join(name.split()).lstrip("#") or "document"
    lines = [f"#begin document ({name}); part 000"]
    token = 0
    for sentence in document.sentences:
        for place, word in enumerate(sentence):
            speaker = document.speakers[token] if document.speakers else ""
            # Many tools split these lines at any white space.
            word, speaker = losses.one_word(word, document), losses.one_word(speaker or "-", document)
            lines.append(f"{first_cell}\t0\t{place}\t{word}\t-\t-\t-\t-\t-\t{speaker}\t*\t{cells[token]}")
            token += 1
        lines.append("")
    return "\n".join([*lines, "#end document\n"])
