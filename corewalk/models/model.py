"""A model: its kind, its features and a weight for each."""

import json
from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from numbers import Real
from os import PathLike, fspath
from typing import Any

import numpy as np
from propcache.api import cached_property

from corewalk.core import limits
from corewalk.core.arrays import FloatArray
from corewalk.core.exceptions import CorewalkError, unknown_name
from corewalk.core.pairs import Graph
from corewalk.core.read_only import ReadOnlyDict, read_only
from corewalk.core.walk.roots import decode_best_link, decode_roots
from corewalk.core.walk.transitions import Walk
from corewalk.display import html
from corewalk.display.words import counted
from corewalk.features.feature_set import FeatureSet
from corewalk.formats.files import write_atomically
from corewalk.formats.source import Finder
from corewalk.models.corrections import Correction, check_mentions, made_again
from corewalk.models.options import Decoder, Kind, choose, require_graph
from corewalk.models.resolution import Resolution
from corewalk.models.ties import Ties
from corewalk.text.document import Document

STOP = "stop"
FORMAT = "corewalk-model"
VERSION = 2


def weight_names(kind: Kind, features: FeatureSet) -> tuple[str, ...]:
    return (*features.names, STOP) if kind == "walk" else features.names


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Weights by name. A model never changes: `with_weights` gives a new one.

    Attributes:
        kind: "walk" or "max-antecedent".
        weights: one for each feature and, in the walk model, `stop`.
        graph: "backward", "names-first" or "full".
        training: the options, documents and credits of the training that it came from.

    >>> import corewalk
    >>> corewalk.load_model("basic").with_weights(stop=1.0).weights["stop"]
    1.0
    """

    kind: Kind
    features: FeatureSet
    weights: Mapping[str, float]
    graph: Graph = "backward"
    training: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def zeros(cls, kind: Kind, features: FeatureSet, graph: Graph = "backward") -> "Model":
        return cls(kind, features, dict.fromkeys(weight_names(kind, features), 0.0), graph)

    def __post_init__(self) -> None:
        require_graph(self.kind, self.graph)
        # Models are shared: every load of a shipped one, and every step of undo, is the same object.
        object.__setattr__(self, "weights", ReadOnlyDict(self.weights))
        object.__setattr__(self, "training", read_only(self.training))

    @cached_property
    def vector(self) -> FloatArray:
        """The feature weights, in the order of the features."""
        vector = np.array([self.weights[name] for name in self.features.names], dtype=float)
        vector.flags.writeable = False
        return vector

    @property
    def stop(self) -> float:
        """The score of stopping. The max-antecedent model's 1 is exp(0)."""
        return self.weights.get(STOP, 0.0)

    @property
    def finder(self) -> Finder | None:
        """For `load`: an encoder model's own mention finder. None stands for the small one."""
        return self.features.encoder.find_mentions if self.features.encoder else None

    def with_weights(self, weights: Mapping[str, float] | None = None, /, **named: float) -> "Model":
        """The same model with these weights changed. A mapping takes names that are no Python words."""
        changes = {**(weights or {}), **named}
        for name, value in changes.items():
            if name == STOP and self.kind == "max-antecedent":
                raise CorewalkError(
                    "the max-antecedent model has no stop weight; its constant feature sets the threshold"
                )
            if name not in self.weights:
                raise unknown_name("weight", name, self.weights)
            if isinstance(value, bool) or not isinstance(value, Real) or not abs(value) <= limits.MAGNITUDE:
                raise CorewalkError(
                    f"the weight {name!r} must be a number within ±{limits.MAGNITUDE:g}, not {value!r}"
                )
        return replace(self, weights={**self.weights, **{name: float(v) for name, v in changes.items()}})

    def with_graph(self, graph: Graph) -> "Model":
        """The same weights on another graph."""
        return replace(self, graph=graph)

    def with_features(self, features: FeatureSet) -> "Model":
        """The same model on more features, whose weights start at zero.

        A document's own scores that join built-in features start at 1, so that they count at once.
        """
        if features is self.features:
            return self
        known = dict.fromkeys(features.given_weights if features.terms else (), 1.0) | dict(self.weights)
        weights = {name: known.get(name, 0.0) for name in weight_names(self.kind, features)}
        return replace(self, features=features, weights=weights)

    def for_documents(self, documents: Iterable[Document]) -> "Model":
        """With the pair features that these texts share, and an agreement feature for each attribute."""
        return self.with_features(self.features.for_documents(list(documents)))

    def resolve(
        self, document: Document, decode: Decoder = "roots", corrections: Iterable[Correction] = ()
    ) -> Resolution:
        """Cluster the document's mentions. Gold labels play no part.

        `corrections` are those of another resolution of this document, under any model. Leave one out, and
        those after it are made again.
        """
        if not isinstance(document, Document):
            raise CorewalkError(f"resolve takes one Document, not a {type(document).__name__}")
        choose("decode", decode)
        model, corrections = self.for_documents([document]), tuple(corrections)
        check_mentions(corrections, document)
        corrections = made_again(model, document, decode, corrections)
        walk = model.walk(document, model.ties(document, corrections).rows())
        try:
            roots = decode_roots(walk) if decode == "roots" else decode_best_link(walk)
        except CorewalkError as error:
            raise CorewalkError(f"{document.name}: {error}") from error
        return Resolution(document, model, walk, decode, roots.tolist(), corrections)

    def ties(self, document: Document, corrections: Iterable[Correction]) -> Ties:
        return Ties.of(corrections, self.features.compute(document, self.graph).ranks)

    def walk(self, document: Document, fixed: Mapping[int, int]) -> Walk:
        """With these rows of Q replaced. The model must be one that `for_documents` gave."""
        pairs = self.features.compute(document, self.graph)
        pairs = pairs.including((mention, target) for mention, target in fixed.items() if target != mention)
        return Walk.from_scores(pairs, pairs.scores(self.vector), self.stop, self.graph).with_fixed_rows(
            fixed
        )

    def was_trained_on(self, document: Document) -> bool:
        """Whether a score on this document flatters the model."""
        return any(seen["digest"] == document.text_digest for seen in self.training.get("documents", ()))

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            # Version 2 adds the encoder, and earlier releases can read any model without one.
            "version": VERSION if self.features.encoder else 1,
            "kind": self.kind,
            "graph": self.graph,
            "weights": dict(self.weights),
            "training": deepcopy(self.training),
            "features": self.features.to_json(),
        }

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as JSON. The file is replaced whole or not at all."""
        write_atomically(fspath(path), model_text(self))

    @property
    def _says_its_graph(self) -> bool:
        return self.kind == "walk" or self.graph != "backward"

    def _repr_html_(self) -> str:
        graph = f"{self.graph} graph, " if self._says_its_graph else ""
        seen = self.training.get("documents", ())
        trained = f", trained on {counted(len(seen), 'document')}" if seen else ""
        return html.card(
            f"{self.kind.capitalize()} model",
            f"{graph}{counted(len(self.features.names), f'{self.features.name} feature')}{trained}",
            html.weight_table(self.weights, self.features.describe, 25),
            *map(html.note, self.training.get("credits", ())),
        )

    def __repr__(self) -> str:
        graph = f", {self.graph} graph" if self._says_its_graph else ""
        return f"<Model {self.kind}{graph}: {len(self.features.names)} {self.features.name} features>"


def model_text(model: Model) -> str:
    return json.dumps(model.to_json(), indent=1, ensure_ascii=False, allow_nan=False) + "\n"
