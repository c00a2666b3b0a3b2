"""Train the shipped models on LitBank, GUM and GAP, and write them to corewalk/trained/."""

from dataclasses import replace
from functools import cache
from typing import Any

import corewalk
from corewalk.english.analysis import analyse
from corewalk.features.feature_set import FeatureSet
from corewalk.models import Fit, Model
from corewalk.models.options import CHOICES, graphs_of
from corewalk.models.storage import HEADS_FILE, TRAINED, shipped_file, with_parts
from corewalk.text.document import Document
from recipes import everyday, gap
from recipes.corpora import CREDITS, WIKIPEDIA_CREDITS, Corpora, parser_with_corpora
from recipes.encoder_heads import trained_features

SHIPPED = {
    shipped_file(features, kind, graph).removesuffix(".json"): (features, kind, graph)
    # `rich` learns from passages that `encoder` has labelled, so `encoder` is trained first.
    for features in reversed(CHOICES["features"])
    for kind in CHOICES["model"]
    for graph in graphs_of(kind)
}
# The full graph has twice the pairs: without the longest documents they stay within training's limit.
_FULL_GRAPH_MENTIONS = 350
_EARLY = 6
# The walk model's own optimum roots fewer mentions at names than the max-antecedent weights do, so it is held
# close to those. docs/accuracy.md shows what a weak penalty gives.
_L2_FROM_MAX_ANTECEDENT = 2_000
# More of GAP's passages gain little on GAP, and cost accuracy on other text.
_GAP_PASSAGES = 600
# No labelled document is long enough to have this feature, so its weight is set. At 4, a link between two
# names of one character is 55 times as likely as the other weights would make it.
_ONE_CHARACTER = 4
_ALL_ENCODER = "encoder"
_ENCODER_CREDIT = "The heads read FacebookAI/roberta-base (Liu et al. 2019, MIT licence)."
_TEACHER_CREDIT = "The other mentions in GAP's passages are model-labelled, by corewalk's model encoder."


def early_names(document: Document) -> list[int]:
    """For each cluster that starts otherwise, a name among its first few mentions: the paper's root."""
    types = analyse(document).types
    pins = []
    for members in document.gold_groups:
        names = [mention for mention in members[:_EARLY] if types[mention] == "name"]
        if names and names[0] != members[0]:
            pins.append(names[0])
    return pins


def trained(features: FeatureSet, kind: str, graph: str, corpora: Corpora, litbank: list[Document]) -> Fit:
    """By the recipe of a shipped model. `litbank` is the part of LitBank to train on."""
    documents = litbank + corpora.gum_train
    options: dict[str, Any] = {"features": features, "graph": graph, "credits": CREDITS}
    reads_pasted_text = graph == "names-first" and features.name != "basic"
    if reads_pasted_text or features.encoder:
        options["credits"] += (*WIKIPEDIA_CREDITS, everyday.CREDIT)
        options["credits"] += (_ENCODER_CREDIT if features.encoder else _TEACHER_CREDIT,)
    if reads_pasted_text:
        passages = corpora.gap_train[:_GAP_PASSAGES]
        if not features.encoder:
            teacher = corewalk.load_model("encoder", kind="max-antecedent")
            passages = [gap.completed(each, teacher) for each in passages]
        documents += [*corpora.gum_more_train, *everyday.repeated_for_training(), *passages]
    if kind == "max-antecedent":
        return corewalk.train(documents, model=kind, **options)
    if reads_pasted_text:
        start = corewalk.train(documents, model="max-antecedent", **options).model
        options |= {"start_from": start, "features": start.features, "l2": _L2_FROM_MAX_ANTECEDENT}
    elif graph == "full":
        documents = [document for document in documents if len(document.mentions) <= _FULL_GRAPH_MENTIONS]
        options |= {"pins": {each.name: early_names(each) for each in documents}, "max_steps": 100}
    elif features.name != "basic":
        # The objective that scores best in docs/accuracy.md.
        options["objective"] = "reward"
    return corewalk.train(documents, model=kind, roots="first", **options)


def as_shipped(model: Model) -> Model:
    """The encoder's models share one file of heads, so each is saved without them."""
    if "one_character" in model.weights:
        model = model.with_weights(one_character=_ONE_CHARACTER)
    return with_parts(model, heads=None) if model.features.encoder else model


def encoder_features(corpora: Corpora, anew: bool) -> FeatureSet:
    """With the heads that all the encoder models share: trained and written `anew`, or as they ship."""
    if not anew:
        return replace(
            corewalk.feature_set("encoder"), encoder=corewalk.load_model("encoder").features.encoder
        )
    features = trained_features(corpora, corpora.litbank)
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
        fit = trained(chosen, kind, graph, corpora, corpora.litbank)
        as_shipped(fit.model).save(TRAINED / f"{name}.json")
        print(
            f"{name}: {fit.stop_reason} after {fit.search.best.steps} steps at {fit.objective:.1f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
