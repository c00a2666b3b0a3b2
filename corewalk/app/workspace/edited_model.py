"""A named model with the weights that the user has moved, and the models that ship."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from threading import Lock

from cachetools import LRUCache, cached
from msgspec import Struct
from propcache.api import cached_property

from corewalk.core.exceptions import CorewalkError
from corewalk.core.pairs import Graph
from corewalk.features.families import FAMILIES, FAMILY_SLIDERS, families_of, scaled_weights
from corewalk.formats.stored.schemas import AppliedFix, Weight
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
# A model with no more weights than this has no families, and needs no search.
FEW_WEIGHTS = 40
_LARGEST_FACTOR = 100
_MODELS_KEPT = 200

# Decides which models fit a document: the names of the pair features that it brings, or () if it has none.
Signature = tuple[str, ...]
# A person's own texts and the samples remember their models separately. No feature has this name.
OWN_TEXT: Signature = ("",)


def signature_of(subject: Document | Model) -> Signature:
    own = subject.features.given_names if isinstance(subject, Model) else subject.pair_features
    return tuple(sorted(own or ()))


def slot_of(document: Document | None) -> Signature:
    """A document's slot. Each slot has one model in use, which all of its documents share."""
    if document is None:
        return ()
    is_own = document.is_own or document.proposed or document.format == "text"
    return signature_of(document) or (OWN_TEXT if is_own else ())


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


def families_in(model: Model) -> Mapping[str, str]:
    """Each weight's family, if the model is one whose sliders come in families."""
    return families_of(model.features) if model.features.terms and len(model.weights) > FEW_WEIGHTS else {}


class Scaling(Struct, frozen=True):
    """Each scaled family's factor, and the weights before any slider moved, which a factor of 0 hides."""

    factors: dict[str, Weight]
    base_weights: dict[str, Weight]

    @property
    def sliders(self) -> dict[str, float]:
        return {FAMILY_SLIDERS[family]: factor for family, factor in self.factors.items()}


@dataclass(frozen=True, eq=False)
class EditedModel:
    """Attributes:
    changes: the value given to each moved slider: a weight, or a family's factor. A weight of a table's
        attribute column affects only that table.
    fixes: the debugger's fixes that made some of the changes, the earliest first.
    root_shares: ρ as its training left it, by each document's `gold_digest`.
    kept: the workspace has no other copy of it, so it stays when another model is chosen.
    for_own_text: it is used for a person's own texts, and not for the samples.
    set_at: for a weight that was moved while its family was scaled, the factor then. The weight has exactly
        its given value at that factor, and is in proportion at any other.
    """

    name: str
    base: Model
    changes: Mapping[str, float] = field(default_factory=dict)
    fixes: tuple[AppliedFix, ...] = ()
    root_shares: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    kept: bool = False
    for_own_text: bool = False
    set_at: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def of_fit(cls, name: str, fit: Fit) -> "EditedModel":
        documents = enumerate(fit.documents) if fit.model.kind == "walk" else ()
        shares = {
            document.gold_digest: tuple(fit.root_shares(place).tolist())
            for place, document in documents
            if fit.options.corrected_in(document) is None
        }
        return cls(name, fit.model, root_shares=shares)

    @property
    def key(self) -> tuple[Signature, str]:
        """Its slot and its name."""
        return signature_of(self.base) or (OWN_TEXT if self.for_own_text else ()), self.name

    @property
    def edits(self) -> object:
        """All that the user has done to the base model, for comparing."""
        return self.changes, self.set_at, self.fixes

    def in_slot_of(self, document: Document | None) -> "EditedModel":
        wanted = slot_of(document) == OWN_TEXT
        return self if wanted == self.for_own_text else replace(self, for_own_text=wanted)

    def base_for(self, document: Document | None) -> Model:
        return _with_attributes(self.base, document) if document and document.attributes else self.base

    def model_for(self, document: Document | None) -> Model:
        """The model with the moved weights, and a feature for each of the document's attribute columns."""
        return self._applied_to(self.base_for(document))

    # One cache for all. If each kept its own model, every step of Undo would hold thousands of weights.
    @cached(LRUCache(_MODELS_KEPT), lock=Lock())
    def _applied_to(self, base: Model) -> Model:
        families, factors = families_in(base), self.factors
        changes = scaled_weights(base.features, base.weights, factors) if families and factors else {}
        for name in self.changes.keys() & base.weights.keys():
            factor = factors.get(families.get(name, ""), 1.0)
            is_as_set = factor == self.set_at.get(name, 1.0)
            changes[name] = self.changes[name] if is_as_set else self._unscaled(name) * factor + 0.0
        return base.with_weights(changes) if changes else base

    @cached_property
    def factors(self) -> dict[str, float]:
        """The factor of each family that is scaled."""
        return {family: self.changes[name] for family, name in FAMILY_SLIDERS.items() if name in self.changes}

    def _unscaled(self, name: str) -> float:
        """A moved weight at a factor of 1. A value that was given at a factor of 0 is taken as it is."""
        return self.changes[name] / (self.set_at.get(name) or 1)

    def scaling_for(self, document: Document | None) -> Scaling | None:
        base = self.base_for(document)
        if not (self.factors and families_in(base)):
            return None
        return Scaling(self.factors, dict(base.weights))

    def moved_weights(self, document: Document | None) -> list[str]:
        """The weights that differ from the base model's, whichever slider changed them."""
        now = self.model_for(document).weights
        return [name for name, value in self.base_for(document).weights.items() if now[name] != value]

    def moved(self, sliders: Mapping[str, float], document: Document | None) -> "EditedModel":
        """Set families' factors, and then give single weights exactly these values."""
        base, weights = self.base_for(document), dict(sliders)
        families, changes, set_at = families_in(base), dict(self.changes), dict(self.set_at)
        for family, name in FAMILY_SLIDERS.items():
            if families and name in weights:
                changes[name] = _checked_factor(family, weights.pop(name))
                if changes[name] == 1:
                    del changes[name]
                # Otherwise a weight that was moved at a factor of 0 would stay on at every return to 0.
                set_at = {key: at for key, at in set_at.items() if at or families.get(key) != family}
        checked = base.with_weights(weights).weights
        for name in weights:
            factor = changes.get(FAMILY_SLIDERS[families[name]], 1.0) if name in families else 1.0
            changes[name], set_at[name] = checked[name], factor
            if checked[name] == base.weights[name] * factor:
                del changes[name]
        set_at = {name: at for name, at in set_at.items() if name in changes and at != 1}
        edited = replace(self, changes=changes, set_at=set_at)
        # Raises now if a scaled weight is past the limit.
        edited.model_for(document)
        return edited

    def reset(self) -> "EditedModel":
        return replace(self, changes={}, fixes=(), set_at={})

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
        before = {name: self._unscaled(name) if name in self.changes else None for name in weights}
        fix = AppliedFix(request, effect, before, dict(weights))
        return replace(self.moved(weights, document), fixes=(*self.fixes, fix))

    def can_take_back(self, fix: AppliedFix) -> bool:
        """Whether the weights still have the values that the fix gave them."""
        weights = {**self.changes, **self.model_for(None).weights}
        return fix in self.fixes and all(weights.get(name) == value for name, value in fix.after.items())

    def without_fix(self, fix: AppliedFix) -> "EditedModel":
        """A weight that only the fix moved returns to the base model's value, even if the graph changed."""
        changes = {name: value for name, value in {**self.changes, **fix.before}.items() if value is not None}
        set_at = {name: at for name, at in self.set_at.items() if name not in fix.before}
        fixes = tuple(each for each in self.fixes if each is not fix)
        return replace(self, changes=changes, fixes=fixes, set_at=set_at)


def _checked_factor(family: str, factor: float) -> float:
    if not abs(factor) <= _LARGEST_FACTOR:
        raise CorewalkError(
            f"the factor for “{FAMILIES[family].title}” must be within ±{_LARGEST_FACTOR}, not {factor!r}"
        )
    return float(factor)
