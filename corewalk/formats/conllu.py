"""CoNLL-U with CorefUD's `Entity=` brackets in the tenth column."""

import re
from collections.abc import Iterator, Sequence

from corewalk.formats.columns import Opening, OpenMentions, brackets_by_token
from corewalk.formats.draft import Draft
from corewalk.formats.losses import Losses
from corewalk.formats.source import Source, quoted
from corewalk.text.document import Document
from corewalk.text.editing import join_sentences_under_mentions

_COMMENT = re.compile(
    r"#\s*+(newdoc(?:[\s_]++id)?|speaker(?:_id)?|global\.entity)\s*+(?:=(.*))?$", re.IGNORECASE
)
_ENTITY = re.compile(r"(?:^|\|)\s*+Entity=([^|]*+)", re.IGNORECASE)
_NOT_A_WORD = re.compile(r"\d++([-.])\d++$")
_PIECE = re.compile(r"\[(\d{1,4})/(\d{1,4})\]$")
_COLUMNS = 10
_TITLE_LINES = 10


class _DocumentReader:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.opened = OpenMentions(draft)
        self.words: list[str] = []
        self.speaker = ""
        # For each entity, its mentions in pieces that still lack their last one.
        self.unfinished: dict[str, list[tuple[Opening, int]]] = {}

    def end_sentence(self) -> None:
        if self.words:
            self.draft.sentences.append(tuple(self.words))
            self.words, self.speaker = [], ""

    def read_row(self, row: list[str], line: int, id_field: int | None) -> None:
        place = row[0].strip()
        if place.isdecimal():
            if place == "1" and self.words:  # The blank line between two sentences was lost.
                self.draft.sentences.append(tuple(self.words))
                self.words = []
            first = len(self.draft.speakers)
            self.words.append(row[1].strip() or "_")
            self.draft.speakers.append(self.speaker)
        elif _NOT_A_WORD.match(place):
            first = len(self.draft.speakers)
        else:
            raise self.draft.source.refusal(
                line, f"the first column holds {quoted(place)}; write the word's number, as 1, 1-2 or 1.1"
            )
        if "=" in row[-1] and (entity := _ENTITY.search(row[-1])):
            if "-" in place:
                raise self.draft.source.refusal(line, "Entity= on a range line; move it to the words below")
            self._read_entity(entity[1].strip(), first, line, id_field)

    def _read_entity(self, cell: str, first: int, line: int, id_field: int | None) -> None:
        brackets = self.opened.parse(cell, line)
        if not brackets:
            raise self.draft.source.refusal(
                line, f"Entity= holds {quoted(cell)}; write brackets such as (e1-person, e1) or (e1-person)"
            )
        for label, opens, closes in brackets:
            entity = _entity(label, id_field)
            if opens:
                self.opened.open(entity, first, line)
            if closes:
                self._close(entity, self.opened.close(entity, line), len(self.draft.speakers) - 1)

    def _close(self, entity: str, opening: Opening, last: int) -> None:
        if piece := _PIECE.search(entity):
            entity, number, count = entity[: piece.start()], int(piece[1]), int(piece[2])
            waiting = self.unfinished.setdefault(entity, [])
            if number > 1:
                if not waiting or waiting[-1][1] != number - 1:
                    raise self.draft.source.refusal(
                        opening.line,
                        f"piece {number} of {quoted(entity)} follows no piece {number - 1}; add it",
                    )
                opening = waiting.pop()[0]
            if number < count:
                waiting.append((opening, number))
                return
            self.draft.warn(opening.line, "a mention in pieces is read from its first word to its last")
        if last < opening.token:
            self.draft.warn(opening.line, "a mention of empty nodes alone has no words, and is left out")
        else:
            self.draft.add_mention((opening.token, last), entity, opening.line, opening.order)

    def finish(self) -> Document:
        self.end_sentence()
        self.opened.require_closed()
        for entity, waiting in self.unfinished.items():
            if waiting:
                raise self.draft.source.refusal(
                    waiting[0][0].line, f"a mention of {quoted(entity)} lacks its last piece; add it"
                )
        return self.draft.finish()


def _entity(label: str, id_field: int | None) -> str:
    """The id among a bracket's fields. `id_field` is None where no `# global.Entity` names one."""
    fields = label.split("-")
    if id_field is not None:
        return fields[id_field] if len(fields) > id_field else fields[0]
    # Early GUM writes "person-1" and declares nothing. Its first field alone would merge all persons.
    is_typed = len(fields) > 1 and fields[0].isalpha() and fields[1][:1].isdecimal()
    return "-".join(fields[: 1 + is_typed])


def read(text: str, source: Source) -> Iterator[Document]:
    reader = _DocumentReader(Draft(source, 1))
    begun, id_field = False, None
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip()
        if not line:
            reader.end_sentence()
        elif line[0] != "#":
            if not begun and not line[0].isdecimal() and "\t" not in line and number <= _TITLE_LINES:
                continue
            reader.read_row(_split_row(line, number, source), number, id_field)
            begun = True
        elif comment := _COMMENT.match(line):
            key, value = comment[1].lower(), (comment[2] or "").strip()
            if key.startswith("newdoc"):
                if begun:
                    yield reader.finish()
                reader, begun = _DocumentReader(Draft(source, number, value)), True
            elif key.startswith("speaker"):
                reader.end_sentence()
                reader.speaker = value
            else:
                fields = value.lower().split("-")
                id_field = next((place for place, name in enumerate(fields) if name in ("eid", "grp")), 0)
    if begun:
        yield reader.finish()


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


def write(documents: Sequence[Document], losses: Losses) -> str:
    lines: list[str] = []
    entities = 0  # CorefUD's ids hold through the whole file.
    for number, document in enumerate(documents, 1):
        losses.drop(document, "attributes", "pair_features", "predicted_labels")
        clusters = losses.cluster_numbers(document)
        losses.refuse_crossing(document, clusters)
        lines += _write_document(document, number, [f"e{entities + c + 1}" for c in clusters], losses)
        entities += len(set(clusters))
    return "".join(line + "\n" for line in lines)


def _write_document(document: Document, number: int, entities: list[str], losses: Losses) -> Iterator[str]:
    if not document.tokens:
        losses.note(document, "a document with no words, which is left out")
        return
    cells = ["_"] * len(document.tokens)
    for token, opening, alone, closing in brackets_by_token(document.mentions):
        opens = "".join(f"({entities[mention]}" for mention in opening)
        singles = "".join(f"({entities[mention]})" for mention in alone)
        closes = "".join(f"{entities[mention]})" for mention in closing)
        # With nothing between them, "(e2" and then "e1)" would run together.
        cells[token] = "Entity=" + (singles + closes + opens if closes else opens + singles)
    sentences = join_sentences_under_mentions(document.sentences, document.mentions)
    if len(sentences) < len(document.sentences):
        losses.note(document, "a mention across sentences, which are joined")
    yield f"# newdoc id = {losses.one_line(document.name, document)}"
    yield "# global.Entity = eid-etype-head-other"
    token = 0
    for sentence_number, sentence in enumerate(sentences, 1):
        words = [losses.one_line(word, document) for word in sentence]
        yield f"# sent_id = d{number}-s{sentence_number}"
        speakers = document.speakers[token : token + len(words)] if document.speakers else ("",)
        if len(set(speakers)) > 1:
            losses.note(document, "two speakers in a sentence, which keeps its first")
        if speakers[0]:
            yield f"# speaker = {losses.one_line(speakers[0], document)}"
        yield f"# text = {' '.join(words)}"
        for place, word in enumerate(words, 1):
            yield f"{place}\t{word}\t_\t_\t_\t_\t_\t_\t_\t{cells[token]}"
            token += 1
        yield ""
