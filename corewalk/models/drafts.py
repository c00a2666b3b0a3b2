"""A book's resolution after a small change, with the roots around one mention found first.

Finding every root of a novel takes seconds, and a reader sees only a few dozen mentions. In a *draft* the
walk is exact, and so are the roots on show. The other mentions keep the roots that they had.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from corewalk.core.walk.roots import decode_roots, roots_after_change
from corewalk.models.corrections import Correction
from corewalk.models.model import Model
from corewalk.models.resolution import Resolution
from corewalk.text.document import Document

# A shorter document is decoded whole about as quickly.
FEWEST_MENTIONS = 10_000
_BEFORE, _AFTER = 40, 60


def draft(
    model: Model, document: Document, corrections: Sequence[Correction], before: Sequence[int], mention: int
) -> Resolution:
    """`before` are the document's earlier roots, and `model` is one that `for_documents` gave for it."""
    walk = model.walk(document, model.ties(document, corrections).rows())
    shown = np.arange(max(mention - _BEFORE, 0), min(mention + _AFTER, walk.size))
    roots = roots_after_change(walk, np.array(before), shown)
    return Resolution(document, model, walk, "roots", roots.tolist(), tuple(corrections))


def finished(drafted: Resolution) -> Resolution:
    return replace(drafted, roots=decode_roots(drafted.walk).tolist())
