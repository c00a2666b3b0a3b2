"""A fit as a workspace file holds it: every run, and every step of each."""

from collections.abc import Sequence
from dataclasses import astuple

import msgspec
import numpy as np

from corewalk.core.arrays import FloatArray
from corewalk.core.trace import Run, Search, Step, Switch
from corewalk.formats.stored.documents import pack, unpack
from corewalk.formats.stored.reading import check
from corewalk.formats.stored.schemas import Count, StoredFit, StoredRun, StoredStep
from corewalk.models import Fit, TrainingOptions
from corewalk.models.examples import centre_of
from corewalk.models.storage import model_from_json
from corewalk.text.document import Document


def store_fit(fit: Fit, documents: list[int]) -> StoredFit:
    """`documents` are the indices of the fit's documents in the file."""
    search = fit.search
    runs = [
        StoredRun(
            pack(run.weights),
            float(run.objective),
            run.stop_reason,
            _packed(run.logits),
            run.joined,
            [_store_step(step) for step in run.trace],
        )
        for run in search.runs
    ]
    model, options = fit.model.to_json(), fit.options.to_json()
    return StoredFit(
        documents,
        model,
        options,
        fit.warnings,
        search.regions,
        search.steps_saved,
        runs,
        search.stopped,
        _packed(centre_of(fit.model, fit.options)),
    )


def restore_fit(stored: StoredFit, pool: Sequence[Document]) -> Fit:
    documents, model = tuple(pool[place] for place in stored.documents), model_from_json(stored.model)
    check(all(document.has_gold for document in documents), "a run has a document without gold")
    weights, mentions = len(model.weights), sum(len(document.mentions) for document in documents)
    given = stored.options | {"start_from": None}
    if (centre := _unpacked(stored.centre, weights)) is not None:
        given["start_from"] = model.with_weights(dict(zip(model.weights, centre.tolist(), strict=True)))
    if model.features.extras or centre is not None:
        given["features"] = model.features
    given["corrected"] = msgspec.convert(given.get("corrected"), dict[str, tuple[Count, ...]] | None)
    options = TrainingOptions.named(given)
    for document in documents:
        corrected = options.corrected_in(document) or ()
        check(all(each < len(document.mentions) for each in corrected), "a run learned from no mention")
    runs = tuple(
        Run(
            unpack(run.weights, weights),
            run.objective,
            run.stop_reason,
            tuple(_restore_step(step, weights, documents, mentions) for step in run.trace),
            unpack(run.logits or b"", mentions) if model.kind == "walk" else None,
            run.joined,
        )
        for run in stored.runs
    )
    search = Search(runs, stored.regions, stored.steps_saved, stored.stopped)
    return Fit(model, documents, options, search, stored.warnings)


def _store_step(step: Step) -> StoredStep:
    return StoredStep(
        objective=float(step.objective),
        weights=_packed(step.weights),
        stage=step.stage,
        logits=_packed(step.logits),
        region=step.region,
        event=step.event,
        direction=_packed(step.direction),
        alpha_star=None if step.alpha_star is None or np.isinf(step.alpha_star) else float(step.alpha_star),
        switches=tuple(map(astuple, step.switches)),
        unlisted=step.unlisted,
    )


def _restore_step(stored: StoredStep, weights: int, documents: Sequence[Document], mentions: int) -> Step:
    switches = tuple(Switch(*switch) for switch in stored.switches)
    for switch in switches:
        size = len(documents[switch.document].mentions)
        check(max(switch.mention, switch.old, switch.new) < size, "a switch names no mention of its document")
    return Step(
        objective=stored.objective,
        weights=_unpacked(stored.weights, weights),
        stage=stored.stage,
        logits=_unpacked(stored.logits, mentions),
        region=stored.region,
        event=stored.event,
        direction=_unpacked(stored.direction, weights),
        alpha_star=stored.alpha_star,
        switches=switches,
        unlisted=stored.unlisted,
    )


def _packed(values: FloatArray | None) -> bytes | None:
    return None if values is None else pack(values)


def _unpacked(data: bytes | None, size: int) -> FloatArray | None:
    return None if data is None else unpack(data, size)
