"""A document as a workspace or an exercise stores it. Every field is restored exactly."""

from dataclasses import fields, replace

import msgspec
import numpy as np
from scipy import sparse

from corewalk.core import limits
from corewalk.core.arrays import FloatArray
from corewalk.formats.pair_features import from_pairs
from corewalk.formats.stored.reading import check
from corewalk.formats.stored.schemas import StoredDocument, StoredPairs
from corewalk.text.document import Document, PairMatrix, listed_pairs, text_order


def pack(values: FloatArray) -> bytes:
    """Exact, short, and able to hold the −∞ of a fixed root's logits."""
    return np.asarray(values, dtype="<f8").tobytes()


def unpack(data: bytes, size: int) -> FloatArray:
    values = np.frombuffer(data, dtype="<f8").astype(float)
    check(len(values) == size and not np.isnan(values).any(), "an array has the wrong length, or a NaN")
    return values


def store_document(document: Document) -> StoredDocument:
    values = {each.name: getattr(document, each.name) for each in fields(document)}
    if document.pair_features is not None:
        values["pair_features"] = {
            name: StoredPairs(pack(listed_pairs(matrix))) if sparse.issparse(matrix) else pack(matrix)
            for name, matrix in document.pair_features.items()
        }
    values["attributes"] = dict(document.attributes)
    return StoredDocument(**values)


def store_for_others(document: Document) -> StoredDocument:
    """Leave out the source and the warnings, which name local paths, and the original file's lines.

    Without its style, the document keeps these mentions, whichever model the other person uses.
    """
    return store_document(replace(document, source="", warnings=(), conllu_source="", mention_style=""))


def restore_document(stored: StoredDocument) -> Document:
    values, size = msgspec.structs.asdict(stored), len(stored.mentions)
    check(list(stored.mentions) == sorted(set(stored.mentions), key=text_order), "mentions are out of order")
    columns = (stored.labels, stored.predicted_labels, *stored.attributes.values())
    check(all(column is None or len(column) == size for column in columns), "a list has the wrong length")
    is_unmarked = stored.pair_features is None and all(column is None for column in columns)
    check(is_unmarked or not stored.mention_style, "mentions that a finder may replace have labels")
    tokens = sum(map(len, stored.sentences))
    check(stored.speakers is None or len(stored.speakers) == tokens, "the speakers do not fit the tokens")
    if stored.pair_features is not None:
        values["pair_features"] = {name: _matrix(data, size) for name, data in stored.pair_features.items()}
    return Document(**values)


def _matrix(stored: bytes | StoredPairs, size: int) -> PairMatrix:
    if isinstance(stored, StoredPairs):
        return from_pairs(unpack(stored.pairs, len(stored.pairs) // 24 * 3).reshape(-1, 3), size)
    matrix = unpack(stored, size**2).reshape(size, size)
    check(bool(np.all(np.abs(matrix) <= limits.MAGNITUDE)), "a feature is too large")
    return matrix
