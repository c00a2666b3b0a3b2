import json
import sys
from dataclasses import replace
from types import ModuleType

import joblib
import numpy as np
import pytest

import corewalk
from corewalk import evaluation, metrics
from corewalk.core.exceptions import CorewalkError, CorewalkWarning
from corewalk.core.progress import StoppedError
from corewalk.evaluation import Evaluation, assign_folds, compare, evaluate
from tests.support import DATA, LITBANK, SAMPLES, needs_corpora

QUICK = {"roots": "first", "max_steps": 15}


@pytest.fixture(scope="module")
def documents():
    return corewalk.load(SAMPLES)[:6]


@pytest.fixture(scope="module")
def run(documents):
    return evaluate(documents, folds=3, **QUICK)


@pytest.mark.parametrize(("decode", "singletons"), [("roots", True), ("best-link", False)])
def test_the_pooled_score_is_that_of_training_and_resolving_each_fold(documents, decode, singletons):
    resolutions = []
    for fold in range(2):
        model = corewalk.train(documents[1 - fold :: 2], **QUICK).model
        resolutions += [model.resolve(document, decode) for document in documents[fold::2]]
    expected = corewalk.score(documents, resolutions, singletons=singletons)
    found = evaluate(documents, folds=2, decode=decode, singletons=singletons, **QUICK).to_json()
    assert set(found) == {*expected, "interval", "folds", "baselines"}
    for name in expected:
        assert found[name] == pytest.approx(expected[name])


def test_the_interval_is_that_of_scoring_resampled_documents(run):
    counts = np.concatenate([fold.counts for fold in run.folds])
    draws = np.random.default_rng(5).integers(len(counts), size=(4000, len(counts)))
    expected = np.percentile(metrics.conll_f1(counts[draws].sum(axis=1)), [2.5, 97.5])
    assert run.interval == pytest.approx(expected, abs=0.02)
    assert run.interval[0] < run.conll_f1 < run.interval[1]


def test_a_comparison_is_paired(documents, run):
    assert compare(run, run) == evaluation.Comparison(0, (0, 0))
    assert not compare(run, run).significant
    with pytest.warns(CorewalkWarning, match="fold .: training collapsed"):
        untrained = evaluate(documents[::-1], folds=2, start={"stop": 50}, max_steps=0)
    assert untrained.conll_f1 == pytest.approx(untrained.baselines["singletons"]["conll_f1"])
    gain = compare(untrained, run)
    assert gain.difference == pytest.approx(run.conll_f1 - untrained.conll_f1)
    assert 0 < gain.interval[0] < gain.difference < gain.interval[1]
    assert gain.significant


def test_unlike_runs_are_not_compared(run):
    with pytest.raises(CorewalkError, match="different documents"):
        compare(run, replace(run, folds=run.folds[1:]))
    with pytest.raises(CorewalkError, match="singletons"):
        compare(run, replace(run, singletons=False))


def test_a_stored_evaluation_comes_back_and_a_damaged_one_is_refused(run):
    stored = json.loads(json.dumps(run.stored(), allow_nan=False))
    assert Evaluation.restore(stored).to_json() == run.to_json()
    stored["folds"][0]["counts"].pop()
    for damaged in (stored, {}, None, stored | {"folds": []}):
        with pytest.raises(CorewalkError, match="damaged"):
            Evaluation.restore(damaged)


def stopping_when(condition):
    def listener(fraction):
        if condition(fraction):
            raise StoppedError

    return listener


def test_progress_stops_the_work_and_keeps_the_finished_folds(documents, run):
    partial = evaluate(documents, folds=3, progress=stopping_when(lambda done: done == 1 / 3), **QUICK)
    assert partial.stopped
    assert partial.to_json()["folds"] == run.to_json()["folds"][:1]
    calls = iter(range(100))
    with pytest.raises(CorewalkError, match="stopped"):
        evaluate(documents, folds=3, progress=stopping_when(lambda _: next(calls) == 3), **QUICK)


def test_a_listeners_return_value_is_ignored_and_its_own_exception_is_passed_on(documents):
    heard = []
    assert not evaluate(documents, folds=3, progress=lambda done: heard.append(done) or True, **QUICK).stopped
    assert list(dict.fromkeys(heard)) == [0, 1 / 3, 2 / 3, 1]
    with pytest.raises(ZeroDivisionError):
        evaluate(documents, folds=3, progress=lambda done: 1 / done, **QUICK)


def test_processes_give_the_same_result(documents, run):
    assert evaluate(documents, folds=3, jobs=2, **QUICK).stored() == run.stored()


@pytest.mark.slow
def test_folds_and_restarts_on_a_dask_cluster_give_the_same_results(documents, run, monkeypatch):
    distributed = pytest.importorskip("distributed")
    # AppTest leaves its script as __main__, which every new worker process would run.
    monkeypatch.setitem(sys.modules, "__main__", ModuleType("__main__"))
    trainings = [{"restarts": 3, **QUICK}, {"restarts": 3, "model": "max-antecedent", "max_steps": 15}]
    expected = [corewalk.train(documents, **options).to_json() for options in trainings]
    local = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False},
    }
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):

        def tasks_run():
            return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

        assert evaluate(documents, folds=3, jobs=-1, **QUICK).stored() == run.stored()
        for options, alone in zip(trainings, expected, strict=True):
            before = tasks_run()
            assert corewalk.train(documents, jobs=-1, **options).to_json() == alone
            assert tasks_run() > before > 0


def test_copies_of_a_text_share_a_fold_or_are_warned_of(documents):
    copies = [documents[0], replace(documents[0], name="copy"), *documents[1:3]]
    assert assign_folds(copies, 2) == {"0": [0, 1, 3], "1": [2]}
    apart = {document.name: place % 2 for place, document in enumerate(copies)}
    with pytest.warns(CorewalkWarning) as caught:
        evaluate(copies, folds=apart, **QUICK)
    assert any("copy was also trained on" in str(warning.message) for warning in caught)


@pytest.mark.parametrize("gap", ["\t", ",", "  "])
def test_a_file_of_folds(documents, tmp_path, gap):
    rows = [
        ("document", "fold"),
        ("not loaded", "7"),
        *zip([d.name for d in documents], ["10", "2"] * 3, strict=True),
    ]
    (tmp_path / "folds").write_text("".join(f"{name}{gap}{fold}\n\n" for name, fold in rows))
    assert list(assign_folds(documents, tmp_path / "folds").items()) == [("2", [1, 3, 5]), ("10", [0, 2, 4])]


@pytest.mark.parametrize(
    ("text", "cause"), [("a\t1\nb\n", "line 2"), ("a\t1\na\t2\n", "two folds"), ("a\t1\n", "no fold for")]
)
def test_a_bad_file_of_folds_is_refused(documents, tmp_path, text, cause):
    (tmp_path / "folds.tsv").write_text(text)
    with pytest.raises(CorewalkError, match=f"folds.tsv: .*{cause}"):
        evaluate(documents, folds=tmp_path / "folds.tsv")


@pytest.mark.parametrize(
    "options",
    [{"folds": 1}, {"folds": "7"}, {"folds": 2.5}, {"jobs": 0}, {"decode": "x"}, {"pins": {"x": [0]}}],
)
def test_bad_options_are_refused(documents, options):
    with pytest.raises(CorewalkError, match=next(iter(options))):
        evaluate(documents, **options)


def test_documents_without_gold_are_left_out_and_pins_follow_their_documents(documents, run):
    unlabelled = replace(documents[0].without_labels(), name="bare")
    with pytest.warns(CorewalkWarning, match="bare: left out"):
        found = evaluate([unlabelled, *documents], folds=3, pins={documents[0].name: [0]}, **QUICK)
    assert [fold.documents for fold in found.folds] == [fold.documents for fold in run.folds]
    with pytest.raises(CorewalkError, match="no gold labels"):
        evaluate([unlabelled])


@needs_corpora
def test_the_baselines_and_folds_of_litbank():
    documents = corewalk.load(LITBANK)
    assert [len(fold) for fold in assign_folds(documents, DATA / "litbank" / "folds.tsv").values()] == [
        10
    ] * 8
    for name, published in (("singletons", 0.2594), ("same_text", 0.6701)):
        counts = sum(metrics.count_groups(each, evaluation.BASELINES[name](each)) for each in documents)
        assert metrics.conll_f1(counts) == pytest.approx(published, abs=5e-5)
