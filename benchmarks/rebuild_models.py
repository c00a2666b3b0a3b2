"""Train the shipped models on LitBank and GUM train, and write them to corewalk/trained/."""

from typing import Any

import corewalk
from benchmarks.corpora import CREDITS, parser_with_corpora
from corewalk.models.options import CHOICES, graphs_of
from corewalk.models.storage import TRAINED, shipped_file
from corewalk.text.document import Document
from corewalk.text.mentions import mention_types

SHIPPED = {
    shipped_file(features, kind, graph).removesuffix(".json"): (features, kind, graph)
    for features in CHOICES["features"]
    for kind in CHOICES["model"]
    for graph in graphs_of(kind)
}
# The full graph has twice the pairs: without the longest documents they stay within training's limit.
_FULL_GRAPH_MENTIONS = 350
_EARLY = 6


def early_names(document: Document) -> list[int]:
    """For each cluster that starts otherwise, a name among its first few mentions: the paper's root."""
    types = mention_types(document)
    pins = []
    for members in document.gold_groups:
        names = [mention for mention in members[:_EARLY] if types[mention] == "name"]
        if names and names[0] != members[0]:
            pins.append(names[0])
    return pins


def recipe(
    features: str, kind: str, graph: str, documents: list[Document]
) -> tuple[list[Document], dict[str, Any]]:
    """The documents and the training options of a shipped model."""
    if kind == "max-antecedent":
        return documents, {"model": "max-antecedent"}
    if graph == "names-first" and features == "rich":
        return documents, {"roots": "first", "l2": 5}
    if graph != "full":
        # For each set, the options that score best in docs/accuracy.md.
        return documents, {"roots": "first", "objective": "reward" if features == "rich" else "log-reward"}
    shorter = [document for document in documents if len(document.mentions) <= _FULL_GRAPH_MENTIONS]
    pins = {document.name: early_names(document) for document in shorter}
    return shorter, {"roots": "first", "pins": pins, "max_steps": 100}


def main() -> None:
    parser = parser_with_corpora(__doc__)
    parser.add_argument("--only", nargs="+", choices=SHIPPED, default=list(SHIPPED), help="which models")
    arguments = parser.parse_args()
    for name in arguments.only:
        features, kind, graph = SHIPPED[name]
        documents, options = recipe(
            features, kind, graph, arguments.corpora.litbank + arguments.corpora.gum_train
        )
        fit = corewalk.train(documents, features=features, graph=graph, credits=CREDITS, **options)
        fit.model.save(TRAINED / f"{name}.json")
        print(
            f"{name}: {fit.stop_reason} after {fit.search.best.steps} steps at {fit.objective:.1f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
