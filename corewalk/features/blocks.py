"""The built-in blocks of features, and the named sets that are made of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from corewalk.features import basic, rich
from corewalk.features.encoding import Term
from corewalk.features.rich import word_tables
from corewalk.features.sides import WordTables
from corewalk.text.document import Document


@dataclass(frozen=True)
class Block:
    """Some terms, and how to learn what they read from gold labels. Nothing else sees the labels."""

    terms: tuple[Term, ...]
    fit: Callable[[Sequence[Document]], WordTables] = lambda documents: {}


SETS: dict[str, tuple[Block, ...]] = {
    "basic": (Block(tuple((each,) for each in basic.FEATURES)),),
    "rich": (Block(rich.TERMS, word_tables.learn),),
}
BUILT_IN = {
    each.name: each for blocks in SETS.values() for block in blocks for term in block.terms for each in term
}
