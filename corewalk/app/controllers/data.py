"""Data: load, list, edit and save documents."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

from msgspec import Struct

from corewalk.app.controllers.events import Event, Redo, Select, Undo
from corewalk.app.controllers.explore import snapshot_of
from corewalk.app.controllers.page import Page
from corewalk.app.controllers.word_changes import invitation, root_of
from corewalk.app.snapshots.explore import Clusters, GraphPicture, ViewOptions
from corewalk.app.views.editor import editor_data
from corewalk.app.views.plot import plot_data
from corewalk.app.workspace import State
from corewalk.app.workspace.edited_model import OWN_TEXT, slot_of
from corewalk.app.workspace.samples import as_own
from corewalk.app.workspace.storage import open_workspace, workspace_bytes
from corewalk.core.exceptions import CorewalkError
from corewalk.display.words import counted, first_few, shorten
from corewalk.english.pasted import cleaned
from corewalk.figures.typesetting import USUAL_ROOM, Room
from corewalk.formats.archives import is_zip
from corewalk.formats.plain_text import PROPOSED
from corewalk.formats.reading import read_uploads
from corewalk.formats.registry import FORMATS, title_of
from corewalk.formats.writing import write
from corewalk.models.correction_files import corrections_text
from corewalk.models.corrections import count_moved
from corewalk.models.game_score import gold_roots
from corewalk.text import editing
from corewalk.text.document import Document, Span

BY_CONTENT = "auto"
_HEAVY_BYTES = 200_000
_PASTED = "pasted"
_NAME_LETTERS = 30


class DataState(Struct, frozen=True):
    """`write_one` and `write_all` are the formats of the two downloads."""

    part: Literal["Documents", "Edit"] = "Documents"
    way: Literal["Files", "Folder", "Paste", "Samples"] = "Files"
    text: str = ""
    format: str = BY_CONTENT
    mentions: Literal["auto", "all", "literary"] = "auto"
    clusters: Clusters = "predicted"
    picture: GraphPicture = "Neighbours"
    write_one: str = "jsonl"
    write_all: str = "jsonl"


class LoadFiles(Event, frozen=True):
    files: Sequence[tuple[str, bytes | str]]


class AddText(Event, frozen=True):
    """Read what was pasted."""


class ReadText(Event, frozen=True):
    """Read what was pasted on another page, where there is no report and no choice of format."""


class AddDocuments(Event, frozen=True):
    documents: Sequence[Document]


class RemoveDocuments(Event, frozen=True):
    documents: Sequence[Document]


class OpenWorkspace(Event, frozen=True):
    name: str
    content: bytes


class Edit(Event, frozen=True):
    """An edit of `document`, which is the version that was on screen."""

    document: Document


class AddMention(Edit, frozen=True):
    span: Span


class RemoveMention(Edit, frozen=True):
    mention: int


class MoveMention(Edit, frozen=True):
    mention: int
    beside: int | None


class ChangeWord(Edit, frozen=True):
    token: int
    text: str


class AcceptPredictions(Edit, frozen=True):
    groups: Sequence[Sequence[int]]


@dataclass(frozen=True)
class Report:
    """What to tell the user about the latest load."""

    summary: str = ""
    failures: Sequence[str] = ()
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Library:
    documents: tuple[Document, ...]
    selected: Document | None
    report: Report


@dataclass(frozen=True)
class EditorData:
    """`predicted` and `plot` are None if there are no mentions, or if the model gave a `refusal`."""

    editor: dict[str, Any]
    predicted: Sequence[Sequence[int]] | None = None
    plot: dict[str, Any] | None = None
    caption: str = ""
    refusal: str = ""


@dataclass(frozen=True)
class Written:
    """`losses` say what the format leaves out. `corrections` is a corrections file, if any were made."""

    text: str
    losses: list[str]
    corrections: str | None


class DataPage(Page[DataState]):
    name, schema = "data", DataState

    def forget_results(self) -> None:
        # Each message is kept with the documents or state that it describes, and is shown until they change.
        self._report: tuple[object, Report] = None, Report()
        self._last_change: tuple[State | None, str, str] = None, "", ""

    def handle(self, event: Event) -> None:
        match event:
            case LoadFiles(files):
                self._load(files)
            case AddText():
                self._load([(_PASTED, self.state.text)])
            case ReadText():
                self._read_text()
            case AddDocuments(documents):
                self.tab.select(self.workspace.add_documents(documents)[0].name)
            case RemoveDocuments(documents):
                self._remove(documents)
            case OpenWorkspace(name, content):
                self._open_workspace(name, content)
            case AddMention(document, span):
                edited = editing.add_mention(document, span)
                self._edit(document, edited, "making a mention", edited.mentions.index(span))
            case RemoveMention(document, mention):
                edited = editing.remove_mention(document, mention)
                self._edit(document, edited, "removing a mention", min(mention, len(edited.mentions) - 1))
            case MoveMention(document, mention, beside):
                edited = editing.move_mention(document, mention, beside)
                self._edit(document, edited, "moving a mention", mention)
                self.change(clusters="gold")
            case ChangeWord(document, token, text):
                self._change_word(document, token, text)
            case AcceptPredictions(document, groups):
                edited = editing.accept_as_gold(document, groups)
                self._edit(document, edited, "accepting the predictions", None)
                self.change(clusters="gold")
            case _:
                super().handle(event)

    def data(self) -> Library:
        report = self._report[1] if self._report[0] == self._texts() else Report()
        return Library(self.workspace.documents, self.tab.document, report)

    def _texts(self) -> list[tuple[str, str]]:
        """What a report is about. It leaves out the mentions, which an encoder may replace a moment later."""
        return [(each.name, each.text_digest) for each in self.workspace.documents]

    def editor(self, document: Document, room: Room = USUAL_ROOM) -> EditorData:
        """What the Edit part shows for the selected document. `room` is the space for the picture."""
        if not document.mentions:
            return EditorData(editor_data(document, [], [], None))
        options = ViewOptions(picture=self.state.picture, clusters=self.state.clusters)
        snapshot = snapshot_of(self.tab, options)
        gold = gold_roots(document, snapshot.model.graph, snapshot.rewarded)
        try:
            predicted, plot = snapshot.resolution, plot_data(snapshot.figure(room), "edit-graph", "points")
        except CorewalkError as error:
            return EditorData(editor_data(document, gold, gold, snapshot.mention), refusal=str(error))
        state, name, message = self._last_change
        return EditorData(
            editor_data(
                document, gold if self.state.clusters == "gold" else predicted.roots, gold, snapshot.mention
            ),
            predicted.groups,
            plot,
            message if state is self.workspace.state and name == document.name else invitation(predicted),
        )

    def download(self, documents: Sequence[Document], format: str) -> Written:
        made = self.workspace.state.corrections
        corrected = {each: made[each.name] for each in documents if each.name in made}
        notes: list[str] = []
        written = [self._corrected(each, format, notes) if each in corrected else each for each in documents]
        text, losses = write(written, format)
        return Written(text, [*notes, *losses], corrections_text(corrected) if corrected else None)

    def _corrected(self, document: Document, format: str, notes: list[str]) -> Document:
        """The document with its corrected clusters. Whatever is left out is added to `notes`.

        They are written as predictions if the format has room for both kinds, and otherwise as gold clusters.
        """
        holds_both = "predicted_labels" not in FORMATS[format].loses
        if document.has_gold and not holds_both:
            cause = f"{format} has room for the gold clusters only, so the corrected ones are left out"
            notes.append(f"{document.name}: {cause}; jsonl holds both")
            return document
        state = self.workspace.state
        try:
            model = self.workspace.answering(document).model_for(document)
            resolution = model.resolve(document, state.decode, state.corrections[document.name])
        except CorewalkError as error:
            notes.append(f"{document.name}: the corrected clusters are left out, because {error}")
            return document
        if not holds_both:
            return replace(document, labels=resolution.labels)
        if document.predicted_labels is not None:
            notes.append(f"{document.name}: the corrected clusters replace its predicted ones")
        return replace(document, predicted_labels=resolution.labels)

    def workspace_file(self) -> bytes:
        return workspace_bytes(self.workspace, self.tab.stored())

    def _load(self, files: Sequence[tuple[str, bytes | str]]) -> None:
        format = self.state.format if self.state.format in FORMATS else None
        size = sum(len(content) for _, content in files)
        # A small zip can hold a lot of text.
        is_heavy = size > _HEAVY_BYTES or any(isinstance(data, bytes) and is_zip(data) for _, data in files)
        # Always with the small finder, to open the text at once. `catch_up` brings an encoder's mentions.
        read = partial(read_uploads, files, format, mentions=self.state.mentions, room=self.workspace.room())
        reading = self.tab.wait_for(read, is_heavy)
        before, summary = len(self.workspace.documents), ""
        if kept := self.workspace.add_documents(as_own(_named(each)) for each in reading.documents):
            self.tab.select(kept[0].name)
            formats = ", ".join(dict.fromkeys(map(title_of, reading.documents)))
            summary = f"Read {counted(len(kept), 'document')} as {formats}: {counts(kept)}."
            if known := len(kept) - (len(self.workspace.documents) - before):
                summary += f" {known:,} {'was' if known == 1 else 'were'} loaded already."
            if slot_of(kept[0]) == OWN_TEXT:
                self.tab.is_newly_read, edited = kept[0].proposed, self.workspace.state.edited_for(kept[0])
                summary += f" Your text opens with the model {edited.name}, on the {edited.base.graph} graph."
        self._report = self._texts(), Report(summary, reading.failures, reading.warnings)

    def _read_text(self) -> None:
        if not self.state.text.strip():
            raise CorewalkError("there is nothing to read yet; paste or type a text into the box first")
        self.change(format=BY_CONTENT)
        self._load([(_PASTED, self.state.text)])
        report = self._report[1]
        if report.failures:
            raise CorewalkError(report.failures[0])
        self.change(text="")
        # The page already says that the mentions are proposed, so that warning is left out.
        for warning in [each for each in report.warnings if PROPOSED not in each][:2]:
            self.tab.tell(warning)

    def _open_workspace(self, name: str, content: bytes) -> None:
        try:
            self.tab.restore(open_workspace(self.workspace, content, name))
            report = Report(
                f"Opened {name}: {counted(len(self.workspace.documents), 'document')}. Undo goes back."
            )
        except CorewalkError as error:
            report = Report(failures=[str(error)])
            # Failures are shown in the Documents part.
            self.change(part="Documents")
        self._report = self._texts(), report

    def _remove(self, documents: Sequence[Document]) -> None:
        """If the selected document is removed, the next one is selected."""
        listed, selected = self.workspace.documents, self.tab.document
        state = self.workspace.state
        self.workspace.remove_documents(documents)
        for noun, held in (("correction", state.corrections), ("pin", state.pins)):
            if count := sum(len(held.get(each.name, ())) for each in documents):
                self.tab.tell(f"This also removed {counted(count, noun)}. Undo takes it all back")
        place = listed.index(selected) if selected else 0
        nearest = (each.name for each in (*listed[place:], *reversed(listed[:place])))
        if name := next((name for name in nearest if self.workspace.state.find(name)), None):
            self.tab.select(name)

    def _edit(self, shown: Document, edited: Document, action: str, mention: int | None) -> None:
        if lost := self.workspace.replace_document(shown, edited, action):
            self.tab.tell(f"This also removed {first_few(lost, 3)}. Undo takes it all back")
        self.tab.select(edited.name, mention)

    def _change_word(self, document: Document, token: int, text: str) -> None:
        edited, selected = editing.change_word(document, token, text), self.tab.mention
        holders = [
            mention for mention, (first, last) in enumerate(document.mentions) if first <= token <= last
        ]
        mention = selected if selected in holders or not holders else holders[-1]
        answering = self.workspace.answering(document)
        self._edit(document, edited, "changing a word", mention)
        state = self.workspace.state
        try:
            corrections = state.corrections.get(edited.name, ())
            before, after = (
                answering.model_for(each).resolve(each, state.decode, corrections)
                for each in (document, edited)
            )
        except CorewalkError:
            # A document that the model refuses can still be edited, perhaps into one that the model accepts.
            return
        if mention is not None:
            changed = count_moved(before.roots, after.roots)
            message = (
                f"Before: {root_of(before, mention)}. Now: {root_of(after, mention)}. "
                f"{counted(changed, 'root') if changed else 'No root'} changed."
            )
            self._last_change = state, edited.name, message


def _named(document: Document) -> Document:
    """A pasted text has no file name, so it is named by its first words."""
    if (document.source, document.name) != (_PASTED, _PASTED):
        return document
    words = cleaned(document.text[:5_000]).text.split()[:_NAME_LETTERS]
    opening = "".join(filter(str.isprintable, " ".join(words)))
    name = textwrap.shorten(opening, _NAME_LETTERS, placeholder="…")
    return replace(document, name=(shorten(opening, _NAME_LETTERS) if name == "…" else name) or _PASTED)


def editor_event(document: Document, message: Mapping[str, Any]) -> Event | None:
    """The event for a message from views/editor.js. `document` is the one that the editor last drew."""
    action = message["action"]
    if action in ("undo", "redo"):
        return Undo() if action == "undo" else Redo()
    if message["digest"] != document.digest:
        if action == "select":
            return None
        raise CorewalkError("the text changed before that edit arrived; try it again")
    match action:
        case "select":
            return Select(document.name, message["mention"])
        case "add":
            return AddMention(document, (message["span"][0], message["span"][1]))
        case "remove":
            return RemoveMention(document, message["mention"])
        case "move":
            return MoveMention(document, message["mention"], message["beside"])
    return ChangeWord(document, message["token"], message["text"])


def counts(documents: Sequence[Document]) -> str:
    mentions = counted(sum(len(document.mentions) for document in documents), "mention")
    if all(document.proposed for document in documents):
        mentions = mentions.replace(" ", " proposed ")
    clusters = sum(len(document.gold_groups) for document in documents)
    words = counted(sum(len(document.tokens) for document in documents), "word")
    return f"{words}, {mentions}, {counted(clusters, 'gold cluster') if clusters else 'no gold labels'}"


def file_name(documents: Sequence[Document], format: str) -> str:
    stem = re.sub(r"[^\w-]+", "_", documents[0].name)[:80].strip("_") if len(documents) == 1 else ""
    return (stem or "documents") + next(iter(FORMATS[format].endings), ".txt")
