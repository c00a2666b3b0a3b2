"""What a feature is given: the two sides of many pairs "i refers to j", as arrays."""

from collections.abc import Callable, Container, Iterable, Mapping
from functools import wraps
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from propcache.api import cached_property

from corewalk.core.arrays import BoolArray, IntArray
from corewalk.encoder.terms import Terms
from corewalk.english.analysis import analyse
from corewalk.text.document import Document

Array = NDArray[Any]
WordTables = Mapping[str, Mapping[str, str]]
Result = TypeVar("Result")


class Words:
    """An array of strings that compares as fast as one of numbers.

    Compare it with another of the same document, or with one string.
    """

    def __init__(self, codes: IntArray, vocabulary: dict[str, int]) -> None:
        self.codes = codes
        self._vocabulary = vocabulary

    def __eq__(self, other: "Words | str") -> BoolArray:  # type: ignore[override]
        return self.codes == (other.codes if isinstance(other, Words) else self._vocabulary.get(other, -1))

    def __ne__(self, other: "Words | str") -> BoolArray:  # type: ignore[override]
        return ~(self == other)

    def isin(self, words: Container[str]) -> BoolArray:
        return np.array([word in words for word in self._vocabulary], dtype=bool).take(self.codes)

    def take(self, places: IntArray) -> "Words":
        return Words(self.codes.take(places), self._vocabulary)

    def tolist(self) -> list[str]:
        words = list(self._vocabulary)
        return [words[code] for code in self.codes.tolist()]


class Text:
    """What features may read of one document: its analysis, a model's word tables and an encoder's output.

    The document has lost its gold labels. Each array has one value for each mention, and a `Side` offers the
    same arrays with one value for each pair.
    """

    def __init__(self, document: Document, tables: WordTables, encoded: Terms | None = None) -> None:
        self.document, self.tables, self.encoded = document.without_labels(), tables, encoded
        self.analysis = analysis = analyse(document)
        self.phrases, self.size = analysis.phrases, analysis.size
        self.known: dict[object, Any] = {}
        self._vocabulary: dict[str, int] = {}

        self.index = np.arange(self.size, dtype=np.int32)
        self.start, self.end, self.sentence = analysis.start, analysis.end, analysis.sentence
        self.is_name, self.is_pronoun = analysis.is_name, analysis.is_pronoun
        self.text = self.as_words(phrase.text for phrase in self.phrases)
        self.head = self.as_words(phrase.head for phrase in self.phrases)
        self.first_word = self.as_words(phrase.first_word for phrase in self.phrases)
        facts = [(phrase.type, phrase.gender, phrase.number, phrase.person) for phrase in self.phrases]
        self.type, self.gender, self.number, self.person = np.array(facts, np.int8).reshape(-1, 4).T.copy()

    @cached_property
    def word_before(self) -> Words:
        return self.as_words(self.analysis.words[first - 1] for first, _ in self.document.mentions)

    @cached_property
    def word_after(self) -> Words:
        return self.as_words(self.analysis.words[last + 1] for _, last in self.document.mentions)

    def as_words(self, strings: Iterable[str]) -> Words:
        codes = [self._vocabulary.setdefault(string, len(self._vocabulary)) for string in strings]
        return Words(np.array(codes, dtype=np.int32), self._vocabulary)


class Side:
    """The mentions i, or the mentions j, of many pairs. Each attribute has one value for each pair."""

    index: IntArray
    start: IntArray
    end: IntArray
    sentence: IntArray
    text: Words
    head: Words
    first_word: Words
    word_before: Words
    word_after: Words
    type: IntArray
    gender: IntArray
    number: IntArray
    person: IntArray
    is_name: BoolArray
    is_pronoun: BoolArray

    def __init__(self, whole: Text, mentions: IntArray) -> None:
        self.whole = whole
        self.mentions = mentions.astype(np.intp)
        self.known: dict[object, Any] = {}

    def __getattr__(self, name: str) -> Any:
        if name not in Side.__annotations__:
            raise AttributeError(f"a mention has no {name!r}; it has {', '.join(Side.__annotations__)}")
        setattr(self, name, getattr(self.whole, name).take(self.mentions))
        return getattr(self, name)

    def each(self, function: Callable[[tuple[str, ...]], Any]) -> Any:
        """`function` of each mention's tokens: a number, a truth value or a string."""
        document = self.whole.document
        values = [function(document.tokens[first : last + 1]) for first, last in document.mentions]
        are_strings = all(isinstance(value, str) for value in values)
        return (self.whole.as_words(values) if are_strings else np.array(values)).take(self.mentions)


def once(function: Callable[[Text], Result]) -> Callable[[Text], Result]:
    """Work `function` out once for a document, however many features ask."""

    @wraps(function)
    def remembered(text: Text) -> Result:
        if function not in text.known:
            text.known[function] = function(text)
        return text.known[function]

    return remembered


def per_mention(function: Callable[[Text], Array]) -> Callable[[Text | Side], Array]:
    """Wrap a function that gives a value for each mention, so that a `Side` gets one for each pair."""
    for_mentions = once(function)

    @wraps(function)
    def values(of: Text | Side) -> Array:
        if isinstance(of, Text):
            return for_mentions(of)
        if function not in of.known:
            of.known[function] = for_mentions(of.whole).take(of.mentions)
        return of.known[function]

    return values
