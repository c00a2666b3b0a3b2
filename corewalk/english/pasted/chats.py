"""The layouts in which chats and transcripts are exported, each rewritten as "Nora: hello"."""

import re
from collections import Counter
from collections.abc import Iterator

from corewalk.english import words as lists
from corewalk.english.pasted.lines import is_only_a_name
from corewalk.english.turns import SPEAKER, is_name
from corewalk.text.rewriting import Edit, Rewriting

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*+"
_DATE = (
    rf"(?:\d{{1,4}}(?:[./-]\d{{1,4}}){{1,2}}|[A-Z][a-z]++day|Today|(?:\d\d? {_MONTH}|{_MONTH} \d\d?)|\d{{4}})"
)
_TIME = r"\d\d?(?::\d\d){1,2}(?:\.\d++)?Z?(?: ?[AaPp]\.?[Mm]\b\.?)?"
_STAMP = rf"[\[(]?(?:{_DATE}(?:,? (?:at )?|T)){{0,3}}{_TIME}(?:,? {_DATE})?[\])]?"
_LABEL = re.compile(
    rf"""^[ \t]*+(?:(?P<before>(?-x:{_STAMP}))[ \t|:–—-]*+(?:From[ ]++)?)?(?P<opening>[<\[@~]{{1,2}}[ ]?)?
    (?P<name>(?-x:{SPEAKER}))[>\]]?(?(before)(?:[ ]++[Tt]o[ ]++[\w ()]{{1,40}}+)?)
    (?P<after>[ \t,·–—-]++(?-x:{_STAMP}))?
    (?:[ ]?(?P<colon>:)(?=\s)|(?<=>)(?=[ ])|(?=[ \t]*+\n))(?P<line_end>[ \t]*+\n\n?(?=.*\S))?""",
    re.MULTILINE | re.VERBOSE,
)
# A time above a turn, or a notice of the app after a date and a time, such as "Nora added Owen".
_NOTICE = re.compile(rf"^(?:{_STAMP} *+\n(?=(?:{SPEAKER}):)|{_DATE},? {_TIME} - [^:\n]++$\n?)", re.MULTILINE)
_LOWER_CASE_WORD = re.compile(r"(?<![\w.@/-])[a-z]\w*+(?![@/-]|\.\w)")
_NOT_IN_A_NAME = lists.DETERMINERS | lists.PREPOSITIONS | lists.AUXILIARIES | lists.CLAUSE_OPENERS
_I_OR_YOU = re.compile(r"\b(?:i|you|my|your|me|we)\b", re.IGNORECASE)
# At least one line in so many names a speaker, which a running head or a chapter's title does not.
_LINES_OF_A_TURN = 6


def use_plain_labels(text: Rewriting) -> None:
    if not (labels := _labels(text.text)):
        return
    starts = {label.start() for label in labels}
    text.apply(edit for label in labels for edit in _plain_label(label, label.end() not in starts))
    text.replace(_NOTICE)
    # People who type their names in lower case do the same in their messages.
    names = {word for label in labels for word in label["name"].lower().split()}
    proper = {"i", *filter(is_only_a_name, names)}
    text.replace(_LOWER_CASE_WORD, lambda word: word[0].capitalize() if word[0] in proper else word[0])


def _labels(text: str) -> list[re.Match[str]]:
    """The speakers' labels in the first layout that makes the text a conversation, or none."""
    found = [label for label in _LABEL.finditer(text) if _could_be_a_name(label["name"])]
    lines, is_talk = sum(bool(line.strip()) for line in text.split("\n")), bool(_I_OR_YOU.search(text))
    alone = [label for label in found if label["line_end"] and not label["colon"]]
    timed = [label for label in alone if label["before"] or label["after"]]
    # Times straight below one another are a timetable.
    if _take_turns(timed, lines) and timed == _without_messages(timed):
        return timed

    inline = [label for label in found if label["colon"] or label[0].endswith(">")]
    marked = sum(bool(label["before"] or label["after"] or label["opening"]) for label in inline)
    if marked >= min(lines, 2) or (is_talk and len(inline) == lines > 1):
        return inline
    if _take_turns(inline, lines):
        # Among capitalised names, one "problem:" is only the start of a wrapped line.
        counts = Counter(label["name"] for label in inline)
        is_usual = 3 * sum(map(str.islower, counts)) > len(counts)
        return [label for label in inline if is_usual or is_name(label["name"]) or counts[label["name"]] > 1]

    # "HAMLET." names a speaker, and "Yes." does not. Unlike headings, most speakers come again.
    bare = [
        label for label in alone if is_name(name := label["name"]) and (name.isupper() or name[-1] != ".")
    ]
    bare = _without_messages(bare)
    once = sum(count == 1 for count in Counter(label["name"] for label in bare).values())
    return bare if is_talk and 2 * once < len(bare) and _take_turns(bare, lines) else []


def _could_be_a_name(label: str) -> bool:
    words = label.split()
    return is_name(label.title()) and (len(words) == 1 or _NOT_IN_A_NAME.isdisjoint(words))


def _without_messages(labels: list[re.Match[str]]) -> list[re.Match[str]]:
    """What stands straight below a label is a message, even if it looks like a name, as "Thanks" does."""
    kept = labels[:1]
    for label in labels[1:]:
        if label.start() > kept[-1].end():
            kept.append(label)
    return kept


def _take_turns(labels: list[re.Match[str]], lines: int) -> bool:
    names = {label["name"].lower() for label in labels}
    are_people = len(names) < len(labels) or any(name.split()[0] in lists.GIVEN_NAMES for name in names)
    return len(names) > 1 and are_people and _LINES_OF_A_TURN * len(labels) >= lines


def _plain_label(label: re.Match[str], has_a_message: bool) -> Iterator[Edit]:
    start, end = label.span("name")
    yield label.start(), start, ""
    for word in re.finditer(r"(?<!\S)\w", label["name"]):
        yield start + word.start(), start + word.end(), word[0].upper()
    if label["colon"]:
        yield end, label.start("colon"), ""
        end = label.end("colon")
    else:
        yield end - label["name"].endswith("."), end, ":"
    if has_a_message:
        yield end, label.end(), " " if label["line_end"] else ""
