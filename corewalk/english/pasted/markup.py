"""What surrounds the words and is not read: Project Gutenberg's wrapping, Markdown and footnote marks."""

import html
import re
from collections.abc import Iterator

from corewalk.english.tokenizer import PARAGRAPH_END
from corewalk.english.turns import continues_a_sentence
from corewalk.text.rewriting import Edit, Rewriting

_BOOK_EDGE = re.compile(
    r"^ *+(?:\*{3} ?(?:(START)|END) OF TH(?:E|IS) PROJECT GUTENBERG(?:[^*]{0,300}\*{3}|.*)"
    r"|End of (?:the |this )?Project Gutenberg.*)"
    r"(?(1)\s*+(?:(?:Produced|E-?text prepared|Transcribed) (?:by|from) (?:.++\n){1,9}\n)?)",
    re.MULTILINE | re.IGNORECASE,
)
_ILLUSTRATION = re.compile(r"\[Illustration(?:[:.][^\[\]]{0,500}+)?\]")

_TARGET = r"\((?>(?:[^\s()]|\([^\s()]{0,200}+\)){1,2000})(?: \"[^\"\n]{0,200}+\")?\)"
# A pattern that begins with a plain character is found much faster, so each look behind comes second.
_EMPHASIS = (
    r"(\*(?<![^\W_]\*|[*\\]\*)\*{0,2}+)(?![\s)])(?>(?:(?!\n\n)[^*]){1,2000})(?<![\s\\(])(\1)(?![^\W_])",
    r"(_(?<![\w\\]_)_{0,2}+)(?:[^\W_]++|(?!\s)(?>(?:(?!\n\n)[^_]){1,2000})(?!_++\w))(?<![\s\\])(\1)",
)
# In this order, each pattern's groups are passed over, or its whole match if it has no groups.
_MARKDOWN = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"\A---\n\w++:.*+\n(?:[\w -].*+\n){0,50}?---$",  # Front matter
        r"^ {0,3}(?>(?:> ?)+)",  # Quotations
        r"^ *+(?:```|~~~)[\w+-]*+ *+$",  # Fences
        r"^ *+(?>(?:[-=*_|:] *+){3,})$",  # Rules and underlines
        r"^ {0,3}\[[^\]\n]{1,99}+\]: ++<?(?:https?:|[./#]++\w)\S*+(?: \".*\")?$",  # The targets of links
        rf"!\[[^\[\]\n]{{0,500}}+\]{_TARGET}|<!--[^<>]{{0,2000}}-->|<sup>[^<\n]{{1,30}}+</sup>",
        rf"(\[)(?>(?:[^\[\]]|\[\w++\]){{0,500}})(\]{_TARGET})",  # Links
        r"(\[)(?<![\w.,\]]\[)(?=[^\W\d])[^\[\]]{2,200}+(\]\[[\w -]{0,99}+\])",  # Links by reference
        r"(<)https?://[^\s<>]++(>)",
        r"</?(?:a|b|i|u|em|strong|span|mark)(?: [\w-]++=[^<>\n]{0,500}+)?>",
        r"(`)(?<!``)[^`'\n]{1,200}+(`)(?!`)",
        r"(~~)[^~\n]{1,500}+(~~)",
        *_EMPHASIS * 2,  # Emphasis may lie within emphasis.
        r"(\\)(?:[*_#\[\]().!-]|$)",  # Escapes
    )
]
_HEADING = re.compile(r"^( {0,3}#{1,6} ++).{1,300}?((?: #++)?)$", re.MULTILINE)
_ITEM = re.compile(r"(?:\A|\n)[ \t]*+(?:[-*+•◦▪‣●]|\d{1,2}[.)])[ \t]++(?:\[[ xX]\] )?")
_TABLE_ROW = re.compile(r"^\|.*\|", re.MULTILINE)
_ENTITY = re.compile(r"&(?:nbsp|amp|quot|apos|[lr][sd]quo|[mn]dash|hellip|#\d{2,4});")

_NUMBERS = r"\d{1,3}(?:[,–-] ?\d{1,3}){0,20}\]"
_RAISED = "⁰¹²³⁴-⁹"
_FOOTNOTE_MARKS = [
    re.compile(pattern)
    for pattern in (
        r"\[(?:\^[\w-]{1,30}+\]:?|(?:(?:[Nn]ote|nb?) \d++|edit|update|[a-z ]{3,30}(?: needed|\?))\])",
        # After a space and within a sentence, as in "shown in [12]", a number is a citation, which refers.
        rf'\[(?:(?<=[^\s–-].)|(?<=[.!?”"] .)){_NUMBERS}(?>(?: ?\[{_NUMBERS})*)(?:: ?\d[\d–-]*+(?=\s[A-Z]))?',
        r"\[(?<=\S.)[A-Za-z*†]\](?![a-z])(?<![a-z]\[s\])",
        # The powers in "x²", "km²" and "10³" stay.
        rf'[{_RAISED}](?:(?<=[^\W\d]{{3}}.)|(?<=[.,;:!?”"’)].)|(?<=[A-Za-z][eo].))(?>(?:[,⁻]?[{_RAISED}])*)',
        r"[†‡](?<=\S.)[†‡]*+",
        r'\*(?<=[a-zà-ÿ.,;!?”"]{2}.)\*?+(?![\w*])',
        r"[0-9](?<=[a-z]{3}[.,;].)(?<![Ff]ig..|[Vv]ol..)\d?(?=\s[A-Za-z]|\s*+\Z)",
    )
]


def pass_over_gutenberg(text: Rewriting) -> None:
    text.apply(_outside_the_books(text.text))
    text.replace(_ILLUSTRATION)


def _outside_the_books(text: str) -> Iterator[Edit]:
    """A file may hold several books, or only the start or the end of one."""
    outside: int | None = None
    for number, edge in enumerate(_BOOK_EDGE.finditer(text)):
        if edge[1]:
            yield (edge.start() if number else 0) if outside is None else outside, edge.end(), "\n"
            outside = None
        elif outside is None:
            outside = edge.start()
    if outside is not None:
        yield outside, len(text), ""


def pass_over_markdown(text: Rewriting) -> None:
    for pattern in _MARKDOWN:
        text.replace(pattern)
    text.replace(_ENTITY, lambda entity: html.unescape(entity[0]))
    text.replace(_HEADING, PARAGRAPH_END)
    text.apply(_item_marks(text.text))
    rows = _TABLE_ROW.finditer(text.text)
    text.apply((k, k + 1, PARAGRAPH_END) for row in rows for k in range(*row.span()) if text.text[k] == "|")


def _item_marks(text: str) -> Iterator[Edit]:
    """In wrapped prose, a dash or a number may come to stand at the start of a line without making a list."""
    items = list(_ITEM.finditer(text))
    for number, item in enumerate(items):
        is_next = number > 0 and text.find("\n", items[number - 1].end()) == item.start()
        if is_next or not continues_a_sentence(text, item.start() + 1):
            yield *item.span(), f"{PARAGRAPH_END}\n"


def pass_over_footnote_marks(text: Rewriting) -> None:
    for pattern in _FOOTNOTE_MARKS:
        text.replace(pattern, lambda mark: " " if mark.string[mark.end() : mark.end() + 1].isalnum() else "")
