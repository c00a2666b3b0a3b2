"""Another system's scores for pairs, beside the built-in features of a text."""

import json

import numpy as np
import pytest

import corewalk
from corewalk.app.workspace.state import State
from corewalk.cli.options import ModelChoice
from corewalk.formats import document_to_json
from corewalk.formats.stored.documents import restore_document, store_document
from corewalk.models import default_model
from corewalk.text import editing
from tests.formats.support import refusal
from tests.support import reference

(PLAIN,) = corewalk.loads("[Ada]1 met [Mira]2 at noon. [She]2 was late, and [Ada]1 left.")


def scored(scores, name="theirs", plain=PLAIN):
    return corewalk.loads(json.dumps(document_to_json(plain) | {"pair_features": {name: scores}}))[0]


def test_scores_add_to_those_of_the_built_in_features_with_no_weight_set():
    document = scored({"pairs": [[2, 1, 9.0], [2, 0, -12]]})
    assert default_model(PLAIN).resolve(PLAIN).roots[2] == 0
    for model in (default_model(document), corewalk.load_model(), State().model_for(document)):
        before, after = corewalk.load_model().resolve(PLAIN), model.resolve(document)
        odds = [each.transitions[2, :2] / each.stops[2] for each in (before, after)]
        assert np.log(odds[1] / odds[0]) == pytest.approx([-12, 9])
        assert after.roots[2] == 1


@pytest.mark.parametrize(
    "words",
    [
        {"text": "Ada met Mira. She left.", "mentions": [[0, 3], [8, 12], [14, 17]]},
        {"tokens": ["Ada", "met", "Mira", ".", "She", "left", "."], "mentions": [[0, 0], [2, 2], [4, 4]]},
        {"text": "Ada met Mira. She left.", "mentions": ["Ada", "Mira", "She"]},
    ],
)
def test_scores_go_with_every_way_to_give_the_words(words):
    (document,) = corewalk.loads(json.dumps(words | {"pair_features": {"theirs": {"pairs": [[2, 1, 30]]}}}))
    assert list(document.mention_texts) == ["Ada", "Mira", "She"]
    assert default_model(document).with_weights(theirs=1).resolve(document).transitions[2, 1] > 0.99


def test_a_pair_that_is_not_listed_scores_zero():
    dense = np.zeros((4, 4))
    dense[2, 1] = 3
    one, other = (
        corewalk.load_model().resolve(scored(each)) for each in (dense.tolist(), {"pairs": [[2, 1, 3]]})
    )
    assert one.root_probabilities == pytest.approx(other.root_probabilities)


def test_sparse_scores_outlast_writing_storing_and_editing():
    document = scored({"pairs": [[3, 2, 0.5], [2, 0, 0.0]]})
    assert (
        corewalk.loads(corewalk.dump(document)) == [document] == [restore_document(store_document(document))]
    )
    assert document != scored({"pairs": [[3, 2, 0.25]]})
    edited = document_to_json(editing.remove_mention(document, 1))
    assert edited["pair_features"] == {"theirs": {"pairs": [[1, 0, 0.0], [2, 1, 0.5]]}}


@pytest.mark.parametrize("graph", ["backward", "names-first", "full"])
def test_a_long_document_keeps_a_far_pair_that_is_listed(graph):
    text = "[A heron]1 flew. " + "".join(f"[The thing{n}]{n + 2} fell. " for n in range(650)) + "[It]1 sang."
    document = scored({"pairs": [[651, 0, 40]]}, plain=corewalk.loads(text)[0])
    resolution = corewalk.load_model(graph=graph).resolve(document)
    assert resolution.transitions[651, 0] > 0.99
    assert len(resolution.model.features.compute(document, graph).targets) < 652 * 250


def test_training_joins_the_features_that_are_named_and_no_others():
    document = scored({"pairs": [[2, 1, 1]]})
    assert set(corewalk.train(document).model.weights) == {"theirs", "stop"}
    for name in ("basic", "rich"):
        model = corewalk.train(document, features=name).model
        assert set(model.weights) == {*corewalk.feature_set(name).names, "theirs", "stop"}
        assert model.weights["theirs"] > 0
    with pytest.warns(corewalk.CorewalkWarning, match="with no text, the rich features are left out"):
        corewalk.train(reference("walk/bush"), features="rich")


def test_a_score_may_be_named_like_a_built_in_feature():
    weights = default_model(scored({"pairs": []}, "constant")).weights
    assert (weights["own_constant"], weights["constant"]) == (1, corewalk.load_model().weights["constant"])


def test_a_weight_set_on_an_own_feature_builds_a_model_from_zero():
    (model,) = ModelChoice(None, None, None, ["theirs=2"], None).for_each([scored({"pairs": []})])
    assert model.weights == {"theirs": 2, "stop": 0}


@pytest.mark.parametrize(
    ("pairs", "cause"),
    [
        ([[4, 0, 1]], "from 0 to 3"),
        ([[1, 0, 1], [1, 0, 2]], "[1, 0] twice"),
        ([[1, 0, 1e30]], "finite"),
        ([[1, 0]], "must list its pairs"),
        ([[1.5, 0, 1]], "must list its pairs"),
    ],
)
def test_a_bad_pair_is_refused_by_name(pairs, cause):
    assert cause in refusal(json.dumps(document_to_json(PLAIN) | {"pair_features": {"s": {"pairs": pairs}}}))
