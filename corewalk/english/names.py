"""Which mentions are names, and each name's title and words.

A capital letter is not enough to go by. The reader also weighs how the rest of the document writes a word, so
that "Ham" can be a man and "Oh Jo" is Jo.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from typing import TYPE_CHECKING, NamedTuple

from propcache.api import cached_property

from corewalk.english import words as lists
from corewalk.english.finder.network import shipped_network
from corewalk.english.phrases import POSSESSIVE_MARKS, MentionType, Phrase, plain_word
from corewalk.english.pronouns import PRONOUNS
from corewalk.text.document import Span

if TYPE_CHECKING:
    from corewalk.english.analysis import Analysis

# The attribute by which a document says which of its mentions are names.
NAME_COLUMN = "is_name"
_YES = lists.words("yes y true 1 x")
_NEVER_IN_A_NAME = lists.DETERMINERS | lists.PREPOSITIONS | lists.RELATIVES | set(PRONOUNS)
_NO_NAME_ALONE = lists.COMMON_NOUNS | set(lists.TITLES)
_PARTICLES = lists.listed("around names", "particles")
_OPENERS = lists.listed("around names", "openers")
# In a text that has one of these, "M." is "Monsieur" and not an initial.
_FRENCH_TITLES = lists.words("monsieur madame mme mademoiselle")
_WITHIN_A_SENTENCE = frozenset(",;")


class Name(NamedTuple):
    """For "old Mrs. Ada Quill's": "Mrs. Ada Quill" as written, "mrs", and ("ada", "quill")."""

    written: str
    title: str
    words: tuple[str, ...]


def read_names(analysis: "Analysis") -> list[Name | None]:
    """Each mention's name, or None. A document with no text has only the names that it declares."""
    found: list[Name | None] = [None] * analysis.size
    if not analysis.is_bare:
        words, spans = _word_by_word(analysis)
        reader = _NameReader(words, has_speakers=analysis.listed_speakers is not None)
        found = list(map(reader.name_of, spans, analysis.unnamed_phrases))
    for mention, cell in enumerate(analysis.declared_names or ()):
        if cell.strip().lower() not in _YES:
            found[mention] = None
        elif found[mention] is None:
            first, last = analysis.spans[mention]
            written = " ".join(analysis.tokens[first : last + 1])
            found[mention] = Name(written, "", tuple(map(plain_word, written.split() or [""])))
    return found


def _word_by_word(analysis: "Analysis") -> tuple[tuple[str, ...], Sequence[Span]]:
    """The tokens and the mentions' spans, with a token such as "New York" split into its words."""
    if not any(" " in token for token in set(analysis.tokens)):
        return analysis.tokens, analysis.spans
    pieces = [token.split() or [""] for token in analysis.tokens]
    starts = [0, *accumulate(map(len, pieces))]
    return tuple(chain(*pieces)), [(starts[first], starts[last + 1] - 1) for first, last in analysis.spans]


def is_given_name(word: str) -> bool:
    return word in lists.GIVEN_NAMES or word in lists.FULL_NAMES


def _is_capitalised(token: str) -> bool:
    return token.lstrip("_").removeprefix("d'").removeprefix("d’")[:1].isupper()


class _NameReader:
    def __init__(self, tokens: tuple[str, ...], has_speakers: bool) -> None:
        self.tokens, self.has_speakers = tokens, has_speakers

    @cached_property
    def _uses(self) -> tuple[Counter[str], Counter[str]]:
        """How often each word is in lower case, and how often it has a capital within a sentence."""
        lower = Counter(token for token in self.tokens if token.islower())
        capital = Counter(
            plain_word(token)
            for before, token in zip(self.tokens, self.tokens[1:], strict=False)
            if token[:1].isupper() and (before[-1:].isalpha() or before in _WITHIN_A_SENTENCE)
        )
        return lower, capital

    @cached_property
    def _surnames(self) -> set[str]:
        """The words that follow "Mr.". Such a word is a name by itself too, even if it is "Hall"."""
        titled = {plain_word(word) for title, word in pairwise(self.tokens) if title in ("Mr.", "Mr")}
        return titled - lists.TITLES.keys()

    def _is_name_word(self, place: int) -> bool:
        token, before = self.tokens[place], self.tokens[place - 1] if place else ""
        word = plain_word(token)
        if not _is_capitalised(token):
            return False
        if word in _NEVER_IN_A_NAME and not (token.isupper() and len(token) > 1 and word in ("us", "a")):
            return False
        lower, capital = self._uses
        if plain_word(before) in lists.TITLES or word in lists.TITLES:
            return True
        if word in _OPENERS or word.endswith("-old"):
            return capital[word] > lower[word] and not token.isupper()
        if before[-1:].isalpha() and not (token.isupper() and before.isupper()):
            return True
        return word in lists.GIVEN_NAMES or capital[word] * 3 >= lower[word]

    def name_of(self, span: Span, phrase: Phrase) -> Name | None:
        first, last = span
        head = first + phrase.head_place
        if phrase.type == MentionType.PRONOUN or phrase.is_list or head > last:
            return None
        if head == first and self._is_typed_in_lower_case(head):
            return Name(self.tokens[head], "", (self.tokens[head],))
        begin = self._start_of_run(first, head)
        if begin > head:
            return None
        title, words = _split(self.tokens[begin : head + 1])
        if not title and words[0] == "m" and len(words) > 1 and self._uses[1].keys() & _FRENCH_TITLES:
            title, words = "mr", words[1:]
        # The place is part of the name in "the Bank of England", but not in "Josiah Quill of Leeds".
        is_somebody = words[0] in lists.GIVEN_NAMES or (
            len(words) > 1 and phrase.first_word == words[0] and words[-1] not in shipped_network().vocabulary
        )
        end = head if title or is_somebody else self._end_after_of(head, last)
        if end > head:
            words += _split(self.tokens[head + 2 : end + 1])[1]
        is_common = len(words) == 1 and words[0] in _NO_NAME_ALONE and words[0] not in lists.GIVEN_NAMES
        if not title and is_common and (first < head or words[0] not in self._surnames):
            return None
        if not title and phrase.first_word in lists.INDEFINITES | lists.QUANTIFIERS:
            return None
        return Name(self._written(begin, end), title, words)

    def _is_typed_in_lower_case(self, place: int) -> bool:
        """As "jake", in a chat or in a text that does without capitals."""
        return self.tokens[place] in lists.GIVEN_NAMES and (self.has_speakers or not self._uses[1])

    def _start_of_run(self, first: int, head: int) -> int:
        """Where the run of name words that ends at the head begins. It is `head + 1` if there is no run."""
        begin = head + 1
        for place in range(head, first - 1, -1):
            if self._is_name_word(place) or (place == head and self._is_second_half(first, place)):
                if self._is_title(begin, head) and not self._is_title(place, head):
                    break  # The words before a title are not part of this name.
                begin = place
            elif place == head or self.tokens[place] not in _PARTICLES | {"-", "&", "."}:
                break
        return begin

    def _is_title(self, place: int, head: int) -> bool:
        return place < head and _is_title(plain_word(self.tokens[place]), plain_word(self.tokens[place + 1]))

    def _is_second_half(self, first: int, place: int) -> bool:
        """As "yan" in "Cheuk - yan", which a corpus has as three tokens."""
        return place - 2 >= first and self.tokens[place - 1] == "-" and self._is_name_word(place - 2)

    def _end_after_of(self, head: int, last: int) -> int:
        """The end of "the Bank of England", whose head is "Bank"."""
        end, place = head, head + 2
        if self.tokens[head + 1 : place] == ("of",):
            while place <= last and (self.tokens[place] == "the" or _is_capitalised(self.tokens[place])):
                end = end if self.tokens[place] == "the" else place
                place += 1
        return end

    def _written(self, first: int, last: int) -> str:
        text = " ".join(" ".join(self.tokens[first : last + 1]).replace("_", " ").split())
        return text.replace(" - ", "-").replace(" .", ".").removesuffix("'s").removesuffix("’s")


def _is_title(word: str, following: str) -> bool:
    """Whether the word is a title here. "King" is not one in "Martin Luther King Jr."."""
    return word in lists.TITLES and following not in ("jr", "sr")


def _split(tokens: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    """The last title, and the words after it."""
    words = [plain_word(token).removesuffix("'s") for token in tokens if token not in POSSESSIVE_MARKS]
    words = [word for word in words if word not in _PARTICLES | {"-", "&", ".", "the"}] or words
    titles = [place for place, word in enumerate(words[:-1]) if _is_title(word, words[place + 1])]
    if not titles:
        return "", tuple(words)
    return lists.TITLES[words[titles[-1]]], tuple(words[titles[-1] + 1 :])
