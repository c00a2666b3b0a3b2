"""Tell the formats apart by content. A damaged file of a format still counts as that format."""

import re
from itertools import pairwise

from corewalk.formats import brackets, conll, mention_table
from corewalk.formats.columns import parse_brackets
from corewalk.formats.conll_layout import NOTHING

_HEAD = 2**16
_JSON_START = re.compile(r"""\s*+(?:\[\s*+)?\{\s*+(?:["'}]|\w++\s*+:|\Z)""")
_JSON_KEY = re.compile(r'"(?:sentences|clusters|mentions|mention_clusters|pair_features)"\s*+:\s*+[\[{]')
_JSON_ARRAY = re.compile(
    r'\s*+(?:\[\s*+\]\s*+\Z|(?>(?:\[\s*+){2,})(?:["\]{]|\d++\s*+[],]|\Z)|\[\s*+"[^"\n]*+"\s*+,)'
)
_CONLLU_COMMENT = re.compile(
    r"^#[ \t]*+(?:newdoc\b|sent_id\b|global\.entity\b)", re.IGNORECASE | re.MULTILINE
)
_CONLLU_ROW = re.compile(r"^\d++(?:[-.]\d++)?(?:\t[^\t\n]*+){8}\t([^\t\n]*+)", re.MULTILINE)
_CONLLU_ENTITY = re.compile(r"[\s|]Entity=\(")
# Read as prose, their markup would become words and mentions.
_FOREIGN = {
    "RTF; save it as plain text": re.compile(r"\s*+\{\\rtf"),
    "XML or HTML; convert it to CoNLL, or save its words as plain text": re.compile(
        r"\s*+<(?:\?xml|!doctype|html|doc)[\s>]", re.IGNORECASE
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
    """The name of a format that is known and not read, with what to do about it."""
    return next((advice for advice, start in _FOREIGN.items() if start.match(text)), None)


def detect(text: str, suffix: str = "") -> str:
    """The name of the format. A file's `suffix` only decides where its content does not."""
    head = text[:_HEAD] if text[:1].strip() else text.lstrip()[:_HEAD]
    if brackets.HEADER.match(head):
        return "brackets"
    if _JSON_START.match(head) and not (brackets.has_label(head) and '":' not in head):
        return "jsonl"
    if conll.BEGIN.search(head):
        return "conll"
    if _CONLLU_COMMENT.search(head):
        return "conllu"
    if mention_table.is_table(head, suffix):
        return "csv"
    if _is_headless_conll(head):
        return "conll"
    if _CONLLU_ROW.search(head) or _CONLLU_ENTITY.search(head):
        return "conllu"
    if _JSON_KEY.search(head):
        return "jsonl"
    if brackets.has_label(text):
        return "brackets"
    if _JSON_ARRAY.match(head) or suffix in (".json", ".jsonl", ".jsonlines"):
        return "jsonl"
    if suffix in (".csv", ".tsv"):
        return "csv"
    if suffix == ".conllu":
        return "conllu"
    return "conll" if suffix.endswith("conll") else "text"


def _is_headless_conll(head: str) -> bool:
    """Most lines are as wide as the next, and end in a bracket or in the sign for none."""
    lines = [line for line in head.split("\n")[:500] if line.strip() and not line.startswith("#")]
    rows = [line.split("\t") if "\t" in line else line.split() for line in lines]
    last_cells = [row[-1].strip() for row in rows if len(row) > 1]
    empty = sum(cell in NOTHING or cell == "O" for cell in last_cells)
    marked = sum(bool(parse_brackets(cell)) and "=" not in cell for cell in last_cells)
    even = sum(len(row) == len(following) for row, following in pairwise(rows))
    return empty > 0 and marked > 0 and empty + marked > 0.8 * len(rows) and 2 * even >= len(rows)
