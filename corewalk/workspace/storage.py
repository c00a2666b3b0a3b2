"""The workspace file: documents, edits, models, runs and selections, as versioned JSON."""

import json
from dataclasses import replace
from typing import Any

from corewalk.core import limits
from corewalk.core.exceptions import CorewalkError
from corewalk.evaluation import Evaluation
from corewalk.formats.stored.reading import parse_json
from corewalk.models.options import choose
from corewalk.models.storage import model_from_json, reading, require_version
from corewalk.text.document import Document
from corewalk.workspace.jobs import Job, TrainingRun
from corewalk.workspace.state import State, Tuned, signature_of
from corewalk.workspace.stored_values import (
    check,
    listed,
    restore_document,
    restore_fit,
    store_document,
    store_fit,
)
from corewalk.workspace.workspace import Workspace, unused_name

FORMAT = "corewalk-workspace"
VERSION = 1


def workspace_text(workspace: Workspace) -> str:
    """Every model goes in whole, even one that ships, so that the file's numbers outlast a release."""
    state = workspace.state
    fits = {name: run.fit for name, run in list(workspace.runs.items()) if run.fit is not None}
    # A run keeps the documents as they were, which may since have been edited or removed.
    pool = {id(d): d for d in [*state.documents, *(d for fit in fits.values() for d in fit.documents)]}
    place = {key: number for number, key in enumerate(pool)}
    in_use = {**state.in_use, (): state.tuned_for(None)}
    stored = {
        "format": FORMAT,
        "version": VERSION,
        "view": workspace.view,
        "loaded": len(state.documents),
        "decode": state.decode,
        "pins": dict(state.pins),
        "fixes": state.fixes,
        "in_use": [
            {"name": tuned.name, "changes": dict(tuned.changes), "base": tuned.base.to_json()}
            for tuned in in_use.values()
        ],
        "models": {name: model.to_json() for name, model in state.models.items()},
        "runs": {
            name: {"documents": [place[id(d)] for d in fit.documents], **store_fit(fit)}
            for name, fit in fits.items()
        },
        "evaluations": {
            name: job.result.stored() for name, job in list(workspace.evaluations.items()) if job.result
        },
        "documents": [store_document(document) for document in pool.values()],
    }
    text = json.dumps(stored, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    if len(text.encode()) > limits.WORKSPACE_BYTES:
        raise CorewalkError(
            f"this workspace is past the limit of {limits.WORKSPACE_BYTES // 2**20} MB for a workspace "
            "file; remove some documents or runs"
        )
    return text


def open_workspace(workspace: Workspace, content: str | bytes, source: str) -> None:
    """Show a saved workspace. Undo brings the present one back, and a bad file changes nothing."""
    data = parse_json(content, source, limit=limits.WORKSPACE_BYTES)
    with reading(source, "workspace"):
        require_version(data, FORMAT, VERSION)
        pool = [restore_document(document) for document in data["documents"]]
        state = _restore_state(data, tuple(pool[: data["loaded"]]))
        fits = {
            name: restore_fit(run, [pool[number] for number in run["documents"]])
            for name, run in data["runs"].items()
        }
        evaluations = {name: Evaluation.restore(stored) for name, stored in data["evaluations"].items()}
        view = dict(data["view"].items())

    # Runs are not undone, so those already here step aside for the file's.
    for held, incoming in ((workspace.runs, fits), (workspace.evaluations, evaluations)):
        for name in held.keys() & incoming.keys():
            _step_aside(held, name, {*held, *incoming})
    workspace.runs.update(
        {name: TrainingRun(name, fit.documents, fit.options, fit) for name, fit in fits.items()}
    )
    workspace.evaluations.update({name: Job(name, result) for name, result in evaluations.items()})
    workspace.apply("opening a workspace", state)
    workspace.view = view
    workspace.scratch.clear()


def _step_aside(jobs: dict[str, Any], name: str, taken: set[str]) -> None:
    job = jobs.pop(name)
    job.name = unused_name(f"earlier {name}", taken)
    jobs[job.name] = job


def _restore_state(data: Any, documents: tuple[Document, ...]) -> State:
    by_name = {document.name: document for document in documents}
    check(len(by_name) == len(documents), "two documents share a name")
    pins = {name: listed(pinned, int) for name, pinned in data["pins"].items()}
    for name, pinned in pins.items():
        check(all(m >= 0 and by_name[name].label_numbers[m] >= 0 for m in pinned), "a pin is amiss")
    in_use = [
        Tuned(str(each["name"]), model_from_json(each["base"])).moved(each["changes"])
        for each in data["in_use"]
    ]
    state = State(
        documents=documents,
        models={name: model_from_json(model) for name, model in data["models"].items()},
        decode=choose("decode", data["decode"]),
        pins=pins,
        fixes=listed(data["fixes"], dict),
    )
    return replace(state, in_use={signature_of(tuned.base): tuned for tuned in in_use})
