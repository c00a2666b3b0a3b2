"""Train the shipped models on LitBank and GUM train, and write them to corewalk/trained/."""

from dataclasses import replace
from functools import cache
from typing import Any

import corewalk
from corewalk.english.analysis import analyse
from corewalk.features.feature_set import FeatureSet
from corewalk.models import Fit
from corewalk.models.options import CHOICES, graphs_of
from corewalk.models.storage import HEADS_FILE, TRAINED, shipped_file, with_parts
from corewalk.text.document import Document
from recipes import everyday
from recipes.corpora import CREDITS, Corpora, parser_with_corpora
from recipes.encoder_heads import trained_features

SHIPPED = {
    shipped_file(features, kind, graph).removesuffix(".json"): (features, kind, graph)
    for features in CHOICES["features"]
    for kind in CHOICES["model"]
    for graph in graphs_of(kind)
}
# The full graph has twice the pairs: without the longest documents they stay within training's limit.
_FULL_GRAPH_MENTIONS = 350
_EARLY = 6
_STEPS_FROM_MAX_ANTECEDENT = 5
_ALL_ENCODER = "encoder"
_ENCODER_CREDIT = "The heads read FacebookAI/roberta-base (Liu et al. 2019, MIT licence)."


def early_names(document: Document) -> list[int]:
    """For each cluster that starts otherwise, a name among its first few mentions: the paper's root."""
    types = analyse(document).types
    pins = []
    for members in document.gold_groups:
        names = [mention for mention in members[:_EARLY] if types[mention] == "name"]
        if names and names[0] != members[0]:
            pins.append(names[0])
    return pins


def trained(features: FeatureSet, kind: str, graph: str, documents: list[Document]) -> Fit:
    """By the recipe of a shipped model."""
    options: dict[str, Any] = {"features": features, "graph": graph, "credits": CREDITS}
    if features.encoder:
        options["credits"] += (_ENCODER_CREDIT,)
    reads_pasted_text = graph == "names-first" and features.name != "basic"
    if reads_pasted_text:
        documents = documents + everyday.repeated_for_training()
        options["credits"] += (everyday.CREDIT,)
    if kind == "max-antecedent":
        return corewalk.train(documents, model=kind, **options)
    if reads_pasted_text:
        # Its own optimum roots fewer mentions at names than these weights do, so it stops near them.
        start = corewalk.train(documents, model="max-antecedent", **options).model.weights
        options |= {"start": dict(start), "max_steps": _STEPS_FROM_MAX_ANTECEDENT}
    elif graph == "full":
        documents = [document for document in documents if len(document.mentions) <= _FULL_GRAPH_MENTIONS]
        options |= {"pins": {each.name: early_names(each) for each in documents}, "max_steps": 100}
    elif features.name != "basic":
        # The objective that scores best in docs/accuracy.md.
        options["objective"] = "reward"
    return corewalk.train(documents, roots="first", **options)


def encoder_features(corpora: Corpora, anew: bool) -> FeatureSet:
    """With the heads that all the encoder models share: trained and written `anew`, or as they ship."""
    if not anew:
        return replace(
            corewalk.feature_set("encoder"), encoder=corewalk.load_model("encoder").features.encoder
        )
    features = trained_features(corpora.litbank, corpora.gum_train)
    (TRAINED / HEADS_FILE).write_bytes(features.encoder.heads)
    return features


def main() -> None:
    parser = parser_with_corpora(__doc__)
    choices = [_ALL_ENCODER, *SHIPPED]
    hint = f"which models; {_ALL_ENCODER} is the encoder's heads and finder, and all of its models"
    parser.add_argument("--only", nargs="+", choices=choices, default=choices, help=hint)
    arguments = parser.parse_args()
    corpora, anew = arguments.corpora, _ALL_ENCODER in arguments.only
    with_heads = cache(lambda: encoder_features(corpora, anew))
    for name, (features, kind, graph) in SHIPPED.items():
        if name not in arguments.only and not (anew and features == "encoder"):
            continue
        chosen = with_heads() if features == "encoder" else corewalk.feature_set(features)
        fit = trained(chosen, kind, graph, corpora.litbank + corpora.gum_train)
        model = fit.model if features != "encoder" else with_parts(fit.model, heads=None)
        model.save(TRAINED / f"{name}.json")
        print(
            f"{name}: {fit.stop_reason} after {fit.search.best.steps} steps at {fit.objective:.1f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
