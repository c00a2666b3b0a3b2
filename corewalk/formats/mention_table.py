"""A mention table (CSV or TSV): a row for each mention, under a header with a `mention` or `text` column.

`cluster` (or `label`, `entity`), `document` and `sentence` are optional. Any other column is an
attribute. Cells are text, never numbers or missing values. If the `text` column holds whole texts,
each row is a document of plain text instead.
"""

import csv
import io
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, groupby, islice, pairwise

from corewalk.core import limits
from corewalk.english.tokenizer import tokenize
from corewalk.formats import plain_text
from corewalk.formats.brackets import has_label
from corewalk.formats.draft import Draft
from corewalk.formats.losses import Losses
from corewalk.formats.source import FileText, Source, UnknownFormat, quoted
from corewalk.formats.tables import csv_text, restored
from corewalk.text.boundaries import splits_a_word
from corewalk.text.document import Document, Span

# For each role, the names that its column may have; the earliest that is present takes the role.
_ROLES = {
    "mention": ("mention", "text", "mention text", "mentions"),
    "cluster": ("cluster", "label", "entity", "cluster id", "entity id", "clusters"),
    "document": ("document", "document id", "doc", "doc id", "doc key"),
    "sentence": ("sentence", "sentence id", "sent id"),
}
_DELIMITERS = ",;\t|"
_TITLE_LINES = 30
_COLUMNS = 200
_RULE = re.compile(r":?-{3,}+:?")
_FIRST_RULE = re.compile(r":?-++:?")
_LIKE_CLUSTERS = re.compile(r"\b(?:chain|coref|gold|cluster|referent)")
_SPREADSHEET_ERROR = re.compile(r"#(?:NAME\?|N/A|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL|ERROR)!)|Err:\d{3}")
_SUM = re.compile(r"(?:(?:grand |sub-? ?)?totals?|sum|count)\b[\W\d]*", re.IGNORECASE)
_MOST_WORDS_OF_A_MENTION = 25
_ENDS_A_SENTENCE = re.compile(r"""[.!?…]["'”’)]?$""")


@dataclass(frozen=True)
class _Header:
    line: int
    delimiter: str
    names: list[str]
    roles: dict[str, int]


@dataclass(frozen=True)
class _Row:
    line: int
    mention: str
    cluster: str
    sentence: str
    attributes: list[str]


def is_table(file: FileText) -> bool:
    """Whether the text is a table, perhaps a damaged one, and not prose with "text" between commas."""
    header = _find_header(file.head, "mention") or _find_header(file.head, "cluster")
    if header is None:
        return False
    names = [name for name in header.names if name]
    if len(names) == 1 and has_label(file):
        return False
    if file.ending in (".csv", ".tsv"):
        return True
    if any(len(name.split()) > 4 or _ENDS_A_SENTENCE.search(name) for name in names if len(name) > 5):
        return False
    lines = [line for line in file.head.split("\n")[header.line - 1 :][:50] if line.strip()]
    rows = [_cells(line, header.delimiter) for line in lines[1:]]
    like_prose = sum(bool(_ENDS_A_SENTENCE.search(line.strip())) for line in lines[1:])
    if len(names) == 1:
        like_prose += sum(len(line.split()) > 8 for line in lines[1:])
        return "mention" in header.roles and header.line <= 4 and 3 * like_prose < len(rows)
    fits = 2 * sum(len(row) == len(header.names) for row in rows) > len(rows)
    is_spaced = header.delimiter != "\t" and header.delimiter + " " in lines[0]
    # A cell in quotes may go on over many lines.
    fits = fits or (len(lines) > 1 and f'{header.delimiter}"' in lines[1])
    if "mention" in header.roles and len(header.roles) > 1:
        return fits or not is_spaced or len(header.roles) == len(names)
    return fits and not (is_spaced and (like_prose or len(rows) < 2))


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error:
        return []


def _plain_name(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").replace("-", " ").strip("#*:").split())


def _roles(names: list[str]) -> dict[str, int]:
    plain = [_plain_name(name) for name in names]
    present = {role: [name for name in choices if name in plain] for role, choices in _ROLES.items()}
    return {role: plain.index(choices[0]) for role, choices in present.items() if choices}


def _find_header(text: str, role: str) -> _Header | None:
    """The first line near the top that names the role's column. A line with several columns is preferred."""
    lines = islice(
        ((number, line) for number, line in enumerate(text[: 2**16].split("\n"), 1) if line.strip(" \t,;")),
        _TITLE_LINES,
    )
    alone = None
    for number, line in lines:
        splits = [(delimiter, _cells(line, delimiter)) for delimiter in _DELIMITERS]
        headers = [_Header(number, delimiter, names, _roles(names)) for delimiter, names in splits]
        headers = [header for header in headers if role in header.roles]
        if headers:
            best = max(headers, key=lambda header: (len(header.roles), len(header.names)))
            # An earlier one-word line may be the title "Mentions", or the true header above a row "text,A".
            if sum(map(bool, best.names)) > 1 and (alone is None or len(best.roles) > 1):
                return best
            alone = alone or best
    return alone


def read(text: str, source: Source) -> Iterator[Document]:
    header = _find_header(text, "mention")
    if header is None:
        near = _find_header(text, "cluster")
        message = (
            "the table has no 'mention' or 'text' column; give the column of mentions one of these names"
        )
        raise source.refusal(near.line if near else 1, message, UnknownFormat)
    if len(header.names) > _COLUMNS:
        raise source.refusal(header.line, f"past the limit of {_COLUMNS:,} columns in a table; remove some")
    table = _read_rows(text, header, source)
    opening = list(islice(table, _TITLE_LINES))
    read_table = _read_texts if _holds_texts(header, opening) else _read_mentions
    yield from read_table(header, chain(opening, table), source)


def _holds_texts(header: _Header, rows: list[tuple[int, list[str]]]) -> bool:
    """Whether most cells of a `text` column are sentences. A `label` beside them is then a text's class."""
    names = {_plain_name(header.names[column]) for column in header.roles.values()}
    texts = [cell for _, cells in rows if (cell := cells[header.roles["mention"]])]
    lengths = [(len(text.split()), re.search(r"\b[a-z]{2,}[.!?…]|[.!?]$", text)) for text in texts]
    whole = sum(words > (2 if has_stop else _MOST_WORDS_OF_A_MENTION) for words, has_stop in lengths)
    return names <= {"text", "label", *_ROLES["document"]} and 2 * whole >= len(texts) > 0


def _read_texts(
    header: _Header, table: Iterable[tuple[int, list[str]]], source: Source
) -> Iterator[Document]:
    plain, rows, whole = list(map(_plain_name, header.names)), list(table), source.progress
    naming = [plain.index(name) for name in (*_ROLES["document"], "title", "name", "id") if name in plain]
    for place, (line, cells) in enumerate(rows):
        source.progress = whole.part(place, place + 1, len(rows))
        name = next((" ".join(cells[column].split()) for column in naming if cells[column]), "")
        if text := cells[header.roles["mention"]]:
            yield plain_text.from_text(text, Draft(source, line, name))
        else:
            source.warn(line, "the row has no text, so it is left out")


def _read_mentions(
    header: _Header, table: Iterable[tuple[int, list[str]]], source: Source
) -> Iterator[Document]:
    attributes = _attribute_columns(header, source)
    documents: dict[str, list[_Row]] = {}
    name = sentence = ""
    for line, cells in table:
        mention, *keys = (cells[header.roles[role]] if role in header.roles else "" for role in _ROLES)
        cluster, document = (unicodedata.normalize("NFC", key) for key in keys[:2])
        place = keys[2]
        if not mention:
            raise source.refusal(line, "the row has no mention; fill it in or remove the row")
        # Merged cells leave all but their first row empty.
        sentence = place or (sentence if document in ("", name) else "")
        name = document or name
        rows = documents.setdefault(name, [])
        if len(rows) >= limits.MENTIONS:
            raise Draft(source, line).too_many_mentions(line)
        rows.append(_Row(line, mention, cluster, sentence, [cells[column] for column in attributes.values()]))
    if not documents:
        raise source.refusal(header.line, "the table has a header and no mentions; add a row for each")
    _warn_of_near_twins("document", {name: rows[0].line for name, rows in documents.items()}, source)
    for name, rows in documents.items():
        _warn_of_near_twins("cluster", {row.cluster: row.line for row in rows}, source)
        _warn_of_near_twins(
            "sentence", {row.sentence: row.line for row in rows if " " not in row.sentence}, source
        )
        draft = Draft(source, rows[0].line, name)
        _warn_of_odd_rows(rows, draft)
        yield _read_document(draft, rows, list(attributes))


def _warn_of_odd_rows(rows: list[_Row], draft: Draft) -> None:
    """A sheet that was sorted by cluster, or a CoNLL file that was given a header, still reads as a table."""
    numbered = [row for row in rows if row.sentence.isdecimal() and len(row.sentence) < 10]
    for before, row in pairwise(numbered):
        if int(row.sentence) < int(before.sentence):
            draft.warn(row.line, "the sentence number falls, but rows are read top to bottom; sort them")
    if last := next(filter(_SUM.fullmatch, (rows[-1].mention, draft.name, rows[-1].sentence)), None):
        draft.warn(rows[-1].line, f"the row {quoted(last)} is read as a mention; remove it if it is a sum")
    if unclosed := next((row for row in rows if row.cluster[:1] == "(" and ")" not in row.cluster), None):
        draft.warn(unclosed.line, "brackets are read as part of a cluster's name; give each mention one row")


def _warn_of_near_twins(role: str, lines: dict[str, int], source: Source) -> None:
    """The cells "Ada" and "ada." count as different, but one of them is probably a typo."""
    spellings: dict[str, str] = {}
    for cell, line in lines.items():
        loose = " ".join(unicodedata.normalize("NFKC", cell).casefold().removesuffix(".0").strip(".").split())
        if (twin := spellings.setdefault(loose, cell)) != cell:
            both = f"{quoted(twin)} and {quoted(cell)}"
            source.warn(line, f"{both} are read as two {role}s; spell them alike if they are one")
            return


def _attribute_columns(header: _Header, source: Source) -> dict[str, int]:
    columns: dict[str, int] = {}
    seen = set()
    for column, name in enumerate(header.names):
        if name and name.casefold() in seen:
            raise source.refusal(header.line, f"two columns are named {quoted(name)}; rename one")
        seen.add(name.casefold())
        if name and column not in header.roles.values():
            columns[restored(name)] = column
            if _plain_name(name) in _ROLES["cluster"]:
                source.warn(
                    header.line,
                    f"{quoted(header.names[header.roles['cluster']])} gives the clusters, so {quoted(name)} "
                    "is an attribute, which the model can see; remove it if it holds the answer",
                )
            elif "cluster" not in header.roles and _LIKE_CLUSTERS.search(_plain_name(name)):
                source.warn(
                    header.line,
                    f"{quoted(name)} is an attribute, which the model can see; "
                    "name it 'cluster' if it holds the answer",
                )
    return columns


def _read_rows(text: str, header: _Header, source: Source) -> Iterator[tuple[int, list[str]]]:
    """The line and the cells of each row that holds something, as many cells as the header has."""
    width, plain_header = len(header.names), [name.casefold() for name in header.names]
    # A first column with no name is a data frame's row numbers.
    unnamed = [column for column, name in enumerate(header.names) if column and not name]
    amiss: dict[str, int] = {}
    for line, cells in _split_rows(text, header, source):
        repeats_header = len(header.roles) > 1 and [cell.casefold() for cell in cells] == plain_header
        rule = _FIRST_RULE if line == header.line + 1 else _RULE
        is_rule = header.delimiter == "|" and all(rule.fullmatch(cell) for cell in cells if cell)
        if not any(cells) or repeats_header or is_rule:
            continue
        if any(cells[width:]):
            raise source.refusal(
                line,
                f"the row has {len(cells)} cells and the header {width}; "
                f"put a cell that holds {header.delimiter!r} in double quotes",
            )
        if len(cells) == 1 < width and any(other in cells[0] for other in _DELIMITERS):
            raise source.refusal(
                line, f"the row is not split by {header.delimiter!r} as the header is; fix it"
            )
        if len(cells) <= max(header.roles.values()):
            amiss.setdefault("a row is shorter than the header, so its last cells are read as empty", line)
        cells += [""] * (width - len(cells))
        if any(map(_SPREADSHEET_ERROR.fullmatch, cells)):
            amiss.setdefault(
                "a cell holds a spreadsheet's error, as #NAME? or #REF!; type its text again", line
            )
        if any(cells[column] for column in unnamed):
            amiss.setdefault("a column with no name is left out; name it to make it an attribute", line)
        yield line, [restored(cell) for cell in cells]
    for message, line in amiss.items():
        source.warn(line, message)


def _split_rows(text: str, header: _Header, source: Source) -> Iterator[tuple[int, list[str]]]:
    body = "".join(text.split("\n", header.line)[header.line :])
    # Spreadsheets quote the cells of a TSV; scripts do not, and their quotes are part of the text.
    literal = header.delimiter in "\t|" and not _quotes_are_whole(body, header.delimiter)
    if not literal:  # `csv` allows spaces before an opening quote, but not after a closing one.
        blanks = " \t".replace(header.delimiter, "")
        body = re.sub(rf'"(?<!"")[{blanks}]++(?=[{header.delimiter}\n]|\Z)', '"', body)
    reader = csv.reader(
        io.StringIO(body),
        delimiter=header.delimiter,
        skipinitialspace=True,
        strict=True,
        quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
    )
    line = header.line + 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        cause = "a cell never ends" if "limit" in str(error) else "a double quote does not close its cell"
        cause += ", or the file is cut off" if "end of data" in str(error) else ""
        raise source.refusal(line, f'{cause}; quote the whole cell, with "" for each quote inside') from None


def _quotes_are_whole(body: str, delimiter: str) -> bool:
    """Whether each cell that opens with a quote closes with one, and holds no line of other cells."""
    try:
        rows = csv.reader(io.StringIO(body), delimiter=delimiter, strict=True)
        return not any("\n" in cell and delimiter in cell for row in rows for cell in row)
    except csv.Error:
        return False


def _read_document(draft: Draft, rows: list[_Row], attributes: list[str]) -> Document:
    spans: list[Span] = []
    count = 0
    # A row with no `sentence` cell is a sentence by itself.
    for _, run in groupby(rows, key=lambda row: row.sentence or row.line):
        members = list(run)
        words, places = _in_context(members) or _side_by_side(members)
        draft.sentences.append(words)
        spans += [(count + first, count + last) for first, last in places]
        count += len(words)
    for row, span in zip(rows, spans, strict=True):
        draft.add_mention(span, row.cluster or None, row.line)
    columns = zip(*(row.attributes for row in rows), strict=True)
    return draft.finish(attributes=dict(zip(attributes, columns, strict=True)))


def _side_by_side(rows: list[_Row]) -> tuple[tuple[str, ...], list[Span]]:
    """Split at spaces alone, so that a mention's text stays as it was typed."""
    words = [row.mention.split() for row in rows]
    ends = accumulate(map(len, words))
    spans = [(end - len(mention), end - 1) for mention, end in zip(words, ends, strict=True)]
    return tuple(word for mention in words for word in mention), spans


def _in_context(rows: list[_Row]) -> tuple[tuple[str, ...], list[Span]] | None:
    """Where the `sentence` cell is the sentence itself, find each mention in it, in the rows' order."""
    text = rows[0].sentence
    if " " not in text or len(text) > 5_000:
        return None
    ranges: list[tuple[int, int]] = []
    for row in rows:
        start, end = ranges[-1] if ranges else (0, len(text) + 1)
        place = text.find(row.mention, start + 1 if len(row.mention) >= end - start else start)
        while place >= 0 and (splits_a_word(text, place) or splits_a_word(text, place + len(row.mention))):
            place = text.find(row.mention, place + 1)
        if place < 0:
            return None
        ranges.append((place, place + len(row.mention)))
    sentences, spans = tokenize(text, ranges)
    return tuple(word for sentence in sentences for word in sentence), [span for span in spans if span]


def write(documents: Sequence[Document], losses: Losses) -> str:
    names = list(dict.fromkeys(name for document in documents for name in document.attributes))
    rows = [row for document in documents for row in _write_rows(document, names, losses)]
    header = ["document", "sentence", "mention", "cluster"]
    taken = set(header)
    for name in names:
        column = " ".join(name.split()) or "attribute"
        while _plain_name(column) in taken:
            column += " (attribute)"
        taken.add(_plain_name(column))
        header.append(column)
    return csv_text(header, rows)


def _write_rows(document: Document, attributes: list[str], losses: Losses) -> Iterator[list[object]]:
    covered = [token for first, last in document.mentions for token in (first, last + 1)]
    if not document.mentions:
        losses.note(document, "a document with no mentions, which is left out")
    elif covered[::2] != [0, *covered[1:-1:2]] or covered[-1] != len(document.tokens):
        losses.note(document, "the words between mentions or their nesting, so the spans change")
    sentence_ends = list(accumulate(map(len, document.sentences)))
    name = losses.one_line(document.name, document)
    for mention, (first, _) in enumerate(document.mentions):
        cluster = int(document.label_numbers[mention])
        cells = [
            document.attributes[key][mention] if key in document.attributes else "" for key in attributes
        ]
        yield [
            name,
            bisect_right(sentence_ends, first) + 1,
            losses.one_line(document.mention_texts[mention], document),
            "" if cluster < 0 else cluster + 1,
            *(cell and losses.one_line(cell, document) for cell in cells),
        ]
