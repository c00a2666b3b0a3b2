"""Finding a file's format from its content. A damaged file of a format still counts as that format."""

import re
from typing import get_args

from corewalk.formats.registry import FORMATS, PLAIN_TEXT, Clue, FileFormat
from corewalk.formats.source import FileText

_HEAD = 2**16
_BLOCKS = "p|div|h[1-6]|ul|ol|li|table|tr|article|section|main|header|nav|blockquote|figure"
# Formats that corewalk cannot read. Taken for plain text, their markup would become words and mentions.
_FOREIGN = {
    "RTF; save it as plain text": re.compile(r"\s*+\{\\rtf"),
    "XML or HTML; convert it to CoNLL, or save its words as plain text": re.compile(
        # A whole page, a part that opens with a block, or a block on a line of its own near the top.
        rf"\s*+(?:<!--[^>]*+>\s*+)?<(?:\?xml|!doctype|html|doc|head|body|meta|style|{_BLOCKS})[\s>]"
        rf"|[^{{\[,]{{0,300}}?\n *+<({_BLOCKS})[ >].{{0,5000}}?</\1>",
        re.IGNORECASE,
    ),
    "subtitles; save their words as plain text, with 'Name:' before each speaker's words": re.compile(
        r"\s*+(?:WEBVTT\b|\[Script Info\]|(?:\d++\s++)?\d++:[\d:.,]++ *+--> *+\d++:\d\d"
        r"|\d++:\d\d:\d\d\.\d++,\d++:)"
    ),
    "WebAnno TSV; export it as CoNLL-2012": re.compile(r"\s*+#FORMAT=WebAnno"),
    **{
        f"its own {kind} files as documents; {advice}": re.compile(
            rf'\s*\{{\s*"format"\s*:\s*"corewalk-{kind}"'
        )
        for kind, advice in (
            ("exercise", "open it on the Learn page"),
            ("workspace", "open it under Workspace file on the Data page"),
            ("model", "open it on the Train page, or give it as --model-file"),
        )
    },
    "SACR's curly brackets; convert them to CoNLL, or write [Ada]1": re.compile(
        r'(?!\s*+[\[{]\s*+["{\[])(?s:.){0,2000}?\{[\w#]++:\w++="[^"\n]*+"[ ,]'
    ),
    "LitBank's .ann files, which lack the words; load its CoNLL files instead": re.compile(
        r"\s*+(?:MENTION\s++T\d++\s++\d|(?:COREF|COP|APPOS)\s++T\d++\s)"
    ),
    "CorefUD 0.x, with ClusterId and MentionSpan; get release 1.0 or later": re.compile(
        r"(?s:.){0,20000}?[\s|]ClusterId(?:\[\d++\])?=\S*?\|Mention"
    ),
    "GAP's pronouns with two names; give whole clusters, as JSON with 'text' and 'clusters'": re.compile(
        r"\s*+ID[\s,;]++Text[\s,;]++Pronoun[\s,;]++Pronoun-offset"
    ),
    "BookNLP's tables; load the book's text, or convert them to CoNLL": re.compile(
        r"\s*+(?:paragraph_ID\s++sentence_ID|COREF\s++start_token|quote_start\s++quote_end)\s"
    ),
    "MUC's SGML; convert it to CoNLL": re.compile(r"(?s:.){0,2000}?<COREF\s++ID="),
    "brat's standoff; convert it to CoNLL": re.compile(r"T\d++\t\S++ \d++ \d++[\t;]"),
}


def foreign_format(text: str) -> str | None:
    """If the text is in a format that corewalk cannot read, that format's name and what to do about it."""
    return next((advice for advice, start in _FOREIGN.items() if start.match(text)), None)


def detect(text: str, ending: str) -> FileFormat:
    """The format with the strongest clue. The file's `ending` decides only if the content gives no clue."""
    file = FileText(text, text[:_HEAD] if text[:1].strip() else text.lstrip()[:_HEAD], ending)
    for clue in get_args(Clue):
        for format in FORMATS.values():
            if clue in format.clues and format.clues[clue](file):
                return format
    return next((format for format in FORMATS.values() if ending.endswith(format.endings)), PLAIN_TEXT)
