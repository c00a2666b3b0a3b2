"""From what a user hands to `train` or `evaluate` to documents and complete options."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

from corewalk.core.exceptions import CorewalkError
from corewalk.features.feature_set import FeatureSet
from corewalk.models.model import Model
from corewalk.models.options import L2_FROM_A_MODEL, OBJECTIVE_FROM_A_MODEL, TrainingOptions
from corewalk.models.resolution import Resolution
from corewalk.models.storage import load_model
from corewalk.text.document import Document

Taught = Document | Resolution


def prepared(
    given: Taught | Iterable[Taught], options: Mapping[str, Any]
) -> tuple[list[Document], TrainingOptions]:
    """A resolution becomes a document labelled by its clusters, and the options list what was corrected.

    A few corrections are no basis for a new model, so by default they train on from the resolution's model.
    """
    given = [given] if isinstance(given, Document | Resolution) else list(given)
    documents, corrected = [], {}
    for each in given:
        if not isinstance(each, Resolution):
            documents.append(each)
        elif each.walk.fixed:
            documents.append(each.as_document())
            corrected[documents[-1].gold_digest] = sorted(each.walk.fixed)
        else:
            documents.append(each.document.without_labels())
    models = [each.model for each in given if isinstance(each, Resolution)]
    if models and not any(isinstance(each, Document) and each.has_gold for each in documents):
        raise CorewalkError(f"{documents[0].name}: there are no corrections to learn from; make some first")
    if models and options.get("start_from") is None and "features" not in options:
        options = {**options, "start_from": models[0]}
    return documents, options_for(documents, {**options, "corrected": corrected or None})


def options_for(documents: Sequence[Document], options: Mapping[str, Any]) -> TrainingOptions:
    """The options that a user gave, completed.

    Documents that bring their own pair features are trained on those alone, unless a set is named. A set that
    is handed in gains the terms that it lacks for the graph.
    """
    labelled = [each for each in documents if isinstance(each, Document) and each.has_gold]
    if options.get("start_from") is not None:
        corrected = options.get("corrected") or ()
        options = _from_a_model(options, any(each.gold_digest not in corrected for each in labelled))
    has_own = any(each.pair_features and not each.is_bare for each in labelled)
    chosen = TrainingOptions.named({"features": "given", **options} if has_own else options)
    if isinstance(chosen.features, FeatureSet):
        return replace(chosen, features=chosen.features.for_graph(chosen.graph))
    return chosen


def _from_a_model(options: Mapping[str, Any], is_from_gold: bool) -> dict[str, Any]:
    model, options = options["start_from"], dict(options)
    if isinstance(model, str | PathLike):
        graph, kind = options.get("graph"), options.get("model")
        model = load_model(model, graph=graph, kind=kind, encoder=options.pop("encoder", None))
    if not isinstance(model, Model):
        raise CorewalkError(f"start_from takes a model, or its name or file, not a {type(model).__name__}")
    features = options.get("features", model.features)
    if isinstance(features, FeatureSet) and features.name == model.features.name:
        features = replace(features, tables=model.features.tables, encoder=model.features.encoder)
    elif features == model.features.name:
        features = model.features
    else:
        raise CorewalkError(
            f"the model to start from has the {model.features.name} features, and training on keeps them; "
            "leave out the features, or start from another model"
        )
    defaults: dict[str, Any] = {"model": model.kind, "graph": model.graph}
    if is_from_gold:
        defaults["l2"] = L2_FROM_A_MODEL
    # Roots, pins, stages and corrections all say where walks should end, which `antecedent` never asks.
    is_about_ends = any(map(options.get, ("roots", "pins", "one_stage", "corrected")))
    if options.get("model", model.kind) == "walk" and not is_about_ends:
        defaults["objective"] = OBJECTIVE_FROM_A_MODEL
    return defaults | options | {"features": features, "start_from": model}
