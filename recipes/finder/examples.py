"""The sentences that the finder learns from, as corewalk's own tokenizer gives them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from corewalk.core.arrays import FloatArray
from corewalk.english.finder.spans import LONGEST_SENTENCE
from corewalk.english.finder.words import is_emphasis_mark, plain_form
from corewalk.english.tokenizer import tokenize
from corewalk.text.document import Document, Span
from recipes.corpora import Corpora
from recipes.running_text import gold_spans_on, running_text

HELD_OUT_FOLDS = (2, 3)
TRAINING_FOLDS = (4, 5, 6, 7, 8, 9)
# Each novel opens with a LitBank passage of about 2,000 tokens, and two of those are held out.
_OPENING_TOKENS = 5_000


@dataclass
class Example:
    """A sentence. For each style that it is labelled in, `spans` has rows of first, last and probability."""

    words: list[str]
    spans: dict[str, FloatArray] = field(default_factory=dict)
    # What the teacher makes of each word, for the student to imitate.
    hints: FloatArray | None = None

    def __len__(self) -> int:
        return len(self.words)


def labelled(documents: Sequence[Document], style: str) -> list[Example]:
    examples: list[Example] = []
    for document in documents:
        sentences, _ = tokenize(running_text(document))
        spans = gold_spans_on(list(chain.from_iterable(sentences)), document)
        examples += _examples(sentences, [span for span in spans if span], style)
    return examples


def unlabelled(corpora: Corpora) -> list[Example]:
    examples: list[Example] = []
    for path in sorted((corpora.folder / "novels").glob("*.txt")):
        read = 0
        for example in _examples(tokenize(path.read_text(encoding="utf-8"))[0], [], None):
            if read > _OPENING_TOKENS:
                examples.append(example)
            read += len(example.words)
    return examples


def _examples(sentences: Sequence[Sequence[str]], spans: list[Span], style: str | None) -> Iterator[Example]:
    start = 0
    for sentence in sentences:
        words = {start + place: word for place, word in enumerate(sentence) if not is_emphasis_mark(word)}
        start += len(sentence)
        places = list(words)
        for cut in range(0, len(places), LONGEST_SENTENCE):
            kept = places[cut : cut + LONGEST_SENTENCE]
            rows = [
                (bisect_left(kept, first), bisect_right(kept, last) - 1, 1.0)
                for first, last in spans
                if kept[0] <= first and last <= kept[-1]
            ]
            gold = {style: np.array(rows, dtype=np.float32).reshape(-1, 3)} if style else {}
            yield Example([plain_form(words[place]) for place in kept], gold)


def f1(found: Sequence[np.ndarray], examples: Sequence[Example], style: str) -> float:
    """On the examples' own tokens: a guide during training, and not the figure that is reported."""

    def spans(tables: Sequence[np.ndarray]) -> set[tuple[int, float, float]]:
        return {
            (n, first, last) for n, rows in enumerate(tables) for first, last, p in rows.tolist() if p > 0.5
        }

    response, key = spans(found), spans([example.spans[style] for example in examples])
    return 200 * len(response & key) / (len(response) + len(key))
