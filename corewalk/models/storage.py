"""Model files, and the models that ship."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import msgspec

from corewalk.core.exceptions import CorewalkError, CorewalkWarning
from corewalk.core.pairs import Graph
from corewalk.encoder import source as encoders
from corewalk.features.feature_set import FeatureSet
from corewalk.formats.files import read_text
from corewalk.formats.stored.reading import parse_json, reading, require_version
from corewalk.formats.stored.schemas import StoredModel, TrainingRecord
from corewalk.models import default
from corewalk.models.model import FORMAT, VERSION, Model
from corewalk.models.options import CHOICES, Kind, choose, require_graph
from corewalk.text.document import Document

TRAINED = Path(__file__).parent.parent / "trained"
HEADS_FILE = "encoder-heads.safetensors"


def load_model(
    source: str | PathLike[str] | None = None,
    *,
    graph: Graph | None = None,
    kind: Kind | None = None,
    features: Iterable[Any] = (),
    encoder: str | None = None,
) -> Model:
    """Load a model that ships with corewalk, or a model file.

    Args:
        source: "basic", "rich", "encoder", or the path of a model file. The default is "encoder" once you
            have accepted it, as with `corewalk fetch encoder`, and otherwise "rich". It is never downloaded.
        graph: "backward", "names-first" or "full". Each graph has its own shipped model. The default is
            "names-first", or "backward" for "basic". A file's weights are put on this graph unchanged.
        kind: which shipped model to load, "walk" (the default) or "max-antecedent". A file must match it.
        features: your own features, if the file's model uses any.
        encoder: the name of the model's encoder, or a folder with a copy of it. The encoder of the shipped
            model is downloaded at first use. Any other is loaded only if you agree by naming it here.

    >>> load_model("basic", graph="full").graph
    'full'
    """
    if source is None:
        source = default.usable()
        if default.is_missing():
            warnings.warn(default.NOT_HERE, CorewalkWarning, stacklevel=2)
    if source in CHOICES["features"]:
        usual_graph: Graph = "backward" if source == "basic" else "names-first"
        model = shipped_model(str(source), kind or "walk", graph or usual_graph)
    else:
        model = parse_model(read_text(fspath(source)), str(source), features)
        if kind not in (None, model.kind):
            raise CorewalkError(f"{source}: this is a {model.kind} model, not a {kind} model")
    parts = model.features.encoder
    if encoder is not None:
        if parts is None:
            raise CorewalkError(f"{source}: this model uses no encoder; choose the model encoder")
        model = with_parts(model, name=encoders.full_name(encoder))
    if parts is not None and (encoder is not None or parts.name == encoders.DEFAULT):
        encoders.fetch(encoder or parts.name)
    return model if graph in (None, model.graph) else model.with_graph(graph)


def default_model(document: Document, graph: Graph | None = None, kind: Kind | None = None) -> Model:
    """The default model, plus the document's pair features. Without text, only these, at weight 0."""
    if document.is_bare:
        return zeros_on_own(document, graph, kind)
    model = load_model(graph=graph, kind=kind)
    return model.with_features(model.features.joined_by(document.pair_features or ()))


def zeros_on_own(document: Document, graph: Graph | None, kind: Kind | None) -> Model:
    return Model.zeros(kind or "walk", FeatureSet.given(document.pair_features or ()), graph or "backward")


def shipped_file(features: str, kind: Kind, graph: Graph) -> str:
    require_graph(kind, graph)
    return f"{features}-{graph}.json" if kind == "walk" else f"{features}-{kind}-{graph}.json"


@cache
def shipped_model(features: str, kind: Kind, graph: Graph) -> Model:
    """As `load_model`, but no encoder is fetched."""
    name = shipped_file(features, kind, graph)
    model = parse_model(read_text(TRAINED / name), name)
    return model if model.features.encoder is None else with_parts(model, heads=_shipped_heads())


@cache
def _shipped_heads() -> bytes:
    return (TRAINED / HEADS_FILE).read_bytes()


def with_parts(model: Model, **changes: Any) -> Model:
    assert model.features.encoder is not None
    return replace(
        model, features=replace(model.features, encoder=replace(model.features.encoder, **changes))
    )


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
