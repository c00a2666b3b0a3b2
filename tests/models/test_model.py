import copy
import json

import numpy as np
import pytest

import corewalk
from corewalk import CorewalkError, Document
from corewalk.core import limits
from corewalk.models import default_model
from corewalk.models.game_score import log_rewards, shares_of_roots
from tests.support import STORED, reference, sample


def test_changing_a_weight_leaves_the_model_as_it_was():
    model, chain = corewalk.load_model(), sample("chain")
    assert model.with_weights(stop=90.0).resolve(chain).roots == list(range(8))
    assert model.resolve(chain).clusters == chain.clusters


def test_the_decoders_can_disagree():
    document = reference("walk/best-link-and-root-disagree")
    model = default_model(document).with_weights(score=1)
    assert model.resolve(document).roots == [0, 0, 2, 0]
    assert model.resolve(document, "best-link").roots == [0, 0, 2, 2]


@pytest.mark.parametrize("value", [float("nan"), float("inf"), 1e300, "1", True])
def test_a_weight_must_be_a_sane_number(value):
    with pytest.raises(CorewalkError, match="must be a number"):
        corewalk.load_model("basic").with_weights(stop=value)


@pytest.mark.parametrize("graph", ["backward", "full"])
def test_documents_of_no_mention_and_of_one(graph):
    model = corewalk.load_model("basic", graph=graph)
    assert model.resolve(Document.from_tokens(["Rain", "."])).to_json(True)["root_probabilities"] == []
    assert model.resolve(Document.from_tokens(["Ada"], [(0, 0)])).root_probabilities.tolist() == [[1.0]]


def test_all_of_p_is_refused_past_the_limit_but_one_row_is_not(monkeypatch):
    resolution = corewalk.load_model("basic").resolve(sample("chain"))
    monkeypatch.setattr(limits, "DENSE_MENTIONS", 5)
    with pytest.raises(CorewalkError, match=r"chain.*limit of 5"):
        _ = resolution.root_probabilities
    assert resolution.root_distribution(7).sum() == pytest.approx(1)
    with pytest.raises(CorewalkError, match="no mention 8"):
        resolution.root_distribution(8)


@pytest.mark.parametrize("graph", ["backward", "full"])
def test_the_games_score_is_read_off_p(graph):
    document = sample("news")
    resolution = corewalk.load_model("basic", graph=graph).resolve(document)
    roots = [members[0] for members in document.gold_groups]
    expected = resolution.root_probabilities[
        np.arange(len(document.mentions)), np.take(roots, document.label_numbers)
    ]
    np.testing.assert_allclose(
        log_rewards(resolution, shares_of_roots(resolution.document, roots)), np.log(expected), atol=1e-12
    )
    underflowing = resolution.model.with_weights(stop=900).resolve(document)
    assert -np.inf < log_rewards(underflowing, shares_of_roots(resolution.document, roots)).min() < -800


def test_a_root_that_no_walk_reaches_needs_no_solve_in_logarithms(monkeypatch):
    (document,) = corewalk.loads("[Ada]1 left. [She]1 ran, and [she]1 hid.")
    resolution = corewalk.load_model("basic").resolve(document)
    monkeypatch.delattr("corewalk.models.game_score.objective_and_gradient")
    logs = log_rewards(resolution, shares_of_roots(document, [1]))
    assert logs[0] == -np.inf
    np.testing.assert_allclose(np.exp(logs[1:]), resolution.root_probabilities[1:, 1])


def test_a_saved_model_is_the_same_model(tmp_path):
    fit = corewalk.train([sample("news")], graph="full", credits=["Zoë's data"])
    fit.model.save(tmp_path / "model.json")
    model = corewalk.load_model(tmp_path / "model.json")
    assert model.to_json() == fit.model.to_json()
    assert (model.was_trained_on(sample("news")), model.was_trained_on(sample("chain"))) == (True, False)


@pytest.mark.parametrize("name", ["model-1-basic", "model-1-rich"])
def test_a_model_file_of_version_1_gives_the_numbers_that_it_gave(name):
    expected = json.loads((STORED / f"{name}.expected.json").read_text())
    (document,) = corewalk.loads(json.dumps(expected))
    resolution = corewalk.load_model(STORED / f"{name}.json").resolve(document)
    np.testing.assert_allclose(resolution.root_probabilities, expected["root_probabilities"], atol=1e-12)


def test_a_model_file_of_version_2_opens_whole_without_its_encoder():
    model = corewalk.load_model(STORED / "model-2.json")
    assert json.loads(json.dumps(model.to_json())) == json.loads((STORED / "model-2.json").read_text())
    assert model.features.encoder.name == "someone/encoder"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data.update(version=3), "version 3.*upgrade"),
        (lambda data: data.update(format="other"), "not a corewalk model"),
        (lambda data: data.pop("kind"), "missing required field `kind`"),
        (lambda data: data["weights"].pop("stop"), "no weight for 'stop'"),
        (lambda data: data["weights"].update(stop="high"), "must be a number"),
        (lambda data: data.update(weights=[1]), "damaged"),
        (lambda data: data.update(training={"documents": [3]}), "damaged"),
        (lambda data: data["features"]["terms"].append("telepathy"), "lacks the feature 'telepathy'"),
    ],
)
def test_a_damaged_model_file_is_refused_by_name(tmp_path, damage, message):
    data = corewalk.load_model("basic").to_json()
    damage(data)
    (tmp_path / "bad.json").write_text(json.dumps(data))
    with pytest.raises(CorewalkError, match=rf"bad\.json: .*{message}"):
        corewalk.load_model(tmp_path / "bad.json")


def test_a_model_for_other_features_is_refused():
    with pytest.raises(CorewalkError, match="pair feature 'pronoun_agrees'"):
        default_model(reference("walk/bush")).resolve(reference("walk/ties"))


@pytest.mark.parametrize(
    "write",
    [
        lambda model: model.weights.__setitem__("stop", 99),
        lambda model: model.weights.update(stop=99),
        lambda model: model.weights.pop("stop"),
        lambda model: model.training["documents"].clear(),
        lambda model: model.training["options"].update(l2=0),
        lambda model: model.features.tables["pronoun"].clear(),
    ],
)
def test_a_write_to_a_model_is_refused_and_no_later_load_changes(write):
    before = json.dumps(corewalk.load_model().to_json())
    with pytest.raises(CorewalkError, match="with_weights"):
        write(corewalk.load_model())
    assert json.dumps(corewalk.load_model().to_json()) == before


def test_weights_are_still_json_and_their_copies_can_be_written():
    model = corewalk.load_model("basic")
    assert json.loads(json.dumps(model.weights)) == model.weights
    for weights in (model.weights.copy(), copy.deepcopy(model.weights), model.to_json()["weights"]):
        weights["stop"] = 99
    model.to_json()["training"]["documents"].clear()
    assert model.stop != 99
    assert model.training["documents"]
