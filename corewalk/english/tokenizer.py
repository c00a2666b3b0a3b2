"""Split text into sentences and tokens, as the English treebanks do, by rule.

A word is a run of anything but white space and punctuation, so that other scripts keep their
combining marks and joiners, and no character but white space is ever dropped or changed.
"""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from corewalk.text.boundaries import outside_mentions, split_at
from corewalk.text.document import Span

_PUNCTUATION = r"!-/:-@\[-^`{-~¡«»¿£¥€،؛؟।॥\u2010-\u2027\u2030-\u205e\u3001-\u3003\u3008-\u3011！（），：；？"
_LETTER = rf"[^\s_{_PUNCTUATION}]"
_TITLES = "Mr|Mrs|Ms|Mx|Dr|Prof|Rev|Gen|Sen|Rep|Gov|Col|Capt|Lt|Sgt|Hon|Pres|St|Mt|Messrs|Mme|Mlle|vs|v|cf"
_SHORT_FORMS = "Jr|Sr|Inc|Ltd|Co|Corp|Bros|Ave|etc|al|Fig|Vol|pp|Jan|Feb|Aug|Sept|Oct|Nov|Dec|Ph\\.D"
# Words that are capitalised only because they open a sentence, and so are no surname after an initial.
_OPENERS = (
    "The|A|An|This|That|These|Those|There|He|She|It|They|We|I|You|His|Her|Its|Their|Our|My|Your|But|And|So|Yet|"
    "In|On|At|For|If|As|When|While|After|Before|Then|Now|However|What|Who|Why|How|No|Nobody|Everyone|Both"
)
# Before Python 3.11.5 a possessive quantifier on a group matches wrongly, so groups are atomic instead.
_TOKEN = re.compile(
    rf"""(?:https?://|www\.)(?>(?:[^\s<>"()\[\].,;:!?]|[.,;:!?](?=[^\s<>"()\[\].,;:!?]))+)
    | (?>(?:[A-Za-z]\.){{2,}}) | (?:{_TITLES}|{_SHORT_FORMS})\.
    | [A-HJ-Z]\.(?=\s[A-Z])(?!\s(?:{_OPENERS})(?![\w.]))
    | {_LETTER}++(?>(?:(?:['’&@]|_++|(?<=\d)[.,:/](?=\d)|(?<=[a-z])\.(?=[a-z])|[-‐‑]){_LETTER}++)*)
    | \.{{2,}}+ | -{{2,}}+ | _++ | [!?]++ | \S""",
    re.VERBOSE,
)
_CLITIC = re.compile(r"(?<=.)(?:n['’]t|['’](?:s|m|d|re|ve|ll))$", re.IGNORECASE)
_SPACED_TOKEN = re.compile(r"\S++")
_NEVER_ENDS = re.compile(rf"(?:{_TITLES}|[A-Z]|e\.g|i\.e)\.")
_STOPS = frozenset(".!?…。！？؟।॥")
_CLOSERS = frozenset("\"'”’»)]」』）_")
OPENS_A_SENTENCE = frozenset(_OPENERS.split("|"))
PARAGRAPH_END = "\u2029"
_BLOCK = 2**17


def tokenize(
    text: str, marked: Sequence[tuple[int, int]] = (), *, spaced: bool = False
) -> tuple[list[tuple[str, ...]], list[Span | None]]:
    """The sentences of `text`, and the tokens of each `marked` range of characters (None if it has none).

    A token never reaches over the edge of a marked range, and no sentence ends inside one. With
    `spaced`, the text is tokenized already: words lie between spaces and sentences are lines.

    >>> tokenize("Ada's boat sank. She didn't.", [(0, 3)])
    ([('Ada', "'s", 'boat', 'sank', '.'), ('She', 'did', "n't", '.')], [(0, 0)])
    """
    edges = sorted({edge for pair in marked for edge in pair})
    starts, ends = array("q"), array("q")
    for start, end in _token_ranges(text, spaced):
        for edge in edges[bisect_right(edges, start) : bisect_left(edges, end)] if edges else ():
            starts.append(start)
            ends.append(edge)
            start = edge
        starts.append(start)
        ends.append(end)
    tokens = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    ranges = [(bisect_left(starts, start), bisect_right(ends, end) - 1) for start, end in marked]
    spans = [(first, last) if first <= last else None for first, last in ranges]

    gaps = [text[end:start] for end, start in zip(ends, starts[1:], strict=False)]
    if spaced:
        breaks = [place for place, gap in enumerate(gaps, 1) if "\n" in gap]
    else:
        breaks = outside_mentions(list(_sentence_breaks(tokens, gaps)), [span for span in spans if span])
    return split_at(tokens, breaks), spans


def iterate_sentences(text: str) -> Iterator[tuple[str, ...]]:
    """The sentences of a long text, a block at a time, so that the caller can stop early."""
    start = 0
    while start < len(text):
        end = start + _BLOCK
        if end < len(text):
            cuts = (text.rfind(mark, start, end) + 1 for mark in ("\n\n", ". ", "\n", " "))
            end = next((cut for cut in cuts if cut > start + _BLOCK // 2), end)
        yield from tokenize(text[start:end])[0]
        start = end


def breaks_among_tokens(tokens: Sequence[str]) -> list[int]:
    """Where sentences begin in a text whose white space is lost. Straight quotes open and close in turn."""
    gaps, quotes = [], 0
    for token in tokens:
        quotes += token == '"'
        gaps.append("" if token in _CLOSERS and (token != '"' or quotes % 2 == 0) else " ")
    return list(_sentence_breaks(list(tokens), gaps[1:])) if all(tokens) else []


def _token_ranges(text: str, spaced: bool) -> Iterator[tuple[int, int]]:
    for found in (_SPACED_TOKEN if spaced else _TOKEN).finditer(text):
        start, end = found.span()
        word = found[0]
        if not spaced and ("'" in word or "’" in word) and (clitic := _CLITIC.search(word)):
            yield start, start + clitic.start()
            start += clitic.start()
        yield start, end


def _sentence_breaks(tokens: list[str], gaps: list[str]) -> Iterator[int]:
    # Text with no full stop at all, as a list or a poem, has a sentence a line.
    by_lines = not any(token[-1] in _STOPS for token in tokens)
    stop = ""
    for place, gap in enumerate(gaps, 1):
        before, token = tokens[place - 1], tokens[place]
        if before[-1] in _STOPS:
            stop = before
        elif before not in _CLOSERS:
            stop = ""
        ends_paragraph = gap.count("\n") > (0 if by_lines else 1) or PARAGRAPH_END in gap
        if ends_paragraph or (stop and _starts_sentence(stop, gap, token)):
            stop = ""
            yield place


def _starts_sentence(stop: str, gap: str, token: str) -> bool:
    if token[0] in _STOPS or token in (",", ";", ":") or (token in _CLOSERS and not gap):
        return False
    if not gap:
        return stop in "。！？"
    if stop[0].isalpha():  # A short form, whose full stop may or may not end the sentence too.
        return token in OPENS_A_SENTENCE and not _NEVER_ENDS.fullmatch(stop)
    return not token[0].islower() or stop == "."
