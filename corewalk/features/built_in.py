"""The built-in groups of features, and the named sets that are made of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from corewalk.features import basic, encoder, names_first, rich
from corewalk.features.encoding import Term
from corewalk.features.rich import word_tables
from corewalk.features.sides import WordTables
from corewalk.text.document import Document


@dataclass(frozen=True)
class FeatureGroup:
    """Some terms, and how to learn what they read from gold labels. Nothing else sees the labels."""

    terms: tuple[Term, ...]
    fit: Callable[[Sequence[Document]], WordTables] = lambda documents: {}


_RICH = FeatureGroup(rich.TERMS, word_tables.learn)
SETS: dict[str, tuple[FeatureGroup, ...]] = {
    "basic": (FeatureGroup(tuple((each,) for each in basic.FEATURES)),),
    "rich": (_RICH,),
    "encoder": (_RICH, FeatureGroup(tuple((each,) for each in encoder.FEATURES))),
}
FOR_NAMES_FIRST = {"basic": names_first.BASIC_TERMS} | dict.fromkeys(
    ("rich", "encoder"), names_first.RICH_TERMS
)
_TERMS = (*(group.terms for groups in SETS.values() for group in groups), *FOR_NAMES_FIRST.values())
BUILT_IN = {each.name: each for terms in _TERMS for term in terms for each in term}
