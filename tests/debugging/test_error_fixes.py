"""Mending a whole error, and judging whether an error is gone."""

import pytest

import corewalk
from corewalk.debugging.aims import Aim
from corewalk.debugging.comparison import Difference, persists
from corewalk.debugging.error_fixes import ErrorRequest
from corewalk.debugging.fixes import root_to_want
from corewalk.debugging.shipped import model_beside_shipped
from corewalk.debugging.wording import fate
from tests.debugging.problems import VARIANTS, model_of, pair_document, random_problem
from tests.support import SAMPLES, sample


def errors_of(kind, graph, seeds):
    for seed in range(seeds):
        document, model = random_problem(seed, kind, graph, size=8, features=6)
        report = corewalk.errors(document, model)
        for error in report.errors:
            yield report, Aim.of(model.resolve(document), error)


@pytest.mark.parametrize(("kind", "graph"), VARIANTS)
def test_every_root_that_is_offered_is_in_the_mentions_own_entity(kind, graph):
    for _, aim in errors_of(kind, graph, 12):
        labels, source = aim.error.document.label_numbers, aim.error.link[0]
        assert set(aim.error.mentions) <= {each for members in aim.groups.values() for each in members}
        assert all(set(labels[members]) == {labels[root]} for root, members in aim.groups.items())
        wanted = root_to_want(aim.resolution, source)
        assert wanted is None or labels[wanted] == labels[source]


@pytest.mark.parametrize(("kind", "graph"), VARIANTS)
def test_a_fix_mends_the_error_and_says_truly_whether_it_loses(kind, graph):
    fixed = 0
    for report, aim in errors_of(kind, graph, 2):
        request = ErrorRequest(aim, report.cases)
        if request.fix is not None:
            fixed += 1
            difference = Difference(report, corewalk.errors(aim.error.document, request.fix.model))
            assert fate(aim.error, difference).startswith("It mends this error")
            assert request.is_net_loss == (difference.after.conll_f1 < report.conll_f1 - 1e-12)
    assert fixed


@pytest.mark.parametrize(("kind", "graph"), VARIANTS)
def test_the_correction_that_is_offered_mends_the_error(kind, graph):
    for _, aim in errors_of(kind, graph, 12):
        roots = aim.resolution.model.resolve(aim.error.document, corrections=[aim.correction]).roots
        assert not persists(aim.error, roots)


def test_incompatible_names_are_an_obstacle_that_is_named():
    (story,), model = corewalk.loads("[Ada]1 left. [Quill]1 came back."), corewalk.load_model("rich")
    report = corewalk.errors(story, model)
    request = ErrorRequest(Aim.of(model.resolve(story), report.errors[0]), report.cases)
    assert request.fix is None
    assert "“Quill” cannot reach #0 “Ada”" in request.obstacle


def test_an_error_is_not_mended_while_its_wrong_link_remains():
    def links(*pairs):
        return [[int((i, j) in pairs) for j in range(4)] for i in range(4)]

    features = {"before": links((1, 0), (2, 0), (3, 2)), "after": links((1, 0), (3, 2)), "any": [[1] * 4] * 4}
    document = pair_document(features, [0, 0, 1, 2])
    before, after = (
        corewalk.errors(document, model_of(document, any=-9, **{name: 18})) for name in ("before", "after")
    )
    mended = {error.link for error in Difference(before, after).mended}
    assert {error.link for error in before.errors} == {(2, 0), (3, 2)}
    assert mended == {(2, 0)}


def test_a_model_is_set_beside_the_shipped_one_on_what_it_has_not_seen():
    documents = corewalk.load(SAMPLES)
    poor = corewalk.train(sample("chain")).model.with_weights(stop=50)
    standing = model_beside_shipped(poor, documents, lambda _: None)
    held_out = [each for each in documents if each.has_gold and each.name != "chain"]
    shipped = corewalk.errors(held_out, corewalk.load_model("rich")).conll_f1
    assert standing.change.before == pytest.approx(shipped)
    assert standing.sentence.startswith(f"Worse than the shipped rich on {len(held_out)} held-out documents")
