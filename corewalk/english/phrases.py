"""What a mention's own words tell of it: its head, type, gender, number and person.

These are rules for English that need no tagger and no parser.
"""

from bisect import bisect_right
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from corewalk.english import word_lists as lists
from corewalk.english.word_lists import Gender, Number
from corewalk.text.document import Document, Span


class MentionType(IntEnum):
    NAME = 0
    NOUN_PHRASE = 1
    PRONOUN = 2


class Phrase(NamedTuple):
    """One mention's reading. All words are in lower case.

    Attributes:
        text: its words, without a leading "the" or a closing "'s".
        head: its main word; for a pronoun, the subject form ("he" for "his").
        head_place: where the head is among its words.
        title, name_words: "mrs" and ("ada", "quill") for "old Mrs. Ada Quill".
        modifiers: the words before the head, without determiners.
        content: all its words but the little ones.
    """

    type: MentionType
    text: str
    head: str
    head_place: int = 0
    gender: Gender = Gender.UNKNOWN
    number: Number = Number.UNKNOWN
    person: int = 3
    first_word: str = ""
    title: str = ""
    name_words: tuple[str, ...] = ()
    modifiers: frozenset[str] = frozenset()
    content: frozenset[str] = frozenset()
    is_list: bool = False


POSSESSIVE_MARKS = lists.words("'s '")
_BREAKS = lists.words(", ( : ; -- — – [")
_ENDS_HEAD = lists.PREPOSITIONS | lists.RELATIVES | lists.AFTER_THE_HEAD | _BREAKS | lists.words("the a an")
_BEFORE_A_HEAD = lists.POSSESSIVES | lists.words("the a an")
_JOINERS = lists.words("and or nor")
_LITTLE = lists.DETERMINERS | lists.PREPOSITIONS | lists.RELATIVES | _JOINERS | POSSESSIVE_MARKS
_BEFORE_ADJECTIVES = lists.DETERMINERS | POSSESSIVE_MARKS | lists.words("- very most so too")
_ADJECTIVES = lists.words("little old young poor good great small big tall dear long new large fine")
_ADJECTIVE_ENDINGS = ("ful", "ous", "less", "ish", "ive", "ble", "ed", "ly")
_KNOWN_NOUNS = lists.PERSON_NOUNS | lists.THING_NOUNS | lists.PLURAL_NOUNS
_COMMON_WORDS = _KNOWN_NOUNS | _LITTLE | lists.words("here there today yesterday tomorrow now then")


@lru_cache(maxsize=2**16)
def plain_word(token: str) -> str:
    """A token in lower case, with a straight apostrophe and without an abbreviation's full stop."""
    word = token.lower().replace("’", "'")
    return word.strip("_").removesuffix(".") or word


def read_mentions(document: Document) -> list[Phrase]:
    """The reading of each mention, in order."""
    tokens = document.tokens
    seen_in_lower_case = set(filter(str.islower, set(tokens)))
    return [
        _read(tokens[first : last + 1], tokens[last].lower() in seen_in_lower_case)
        for first, last in document.mentions
    ]


def head_token(document: Document, span: Span) -> int:
    """The token that holds the main word of a span."""
    tokens = document.tokens[span[0] : span[1] + 1]
    # A token may hold several words, or none.
    ends = list(accumulate(len(token.split()) for token in tokens))
    return min(span[0] + bisect_right(ends, _read(tokens, False).head_place), span[1])


def mention_types(document: Document) -> tuple[str, ...]:
    """For each mention, "name", "noun phrase" or "pronoun"."""
    return tuple(("name", "noun phrase", "pronoun")[phrase.type] for phrase in read_mentions(document))


@lru_cache(maxsize=2**14)
def _read(tokens: tuple[str, ...], ends_in_common_word: bool) -> Phrase:
    # A pair-feature document holds a whole mention in one token.
    cased = " ".join(tokens).split() or [""]
    words = [plain_word(token) for token in cased]
    if len(words) > 1 and words[-1] in POSSESSIVE_MARKS:
        words.pop()
    pronoun = lists.PRONOUNS.get(words[0])
    is_alone = len(words) == 1 or (len(words) == 2 and words[1].endswith(("self", "selves", "all", "both")))
    if pronoun and is_alone and cased[0] != "US":
        family, person, gender, number = pronoun
        return Phrase(MentionType.PRONOUN, words[0], family, 0, gender, number, person, words[0])

    place, is_list = _find_head(words, cased)
    head = words[place]
    # "Cheuk - yan" is one word, in three tokens.
    begin = place - 2 if place > 1 and words[place - 1] == "-" else place
    is_name = cased[begin].lstrip("_")[:1].isupper() and head not in _LITTLE
    if len(words) == 1 and (ends_in_common_word or head in _COMMON_WORDS) and not _is_given_name(head):
        is_name = False
    title, name_words = _split_name(words[: place + 1], cased) if is_name else ("", ())
    return Phrase(
        type=MentionType.NAME if is_name else MentionType.NOUN_PHRASE,
        text=" ".join(words[1:] if words[0] == "the" and len(words) > 1 else words),
        head=head,
        head_place=place,
        gender=Gender.UNKNOWN if is_list else _gender(head, title, name_words),
        number=Number.PLURAL if is_list or _is_plural(words[0], head, is_name) else Number.SINGULAR,
        first_word=words[0],
        title=title,
        name_words=() if is_list else name_words,
        modifiers=frozenset(words[:place]) - _LITTLE - _BREAKS,
        content=frozenset(word for word in words if word[:1].isalnum()) - _LITTLE,
        is_list=is_list,
    )


def _find_head(words: Sequence[str], cased: Sequence[str]) -> tuple[int, bool]:
    """The place of the last word before whatever follows the head, and whether "and" joins two heads."""
    end, is_list = len(words), False
    for place in range(1, len(words)):
        word, before = words[place], words[place - 1]
        if before in ("-", "such", "all", "both", "half") or words[place + 1 : place + 2] == ["-"]:
            continue
        if word == "," or word in _JOINERS:
            if _is_adjective(before) and cased[place - 1].islower():
                continue
            is_list = word == "and" or (word == "," and _continues_a_list(words[place + 1 :]))
        elif before in _BEFORE_A_HEAD or not (
            word in _ENDS_HEAD or _is_participle_after_noun(words, cased, place)
        ):
            continue
        end = place
        break
    while end > 1 and not any(character.isalnum() for character in words[end - 1]):
        end -= 1
    return end - 1, is_list


def _continues_a_list(rest: Sequence[str]) -> bool:
    return "and" in rest[1:6] and _ENDS_HEAD.isdisjoint(set(rest[: rest.index("and")]) - {",", "the", "a"})


def _is_adjective(word: str) -> bool:
    return word not in _KNOWN_NOUNS and (word in _ADJECTIVES or word.endswith(_ADJECTIVE_ENDINGS))


def _is_participle_after_noun(words: Sequence[str], cased: Sequence[str], place: int) -> bool:
    """As in "a man standing by the door", and not as in "the old drawing room"."""
    word, before = words[place], words[place - 1]
    if (
        len(word) < 5
        or not word.endswith(("ing", "ed"))
        or word in _KNOWN_NOUNS
        or not cased[place].islower()
    ):
        return False
    if place + 1 == len(words) or before in _BEFORE_ADJECTIVES or _is_adjective(before):
        return False
    return before in _KNOWN_NOUNS or words[place + 1] in _LITTLE


def _is_given_name(word: str) -> bool:
    return word in lists.MALE_NAMES or word in lists.FEMALE_NAMES


def _split_name(words: Sequence[str], cased: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    """The title and the other words in the run of capitalised words that ends at the head."""
    begin = len(words) - 1
    while begin and cased[begin - 1][:1].isupper() and words[begin - 1] not in _LITTLE | _ADJECTIVES:
        begin -= 1
    titles = [place for place in range(begin, len(words) - 1) if words[place] in lists.TITLES]
    return (words[titles[-1]], tuple(words[titles[-1] + 1 :])) if titles else ("", tuple(words[begin:]))


def _gender(head: str, title: str, name_words: Sequence[str]) -> Gender:
    if title in lists.MALE_TITLES or title in lists.FEMALE_TITLES:
        return Gender.MALE if title in lists.MALE_TITLES else Gender.FEMALE
    if head in lists.THING_NOUNS and not (name_words and _is_given_name(name_words[0])):
        return Gender.NEUTER
    if name_words and _is_given_name(name_words[0]):
        return Gender.MALE if name_words[0] in lists.MALE_NAMES else Gender.FEMALE
    if head in lists.MALE_NOUNS:
        return Gender.MALE
    return Gender.FEMALE if head in lists.FEMALE_NOUNS else Gender.UNKNOWN


def _is_plural(first_word: str, head: str, is_name: bool) -> bool:
    if head in lists.PLURAL_NOUNS or first_word in ("these", "those", "many", "several", "two", "three"):
        return True
    if first_word in ("a", "an", "this") or head in lists.SINGULARS_IN_S or (is_name and first_word != "the"):
        return False
    return head.endswith("s") and not head.endswith(("ss", "us", "is", "'s"))
