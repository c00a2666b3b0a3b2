"""How well and how fast mentions are found in plain text: the figures of docs/mentions.md.

Each held-out document goes through the whole plain-text path, untokenized. A proposal is right if it covers
exactly the characters of a gold mention, so a wrong token or sentence costs what it would cost a user.
"""

import time
import tracemalloc
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from corewalk.metrics import Overlaps, conll_f1, group_numbers
from corewalk.models.model import Model
from corewalk.text.document import Document
from recipes.corpora import parser_with_corpora
from recipes.finder.examples import HELD_OUT_FOLDS
from recipes.gap import Passage, mentions_of
from recipes.running_text import found_in, gold_spans_on, running_text

_PRONOUNS = frozenset({"i", "me", "my", "you", "your", "he", "him", "his", "she", "her"})


def kind_of(words: str) -> str:
    """A name, roughly: every word has a capital, and it is no lone pronoun or other short word."""
    if words.lower() in _PRONOUNS:
        return "pronouns"
    is_short = words.lower() in {"we", "us", "our", "it", "its", "they", "them", "their", "this", "that"}
    return "names" if words.istitle() and not is_short else "others"


def mention_f1(pairs: Sequence[tuple[Document, Document]]) -> float:
    right = sum(len(set(gold_spans_on(found.tokens, gold)) & set(found.mentions)) for gold, found in pairs)
    return 2 * right / sum(len(document.mentions) for pair in pairs for document in pair)


def print_mention_scores(pairs: Sequence[tuple[Document, Document]]) -> None:
    right, marked, right_proposed, proposed = (Counter[str]() for _ in range(4))
    for gold, found in pairs:
        spans = gold_spans_on(found.tokens, gold)
        shared = set(spans) & set(found.mentions)
        for hits, every, document, own in (
            (right, marked, gold, spans),
            (right_proposed, proposed, found, found.mentions),
        ):
            for span, words in zip(own, document.mention_texts, strict=True):
                every[kind_of(words)] += 1
                hits[kind_of(words)] += span in shared
    print(
        f"  mentions: precision {right.total() / proposed.total():.1%}, "
        f"recall {right.total() / marked.total():.1%} of {marked.total():,}, F1 {mention_f1(pairs):.1%}"
    )
    for kind in ("names", "pronouns"):
        print(
            f"  {kind}: precision {right_proposed[kind] / proposed[kind]:.1%}, "
            f"recall {right[kind] / marked[kind]:.1%} of {marked[kind]:,}"
        )


def raw_text_conll_f1(model: Model, pairs: Sequence[tuple[Document, Document]]) -> float:
    """A gold mention that was not found, or that no tokens can spell, is in the key alone."""
    counts = []
    for gold, found in pairs:
        spans, proposed = gold_spans_on(found.tokens, gold), set(found.mentions)
        label_of = dict(zip(spans, gold.label_numbers.tolist(), strict=True))
        missed = [
            label for span, label in zip(spans, gold.label_numbers, strict=True) if span not in proposed
        ]
        key = [*(label_of.get(span, -1) for span in found.mentions), *missed]
        number_of = {span: number for number, span in enumerate(found.mentions)}
        groups = [[number_of[span] for span in cluster] for cluster in model.resolve(found).clusters]
        counts.append(Overlaps.of(np.array(key), group_numbers(groups, len(key)), True).counts())
    return float(conll_f1(np.sum(counts, axis=0)))


def gap_f1(model: Model, passages: Sequence[tuple[Passage, Document]]) -> float:
    """GAP's own measure: F1 over the names, each of which is said to be the pronoun's entity or not."""
    said, answers = [], []
    for passage, found in passages:
        pronoun, *names = mentions_of(passage, found)
        entity = next((group for group in model.resolve(found).groups if pronoun in group), ())
        said += [name in entity for name in names]
        answers += passage.answers
    return float(2 * np.logical_and(said, answers).sum() / (sum(said) + sum(answers)))


def print_speed(novel: Path) -> None:
    read = partial(found_in, novel.read_bytes(), "literary")
    seconds = []
    for _ in range(3):
        start = time.process_time()
        document = read()
        seconds.append(time.process_time() - start)
    tracemalloc.start()
    read()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(
        f"{novel.stem}: {len(document.tokens):,} tokens, {len(document.mentions):,} mentions, "
        f"{min(seconds):.1f} s, {len(document.tokens) / min(seconds):,.0f} tokens a second, "
        f"{peak / 1e6:.0f} MB at the peak"
    )


def main() -> None:
    parser = parser_with_corpora(__doc__)
    parts = ("mentions", "speed")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, help="which figures")
    arguments = parser.parse_args()
    corpora = arguments.corpora
    held_out = (
        ("GUM dev", "all", corpora.gum_dev),
        ("LitBank folds 2 and 3", "literary", corpora.litbank_folds(*HELD_OUT_FOLDS)),
    )
    for title, style, documents in held_out if "mentions" in arguments.only else ():
        print(f"{title}, {style}")
        print_mention_scores([(gold, found_in(running_text(gold), style)) for gold in documents])
    if "speed" in arguments.only:
        for name in ("1342_pride_and_prejudice", "766_david_copperfield"):
            print_speed(corpora.folder / "novels" / f"{name}.txt")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
