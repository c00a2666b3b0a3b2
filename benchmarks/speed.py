"""The speed of the objectives, of whole commands and of long documents, each as a ratio."""

import compileall
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from unittest import mock

import numpy as np

import corewalk
from benchmarks.timing import Row, median_seconds, run_command, yardstick_seconds
from corewalk.core.max_antecedent import quasi_newton
from corewalk.core.max_antecedent.likelihood import Problem
from corewalk.core.penalty import Penalty
from corewalk.core.walk.objectives import Game, fixed_logits, objective_and_gradient
from corewalk.core.walk.transitions import Walk
from corewalk.features import pair_cache
from corewalk.text.document import Document
from recipes.corpora import ROOT, Corpora


def objectives(corpora: Corpora) -> Iterator[Row]:
    """One value and gradient over LitBank, at the shipped weights."""
    model, rival = (
        corewalk.load_model("rich", graph="backward", kind=kind) for kind in ("walk", "max-antecedent")
    )
    pairs = [model.features.compute_for_training(document, "backward") for document in corpora.litbank]
    labels = [document.label_numbers for document in corpora.litbank]
    problem = Problem.build(pairs, labels, Penalty(1.0))
    games = [Game(own, gold) for own, gold in zip(pairs, labels, strict=True)]
    logits = [fixed_logits(game, game.firsts) for game in games]
    weights, expanded = model.vector, [own.rows() for own in pairs]

    def walk() -> None:
        for game, own in zip(games, logits, strict=True):
            walked = Walk.from_scores(game.pairs, game.pairs.scores(weights), model.stop, "backward")
            game.pairs.gradient(objective_and_gradient(walked, game, own, "log-reward").grad_score)

    plain, factored, *seconds = median_seconds(
        lambda: [matrix.T @ (matrix @ weights) for matrix in expanded],
        lambda: [own.gradient(own.scores(weights)) for own in pairs],
        lambda: problem.value_and_gradient(rival.vector),
        walk,
    )
    count = sum(len(own.targets) for own in pairs)
    entries, stored = sum(matrix.nnz for matrix in expanded), sum(own.usage.nnz for own in pairs)
    for name, own_seconds, limit in zip(
        ("max-antecedent", "backward walk"), seconds, (1.5, 2.5), strict=True
    ):
        work = f"Objective and gradient, `rich`, 80 documents: {name}"
        detail = (
            f"{1000 * own_seconds:.0f} ms; {count / 1e6:.1f} million pairs of {entries / count:.0f} entries"
        )
        yield Row(work, "`X @ w` plus `X.T @ c`", own_seconds / plain, limit, detail=detail)
        detail = f"{stored / count:.0f} entries a pair"
        yield Row("The same", "those products, factored", own_seconds / factored, None, detail=detail)
    yield _exact_finish(corpora.litbank[:20])
    pair_cache.clear()


def _exact_finish(documents: Sequence[Document]) -> Row:
    def whole() -> None:
        assert corewalk.train(documents, model="max-antecedent").converged

    def unfinished() -> None:
        with mock.patch.object(quasi_newton, "MOST_WEIGHTS_FINISHED", 0):
            corewalk.train(documents, model="max-antecedent")

    with_it, without = median_seconds(whole, unfinished)
    work, detail = "`lbfgs` with `basic`, 20 documents", f"{with_it:.2f} s against {without:.2f} s"
    return Row(work, "the same, without its exact finish", with_it / without, 2, detail=detail)


def commands(corpora: Corpora) -> Iterator[Row]:
    """Whole commands in a new process, each against a yardstick timed just before it."""
    # As pip does on installing; otherwise each command may spend a quarter of a second compiling.
    compileall.compile_dir(ROOT / "corewalk", quiet=1)
    folder = corpora.litbank_folder
    six_folds = [document.source for document in corpora.litbank_folds(4, 5, 6, 7, 8, 9)]
    two_folds = [document.source for document in corpora.litbank_folds(2, 3)]
    rich = ("train", folder, "--features", "rich", "--json")
    for work, arguments, limit, most_megabytes in (
        ("`corewalk train`, `basic`, 60 documents", ("train", *six_folds, "--json"), 800, None),
        (
            "`corewalk train`, `rich`, 80 documents: max-antecedent",
            (*rich, "--model", "max-antecedent"),
            800,
            2000,
        ),
        ("`corewalk train`, `rich`, 80 documents: walk", rich, 1600, 2000),
        ("`corewalk resolve`, 80 documents", ("resolve", folder), 130, None),
        ("`corewalk errors`, 80 documents", ("errors", folder, "--json"), 400, None),
        ("`corewalk errors` with its advice, 20 documents", ("errors", *two_folds, "--json"), 500, None),
    ):
        # A short command is at the mercy of one slow moment, so it takes the median ratio of several runs.
        repeats = 1 if arguments[0] == "train" else 5
        runs = [(yardstick_seconds(), *run_command(*arguments)) for _ in range(repeats)]
        yardstick, seconds, megabytes = sorted(runs, key=lambda run: run[1] / run[0])[repeats // 2]
        detail = f"{seconds:.1f} s; yardstick {1000 * yardstick:.0f} ms"
        yield Row(work, "yardstick", seconds / yardstick, limit, detail=detail)
        if most_megabytes:
            yield Row("Its peak memory", "", megabytes, most_megabytes, "MB")


def long_documents(corpora: Corpora) -> Iterator[Row]:
    """Resolving with the default model, features included."""
    model = corewalk.load_model()
    short, long = (joined(corpora.litbank, mentions) for mentions in (1_000, 10_000))

    def resolve(document: Document) -> None:
        pair_cache.clear()
        model.resolve(document)

    short_seconds, long_seconds = median_seconds(lambda: resolve(short), lambda: resolve(long), repeats=5)
    detail = f"{long_seconds:.2f} s against {short_seconds:.2f} s"
    yield Row("Resolving 10,000 mentions", "1,000 mentions", long_seconds / short_seconds, 15, detail=detail)
    with tempfile.TemporaryDirectory() as scratch:
        corewalk.dump(long, Path(scratch) / "long.jsonl")
        _, megabytes = run_command("resolve", Path(scratch) / "long.jsonl")
    yield Row("Its peak memory, as a command", "", megabytes, 1000, "MB")


def joined(documents: Sequence[Document], mentions: int) -> Document:
    """One document of so many mentions, made of these one after another."""
    sentences: list[tuple[str, ...]] = []
    spans: list[list[int]] = []
    for document in documents:
        if len(spans) < mentions:
            spans += (np.array(document.mentions) + sum(map(len, sentences))).tolist()
            sentences += document.sentences
    return Document.from_tokens(sentences, spans[:mentions], name=f"{mentions} mentions")
