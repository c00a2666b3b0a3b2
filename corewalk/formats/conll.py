"""CoNLL-2012: one word a line, with mentions as brackets in the last column."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from corewalk.core import limits
from corewalk.formats.columns import OpenMentions, brackets_by_token, parse_brackets
from corewalk.formats.conll_layout import NOTHING, Lines, is_standard, read_columns
from corewalk.formats.draft import Draft
from corewalk.formats.losses import Losses
from corewalk.formats.source import CUT_OFF, FileText, Source, quoted
from corewalk.text.boundaries import split_at
from corewalk.text.document import Document

BEGIN = re.compile(r"^[^\S\n]*+#[^\S\n]*+begin[^\S\n]++document\b(.*)", re.IGNORECASE | re.MULTILINE)
_END = re.compile(r"#\s*+end\s++document\b", re.IGNORECASE)
_PART = re.compile(r"\bpart[ _]?(\d{1,9})$", re.IGNORECASE)
_CLOSES = re.compile(r"\d\)$")
_WHOLE_HEADER = re.compile(r"\(.*\); part \d++")
_NUMBERED = re.compile(r"(.+)_(0|[1-9]\d{0,2})")
_NAMELESS = " "
_JOINER = re.compile(r"(?<=[\d)])[-_,;:+/&.]++(?=\()|(?<=\))[-_,;:+/&.]++(?=\d)")
_NAMED_ENTITY = re.compile(
    r"(?:\(|[BI]-)(?:PER(?:SON|CENT)?|NORP|FAC|ORG|GPE|LOC|MISC|PRODUCT|EVENT|WORK_OF_ART|LAW|LANGUAGE|DATE"
    r"|TIME|MONEY|QUANTITY|ORDINAL|CARDINAL)[*)]?|\*\)"
)
_TITLE_LINES = 10


def has_rows(file: FileText) -> bool:
    """Whether most lines have as many columns as the next, and end in a bracket or a mark for no mention."""
    lines = [line for line in file.head.split("\n")[:500] if line.strip() and not line.startswith("#")]
    rows = [line.split("\t") if "\t" in line else line.split() for line in lines]
    last_cells = [row[-1].strip() for row in rows if len(row) > 1]
    empty = sum(cell in NOTHING or cell == "O" for cell in last_cells)
    marked = sum(bool(parse_brackets(cell)) and "=" not in cell for cell in last_cells)
    even = sum(len(row) == len(following) for row, following in pairwise(rows))
    return empty > 0 and marked > 0 and empty + marked > 0.8 * len(rows) and 2 * even >= len(rows)


def read(text: str, source: Source) -> Iterator[Document]:
    header: str | None = None
    begin_line, has_markers = 1, False
    lines = Lines()
    for number, line in enumerate(text.split("\n"), 1):
        bare = line.lstrip()
        if not bare:
            if lines.numbers and (not lines.breaks or lines.breaks[-1] < len(lines.texts)):
                lines.breaks.append(len(lines.texts))
        elif bare[0] == "#" and ((begin := BEGIN.match(bare)) or _END.match(bare)):
            if header is not None or (lines.texts and not (begin and _is_title(lines))):
                draft = Draft(source, begin_line)
                if begin or header is None:
                    draft.warn(begin_line, "'#begin document' and '#end document' do not pair up; check them")
                yield _read_document(draft, header or "", lines)
            header = begin[1].removeprefix(" ") or _NAMELESS if begin else None
            begin_line, lines = number, Lines()
            has_markers = True
        elif bare[0] != "#" or _is_word_line(bare, len(lines.texts[-1].split()) if lines.texts else 2):
            lines.texts.append(line)
            lines.numbers.append(number)
    draft = Draft(source, begin_line)
    if header is not None:
        draft.warn(begin_line, f"the document has no '#end document': {CUT_OFF}")
        source.is_cut_off = True
    elif lines.texts and has_markers:
        raise source.refusal(
            lines.numbers[0], "text after '#end document'; remove it or add '#begin document'"
        )
    if header is not None or lines.texts:
        yield _read_document(draft, header or "", lines)


def _is_title(lines: Lines) -> bool:
    """Whether what stands above '#begin document' is a few lines of prose, and not a document's words."""
    return len(lines.texts) <= _TITLE_LINES and not any(
        _is_word_line(line.strip()) or is_standard(line.split()) for line in lines.texts
    )


def _is_word_line(line: str, width: int = 2) -> bool:
    """Whether a line holds a word, even '#' or a hashtag, and is no comment. Others have `width` columns."""
    cells = line.split("\t") if "\t" in line else line.split()
    if "\t" not in line and len(cells) not in (2, width):
        return False
    return cells[-1].strip() in NOTHING or bool(parse_brackets(cells[-1]))


def names_in(header: str) -> tuple[str, str]:
    """The name in a header, and the document's name, which is `name_N` for a part N after the first."""
    part = _PART.search(header := header.strip())
    name = (header[: part.start()] if part else header).strip().removesuffix(";").strip()
    if name.startswith("(") and name.endswith(")"):
        name = name[1:-1].strip()
    return name, f"{name}_{int(part[1])}" if name and part and int(part[1]) else name


def _read_document(draft: Draft, header: str, lines: Lines) -> Document:
    name, draft.name = names_in(header)
    closing = (
        number for text, number in zip(lines.texts, lines.numbers, strict=True) if _CLOSES.search(text[-9:])
    )
    if len(lines.texts) > limits.MENTIONS and (line := next(islice(closing, limits.MENTIONS, None), None)):
        raise draft.too_many_mentions(line)  # Checked early, as split lines take ten times the memory.
    words, speakers, cells = read_columns(lines, name, draft)
    marked = [(token, cell) for token, cell in enumerate(cells) if cell not in NOTHING]
    if marked and all(cell == "O" or _NAMED_ENTITY.fullmatch(cell) for _, cell in marked):
        token, cell = next((each for each in marked if each[1] != "O"), marked[0])
        raise draft.source.refusal(
            lines.numbers[token],
            f"the last column holds {quoted(cell)}, as for named entities; add the column of coreference",
        )
    opened, has_brackets = OpenMentions(draft), any("(" in cell for _, cell in marked)
    for token, cell in marked:
        if has_brackets:
            cell = _brackets_alone(cell, lines.numbers[token], opened, draft)
        _read_cell(cell, token, lines.numbers[token], opened, draft)
    opened.require_closed()
    draft.sentences = split_at(words if all(words) else [word or "_" for word in words], lines.breaks)
    if not NOTHING.issuperset(speakers):
        draft.speakers = ["" if speaker in NOTHING else speaker for speaker in speakers]
    draft.split_if_unbroken()
    return draft.finish(conll_header=header)


def _brackets_alone(cell: str, line: int, opened: OpenMentions, draft: Draft) -> str:
    """The cell's brackets. Like the reference scorer, ignore what joins them, and numbers with no bracket."""
    parts = _JOINER.sub("|", cell).split("|")
    if any(part.isdecimal() and not opened.holds(part) and f"({part}" not in parts for part in parts):
        draft.warn(line, "a label with no bracket lies outside its mentions, and is ignored")
    return "|".join(part for part in parts if not part.isdecimal())


def _read_cell(cell: str, token: int, line: int, opened: OpenMentions, draft: Draft) -> None:
    brackets = None if "*" in cell else opened.parse(cell, line)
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
    return "".join(_write_document(document, len(documents) == 1, losses) for document in documents)


def header_for(name: str) -> str:
    """The header that the key most likely has for this name, for a document whose header is not known."""
    if _WHOLE_HEADER.fullmatch(name):
        return name
    numbered = _NUMBERED.fullmatch(name)
    return f"({numbered[1]}); part {int(numbered[2]):03}" if numbered else f"({name}); part 000"


def _write_document(document: Document, is_alone: bool, losses: Losses) -> str:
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
    # The reference scorer pairs documents by the header's exact text, so the original header is kept.
    header = document.conll_header
    if is_alone and header and not names_in(header)[1]:
        header = header.removesuffix(_NAMELESS)
    elif names_in(header)[1] != name:
        header = header_for(name)
    first_cell = "_".join(names_in(header)[0].split()).lstrip("#") or "document"
    part = int(found[1]) if (found := _PART.search(header.strip())) else 0
    lines = [f"#begin document {header}"]
    token = 0
    for sentence in document.sentences:
        for place, word in enumerate(sentence):
            speaker = document.speakers[token] if document.speakers else ""
            # Many tools split these lines at any white space.
            word, speaker = (losses.one_line(cell, document, "_") for cell in (word, speaker or "-"))
            lines.append(
                f"{first_cell}\t{part}\t{place}\t{word}\t-\t-\t-\t-\t-\t{speaker}\t*\t{cells[token]}"
            )
            token += 1
        lines.append("")
    return "\n".join([*lines, "#end document\n"])
