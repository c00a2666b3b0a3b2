"""The part of a workspace that undo restores. It never changes: an action makes a new one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from corewalk.core.pairs import Graph
from corewalk.models import Model, default_model, load_model
from corewalk.models.options import Decoder, Kind
from corewalk.text.document import Document

SHIPPED: dict[str, tuple[str, Kind]] = {
    "basic": ("basic", "walk"),
    "rich": ("rich", "walk"),
    "basic, max-antecedent": ("basic", "max-antecedent"),
    "rich, max-antecedent": ("rich", "max-antecedent"),
}
ZEROS = "all weights zero"

# Which models fit a document: () for text, else the names of its own pair features.
Signature = tuple[str, ...]


def signature_of(subject: Document | Model) -> Signature:
    own = subject.features.given_names if isinstance(subject, Model) else subject.pair_features
    return tuple(sorted(own or ()))


def shipped(name: str, graph: Graph = "backward") -> Model:
    features, kind = SHIPPED[name]
    return load_model(features, kind=kind, graph=graph if kind == "walk" else None)


@dataclass(frozen=True, eq=False)
class Tuned:
    """A named model, and the weights that the user has moved from it."""

    name: str
    base: Model
    changes: Mapping[str, float] = field(default_factory=dict)

    @cached_property
    def model(self) -> Model:
        return self.base.with_weights(self.changes) if self.changes else self.base

    def moved(self, weights: Mapping[str, float]) -> "Tuned":
        model = self.model.with_weights(weights)
        changed = (
            name for name in {**self.changes, **weights} if model.weights[name] != self.base.weights[name]
        )
        return replace(self, changes={name: model.weights[name] for name in changed})


@dataclass(frozen=True, eq=False)
class State:
    """Attributes:
    models: those that were uploaded, by name.
    in_use: the model chosen for text, and for each kind of pair-feature document.
    pins: for each document's name, the mentions fixed as roots.
    fixes: the debugger's history, as plain JSON.
    """

    documents: tuple[Document, ...] = ()
    models: Mapping[str, Model] = field(default_factory=dict)
    in_use: Mapping[Signature, Tuned] = field(default_factory=dict)
    decode: Decoder = "roots"
    pins: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    fixes: tuple[Mapping[str, Any], ...] = ()

    def tuned_for(self, document: Document | None) -> Tuned:
        tuned = self.in_use.get(() if document is None else signature_of(document))
        if tuned is None:
            is_text = document is None or document.pair_features is None
            tuned = Tuned("basic", shipped("basic")) if is_text else Tuned(ZEROS, default_model(document))  # type: ignore[arg-type]
        if document is not None and (grown := tuned.base.for_documents([document])) is not tuned.base:
            return replace(tuned, base=grown)
        return tuned

    def using(self, tuned: Tuned) -> "State":
        return replace(self, in_use={**self.in_use, signature_of(tuned.base): tuned})
