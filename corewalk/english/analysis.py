"""All that corewalk works out about the English of one document, in one place.

`analyse(document)` gives the `Analysis`. It is the same for every model and every graph, and it holds no gold
labels. Features compare two mentions by it, and the app names entities by it.

Each part is worked out when it is first asked for, so a page that needs only the names never pays for finding
the speakers. The rules are in the other modules of this package, which the end of the class lists.
"""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached
from propcache.api import cached_property

from corewalk.core import limits
from corewalk.core.arrays import BoolArray, IntArray
from corewalk.english import (
    bearers,
    constructions,
    cues,
    given_names,
    grammar,
    guesses,
    narrator,
    quotations,
    speakers,
    turn_taking,
)
from corewalk.english.bynames import find_bynames
from corewalk.english.kinds import find_votes
from corewalk.english.names import NAME_COLUMN
from corewalk.english.phrases import MentionType, Phrase, as_name, plain_word, read_phrase
from corewalk.english.sorts import find_sorts
from corewalk.english.speeches import find_speeches
from corewalk.english.stage import find_stage
from corewalk.text.document import Document, Span

# The words for each `MentionType`, in its order.
TYPES = ("name", "noun phrase", "pronoun")

# A rule may look this many tokens past either end of the document.
_PADDING = 8


@dataclass(frozen=True, eq=False)
class Analysis:
    """A list or an array has one value for each mention, unless its name or description says otherwise.

    Attributes:
        spans: each mention's first and last token.
        paragraph_starts: each paragraph's first token. Empty if the paragraphs are not known.
        listed_speakers: who says each token, if the file tells.
        declared_names: the document's own column that says which mentions are names, if it has one.
        is_bare: the document has pair features and no text, so its tokens are only labels.
    """

    tokens: tuple[str, ...]
    sentence_lengths: tuple[int, ...]
    spans: tuple[Span, ...]
    paragraph_starts: tuple[int, ...]
    listed_speakers: tuple[str, ...] | None
    declared_names: tuple[str, ...] | None
    is_bare: bool

    @cached_property
    def words(self) -> list[str]:
        """The tokens in lower case, and then some empty ones, so that looking past either end is safe."""
        plain = {token: plain_word(token) for token in set(self.tokens)}
        return [*map(plain.__getitem__, self.tokens), *[""] * _PADDING]

    def each_word(self, function: Callable[[str], int]) -> IntArray:
        """`function` of each of `words`. It is called once for each different word."""
        values = {word: function(word) for word in set(self.words)}
        return np.fromiter(map(values.__getitem__, self.words), dtype=np.int32, count=len(self.words))

    @property
    def size(self) -> int:
        return len(self.spans)

    @cached_property
    def start(self) -> IntArray:
        return np.array([first for first, _ in self.spans], dtype=np.int32)

    @cached_property
    def end(self) -> IntArray:
        return np.array([last for _, last in self.spans], dtype=np.int32)

    @cached_property
    def sentence_of_token(self) -> IntArray:
        return np.repeat(np.arange(len(self.sentence_lengths), dtype=np.int32), self.sentence_lengths)

    @cached_property
    def paragraph_of_token(self) -> IntArray:
        return np.searchsorted(self.paragraph_starts, np.arange(len(self.tokens)), side="right")

    @cached_property
    def sentence(self) -> IntArray:
        return self.sentence_of_token[self.start]

    @cached_property
    def opens_sentence(self) -> BoolArray:
        return self.start == np.searchsorted(self.sentence_of_token, self.sentence)

    @cached_property
    def unnamed_phrases(self) -> list[Phrase]:
        """The mentions as they read before the names among them are known."""
        return [read_phrase(self.tokens[first : last + 1]) for first, last in self.spans]

    naming = cached_property(bearers.find_naming)

    @cached_property
    def phrases(self) -> list[Phrase]:
        named = zip(self.unnamed_phrases, self.naming.names, self.naming.genders.tolist(), strict=True)
        return [
            as_name(phrase, name.title, name.words, sex) if name else phrase for phrase, name, sex in named
        ]

    @cached_property
    def types(self) -> tuple[str, ...]:
        """Each is "name", "noun phrase" or "pronoun"."""
        return tuple(TYPES[phrase.type] for phrase in self.phrases)

    @cached_property
    def is_name(self) -> BoolArray:
        return self.naming.meaning >= 0

    @cached_property
    def is_pronoun(self) -> BoolArray:
        return np.array([phrase.type == MentionType.PRONOUN for phrase in self.phrases], dtype=bool)

    @cached_property
    def earlier_with_head(self) -> IntArray:
        """How many earlier mentions have the same head."""
        return count_earlier(phrase.head for phrase in self.phrases)

    @cached_property
    def quotation(self) -> IntArray:
        """The number of the quotation that holds each mention, or -1."""
        return self.quotation_of_token[self.start]

    @cached_property
    def speech_of_quotation(self) -> list[int]:
        return [number for number, speech in enumerate(self.speeches) for _ in speech.quotations]

    @cached_property
    def speech(self) -> IntArray:
        """The number of the speech that holds each mention, or -1."""
        return np.array([*self.speech_of_quotation, -1], dtype=np.int32)[self.quotation]

    quotation_spans = cached_property(quotations.find_quotations)
    quotation_of_token = cached_property(quotations.number_tokens)

    parents = cached_property(grammar.find_parents)
    forms = cached_property(grammar.find_forms)
    kinds = cached_property(grammar.find_kinds)
    roles = cached_property(grammar.find_roles)
    possessors = cached_property(grammar.find_possessors)
    subjects = cached_property(grammar.find_subjects)
    clauses = cached_property(grammar.find_clauses)
    is_reflexive = cached_property(grammar.find_reflexives)
    tenses = cached_property(grammar.find_tenses)
    ties = cached_property(constructions.find_ties)

    name_leanings = cached_property(given_names.find_leanings)
    sorts = cached_property(find_sorts)
    kind_votes = cached_property(find_votes)
    third_person_guesses = cached_property(guesses.guess_third_persons)

    speeches = cached_property(find_speeches)
    is_narrator = cached_property(narrator.find_own_mentions)
    is_narrators_name = cached_property(narrator.find_names)
    stage = cached_property(find_stage)
    turns = cached_property(turn_taking.weigh_turns)
    bynames = cached_property(find_bynames)
    voices = cached_property(speakers.find_voices)
    dialogue = cached_property(speakers.find_dialogue)
    participants = cached_property(speakers.find_participants)
    answerers = cached_property(speakers.find_answerers)

    latest_subjects = cached_property(cues.find_latest_subjects)
    described = cached_property(cues.find_described)
    is_called = cached_property(cues.find_called)


@cached(
    LRUCache(2 * limits.MENTIONS, lambda analysis: analysis.size + 100),
    key=lambda document: document.features_key,
    lock=Lock(),
)
def analyse(document: Document) -> Analysis:
    """Documents with the same content share one analysis, whatever their names and labels."""
    return Analysis(
        tokens=document.tokens,
        sentence_lengths=tuple(map(len, document.sentences)),
        spans=document.mentions,
        paragraph_starts=document.paragraph_starts,
        listed_speakers=document.speakers,
        declared_names=document.attributes.get(NAME_COLUMN),
        is_bare=document.is_bare,
    )


def count_earlier(keys: Iterable[Hashable]) -> IntArray:
    """For each key, how many times it came before."""
    seen: dict[Hashable, int] = {}
    counts = []
    for key in keys:
        counts.append(seen.get(key, 0))
        seen[key] = counts[-1] + 1
    return np.array(counts, dtype=np.int32)
