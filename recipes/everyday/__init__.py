"""Short model-written, model-labelled texts such as people paste: news, fables, chats and dialogues.

They are the teaching corpus, and the dialogues in this folder.
The corpora have long documents only, and no chats. The files mark what corefers; the finder adds the rest.
"""

from dataclasses import replace
from pathlib import Path

import corewalk
from corewalk.text.document import Document, text_order
from recipes.running_text import found_in, gold_spans_on

CREDIT = "Short model-written, model-labelled texts, in corewalk's lab/texts/ and recipes/everyday/."
# The corpora would otherwise drown them.
_REPEATS = 5


def read(split: str) -> list[Document]:
    """`train`, `dialogues` or `dev`, read as pasted text is, with its speakers."""
    dialogues = Path(__file__).with_name("dialogues.txt")
    marked = corewalk.load(dialogues) if split == "dialogues" else corewalk.lab.teaching_corpus(split)
    return list(map(_with_singletons, marked))


def repeated_for_training() -> list[Document]:
    texts = read("train") + read("dialogues")
    return [replace(each, name=f"{each.name} ({turn})") for each in texts for turn in range(_REPEATS)]


def _with_singletons(gold: Document) -> Document:
    found = found_in(gold.text, "all")
    labels = dict(zip(gold_spans_on(found.tokens, gold), gold.labels, strict=True))
    for first, last in found.mentions:
        # A marked "her" may open a found "her boat". Any other overlap is likely the same phrase.
        if all(b < first or last < a or (first <= a == b < last) for a, b in list(labels)):
            labels[first, last] = f"{first}-{last}"
    spans = tuple(sorted(labels, key=text_order))
    return replace(
        found, name=gold.name, mentions=spans, labels=tuple(map(labels.get, spans)), proposed=False
    )
