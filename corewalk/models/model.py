"""A model: its kind, its features and a weight for each."""

import json
import math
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
from corewalk.features.candidates import EVERY_PAIR_MENTIONS
from corewalk.features.families import FAMILIES, scaled_weights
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
    """A coreference model: a set of features, and a weight for each feature.

    Get a model from `load_model` or `train`. A model never changes: the `with_` methods return a new one.

    Attributes:
        kind: "walk" or "max-antecedent".
        features: the features f(i,j) that describe a move from mention i to mention j.
        weights: each feature's weight, by name. The walk model also has the weight `stop`.
        graph: which moves are allowed: "backward", "names-first" or "full".
        training: the options, documents and credits of the training that made the model.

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
        """A model whose weights are all zero."""
        return cls(kind, features, dict.fromkeys(weight_names(kind, features), 0.0), graph)

    def __post_init__(self) -> None:
        require_graph(self.kind, self.graph)
        # Read-only, because one object is shared by every load of a shipped model and by every undo step.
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
        """The score of stopping. In the max-antecedent model it is 0, the score of a new cluster."""
        return self.weights.get(STOP, 0.0)

    @property
    def finder(self) -> Finder | None:
        """The mention finder to pass to `load`. It is None, meaning the small finder, without an encoder."""
        return self.features.encoder.find_mentions if self.features.encoder else None

    def with_weights(self, weights: Mapping[str, float] | None = None, /, **named: float) -> "Model":
        """A copy with these weights changed. Use the mapping for names that are not Python identifiers."""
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

    def with_scaled_families(self, **factors: float) -> "Model":
        """A copy in which each named family's weights are multiplied by its factor, as in `distance=0.5`."""
        for family in factors.keys() - FAMILIES.keys():
            raise unknown_name("family", family, FAMILIES)
        return self.with_weights(scaled_weights(self.features, self.weights, factors))

    def with_graph(self, graph: Graph) -> "Model":
        """A copy with the same weights on another graph: "backward", "names-first" or "full"."""
        return replace(self, graph=graph)

    def with_features(self, features: FeatureSet) -> "Model":
        """A copy that uses these features. It keeps the weights that it has, and new weights start at zero.

        A document's own pair features start at 1 when they join built-in features, so they count at once.
        """
        if features is self.features:
            return self
        known = dict.fromkeys(features.given_weights if features.terms else (), 1.0) | dict(self.weights)
        weights = {name: known.get(name, 0.0) for name in weight_names(self.kind, features)}
        return replace(self, features=features, weights=weights)

    def for_documents(self, documents: Iterable[Document]) -> "Model":
        """A copy that adds these documents' shared pair features, and an agreement feature per attribute."""
        return self.with_features(self.features.for_documents(list(documents)))

    def resolve(
        self, document: Document, decode: Decoder = "roots", corrections: Iterable[Correction] = ()
    ) -> Resolution:
        """Cluster the document's mentions. Gold labels play no part.

        Args:
            document: the document to resolve.
            decode: with "roots", a mention joins the root where its walk most likely stops. With
                "best-link", it joins its best-scoring earlier mention.
            corrections: the `corrections` of another resolution of this document, under any model. If you
                leave a correction out, the later corrections are worked out again.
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

    def pair_features(self, document: Document) -> FloatArray:
        """All of f(i,j) as one array: `f[i, j, k]` is the k-th of `features.names` for the move from i to j.

        It is 0 where the graph has no such move. The document may have up to 600 mentions, and the array up
        to 100 million numbers.

        >>> import corewalk
        >>> (story,) = corewalk.loads("[Ada]1 left. [She]1 ran.")
        >>> model = corewalk.load_model("basic")
        >>> print(model.pair_features(story)[:, :, model.features.names.index("gender_agrees")])
        [[0. 0.]
         [1. 0.]]
        """
        if not isinstance(document, Document):
            raise CorewalkError(f"pair_features takes one Document, not a {type(document).__name__}")
        size, count = len(document.mentions), len(self.features.names)
        most = min(EVERY_PAIR_MENTIONS, math.isqrt(limits.FEATURE_VALUES // max(count, 1)))
        if size > most:
            raise CorewalkError(
                f"{document.name}: with {counted(count, 'feature')}, pair_features takes up to {most} "
                f"mentions, and this document has {size:,}; use a shorter document"
            )
        pairs = self.features.compute(document, self.graph)
        values, f = pairs.rows().tocoo(), np.zeros((size, size, count))
        f[pairs.sources[values.row], pairs.targets[values.row], values.col] = values.data
        return f

    def ties(self, document: Document, corrections: Iterable[Correction]) -> Ties:
        """Which mentions these corrections tie together."""
        return Ties.of(corrections, self.features.compute(document, self.graph).ranks)

    def walk(self, document: Document, fixed: Mapping[int, int]) -> Walk:
        """The move and stop probabilities, on a model that `for_documents` returned for this document.

        `fixed` maps a mention to where it must move, or to itself if it must stop.
        """
        pairs = self.features.compute(document, self.graph)
        pairs = pairs.including((mention, target) for mention, target in fixed.items() if target != mention)
        return Walk.from_scores(pairs, pairs.scores(self.vector), self.stop, self.graph).with_fixed_rows(
            fixed
        )

    def was_trained_on(self, document: Document) -> bool:
        """Whether this text was in the training data, in which case a score on it is too optimistic."""
        return any(seen["digest"] == document.text_digest for seen in self.training.get("documents", ()))

    def to_json(self) -> dict[str, Any]:
        """The contents of the model file, as a dictionary."""
        return {
            "format": FORMAT,
            # Version 2 only adds the encoder, so a model without an encoder is a version 1 file.
            "version": VERSION if self.features.encoder else 1,
            "kind": self.kind,
            "graph": self.graph,
            "weights": dict(self.weights),
            "training": deepcopy(self.training),
            "features": self.features.to_json(),
        }

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as a JSON file for `load_model`. A failed write leaves an existing file intact."""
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
