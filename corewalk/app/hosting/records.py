"""What the database holds of a visitor: a workspace file's content, with its large parts by reference.

Moving a slider thus rewrites a few kilobytes, and a document that 60 visitors have is stored once and
is in memory once.
"""

import hashlib
import json
import secrets
import weakref
import zlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import msgspec
from msgspec import Struct

from corewalk.app.hosting.database import Record
from corewalk.app.snapshots.explore import ExploreSnapshot
from corewalk.app.workspace import EvaluationRun, State, TrainingRun, Workspace
from corewalk.app.workspace.storage import Parts, Stored, Whole, restore_workspace, store_workspace
from corewalk.core.exceptions import CorewalkError
from corewalk.formats.stored.documents import store_document
from corewalk.formats.stored.reading import reading
from corewalk.models import TrainingOptions
from corewalk.text.document import Document

_REFERENCE = "$part"
_SMALL_BYTES = 2_000
_CUT = "this run was cut off when the server stopped, and left no result; start it again"

# The digest of each live object, keyed by the object's id and its context.
_digests: dict[Hashable, str] = {}
_objects: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()


class Saved(Struct):
    """Attributes:
    tabs: the states of the latest tabs, the newest last.
    offered: the digests of the server's documents that the visitor has been given.
    unfinished_runs, unfinished_evaluations: why each job without a result has none. A run also has its
        options and the names of its documents too.
    """

    workspace: Any
    tabs: dict[str, dict[str, Any]]
    offered: list[str]
    unfinished_runs: dict[str, tuple[str, dict[str, Any], list[str]]]
    unfinished_evaluations: dict[str, str]


class _ByReference(Parts):
    def __init__(self) -> None:
        self.used: dict[str, Callable[[], bytes]] = {}

    def write(self, whole: object, stored: Callable[[], Any], *context: Hashable) -> Any:
        digest = _digests.get((id(whole), *context)) or _remember(whole, _digest(stored()), *context)
        self.used[digest] = lambda: msgspec.json.encode(stored())
        return {_REFERENCE: digest}

    def read(self, stored: Stored, restore: Callable[[Stored], Whole]) -> Whole:
        digest = _digest(stored)
        if (whole := _objects.get(digest)) is None:
            _remember(whole := restore(stored), digest)
        return whole

    def if_large(self, value: Any) -> Any:
        """Store a large value by reference. For plain data, such as a pasted text in a page's state."""
        content = msgspec.json.encode(value)
        if len(content) <= _SMALL_BYTES:
            return value
        self.used[digest := hashlib.sha256(content).hexdigest()] = lambda: content
        return {_REFERENCE: digest}


def _digest(stored: object) -> str:
    return hashlib.sha256(msgspec.json.encode(stored)).hexdigest()


def _remember(whole: object, digest: str, *context: Hashable) -> str:
    _digests[key := (id(whole), *context)] = digest
    weakref.finalize(whole, _digests.pop, key, None)
    _objects.setdefault(digest, whole)
    return digest


def _content(record: Record) -> Any:
    def resolved(value: dict[str, Any]) -> Any:
        digest = value.get(_REFERENCE)
        is_part = isinstance(digest, str) and digest in record.parts
        return msgspec.json.decode(record.parts[str(digest)]()) if is_part else value

    try:
        return json.loads(record.body, object_hook=resolved)
    except (ValueError, TypeError, zlib.error) as error:
        raise CorewalkError(f"its record is damaged ({error})") from error


def work_record(
    key: str,
    workspace: Workspace,
    state: State,
    tabs: Mapping[str, Mapping[str, Any]],
    offered: Sequence[str],
) -> Record:
    parts = _ByReference()
    # Listed before the results: a run that ends in between is then stored twice, and its result wins.
    runs = {
        name: (run.error or _CUT, run.options.to_json(), [each.name for each in run.documents])
        for name, run in state.runs.items()
        if run.result is None
    }
    evaluations = {name: run.error or _CUT for name, run in state.evaluations.items() if run.result is None}
    stored = store_workspace(workspace, state, {}, parts)
    stored.response = parts.if_large(stored.response)
    pages = {tab: {name: parts.if_large(each) for name, each in own.items()} for tab, own in tabs.items()}
    body = msgspec.json.encode(Saved(stored, pages, list(offered), runs, evaluations))
    return Record(key, key, secrets.token_hex(8), body, parts.used)


def restore_work(record: Record, given: Sequence[Document]) -> tuple[Saved, State]:
    """`given` are the documents that every visitor starts with. They are reused, not rebuilt."""
    parts = _ByReference()
    for document in given:
        parts.write(document, lambda document=document: store_document(document))  # type: ignore[misc]
    with reading("your saved work", "workspace"):
        saved = msgspec.convert(_content(record), Saved)
    saved.workspace, state = restore_workspace(saved.workspace, "your saved work", parts)
    runs = {
        name: TrainingRun([*filter(None, map(state.find, names))], TrainingOptions.named(options), error=why)
        for name, (why, options, names) in saved.unfinished_runs.items()
        if name not in state.runs
    }
    evaluations = {name: EvaluationRun.ended(error=why) for name, why in saved.unfinished_evaluations.items()}
    return saved, replace(
        state,
        runs={**state.runs, **runs},
        evaluations=evaluations | dict(state.evaluations),
    )


def view_record(owner: str, snapshot: ExploreSnapshot) -> Record:
    """The same view by the same owner gets the same key, which nobody else can work out."""
    parts = _ByReference()
    stored = msgspec.to_builtins(snapshot.stored())
    body = msgspec.json.encode({name: parts.if_large(value) for name, value in stored.items()})
    return Record(hashlib.sha256(owner.encode() + body).hexdigest()[:24], owner, "", body, parts.used)


def restore_view(record: Record) -> ExploreSnapshot:
    with reading("the link", "view"):
        return ExploreSnapshot.restore(_content(record))
