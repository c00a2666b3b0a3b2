import csv
import io
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

import corewalk
from corewalk import metrics
from corewalk.core import limits
from corewalk.core.exceptions import CorewalkError, CorewalkWarning
from corewalk.debugging import errors
from corewalk.debugging.alignment import Alignment
from corewalk.debugging.comparison import Difference, weight_changes
from corewalk.debugging.confidence import NEAR, Confidence
from corewalk.debugging.mending import find_mendings
from corewalk.debugging.responses import match_response, response_errors
from corewalk.text.document import Document, group_by_label
from tests.debugging.problems import VARIANTS, model_of, pair_document, plain_walk, random_problem
from tests.support import LITBANK, SAMPLES, needs_corpora


def mended(error, clusters):
    """Each mention's cluster after mending the error by hand."""
    clusters = np.array(clusters)
    joins = error.kind in ("split", "missing") and error.others
    new = clusters[error.others[0]] if joins else -1 if error.kind == "spurious" else clusters.max() + 1
    clusters[list(error.mentions)] = new
    return clusters


def linked(labels, *links):
    """A document and a model under which exactly these (source, target) links are strong."""
    strong = np.full((len(labels), len(labels)), -1.0)
    strong[tuple(zip(*links, strict=True))] = 1
    document = pair_document({"strong": strong}, labels)
    return document, model_of(document, strong=9)


@pytest.mark.parametrize(("kind", "graph"), VARIANTS)
def test_a_cost_is_the_gain_from_mending_that_error_and_scoring_again(kind, graph):
    model = model_of(random_problem(0)[0], kind, graph, a=2, b=-1)
    documents = [random_problem(seed, size=12)[0] for seed in range(4)]
    documents[0] = replace(documents[0], labels=(None, *documents[0].labels[1:]))
    resolutions = [model.resolve(document) for document in documents]
    report = errors(documents, model)
    assert report.conll_f1 == pytest.approx(corewalk.score(documents, resolutions)["conll_f1"])
    assert {error.kind for error in report.errors} == {"merged", "split"}
    for error in report.errors:
        place = documents.index(error.document)
        labels = tuple(map(str, mended(error, resolutions[place].roots)))
        response = [*resolutions[:place], replace(error.document, labels=labels), *resolutions[place + 1 :]]
        assert error.cost == pytest.approx(corewalk.score(documents, response)["conll_f1"] - report.conll_f1)
    assert np.all(np.diff([error.cost for error in report.errors]) < 1e-11)


@settings(max_examples=120)
@given(st.lists(st.tuples(st.integers(-1, 4), st.integers(-1, 4)), min_size=1, max_size=25))
def test_every_kind_of_error_changes_the_counts_as_scoring_again_does(mentions):
    gold, predicted = np.array(mentions).T
    before = metrics.Overlaps.of(gold, predicted).conll_counts()
    found = list(find_mendings(gold, predicted))
    for error in found:
        after = metrics.Overlaps.of(gold, mended(error, predicted)).conll_counts()
        assert error.change == pytest.approx(after - before, abs=1e-9)
    cells = {cell for cell in mentions if min(cell) >= 0}
    kinds = Counter(error.kind for error in found)
    assert kinds["merged"] == len(cells) - len({cluster for _, cluster in cells})
    assert kinds["split"] == len(cells) - len({entity for entity, _ in cells})


@pytest.mark.parametrize("seed", range(5))
def test_the_repaired_alignment_is_as_good_as_one_solved_afresh(seed):
    generator = np.random.default_rng(seed)

    def columns(count):
        return generator.integers(1, 4, size=(count, 12)) / 3 * (generator.random((count, 12)) < 0.3)

    def weights(column):
        return {row: weight for row, weight in enumerate(column) if weight}

    def best(table):
        return table[linear_sum_assignment(table, maximize=True)].sum()

    table = columns(15)
    alignment = Alignment({~place: weights(column) for place, column in enumerate(table)}, 12)
    assert alignment.weight == pytest.approx(best(table))
    for _ in range(200):
        old, new = generator.choice(15, generator.integers(4), replace=False), columns(generator.integers(4))
        gain = alignment.gain((~old).tolist(), [alignment.edges(weights(column)) for column in new])
        assert gain == pytest.approx(best(np.vstack([np.delete(table, old, axis=0), new])) - best(table))


@pytest.mark.parametrize(
    ("labels", "links", "expected"),
    [
        ("aabab", [(1, 0), (2, 1), (3, 0), (4, 2)], [("merged", (2, 4), (2, 1))]),
        ("baaa", [(1, 0), (2, 1), (3, 2)], [("merged", (0,), (1, 0))]),
        ("bcaa", [(1, 0), (2, 0), (3, 2)], [("merged", (0,), (2, 0)), ("merged", (1,), (1, 0))]),
        ("aaaaa", [(1, 0), (2, 1), (4, 3)], [("split", (3, 4), (3, 0))]),
        ("aaaa", [(2, 1), (3, 1)], [("split", (0,), (1, 0))]),
        ("abab", [(2, 0), (3, 1)], []),
    ],
)
def test_an_error_names_the_link_at_which_it_went_wrong(labels, links, expected):
    assert [(e.kind, e.mentions, e.link) for e in errors(*linked(labels, *links)).errors] == expected


def test_filters():
    documents = corewalk.load(SAMPLES)
    report = errors(documents, corewalk.train(documents[:2], max_steps=5).model)
    assert report.select() == list(report.errors)
    assert report.trained_on == [document.name for document in documents[:2]]
    chosen = next(error for error in report.errors if error.types[0] != error.types[1])
    tests = [
        ({"kinds": [chosen.kind]}, lambda error: error.kind == chosen.kind),
        ({"source_types": [chosen.types[0]]}, lambda error: error.types[0] == chosen.types[0]),
        ({"target_types": [chosen.types[1]]}, lambda error: error.types[1] == chosen.types[1]),
        ({"documents": [chosen.document.name]}, lambda error: error.document is chosen.document),
        ({"confidence": (0.5, 1)}, lambda error: error.confidence >= 0.5),
    ]
    for filters, passes in tests:
        assert report.select(**filters) == list(filter(passes, report.errors)) != list(report.errors)


@pytest.mark.parametrize(("kind", "graph"), VARIANTS)
def test_near_misses_and_calibration_follow_from_the_root_probabilities(kind, graph):
    document, model = random_problem(3, kind, graph, size=40)
    model = model_of(document, kind, graph, a=3, **({"stop": 5} if kind == "walk" else {}))
    probabilities, gold = plain_walk(document, model)[2], document.label_numbers
    second, first = np.sort(probabilities)[:, -2:].T
    report = errors(document, model)
    close = [mention for mention in np.argsort(-second / first) if second[mention] >= NEAR * first[mention]]
    assert [miss.mention for miss in report.near_misses] == close != []
    roots = probabilities.argmax(axis=1)
    for each in report.calibration:
        inside = (roots != np.arange(40)) & (each.low <= first) & (first < each.high)
        assert (each.count, each.right) == (inside.sum(), (gold[roots] == gold)[inside].sum())
        assert each.probability == pytest.approx(first[inside].mean())
    assert sum(each.count for each in report.calibration) == np.sum(roots != np.arange(40))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("graph", ["backward", "names-first"])
@pytest.mark.parametrize("floor", [0.01, 0.9])
def test_a_document_too_long_to_hold_p_has_the_same_near_misses(monkeypatch, seed, graph, floor):
    monkeypatch.setattr("corewalk.core.pairs.BLOCK", 7)
    document, model = random_problem(seed, graph=graph, size=61)
    resolution = model.with_weights(stop=5).resolve(document)
    dense = Confidence.of(resolution)
    monkeypatch.setattr(limits, "DENSE_MENTIONS", 10)
    monkeypatch.setattr("corewalk.core.walk.sweep._FEW_COLUMNS", 1)
    monkeypatch.setattr("corewalk.debugging.confidence._FIRST_FLOOR", floor)
    blocked, close = Confidence.of(resolution), dense.near_misses()
    assert blocked.probabilities == pytest.approx(dense.probabilities)
    assert blocked.near_misses().tolist() == close.tolist()
    assert blocked.runners_up[close].tolist() == dense.runners_up[close].tolist()


def test_a_response_with_other_mentions_gets_errors_and_the_same_scores():
    (key,) = corewalk.loads("[Ada]1 saw [Bo]2 and [her]1 dog [him]2 [it] [she]1")
    (response,) = corewalk.loads("[Ada]1 [saw]1 [Bo]1 and [her]1 dog [him]2 [it]2 she [too]3")
    claims, notes = match_response([key], [response])
    report, perfect = response_errors([key], claims), response_errors([key], {key.name: key.clusters})
    with pytest.warns(CorewalkWarning, match=notes[0]):
        assert report.scores == corewalk.score(key, response)
    texts = report.findings[0].document.mention_texts
    assert {(error.kind, *(texts[m] for m in error.mentions)) for error in report.errors} == {
        *[("merged", "Bo"), ("split", "him"), ("missing", "she"), ("spurious", "saw"), ("spurious", "…")]
    }
    assert len(Difference(report, perfect).mended) == 5
    assert len(Difference(perfect, report).new) == 5


def test_a_response_answers_some_of_the_loaded_documents_by_name_or_by_text():
    loaded = corewalk.load(SAMPLES)
    claims, notes = match_response(loaded, [loaded[1], replace(loaded[3], name="output")])
    assert (claims, notes) == ({each.name: each.clusters for each in (loaded[1], loaded[3])}, [])
    difference = Difference.on_shared_documents(errors(loaded), response_errors(loaded, claims))
    assert difference.before.conll_f1 == errors([loaded[1], loaded[3]]).conll_f1
    with pytest.raises(CorewalkError, match="load its key"):
        match_response(loaded[:2], loaded[2:])


def test_a_split_is_not_mended_by_the_rest_of_its_entity_falling_apart():
    before = errors(*linked("aaaaaaa", (1, 0), (2, 0), (3, 0), (4, 0), (6, 5)))
    after = errors(*linked("aaaaaaa", (5, 0), (6, 5), (1, 0)))
    assert [error.mentions for error in before.errors] == [(5, 6)]
    assert Difference(before, after).mended == []


@needs_corpora
def test_the_link_of_every_mended_split_in_ulysses_is_joined():
    (document,) = corewalk.load(LITBANK / "4300_ulysses_brat.conll")
    basic, rich = (errors(document, corewalk.load_model(name)) for name in ("basic", "rich"))
    roots = rich.findings[0].clustering.roots
    splits = [error for error in Difference(basic, rich).mended if error.kind == "split"]
    assert splits
    assert all(roots[error.link[0]] == roots[error.link[1]] for error in splits)


def test_a_difference_tells_errors_mended_and_new_from_those_that_only_change():
    before = errors(*linked("aaabbcc", (1, 0), (2, 0), (3, 2), (4, 3)))
    after = errors(*linked("aaabbcc", (1, 0), (2, 0), (4, 2), (6, 5)))
    difference = Difference(before, after)
    assert [(error.kind, error.mentions) for error in difference.mended] == [("split", (6,))]
    assert [(error.kind, error.mentions) for error in difference.new] == [("split", (4,))]
    changes = [(each.mention, each.before, each.after, each.effect) for each in difference.root_changes]
    assert changes == [(3, 0, 3, "mends"), (6, 6, 5, "neither")]
    assert difference.gain == after.conll_f1 - before.conll_f1


def test_weights_that_differ_come_largest_first():
    model = random_problem(0)[1].with_weights(a=0, b=0, stop=1)
    changes = weight_changes(model, model.with_weights(a=0.5, b=-2))
    assert [(each.name, each.change) for each in changes] == [("b", -2), ("a", 0.5)]


def test_the_csv_keeps_formulas_as_text_and_costs_as_numbers():
    document = Document.from_tokens(["=1+1", "@x"], clusters=[[(0, 0), (1, 1)]], name="=cmd")
    model = corewalk.models.Model.zeros("walk", corewalk.feature_set("basic")).with_weights(stop=9)
    report = errors(document, model)
    (row,) = csv.DictReader(io.StringIO(report.to_csv()))
    assert [row[key] for key in ("document", "from_text", "to_text")] == ["'=cmd", "'@x", "'=1+1"]
    assert float(row["cost"]) == report.errors[0].cost


def test_errors_need_gold_and_report_progress():
    documents, heard = [random_problem(seed)[0] for seed in range(2)], []
    errors(documents, progress=heard.append)
    assert heard == [0.5, 1]
    with pytest.raises(CorewalkError, match="no gold labels"):
        errors(documents[0].without_labels())


@needs_corpora
def test_costs_in_a_litbank_document():
    (document,) = corewalk.load(LITBANK / "105_persuasion_brat.conll")
    model = corewalk.load_model("basic")
    report, roots = errors(document, model), model.resolve(document).roots
    assert len(report.errors) > 20
    for error in report.errors:
        score = metrics.score_groups(document, group_by_label(mended(error, roots).tolist()))
        assert error.cost == pytest.approx(score["conll_f1"] - report.conll_f1, abs=1e-12)
