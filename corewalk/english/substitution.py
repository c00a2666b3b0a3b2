"""The text with each pronoun replaced by its entity's name: "her boat" becomes "Ada's boat"."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from corewalk.english import words as lists
from corewalk.english.analysis import analyse
from corewalk.english.captions import written
from corewalk.english.phrases import is_pronoun, plain_word
from corewalk.english.pronouns import PRONOUNS, Number
from corewalk.text.document import Document

_POSSESSIVES = (lists.POSSESSIVES | lists.words("mine ours yours thine hers theirs")) - {"her"}
# After these, "her" owns nothing.
_AFTER_AN_OBJECT = (
    lists.PREPOSITIONS
    | lists.DETERMINERS
    | lists.RELATIVES
    | lists.AUXILIARIES
    | set(PRONOUNS)
    | lists.listed("function words", "after an object")
) - lists.words("more most many few other several one two three four five every will might being")
_ADJECTIVES_IN_LY = lists.words(
    "only family lovely early daily holy elderly friendly lonely ugly silly reply"
)
_CONTRACTIONS = {"'m": " am", "'re": " are", "'ve": " have", "'ll": " will"}
_BEFORE_A_SENTENCE = frozenset("\"'“‘([_")


class Replacement(NamedTuple):
    """The words that stand in for the pronouns among an entity's mentions."""

    words: str
    is_name: bool
    mentions: list[int]


def substituted(document: Document, entities: Iterable[Replacement]) -> str:
    """A pronoun stays where its entity has only pronouns. Verbs are left as they are."""
    text, pieces, done = document.text, [], 0
    apostrophe = "’" if text.count("’") > text.count("'") else "'"
    for start, end, words in sorted(_replacements(document, entities, apostrophe)):
        pieces += [text[done:start], words]
        done = end
    return "".join([*pieces, text[done:]])


def _replacements(
    document: Document, entities: Iterable[Replacement], apostrophe: str
) -> Iterator[tuple[int, int, str]]:
    tokens, offsets = (*document.tokens, ""), document.token_offsets
    openers = set(_sentence_openers(document))
    opens_a_mention = {first for first, last in document.mentions if last > first}
    for entity in entities:
        if is_pronoun(entity.words):
            continue
        ends = {document.mentions[mention][1] for mention in entity.mentions}
        for place, last in map(document.mentions.__getitem__, _meaning_the_same(document, entity)):
            word, after = plain_word(tokens[place]), plain_word(tokens[place + 1])
            stresses = word.endswith(("self", "selves")) and place - 1 in ends
            # The "'s" of "let's" is "us", but has no place for a name.
            if last > place or not is_pronoun(tokens[place]) or word == "'s" or stresses:
                continue
            name = entity.words if entity.is_name else _as_known(entity.words)
            if place in openers:
                name = name[0].upper() + name[1:]
            if word in _POSSESSIVES or (word == "her" and (place in opens_a_mention or _is_owned(after))):
                is_plural = name.endswith("s") and PRONOUNS[word].number == Number.PLURAL
                name += apostrophe if is_plural else f"{apostrophe}s"
            if after in _CONTRACTIONS:
                yield offsets[place][0], offsets[place + 1][1], name + _CONTRACTIONS[after]
            else:
                yield offsets[place][0], offsets[place][1], name


def _meaning_the_same(document: Document, entity: Replacement) -> list[int]:
    """The mentions at which the entity's words would mean it. "My key" does so only in its owner's speech."""
    words = [word.lower() for word in re.findall(r"\w+", entity.words) if word != "US"]
    persons = {PRONOUNS[word].person for word in words if word in PRONOUNS} - {3}
    if entity.is_name or not persons:
        return entity.mentions
    analysis = analyse(document)

    def voice(mention: int) -> tuple[int, int]:
        hearer = analysis.dialogue.hearer[mention] if 2 in persons else 0
        return analysis.voices[mention], hearer

    sources = (m for m in entity.mentions if entity.words.lower() == written(document, m).lower())
    voices = set(map(voice, sources))
    return [mention for mention in entity.mentions if voice(mention) in voices]


def _sentence_openers(document: Document) -> Iterator[int]:
    """The first word of each sentence, and of each quotation that opens with a capital."""
    start = 0
    for sentence in document.sentences:
        yield start
        for place, (before, token) in enumerate(pairwise(sentence), start + 1):
            if before in _BEFORE_A_SENTENCE and token[:1].isupper():
                yield place
        start += len(sentence)


def _as_known(description: str) -> str:
    """Turn "a ferry" into "the ferry", because the reader knows the ferry by the time "it" refers to it."""
    first, space, rest = description.partition(" ")
    if first.lower() in ("a", "an") and rest:
        return f"the {rest}"
    return first.lower() + space + rest if first.lower() in lists.DETERMINERS else description


def _is_owned(word: str) -> bool:
    is_adverb = word.endswith("ly") and word not in _ADJECTIVES_IN_LY
    return word[:1].isalnum() and word not in _AFTER_AN_OBJECT and not is_adverb
