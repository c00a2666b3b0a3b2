"""A user's feature may be written for one pair of mentions, in plain Python."""

import re

import numpy as np
import pytest

import corewalk
from corewalk import CorewalkError, CorewalkWarning, feature, feature_set

(STORY,) = corewalk.loads("[Ada Quill]1 left [the old ferries]2. [She]1 missed [them]2.")


def values_of(function, document=STORY):
    """For the pairs (1,0), (2,0), (2,1), (3,0), (3,1) and (3,2)."""

    @feature
    def tried(i, j):
        return function(i, j)

    return feature_set("basic").adding(tried).compute(document, "backward").rows().toarray()[:, -1].tolist()


@feature
def to_name(i, j):
    return j.is_name


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda i, j: 2 if i.is_pronoun and j.is_name else 0, [0, 2, 0, 2, 0, 0]),
        (lambda i, j: j.text[0] == "a", [1, 1, 0, 1, 0, 0]),
        (lambda i, j: j.text.endswith("s"), [0, 0, 1, 0, 1, 0]),
        (lambda i, j: len(i.text.split()) - len(j.text.split()), [0, -1, -1, -1, -1, 0]),
        (lambda i, j: i.head in ("he", "she"), [0, 1, 1, 0, 0, 0]),
        (lambda i, j: not j.is_pronoun, [1, 1, 1, 1, 1, 0]),
        (lambda i, j: j.tokens[0][0].isupper(), [1, 1, 0, 1, 0, 1]),
        (lambda i, j: min(i.index - j.index, 2), [1, 2, 1, 2, 2, 1]),
        # On arrays these two give one wrong value, and no error.
        (lambda i, j: "old" in str(j.text), [0, 0, 1, 0, 1, 0]),
        (lambda i, j: j.is_name is True, [1, 1, 0, 1, 0, 0]),
        (lambda i, j: i.head.isin({"they"}) & j.text.endswith("s") & (j.each(len) == 3), [0, 0, 0, 0, 1, 0]),
        (lambda i, j: i.is_pronoun and to_name(i, j), [0, 1, 0, 1, 0, 0]),
    ],
)
def test_plain_python_gives_each_pairs_own_value(function, expected):
    assert values_of(function) == expected


@pytest.mark.parametrize("mentions", [0, 1, 2])
def test_it_works_with_one_pair_or_none(mentions):
    document = corewalk.Document.from_tokens(["Ada", "she"], [(0, 0), (1, 1)][:mentions])
    assert values_of(lambda i, j: 3 if i.is_pronoun and j.is_name else 0, document) == [3][: mentions // 2]


def test_a_function_for_arrays_is_called_once():
    calls = []
    assert values_of(lambda i, j: calls.append(1) or i.is_pronoun & j.is_name) == [0, 1, 0, 1, 0, 0]
    assert calls == [1]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda i, j: i.text.split()[1] == "x", "failed for i = 2 “She” and j = 0 “Ada Quill” .IndexError"),
        (lambda i, j: 1 if i.is_pronoun else None, "gave None for i = 1 .* end every branch with a `return`"),
        (lambda i, j: re.match("a", j.text), r"return bool\(...\)"),
        (lambda i, j: i.is_pronoun and i.word, "no 'word'; it has tokens, index"),
    ],
)
def test_a_fault_is_reported_with_its_pair(function, message):
    with pytest.raises(CorewalkError, match=f"the feature 'tried' .*{message}"):
        values_of(function)


def test_a_tilde_is_never_applied_to_a_plain_truth_value():
    @feature
    def mixed(i, j):
        return ~i.is_name | j.text.endswith("s")

    with pytest.raises(CorewalkError, match="write `not` in place of `~`"):
        feature_set("basic").adding(mixed).compute(STORY, "backward")


def test_both_styles_train_the_same_weight_and_a_feature_that_is_always_zero_is_warned_of():
    @feature
    def plain(i, j):
        return i.is_pronoun and j.word_after == "left"

    @feature
    def arrays(i, j):
        return i.is_pronoun & (j.word_after == "left")

    @feature
    def female(i, j):
        return i.gender == "female"

    with pytest.warns(CorewalkWarning, match="'female' is 0 for every pair") as told:
        weights = corewalk.train(
            STORY, features=feature_set("basic").adding(plain, arrays, female)
        ).model.weights
    assert len(told) == 1
    assert np.isclose(weights["plain"], weights["arrays"])
    assert weights["plain"] != 0
