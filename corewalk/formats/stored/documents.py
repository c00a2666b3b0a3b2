"""A document as a workspace or an exercise holds it: exactly, with all that reading it found."""

from dataclasses import fields, replace

import msgspec
import numpy as np

from corewalk.core import limits
from corewalk.core.arrays import FloatArray
from corewalk.formats.stored.reading import check
from corewalk.formats.stored.schemas import StoredDocument
from corewalk.text.document import Document, text_order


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
        values["pair_features"] = {name: pack(matrix) for name, matrix in document.pair_features.items()}
    values["attributes"] = dict(document.attributes)
    return StoredDocument(**values)


def store_for_others(document: Document) -> StoredDocument:
    """Without the path on this machine, which its source and its warnings name, or its file's lines."""
    return store_document(replace(document, source="", warnings=(), conllu_source=""))


def restore_document(stored: StoredDocument) -> Document:
    values, size = msgspec.structs.asdict(stored), len(stored.mentions)
    check(list(stored.mentions) == sorted(set(stored.mentions), key=text_order), "mentions are out of order")
    columns = (stored.labels, stored.predicted_labels, *stored.attributes.values())
    check(all(column is None or len(column) == size for column in columns), "a list lacks some mention")
    tokens = sum(map(len, stored.sentences))
    check(stored.speakers is None or len(stored.speakers) == tokens, "the speakers do not fit the tokens")
    if stored.pair_features is not None:
        matrices = {
            name: unpack(data, size**2).reshape(size, size) for name, data in stored.pair_features.items()
        }
        check(all(np.all(np.abs(m) <= limits.MAGNITUDE) for m in matrices.values()), "a feature is too large")
        values["pair_features"] = matrices
    return Document(**values)
