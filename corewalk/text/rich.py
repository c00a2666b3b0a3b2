"""The `rich` features: which features are crossed with which."""

from corewalk.text import basic
from corewalk.text.encoding import Term

TERMS: tuple[Term, ...] = tuple((each,) for each in basic.FEATURES)
