"""How the words of two mentions match, and which names are forms of one name."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from functools import lru_cache

import numpy as np

from corewalk.english import word_lists as lists
from corewalk.english.phrases import MentionType, Phrase
from corewalk.english.word_lists import Gender
from corewalk.features.feature import binned, choice
from corewalk.features.rich import lexicon
from corewalk.features.sides import Array, Side, Text, once, per_mention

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
_LEVEL = {name: level for level, name in enumerate(MATCHES)}
_NUMBERS = lists.words("one two three four five six seven eight nine ten first second third other last next")
_MARRIED = lists.words("mrs madame mme lady")


def _genders_differ(first: Phrase, second: Phrase) -> bool:
    return first.gender != second.gender and Gender.UNKNOWN not in (first.gender, second.gender)


def _names_agree(first: Phrase, second: Phrase) -> bool:
    """The shorter name is part of the longer, and neither gender nor title speaks against it."""
    short, long = sorted((first.name_words, second.name_words), key=len)
    if not short or not set(short) <= set(long) or first.number != second.number:
        return False
    if _genders_differ(first, second):
        return False
    titles = {first.title, second.title}
    if "miss" in titles and titles & _MARRIED:
        return False
    # A bare surname is seldom the woman who is called "Mrs." or "Miss" elsewhere.
    titled, other = (first, second) if first.title else (second, first)
    is_bare_surname = not other.title and other.gender == Gender.UNKNOWN and len(other.name_words) == 1
    return not (titled.title in ("mrs", "miss") and is_bare_surname and other.head == titled.head)


@per_mention
def name_group(text: Text) -> Array:
    """One number for the forms of one name, or -1. A short form joins the commonest that it fits."""
    if text.naming is not None:
        return text.naming.meaning
    keys = [(phrase.title, phrase.name_words) for phrase in text.phrases]
    counts = Counter(keys)
    examples = {key: phrase for key, phrase in zip(keys, text.phrases, strict=True) if phrase.name_words}
    group_of: dict[Hashable, int] = {}
    members: list[list[Phrase]] = []
    sizes: Counter[int] = Counter()
    with_word: dict[str, dict[int, None]] = defaultdict(dict)
    for key in sorted(examples, key=lambda key: (-len(key[1]), not key[0])):
        phrase = examples[key]
        fitting = [
            group
            for group in list(with_word[phrase.head])[-20:]
            if _names_agree(phrase, members[group][0])
            and not any(_genders_differ(phrase, other) for other in members[group])
            and (phrase.head == members[group][0].head or members[group][0].gender != Gender.NEUTER)
        ]
        group = group_of[key] = max(fitting, key=sizes.__getitem__, default=len(members))
        if not fitting:
            members.append([])
        members[group].append(phrase)
        sizes[group] += counts[key]
        for word in phrase.name_words:
            with_word[word][group] = None
    return np.array([group_of.get(key, -1) for key in keys], dtype=np.int32)


def _compare(own: Phrase, other: Phrase, same_group: bool) -> str:
    if own.text == other.text:
        same_start = own.first_word == other.first_word or own.type == MentionType.NAME
        return "identical" if same_start else "same_but_determiner"
    if same_group:
        return "name_forms"
    if _initials(own) == _letters(other) or _initials(other) == _letters(own):
        return "acronym"
    if own.name_words and other.name_words and not set(own.name_words).isdisjoint(other.name_words):
        return "names_may_be_one" if _names_agree(own, other) else "names_conflict"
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
    if own.head == other.title or other.head == own.title:
        return "title_of_name"
    if 2 * len(own.content & other.content) > len(own.content | other.content):
        return "most_words_shared"
    if lexicon.singular(own.head) == lexicon.singular(other.head):
        return "singular_and_plural"
    if own.head in other.content:
        return "i_head_in_j"
    return "j_head_in_i" if other.head in own.content else "shared_word"


def _letters(phrase: Phrase) -> str:
    return phrase.text.replace(".", "")


def _initials(phrase: Phrase) -> str:
    if phrase.type != MentionType.NAME or len(phrase.content) < 2:
        return ""
    name = phrase.text.partition(" ( ")[0].partition(" , ")[0]
    return "".join(word[0] for word in name.split() if word in phrase.content)


@per_mention
def _wording(text: Text) -> Array:
    """One number for mentions that read alike; 0 for all pronouns."""
    numbers: dict[Phrase, int] = {}
    return np.array(
        [
            0 if p.type == MentionType.PRONOUN else numbers.setdefault(p, len(numbers) + 1)
            for p in text.phrases
        ],
        dtype=np.intp,
    )


@per_mention
def _word_bits(text: Text) -> Array:
    """Each word of a mention sets one of 64 bits: mentions with no bit in common share no word."""
    bit_of: dict[str, int] = {}
    masks = [
        sum({1 << bit_of.setdefault(word, len(bit_of) % 64) for word in _matchable(phrase)})
        for phrase in text.phrases
    ]
    return np.array(masks, dtype=np.uint64)


@lru_cache(maxsize=2**14)
def _matchable(phrase: Phrase) -> set[str]:
    if phrase.type == MentionType.PRONOUN:
        return set()
    return {
        *phrase.content,
        phrase.head,
        lexicon.singular(phrase.head),
        _initials(phrase),
        _letters(phrase),
    } - {""}


@once
def _wordings(text: Text) -> dict[int, tuple[Phrase, int, set[str]]]:
    numbers, firsts = np.unique(_wording(text), return_index=True)
    groups = name_group(text)[firsts].tolist()
    phrases = [text.phrases[first] for first in firsts.tolist()]
    return dict(
        zip(numbers.tolist(), zip(phrases, groups, map(_matchable, phrases), strict=True), strict=True)
    )


@per_mention
def _synonym_row(text: Text) -> Array:
    rows = [lexicon.SYNONYM_ROW.get(lexicon.singular(phrase.head), -1) for phrase in text.phrases]
    return np.array(rows, dtype=np.int8)


@choice(*MATCHES)
def word_match(i: Side, j: Side) -> Array:
    """The closest way in which the words of two names or noun phrases match."""
    found = ((_synonym_row(i) == _synonym_row(j)) & (_synonym_row(i) >= 0)) * np.int8(_LEVEL["synonyms"])
    places = np.flatnonzero((_word_bits(i) & _word_bits(j)) != 0)
    text, wordings = i.whole, _wordings(i.whole)
    width = text.size + 1
    keys, inverse = np.unique(
        _wording(text)[i.mentions[places]] * width + _wording(text)[j.mentions[places]], return_inverse=True
    )
    levels = []
    for key in keys.tolist():
        (own, group, words), (other, other_group, other_words) = wordings[key // width], wordings[key % width]
        levels.append(
            0 if words.isdisjoint(other_words) else _LEVEL[_compare(own, other, group == other_group >= 0)]
        )
    matched = np.array(levels, dtype=np.int8)[inverse]
    found[places] = np.where(matched > 0, matched, found[places])
    return found


def count_earlier(keys: Iterable[Hashable]) -> Array:
    """For each key, how many times it came before."""
    seen: dict[Hashable, int] = {}
    counts = []
    for key in keys:
        counts.append(seen.get(key, 0))
        seen[key] = counts[-1] + 1
    return np.array(counts, dtype=np.int32)


@per_mention
def earlier_with_head(text: Text) -> Array:
    return count_earlier(phrase.head for phrase in text.phrases)


@per_mention
def _novelty(text: Text) -> Array:
    same_text = count_earlier(phrase.text for phrase in text.phrases) > 0
    same_name = (count_earlier(name_group(text).tolist()) > 0) & (name_group(text) >= 0)
    return np.where(same_text, 2, (earlier_with_head(text) > 0) | same_name).astype(np.int8)


@choice("i_head_is_new", "i_head_came_before", "i_text_came_before")
def i_novelty(i: Side) -> Array:
    """Whether an earlier mention has the head, or all the words, of mention i."""
    return _novelty(i)


@choice("j_head_is_new", "j_head_came_before", "j_text_came_before")
def j_novelty(j: Side) -> Array:
    """Whether an earlier mention has the head, or all the words, of mention j."""
    return _novelty(j)


@choice(None, "nearest_same_head", "second_same_head", "further_same_head")
def head_distance(i: Side, j: Side) -> Array:
    """How far away j is, counting only the mentions with i's head."""
    return binned(np.abs(earlier_with_head(i) - earlier_with_head(j)), (1, 2, 3)) * (i.head == j.head)
