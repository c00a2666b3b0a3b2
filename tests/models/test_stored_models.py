"""Models that earlier releases saved. A better reading of English may move their scores only a little."""

import json

import pytest

import corewalk
from tests.support import DATA, LITBANK, STORED, needs_corpora

# The CoNLL F1 that each had at 4b2a0bb, on LitBank's folds 2 and 3 and on GUM dev.
RELEASED_SCORES = {
    "model-1-basic": (75.17, 69.66),
    "model-1-rich": (77.78, 68.64),
    "model-1-names-first": (82.75, 77.17),
}


@pytest.fixture(scope="module")
def corpora():
    folds = dict(map(str.split, (DATA / "litbank" / "folds.tsv").read_text("utf-8").splitlines()))
    litbank = [path for path in sorted(LITBANK.iterdir()) if folds[path.stem] in ("2", "3")]
    return corewalk.load(litbank), corewalk.load(DATA / "gum" / "dev")


@pytest.mark.parametrize("name", RELEASED_SCORES)
def test_a_saved_model_opens_with_all_of_its_weights(name):
    path = STORED / f"{name}.json"
    assert corewalk.load_model(path).weights == json.loads(path.read_text("utf-8"))["weights"]


@needs_corpora
@pytest.mark.parametrize("name", RELEASED_SCORES)
def test_a_saved_model_scores_within_half_a_point_of_what_it_did(name, corpora):
    model = corewalk.load_model(STORED / f"{name}.json")
    scores = [100 * corewalk.score(each, list(map(model.resolve, each)))["conll_f1"] for each in corpora]
    assert scores == pytest.approx(RELEASED_SCORES[name], abs=0.5)
