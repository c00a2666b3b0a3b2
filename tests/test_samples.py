"""Each sample shows what sample_docs/README.md says that it shows."""

import re

import numpy as np
import pytest

import corewalk
from tests.support import SAMPLES


def sample(name):
    (document,) = corewalk.load(SAMPLES / f"{name}.txt")
    return document


def resolve(name, decode="roots", **which):
    return corewalk.load_model("basic", **which).resolve(sample(name), decode)


def root_texts(resolution):
    return [resolution.document.mention_texts[root] for root in resolution.roots]


def is_right(resolution):
    return sorted(resolution.groups) == resolution.document.gold_groups


def test_the_readme_lists_every_sample():
    listed = re.findall(r"^\| `(.+?)` \|", (SAMPLES / "README.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert sorted(listed) == sorted(path.name for path in SAMPLES.glob("*.txt"))


@pytest.mark.parametrize("name", ["bush", "chain", "same-gender", "link-or-root", "nested"])
@pytest.mark.parametrize("which", [{}, {"graph": "full"}, {"kind": "max-antecedent"}])
def test_the_plain_samples_are_resolved_rightly(name, which):
    assert is_right(resolve(name, **which))


def test_he_refers_to_president_bush_and_not_the_other_way_round():
    resolution = resolve("bush", graph="full")
    assert root_texts(resolution) == ["President Bush", "the crowd", "President Bush"]
    assert resolution.root_probabilities[2, 0] > 0.5 > resolution.root_probabilities[0, 2]


def test_without_distance_the_two_women_are_confused():
    model = corewalk.load_model("basic").with_weights(sentence_distance=0, pronoun_distance=0)
    assert not is_right(model.resolve(sample("same-gender")))


def test_only_the_full_graph_roots_the_pronoun_at_the_later_name():
    assert root_texts(resolve("pronoun-first"))[:2] == ["she", "Nora Finch"]
    full = resolve("pronoun-first", graph="full")
    assert root_texts(full)[:2] == ["Nora Finch", "Nora Finch"]
    assert is_right(full)


def test_the_best_link_and_the_root_disagree():
    assert root_texts(resolve("link-or-root"))[-1] == "Helen Marsh"
    assert root_texts(resolve("link-or-root", "best-link"))[-1] == "A nurse"


@pytest.mark.parametrize("name", ["dialogue", "narrator"])
def test_the_basic_features_cannot_tell_who_says_i(name):
    resolution = resolve(name)
    document = resolution.document
    speakers = [mention for mention, text in enumerate(document.mention_texts) if text == "I"]
    assert len({document.labels[mention] for mention in speakers}) == 2
    assert len({resolution.roots[mention] for mention in speakers}) == 1


def test_short_names_in_the_news_find_their_full_forms():
    resolution = resolve("news")
    roots = dict(zip(resolution.document.mention_texts, root_texts(resolution), strict=True))
    assert [roots[name] for name in ("Brandt", "Okafor", "Mr. Hale")] == [
        "Mayor Laura Brandt",
        "Daniel Okafor",
        "Victor Hale",
    ]


@pytest.mark.parametrize("kind", ["walk", "max-antecedent"])
def test_the_samples_are_enough_to_train_on(kind):
    documents = corewalk.load(SAMPLES)
    fit = corewalk.train(documents, model=kind)
    assert not fit.warnings
    assert corewalk.score(documents, [fit.model.resolve(each) for each in documents])["conll_f1"] > 0.8
    weights = fit.model.weights
    assert min(weights["name_alias"], weights["same_head"], weights["from_pronoun"]) > 0
    assert max(weights["gender_differs"], weights["number_differs"]) < 0


@pytest.mark.parametrize("features", ["basic", "rich"])
@pytest.mark.parametrize("which", [{}, {"graph": "full"}, {"kind": "max-antecedent"}])
def test_shipped_models_credit_their_corpora_and_never_saw_the_samples(features, which):
    model = corewalk.load_model(features, **which)
    credits = " ".join(model.training["credits"])
    assert "Bamman" in credits
    assert "Zeldes" in credits
    assert np.isfinite(model.vector).all()
    assert not any(map(model.was_trained_on, corewalk.load(SAMPLES)))
