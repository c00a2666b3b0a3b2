"""Reading a workspace file of version 1 into the schema of version 2.

Version 1 held the uploaded models apart from the models in use, one list of fixes for all models, and every
page's selections in one mapping with keys such as "explore.picture". It never checked the fixes or the
selections, so any that make no sense are left out.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import msgspec

from corewalk.formats.stored.schemas import (
    AppliedFix,
    Count,
    Json,
    Response,
    StoredDocument,
    StoredEditedModel,
    StoredFit,
    StoredWorkspace,
    Weight,
)

_RENAMED = {
    "document": "selection.document",
    "mention": "selection.mention",
    "presentation": "selection.presenting",
    "run": "train.run",
    "data.download": "data.write_one",
    "data.download all": "data.write_all",
    "debug.from": "debug.source_types",
    "debug.to": "debug.target_types",
    "debug.wish": "debug.wanted",
    "debug.effects of many": "debug.effects",
    "debug.effects of one": "debug.effects",
}


class _Workspace(msgspec.Struct):
    format: str
    view: Json
    loaded: Count
    decode: str
    pins: dict[str, tuple[Count, ...]]
    fixes: list[Json]
    in_use: list[StoredEditedModel]
    models: dict[str, Json]
    runs: dict[str, StoredFit]
    evaluations: dict[str, Json]
    documents: list[StoredDocument]


class _Fix(msgspec.Struct):
    wish: str
    effect: str
    before: dict[str, Weight]
    after: dict[str, Weight]


def upgrade(data: Any) -> StoredWorkspace:
    old = msgspec.convert(data, _Workspace)
    in_use = {each.name: each for each in old.in_use}
    for each in old.in_use:
        each.in_use, each.kept = True, old.models.get(each.name) == each.base
    models = old.in_use + [
        StoredEditedModel(f"{name} (as uploaded)" if name in in_use else name, model, kept=True)
        for name, model in old.models.items()
        if name not in in_use or not in_use[name].kept
    ]
    for fix in old.fixes if old.in_use else ():
        with suppress(msgspec.ValidationError):
            _attach(msgspec.convert(fix, _Fix), old.in_use)
    if any(each.proposed or each.format == "text" for each in old.documents[: old.loaded]):
        # Version 1 used the same model for pasted text and for labelled documents.
        for_text = (each for each in old.in_use if not each.base["features"]["given"])
        models += [msgspec.structs.replace(each, for_own_text=True) for each in for_text]
    for fit in old.runs.values():
        fit.stopped = fit.runs[-1].stop_reason == "stopped" or len(fit.runs) != fit.options["restarts"]
    response = None
    with suppress(msgspec.ValidationError):
        response = msgspec.convert(old.view.get("debug.response"), Response)
    return StoredWorkspace(
        format=old.format,
        version=1,
        pages=_pages(old),
        loaded=old.loaded,
        decode=old.decode,
        pins=old.pins,
        runs_started=_highest(r"run (\d{1,9})", [*old.runs, *in_use]),
        evaluations_started=_highest(r"(\d{1,9}): .*", old.evaluations),
        response=response,
        models=models,
        runs=old.runs,
        evaluations=old.evaluations,
        documents=old.documents,
    )


def _attach(fix: _Fix, models: list[StoredEditedModel]) -> None:
    """Give the fix to the model whose moved weights match it best."""
    owner = max(models, key=lambda model: len(fix.after.items() & model.changes.items()))
    owner.fixes += (AppliedFix(fix.wish, fix.effect, dict(fix.before), fix.after),)


def _highest(pattern: str, names: Iterable[str]) -> int:
    return max((int(found[1]) for name in names if (found := re.fullmatch(pattern, name))), default=0)


def _pages(old: _Workspace) -> Json:
    pages: dict[str, Json] = defaultdict(dict)
    for key, value in old.view.items():
        page, _, name = _RENAMED.get(key, key).partition(".")
        pages[page][name if page == "learn" else re.sub("[ -]", "_", name).lower()] = value

    learn, forms, debug = pages["learn"], pages.pop("exercise", {}), pages["debug"]
    place = learn.pop("place", None)
    learn.pop("exercise", None)
    pages["learn"] = {"place": place, "progress": learn}
    subjects = {
        "explore": old.view.get("document") or next((document.name for document in old.documents), None),
        "regions": old.view.get("regions.document") or "four peaks",
        "lesson": ".".join(map(str, place)) if isinstance(place, list) else "game.Walkers",
    }
    drafts: dict[str, Json] = defaultdict(dict)
    for key, value in forms.items():
        page, _, name = key.partition(".")
        drafts[f"{page}: {subjects.get(page)}"][name] = value
    pages["exercises"] = {"drafts": dict(drafts)}
    # Version 1 gave a cluster's document by its index in the run, and gave no document for the edges.
    with suppress(LookupError, TypeError, ValueError):
        place, member = debug.pop("cluster")
        fit = (
            old.runs.get(debug.get("run", "")) or [run for run in old.runs.values() if run.runs[0].logits][-1]
        )
        debug["cluster"] = [old.documents[fit.documents[place]].name, member]
    with suppress(LookupError, TypeError):
        debug["edges"] = [old.view["document"], *debug["edges"]]
    return dict(pages)
