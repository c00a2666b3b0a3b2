"""What a mention's words tell about it: its head, gender, number and person.

These are rules for English that need no tagger and no parser. They do not judge which mentions are names:
`names.py` does that afterwards, with the whole document in view.
"""

from bisect import bisect_right
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from corewalk.english import words as lists
from corewalk.english.pronouns import PRONOUNS, Gender, Number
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
        content: its words, without determiners, prepositions and conjunctions.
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
_AFTER_THE_HEAD = lists.listed("function words", "after the head")
_ENDS_HEAD = lists.PREPOSITIONS | lists.RELATIVES | _AFTER_THE_HEAD | _BREAKS | lists.words("the a an")
_BEFORE_A_HEAD = lists.POSSESSIVES | lists.words("the a an")
_JOINERS = lists.words("and or nor")
_FUNCTION_WORDS = lists.DETERMINERS | lists.PREPOSITIONS | lists.RELATIVES | _JOINERS | POSSESSIVE_MARKS
_BEFORE_ADJECTIVES = lists.DETERMINERS | POSSESSIVE_MARKS | lists.words("- very most so too")
_ADJECTIVES = lists.words("little old young poor good great small big tall dear long new large fine")
_ADJECTIVE_ENDINGS = ("ful", "ous", "less", "ish", "ive", "ble", "ed", "ly")
_SINGULARS_WITH_S = lists.listed("others", "singulars with s")
_PLURAL_OPENERS = lists.words("these those many several two three")
_ENDEARMENTS = lists.words("dear dearest love darling pet")
_OTHERS_OWN = lists.words("his her their your")
_IRREGULAR_PLURALS = {
    "men": "man",
    "women": "woman",
    "children": "child",
    "gentlemen": "gentleman",
    "wives": "wife",
}


@lru_cache(maxsize=2**16)
def plain_word(token: str) -> str:
    """A token in lower case, with a straight apostrophe and without an abbreviation's full stop."""
    word = token.lower().replace("’", "'")
    return word.strip("_").removesuffix(".") or word


def is_pronoun(text: str) -> bool:
    return plain_word(text) in PRONOUNS and text != "US"


@lru_cache(maxsize=2**14)
def singular(noun: str) -> str:
    """A rough singular, which is good enough to look a noun up or to match it with its plural."""
    if noun.endswith("ies"):
        return noun[:-3] + "y"
    if noun.endswith(("sses", "ches", "shes")):
        return noun[:-2]
    is_plural = len(noun) > 3 and noun.endswith("s") and not noun.endswith(("ss", "us", "is"))
    return noun[:-1] if is_plural else _IRREGULAR_PLURALS.get(noun, noun)


def belongs_to_its_scene(phrase: Phrase) -> bool:
    """Whether the phrase, like "her mother" or "sir", is likely to mean somebody else a chapter later."""
    is_call = phrase.text == phrase.head and phrase.head in lists.COMMON_PEOPLE
    return is_call or phrase.head in _ENDEARMENTS or phrase.first_word in _OTHERS_OWN


def head_token(document: Document, span: Span) -> int:
    """The token that holds the main word of a span."""
    tokens = document.tokens[span[0] : span[1] + 1]
    # A token may hold several words, or none.
    ends = list(accumulate(len(token.split()) for token in tokens))
    return min(span[0] + bisect_right(ends, read_phrase(tokens).head_place), span[1])


@lru_cache(maxsize=2**14)
def read_phrase(tokens: tuple[str, ...]) -> Phrase:
    """A mention with these tokens, read as a pronoun or as a noun phrase."""
    # A pair-feature document holds a whole mention in one token.
    cased = " ".join(tokens).split() or [""]
    words = [plain_word(token) for token in cased]
    if len(words) > 1 and words[-1] in POSSESSIVE_MARKS:
        words.pop()
    is_alone = len(words) == 1 or (len(words) == 2 and words[1].endswith(("self", "selves", "all", "both")))
    if is_alone and is_pronoun(cased[0]):
        family, person, gender, number = PRONOUNS[words[0]]
        return Phrase(MentionType.PRONOUN, words[0], family, 0, gender, number, person, words[0])

    place, is_list = _find_head(words, cased)
    head = words[place]
    return Phrase(
        type=MentionType.NOUN_PHRASE,
        text=" ".join(words[1:] if words[0] == "the" and len(words) > 1 else words),
        head=head,
        head_place=place,
        gender=Gender.UNKNOWN if is_list else _gender(head),
        number=Number.PLURAL if is_list or _is_plural(words[0], head, is_name=False) else Number.SINGULAR,
        first_word=words[0],
        modifiers=frozenset(words[:place]) - _FUNCTION_WORDS - _BREAKS,
        content=frozenset(word for word in words if word[:1].isalnum()) - _FUNCTION_WORDS,
        is_list=is_list,
    )


@lru_cache(maxsize=2**14)
def as_name(phrase: Phrase, title: str, name_words: tuple[str, ...], gender: int) -> Phrase:
    """The same phrase, once it is known to be a name. If its `gender` is unknown, the head noun decides."""
    is_plural = _is_plural(phrase.first_word, phrase.head, is_name=True)
    return phrase._replace(
        type=MentionType.NAME,
        title=title,
        name_words=name_words,
        gender=Gender(gender) or phrase.gender,
        number=Number.PLURAL if is_plural else Number.SINGULAR,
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
    return word not in lists.COMMON_NOUNS and (word in _ADJECTIVES or word.endswith(_ADJECTIVE_ENDINGS))


def _is_participle_after_noun(words: Sequence[str], cased: Sequence[str], place: int) -> bool:
    """As in "a man standing by the door", and not as in "the old drawing room"."""
    word, before = words[place], words[place - 1]
    if (
        len(word) < 5
        or not word.endswith(("ing", "ed"))
        or word in lists.COMMON_NOUNS
        or not cased[place].islower()
    ):
        return False
    if place + 1 == len(words) or before in _BEFORE_ADJECTIVES or _is_adjective(before):
        return False
    return before in lists.COMMON_NOUNS or words[place + 1] in _FUNCTION_WORDS


def _gender(head: str) -> Gender:
    if head in lists.THINGS:
        return Gender.NEUTER
    if head in lists.MALE_NOUNS:
        return Gender.MALE
    return Gender.FEMALE if head in lists.FEMALE_NOUNS else Gender.UNKNOWN


def _is_plural(first_word: str, head: str, is_name: bool) -> bool:
    if head in lists.PLURALS_WITHOUT_S or first_word in _PLURAL_OPENERS:
        return True
    if first_word in ("a", "an", "this") or head in _SINGULARS_WITH_S or (is_name and first_word != "the"):
        return False
    return head.endswith("s") and not head.endswith(("ss", "us", "is", "'s"))
