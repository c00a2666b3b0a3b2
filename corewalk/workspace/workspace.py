"""The one object that the pages share."""

from collections import deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from corewalk.core.exceptions import CorewalkError, unknown_name
from corewalk.core.pairs import Graph
from corewalk.models import Fit, Model, Resolution, TrainingOptions, default_model
from corewalk.models.options import Decoder, choose
from corewalk.text.document import Document
from corewalk.workspace.jobs import Job, TrainingRun
from corewalk.workspace.samples import samples
from corewalk.workspace.state import SHIPPED, ZEROS, State, Tuned, shipped, signature_of

UNDO_DEPTH = 200


def unused_name(wanted: str, taken: Collection[str]) -> str:
    names = (wanted if number == 1 else f"{wanted} ({number})" for number in count(1))
    return next(name for name in names if name not in taken)


def _same_content(one: Document, other: Document) -> bool:
    return (one.digest, one.gold_groups, one.predicted_labels) == (
        other.digest,
        other.gold_groups,
        other.predicted_labels,
    )


class Workspace:
    """Attributes:
    state: documents, models and weights; every change to it goes through `apply` and can be undone.
    view: what each page has selected, as plain JSON. It is saved, and undo leaves it alone.
    runs, evaluations: finished and running, by name. They are saved.
    scratch: whatever a page can compute again. It outlives a reload, but is not saved.
    """

    def __init__(self, documents: Iterable[Document] | None = None) -> None:
        self.state = State()
        self.view: dict[str, Any] = {}
        self.runs: dict[str, TrainingRun] = {}
        self.evaluations: dict[str, Job] = {}
        self.scratch: dict[str, Any] = {}
        self._undo: deque[tuple[str, State]] = deque(maxlen=UNDO_DEPTH)
        self._redo: list[tuple[str, State]] = []
        self._gesture: object = None
        self._resolved: tuple[State, Document, Resolution] | None = None
        self.add_documents([s.document for s in samples().values()] if documents is None else documents)
        self._undo.clear()

    def apply(self, action: str, state: State, gesture: object = None) -> None:
        """Move to a new state. All changes of one gesture, such as a drag, are undone together."""
        if gesture is None or gesture != self._gesture:
            self._undo.append((action, self.state))
        self._gesture, self.state = gesture, state
        self._redo.clear()

    @property
    def undo_action(self) -> str | None:
        return self._undo[-1][0] if self._undo else None

    @property
    def redo_action(self) -> str | None:
        return self._redo[-1][0] if self._redo else None

    def undo(self) -> None:
        if self._undo:
            action, state = self._undo.pop()
            self._redo.append((action, self.state))
            self._gesture, self.state = None, state

    def redo(self) -> None:
        if self._redo:
            action, state = self._redo.pop()
            self._undo.append((action, self.state))
            self._gesture, self.state = None, state

    @property
    def documents(self) -> tuple[Document, ...]:
        return self.state.documents

    @property
    def document(self) -> Document | None:
        """The selected document; None only when nothing is loaded."""
        return self.find(self.view.get("document")) or next(iter(self.documents), None)

    def find(self, name: object) -> Document | None:
        return next((document for document in self.documents if document.name == name), None)

    @property
    def mention(self) -> int | None:
        """The selected mention; None only when the document has none."""
        if self.document is None or not self.document.mentions:
            return None
        chosen = self.view.get("mention")
        return chosen if isinstance(chosen, int) and 0 <= chosen < len(self.document.mentions) else 0

    def select(self, document: str | None = None, mention: int | None = None) -> None:
        if document is not None and document != self.view.get("document"):
            self.view.update(document=document, mention=0)
        if mention is not None:
            self.view["mention"] = int(mention)

    def add_documents(self, documents: Iterable[Document]) -> list[Document]:
        """Add those not there yet, under names of their own, and select the first. Returns them as kept."""
        held = {document.name: document for document in self.documents}
        kept = []
        for document in documents:
            others = {name for name, other in held.items() if not _same_content(other, document)}
            name = unused_name(document.name, others)
            kept.append(
                held.setdefault(name, document if name == document.name else replace(document, name=name))
            )
        if len(held) > len(self.documents):
            self.apply("loading documents", replace(self.state, documents=tuple(held.values())))
        if kept:
            self.select(kept[0].name)
        return kept

    def remove_documents(self, names: Collection[str]) -> None:
        documents = tuple(document for document in self.documents if document.name not in names)
        pins = {name: pinned for name, pinned in self.state.pins.items() if name not in names}
        self.apply("removing documents", replace(self.state, documents=documents, pins=pins))

    def replace_document(self, edited: Document, action: str) -> None:
        """Put an edited document in the place of the one of its name. Pins follow their words."""
        old = self.find(edited.name)
        if old is None:
            raise unknown_name("document", edited.name, [document.name for document in self.documents])
        pinned: Iterable[int] = self.state.pins.get(old.name, ())
        if len(old.mentions) != len(edited.mentions):
            spans = {old.mentions[mention] for mention in pinned}
            pinned = [number for number, span in enumerate(edited.mentions) if span in spans]
        by_cluster = {edited.label_numbers[m]: m for m in pinned if edited.label_numbers[m] >= 0}
        documents = tuple(edited if document is old else document for document in self.documents)
        state = replace(self.state, documents=documents, pins=self._pins_with(old, by_cluster.values()))
        self.apply(action, state)

    def pin(self, document: Document, mention: int, pinned: bool = True) -> None:
        """Fix a mention as its gold cluster's root, in place of any other; or free the cluster again."""
        labels = document.label_numbers
        if labels[mention] < 0:
            raise CorewalkError(f"{document.name}: mention {mention} has no gold cluster to be the root of")
        others = [m for m in self.state.pins.get(document.name, ()) if labels[m] != labels[mention]]
        pins = self._pins_with(document, [*others, mention] if pinned else others)
        self.apply("pinning a root" if pinned else "freeing a root", replace(self.state, pins=pins))

    def _pins_with(self, document: Document, mentions: Iterable[int]) -> dict[str, tuple[int, ...]]:
        pins = {**self.state.pins, document.name: tuple(sorted(mentions))}
        return {name: pinned for name, pinned in pins.items() if pinned}

    @property
    def tuned(self) -> Tuned:
        return self.state.tuned_for(self.document)

    @property
    def model(self) -> Model:
        """The model for the selected document, with the user's changes."""
        return self.tuned.model

    def model_for(self, document: Document) -> Model:
        return self.state.tuned_for(document).model

    def model_names(self) -> list[str]:
        """The models that fit the selected document: shipped, uploaded and trained."""
        signature = signature_of(self.tuned.base)
        own = [name for name, model in self._own_models().items() if signature_of(model) == signature]
        return list(dict.fromkeys([*([ZEROS] if signature else SHIPPED), *own, self.tuned.name]))

    def named_model(self, name: str) -> Model:
        """One of `model_names`, without the user's changes."""
        if name in SHIPPED:
            return shipped(name, self.model.graph)
        if name == ZEROS and self.document is not None:
            return default_model(self.document, self.model.graph)
        models = {self.tuned.name: self.tuned.base, **self._own_models()}
        if name not in models:
            raise unknown_name("model", name, self.model_names())
        return models[name]

    def _own_models(self) -> dict[str, Model]:
        trained = {name: run.fit.model for name, run in self.runs.items() if run.fit is not None}
        return {**self.state.models, **trained}

    def unused_model_name(self, wanted: str) -> str:
        return unused_name(wanted, {*SHIPPED, ZEROS, *self.state.models, *self.runs})

    def use_model(self, name: str) -> None:
        self._use("choosing a model", self.state, Tuned(name, self.named_model(name)))

    def add_model(self, name: str, model: Model) -> str:
        """Keep a model and use it. Returns the name that it got."""
        name = self.unused_model_name(name)
        state = replace(self.state, models={**self.state.models, name: model})
        self._use("adding a model", state, Tuned(name, model))
        return name

    def _use(self, action: str, state: State, tuned: Tuned) -> None:
        signature = signature_of(tuned.base)
        fitting = [document for document in self.documents if signature_of(document) == signature]
        if signature and not fitting:
            raise CorewalkError(
                f"{tuned.name}: this model is for the pair features {', '.join(signature)}, "
                "which no loaded document has; load its documents first"
            )
        self.apply(action, state.using(tuned))
        if fitting and self.document not in fitting:
            self.select(fitting[0].name)

    def set_weights(self, weights: Mapping[str, float], gesture: object = None) -> None:
        action = f"moving {next(iter(weights))}" if len(weights) == 1 else "moving weights"
        self.apply(action, self.state.using(self.tuned.moved(weights)), gesture)

    def reset_weights(self) -> None:
        if self.tuned.changes:
            self.apply("resetting the weights", self.state.using(replace(self.tuned, changes={})))

    def set_graph(self, graph: Graph) -> None:
        """A shipped model gives way to its twin, trained for that graph. Moved weights stay moved."""
        tuned = self.tuned
        base = tuned.base.with_graph(graph)
        if tuned.name in SHIPPED:
            twin = shipped(tuned.name, graph)
            base = twin.for_documents(self.documents if base.features.extras else ())
        changes = {name: value for name, value in tuned.changes.items() if name in base.weights}
        self.apply("switching the graph", self.state.using(Tuned(tuned.name, base, changes)))

    def set_decoder(self, decode: Decoder) -> None:
        self.apply("switching the decoder", replace(self.state, decode=choose("decode", decode)))

    def resolution(self, document: Document | None = None) -> Resolution:
        """Of the selected document, unless another is given, under the model and decoder in use."""
        state, document = self.state, document or self.document
        if document is None:
            raise CorewalkError("no document is loaded; add one on the Data page")
        resolved = self._resolved
        if resolved is None or resolved[0] is not state or resolved[1] is not document:
            resolution = state.tuned_for(document).model.resolve(document, state.decode)
            resolved = self._resolved = state, document, resolution
        return resolved[2]

    def gold_roots(self, document: Document) -> list[int]:
        """Each gold cluster's rewarded root: pinned, else learned by the run in use, else its first."""
        run = self.runs.get(self.state.tuned_for(document).name)
        fit: Fit | None = run.fit if run is not None else None
        roots = [members[0] for members in document.gold_groups]
        if fit is not None and fit.model.kind == "walk" and document in fit.documents:
            shares = fit.root_shares(fit.documents.index(document))
            roots = [members[int(shares[members].argmax())] for members in document.gold_groups]
        for mention in self.state.pins.get(document.name, ()):
            roots[document.label_numbers[mention]] = mention
        return roots

    def train(self, documents: Sequence[Document], **options: Any) -> TrainingRun:
        """Start a training in the background. The walk model takes these documents' pins."""
        if options.get("model", "walk") == "walk":
            pins = {d.name: self.state.pins[d.name] for d in documents if d.name in self.state.pins}
            options.setdefault("pins", pins or None)
        chosen = TrainingOptions.named(options)
        taken = {*self.state.models, *self.runs, *(tuned.name for tuned in self.state.in_use.values())}
        name = next(f"run {number}" for number in count(len(self.runs) + 1) if f"run {number}" not in taken)
        run = self.runs[name] = TrainingRun(name, tuple(documents), chosen)
        self.view["run"] = name
        run.train()
        return run

    def stop_jobs(self) -> None:
        for job in [*self.runs.values(), *self.evaluations.values(), *self.scratch.values()]:
            if isinstance(job, Job):
                job.stop()
