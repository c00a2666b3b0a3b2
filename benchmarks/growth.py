"""Work that could grow with the square of its size: ten times the input may take 15 times as long."""

import random
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

import corewalk
from benchmarks.novels import path_of
from benchmarks.speed import joined
from benchmarks.timing import Row, median_seconds
from corewalk.app.controllers.data import DataPage, LoadFiles, counts
from corewalk.app.controllers.tab import Tab
from corewalk.app.views.editor import documents_data
from corewalk.app.workspace import Workspace
from corewalk.core.pairs import Graph
from corewalk.core.penalty import Penalty
from corewalk.core.walk.objectives import Game
from corewalk.core.walk.train import plan_stages
from corewalk.features import pair_cache
from corewalk.models import Model
from corewalk.text.document import Document
from recipes.corpora import Corpora

_LIMIT = 15
_Work = Callable[[], object]


def measure(corpora: Corpora) -> Iterator[Row]:
    yield _ratio("`errors` on {:,} pronouns", 20_000, errors_on_pronouns, repeats=3)
    for name in ("basic", "rich"):
        work = f"`errors` with its advice, on one text of {{:,}} mentions, `{name}`"
        yield _ratio(work, 23_000, partial(errors_on_a_long_text, corpora.litbank, name), repeats=1)
    for graph in ("backward", "names-first"):
        work = f"A training step of the walk model on {{:,}} mentions, {graph}"
        # A tenth is still too long for the dense solve, whose slowness would flatter the ratio.
        yield _ratio(work, 22_000, partial(training_step, corpora.litbank, graph), repeats=7)
    yield _ratio("Adding {:,} small documents on Data", 5_000, adding_documents, repeats=3)
    yield _ratio(
        "`to_networkx()` on {:,} characters of a novel", 1_900_000, partial(whole_graph, corpora), repeats=3
    )
    pair_cache.clear()


def _ratio(work: str, size: int, prepare: Callable[[int], _Work], repeats: int) -> Row:
    small, large = median_seconds(prepare(size // 10), prepare(size), repeats=repeats)
    detail = f"{large:.2f} s against {small:.3f} s"
    return Row(work.format(size), "a tenth as many", large / small, _LIMIT, detail=detail)


def errors_on_pronouns(size: int) -> _Work:
    """Features included. Entities are small, and the model gathers thousands in a few clusters."""
    draw, model = random.Random(0), corewalk.load_model("rich")
    sentences = (
        f"[{draw.choice(['he', 'she', 'it', 'they'])}]{(place + draw.randrange(12)) // 6 + 1} ran."
        for place in range(size)
    )
    documents = corewalk.loads(" ".join(sentences), format="brackets")

    return partial(_errors, documents, model)


def errors_on_a_long_text(corpus: Sequence[Document], model: str, size: int) -> _Work:
    return partial(_errors, [_labelled_and_joined(corpus, size)], corewalk.load_model(model))


def _errors(documents: Sequence[Document], model: Model) -> object:
    pair_cache.clear()
    return corewalk.errors(documents, model).to_json()


def _labelled_and_joined(corpus: Sequence[Document], size: int) -> Document:
    labels = [f"{each.name} {label}" for each in corpus for label in each.labels or ()]
    return replace(joined(corpus, size), labels=tuple(labels[:size]))


def training_step(corpus: Sequence[Document], graph: Graph, size: int) -> _Work:
    """One value and gradient with learned roots, at the shipped weights, on documents joined into one."""
    document = _labelled_and_joined(corpus, size)
    model = corewalk.load_model("rich", graph=graph)
    game = Game(model.features.compute_for_training(document, graph), document.label_numbers)
    *_, stage = plan_stages(
        [game],
        [np.zeros(0, int)],
        graph=graph,
        objective="log-reward",
        learn_roots=True,
        one_stage=False,
        penalty=Penalty(1),
    )
    return partial(stage.value_and_gradient, stage.start(np.append(model.vector, model.stop)))


def whole_graph(corpora: Corpora, characters: int) -> _Work:
    text = path_of(corpora, "david_copperfield").read_text(encoding="utf-8")[:characters]
    with warnings.catch_warnings(action="ignore", category=corewalk.CorewalkWarning):
        (document,) = corewalk.loads(text, finder=None)
    return corewalk.load_model("rich").resolve(document).to_networkx


def adding_documents(count: int) -> _Work:
    """From the uploaded files to the rows of the list."""
    files = [(f"{number}.txt", f"[Ada]1 sold [her]1 {number} boats.".encode()) for number in range(count)]

    def work() -> object:
        page = Tab(Workspace()).page(DataPage)
        page.handle(LoadFiles(files))
        library = page.data()
        assert len(library.documents) >= count
        return counts(library.documents), documents_data(library.documents, library.selected)

    return work
