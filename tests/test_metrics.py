import json
from dataclasses import replace
from itertools import combinations, permutations
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corewalk import metrics
from corewalk.core.exceptions import CorewalkError, CorewalkWarning
from corewalk.formats import load
from corewalk.text.document import Document, group_by_label
from tests.support import DATA, needs_corpora


def document(*clusters, unlabelled="", name="document"):
    """Each letter is a mention of one token."""
    letters = "abcdefghijkl"

    def spans(group):
        return [(letters.index(letter),) * 2 for letter in group]

    return Document.from_tokens(list(letters), spans(unlabelled), map(spans, clusters), name=name)


def ratio(above, below):
    return above / below if below else 0


def links(clusters):
    return {frozenset(pair) for cluster in clusters for pair in combinations(cluster, 2)}


def recalls_by_definition(key, response):
    """Each metric from its paper, on sets. Precision is recall with the two sides exchanged."""

    def parts(cluster):
        return sum(bool(cluster & other) for other in response) + len(cluster.difference(*response))

    def ceaf(similarity):
        few, many = sorted([key, response], key=len)
        return max(sum(map(similarity, few, chosen)) for chosen in permutations(many, len(few)))

    def resolved(cluster):
        if len(cluster) == 1:
            return cluster in response
        return len(links([cluster]) & links(response)) / len(links([cluster]))

    size = sum(map(len, key))
    return {
        "muc": ratio(sum(len(k) - parts(k) for k in key), size - len(key)),
        "bcub": ratio(sum(len(k & r) / len(k) for k in key for m in k for r in response if m in r), size),
        "ceafm": ratio(ceaf(lambda a, b: len(a & b)), size),
        "ceafe": ratio(ceaf(lambda a, b: 2 * len(a & b) / (len(a) + len(b))), len(key)),
        "lea": ratio(sum(len(k) * resolved(k) for k in key), size),
    }


labellings = st.lists(st.none() | st.integers(0, 3), min_size=9, max_size=9)


@settings(max_examples=150)
@given(labellings, labellings, st.booleans())
def test_every_metric_equals_its_definition(key_labels, response_labels, singletons):
    key, response = (
        [{"abcdefghi"[m] for m in group} for group in group_by_label(labels)]
        for labels in ([0, *key_labels[1:]], [*response_labels[1:], 0])
    )
    scores = metrics.score(document(*key), document(*response), singletons=singletons)
    key, response = ([c for c in side if singletons or len(c) > 1] for side in (key, response))
    for side, pair in (("recall", (key, response)), ("precision", (response, key))):
        for name, expected in recalls_by_definition(*pair).items():
            assert scores[name][side] == pytest.approx(expected), (name, side)
    apart = [links([set().union(*side)]) - links(side) for side in (key, response)]
    kinds = [2 * len(k & r) / (len(k) + len(r)) for k, r in ((links(key), links(response)), apart) if k]
    assert scores["blanc"]["f1"] == pytest.approx(ratio(sum(kinds), len(kinds)))


def test_the_worked_example_of_the_scorers_paper():
    scores = metrics.score(document("abc", "defg"), document("ab", "cd", "fghi"))
    expected = {"muc": (0.4, 0.4), "bcub": (35 / 84, 0.5), "ceafm": (4 / 7, 0.5), "ceafe": (0.65, 1.3 / 3)}
    for name, (recall, precision) in expected.items():
        assert (scores[name]["recall"], scores[name]["precision"]) == pytest.approx((recall, precision))
    assert scores["conll_f1"] == pytest.approx(np.mean([scores[n]["f1"] for n in ("muc", "bcub", "ceafe")]))


@needs_corpora
@pytest.mark.filterwarnings("ignore::corewalk.core.exceptions.CorewalkWarning")
def test_all_cases_of_the_reference_scorer():
    folder = DATA / "scorer-cases"
    cases = json.loads((folder / "expected.json").read_text())
    assert len(cases) == 36
    for case in cases:
        scores = metrics.score(load(folder / case["key"]), load(folder / case["response"]))
        for name in metrics.TITLES:
            assert scores[name] == pytest.approx(case[name], abs=1e-4), (case["response"], name)


def test_the_sparse_alignment_of_long_documents_equals_the_dense_one(monkeypatch):
    generator = np.random.default_rng(0)
    table = metrics.Overlaps.of(generator.integers(300, size=1000), generator.integers(400, size=1000))
    dense = table.counts()
    monkeypatch.setattr(metrics, "_DENSE_CELLS", 0)
    assert table.counts() == pytest.approx(dense, abs=1e-9)


def test_counts_are_summed_over_documents_before_dividing():
    keys = [document("abcde", name="one"), document("ab", name="two")]
    responses = [document("a", "b", name="two"), document("abcde", name="one")]
    assert metrics.score(keys, responses)["muc"]["recall"] == 4 / 5


def test_a_mention_without_a_gold_label_counts_for_nothing():
    key = document("ab", "d", unlabelled="c")
    assert metrics.score(key, document("abc", "d"))["conll_f1"] == 1
    assert metrics.score_groups(key, [[0, 1], [2, 3]]) == metrics.score(key, document("ab", "d"))


def test_a_resolution_and_predicted_clusters_are_responses():
    key = document("ab", "cd")
    expected = metrics.score(key, document("abc", "d"))
    assert metrics.score(key, replace(key, predicted_labels=("x", "x", "x", "y"))) == expected
    resolution = SimpleNamespace(document=key, clusters=key.spans_of([[0, 1, 2], [3]]))
    assert metrics.score([key], [resolution]) == metrics.score_groups(key, [[0, 1, 2], [3]]) == expected


def test_a_missing_document_scores_as_empty_and_an_extra_one_is_left_out():
    keys = [document("ab", name="both"), document("ab", name="missing")]
    with pytest.warns(CorewalkWarning) as caught:
        scores = metrics.score(keys, [document("ab", name="both"), document("abc", name="extra")])
    assert sorted(str(warning.message).split(":")[0] for warning in caught) == ["extra", "missing"]
    assert (scores["muc"]["recall"], scores["muc"]["precision"]) == (0.5, 1)


def test_a_first_part_pairs_with_or_without_its_number():
    keys = [document("ab", name="one"), document("cd", name="two_0")]
    assert metrics.score(keys, [document("cd", name="two"), document("ab", name="one_0")])["conll_f1"] == 1


def test_lone_documents_pair_whatever_their_names_and_other_tokens_warn():
    other = Document.from_tokens(["x", "y"], clusters=[[(0, 0), (1, 1)]], name="other")
    with pytest.warns(CorewalkWarning, match="tokens"):
        assert metrics.score(document("ab"), other)["conll_f1"] == 1


@pytest.mark.parametrize("key", [document(unlabelled="ab"), [], "key.conll", None])
def test_a_key_without_gold_documents_is_refused(key):
    with pytest.raises(CorewalkError, match="key"):
        metrics.score(key, document("ab"))


@pytest.mark.parametrize("seed", range(10))
def test_the_scores_of_roots_are_those_of_their_groups(seed):
    key = document("abc", "de", "f", unlabelled="gh")
    roots = np.random.default_rng(seed).integers(4, size=len(key.mentions))
    whole = metrics.score_groups(key, group_by_label(roots.tolist()))
    expected = {name: whole[name]["f1"] for name in ("muc", "bcub", "ceafe")} | {
        "conll_f1": whole["conll_f1"]
    }
    assert metrics.conll_scores(key, roots) == pytest.approx(expected)
