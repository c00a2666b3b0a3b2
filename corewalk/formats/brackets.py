"""The bracket notation: `[Ada Quill]1 sold [[her]1 boat]_{the boat}`.

A line `# document: NAME` begins a document. After a line `# tokenized`, words are split at spaces
alone and each line is a sentence, so that what is written reads back token for token.
"""

import re
from collections.abc import Iterator, Sequence

from corewalk.core import limits
from corewalk.english.tokenizer import tokenize
from corewalk.formats.columns import brackets_by_token
from corewalk.formats.draft import Draft
from corewalk.formats.losses import Losses
from corewalk.formats.source import FileText, Source
from corewalk.text.document import Document

_HEADER = re.compile(r"^#[ \t]*+document[ \t]*+:(.*)", re.MULTILINE | re.IGNORECASE)
_TOKENIZED = re.compile(r"\s*+#[ \t]*+tokenized[ \t]*+$", re.MULTILINE | re.IGNORECASE)
_LABEL = r"([0-9]++)|_(\w++)|_\{([^{}\n]++)\}"
_MARK = re.compile(rf"\\[][\\#]|\[|\](?:{_LABEL})?")
_LABELLED = re.compile(rf"\](?<!\\\])(?:{_LABEL})")
# Probably meant as a label, but read wholly or partly as text: "]1a", "]_ada-q", "]i", "]₁".
_STRAY_LABEL = re.compile(r"\](?:[0-9]++(?:[A-Za-z_]|[.,][0-9])|_\w++[-.]\w|[i-k]\b|[₀-₉⁰¹²³⁴-⁹])")
_SPACED_LABEL = re.compile(r"\] [0-9]++(?![.,:]?\w)")
_NEEDS_ESCAPE = re.compile(r"[][\\]|^#")


def opens_with_header(file: FileText) -> bool:
    return bool(_HEADER.match(file.head))


def has_label(file: FileText) -> bool:
    return "[" in file.text and bool(_LABELLED.search(file.text))


def read(text: str, source: Source) -> Iterator[Document]:
    name, start, line = None, 0, 1
    for header in _HEADER.finditer(text):
        body = text[start : header.start()]
        if name is not None or body.strip():
            yield _read_document(body, Draft(source, line, name or ""), line)
        name, start, line = header[1].strip(), header.end(), line + body.count("\n")
    yield _read_document(text[start:], Draft(source, line, name or ""), line)


def _read_document(body: str, draft: Draft, line: int) -> Document:
    tokenized = _TOKENIZED.match(body)
    place = tokenized.end() if tokenized else 0
    line += body.count("\n", 0, place)
    pieces: list[str] = []
    length = 0
    opened: list[tuple[int, int, int]] = []
    marked: list[tuple[int, int, str | None, int, int]] = []
    for mark in _MARK.finditer(body, place):
        pieces.append(body[place : mark.start()])
        length += len(pieces[-1])
        line += pieces[-1].count("\n")
        place = mark.end()
        if mark[0][0] == "\\":
            pieces.append(mark[0][1])
            length += 1
        elif mark[0] == "[":
            opened.append((length, line, place))
            if len(opened) > limits.NESTING:
                raise draft.too_deep(line)
        elif not opened:
            raise draft.source.refusal(line, "a ] closes nothing; add its [, or write \\] for a bracket")
        elif body.startswith("_{", place):
            raise draft.source.refusal(line, "a label is empty or never closes; write it as _{words}")
        elif len(marked) >= limits.MENTIONS:
            raise draft.too_many_mentions(line)
        else:
            if _STRAY_LABEL.match(body, mark.start()) or (
                not tokenized and _SPACED_LABEL.match(body, mark.start())
            ):
                draft.warn(line, "what follows a ] is read as text; write a label as ]1, ]_word or ]_{words}")
            start, opening_line, order = opened.pop()
            label = (mark[1] or mark[2] or mark[3] or "").strip()
            marked.append((start, length, label or None, opening_line, order))
    if opened:
        raise draft.source.refusal(opened[0][1], "a [ never closes; add its ], or write \\[ for a bracket")
    text = "".join([*pieces, body[place:]])
    # The line break after a header is not part of the text.
    draft.original_text = text.removeprefix("\n")
    draft.sentences, spans = tokenize(text, [mention[:2] for mention in marked], spaced=bool(tokenized))
    for span, (_, _, label_or_none, opening_line, order) in zip(spans, marked, strict=True):
        if span is None:
            raise draft.source.refusal(opening_line, "brackets with no word; remove them, or write \\[ \\]")
        draft.add_mention(span, label_or_none, opening_line, order)
    return draft.finish()


def write(documents: Sequence[Document], losses: Losses) -> str:
    return "\n".join(_write_document(document, losses) for document in documents)


def _write_document(document: Document, losses: Losses) -> str:
    losses.refuse_crossing(document)
    labels = ["" if number < 0 else str(number + 1) for number in document.label_numbers.tolist()]
    words = [_NEEDS_ESCAPE.sub(r"\\\g<0>", losses.one_line(word, document, "_")) for word in document.tokens]
    for token, opening, alone, closing in brackets_by_token(document.mentions):
        after = "".join(f"]{labels[mention]}" for mention in alone + closing)
        words[token] = "[" * (len(opening) + len(alone)) + words[token] + after
    lines = [f"# document: {losses.one_line(document.name, document)}", "# tokenized"]
    token = 0
    for sentence in document.sentences:
        lines.append(" ".join(words[token : token + len(sentence)]))
        token += len(sentence)
    return "\n".join(lines) + "\n"
