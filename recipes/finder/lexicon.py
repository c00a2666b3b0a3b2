"""The student's words, and the random changes that stop it from memorising them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from corewalk.english.finder.words import UNKNOWN, spelling_rows, vocabulary_row
from recipes.finder.examples import Example
from recipes.finder.teacher import Encoder

PRETRAINED_SIZE = 256
_BEFORE_A_NAME = frozenset({"Mr.", "Mrs.", "Miss", "Dr.", "Sir", "Lady", "Aunt", "said", "cried", "replied"})
_TITLES = _BEFORE_A_NAME | {"Lord", "Uncle", "Captain", "Colonel", "Doctor", "Professor", "Madame", "Master"}
_ENDING = re.compile("(?:s|ed|ing|ly|al|)$")
_NEIGHBOURS = 8
_INVENTED_NAMES = 1_500
_FUNCTION_WORDS = 400


class Lexicon:
    """`vocabulary` is what ships. `forms` numbers every word that training may show, known or not."""

    def __init__(self, examples: Sequence[Example], encoder: Encoder) -> None:
        counts = Counter(word for example in examples for word in example.words)
        self._names = names = _personal_names(examples, counts)
        common = {
            word for word in counts if counts[word.lower()] >= 2 or word in _TITLES or word == "I"
        } - names
        pieces = (piece[1:] for piece in encoder.tokenizer.get_vocab() if re.fullmatch("Ġ[A-Za-z]+", piece))
        self.vocabulary = ["", *sorted({*pieces, *(word for word in common if counts[word] >= 2)})]
        self.pretrained = _pretrained_vectors(self.vocabulary, encoder)
        # Only common words get a vector of their own on top of the pretrained one, and so no character does.
        is_tuned = torch.tensor([word in common and counts[word] >= 5 for word in self.vocabulary])
        is_tuned[UNKNOWN] = True
        self.tuned_row = is_tuned.cumsum(0) * is_tuned

        invented = _invented_names(self.vocabulary)
        forms = sorted({*counts, *invented, *self.vocabulary[1:]})
        forms = sorted({*forms, *map(str.lower, forms), *(word.capitalize() for word in common)})
        self.forms = {word: number for number, word in enumerate(forms)}
        rows = {word: row for row, word in enumerate(self.vocabulary) if word}
        self.row = torch.tensor([vocabulary_row(word, rows) for word in forms])
        self.spelling = torch.tensor([spelling_rows(word) for word in forms])

        self._lower = self.numbers([word.lower() for word in forms])
        self._is_name = torch.tensor([word in names for word in forms])
        self._forgetting = torch.tensor(
            [_forgetting_rate(word, counts[word], word in common) for word in forms]
        )
        self._neighbours = self._like_words(rows, counts)
        typical_name = self.pretrained[[rows[name] for name in sorted(names) if name in rows]].mean(0)
        namelike = [self.vocabulary[row] for row in (self.pretrained @ typical_name).topk(2_000).indices]
        nouns = sorted(
            {b.capitalize() for e in examples for a, b in pairwise(e.words) if a == "a" and b in common}
        )
        pool = [*sorted(names) * 3, *(w for w in namelike if w.istitle() and w not in _TITLES), *nouns[::8]]
        self._other_names = self.numbers([*pool, *invented])

    def numbers(self, words: Sequence[str]) -> Tensor:
        return torch.tensor([self.forms[word] for word in words])

    def shows_a_rare_use_of_a_name(self, example: Example) -> bool:
        """A call that opens the sentence, as "Ada, come here", or a full name with no title."""
        words = [word for word in example.words if word not in ('"', "'")]
        is_call = len(words) > 1 and words[0] in self._names and words[1] in (",", "!", "?")
        return is_call or any(
            last == first + 1
            and probability > 0.5
            and self._is_full_name(*example.words[int(first) : int(last) + 1])
            for first, last, probability in example.spans["literary"].tolist()
        )

    def _is_full_name(self, given: str, family: str) -> bool:
        return given in self._names and family.istitle()

    def varied(self, forms: Tensor) -> tuple[Tensor, Tensor]:
        """A batch's vocabulary rows and spellings, with names and words swapped, lower-cased or forgotten."""

        def chance(rate: float | Tensor) -> Tensor:
            return torch.rand(forms.shape) < rate

        swapped = self._is_name[forms] & chance(0.7)
        forms = torch.where(
            chance(0.12), self._neighbours[forms, torch.randint(_NEIGHBOURS, forms.shape)], forms
        )
        forms = torch.where(
            swapped, self._other_names[torch.randint(len(self._other_names), forms.shape)], forms
        )
        forms = torch.where(torch.rand(len(forms), 1) < 0.03, self._lower[forms], forms)
        forgotten = chance(self._forgetting[forms]) | (swapped & chance(0.15))
        return torch.where(forgotten, UNKNOWN, self.row[forms]), self.spelling[forms]

    def _like_words(self, rows: dict[str, int], counts: Counter[str]) -> Tensor:
        """For each content word, the nearest words of the same case and ending. Others keep themselves."""
        neighbours = torch.arange(len(self.forms))[:, None].repeat(1, _NEIGHBOURS)
        frequent = {word.lower() for word, _ in counts.most_common(_FUNCTION_WORDS)}
        kinds: dict[tuple[bool, str], list[str]] = {}
        for word in rows:
            opens_sentences = not word.islower() and counts[word.lower()] >= 2
            if word.isalpha() and len(word) > 3 and word.lower() not in frequent and not opens_sentences:
                kinds.setdefault((word.islower(), _ENDING.findall(word)[0]), []).append(word)
        for words in kinds.values():
            vectors = torch.nn.functional.normalize(self.pretrained[[rows[word] for word in words]])
            nearest = [
                (part @ vectors.T).topk(_NEIGHBOURS + 1).indices[:, 1:] for part in vectors.split(1_000)
            ]
            neighbours[self.numbers(words)] = self.numbers(words)[torch.cat(nearest)]
        return neighbours


def _personal_names(examples: Sequence[Example], counts: Counter[str]) -> set[str]:
    cued = Counter(
        word
        for example in examples
        for before, word in pairwise(example.words)
        if before in _BEFORE_A_NAME and word.istitle() and word.isalpha() and len(word) > 1
    )
    return {word for word in cued if counts[word.lower()] < counts[word] < 100 * cued[word]} - _TITLES


def _invented_names(vocabulary: Sequence[str]) -> list[str]:
    """The start of one word and the end of another, as a name may end like any part of speech."""
    random = np.random.default_rng(0)
    starts = random.choice([word[:4] for word in vocabulary if word.istitle()], _INVENTED_NAMES)
    ends = random.choice(sorted({word[-3:] for word in vocabulary if word.isalpha()}), _INVENTED_NAMES)
    return [f"{start}{end.lower()}" for start, end in zip(starts, ends, strict=True)]


def _forgetting_rate(word: str, count: int, is_common: bool) -> float:
    """A new word with a capital is nearly always a name, so "Well" and "Oh" are never shown as new."""
    if word.istitle():
        return 0.0 if is_common else 0.15
    return 0.01 + 0.3 / (2 + count)


def _pretrained_vectors(vocabulary: Sequence[str], encoder: Encoder) -> Tensor:
    """The main axes of the encoder's input vectors. A word of several pieces has their mean."""
    vectors = torch.stack([encoder.piece_vectors[encoder.pieces(word)].mean(0) for word in vocabulary[1:]])
    vectors -= vectors.mean(0)
    vectors = vectors @ torch.linalg.eigh(vectors.T @ vectors)[1][:, -PRETRAINED_SIZE:]
    return torch.cat([torch.zeros(1, PRETRAINED_SIZE), vectors / vectors.std()])
