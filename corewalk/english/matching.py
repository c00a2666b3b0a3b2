"""How the words of two names or noun phrases match."""

from functools import lru_cache

from corewalk.english import words as lists
from corewalk.english.phrases import MentionType, Phrase, singular

MATCHES = (
    "no_shared_word",
    "identical",
    "same_but_determiner",
    "same_head_fewer_words",
    "same_head_more_words",
    "same_head_other_words",
    "same_head_other_name_or_number",
    "name_forms",
    "names_may_be_one",
    "names_conflict",
    "same_head_shared_word",
    "acronym",
    "title_of_name",
    "most_words_shared",
    "singular_and_plural",
    "i_head_in_j",
    "j_head_in_i",
    "shared_word",
    "synonyms",
)
_NUMBERS = lists.words("one two three four five six seven eight nine ten first second third other last next")
_SYNONYMS = [*lists.table("synonyms for places").items(), *lists.table("other synonyms").items()]
# A noun that is in two rows counts as being in the first.
_SYNONYM_ROW = {
    noun: row for row, (first, others) in reversed(list(enumerate(_SYNONYMS))) for noun in (first, *others)
}


def synonym_row(phrase: Phrase) -> int:
    """Phrases whose heads may well name the same thing share a number. It is -1 for an unlisted head."""
    return _SYNONYM_ROW.get(singular(phrase.head), -1)


@lru_cache(maxsize=2**14)
def matchable_words(phrase: Phrase) -> set[str]:
    """The words by which a phrase can match. Call `closest_match` only if two phrases share one."""
    if phrase.type == MentionType.PRONOUN:
        return set()
    return {
        *phrase.content,
        phrase.head,
        singular(phrase.head),
        _initials(phrase),
        _letters(phrase),
    } - {""}


def closest_match(own: Phrase, other: Phrase, bearers: frozenset[int], other_bearers: frozenset[int]) -> str:
    """One of `MATCHES`. The bearers are whom each phrase can mean, and are empty unless it is a name."""
    if own.text == other.text:
        same_start = own.first_word == other.first_word or own.type == MentionType.NAME
        return "identical" if same_start else "same_but_determiner"
    if bearers and bearers == other_bearers:
        return "name_forms"
    if _initials(own) == _letters(other) or _initials(other) == _letters(own):
        return "acronym"
    if own.name_words and other.name_words and not set(own.name_words).isdisjoint(other.name_words):
        return "names_may_be_one" if bearers & other_bearers else "names_conflict"
    if own.head == other.head and own.is_list == other.is_list:
        if own.content == other.content:
            return "same_but_determiner"
        if own.content <= other.content:
            return "same_head_fewer_words"
        if other.content <= own.content:
            return "same_head_more_words"
        counted = any(word in _NUMBERS or word.isdigit() for word in own.content ^ other.content)
        if counted:
            return "same_head_other_name_or_number"
        return "same_head_shared_word" if len(own.content & other.content) > 1 else "same_head_other_words"
    if lists.TITLES.get(own.head) == other.title or lists.TITLES.get(other.head) == own.title:
        return "title_of_name"
    if 2 * len(own.content & other.content) > len(own.content | other.content):
        return "most_words_shared"
    if singular(own.head) == singular(other.head):
        return "singular_and_plural"
    if own.head in other.content:
        return "i_head_in_j"
    return "j_head_in_i" if other.head in own.content else "shared_word"


def _letters(phrase: Phrase) -> str:
    return phrase.text.replace(".", "")


def _initials(phrase: Phrase) -> str:
    if len(phrase.content) < 2:
        return ""
    name = phrase.text.partition(" ( ")[0].partition(" , ")[0]
    return "".join(word[0] for word in name.split() if word in phrase.content)
