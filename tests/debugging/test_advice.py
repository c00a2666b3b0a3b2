"""Causes, advice and curves, against resolving and scoring again in the ordinary way."""

import json
from dataclasses import replace

import numpy as np
import pytest

import corewalk
from corewalk.cli import main
from corewalk.debugging import trials
from corewalk.debugging.advice import advise, divide
from corewalk.debugging.changes import ScoreChange
from corewalk.debugging.comparison import Difference
from corewalk.debugging.trials import curve
from tests.support import LITBANK, SAMPLES, needs_corpora

DOCUMENTS = [document for document in corewalk.load(SAMPLES) if document.has_gold]
SHY = corewalk.load_model("basic").with_weights(stop=9)


def f1(documents, model):
    return corewalk.score(documents, [model.resolve(document) for document in documents])["conll_f1"]


def having_seen(model, documents):
    seen = [{"name": document.name, "digest": document.text_digest} for document in documents]
    return replace(model, training={"documents": seen})


def printed(capsys, *arguments):
    with pytest.raises(SystemExit, match="0"):
        main(list(map(str, arguments)))
    return capsys.readouterr().out


def test_every_error_has_one_cause_which_says_what_is_wrong():
    report = corewalk.errors(DOCUMENTS, SHY)
    assert sorted(id(error) for cause in report.causes for error in cause.errors) == sorted(
        map(id, report.errors)
    )
    costs = [cause.cost for cause in report.causes]
    assert costs == sorted(costs, reverse=True)
    assert sum(costs) == pytest.approx(sum(error.cost for error in report.errors))
    (cause,) = corewalk.errors(corewalk.loads("[Ada]1 ran. [Ada]1 left."), SHY.with_weights(stop=50)).causes
    assert cause.sentence == "it links too little: names to earlier names"


@pytest.mark.parametrize(
    "model",
    [
        SHY,
        corewalk.load_model("basic", graph="full").with_weights(stop=9),
        corewalk.load_model("rich", graph="names-first").with_weights(stop=9),
        corewalk.load_model("basic", kind="max-antecedent").with_weights(constant=-9),
    ],
    ids=repr,
)
def test_advice_gains_what_it_says_on_all_documents_and_on_each_side(model):
    model = having_seen(model, DOCUMENTS[:2])
    report = corewalk.errors(DOCUMENTS, model)
    checking = [DOCUMENTS[place] for place in divide(report.cases)[1]]
    assert report.advice
    for advice in report.advice:
        after = model.with_weights({advice.weight: advice.value})
        gains = [advice.gain, advice.checked.gain, *(change.gain for change in advice.by_side.values())]
        parts = (DOCUMENTS, checking, DOCUMENTS[2:], DOCUMENTS[:2])
        assert gains == pytest.approx([f1(part, after) - f1(part, model) for part in parts])
        assert min(gains[:2]) > 0


def test_the_documents_that_check_advice_have_no_part_in_choosing_it(monkeypatch):
    cases = corewalk.errors([*DOCUMENTS, *DOCUMENTS], having_seen(SHY, DOCUMENTS[:1])).cases
    choosing, checking = ({cases[place].document.name for place in places} for places in divide(cases))
    assert choosing.isdisjoint(checking)
    assert choosing | checking == {document.name for document in DOCUMENTS[1:]}
    heard = []
    monkeypatch.setattr("corewalk.debugging.advice._choose", lambda cases, _: heard.extend(cases) or [])
    advise(cases)
    assert {case.document.name for case in heard} == choosing


def test_one_document_gets_advice_that_says_it_is_unchecked():
    advice = corewalk.errors(DOCUMENTS[0], SHY).advice[0]
    assert (advice.checked, advice.by_side["held_out"].interval) == (None, None)


@pytest.mark.parametrize("text", ["[Ada]1 ran.", "[Ada]1 met [Bo] and [she]1 left."])
def test_a_lone_or_unlabelled_mention_is_no_obstacle(text):
    found = advise(corewalk.errors(corewalk.loads(text), SHY).cases)
    assert bool(found) == ("she" in text)


@needs_corpora
def test_advice_finds_a_weight_that_was_spoilt():
    documents, sound = corewalk.load(sorted(LITBANK.iterdir())[:6]), corewalk.load_model("rich")
    spoilt = sound.with_weights(same_pronoun=sound.weights["same_pronoun"] - 8)
    lost = f1(documents, sound) - f1(documents, spoilt)
    assert corewalk.errors(documents, spoilt).advice[0].gain > 0.8 * lost > 0.01


def test_the_curve_is_the_score_of_each_side_at_each_value():
    model, values = having_seen(SHY, DOCUMENTS[:2]), [0.0, 4.0, 9.0]
    found = curve(corewalk.errors(DOCUMENTS, model).cases, "stop", values)
    for side, part in (("held_out", DOCUMENTS[2:]), ("trained_on", DOCUMENTS[:2])):
        assert found.scores[side] == pytest.approx([f1(part, model.with_weights(stop=v)) for v in values])


def test_an_interval_agrees_with_resampling_the_documents_by_hand():
    better = SHY.with_weights(stop=5)
    before, after = (
        np.array([each.clustering.counts for each in corewalk.errors(DOCUMENTS, model).findings])
        for model in (SHY, better)
    )
    draws = np.random.default_rng(1).integers(len(before), size=(4000, len(before)))
    gains = [corewalk.metrics.conll_f1(counts[draws].sum(axis=1)) for counts in (before, after)]
    expected = np.percentile(gains[1] - gains[0], [2.5, 97.5])
    assert ScoreChange.of(before, after).interval == pytest.approx(expected, abs=0.01)


def test_a_document_that_either_system_saw_is_not_held_out():
    reports = [corewalk.errors(DOCUMENTS, having_seen(SHY, [seen])) for seen in DOCUMENTS[:2]]
    sides = Difference(*reports).by_side
    assert (sides["held_out"].documents, sides["trained_on"].documents) == (len(DOCUMENTS) - 2, 2)


def test_explain_prints_a_fixs_side_effects_on_every_document(capsys):
    flags = [
        "explain",
        SAMPLES,
        "--document",
        "bush",
        "--mention",
        2,
        "--want-root",
        1,
        "--model-file",
        "basic",
    ]
    result = json.loads(printed(capsys, *flags, "--json"))
    basic, held_out = corewalk.load_model("basic"), result["side_effects"]["held_out"]
    assert held_out["after"] == pytest.approx(f1(DOCUMENTS, basic.with_weights(result["fix"]["weights"])))
    text = printed(capsys, *flags)
    assert text.index(f"Held out, {len(DOCUMENTS)} documents") < text.index("It changes")


def test_errors_lists_those_of_a_response(capsys, tmp_path):
    response = tmp_path / "response.jsonl"
    printed(capsys, "resolve", SAMPLES, "--model-file", "basic", "--weight", "stop=9", "--out", response)
    result = json.loads(printed(capsys, "errors", SAMPLES, "--response", response, "--json"))
    own = corewalk.errors(DOCUMENTS, SHY)
    assert [error["cost"] for error in result["errors"]] == pytest.approx(
        [error.cost for error in own.errors]
    )
    assert (result["advice"], sum(cause["count"] for cause in result["causes"])) == ([], len(own.errors))
    assert "it links too little" in printed(capsys, "errors", SAMPLES, "--response", response)


def test_a_long_text_is_decoded_whole_only_to_check_the_advice(monkeypatch):
    (story,) = corewalk.loads(" ".join(f"[Ada{n}]{n + 1} left, as [she]{n + 1} said." for n in range(40)))
    sizes, decode = [], trials.decode_roots
    monkeypatch.setattr(trials, "_EXCERPT", 10)
    monkeypatch.setattr(trials, "decode_roots", lambda walk: sizes.append(walk.size) or decode(walk))
    best, *_ = advise(corewalk.errors(story, SHY).cases)
    assert set(sizes) == {10, 80}
    assert sizes.count(80) <= 9
    assert best.gain == pytest.approx(
        f1([story], SHY.with_weights({best.weight: best.value})) - f1([story], SHY)
    )
