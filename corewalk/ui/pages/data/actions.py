"""What the Data page does to a workspace, and what it says of it. Nothing here draws."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from corewalk.core.exceptions import CorewalkError
from corewalk.debugging.wording import counted
from corewalk.display.words import shorten
from corewalk.figures.style import probability
from corewalk.formats import FORMAT_TITLES, read_uploads
from corewalk.models import Resolution
from corewalk.text import editing
from corewalk.text.document import Document
from corewalk.workspace import Workspace
from corewalk.workspace.storage import open_workspace

_SUFFIXES = {"brackets": "txt"}


@dataclass(frozen=True)
class Report:
    """How the last loading went."""

    summary: str = ""
    failures: Sequence[str] = ()
    warnings: Sequence[str] = ()


def counts(documents: Sequence[Document]) -> str:
    mentions = counted(sum(len(document.mentions) for document in documents), "mention")
    if all(document.proposed for document in documents):
        mentions = mentions.replace(" ", " proposed ")
    clusters = sum(len(document.gold_groups) for document in documents)
    words = counted(sum(len(document.tokens) for document in documents), "word")
    return f"{words}, {mentions}, {counted(clusters, 'gold cluster') if clusters else 'no gold labels'}"


def load_files(space: Workspace, files: Iterable[tuple[str, bytes | str]], format: str | None) -> None:
    reading = read_uploads(files, format)
    before = len(space.documents)
    kept = space.add_documents(reading.documents)
    summary = ""
    if kept:
        formats = ", ".join(FORMAT_TITLES[name] for name in Counter(d.format for d in reading.documents))
        summary = f"Read {counted(len(kept), 'document')} as {formats}: {counts(kept)}."
        if known := len(kept) - (len(space.documents) - before):
            summary += f" {known:,} {'was' if known == 1 else 'were'} loaded already."
    space.scratch["data.report"] = space.documents, Report(summary, reading.failures, reading.warnings)


def load_workspace(space: Workspace, name: str, data: bytes) -> None:
    try:
        open_workspace(space, data, name)
        report = Report(f"Opened {name}: {counted(len(space.documents), 'document')}. Undo goes back.")
    except CorewalkError as error:
        report = Report(failures=[str(error)])
    space.scratch["data.report"] = space.documents, report


def last_report(space: Workspace) -> Report:
    """Empty once the documents have changed again, as by undo."""
    documents, report = space.scratch.get("data.report", (None, None))
    return report if documents is space.documents else Report()


def remove(space: Workspace, names: Iterable[str]) -> None:
    """Where the selected document goes, the one after it takes its place."""
    gone, listed = set(names), [document.name for document in space.documents]
    place = listed.index(space.document.name) if space.document else 0
    nearest = next((name for name in [*listed[place:], *reversed(listed[:place])] if name not in gone), None)
    space.remove_documents(gone)
    space.select(nearest)


def file_name(documents: Sequence[Document], format: str) -> str:
    stem = re.sub(r"[^\w-]+", "_", documents[0].name)[:80].strip("_") if len(documents) == 1 else ""
    return f"{stem or 'documents'}.{_SUFFIXES.get(format, format)}"


def hear_editor(space: Workspace, event: Mapping[str, Any]) -> None:
    """Carry out an event of views/editor.js."""
    document, action = space.document, event["action"]
    if action in ("undo", "redo"):
        {"undo": space.undo, "redo": space.redo}[action]()
    elif document is None or event["digest"] != document.digest:
        if action != "select":
            raise CorewalkError("the text changed before that edit arrived; try it again")
    elif action == "select":
        space.select(mention=event["mention"])
    elif action == "add":
        span = tuple(event["span"])
        edited = editing.add_mention(document, span)
        _apply(space, edited, "making a mention", edited.mentions.index(span))
    elif action == "remove":
        edited = editing.remove_mention(document, event["mention"])
        _apply(space, edited, "removing a mention", min(event["mention"], len(edited.mentions) - 1))
    elif action == "move":
        edited = editing.move_mention(document, event["mention"], event["beside"])
        _apply(space, edited, "moving a mention", event["mention"])
        space.view["data.clusters"] = "gold"
    else:
        _change_word(space, document, event["token"], event["text"])


def accept_predictions(space: Workspace) -> None:
    resolution = space.resolution()
    edited = editing.accept_as_gold(resolution.document, resolution.groups)
    _apply(space, edited, "accepting the predictions", space.mention)
    space.view["data.clusters"] = "gold"


def last_change(space: Workspace) -> str:
    """What the last changed word did to the roots, for as long as nothing else has changed."""
    state, name, message = space.scratch.get("data.change", (None, "", ""))
    return message if state is space.state and space.document and space.document.name == name else ""


def _apply(space: Workspace, edited: Document, action: str, mention: int | None) -> None:
    if edited != space.document:
        space.replace_document(edited, action)
    space.select(edited.name, mention)


def _change_word(space: Workspace, document: Document, token: int, text: str) -> None:
    edited = editing.change_word(document, token, text)
    holders = [mention for mention, (first, last) in enumerate(document.mentions) if first <= token <= last]
    mention = space.mention if space.mention in holders or not holders else holders[-1]
    before = _resolved(space)
    _apply(space, edited, "changing a word", mention)
    after = _resolved(space)
    if before and after and mention is not None:
        changed = sum(old != new for old, new in zip(before.roots, after.roots, strict=True))
        message = (
            f"Before: {_root_of(before, mention)}. Now: {_root_of(after, mention)}. "
            f"{counted(changed, 'root') if changed else 'No root'} changed."
        )
        space.scratch["data.change"] = space.state, edited.name, message


def _resolved(space: Workspace) -> Resolution | None:
    """A document that the model refuses can still be edited, and perhaps into one that it takes."""
    try:
        return space.resolution()
    except CorewalkError:
        return None


def _root_of(resolution: Resolution, mention: int) -> str:
    root, texts = resolution.roots[mention], resolution.document.mention_texts
    goal = "itself" if root == mention else f"{root} “{shorten(texts[root], 40)}”"
    chance = probability(resolution.root_distribution(mention)[root])
    return f"“{shorten(texts[mention], 40)}” → {goal} ({chance})"
