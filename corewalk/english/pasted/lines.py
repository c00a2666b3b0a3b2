"""What a line end means. It may break a word, or end a name or a heading that has no full stop."""

import re
from collections.abc import Iterator

from corewalk.english import words as lists
from corewalk.english.finder.network import shipped_network
from corewalk.english.tokenizer import OPENS_A_SENTENCE, PARAGRAPH_END
from corewalk.text.rewriting import Edit, Rewriting

_WORD = re.compile(r"[^\W\d_]++(?:[-‐‑][^\W\d_]++)*")
_BROKEN_WORD = re.compile(r"(?<!\w)(\w++)[-‐‑][ \t]*+\n[ \t]*+(?=(\w++)(-\w)?)")
# These are listed among the finder's words, but after a line end they are nearly always part of a word.
_ENDING = re.compile(
    r"(?!up|in|be)\w{1,2}|ing|ings|ers|ment|tion|ness|less|ful|able|ably|ally|est|ish|ist|ity|ent|ant"
)
_LEAVES_A_PHRASE_OPEN = (
    lists.DETERMINERS | lists.PREPOSITIONS | lists.AUXILIARIES | lists.CLAUSE_OPENERS | set(lists.TITLES)
)
_NAMES_AND_WORDS = lists.words("will may mark bill rose hope grace pat sue rob art dawn jack frank max ray")
_WITHIN_A_NAME = lists.words("of the de da di du la le van von der den bin al")
_OPENS_A_HEADING = lists.listed("around names", "headings") | lists.DETERMINERS
# A line with less than this share of the letters of a line beside it was not wrapped.
_SHORT_LINE = 0.6
_MOST_WORDS_OF_A_NAME = 6


def join_broken_words(text: Rewriting) -> None:
    """Read "Fair-\\nfield" as "Fairfield", and "well-\\nknown" as "well-known"."""
    if broken := list(_BROKEN_WORD.finditer(text.text)):
        used = set(_WORD.findall(_BROKEN_WORD.sub(r"\1_", text.text).lower()))
        text.apply((word.end(1), word.end(), _between(word, used)) for word in broken)


def _between(word: re.Match[str], used: set[str]) -> str:
    """The text's own spelling elsewhere decides, then the finder's vocabulary, then the parts' looks."""
    vocabulary, first, second, joined = shipped_network().vocabulary, word[1], word[2], word[1] + word[2]
    if f"{first}-{second}".lower() in used or not joined.isalpha():
        return "-"
    if joined.lower() in used or joined in vocabulary or joined.lower() in vocabulary:
        return ""
    if word[3] or word.string[word.start() - 1] == "-":  # As in "mother-in-law"
        return "-"
    if second in ("and", "or"):
        return "- "
    if second[0].isupper() and not first.isupper():
        return "" if first in ("Mc", "Mac") else "-"
    is_a_word = first in ("co", "ex", "re") or (len(first) > 2 and {first.lower(), first} & vocabulary.keys())
    are_words = is_a_word and second in vocabulary
    # "London-based" describes something, whereas "Fairfield" is a name.
    is_name = first.istitle() and not second.endswith(("ed", "ing", "born", "made", "like", "known", "style"))
    return "-" if are_words and not is_name and not _ENDING.fullmatch(second) else ""


def end_lone_lines(text: Rewriting) -> None:
    # In a text with no full stop, the tokenizer ends a sentence at every line.
    if re.search("[.!?]", text.text):
        text.apply(_lone_line_ends(text.text))


def _lone_line_ends(text: str) -> Iterator[Edit]:
    """A name gets a full stop, without which the encoder would read "Ada Quill Tom Reed" as one name."""
    lines, end, opens_a_sentence, is_lone = ["", *text.split("\n"), ""], -1, True, False
    for above, whole, below in zip(lines, lines[1:], lines[2:], strict=False):
        line, end = whole.strip(" \t"), end + len(whole) + 1
        is_signature = above.endswith(",") and len(above.split()) <= 2
        is_name = (opens_a_sentence or is_signature) and _looks_like_a_name(line)
        if below.strip():
            width = max(len(above), len(below))
            is_lone = (opens_a_sentence or is_name) and _stands_alone(line, below.strip(), width, is_name)
        else:
            is_lone = is_lone and is_name
        if is_lone:
            word, _, rest = line.lower().partition(" ")
            is_heading = word in _OPENS_A_HEADING or (not rest and not is_only_a_name(word))
            last = end - len(whole) + len(whole.rstrip())
            yield last, last, f".{PARAGRAPH_END}" if is_name and not is_heading else PARAGRAPH_END
        opens_a_sentence = is_lone or not (line[-1:].isalnum() or line.endswith((",", ";")))


def _stands_alone(line: str, below: str, width: int, is_name: bool) -> bool:
    if not (line and (line[-1].isalnum() or line[-1] == ")") and below.lstrip('"“‘')[:1].isupper()):
        return False
    words, following = line.split(), below.split()[0]
    if words[-1].lower() in _LEAVES_A_PHRASE_OPEN and not (is_name and len(words) > 1):
        return False
    is_short = len(line) + len(following) < _SHORT_LINE * width
    if is_name:
        is_one_name = not re.search("[,;]|['’]s", line)
        return is_short or (is_one_name and (len(words) > 1 or _looks_like_a_name(below)))
    # A farewell such as "Best wishes" is about as long as the name below it.
    is_short = is_short or (len(words) <= 3 and line[0].isupper() and _looks_like_a_name(below))
    # "She met Margaret" may go on with "Fairfield".
    return is_short and (not words[-1].istitle() or following in OPENS_A_SENTENCE)


def is_only_a_name(word: str) -> bool:
    """Whether a word in lower case is a name or is unknown, and is no common word as well."""
    return word not in _NAMES_AND_WORDS and (
        word in lists.GIVEN_NAMES or word not in shipped_network().vocabulary
    )


def _looks_like_a_name(line: str) -> bool:
    words = [word for word in line.split() if word not in _WITHIN_A_NAME]
    are_capitalised = all(word[0].isupper() and word[-1] not in ":!?" for word in words)
    is_short = 0 < len(words) <= _MOST_WORDS_OF_A_NAME
    return is_short and are_capitalised and line.endswith(words[-1]) and line[-1].isalpha()
