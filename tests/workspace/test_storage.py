import contextlib
import json
import random

import pytest

import corewalk
from corewalk import CorewalkError
from corewalk.workspace import Workspace
from corewalk.workspace.experiments import start_evaluation
from corewalk.workspace.storage import open_workspace, workspace_text
from tests.support import CASES, STORED, reference, sample


def busy_workspace():
    """Something of everything that a workspace file holds."""
    space = Workspace([sample("chain"), sample("pronoun-first"), reference("max-antecedent/ridge")])
    space.add_documents(corewalk.load(CASES / "mentions-from-a-spreadsheet.csv"))
    chain, first, ridge, _ = space.documents
    space.pin(first, 1)
    space.train([chain, first], graph="full", max_steps=6).wait()
    space.train([ridge], model="max-antecedent", optimizer="region-maxima", restarts=2, l2=0.1).wait()
    start_evaluation(space, [chain, first], {"max_steps": 4}, folds=2, singletons=True, jobs=1).wait()
    space.use_model("run 2")
    space.add_model("mine", corewalk.load_model("basic").with_weights(nested=1))
    space.use_model("run 1")
    space.remove_documents(["chain"])
    space.select("pronoun-first", 3)
    space.set_weights({"stop": 0.1})
    space.set_decoder("best-link")
    space.view["explore.picture"] = "Q"
    return space


@pytest.fixture(scope="module")
def saved():
    space = busy_workspace()
    return space, workspace_text(space)


def opened(text):
    space = Workspace([])
    open_workspace(space, text, "saved.json")
    return space


def test_a_workspace_opens_whole(saved):
    space, text = saved
    again = opened(text)
    assert json.loads(workspace_text(again)) == json.loads(text)
    assert again.resolution().to_json(True) == space.resolution().to_json(True)
    assert (again.documents, again.mention, again.view) == (space.documents, 3, space.view)
    for name, run in space.runs.items():
        assert again.runs[name].fit.to_json() == run.fit.to_json()
        assert again.runs[name].fit.documents == run.fit.documents
    assert (again.runs["run 1"].fit.root_shares(1, 5) == space.runs["run 1"].fit.root_shares(1, 5)).all()


def test_a_file_of_version_1_opens_whole():
    text = (STORED / "workspace-1.json").read_text("utf-8")
    space = opened(text)
    assert json.loads(workspace_text(space)) == json.loads(text)
    assert (space.document.name, space.model.stop, list(space.runs)) == (
        "pronoun-first",
        0.1,
        ["run 1", "run 2"],
    )


def test_opening_loses_nothing_that_was_there(saved):
    space = Workspace()
    before, run = space.state, space.train([space.document], max_steps=2)
    run.wait()
    open_workspace(space, saved[1], "saved.json")
    assert space.runs["earlier run 1"] is run
    space.undo()
    assert space.state is before


def test_a_cut_off_or_newer_file_changes_nothing(saved):
    space = Workspace()
    for text, message in [
        (saved[1][:-500], "line 1"),
        (saved[1].replace('"version":1', '"version":9', 1), "version 9"),
        ("[]", "not a corewalk workspace"),
    ]:
        with pytest.raises(CorewalkError, match=rf"saved\.json: .*{message}"):
            open_workspace(space, text, "saved.json")
    assert space.undo_action is None


def places(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(inner, dict | list):
            yield from places(inner)


def test_any_damage_is_refused_or_harmless(saved):
    rng, refused = random.Random(0), 0
    for _ in range(200):
        data = json.loads(saved[1])
        holder, key = rng.choice(list(places(data)))
        holder[key] = rng.choice([None, -1, 10**30, 0.5, "x", [], {}, [[]], True])
        try:
            space = opened(json.dumps(data))
        except CorewalkError:
            refused += 1
            continue
        assert workspace_text(space)
        assert all(run.fit.trace_csv() for run in space.runs.values())
        with contextlib.suppress(CorewalkError):
            assert len(space.resolution().roots) == len(space.document.mentions)
    assert 100 < refused < 200
