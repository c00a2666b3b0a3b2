"""Training on from a model, on gold labels and on corrections."""

import numpy as np
import pytest
from scipy import optimize

import corewalk
from corewalk import CorewalkError, CorewalkWarning
from corewalk.core import reference
from corewalk.core.penalty import Penalty
from corewalk.models import corrections, examples
from tests.debugging.problems import plain_walk, random_problem
from tests.max_antecedent.problems import naive_objective
from tests.support import sample

TALE = "[Ada] met [Eve]. [She] waved. [Ann] met [Sue]. [She] smiled."


def as_vector(model):
    return np.array(list(model.weights.values()))


def corrected_tale(model):
    (tale,) = corewalk.loads(TALE, format="brackets")
    plain = model.resolve(tale)
    assert (plain.roots[2], plain.roots[5]) == (0, 3)
    return model.resolve(tale, corrections=[corrections.link(plain, 2, 1)])


@pytest.mark.parametrize("objective", ["log-reward", "antecedent"])
def test_the_walk_model_reaches_the_maximum_of_the_plain_equations(objective):
    document, start = random_problem(3)
    labels = document.label_numbers
    firsts = [list(labels).index(label) for label in labels]

    def loss(weights):
        Q, stops, P = plain_walk(document, start.with_weights(dict(zip(start.weights, weights, strict=True))))
        terms = (
            P[range(6), firsts]
            if objective == "log-reward"
            else reference.antecedent_chances(Q, stops, labels)
        )
        return reference.penalty(weights, 2, as_vector(start)) - np.log(terms).sum()

    fit = corewalk.train(document, start_from=start, l2=2, objective=objective, roots="first")
    plain = optimize.minimize(loss, as_vector(start))
    assert fit.objective == pytest.approx(-plain.fun, abs=1e-5)
    np.testing.assert_allclose(as_vector(fit.model), plain.x, atol=5e-3)


@pytest.mark.parametrize("optimizer", ["lbfgs", "boundary", "region-maxima"])
def test_the_max_antecedent_model_is_pulled_towards_its_start(optimizer):
    document, start = random_problem(4, "max-antecedent")
    plain = [(np.array(list(document.pair_features.values())), document.label_numbers)]

    def value(weights):
        return naive_objective(plain, weights, 0) - reference.penalty(weights, 2, start.vector)

    fit = corewalk.train(document, start_from=start, l2=2, optimizer=optimizer)
    nearby = fit.model.vector + 1e-3 * np.random.default_rng(0).standard_normal((50, 3))
    assert (fit.model.kind, fit.converged) == ("max-antecedent", True)
    assert fit.objective == pytest.approx(value(fit.model.vector))
    assert max(map(value, nearby)) <= fit.objective + 1e-9


def test_it_keeps_the_graph_the_word_tables_the_credits_and_what_was_seen(tmp_path):
    rich, story = corewalk.load_model("rich"), sample("bush")
    corewalk.train(story, start_from="rich").model.save(tmp_path / "mine.json")
    mine = corewalk.load_model(tmp_path / "mine.json")
    assert (mine.kind, mine.graph, mine.features) == (rich.kind, rich.graph, rich.features)
    assert 0 < np.abs(as_vector(mine) - as_vector(rich)).max() < 0.5
    assert mine.training["credits"] == rich.training["credits"]
    assert mine.training["documents"][:-1] == rich.training["documents"]
    assert mine.was_trained_on(story)


def test_other_features_than_the_models_are_refused():
    with pytest.raises(CorewalkError, match="has the rich features"):
        corewalk.train(sample("bush"), start_from="rich", features="basic")


def test_an_evaluation_does_not_call_held_out_what_the_start_has_seen():
    documents = [sample(name) for name in ("bush", "chain", "news")]
    start = corewalk.train(documents[0]).model
    with pytest.warns(CorewalkWarning, match="bush: not held out"):
        found = corewalk.evaluate(documents, folds=3, start_from=start)
    assert found.to_json()["not_held_out"] == ["bush"]


@pytest.mark.parametrize("kind", ["walk", "max-antecedent"])
def test_a_correction_is_learned_and_a_similar_mention_follows(kind):
    corrected = corrected_tale(corewalk.load_model("basic", kind=kind))
    roots = corewalk.train(corrected, l2=0.1).model.resolve(corrected.document).roots
    assert (roots[2], roots[5]) == (1, 4)


def test_only_the_corrected_mentions_are_in_the_objective():
    corrected = corrected_tale(corewalk.load_model("basic"))
    plain = corrected.model.resolve(corrected.document)
    expected = np.log(plain.root_distribution(2)[1]) + np.log(plain.root_distribution(1)[1])
    assert corewalk.train(corrected).trace[0].objective == pytest.approx(expected)


def test_corrections_teach_no_roots_and_so_train_in_one_stage():
    fit = corewalk.train(corrected_tale(corewalk.load_model("basic")))
    assert len({step.stage for step in fit.trace}) == 1


def test_a_resolution_becomes_a_document_with_its_clusters_as_gold():
    document = corrected_tale(corewalk.load_model("basic")).as_document()
    assert document.gold_roots() == [0, 1, 1, 3, 4, 3]


def test_without_corrections_there_is_nothing_to_learn():
    with pytest.raises(CorewalkError, match="no corrections to learn from"):
        corewalk.train(corewalk.load_model("basic").resolve(sample("bush")))


def test_a_link_that_the_graph_forbids_is_left_out_with_a_warning():
    model, (tale,) = corewalk.load_model("rich"), corewalk.loads(TALE, format="brackets")
    corrected = model.resolve(tale, corrections=[corrections.link(model.resolve(tale), 3, 0)])
    with pytest.warns(CorewalkWarning, match="no weights can link “Ann”"):
        assert np.isfinite(corewalk.train(corrected).objective)


def test_a_fit_gives_each_clusters_learned_root():
    story = sample("pronoun-first")
    fit = corewalk.train(story, graph="names-first")
    assert [each["size"] for each in fit.roots] == [len(group) for group in story.gold_groups]
    first = fit.to_json()["roots"][0]
    assert (first["document"], first["text"], first["type"]) == ("pronoun-first", "Nora Finch", "name")
    assert first["rho"] == fit.root_shares(0)[first["root"]]


def test_a_correction_moves_the_other_mentions_less_than_a_plain_penalty_would(monkeypatch):
    model, story = corewalk.load_model("rich"), sample("news")
    plain = model.resolve(story)
    corrected = plain.with_link(30, 5)
    assert plain.roots[30] != plain.roots[5]

    def disturbance():
        moved = corewalk.train(corrected).model.resolve(story).transitions - plain.transitions
        return np.abs(np.delete(moved, 30, axis=0)).sum() / np.abs(moved[30]).sum()

    held = disturbance()
    monkeypatch.setattr(examples, "_HELD_BY_A_CORRECTION", 0)
    assert held < disturbance() / 2


def test_the_penaltys_gradient_and_hessian_agree_with_finite_differences():
    random = np.random.default_rng(0)
    root, centre, point = random.normal(size=(3, 3)), *random.normal(size=(2, 3))
    penalty = Penalty(0.7, centre, root @ root.T)
    np.testing.assert_allclose(
        optimize.approx_fprime(point, penalty.value), penalty.gradient(point), atol=1e-5
    )
    np.testing.assert_allclose(optimize.approx_fprime(point, penalty.gradient), penalty.hessian(3), atol=1e-5)
