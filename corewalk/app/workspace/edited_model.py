"""A named model with the weights that the user has moved, and the models that ship."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from threading import Lock

from cachetools import LRUCache, cached
from propcache.api import cached_property

from corewalk.core.pairs import Graph
from corewalk.formats.stored.schemas import AppliedFix
from corewalk.models import Fit, Model
from corewalk.models.options import Kind, graphs_of
from corewalk.models.storage import shipped_model
from corewalk.text.document import Document

SHIPPED: dict[str, tuple[str, Kind]] = {
    "basic": ("basic", "walk"),
    "rich": ("rich", "walk"),
    "encoder": ("encoder", "walk"),
    "basic, max-antecedent": ("basic", "max-antecedent"),
    "rich, max-antecedent": ("rich", "max-antecedent"),
    "encoder, max-antecedent": ("encoder", "max-antecedent"),
}
ZEROS = "all weights zero"

# Decides which models fit a document: the names of the pair features that it brings, or () if it has none.
Signature = tuple[str, ...]
# Pasted text and labelled documents remember their models separately. No feature has this name.
OWN_TEXT: Signature = ("",)


def signature_of(subject: Document | Model) -> Signature:
    own = subject.features.given_names if isinstance(subject, Model) else subject.pair_features
    return tuple(sorted(own or ()))


def slot_of(document: Document | None) -> Signature:
    """A document's slot. Each slot has one model in use, which all of its documents share."""
    if document is None:
        return ()
    return signature_of(document) or (OWN_TEXT if document.proposed or document.format == "text" else ())


@lru_cache(maxsize=64)
def shipped(name: str, graph: Graph = "backward", pair_features: tuple[str, ...] = ()) -> Model:
    """A shipped model plus a document's pair features. If its kind lacks the graph, it uses backward."""
    features, kind = SHIPPED[name]
    model = shipped_model(features, kind, graph if graph in graphs_of(kind) else "backward")
    return model.with_features(model.features.joined_by(pair_features))


@cached(LRUCache(16), key=lambda model, document: (model, *document.attributes), lock=Lock())
def _with_attributes(model: Model, document: Document) -> Model:
    """Cached, because adding a feature to a large set takes longer than a slider move."""
    return model.for_documents([document])


@dataclass(frozen=True, eq=False)
class EditedModel:
    """Attributes:
    changes: the moved weights. A weight of a table's attribute column affects only that table.
    fixes: the debugger's fixes that made some of the changes, the earliest first.
    root_shares: ρ as its training left it, by each document's `gold_digest`.
    kept: the workspace has no other copy of it, so it stays when another model is chosen.
    for_own_text: it is used for plain text, whose mentions corewalk found.
    """

    name: str
    base: Model
    changes: Mapping[str, float] = field(default_factory=dict)
    fixes: tuple[AppliedFix, ...] = ()
    root_shares: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    kept: bool = False
    for_own_text: bool = False

    @classmethod
    def of_fit(cls, name: str, fit: Fit) -> "EditedModel":
        documents = enumerate(fit.documents) if fit.model.kind == "walk" else ()
        shares = {
            document.gold_digest: tuple(fit.root_shares(place).tolist()) for place, document in documents
        }
        return cls(name, fit.model, root_shares=shares)

    @property
    def key(self) -> tuple[Signature, str]:
        """Its slot and its name."""
        return signature_of(self.base) or (OWN_TEXT if self.for_own_text else ()), self.name

    def in_slot_of(self, document: Document | None) -> "EditedModel":
        wanted = slot_of(document) == OWN_TEXT
        return self if wanted == self.for_own_text else replace(self, for_own_text=wanted)

    def base_for(self, document: Document | None) -> Model:
        return _with_attributes(self.base, document) if document and document.attributes else self.base

    def model_for(self, document: Document | None) -> Model:
        """The model with the moved weights, and a feature for each of the document's attribute columns."""
        base = self.base_for(document)
        if base not in self._models:
            changes = {name: value for name, value in self.changes.items() if name in base.weights}
            self._models[base] = base.with_weights(changes) if changes else base
        return self._models[base]

    @cached_property
    def _models(self) -> dict[Model, Model]:
        return {}

    def moved(self, weights: Mapping[str, float], document: Document | None) -> "EditedModel":
        base = self.base_for(document)
        checked = base.with_weights(weights).weights
        changes = {**self.changes, **{name: checked[name] for name in weights}}
        return replace(self, changes={name: v for name, v in changes.items() if v != base.weights.get(name)})

    def reset(self) -> "EditedModel":
        return replace(self, changes={}, fixes=())

    def on_graph(self, graph: Graph) -> "EditedModel":
        """A shipped model is replaced by the one trained for that graph. Moved weights stay moved."""
        if graph == self.base.graph:
            return self
        if self.name in SHIPPED:
            return replace(self, base=shipped(self.name, graph, self.base.features.given_names))
        return replace(self, base=self.base.with_graph(graph))

    def with_fix(
        self, weights: Mapping[str, float], document: Document, request: str, effect: str
    ) -> "EditedModel":
        fix = AppliedFix(request, effect, {name: self.changes.get(name) for name in weights}, dict(weights))
        return replace(self.moved(weights, document), fixes=(*self.fixes, fix))

    def can_take_back(self, fix: AppliedFix) -> bool:
        """Whether the weights still have the values that the fix gave them."""
        weights = {**self.base.weights, **self.changes}
        return fix in self.fixes and all(weights.get(name) == value for name, value in fix.after.items())

    def without_fix(self, fix: AppliedFix) -> "EditedModel":
        """A weight that only the fix moved returns to the base model's value, even if the graph changed."""
        changes = {name: value for name, value in {**self.changes, **fix.before}.items() if value is not None}
        return replace(self, changes=changes, fixes=tuple(each for each in self.fixes if each is not fix))
