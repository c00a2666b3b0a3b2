import json
import pickle
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import corewalk
from corewalk import CorewalkError, Document
from corewalk.core import limits
from corewalk.features import encoding, pair_cache
from corewalk.features.feature_set import FeatureSet, feature, feature_set
from corewalk.features.sides import Side, Text
from tests.support import SAMPLES, sample

SETS = ["basic", "rich"]


@pytest.fixture(scope="module")
def news():
    return corewalk.load(SAMPLES / "news.txt")[0]


def dense(features, document, graph="backward"):
    return features.compute(document, graph).rows().toarray()


def column(features, document, name):
    return dense(features, document)[:, features.names.index(name)]


@feature
def same_sentence(i, j):
    """Both are in one sentence."""
    return i.sentence == j.sentence


def test_basic_is_small_and_readable():
    basic = feature_set("basic")
    assert len(basic.names) <= 20
    assert all(name.isidentifier() and basic.describe(name).endswith(".") for name in basic.names)


def test_every_rich_weight_can_be_named_on_a_command_line_and_has_help():
    rich = feature_set("rich")
    assert not any("=" in name or "\n" in rich.describe(name) for name in rich.names)
    assert all(rich.describe(name).endswith(".") for name in rich.names)


@pytest.mark.parametrize("name", SETS)
@pytest.mark.parametrize("graph", ["backward", "full"])
def test_the_factored_matrix_is_what_the_features_give_one_by_one(name, graph, news):
    features = feature_set(name)
    pairs = features.compute(news, graph)
    text = Text(news, {})
    i, j = Side(text, pairs.sources), Side(text, pairs.targets)
    expected = [
        encoding.value_of(term)
        * np.prod([each(i, j) if level is None else each(i, j) == level for each, level in parts], axis=0)
        for term in features.terms
        for parts in encoding.columns_of(term).values()
    ]
    np.testing.assert_array_equal(pairs.rows().toarray(), np.transpose(expected))


@pytest.mark.parametrize("name", SETS)
def test_working_in_blocks_changes_nothing(name, news, monkeypatch):
    whole = dense(feature_set(name), news, "full")
    pair_cache.clear()
    monkeypatch.setattr(encoding, "_BLOCK_PAIRS", 700)
    np.testing.assert_array_equal(dense(feature_set(name), news, "full"), whole)
    pair_cache.clear()


@pytest.mark.parametrize("name", SETS)
def test_a_backward_pair_has_the_same_features_in_both_graphs(name, news):
    full = feature_set(name).compute(news, "full")
    backward = full.select(full.targets < full.sources)
    np.testing.assert_array_equal(backward.rows().toarray(), dense(feature_set(name), news))


@pytest.mark.parametrize("name", SETS)
@pytest.mark.parametrize("graph", ["backward", "full"])
def test_hiding_or_changing_the_gold_labels_changes_no_prediction(name, graph):
    model = corewalk.load_model(name, graph=graph)
    for document in corewalk.load(SAMPLES):
        scores = []
        for labels in (document.labels, None, ("one",) * len(document.mentions)):
            pair_cache.clear()
            scores.append(model.resolve(replace(document, labels=labels)).walk.scores)
        np.testing.assert_array_equal(scores[0], scores[1])
        np.testing.assert_array_equal(scores[0], scores[2])


def test_a_users_feature_cannot_see_the_labels(news):
    @feature
    def sees_gold(i, j):
        return i.whole.document.has_gold

    assert not column(feature_set("basic").adding(sees_gold), news, "sees_gold").any()


@pytest.mark.parametrize("name", SETS)
@pytest.mark.parametrize("count", [0, 1])
def test_a_document_without_pairs_has_an_empty_matrix(name, count):
    features = feature_set(name)
    document = Document.from_tokens(["Ada", "left"], [(0, 0)][:count])
    assert dense(features, document, "full").shape == (0, len(features.names))


def test_a_users_feature_becomes_a_column(news):
    features = feature_set("basic").adding(same_sentence)
    assert features.describe("same_sentence") == "Both are in one sentence."
    np.testing.assert_array_equal(
        column(features, news, "same_sentence"), column(features, news, "sentence_distance") == 0
    )


def test_a_users_feature_can_read_words_and_tokens():
    @feature
    def reads(i, j):
        return i.head.isin({"she"}) * j.each(len) + 10 * (j.word_after == "left") + 100 * (i.text == "zebra")

    (story,) = corewalk.loads("[Ada Quill]1 left [the old ferry]2. [Her]1 hat stayed.")
    assert column(feature_set("basic").adding(reads), story, "reads").tolist() == [10, 12, 3]


def test_a_function_defined_again_under_its_name_is_computed_again(news):
    def with_value(value):
        @feature
        def trial(i, j):
            return value

        return column(feature_set("basic").adding(trial), news, "trial")[0]

    assert [with_value(2.0), with_value(3.0)] == [2, 3]


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (lambda i: i.index * np.nan, "finite"),
        (lambda i: i.index * 1e300, "finite"),
        (lambda i: i.index[:3], "for each pair"),
        (lambda i: None, "for each pair"),
        (lambda i: i.colour, "no 'colour'"),
    ],
)
def test_a_faulty_feature_is_refused_by_name(result, message, news):
    @feature
    def faulty(i, j):
        return result(i)

    with pytest.raises(CorewalkError, match=f"news: the feature 'faulty' .*{message}"):
        feature_set("basic").adding(faulty).compute(news, "backward")


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("basic", "from_pronoun", "gender_agrees"),
        ("basic", "sentence_distance", "pronoun_distance"),
        ("rich", "i_he", "guessed_together & from_he_she & to_proper_name"),
    ],
)
def test_a_conjunction_is_the_product_of_its_parts(name, first, second, news):
    features = feature_set(name).with_conjunction(first, second)
    product = column(features, news, first) * column(features, news, second)
    assert product.any()
    np.testing.assert_allclose(column(features, news, f"{first} & {second}"), product)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda basic: basic.with_conjunction("nested", "same_txt"), "did you mean 'same_text'"),
        (lambda basic: basic.with_conjunction("nested", "nested"), "two or more"),
        (lambda basic: basic.adding(same_sentence, same_sentence), "already a weight named 'same_sentence'"),
        (lambda basic: basic.adding(len), "put @feature"),
        (lambda basic: feature(lambda i, j: 1), "needs a name"),
        (lambda basic: FeatureSet.given(["stop"]), "'stop'"),
        (lambda basic: feature_set("poor"), "choose from basic, rich"),
    ],
)
def test_a_bad_set_is_refused(change, message):
    with pytest.raises(CorewalkError, match=message):
        change(feature_set("basic"))


def test_each_attribute_gets_an_agreement_feature_and_empty_cells_agree_with_nothing(news):
    table = Document.from_tokens(list("abcd"), [(k, k) for k in range(4)])
    table = replace(table, attributes={"text": ("x", "", "x", ""), "entity type": ("p", "p", "q", "q")})
    features = feature_set("basic").for_documents([table])
    assert features.names[-2:] == ("same_text_column", "same_entity_type")
    assert column(features, table, "same_text_column").tolist() == [0, 1, 0, 0, 0, 0]
    assert features.for_documents([table]) is features
    assert not column(features, news, "same_entity_type").any()


def test_given_features_are_the_documents_own_matrices(news):
    matrix = np.arange(9.0).reshape(3, 3)
    given = Document.from_tokens(list("abc"), [(k, k) for k in range(3)])
    given = replace(given, pair_features={"any & name": matrix})
    assert dense(FeatureSet.given(["any & name"]), given, "full").ravel().tolist() == [1, 2, 3, 5, 6, 7]
    with pytest.raises(CorewalkError, match="needs the pair feature 'any & name'"):
        FeatureSet.given(["any & name"]).compute(news, "backward")
    with pytest.raises(CorewalkError, match="brings its own pair features"):
        feature_set("basic").compute(given, "backward")


def test_the_full_graph_is_refused_past_its_limit(news, monkeypatch):
    monkeypatch.setattr(limits, "DENSE_MENTIONS", 10)
    with pytest.raises(CorewalkError, match="limit of 10; use the backward graph"):
        feature_set("basic").compute(news, "full")


def test_a_set_comes_back_from_json_and_from_a_pickle(news):
    features = corewalk.load_model("rich").features.with_conjunction("i_he", "j_name")
    assert pickle.loads(pickle.dumps(features)) == features
    features = features.adding(same_sentence)
    stored = json.loads(json.dumps(features.to_json()))
    before = dense(features, news)
    pair_cache.clear()
    np.testing.assert_array_equal(dense(FeatureSet.from_json(stored, [same_sentence]), news), before)
    with pytest.raises(CorewalkError, match="needs the feature 'same_sentence'"):
        FeatureSet.from_json(stored)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"terms": ["same_star_sign"]}, "lacks the feature 'same_star_sign'"),
        ({"terms": [" & ".join(["i_form"] * 9)]}, "past the limit"),
        ({"terms": "constant"}, "damaged"),
        ({"tables": {"pronoun": {"man": []}}}, "damaged"),
        ({"extras": [{"conjunction": []}]}, "damaged"),
        ({"extras": [3]}, "damaged"),
    ],
)
def test_a_stored_set_that_cannot_be_used_is_refused(change, message):
    with pytest.raises(CorewalkError, match=message):
        FeatureSet.from_json(feature_set("basic").to_json() | change)


def test_features_are_computed_once_and_the_cache_is_bounded(news):
    pairs = feature_set("basic").compute(news, "backward")
    assert feature_set("basic").compute(replace(news, name="copy"), "backward") is pairs
    for key, share in zip("abcd", (0.4, 0.4, 0.4, 2), strict=True):
        large = SimpleNamespace(nbytes=share * pair_cache.remembered.cache.maxsize)
        pair_cache.remembered(key, lambda large=large: large)
        assert key in pair_cache.remembered.cache
        assert ("a" in pair_cache.remembered.cache) == (key in "ab")
    pair_cache.clear()


@pytest.mark.parametrize("graph", ["backward", "full"])
def test_a_users_feature_follows_a_global_that_it_reads(news, graph):
    reach = [1]

    @corewalk.feature
    def near(i, j):
        return abs(i.index - j.index) <= reach[0]

    features = feature_set("basic").adding(near).with_conjunction("near", "same_head")
    for reach[0] in (1, 3):
        pairs = features.compute(news, graph)
        columns = dict(zip(features.names, pairs.rows().toarray().T, strict=True))
        np.testing.assert_array_equal(columns["near"], abs(pairs.sources - pairs.targets) <= reach[0])
        np.testing.assert_array_equal(columns["near & same_head"], columns["near"] * columns["same_head"])


def test_a_saved_set_gains_the_names_first_terms_that_it_lacks_whatever_else_has_changed():
    today = feature_set("rich")
    whole = today.for_graph("names-first")
    added = whole.terms[len(today.terms) :]
    for earlier in (today.terms[:-1], today.terms + added[:5]):
        gained = replace(today, terms=earlier).for_graph("names-first")
        assert set(gained.terms) == {*earlier, *added}
    assert whole.for_graph("names-first") is whole
    assert today.for_graph("backward") is today


def test_documents_share_the_ones_of_their_indicators():
    """Otherwise the features of a class's 60 documents overflow the cache, and every move computes them."""
    features = corewalk.load_model("rich").features
    one, other = (features.compute(sample(name), "names-first") for name in ("news", "chain"))
    assert np.shares_memory(one.usage.data, other.usage.data)
    assert np.shares_memory(one._transposed[0].data, other.usage.data)
    assert replace(one, usage=one.usage.copy()).nbytes == one.nbytes + one.usage.data.nbytes
    weights = np.arange(len(one.names), dtype=float)
    assert one.scores(weights) == pytest.approx(one.rows().toarray() @ weights)
