"""Writing CoNLL-U. A document that was read from CoNLL-U keeps every line, and only its entities change."""

import re
from collections.abc import Iterator, Sequence
from itertools import count

from corewalk.english.phrases import head_token
from corewalk.formats.columns import brackets_by_token
from corewalk.formats.conllu import COMMENT, Frame, Mark, field_names, id_place, read_with_frames
from corewalk.formats.losses import Losses
from corewalk.formats.source import Source
from corewalk.text.document import Document, Span, text_order
from corewalk.text.editing import join_sentences_under_mentions

_STANDARD = "# global.Entity = eid-etype-head-other"
# CorefUD asks that these be the same for all mentions of an entity.
_OF_THE_ENTITY = ("etype", "identity")
_MARKS = re.compile(r"\s*+(?:Entity|coref_chains)=", re.IGNORECASE)
_RELATIONS = re.compile(r"\s*+(?:Bridge|SplitAnte|Split)=")
_HEAD_COLUMN = 6


def write(documents: Sequence[Document], losses: Losses) -> str:
    frames = [_frame(document, number, losses) for number, document in enumerate(documents, 1)]
    # An entity's id must be unique in the whole file.
    taken = {mark.entity.removeprefix("e") for frame, _ in frames for mark in frame.marks}
    fresh = (number for number in map(str, count(1)) if number not in taken)
    lines: list[str] = []
    in_force = ""
    for document, (frame, is_unchanged) in zip(documents, frames, strict=True):
        if not document.tokens:
            losses.note(document, "a document with no words, which is left out")
            continue
        if not is_unchanged:
            _mark_entities(document, frame, fresh, losses)
        declaration = frame.declaration or _STANDARD
        if declaration != in_force and declaration not in frame.lines:
            frame.lines.insert(1 if _is_newdoc(frame.lines[0]) else 0, declaration)
        in_force = declaration
        # The scorer compares `# newdoc` lines, so do not add one to a lone document that had none.
        if frame.name != document.name and (frame.name or len(documents) > 1):
            lines.append(f"# newdoc id = {losses.one_line(document.name, document)}")
            frame.lines = [line for line in frame.lines if not _is_newdoc(line)]
        lines += frame.lines
    return "".join(line + "\n" for line in lines)


def _is_newdoc(line: str) -> bool:
    comment = COMMENT.match(line)
    return comment is not None and comment[1].lower().startswith("newdoc")


def _frame(document: Document, number: int, losses: Losses) -> tuple[Frame, bool]:
    """The lines to write, and whether they mark the document's entities already."""
    sentences = join_sentences_under_mentions(document.sentences, document.mentions)
    if document.conllu_source:
        for original, frame in read_with_frames(document.conllu_source + "\n\n", Source(document.name)):
            added = sorted(set(document.mentions) - set(original.mentions))
            if original.sentences == document.sentences and len(original.sentences) == len(
                join_sentences_under_mentions(original.sentences, added)
            ):
                same = (original.mentions, original.labels) == (document.mentions, document.labels)
                return frame, same and bool(frame.declaration)
        losses.say(document, "its words or sentences were changed, so its other columns are left out")
    if len(sentences) < len(document.sentences):
        losses.note(document, "a mention across sentences, so the sentences are joined")
    frame = Frame(document.name, _STANDARD)
    frame.lines += [f"# newdoc id = {losses.one_line(document.name, document)}", _STANDARD]
    for sentence_number, sentence in enumerate(sentences, 1):
        words = [losses.one_line(word, document) for word in sentence]
        frame.lines.append(f"# sent_id = d{number}-s{sentence_number}")
        token = len(frame.word_lines)
        speakers = document.speakers[token : token + len(words)] if document.speakers else ("",)
        if len(set(speakers)) > 1:
            losses.note(document, "two speakers in a sentence, so only the first is kept")
        if speakers[0]:
            frame.lines.append(f"# speaker = {losses.one_line(speakers[0], document)}")
        frame.lines.append(f"# text = {' '.join(words)}")
        frame.word_lines += range(len(frame.lines), len(frame.lines) + len(words))
        frame.lines += [f"{place}\t{word}" + "\t_" * 8 for place, word in enumerate(words, 1)] + [""]
    return frame, False


def _mark_entities(document: Document, frame: Frame, fresh: Iterator[str], losses: Losses) -> None:
    names, place = field_names(frame.declaration or _STANDARD), id_place(frame.declaration or _STANDARD)
    marks = _marks(document, frame, map(("e{}" if names[place] == "eid" else "{}").format, fresh), losses)
    brackets: list[tuple[Span, str, str]] = []
    firsts: dict[str, dict[str, str]] = {}
    for mark in sorted(marks, key=lambda mark: mark.pieces):
        # With no declaration, early GUM's "person-1" is all id.
        given = mark.label if frame.declaration or not re.match(r"[A-Za-z]++-\d", mark.label) else ""
        fields = dict.fromkeys(names, "") | dict(zip(names, given.split("-", len(names) - 1), strict=False))
        first = firsts.setdefault(mark.entity, fields)
        fields |= {name: first[name] for name in _OF_THE_ENTITY if name in fields}
        if "head" in fields and not fields["head"].isdecimal():
            fields["head"] = str(_head(document, frame, mark))
        for number, piece in enumerate(mark.pieces, 1):
            entity = mark.entity + (f"[{number}/{len(mark.pieces)}]" if len(mark.pieces) > 1 else "")
            brackets.append((piece, "-".join((fields | {names[place]: entity}).values()).rstrip("-"), entity))
    brackets.sort(key=lambda bracket: text_order(bracket[0]))
    cells = {}
    for line, opening, alone, closing in brackets_by_token([bracket[0] for bracket in brackets]):
        opens = "".join(f"({brackets[each][1]}" for each in opening)
        singles = "".join(f"({brackets[each][1]})" for each in alone)
        closes = "".join(f"{brackets[each][2]})" for each in closing)
        # With nothing between them, "(e2" and then "e1)" would run together.
        cells[line] = "Entity=" + (singles + closes + opens if closes else opens + singles)
    for line, text in enumerate(frame.lines):
        if text[:1].isdecimal() and (line in cells or "=" in text):
            columns, _, last = text.rpartition("\t")
            others = [each for each in last.split("|") if each != "_" and not _MARKS.match(each)]
            kept = [each for each in others if not _RELATIONS.match(each)]
            if kept != others:
                losses.say(document, "its entities changed, so Bridge= and SplitAnte= are left out")
            if line in cells:
                kept.insert(sum(each.lower() < "entity" for each in kept), cells[line])
            frame.lines[line] = f"{columns}\t{'|'.join(kept) or '_'}"


def _marks(document: Document, frame: Frame, fresh: Iterator[str], losses: Losses) -> list[Mark]:
    """A mark for each mention, and the file's marks that were not read as mentions (empty or repeated)."""
    clusters = losses.cluster_numbers(document)
    losses.refuse_crossing(document, clusters)
    by_span: dict[Span | None, Mark] = {}
    unread = []
    for mark in sorted(frame.marks, key=lambda mark: mark.order):
        if mark.span is None or by_span.setdefault(mark.span, mark) is not mark:
            unread.append(mark)
    ids = {mark.entity for mark in frame.marks if "-" not in mark.entity}
    entities: dict[int, str] = {}
    marks = []
    for span, cluster, label in zip(
        document.mentions, clusters, document.labels or [None] * len(clusters), strict=True
    ):
        if cluster not in entities:
            entities[cluster] = label if label is not None and label in ids else next(fresh)
        new = Mark("", "", ((frame.word_lines[span[0]], frame.word_lines[span[1]]),), span, 0)
        marks.append(by_span.get(span, new)._replace(entity=entities[cluster]))
    if ids.intersection(entities.values()):
        return marks + [mark for mark in unread if mark.span is None or mark.span in document.mentions]
    # These are predictions, which must not take credit for the gold links of mentions that were never read.
    return marks + [mark._replace(entity=next(fresh)) for mark in unread if mark.span is None]


def _head(document: Document, frame: Frame, mark: Mark) -> int:
    """The head's place among the mention's nodes, from 1. It comes from the tree, or else from a rule."""
    lines = [line for first, last in mark.pieces for line in range(first, last + 1)]
    rows = {line: frame.lines[line].split("\t") for line in lines if frame.lines[line][:1].isdecimal()}
    nodes = {line: row for line, row in rows.items() if "-" not in row[0]}
    inside = {row[0] for row in nodes.values()}
    for place, row in enumerate(nodes.values(), 1):
        if row[_HEAD_COLUMN].isdecimal() and row[_HEAD_COLUMN] not in inside and row[3] != "PUNCT":
            return place
    line = frame.word_lines[head_token(document, mark.span)] if mark.span else None
    return list(nodes).index(line) + 1 if line in nodes else 1
