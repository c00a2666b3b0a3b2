"""The workspace file: documents, edits, models, runs and one tab's selections, as versioned JSON."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import msgspec

from corewalk.app.workspace.edited_model import OWN_TEXT, SHIPPED, EditedModel, slot_of
from corewalk.app.workspace.job import AnyJob
from corewalk.app.workspace.jobs import EvaluationRun, TrainingRun
from corewalk.app.workspace.state import State, unused_name
from corewalk.app.workspace.stored_fits import restore_fit, store_fit
from corewalk.app.workspace.workspace import Workspace
from corewalk.core import limits
from corewalk.core.exceptions import CorewalkError
from corewalk.evaluation import Evaluation
from corewalk.formats.stored import workspace_1
from corewalk.formats.stored.documents import restore_document, store_document
from corewalk.formats.stored.reading import check, parse_json, reading, require_version
from corewalk.formats.stored.schemas import AppliedFix, StoredEditedModel, StoredWorkspace
from corewalk.models import Model
from corewalk.models.corrections import check_mentions, in_place
from corewalk.models.game_score import check_shares
from corewalk.models.options import choose
from corewalk.models.storage import model_from_json
from corewalk.text.document import Document

FORMAT = "corewalk-workspace"
# Version 2 differs only in that a correction stores nothing but its groups of mentions.
VERSION = 3

Stored = TypeVar("Stored")
Whole = TypeVar("Whole")


class Parts:
    """Writes and reads a workspace's large, unchanging parts. This class stores them inline."""

    def write(self, whole: object, stored: Callable[[], Stored], *context: Hashable) -> Stored:
        """`stored()` depends only on which object `whole` is, and on the `context`."""
        return stored()

    def read(self, stored: Stored, restore: Callable[[Stored], Whole]) -> Whole:
        return restore(stored)


_IN_PLACE = Parts()


def workspace_bytes(workspace: Workspace, pages: Mapping[str, Any]) -> bytes:
    content = msgspec.json.encode(store_workspace(workspace, workspace.state, pages))
    if len(content) > limits.WORKSPACE_BYTES:
        raise CorewalkError(
            f"this workspace is past the limit of {limits.WORKSPACE_BYTES // 2**20} MB for a workspace "
            "file; remove some documents or runs"
        )
    return content


def store_workspace(
    workspace: Workspace, state: State, pages: Mapping[str, Any], parts: Parts = _IN_PLACE
) -> StoredWorkspace:
    """Every model is stored whole, even a shipped one, so that a new release cannot change its weights."""
    state = state.using(state.edited_for(None))
    if any(slot_of(each) == OWN_TEXT for each in state.documents):
        own = state.edited_in(OWN_TEXT)
        state = replace(state, models={**state.models, own.key: own})
    fits = {name: run.result for name, run in state.runs.items() if run.result is not None}
    # A run keeps the documents as they were, which may since have been edited or removed.
    pool = {id(d): d for d in [*state.documents, *(d for fit in fits.values() for d in fit.documents)]}
    place = {key: number for number, key in enumerate(pool)}
    places = {name: [place[id(d)] for d in fit.documents] for name, fit in fits.items()}
    evaluations = {name: run.result for name, run in state.evaluations.items() if run.result}
    return StoredWorkspace(
        format=FORMAT,
        version=VERSION,
        pages=dict(pages),
        loaded=len(state.documents),
        decode=state.decode,
        pins=dict(state.pins),
        runs_started=workspace.runs_started,
        evaluations_started=workspace.evaluations_started,
        response=state.response,
        corrections=dict(state.corrections),
        models=[
            _store_model(edited, state.in_use.get(key[0]) == edited.name, parts)
            for key, edited in state.models.items()
        ],
        runs={
            name: parts.write(fit, partial(store_fit, fit, places[name]), *places[name])
            for name, fit in fits.items()
        },
        evaluations={name: parts.write(each, each.stored) for name, each in evaluations.items()},
        documents=[parts.write(each, partial(store_document, each)) for each in pool.values()],
    )


def restore_workspace(data: Any, source: str, parts: Parts = _IN_PLACE) -> tuple[StoredWorkspace, State]:
    """Read a workspace from the JSON of any version."""
    with reading(source, "workspace"):
        version = require_version(data, FORMAT, VERSION)
        stored = workspace_1.upgrade(data) if version == 1 else msgspec.convert(data, StoredWorkspace)
        return stored, _restore(stored, parts)


def open_workspace(workspace: Workspace, content: str | bytes, source: str) -> dict[str, Any]:
    """Replace this workspace's content by a saved workspace, and return its pages' states.

    Undo brings the previous content back, and a bad file changes nothing.
    """
    stored, state = restore_workspace(parse_json(content, source, limit=limits.WORKSPACE_BYTES), source)
    workspace.apply(f"opening {source}", with_jobs_of(workspace, stored, state))
    return stored.pages


def with_jobs_of(workspace: Workspace, stored: StoredWorkspace, state: State) -> State:
    """The restored state plus the workspace's current jobs. New jobs are numbered after the stored ones."""
    now = workspace.state
    runs = _joined(now.runs, state.runs, lambda fit: (fit.documents, store_fit(fit, [])))
    evaluations = _joined(now.evaluations, state.evaluations, Evaluation.stored)
    number_jobs_after(workspace, stored)
    return replace(state, runs=runs, evaluations=evaluations)


def number_jobs_after(workspace: Workspace, stored: StoredWorkspace) -> None:
    """Advance the counters, so that no new run or evaluation takes the name of a stored one."""
    workspace.runs_started = max(workspace.runs_started, stored.runs_started)
    workspace.evaluations_started = max(workspace.evaluations_started, stored.evaluations_started)


def _joined(
    held: Mapping[str, AnyJob], incoming: Mapping[str, AnyJob], content: Callable[[Any], object]
) -> dict[str, AnyJob]:
    """Keep the current jobs beside the file's jobs. A current job is renamed if the file uses its name."""
    jobs: dict[str, AnyJob] = {}
    for name, job in held.items():
        if name not in incoming:
            jobs[name] = job
        elif job.result is None or content(job.result) != content(incoming[name].result):
            jobs[unused_name(f"earlier {name}", {*held, *incoming, *jobs})] = job
    return {**jobs, **incoming}


def _store_model(edited: EditedModel, in_use: bool, parts: Parts) -> StoredEditedModel:
    shares = {digest: list(own) for digest, own in edited.root_shares.items()}
    return StoredEditedModel(
        edited.name,
        parts.write(edited.base, edited.base.to_json),
        dict(edited.changes),
        edited.fixes,
        shares,
        edited.kept,
        in_use,
        edited.for_own_text,
        dict(edited.set_at),
    )


def _restore(stored: StoredWorkspace, parts: Parts) -> State:
    pool = [parts.read(document, restore_document) for document in stored.documents]
    loaded = {document.name: document for document in pool[: stored.loaded]}
    check(len(loaded) == stored.loaded, "a document is missing, or two share a name")
    for name, pinned in stored.pins.items():
        check(
            name in loaded and all(loaded[name].label_numbers[list(pinned)] >= 0), "a pin has no gold cluster"
        )
    for name, corrections in stored.corrections.items():
        check_mentions(corrections, loaded[name])
    fits = {name: restore_fit(fit, pool) for name, fit in stored.runs.items()}
    models = [_restore_model(each, pool, stored.version, parts) for each in stored.models]
    for place, edited in enumerate(models):
        # Version 1 kept ρ with the run alone.
        fit = fits.get(edited.name)
        if fit is not None and not edited.root_shares and fit.model.weights == edited.base.weights:
            models[place] = replace(edited, root_shares=EditedModel.of_fit(edited.name, fit).root_shares)
    in_use = (edited for edited, each in zip(models, stored.models, strict=True) if each.in_use)
    return State(
        documents=tuple(loaded.values()),
        models={edited.key: edited for edited in models},
        in_use=dict(edited.key for edited in in_use),
        decode=choose("decode", stored.decode),
        pins=stored.pins,
        runs={name: TrainingRun(fit.documents, fit.options, fit) for name, fit in fits.items()},
        evaluations={
            name: EvaluationRun.ended(Evaluation.restore(each)) for name, each in stored.evaluations.items()
        },
        response=stored.response,
        corrections={name: in_place(own) for name, own in stored.corrections.items()},
    )


def _restore_model(
    stored: StoredEditedModel, documents: list[Document], version: int, parts: Parts
) -> EditedModel:
    shares = {digest: tuple(own) for digest, own in stored.root_shares.items()}
    for document in documents:
        if document.gold_digest in shares:
            check_shares(document, shares[document.gold_digest])
    base = parts.read(stored.base, model_from_json)
    fixes = tuple(_with_defaults_unset(stored, base)) if version == 1 else stored.fixes
    return EditedModel(
        stored.name, base, stored.changes, fixes, shares, stored.kept, stored.for_own_text, stored.set_at
    )


def _with_defaults_unset(stored: StoredEditedModel, base: Model) -> Iterator[AppliedFix]:
    """Version 1 stored the weights before a fix even if nobody had moved them. Now those are None.

    A shipped model may have been on another graph then, with defaults that no file holds any more. They are
    known by their many decimals: a slider gave at most six, and an earlier fix recorded what it gave.
    """
    set_by_fixes = {each for fix in stored.fixes for each in fix.after.items()}

    def is_default(name: str, value: float | None) -> bool:
        was_trained = value is not None and round(value, 6) != value and (name, value) not in set_by_fixes
        return value == base.weights.get(name) or (stored.name in SHIPPED and was_trained)

    for fix in stored.fixes:
        before = {name: None if is_default(name, value) else value for name, value in fix.before.items()}
        yield msgspec.structs.replace(fix, before=before)
