"""Documents and fits as the plain JSON of a workspace file, and back again, checked."""

import base64
from collections.abc import Sequence
from dataclasses import astuple, fields
from typing import Any, get_args

import numpy as np

from corewalk.core import limits
from corewalk.core.arrays import FloatArray
from corewalk.core.trace import Event, Run, Search, Step, StopReason, Switch
from corewalk.models import Fit, TrainingOptions
from corewalk.models.storage import model_from_json
from corewalk.text.document import Document, text_order


def check(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(what)


def listed(values: Any, kind: Any, size: int | None = None) -> tuple[Any, ...]:
    """A JSON list of one type, and of this size if one is given."""
    check(isinstance(values, list) and all(isinstance(value, kind) for value in values), "a list is amiss")
    check(size in (None, len(values)), "a list has the wrong length")
    return tuple(values)


def store_document(document: Document) -> dict[str, Any]:
    stored = {each.name: getattr(document, each.name) for each in fields(document)}
    if document.pair_features is not None:
        stored["pair_features"] = {name: _pack(values) for name, values in document.pair_features.items()}
    return stored | {"attributes": dict(document.attributes)}


def restore_document(data: Any) -> Document:
    sentences = tuple(listed(sentence, str) for sentence in data["sentences"])
    mentions = tuple(listed(span, int, 2) for span in data["mentions"])
    check(list(mentions) == sorted(set(mentions), key=text_order), "mentions are out of order")
    size = len(mentions)
    matrices = data["pair_features"]
    if matrices is not None:
        matrices = {name: _unpack(values, size**2).reshape(size, size) for name, values in matrices.items()}
        check(all(np.all(np.abs(m) <= limits.MAGNITUDE) for m in matrices.values()), "a feature is too large")

    def optional(key: str, kind: Any, length: int) -> Any:
        return None if data[key] is None else listed(data[key], kind, length)

    name, source, format, header = listed(
        [data[key] for key in ("name", "source", "format", "conll_header")], str
    )
    return Document(
        name=name,
        sentences=sentences,
        mentions=mentions,
        labels=optional("labels", str | None, size),
        speakers=optional("speakers", str, sum(map(len, sentences))),
        attributes={column: listed(cells, str, size) for column, cells in data["attributes"].items()},
        pair_features=matrices,
        predicted_labels=optional("predicted_labels", str | None, size),
        proposed=bool(data["proposed"]),
        source=source,
        format=format,
        warnings=listed(data["warnings"], str),
        conll_header=header,
    )


def store_fit(fit: Fit) -> dict[str, Any]:
    """All but its documents, which the file holds once for all who use them."""
    return {
        "model": fit.model.to_json(),
        "options": fit.options.to_json(),
        "warnings": fit.warnings,
        "regions": fit.search.regions,
        "steps_saved": fit.search.steps_saved,
        "runs": [
            {
                "weights": _pack(run.weights),
                "objective": float(run.objective),
                "stop_reason": run.stop_reason,
                "logits": _pack(run.logits),
                "joined": run.joined,
                "trace": [_store_step(step) for step in run.trace],
            }
            for run in fit.search.runs
        ],
    }


def restore_fit(data: Any, documents: Sequence[Document]) -> Fit:
    model = model_from_json(data["model"])
    options = TrainingOptions.named(
        data["options"] | ({"features": model.features} if model.features.extras else {})
    )
    weights, mentions = len(model.weights), sum(len(document.mentions) for document in documents)
    runs = tuple(
        Run(
            _unpack(run["weights"], weights),
            float(run["objective"]),
            run["stop_reason"],
            tuple(_restore_step(step, weights, documents, mentions) for step in run["trace"]),
            _unpack(run["logits"], mentions) if model.kind == "walk" else None,
            _optional(int, run["joined"]),
        )
        for run in data["runs"]
    )
    check(
        runs and all(run.trace and run.stop_reason in get_args(StopReason) for run in runs), "a run is amiss"
    )
    check(documents and all(document.has_gold for document in documents), "a run has no documents")
    search = Search(runs, _optional(int, data["regions"]), int(data["steps_saved"]))
    return Fit(model, tuple(documents), options, search, listed(data["warnings"], str))


def _store_step(step: Step) -> dict[str, Any]:
    stored = {
        "objective": float(step.objective),
        "weights": _pack(step.weights),
        "stage": step.stage,
        "logits": _pack(step.logits),
        "region": _optional(int, step.region),
        "event": step.event,
        "direction": _pack(step.direction),
        "alpha_star": None if step.alpha_star in (None, np.inf) else _optional(float, step.alpha_star),
        "switches": [list(map(int, astuple(switch))) for switch in step.switches] or None,
    }
    return {key: value for key, value in stored.items() if value is not None}


def _restore_step(data: Any, weights: int, documents: Sequence[Document], mentions: int) -> Step:
    def array(key: str, size: int) -> FloatArray | None:
        return _unpack(data[key], size) if key in data else None

    switches = tuple(Switch(*listed(switch, int, 5)) for switch in data.get("switches", ()))
    for switch in switches:
        size = len(documents[switch.document].mentions)
        check(all(0 <= each < size for each in (switch.mention, switch.old, switch.new)), "a switch is amiss")
    check(data.get("event") in (None, *get_args(Event)), "an event is unknown")
    return Step(
        objective=float(data["objective"]),
        weights=array("weights", weights),
        stage=_optional(str, data.get("stage")),
        logits=array("logits", mentions),
        region=_optional(int, data.get("region")),
        event=data.get("event"),
        direction=array("direction", weights),
        alpha_star=_optional(float, data.get("alpha_star")),
        switches=switches,
    )


def _optional(kind: type, value: Any) -> Any:
    return None if value is None else kind(value)


def _pack(values: FloatArray | None) -> str | None:
    """Little-endian doubles in Base64: exact, short, and able to hold the −∞ of a fixed root's logits."""
    return None if values is None else base64.b64encode(np.asarray(values, dtype="<f8").tobytes()).decode()


def _unpack(text: str, size: int) -> FloatArray:
    values = np.frombuffer(base64.b64decode(text, validate=True), dtype="<f8").astype(float)
    check(len(values) == size and not np.isnan(values).any(), "an array of numbers is amiss")
    return values
