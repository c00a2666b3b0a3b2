"""The object that all of a person's tabs share. It has no selection: each action names its subject."""

import threading
from collections import deque
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any
from weakref import WeakSet

from corewalk.app.workspace.edited_model import OWN_TEXT, EditedModel, signature_of, slot_of
from corewalk.app.workspace.job import AnyJob, Job
from corewalk.app.workspace.jobs import DownloadRun, EncodingRun, EvaluationRun, TrainingRun
from corewalk.app.workspace.merging import merged
from corewalk.app.workspace.samples import samples
from corewalk.app.workspace.state import State
from corewalk.core import limits, machine
from corewalk.core.exceptions import CorewalkError, unknown_name
from corewalk.debugging.surveys import Surveys
from corewalk.display.words import counted, shorten
from corewalk.encoder import source
from corewalk.formats.source import RoomCheck
from corewalk.models import Model, TrainingOptions, default
from corewalk.models.correction_edits import by_span, named_mentions, renumbering
from corewalk.models.corrections import Correction
from corewalk.models.finding import finder_id, needs_finding
from corewalk.models.preparation import prepared
from corewalk.models.training import checked_pins
from corewalk.text.document import Document, size_of, text_order

UNDO_DEPTH = 200


def changed_since(what: str) -> CorewalkError:
    """The error for an action on something that has changed since the tab showed it."""
    return CorewalkError(
        f"{what} had changed, perhaps in another tab, so nothing was done; check it and try again"
    )


def count_or_name(documents: Sequence[Document]) -> str:
    return documents[0].name if len(documents) == 1 else counted(len(documents), "document")


def _check_room(held_words: int, held_mentions: int, words: int, mentions: int) -> None:
    """Raises if a visitor of a shared server would hold more words or mentions than the limit."""
    for noun, count, most in (
        ("words", held_words + words, limits.VISITOR_WORDS),
        ("mentions", held_mentions + mentions, limits.VISITOR_MENTIONS),
    ):
        if count > most:
            raise CorewalkError(
                f"that would make at least {count:,} {noun} of your own, and this shared server has room for "
                f"{most:,}; remove some documents, load a part, or run corewalk on your own machine"
            )


class Workspace:
    """Attributes:
    state: every change to it goes through `apply`, and can be undone.
    revision: counts those changes, undo and redo included.
    lock: hold it for the length of an action, because each tab runs in its own thread.
    owner: on a server, the visitor that it belongs to. The encoder's cache entries are tagged with it.
    runs_started, evaluations_started: counters for naming jobs, so that no name is used twice.
    """

    def __init__(self, documents: Iterable[Document] | None = None, owner: str | None = None) -> None:
        given = [sample.document for sample in samples().values()] if documents is None else documents
        self.revision = self.runs_started = self.evaluations_started = 0
        self.lock, self.owner = threading.RLock(), owner
        self._jobs: WeakSet[Job[Any]] = WeakSet()
        self._jobs_lock = threading.Lock()
        self.reset(State().with_documents(given)[0])
        self._given = {(document.name, document.text_digest) for document in self.documents}

    def reset(self, state: State) -> None:
        """Begin at this state, with no history and nothing computed."""
        self.stop_jobs()
        self.state, self.surveys = state, Surveys()
        self._undo: deque[tuple[str, State]] = deque(maxlen=UNDO_DEPTH)
        self._redo: deque[tuple[str, State]] = deque()
        self._gesture: object = None
        self._downloads: dict[str, DownloadRun] = {}
        self._encodings: dict[Hashable, EncodingRun] = {}
        self._unread: set[Hashable] = set()
        self._learning: tuple[str, Document, EditedModel] | None = None

    def apply(self, action: str, state: State, gesture: object = None) -> None:
        """Move to a new state. All changes of one gesture, such as a drag, are undone together."""
        if state is self.state:
            return
        if machine.is_shared() and state.documents is not self.documents:
            _check_room(0, 0, *self._own_size(state))
        if gesture is None or gesture != self._gesture:
            self._undo.append((action, self.state))
        self._gesture, self.state, self.revision = gesture, state, self.revision + 1
        self._redo.clear()

    def take_in(self, base: State, theirs: State) -> None:
        """Merge in what another server has changed since `base`. Undo does not reverse those changes."""
        if merged(base, self.state, theirs) is not self.state:
            self._in_every_state(lambda state: merged(base, state, theirs))
            self.revision += 1

    def room(self) -> RoomCheck | None:
        """A check for the file readers, so that they can refuse a text that is too large before its end."""
        return partial(_check_room, *self._own_size(self.state)) if machine.is_shared() else None

    def _own_size(self, state: State) -> tuple[int, int]:
        return size_of([each for each in state.documents if (each.name, each.text_digest) not in self._given])

    @property
    def undo_action(self) -> str | None:
        return self._undo[-1][0] if self._undo else None

    @property
    def redo_action(self) -> str | None:
        return self._redo[-1][0] if self._redo else None

    def undo(self) -> str | None:
        """Returns the action that was undone."""
        return self._step(self._undo, self._redo)

    def redo(self) -> str | None:
        return self._step(self._redo, self._undo)

    def _step(self, source: deque[tuple[str, State]], target: deque[tuple[str, State]]) -> str | None:
        if not source:
            return None
        action, state = source.pop()
        target.append((action, self.state))
        self._gesture, self.state, self.revision = None, state, self.revision + 1
        return action

    @property
    def documents(self) -> tuple[Document, ...]:
        return self.state.documents

    def require(self, shown: Document) -> Document:
        """The loaded document that a tab shows. Raises if it has since been edited or removed."""
        loaded = self.state.find(shown.name)
        if loaded is None or loaded != shown:
            raise changed_since(shown.name)
        return loaded

    def add_documents(self, documents: Iterable[Document]) -> list[Document]:
        """Add the new documents, under unique names. Returns all the given documents as stored."""
        state, kept = self.state.with_documents(documents)
        own = [each for each in state.documents[len(self.documents) :] if slot_of(each) == OWN_TEXT]
        if own and OWN_TEXT not in state.in_use:
            state = state.with_default(own[0])
        self.apply(f"loading {count_or_name(state.documents[len(self.documents) :])}", state)
        return kept

    def remove_documents(self, shown: Collection[Document]) -> None:
        gone = [self.require(document) for document in shown]
        names = {document.name for document in gone}
        documents = tuple(document for document in self.documents if document.name not in names)
        pins = {name: pinned for name, pinned in self.state.pins.items() if name not in names}
        corrections = {name: own for name, own in self.state.corrections.items() if name not in names}
        state = replace(self.state, documents=documents, pins=pins, corrections=corrections)
        self.apply(f"removing {count_or_name(gone)}", state)

    def replace_document(self, shown: Document, edited: Document, action: str) -> list[str]:
        """Replace a document by its edited version. Pins and corrections follow their words.

        From then on no finder replaces its mentions, so no edit is lost. Returns a description of each pin
        or correction that went with the edit.
        """
        old, now = self.require(shown), self.state
        if edited == old and edited.predicted_labels == old.predicted_labels:
            return []
        number, pins = renumbering(old, edited), now.pins.get(old.name, ())
        model = self.answering(old).model_for(old)
        state, lost = now.with_version(old, replace(edited, mention_style=""), number, model)
        self.apply(f"{action} in {old.name}", state)
        freed = (mention for mention in pins if number.get(mention) not in state.pins.get(old.name, ()))
        return [
            *(f"the correction {each.description}" for each in lost),
            *(f"the pin on “{shorten(old.mention_texts[mention], 40)}”" for mention in freed),
        ]

    def set_corrections(self, shown: Document, corrections: Iterable[Correction], action: str) -> None:
        state = self.state.with_corrections(self.require(shown), corrections)
        if state.corrections != self.state.corrections:
            self.apply(action, state)

    def pin(self, shown: Document, mention: int, pinned: bool = True) -> None:
        """Pin a mention as its gold cluster's root, replacing the cluster's earlier pin; or free it."""
        document, now = self.require(shown), self.state.pins.get(shown.name, ())
        if document.label_numbers[mention] < 0:
            raise CorewalkError(f"{document.name}: mention {mention} has no gold cluster to be the root of")
        if pinned != (mention in now):
            state = self.state.with_pins(document, [*now, mention] if pinned else set(now) - {mention})
            self.apply(f"{'pinning' if pinned else 'freeing'} mention {mention} of {document.name}", state)

    def pins_of(self, documents: Iterable[Document]) -> dict[str, tuple[int, ...]]:
        return {each.name: self.state.pins[each.name] for each in documents if each.name in self.state.pins}

    def use_model(self, name: str, document: Document | None) -> None:
        edited = self.state.named_model(name, document)
        if edited is None:
            raise unknown_name("model", name, self.state.model_names(document))
        if name != self.state.edited_for(document).name:
            self.apply(f"choosing the model {name}", self.state.using(edited))

    def use(self, edited: EditedModel, action: str) -> list[Document]:
        """Make this the model in use. Returns the loaded documents that it fits."""
        signature = signature_of(edited.base)
        fitting = self.state.documents_like(edited.base)
        if signature and not fitting:
            raise CorewalkError(
                f"{edited.name}: this model is for the pair features {', '.join(signature)}, "
                "which no loaded document has; load its documents first"
            )
        self.apply(action, self.state.using(edited))
        return fitting

    def edit_model(
        self,
        shown: EditedModel,
        document: Document | None,
        change: Callable[[EditedModel], EditedModel],
        action: str,
        gesture: object = None,
    ) -> None:
        """Change the model in use. Raises if the model or graph is no longer the one that was `shown`."""
        now, chosen = self.answering(document), self.state.edited_for(document)
        if now.name != shown.name or now.base is not shown.base:
            raise changed_since("the model")
        edited = change(now)
        if (edited.base, edited.edits) != (now.base, now.edits):
            state = self.state.using(edited)
            if chosen.name != edited.name:
                # `rich` only stands in. It keeps its moved weights, and the encoder stays the chosen model.
                state = state.using(chosen.on_graph(edited.base.graph))
            self.apply(action, state, gesture)

    def train(self, documents: Sequence[Document], options: TrainingOptions) -> str:
        """Start a training in the background. Returns its name."""
        if any(run.running for run in self.state.runs.values()):
            raise CorewalkError("a training is running already; wait for it, or stop it")
        most = limits.VISITOR_TRAININGS_BYTES
        if machine.is_shared() and sum(run.nbytes for run in self.state.runs.values()) > most:
            raise CorewalkError(
                f"your runs fill the {most / 1e6:,.0f} MB that this shared server keeps for them; "
                "delete one, after downloading its model if you want to keep it"
            )
        checked_pins(documents, options)
        self.runs_started += 1
        name = self.state.unused_model_name(f"run {self.runs_started}")
        run = self.start(TrainingRun(tuple(documents), options))
        self._in_every_state(lambda state: replace(state, runs={**state.runs, name: run}))
        return name

    def learn(self, shown: Document) -> TrainingRun:
        """Start training on the corrections of all the documents that share this one's model."""
        document, state = self.require(shown), self.state
        corrected = (each for each in state.documents if each.name in state.corrections)
        resolutions = [
            state.model_for(each).resolve(each, state.decode, state.corrections[each.name])
            for each in corrected
            if slot_of(each) == slot_of(document)
        ]
        if not resolutions:
            raise changed_since("the corrections")
        name = self.train(*prepared(resolutions, {"start_from": state.model_for(document)}))
        self._learning = name, document, state.edited_for(document)
        return self.state.runs[name]

    @property
    def learning(self) -> TrainingRun | None:
        """The run that `learn` started, until `take_learned` has dealt with it."""
        return self.state.runs.get(self._learning[0]) if self._learning else None

    def take_learned(self) -> list[str]:
        """Once that run has ended, put its model in use, as a step for Undo. Returns the notices."""
        run = self.learning
        if self._learning is None or run is None or run.running:
            return []
        (name, document, before), self._learning = self._learning, None
        now = self.state.edited_for(document)
        if run.result is None or run.result.search.stopped:
            return [run.error or "Learning was stopped, so the model is as it was"]
        if (now.base, now.edits) != (before.base, before.edits):
            return [f"You changed the model meanwhile, so it stays. What was learned is the model {name}"]
        learned = EditedModel(name, run.result.model).in_slot_of(document)
        self.apply("learning from your corrections", self.state.using(learned))
        return [f"The model is now {name}, which has learned from your corrections. Undo goes back"]

    def evaluate(self, title: str, documents: Sequence[Document], arguments: Mapping[str, Any]) -> str:
        """Cross-validate in the background, with the `arguments` of `evaluate`. Returns its name."""
        self.evaluations_started += 1
        name = f"{self.evaluations_started}: {title}"
        run = self.start(EvaluationRun(documents, arguments))
        self._in_every_state(lambda state: replace(state, evaluations={**state.evaluations, name: run}))
        return name

    def answering(self, document: Document | None) -> EditedModel:
        """The model in use, or `rich` in its place while `catch_up` waits for that model's encoder."""
        chosen = self.state.edited_for(document)
        if document and chosen.base.features.encoder and self._reading_key(document) in self._unread:
            stand_in = self.state.named_model(default.QUICK, document)
            return stand_in.on_graph(chosen.base.graph) if stand_in else chosen
        return chosen

    def _reading_key(self, document: Document | None) -> Hashable:
        """What the model in use must read before it can answer; None if it needs no reading."""
        model = self.state.edited_for(document).base
        if document is None or not (model.features.encoder or needs_finding(document, model)):
            return None
        return document.digest, finder_id(model), needs_finding(document, model) and document.mention_style

    def catch_up(self, document: Document, patience: float = 0, asked: bool = False) -> Job[Any] | None:
        """Have the model in use read this document in the background, and take in its mentions once it has.

        Returns the job that stands in the way, which all tabs share. There is none if the model has read the
        document, or if the person has yet to agree to the encoder. `asked` means that the person agrees now,
        and restarts a job that failed or was stopped. A new job is given `patience` seconds to end.
        """
        with self.lock:
            self._stop_unwanted_encodings()
            if (key := self._reading_key(document)) is None:
                return None
            self._unread.add(key)
            model = self.state.model_for(document)
            if (parts := model.features.encoder) and not source.is_ready(parts.name):
                download = self._downloads.get(parts.name)
                if asked and not (download and download.running):
                    download = self._downloads[parts.name] = self.start(DownloadRun(parts.name))
                return download if download and not download.result else None
            run = self._encodings.get(key)
            if run is None or (asked and run.error):
                run = self._encodings[key] = self.start(EncodingRun(model, document, self.owner))
                run.wait(patience)
            if run.result is None:
                return run
            self._unread.discard(key)
            if needs_finding(document, model):
                self._take_mentions(document, run, model)
            return None

    def _stop_unwanted_encodings(self) -> None:
        """The person may have edited or removed a document, or chosen another model, since its job began."""
        for key, run in list(self._encodings.items()):
            if run.running and self._reading_key(self.state.find(run.document.name)) != key:
                self._encodings.pop(key).stop()

    def _take_mentions(self, old: Document, run: EncodingRun, model: Model) -> None:
        """This is no step for Undo. An earlier state takes the same mentions when Undo returns to it."""
        assert run.result is not None
        corrected = (old.mentions[each] for each in named_mentions(self.state.corrections.get(old.name, ())))
        mentions = tuple(sorted({*run.result.mentions, *corrected}, key=text_order))
        new = replace(old, mentions=mentions, found_by=run.result.found_by)
        self.state = self.state.with_version(old, new, by_span(old, new), model)[0]
        self.revision += 1
        self._encodings[self._reading_key(new)] = run
        self._unread.discard(self._reading_key(new))

    def _in_every_state(self, change: Callable[[State], State]) -> None:
        """Change the undo history too. Starting a job cannot be undone, so Undo never loses a result."""
        self.state = change(self.state)
        for history in (self._undo, self._redo):
            for place, (action, state) in enumerate(list(history)):
                history[place] = action, change(state)

    def delete_run(self, name: str, shown: TrainingRun) -> None:
        if self.state.runs.get(name) is not shown:
            raise changed_since(name)
        shown.stop()
        runs = {other: run for other, run in self.state.runs.items() if other != name}
        self.apply(f"deleting {name}", replace(self.state, runs=runs))

    def start(self, job: AnyJob) -> AnyJob:
        """Run a job in the background. Every job starts here, so that `stop_jobs` can reach it."""
        with self._jobs_lock:
            self._jobs.add(job)
            job.start(owner=id(self))
        return job

    @property
    def running_jobs(self) -> list[Job[Any]]:
        with self._jobs_lock:
            return [job for job in self._jobs if job.running]

    def stop_jobs(self) -> None:
        for job in self.running_jobs:
            job.stop()
