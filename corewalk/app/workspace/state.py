"""The part of a workspace that undo restores. It never changes: an action makes a new one."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain, count

from propcache.api import cached_property

from corewalk.app.workspace.edited_model import (
    OWN_TEXT,
    SHIPPED,
    ZEROS,
    EditedModel,
    Signature,
    shipped,
    signature_of,
    slot_of,
)
from corewalk.app.workspace.jobs import EvaluationRun, TrainingRun
from corewalk.app.workspace.samples import is_sample
from corewalk.encoder import source
from corewalk.features.feature_set import FeatureSet
from corewalk.formats.stored.schemas import Correction, Response
from corewalk.models import Model, default
from corewalk.models.correction_edits import carried_over
from corewalk.models.corrections import in_place
from corewalk.models.options import Decoder
from corewalk.text.document import Document


def unused_name(wanted: str, taken: Collection[str]) -> str:
    return next(name for name in _numbered(wanted) if name not in taken)


def _numbered(name: str) -> Iterator[str]:
    return (name if number == 1 else f"{name} ({number})" for number in count(1))


def _is_same(one: Document, other: Document) -> bool:
    first, second = (
        (each.gold_digest, each.predicted_labels, each.paragraph_starts) for each in (one, other)
    )
    return first == second


def _is_same_text(one: Document, other: Document) -> bool:
    """Whether two documents differ at most in which finder proposed their mentions."""
    first, second = (
        (each.mention_style, each.sentences, each.speakers, each.paragraph_starts) for each in (one, other)
    )
    return bool(one.mention_style) and first == second


def starting_model(slot: Signature, has_text: bool = False) -> EditedModel:
    """The default model for a person's own text, zeros for pair features alone, and otherwise `basic`."""
    is_own_text = slot == OWN_TEXT or (slot and has_text)
    return _starting_model(slot, (default.chosen() or default.QUICK) if is_own_text else None)


@lru_cache(maxsize=32)
def _starting_model(slot: Signature, name: str | None) -> EditedModel:
    pair_features = () if slot == OWN_TEXT else slot
    if name is not None:
        return EditedModel(name, shipped(name, "names-first", pair_features), for_own_text=slot == OWN_TEXT)
    if pair_features:
        return EditedModel(ZEROS, Model.zeros("walk", FeatureSet.given(pair_features)))
    return EditedModel("basic", shipped("basic"))


@dataclass(frozen=True, eq=False)
class State:
    """Attributes:
    models: the models that are in use, have moved weights or are kept, each under its `key`.
    in_use: the name of the model chosen for each slot. A slot without one has its starting model.
    pins: for each document's name, the mentions fixed as roots.
    corrections: for each document's name, a person's corrections, the earliest first.
    runs, evaluations: finished and running, by name.
    response: another system's output, for the debugger.
    """

    documents: tuple[Document, ...] = ()
    models: Mapping[tuple[Signature, str], EditedModel] = field(default_factory=dict)
    in_use: Mapping[Signature, str] = field(default_factory=dict)
    decode: Decoder = "roots"
    pins: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    runs: Mapping[str, TrainingRun] = field(default_factory=dict)
    evaluations: Mapping[str, EvaluationRun] = field(default_factory=dict)
    response: Response | None = None
    corrections: Mapping[str, tuple[Correction, ...]] = field(default_factory=dict)

    def find(self, name: object) -> Document | None:
        return self._by_name.get(name) if isinstance(name, str) else None

    @cached_property
    def _by_name(self) -> Mapping[str, Document]:
        return {document.name: document for document in self.documents}

    @cached_property
    def evidence(self) -> tuple[Document, ...]:
        """The documents on which models are judged. Beside a person's labelled ones, the samples are not."""
        own = tuple(document for document in self.documents if not is_sample(document))
        return own if any(document.has_gold for document in own) else self.documents

    def documents_like(self, subject: Document | Model) -> list[Document]:
        """The documents that this model fits, or that fit the same models as this document."""
        signature = signature_of(subject)
        return [document for document in self.documents if signature_of(document) == signature]

    def with_documents(self, documents: Iterable[Document]) -> tuple["State", list[Document]]:
        """Add the new documents, under unique names. Also returns all the given documents as stored."""
        held, kept = dict(self._by_name), []
        for document in documents:
            name = next(
                name
                for name in _numbered(document.name)
                if name not in held or _is_same(held[name], document) or _is_same_text(held[name], document)
            )
            kept.append(
                held.setdefault(name, document if name == document.name else replace(document, name=name))
            )
        any_new = len(held) > len(self.documents)
        return replace(self, documents=tuple(held.values())) if any_new else self, kept

    def with_marked(
        self, document: Document, pins: tuple[int, ...], corrections: tuple[Correction, ...]
    ) -> tuple["State", Document]:
        """Add the document with these pins and corrections. If it already has different ones, add a copy."""

        def is_free(name: str) -> bool:
            marks = self.pins.get(name, ()), self.corrections.get(name, ())
            held = self.find(name)
            return held is None or (_is_same(held, document) and marks in (((), ()), (pins, corrections)))

        name = next(filter(is_free, _numbered(document.name)))
        state, (kept,) = self.with_documents(
            [document if name == document.name else replace(document, name=name)]
        )
        return state.with_pins(kept, pins).with_corrections(kept, corrections), kept

    def with_version(
        self, old: Document, new: Document, number: Mapping[int, int], model: Model
    ) -> tuple["State", list[Correction]]:
        """Replace a document, whose mentions get these numbers. Also returns the lost corrections."""
        kept, lost = carried_over(self.corrections.get(old.name, ()), number, model, old, new, self.decode)
        pins = [number[mention] for mention in self.pins.get(old.name, ()) if mention in number]
        documents = tuple(new if document is old else document for document in self.documents)
        return replace(self.with_pins(new, pins).with_corrections(new, kept), documents=documents), lost

    def with_pins(self, document: Document, mentions: Iterable[int]) -> "State":
        """Replace the document's pins. If two are in one gold cluster, the later pin is kept."""
        labels = document.label_numbers
        by_cluster = {labels[mention]: mention for mention in mentions if labels[mention] >= 0}
        pins = {**self.pins, document.name: tuple(sorted(by_cluster.values()))}
        return replace(self, pins={name: pinned for name, pinned in pins.items() if pinned})

    def with_corrections(self, document: Document, corrections: Iterable[Correction]) -> "State":
        """Replace the document's corrections."""
        all_of_them = {**self.corrections, document.name: in_place(corrections)}
        return replace(self, corrections={name: own for name, own in all_of_them.items() if own})

    def edited_for(self, document: Document | None) -> EditedModel:
        """The model in use for this document."""
        return self.edited_in(slot_of(document), document)

    def edited_in(self, slot: Signature, document: Document | None = None) -> EditedModel:
        if slot in self.in_use:
            return self.models[slot, self.in_use[slot]]
        if slot == OWN_TEXT and (saved := [each for each in self.models.values() if each.key[0] == slot]):
            # A workspace that was saved with the default model keeps it until `with_default`.
            return saved[0]
        if document is None or document.pair_features is None:
            return starting_model(slot)
        return starting_model(tuple(document.pair_features), not document.is_bare)

    def model_for(self, document: Document | None) -> Model:
        return self.edited_for(document).model_for(document)

    def using(self, edited: EditedModel) -> "State":
        """Put this model in use. The previous model is dropped unless it is kept or has moved weights."""
        slot = edited.key[0]
        models = {
            key: other for key, other in self.models.items() if key[0] != slot or other.kept or other.changes
        }
        return replace(self, models={**models, edited.key: edited}, in_use={**self.in_use, slot: edited.name})

    def with_default(self, document: Document) -> "State":
        """Use today's default model for documents like this one, and follow the default if it changes."""
        slot = slot_of(document)
        models = {
            key: each for key, each in self.models.items() if key[0] != slot or each.kept or each.changes
        }
        in_use = {other: name for other, name in self.in_use.items() if other != slot}
        state = replace(self, models=models, in_use=in_use)
        if any(key[0] == slot for key in models):
            # A model with moved weights is kept only beside one that is in use.
            starting = State().edited_for(document)
            return state.using(models.get(starting.key, starting))
        return state

    def beside_own_models(self, edited: EditedModel, name: str) -> EditedModel:
        """This model, renamed to `name` if using it would replace weights that the person has moved."""

        def is_free(wanted: str) -> bool:
            own = self.models.get((edited.key[0], wanted))
            if own is None or not (own.changes or own.kept):
                return wanted == edited.name or wanted not in self.runs
            mine, theirs = ((each.edits, each.base.graph) for each in (own, edited))
            return mine == theirs and own.base.weights == edited.base.weights

        return replace(edited, name=next(filter(is_free, chain([edited.name], _numbered(name)))))

    def model_names(self, document: Document | None) -> list[str]:
        """The models that fit a document: shipped, uploaded and trained."""
        signature = () if document is None else signature_of(document)
        own = [edited.name for edited in self.models.values() if signature_of(edited.base) == signature]
        trained = [
            name
            for name, run in self.runs.items()
            if run.result and signature_of(run.result.model) == signature
        ]
        offered = [n for n in SHIPPED if SHIPPED[n][0] != "encoder" or source.is_offered(source.DEFAULT)]
        ready = [*(() if document and document.is_bare else offered), *([ZEROS] if signature else [])]
        return list(dict.fromkeys([*ready, *trained, *own]))

    def named_model(self, name: str, document: Document | None) -> EditedModel | None:
        """One of `model_names`, with its edits. An unedited shipped model comes on the graph in use."""
        now, slot = self.edited_for(document).base, slot_of(document)
        if (slot, name) in self.models:
            return self.models[slot, name]
        if name not in self.model_names(document):
            return None
        if name in SHIPPED:
            edited = EditedModel(name, shipped(name, now.graph, now.features.given_names))
        elif name in self.runs and (fit := self.runs[name].result):
            edited = EditedModel.of_fit(name, fit)
        elif name == ZEROS:
            edited = starting_model(now.features.given_names).on_graph(now.graph)
        else:
            edited = self.models[() if slot else OWN_TEXT, name]
        return edited.in_slot_of(document)

    def unused_model_name(self, wanted: str) -> str:
        own = (edited.name for edited in self.models.values() if edited.kept or edited.changes)
        return unused_name(wanted, {*SHIPPED, ZEROS, *own, *self.runs})
