"""Measure CoNLL F1, and print the tables of docs/accuracy.md a row at a time."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from statistics import mean, mode
from typing import Any
from unittest import mock

import corewalk
from benchmarks import dialogism, improving
from benchmarks.proposals import gap_f1, mention_f1, raw_text_conll_f1
from corewalk.english.analysis import analyse
from corewalk.english.kinds import kind_of
from corewalk.features import candidates, pair_cache
from corewalk.models import Model
from corewalk.models.options import Decoder
from corewalk.text.document import Document
from recipes.corpora import Corpora, parser_with_corpora
from recipes.encoder_heads import trained_features
from recipes.models import trained
from recipes.running_text import found_in, running_text

_KINDS = {"PER": "person", "ORG": "organisation", "VEH": "other"} | dict.fromkeys(
    ("FAC", "GPE", "LOC"), "place"
)
_MAX_ANTECEDENT = {"model": "max-antecedent"}
_NAMES_FIRST: dict[str, Any] = {"graph": "names-first"}
# Options that differ from the defaults: the walk model, backward graph, log-reward and learned roots.
_COMPARED: list[dict[str, Any]] = [
    {"features": "rich", **_MAX_ANTECEDENT},
    {"features": "rich", **_MAX_ANTECEDENT, **_NAMES_FIRST},
    {"features": "rich"},
    {"features": "rich", "roots": "first"},
    {"features": "rich", "objective": "reward"},
    {"features": "rich", "objective": "reward", "roots": "first"},
    {"features": "rich", "roots": "first", **_NAMES_FIRST},
    {"features": "rich", "graph": "full"},
    {"features": "basic", **_MAX_ANTECEDENT},
    {"features": "basic"},
    {"features": "basic", "roots": "first"},
    {"features": "basic", "objective": "reward"},
    {"features": "basic", "objective": "reward", "roots": "first"},
    {"features": "basic", "roots": "first", **_NAMES_FIRST},
    {"features": "basic", "graph": "full"},
    {"features": "basic", "graph": "full", "roots": "first"},
]
_CROSS_VALIDATED: dict[str, dict[str, Any]] = {
    "max-antecedent": _MAX_ANTECEDENT,
    "walk, `--objective reward --roots first`": {"objective": "reward", "roots": "first"},
    "walk, `--objective reward`": {"objective": "reward"},
    "walk, default options": {},
    "max-antecedent, `--graph names-first`": _MAX_ANTECEDENT | _NAMES_FIRST,
}
_MOST_STEPS = 400


def cross_validation(corpora: Corpora, jobs: int) -> Iterator[list[str]]:
    """The eight LitBank folds, as `corewalk evaluate --features rich` scores them."""
    yield ["Model", "MUC", "B³", "CEAFe", "CoNLL F1", "95% interval"]
    for name, options in _CROSS_VALIDATED.items():
        run = corewalk.evaluate(corpora.litbank, folds=corpora.folds, jobs=jobs, features="rich", **options)
        figures = [*(run.scores[metric]["f1"] for metric in ("muc", "bcub", "ceafe")), run.conll_f1]
        yield [name, *map(_percent, figures), " to ".join(map(_percent, run.interval))]


def comparison(corpora: Corpora, jobs: int) -> Iterator[list[str]]:
    """Each variant on LitBank's folds 2 and 3 after folds 4 to 9, and on GUM dev after GUM train."""
    scores = ["LitBank, roots", "best link", "roots, pruned", "GUM dev, roots", "best link"]
    yield ["Features", "Model", "Graph", "Objective", "Roots", *scores]
    held_out = corpora.litbank_folds(2, 3)
    for options in _COMPARED:
        litbank = corewalk.train(corpora.litbank_folds(4, 5, 6, 7, 8, 9), max_steps=_MOST_STEPS, **options)
        gum = corewalk.train(corpora.gum_train, max_steps=_MOST_STEPS, **options)
        chosen = litbank.options
        walk = [chosen.objective, chosen.roots] if chosen.model == "walk" else ["", ""]
        figures = [
            *(_score(litbank.model, held_out, decode) for decode in ("roots", "best-link")),
            _score_pruned(litbank.model, held_out),
            *(_score(gum.model, corpora.gum_dev, decode) for decode in ("roots", "best-link")),
        ]
        marks = ["*" if fit.stop_reason == "budget" else "" for fit in [litbank] * 3 + [gum] * 2]
        yield [options["features"], chosen.model, chosen.graph, *walk, *map(str.__add__, figures, marks)]


def given_and_raw(corpora: Corpora, jobs: int, features: str) -> Iterator[list[str]]:
    """The shipped recipes, trained again without LitBank's folds 2 and 3, on those folds, GUM and GAP."""
    scores = ["given", "raw text", "mentions", "rooted at a name"]
    yield [
        *("Features", "Model", "Graph"),
        *(f"{name}, {each}" for name in ("LitBank", "GUM") for each in scores),
        "GAP",
    ]
    litbank = corpora.litbank_folds(4, 5, 6, 7, 8, 9)
    chosen = corewalk.feature_set(features)
    if chosen.encoder:
        chosen = trained_features(corpora, litbank)
    for kind, graph in product(("max-antecedent", "walk"), ("backward", "names-first")):
        model = trained(chosen, kind, graph, corpora, litbank).model
        row = [features, kind, graph]
        for style, held_out in (("literary", corpora.litbank_folds(2, 3)), ("all", corpora.gum_dev)):
            pairs = [(gold, found_in(running_text(gold), style, model.finder)) for gold in held_out]
            row += [
                _score(model, held_out, "roots"),
                _percent(raw_text_conll_f1(model, pairs)),
                _percent(mention_f1(pairs)),
                _rooted_at_a_name(model, held_out),
            ]
        passages = [(each, found_in(each.text, "all", model.finder)) for each in corpora.gap("validation")]
        yield [*row, _percent(gap_f1(model, passages))]


def dutch(corpora: Corpora, jobs: int) -> Iterator[list[str]]:
    """The max-antecedent model on OpenBoek's dev split, after its train split."""
    yield ["Features", "CoNLL F1"]
    training, dev = (corewalk.load(corpora.folder / "openboek" / split) for split in ("train", "dev"))
    for options in ({"features": "rich"}, {"features": "encoder", "encoder": "FacebookAI/xlm-roberta-base"}):
        model = corewalk.train(training, **_MAX_ANTECEDENT | options).model
        yield [", ".join(options.values()), _score(model, dev, "roots")]


def kinds(corpora: Corpora, jobs: int) -> Iterator[list[str]]:
    """The kinds of the gold clusters in LitBank's folds 2 and 3."""
    right: dict[str, list[bool]] = {"Several mentions": [], "One mention": []}
    for document in corpora.litbank_folds(2, 3):
        labelled = corpora.kinds_in(document)
        for members, spans in zip(document.gold_groups, document.clusters or (), strict=True):
            if gold := [_KINDS[labelled[span]] for span in spans if span in labelled]:
                found = kind_of(analyse(document), members)
                right["One mention" if len(members) == 1 else "Several mentions"].append(found == mode(gold))
    yield list(right)
    yield [_percent(mean(each)) for each in right.values()]


def _rooted_at_a_name(model: Model, documents: Sequence[Document]) -> str:
    """Of the other mentions of gold clusters that have a name, the share whose root is one of those names."""
    rooted = []
    for document in documents:
        roots, types = model.resolve(document).roots, analyse(document).types
        for members in document.gold_groups:
            names = {member for member in members if types[member] == "name"}
            rooted += [roots[member] in names for member in members if names and member not in names]
    return f"{_percent(sum(rooted) / len(rooted))}%"


def _score(model: Model, documents: Sequence[Document], decode: Decoder) -> str:
    return _percent(
        corewalk.score(documents, [model.resolve(each, decode) for each in documents])["conll_f1"]
    )


def _score_pruned(model: Model, documents: Sequence[Document]) -> str:
    """With only the candidates that a long document keeps."""
    pair_cache.clear()
    with mock.patch.object(candidates, "EVERY_PAIR_MENTIONS", 0):
        figure = _score(model, documents, "roots")
    pair_cache.clear()
    return figure


def _percent(share: float) -> str:
    return f"{100 * share:.1f}"


TABLES = {
    "folds": cross_validation,
    "comparison": comparison,
    "raw-text": partial(given_and_raw, features="rich"),
    "encoder": partial(given_and_raw, features="encoder"),
    "training-on": improving.training_on,
    "corrections": improving.learning_from_corrections,
    "mend": improving.mending,
    "dutch": dutch,
    "kinds": kinds,
    "novels": lambda corpora, jobs: dialogism.table(corpora, "rich"),
    "novels-encoder": lambda corpora, jobs: dialogism.table(corpora, "encoder"),
}


def main() -> None:
    parser = parser_with_corpora(__doc__)
    parser.add_argument("--only", nargs="+", choices=TABLES, default=list(TABLES), help="which tables")
    parser.add_argument("--jobs", type=int, default=1, help="folds to run at once")
    arguments = parser.parse_args()
    for name in arguments.only:
        for number, cells in enumerate(TABLES[name](arguments.corpora, arguments.jobs)):
            print(f"| {' | '.join(cells)} |", flush=True)
            if number == 0:
                print("| --- " * len(cells) + "|")
        print()


if __name__ == "__main__":
    main()
