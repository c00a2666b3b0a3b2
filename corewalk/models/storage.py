"""Model files, and the models that ship."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from corewalk.core.exceptions import CorewalkError
from corewalk.core.pairs import Graph
from corewalk.features.feature_set import FeatureSet
from corewalk.formats.files import parse_json, read_text
from corewalk.models.model import FORMAT, VERSION, Model
from corewalk.models.options import CHOICES, Kind, choose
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
        variant = kind if choose("model", kind or "walk") != "walk" else choose("graph", graph or "backward")
        model = _shipped(f"{source or BEST}-{variant}.json")
    else:
        model = parse_model(read_text(fspath(source)), str(source), features)
        if kind not in (None, model.kind):
            raise CorewalkError(f"{source}: this is a {model.kind} model, not a {kind} model")
    return model if graph in (None, model.graph) else model.with_graph(graph)


def default_model(document: Document, graph: Graph | None = None) -> Model:
    """The best model that ships; for a pair-feature document, weights of zero on its own features."""
    if document.pair_features is None:
        return load_model(graph=graph)
    return Model.zeros("walk", FeatureSet.given(tuple(document.pair_features)), graph or "backward")


@cache
def _shipped(name: str) -> Model:
    return parse_model(read_text(TRAINED / name), name)


def model_text(model: Model) -> str:
    return json.dumps(model.to_json(), indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def parse_model(text: str | bytes, source: str, features: Iterable[Any] = ()) -> Model:
    data = parse_json(text, source)
    with reading(source, "model"):
        return model_from_json(data, features)


def model_from_json(data: Any, features: Iterable[Any] = ()) -> Model:
    require_version(data, FORMAT, VERSION)
    model = Model.zeros(data["kind"], FeatureSet.from_json(data["features"], tuple(features)), data["graph"])
    model = model.with_weights(data["weights"])
    for name in model.weights:
        if name not in data["weights"]:
            raise CorewalkError(f"there is no weight for {name!r}")
    training = dict(data["training"])
    texts = [seen[key] for seen in training.get("documents", ()) for key in ("name", "digest")]
    if not all(isinstance(text, str) for text in [*texts, *training.get("credits", ())]):
        raise ValueError("its record of training is not text")
    return replace(model, training=training)


def require_version(data: Any, format: str, newest: int) -> None:
    """Refuse a stored file of another kind, or from a later release."""
    kind = format.removeprefix("corewalk-")
    if not isinstance(data, Mapping) or data.get("format") != format:
        raise CorewalkError(f'this is not a corewalk {kind} file: it lacks "format": "{format}"')
    version = data.get("version")
    if not isinstance(version, int) or version < 1:
        raise CorewalkError(f"the {kind} file has no valid version; save it again")
    if version > newest:
        raise CorewalkError(
            f"this {kind} file has version {version}, and this corewalk reads up to version {newest}; "
            "upgrade corewalk"
        )


@contextmanager
def reading(source: str, kind: str) -> Iterator[None]:
    """Turn whatever a damaged stored file trips over into one refusal that names the file."""
    try:
        yield
    except CorewalkError as error:
        raise CorewalkError(f"{source}: {error}") from error
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise CorewalkError(f"{source}: the {kind} file is damaged ({cause}); save it again") from error
