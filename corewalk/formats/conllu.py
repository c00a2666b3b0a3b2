"""Reading CoNLL-U, with CorefUD's `Entity=` brackets or Stanza's `coref_chains=` in the tenth column."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from corewalk.formats.columns import Bracket, Opening, OpenMentions
from corewalk.formats.draft import Draft
from corewalk.formats.source import CUT_OFF, Source, quoted
from corewalk.text.document import Document, Span

COMMENT = re.compile(
    r"#\s*+(newdoc(?:[\s_]++id)?|speaker(?:_id)?|global\.entity)\s*+(?:=(.*))?$", re.IGNORECASE
)
# In `conllu_source`, this marks a `# global.Entity` line that was inherited from an earlier document.
INHERITED = "\t"
_MARKS = re.compile(r"(?:^|\|)\s*+(Entity|coref_chains)=([^|]*+)", re.IGNORECASE)
_CHAIN = re.compile(r"(start|middle|end|unit)-(?:repr-)?(id\d++)")
_TEXT = re.compile(r"#\s*+text\s*+=")
_NOT_A_WORD = re.compile(r"\d++([-.])\d++$")
_PIECE = re.compile(r"\[(\d{1,4})/(\d{1,4})\]$")
STANDARD_COMMENT = re.compile(r"(?im)^#[ \t]*+(?:newdoc\b|sent_id\b|global\.entity\b)")
ROW_OR_ENTITY = re.compile(r"(?m)^\d++(?:[-.]\d++)?(?:\t[^\t\n]*+){9}|[\s|]Entity=\(")
_COLUMNS = 10
_TITLE_LINES = 10


class Mark(NamedTuple):
    """A mention as the file marks it. `pieces` are ranges of lines, and `span` is None with no words."""

    entity: str
    label: str
    pieces: tuple[Span, ...]
    span: Span | None
    order: int


@dataclass
class Frame:
    """A document's lines, and where its words and mentions lie among them."""

    name: str = ""
    declaration: str = ""
    lines: list[str] = field(default_factory=list)
    word_lines: list[int] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)


class _DocumentReader:
    def __init__(self, draft: Draft, comments: list[str]) -> None:
        self.draft = draft
        self.frame = Frame(draft.name, lines=comments)
        self.opened = OpenMentions(draft)
        self.words: list[str] = []
        self.speaker = ""
        # Each opening bracket's label and its line in the frame, in order.
        self.openings: list[tuple[str, int]] = []
        # For each entity, the discontinuous mentions that still lack their last piece.
        self.unfinished: dict[str, list[tuple[Opening, list[Span]]]] = {}

    def end_sentence(self) -> None:
        if self.words:
            self.draft.sentences.append(tuple(self.words))
            self.frame.lines.append("")
            self.words = []

    def read_row(self, row: list[str], comments: list[str], line: int, id_field: int | None) -> None:
        place, first = row[0].strip(), len(self.draft.speakers)
        if place == "1" and self.words:  # The blank line between two sentences was lost.
            self.end_sentence()
        self.frame.lines += [*comments, "\t".join(row)]
        if place.isdecimal():
            self.words.append(row[1].strip() or "_")
            self.draft.speakers.append(self.speaker)
            self.frame.word_lines.append(len(self.frame.lines) - 1)
        elif not _NOT_A_WORD.match(place):
            raise self.draft.source.refusal(
                line, f"the first column holds {quoted(place)}; write the word's number, as 1, 1-2 or 1.1"
            )
        if "=" in row[-1] and (marks := _MARKS.search(row[-1])):
            if "-" in place:
                raise self.draft.source.refusal(
                    line, f"{marks[1]}= on a range line; move it to the words below"
                )
            parse = self._brackets if marks[1].lower() == "entity" else self._chains
            for label, opens, closes in parse(marks[2].strip(), line):
                entity = _entity(label, id_field)
                if opens:
                    self.opened.open(entity, first, line)
                    self.openings.append((label, len(self.frame.lines) - 1))
                if closes:
                    self._close(entity, self.opened.close(entity, line), len(self.draft.speakers) - 1)

    def _brackets(self, cell: str, line: int) -> tuple[Bracket, ...]:
        brackets = self.opened.parse(cell, line)
        if not brackets:
            raise self.draft.source.refusal(
                line, f"Entity= holds {quoted(cell)}; write brackets such as (e1-person, e1) or (e1-person)"
            )
        return brackets

    def _chains(self, cell: str, line: int) -> tuple[Bracket, ...]:
        brackets = []
        for part in cell.split(","):
            if (chain := _CHAIN.fullmatch(part.strip())) is None:
                raise self.draft.source.refusal(
                    line, f"coref_chains= holds {quoted(cell)}; write start-id0, end-id0 or unit-id0"
                )
            brackets.append(Bracket(chain[2], chain[1] in ("start", "unit"), chain[1] in ("end", "unit")))
        return tuple(sorted(brackets, key=lambda bracket: bracket.opens))

    def _close(self, entity: str, opening: Opening, last: int) -> None:
        pieces = [(self.openings[opening.order - 1][1], len(self.frame.lines) - 1)]
        if piece := _PIECE.search(entity):
            entity, number, count = entity[: piece.start()], int(piece[1]), int(piece[2])
            waiting = self.unfinished.setdefault(entity, [])
            if number > 1:
                if not waiting or len(waiting[-1][1]) != number - 1:
                    raise self.draft.source.refusal(
                        opening.line,
                        f"piece {number} of {quoted(entity)} follows no piece {number - 1}; add it",
                    )
                opening, earlier = waiting.pop()
                pieces = earlier + pieces
            if number < count:
                waiting.append((opening, pieces))
                return
            self.draft.warn(opening.line, "a mention in pieces is read from its first word to its last")
        span = None if last < opening.token else (opening.token, last)
        label = self.openings[opening.order - 1][0]
        self.frame.marks.append(Mark(entity, label, tuple(pieces), span, opening.order))
        if span is None:
            self.draft.warn(opening.line, "a mention of empty nodes alone has no words, and is left out")
        else:
            self.draft.add_mention(span, entity, opening.line, opening.order)

    def finish(self, declaration: str) -> tuple[Document, Frame]:
        self.end_sentence()
        self.opened.require_closed()
        for entity, waiting in self.unfinished.items():
            if waiting:
                raise self.draft.source.refusal(
                    waiting[0][0].line, f"a mention of {quoted(entity)} lacks its last piece; add it"
                )
        self.frame.declaration = declaration
        inherited = [INHERITED + declaration] if declaration and declaration not in self.frame.lines else []
        return self.draft.finish(conllu_source="\n".join(inherited + self.frame.lines)), self.frame


def field_names(declaration: str) -> list[str]:
    """The fields of a bracket, from a line such as `# global.Entity = eid-etype-head-other`."""
    return declaration.partition("=")[2].strip().lower().split("-")


def id_place(declaration: str) -> int:
    return next((place for place, name in enumerate(field_names(declaration)) if name in ("eid", "grp")), 0)


def _entity(label: str, id_field: int | None) -> str:
    """The id among a bracket's fields. `id_field` is None where no `# global.Entity` names one."""
    fields = label.split("-")
    if id_field is not None:
        return fields[id_field] if len(fields) > id_field else fields[0]
    # Early GUM writes "person-1" and declares nothing. Its first field alone would merge all persons.
    is_typed = len(fields) > 1 and fields[0].isalpha() and fields[1][:1].isdecimal()
    return "-".join(fields[:2]) if is_typed else fields[0]


def read(text: str, source: Source) -> Iterator[Document]:
    return (document for document, _ in read_with_frames(text, source))


def read_with_frames(text: str, source: Source) -> Iterator[tuple[Document, Frame]]:
    reader = _DocumentReader(Draft(source, 1), [])
    begun, id_field = False, None
    # A comment belongs with the next row, which may be another document's.
    comments: list[str] = []
    declaration = in_force = ""
    lines = text.rstrip().split("\n")
    cut_at = _last_sentence_if_cut(lines) if not text.endswith("\n\n") else None
    for number, line in enumerate(lines, 1):
        if number == cut_at:
            source.is_cut_off = True
        is_inherited, line = line.startswith(INHERITED + "#"), line.strip()
        if not line:
            if reader.words:
                reader.speaker = ""
            reader.end_sentence()
        elif line[0] != "#":
            if not begun and not line[0].isdecimal() and "\t" not in line and number <= _TITLE_LINES:
                continue
            reader.read_row(_split_row(line, number, source), comments, number, id_field)
            begun, comments, in_force = True, [], declaration
        else:
            if number > 1 or not is_inherited:
                comments.append(line)
            if (comment := COMMENT.match(line)) is None:
                continue
            key, value = comment[1].lower(), (comment[2] or "").strip()
            if key.startswith("newdoc"):
                if begun:
                    yield reader.finish(in_force)
                reader, begun, comments = _DocumentReader(Draft(source, number, value), comments), True, []
            elif key.startswith("speaker"):
                reader.end_sentence()
                reader.speaker = value
            else:
                declaration, id_field = line, id_place(line)
    if cut_at:
        reader.draft.warn(len(lines), f"the last sentence is not whole: {CUT_OFF}")
    if begun:
        yield reader.finish(in_force)


def _last_sentence_if_cut(lines: list[str]) -> int | None:
    """Where the last sentence is cut off, if it lacks columns, words of its `# text`, or a word's head."""
    start = len(lines)
    while start and lines[start - 1].strip():
        start -= 1
    sentence = [line.strip() for line in lines[start:]]
    rows = [line.split("\t") if "\t" in line else line.split() for line in sentence if line[0] != "#"]
    if not rows:
        is_cut = start > 0 and any(re.match(r"#\s*+(?:sent_id|text)", line) for line in sentence)
        return start + 1 if is_cut else None
    if len(rows[-1]) < _COLUMNS - 1:
        return len(lines) if start or len(rows) > 1 else None
    rows = [row for row in rows if len(row) > 6]
    numbers = [int(cell) for row in rows for cell in (row[0], row[6]) if re.fullmatch(r"\d{1,9}", cell)]
    lacks_a_head = rows[-1][0].isdecimal() and numbers and max(numbers) > int(rows[-1][0][:9])
    said = next(("".join(line.partition("=")[2].split()) for line in sentence[::-1] if _TEXT.match(line)), "")
    spelt = "".join("".join(row[1] for row in rows if row[0].isdecimal()).split())
    return start + 1 if lacks_a_head or (said != spelt and said.startswith(spelt)) else None


def _split_row(line: str, number: int, source: Source) -> list[str]:
    row = line.split("\t")
    if len(row) == _COLUMNS:
        return row
    # An editor turned the tabs into spaces, or trimmed an empty last column.
    for attempt in (line.split(), re.split(r"\s{2,}+|\t", line)):
        if len(attempt) == _COLUMNS:
            return attempt
    if len(row) == _COLUMNS - 1 and "entity=" not in line.lower():
        return [*row, "_"]
    raise source.refusal(
        number, f"CoNLL-U has ten columns between tabs, and this line has {len(row)}; write _ in empty ones"
    )
