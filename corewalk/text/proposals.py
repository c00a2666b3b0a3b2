"""Propose the mentions of English text: pronouns, names and simple noun phrases.

Each word gets a one-letter class from word lists, endings and its neighbours; a regular expression
over those letters then finds the phrases. Where spaCy is installed with a model, its parse is used.
"""

import importlib.util
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from corewalk.text.document import Span, text_order
from corewalk.text.proposal_words import CLASSES, FORMS_OF_VERBS, NOUNS_OR_VERBS, SUBJECTS, TAKES_A_VERB

# d determiner   t this, that   p pronoun   o possessive pronoun   s 's   n noun   N name   a adjective
# 9 number   v verb   x auxiliary   r adverb   f of   i other preposition   c and, or   w other word   . mark
_MODIFIERS = r"(?:[anN9]|r(?=a)|(?<=a)[c,](?=a)|-(?=[anN9]))"
_PHRASE = re.compile(rf"(?P<base>(?:d?[dto])?{_MODIFIERS}{{0,8}}(?:[nN]|(?<=[N$])9))|(?P<alone>[pt]|(?<=i)9)")
_ADJECTIVE = re.compile(r"..(?:ous|ful|less|ible|able|ical|ional|ive|ic|ial|ual|ish|ary|ural|tal|ular|est)$")
_NOUN_ENDING = re.compile(r"(?:tion|sion|ment|ness|ity|ship|ism|ist|ance|ence)s?$")
_LONGEST = 40
_SPACY_MODELS = ("en_core_web_lg", "en_core_web_md", "en_core_web_sm")
_SPACY_CHUNK = 20_000


def propose(sentence: Sequence[str]) -> list[Span]:
    """The likely mentions of one tokenized sentence, in text order. They nest, and never cross.

    >>> propose("Ada Quill sold her boat to the mayor of Hull .".split())
    [(0, 1), (3, 4), (3, 3), (6, 9), (9, 9)]
    """
    classes = _classify(sentence)
    spans = {(place, place) for place, kind in enumerate(classes) if kind == "o"}
    phrases: list[Span] = []
    for found in _PHRASE.finditer(classes):
        first, last = found.start(), found.end() - 1
        if phrases and phrases[-1][1] == first - 2 and classes[first - 1] == "s":
            owner = phrases.pop()[0]  # The treebanks count "'s" as part of the owner's mention.
            spans.add((owner, first - 1))
            first = owner if last - owner < _LONGEST else first
        phrases.append((first, last))
    # "the mayor of Hull" is one mention with another inside, so each phrase reaches to the chain's end.
    following = None
    for first, last in reversed(phrases):
        joins = following and following[0] == last + 2 and classes[last + 1] == "f" and classes[last] != "p"
        following = (
            (first, following[1])
            if following and joins and following[1] - first < _LONGEST
            else (first, last)
        )
        spans.add(following)
    return sorted(spans, key=text_order)


def looks_english(words: Sequence[str]) -> bool:
    """English text has a function word in about every other place. A few words prove nothing."""
    lettered = [word.lower() for word in words if word[:1].isalpha()]
    in_latin = sum(word[0] < "\u0250" for word in lettered)
    known = sum(word in CLASSES and len(word) > 1 for word in lettered)
    return 2 * in_latin >= len(lettered) and (len(lettered) < 20 or 7 * known > len(lettered))


def _classify(sentence: Sequence[str]) -> str:
    lower = [word.lower().replace("’", "'") for word in sentence]
    classes: list[str] = []
    before = before_word = ""
    for place, word in enumerate(sentence):
        after = lower[place + 1] if place + 1 < len(lower) else "."
        listed = CLASSES.get(lower[place])
        is_capital = word[:1].isupper() and word != "I"
        if is_capital and before not in ("", '"') and (not listed or listed == "a" or word in ("May", "US")):
            kind = "N"
        elif listed:
            kind = _listed_class(lower[place], listed, before, before_word, after)
        elif not any(map(str.isalpha, word)):
            kind = "9" if word[:1].isdigit() else _mark_class(word)
        else:
            kind = _open_class(lower[place], before, before_word, after)
            kind = "N" if is_capital and kind == "n" else kind
        classes.append(kind)
        if kind != "r":  # "she quickly left" is "she left".
            before, before_word = kind, lower[place]
    return "".join(classes)


def _mark_class(word: str) -> str:
    if word in ('"', "“", ":"):
        return '"'
    return {",": ",", "-": "-", "$": "$", "%": "n", "&": "N"}.get(word, ".")


def _listed_class(word: str, listed: str, before: str, before_word: str, after: str) -> str:
    next_class = CLASSES.get(after, "n" if after[:1].isalnum() else ".")
    if word == "her":
        return "o" if next_class in "na9" else "p"
    if word == "that":
        points = before in ("", '"', "i", "f", "c") and next_class not in "dpo"
        return "t" if points or (before in "vx" and next_class == ".") else "w"
    if word == "'s":
        return "s" if before in ("n", "N") and next_class in "na9" else "x"
    if word == "'":
        return "s" if before in ("n", "N") and before_word.endswith("s") else "."
    return listed


def _open_class(word: str, before: str, before_word: str, after: str) -> str:
    next_class = CLASSES.get(after, "n" if after[:1].isalpha() else ".")
    in_phrase = before in ("d", "o", "s", "a", "9")
    if word.endswith("ly") and len(word) > 4:
        return "r"
    if _NOUN_ENDING.search(word[-6:]) and word not in FORMS_OF_VERBS:
        return "n"
    if len(word) > 4 and word.endswith(("ed", "ing")) and not word.endswith(("eed", "thing")):
        if in_phrase or (word.endswith("ed") and before in ("i", "f") and next_class == "n"):
            return "a" if word.endswith("ed") else "n"
        return "v"
    if before_word in SUBJECTS or before_word in TAKES_A_VERB:
        return "v"
    if word in FORMS_OF_VERBS:
        return "n" if in_phrase else "v"
    if _ADJECTIVE.search(word[-8:]) and not (in_phrase and next_class not in "nac" and after != ","):
        return "a"
    if in_phrase or (before in ("i", "f") and before_word != "to"):
        return "n"
    has_object = next_class in "do" or (next_class == "p" and after not in SUBJECTS)
    if has_object or (before == "p" and word.endswith("s")):
        return "v"
    if word in NOUNS_OR_VERBS:
        agrees = before in ("n", "N") and before_word.endswith("s") != word.endswith("s")
        is_verb = before_word == "to" or (agrees and next_class not in ".fxc") or (before == "N" and agrees)
        return "v" if is_verb else "n"
    return "n"


@cache
def spacy_pipeline() -> Any:
    """The largest English spaCy model that is installed, or None. Nothing is ever downloaded."""
    for name in _SPACY_MODELS:
        if importlib.util.find_spec(name) and importlib.util.find_spec("spacy"):
            try:
                import spacy

                return spacy.load(name, exclude=["lemmatizer", "ner"])
            except Exception:  # A model for another version of spaCy fails in many ways.
                continue
    return None


def parse_with_spacy(text: str, pipeline: Any) -> Iterator[tuple[tuple[str, ...], list[Span]]]:
    """Each sentence's tokens, and its mentions counted from the sentence's start."""
    for chunk in _chunks(text):
        for sentence in pipeline(chunk).sents:
            yield tuple(token.text for token in sentence), spacy_mentions(sentence)


def spacy_mentions(sentence: Any) -> list[Span]:
    """The phrase under each noun and pronoun that does not merely modify another."""
    spans = set()
    for token in sentence:
        is_head = token.pos_ in ("NOUN", "PROPN", "PRON") and token.dep_ not in ("compound", "nmod", "expl")
        if is_head and token.tag_ not in ("WP", "WDT", "WP$", "EX"):
            first, last = token.left_edge.i, token.right_edge.i
            for child in token.rights:
                if child.dep_ in ("appos", "cc", "conj"):
                    last = min(last, child.left_edge.i - 1)
            while last > token.i and token.doc[last].is_punct:
                last -= 1
            while first < token.i and token.doc[first].is_punct:
                first += 1
            if sentence.start <= first and last < min(sentence.end, first + _LONGEST):
                spans.add((first - sentence.start, last - sentence.start))
    return sorted(spans, key=text_order)


def _chunks(text: str) -> Iterator[str]:
    """Paragraphs with single spaces, cut where they are long enough to strain the parser's memory."""
    for paragraph in re.split(r"\n[^\S\n]*+\n", text):
        words = " ".join(paragraph.split())
        start = 0
        while start < len(words):
            end = start + _SPACY_CHUNK
            if end < len(words):
                end = words.rfind(". ", start, end) + 1 or words.rfind(" ", start, end) + 1 or end
            if chunk := words[start:end].strip():
                yield chunk
            start = end
