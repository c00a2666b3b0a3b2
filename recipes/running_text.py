"""A corpus document as untokenized text, and its mentions on whatever tokens that text is given."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate, chain
from pathlib import Path

from corewalk.english.tokenizer import tokenize
from corewalk.formats import read_upload
from corewalk.formats.source import Finder
from corewalk.text.document import Document, Span

_JOINS_THE_WORD_BEFORE = re.compile(r"[,.;:!?)\]”’]+|n['’]t|['’](?:s|m|d|re|ve|ll)", re.IGNORECASE)
_JOINS_THE_WORD_AFTER = frozenset("([“‘")
_DASHES = ("--", "—")
_OPENS_AND_CLOSES = ('"', "'", "_")
_LEAST_SHARED = 0.8


def running_text(document: Document) -> str:
    """GUM records its text. LitBank does not, so its tokens are joined by rule, in one paragraph."""
    if document.format != "conllu":
        return _printed(document.sentences)
    source = Path(document.source).read_text(encoding="utf-8")
    return " ".join(
        line or "\n\n" for line in re.findall(r"^# (?:newpar$|text = (.*))", source, re.MULTILINE)
    )


def _printed(sentences: Sequence[Sequence[str]]) -> str:
    pieces: list[str] = []
    is_open = dict.fromkeys(_OPENS_AND_CLOSES, False)
    joins_next = True
    for sentence in sentences:
        for place, token in enumerate(sentence):
            joins = joins_next or token in _DASHES or bool(_JOINS_THE_WORD_BEFORE.fullmatch(token))
            joins_next = token in _JOINS_THE_WORD_AFTER or token in _DASHES
            if token == "'" and place and sentence[place - 1].endswith("s"):
                joins = True
            elif token in is_open:
                is_open[token] = place < len(sentence) - 1 and (place == 0 or not is_open[token])
                joins, joins_next = joins or not is_open[token], is_open[token]
            pieces.append(token if joins else " " + token)
    return "".join(pieces)


def gold_spans_on(tokens: Sequence[str], gold: Document) -> list[Span | None]:
    """Each gold mention among `tokens`, or None where one of its edges lies inside a token.

    Reading passes over markup and normalises letters, so the two texts are aligned piece by piece.
    """
    (pieces, edges), (gold_pieces, gold_edges) = _pieces(tokens), _pieces(gold.tokens)
    alignment = SequenceMatcher(None, gold_pieces, pieces, autojunk=False)
    if alignment.ratio() < _LEAST_SHARED:
        raise ValueError(f"{gold.name}: the text does not have its words")
    token_at = {edge: token for token, edge in enumerate(edges)}
    place: dict[int, int | None] = {}
    for kind, start, end, found_start, found_end in alignment.get_opcodes():
        if kind in ("equal", "delete"):
            step = 1 if kind == "equal" else 0
            place |= {edge: token_at.get(found_start + step * (edge - start)) for edge in range(start, end)}
        place |= {start: token_at.get(found_start), end: token_at.get(found_end)}
    ends = [(place.get(gold_edges[first]), place.get(gold_edges[last + 1])) for first, last in gold.mentions]
    return [None if start is None or end is None or start == end else (start, end - 1) for start, end in ends]


def _pieces(tokens: Sequence[str]) -> tuple[list[str], list[int]]:
    """The runs of letters and the other characters, and the piece at which each token begins."""
    split = [re.findall(r"[^\W_]+|\S", token) for token in tokens]
    return list(chain.from_iterable(split)), list(accumulate(map(len, split), initial=0))


def found_in(text: str | bytes, style: str, finder: Finder | None = None) -> Document:
    return read_upload("text", text, "text", mentions=style, finder=finder).documents[0]


def retokenized(document: Document) -> Document:
    """The document on corewalk's own tokens. LitBank's are much the same, but GUM splits at hyphens."""
    sentences, _ = tokenize(running_text(document))
    spans = gold_spans_on(list(chain.from_iterable(sentences)), document)
    clusters = [[spans[mention] for mention in members if spans[mention]] for members in document.gold_groups]
    return Document.from_tokens(sentences, clusters=clusters, name=document.name)
