"""Model files, and the models that ship."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import msgspec

from corewalk.core.exceptions import CorewalkError
from corewalk.core.pairs import Graph
from corewalk.features.feature_set import FeatureSet
from corewalk.formats.files import read_text
from corewalk.formats.stored.reading import parse_json, reading, require_version
from corewalk.formats.stored.schemas import StoredModel, TrainingRecord
from corewalk.models.model import FORMAT, VERSION, Model
from corewalk.models.options import CHOICES, Kind, choose, require_graph
from corewalk.text.document import Document

TRAINED = Path(__file__).parent.parent / "trained"
BEST = "rich"


def load_model(
    source: str | PathLike[str] | None = None,
    *,
    graph: Graph | None = None,
    kind: Kind | None = None,
    features: Iterable[Any] = (),
) -> Model:
    """A model that ships ("basic", or by default "rich"), or the one in a file.

    `graph` and `kind` pick among the shipped models, each trained for its own graph; a file's
    weights are put on `graph` as they are. `features` are your own, where the file uses some.

    >>> load_model("basic", graph="full").graph
    'full'
    """
    if source is None or source in CHOICES["features"]:
        model = _shipped(shipped_file(str(source or BEST), kind or "walk", graph or "backward"))
    else:
        model = parse_model(read_text(fspath(source)), str(source), features)
        if kind not in (None, model.kind):
            raise CorewalkError(f"{source}: this is a {model.kind} model, not a {kind} model")
    return model if graph in (None, model.graph) else model.with_graph(graph)


def default_model(document: Document, graph: Graph | None = None, kind: Kind | None = None) -> Model:
    """The best model that ships; for a pair-feature document, weights of zero on its own features."""
    if document.pair_features is None:
        return load_model(graph=graph, kind=kind)
    return Model.zeros(kind or "walk", FeatureSet.given(tuple(document.pair_features)), graph or "backward")


def shipped_file(features: str, kind: Kind, graph: Graph) -> str:
    require_graph(kind, graph)
    return f"{features}-{graph}.json" if kind == "walk" else f"{features}-{kind}-{graph}.json"


@cache
def _shipped(name: str) -> Model:
    return parse_model(read_text(TRAINED / name), name)


def parse_model(text: str | bytes, source: str, features: Iterable[Any] = ()) -> Model:
    data = parse_json(text, source)
    with reading(source, "model"):
        return model_from_json(data, features)


def model_from_json(data: Any, features: Iterable[Any] = ()) -> Model:
    """Call it within `reading`."""
    require_version(data, FORMAT, VERSION)
    stored = msgspec.convert(data, StoredModel)
    msgspec.convert(stored.training, TrainingRecord)
    kind, graph = choose("model", stored.kind), choose("graph", stored.graph)
    model = Model.zeros(kind, FeatureSet.from_json(stored.features, tuple(features)), graph)
    for name in model.weights:
        if name not in stored.weights:
            raise CorewalkError(f"there is no weight for {name!r}")
    return replace(model.with_weights(stored.weights), training=stored.training)
