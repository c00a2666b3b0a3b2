"""The teaching corpus: short texts that a language model wrote and labelled."""

from functools import cache
from pathlib import Path

from corewalk.core.exceptions import unknown_name
from corewalk.formats import load
from corewalk.text.document import Document

_PARTS = ("train", "dev")


def teaching_corpus(part: str | None = None) -> list[Document]:
    """148 short everyday texts, such as news, fables and chats, with 1,080 mentions.

    The texts are model-written and model-labelled. Most mentions that corefer with nothing are not marked,
    so scores are higher than on real text.

    Args:
        part: "train" for the 120 texts to learn from, or "dev" for the 28 to measure on. By default, both.

    >>> len(teaching_corpus("dev"))
    28
    """
    if part not in (None, *_PARTS):
        raise unknown_name("part of the teaching corpus", str(part), _PARTS)
    return [document for each in ([part] if part else _PARTS) for document in _read(each)]


@cache
def _read(part: str) -> list[Document]:
    return load(Path(__file__).with_name("texts") / f"{part}.txt")
