"""What a few labels, a few corrections or Mend are worth, for docs/training.md and docs/debugging.md."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

import corewalk
from corewalk.debugging.aims import Aim
from corewalk.debugging.error_fixes import ErrorRequest
from corewalk.features.candidates import gold_in_order
from corewalk.models import Model, Resolution
from corewalk.text.document import Document
from recipes import everyday
from recipes.corpora import Corpora


def training_on(corpora: Corpora, jobs: int) -> Iterator[list[str]]:
    """Two documents of a genre that the shipped `rich` has not seen, scored on that genre's others.

    Each figure is the mean over the genre's pairs of documents, which are taken in the order of their names.
    """
    yield ["Genre", "Shipped", "`--from rich`", "From zero", "`--from rich`, on all the other ten"]
    shipped, genres, rows = corewalk.load_model("rich"), defaultdict(list), []
    for document in corewalk.load(corpora.folder / "gum" / "other-genres"):
        genres[document.name.split("_")[1]].append(document)
    for genre, documents in genres.items():
        on_ten = {
            each: corewalk.train([other for other in documents if other != each], start_from=shipped).model
            for each in documents
        }
        scores = []
        for place in range(0, len(documents) - 1, 2):
            pair, others = documents[place : place + 2], documents[:place] + documents[place + 2 :]
            trained_on = corewalk.train(pair, start_from=shipped).model
            from_zero = corewalk.train(pair, features="rich", graph="names-first").model
            scores.append(
                [
                    *(_f1_of(model, others) for model in (shipped, trained_on, from_zero)),
                    _f1([on_ten[each].resolve(each) for each in others]),
                ]
            )
        rows.append(np.mean(scores, axis=0))
        yield [genre, *(f"{score:.1f}" for score in rows[-1])]
    yield ["Mean", *(f"{score:.1f}" for score in np.mean(rows, axis=0))]


def learning_from_corrections(corpora: Corpora, jobs: int) -> Iterator[list[str]]:
    """Each document in turn gets corrections from its labels, and the shipped `rich` learns from them."""
    yield ["Texts", "Corrections", "Learned", "F1 of that text", "F1 of the other texts"]
    shipped = corewalk.load_model("rich")
    for title, documents, count in (
        ("Short texts", everyday.read("dev"), 1),
        ("GUM dev", corpora.gum_dev, 3),
        ("GUM dev", corpora.gum_dev, 12),
    ):
        learned: list[bool] = []
        gains = []
        for document in (each for each in documents if corewalk.errors(each, shipped).errors):
            corrected = _corrected(shipped.resolve(document), count)
            model, others = corewalk.train(corrected).model, [each for each in documents if each != document]
            was, now = (each.resolve(document).roots for each in (shipped, model))
            learned += [now[i] == now[j] for i, j in corrected.walk.fixed.items() if was[i] != was[j]]
            own = _f1([model.resolve(document, corrections=corrected.corrections)]) - _f1([corrected])
            gains.append((own, _f1_of(model, others) - _f1_of(shipped, others)))
        yield [title, str(count), f"{np.mean(learned):.0%}", *(f"{g:+.1f}" for g in np.mean(gains, axis=0))]


def _corrected(resolution: Resolution, count: int) -> Resolution:
    """Mentions that are not rooted at their gold cluster's first mention are put right, at random."""
    document, random = resolution.document, np.random.default_rng(0)
    firsts = {each: own[0] for own in gold_in_order(document, resolution.walk.graph) for each in own}
    for _ in range(count):
        roots = resolution.roots
        mention = int(random.choice([each for each, first in firsts.items() if roots[each] != first]))
        first = firsts[mention]
        resolution = (
            resolution.with_link(mention, first) if roots[first] == first else resolution.with_root(first)
        )
    return resolution


def mending(corpora: Corpora, jobs: int) -> Iterator[list[str]]:
    """What Mend does with the ten costliest errors in ten LitBank documents, after training on ten others."""
    yield ["Features", "Mended, with no net loss", "Only with a net loss", "No change found"]
    for features in ("basic", "rich"):
        model = corewalk.train(corpora.litbank[:10], features=features).model
        report = corewalk.errors(corpora.litbank[10:20], model)
        aims = (Aim.of(model.resolve(error.document), error) for error in report.errors[:10])
        requests = [ErrorRequest(aim, report.cases) for aim in aims]
        losses = [request.is_net_loss for request in requests if request.fix]
        yield [features, *map(str, (losses.count(False), losses.count(True), len(requests) - len(losses)))]


def _f1_of(model: Model, documents: Sequence[Document]) -> float:
    return _f1([model.resolve(each) for each in documents])


def _f1(resolutions: Sequence[Resolution]) -> float:
    return 100 * float(corewalk.score([each.document for each in resolutions], resolutions)["conll_f1"])
