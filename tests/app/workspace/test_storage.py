import json
import random

import pytest

import corewalk
from corewalk import CorewalkError
from corewalk.app.controllers.data import DataPage, RemoveDocuments
from corewalk.app.controllers.debug.page import DebugPage
from corewalk.app.controllers.explore import SetDecoder
from corewalk.app.controllers.learn.exercise import read_exercise
from corewalk.app.controllers.learn.form import ExerciseForm
from corewalk.app.controllers.learn.page import LearnPage
from corewalk.app.controllers.regions import RegionsPage
from corewalk.app.controllers.train.page import TrainPage
from corewalk.app.controllers.train.state import Evaluate
from corewalk.app.workspace import EditedModel, Workspace
from corewalk.app.workspace.storage import open_workspace
from corewalk.models.correction_files import parse_corrections
from tests.app.controllers.support import act, choose, explore, model_of, move, new_tab, pin, train, use_model
from tests.support import CASES, STORED, reference, sample


def busy_tab():
    """Something of everything that a workspace file holds."""
    table = corewalk.load(CASES / "mentions-from-a-spreadsheet.csv", encoding="cp1252")
    tab = new_tab([sample("chain"), sample("pronoun-first"), reference("max-antecedent/ridge"), *table])
    move(tab, nested=2)
    explore(tab, "pronoun-first")
    pin(tab, 1)
    train(tab, documents="pick", picked=["chain", "pronoun-first"], graph="full", max_steps=6)
    act(choose(tab.page(TrainPage), folds=2), Evaluate())
    for run in tab.workspace.state.evaluations.values():
        run.wait()
    explore(tab, "ridge")
    train(tab, use=True, model="max-antecedent", optimizer="region-maxima", restarts=2, l2=0.1)
    tab.use(EditedModel("mine", corewalk.load_model("basic").with_weights(nested=1), kept=True), "adding")
    use_model(tab, "run 1")
    act(tab.page(DataPage), RemoveDocuments([sample("chain")]))
    explore(tab, "pronoun-first", 3, picture="Q")
    move(tab, stop=0.1)
    act(explore(tab), SetDecoder("best-link"))
    return tab


def file_of(tab):
    return tab.page(DataPage).workspace_file().decode()


@pytest.fixture(scope="module")
def saved():
    tab = busy_tab()
    return tab, file_of(tab)


def opened(text, tab=None):
    tab = tab or new_tab([])
    tab.restore(open_workspace(tab.workspace, text, "saved.json"))
    return tab


def test_a_workspace_opens_whole(saved):
    tab, text = saved
    again = opened(text)
    assert json.loads(file_of(again)) == json.loads(text)
    shown, shown_again = (explore(each).data() for each in (tab, again))
    assert (shown.text, shown.plot, shown.scores) == (shown_again.text, shown_again.plot, shown_again.scores)
    fits = [{name: run.result for name, run in each.workspace.state.runs.items()} for each in (tab, again)]
    for name, fit in fits[0].items():
        assert (fits[1][name].to_json(), fits[1][name].documents) == (fit.to_json(), fit.documents)
    assert (fits[0]["run 1"].root_shares(1, 5) == fits[1]["run 1"].root_shares(1, 5)).all()
    use_model(again, "basic")
    assert model_of(again).weights["nested"] == 2


@pytest.mark.parametrize("version", [1, 2])
def test_a_file_of_each_version_opens_whole(version):
    text = (STORED / f"workspace-{version}.json").read_text("utf-8")
    tab, before = opened(text), json.loads(text)
    after, shown = json.loads(file_of(tab)), explore(tab).snapshot()
    for key in ("loaded", "decode", "pins", "documents"):
        assert after[key] == before[key]
    for name, run in before["runs"].items():
        assert after["runs"][name] == {"stopped": False, "centre": None} | run
    for name, evaluation in before["evaluations"].items():
        assert after["evaluations"][name]["folds"] == [{"seen": []} | fold for fold in evaluation["folds"]]
    assert (shown.document.name, shown.mention, shown.picture, shown.model.stop) == (
        "pronoun-first",
        3,
        "Q",
        0.1,
    )
    assert shown.root_shares == tuple(tab.workspace.state.runs["run 1"].result.root_shares("pronoun-first"))
    assert tab.page(TrainPage).data().runs.name == "run 2"
    use_model(tab, "mine")
    assert model_of(tab).weights["nested"] == 1
    assert train(tab, graph="full", model="walk")[0] == "run 3"


def test_every_pages_selections_in_version_1_are_carried_over():
    tab = opened((STORED / "workspace-1-pages.json").read_bytes())
    data, training, regions, debug, learn = map(
        tab.page, (DataPage, TrainPage, RegionsPage, DebugPage, LearnPage)
    )
    shown, setup, search = (
        explore(tab).snapshot(),
        training.data().setup,
        regions.settings().snapshot.search,
    )
    assert (shown.document.name, shown.mention, shown.picture, shown.gold) == ("chain", 2, "Roots", True)
    assert tab.state.selection.presenting
    assert (data.state.part, data.state.write_all, data.state.text) == ("Edit", "csv", "Ada left.")
    assert (setup.options.l2, setup.added, setup.documents) == (
        0.5,
        ("from_pronoun & nested",),
        [sample("bush")],
    )
    assert (search.options.max_steps, search.options.l2, search.options.start["nearness"]) == (8, 0.2, 3)
    assert (debug.state.first, debug.state.source_types, debug.state.confidence_at_most) == (
        "rich",
        ("pronoun",),
        0.5,
    )
    assert (debug.state.cluster, debug.state.edges, debug.state.wanted) == (
        ("chain", 1),
        ("chain", 2, 1, None),
        ("chain", 2, 2),
    )
    assert debug.survey(debug.responses()[0]).report.conll_f1 == 1
    ((fix, possible),) = debug.data().fixes
    assert possible
    assert tab.edited.without_fix(fix).changes == {}
    assert (learn.data().values["stop"], learn.progress(learn.screen()).guess) == (2.5, "One cluster")
    assert tab.page(ExerciseForm).data(shown, []).draft.question == "Who?"


def test_a_fix_of_version_1_taken_back_on_the_other_graph_leaves_no_weight_behind():
    data = json.loads((STORED / "workspace-1-pages.json").read_bytes())
    data["in_use"][0]["base"] = corewalk.load_model("basic", graph="full").to_json()
    edited = opened(json.dumps(data)).edited
    assert edited.without_fix(edited.fixes[0]).changes == {}


def test_a_fix_of_version_1_taken_back_restores_a_weight_that_a_slider_had_moved():
    data = json.loads((STORED / "workspace-1-pages.json").read_bytes())
    data["fixes"][0]["before"] = {"constant": 0.35}
    edited = opened(json.dumps(data)).edited
    assert edited.without_fix(edited.fixes[0]).changes == {"constant": 0.35}


@pytest.mark.parametrize("junk", ["x", [["x"], {}, []], {"clusters": {"bush": [[[0, -1]]]}}, -1, None])
def test_nonsense_among_the_selections_and_fixes_of_version_1_is_left_out(junk):
    data = json.loads((STORED / "workspace-1-pages.json").read_bytes())
    data |= {
        "view": dict.fromkeys([*data["view"], "debug.run"], junk),
        "fixes": [dict.fromkeys(data["fixes"][0], junk)],
    }
    tab = opened(json.dumps(data))
    assert (tab.document.name, tab.mention, tab.edited.fixes, tab.workspace.state.response) == (
        "bush",
        0,
        (),
        None,
    )
    assert tab.page(LearnPage).screen().key == "game.Walkers"


def test_opening_loses_nothing_that_was_there_and_opening_twice_adds_nothing(saved):
    tab = new_tab()
    _, fit = train(tab, max_steps=2)
    before = tab.workspace.state
    for _ in range(2):
        runs = opened(saved[1], tab).workspace.state.runs
        assert (list(runs), runs["earlier run 1"].result) == (["earlier run 1", "run 1", "run 2"], fit)
    tab.workspace.undo()
    tab.workspace.undo()
    assert tab.workspace.state is before


def test_a_cut_off_or_newer_file_changes_nothing(saved):
    space = Workspace()
    for text, message in [
        (saved[1][:-500], "line 1"),
        (saved[1].replace('"version":3', '"version":9', 1), "version 9"),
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


@pytest.mark.parametrize("version", [1, 2])
def test_any_damage_is_refused_or_harmless(version):
    rng, refused, text = random.Random(0), 0, (STORED / f"workspace-{version}.json").read_text("utf-8")
    for _ in range(200):
        data = json.loads(text)
        holder, key = rng.choice(list(places(data)))
        holder[key] = rng.choice([None, -1, 10**30, 0.5, "x", [], {}, [[]], True])
        try:
            tab = opened(json.dumps(data))
        except CorewalkError:
            refused += 1
            continue
        assert file_of(tab)
        assert all(run.result.trace_csv() for run in tab.workspace.state.runs.values())
        assert explore(tab).data().sliders
    assert 100 < refused < 200


def test_the_files_that_keep_what_was_asked_open_and_can_take_it_back():
    """Workspace 3, exercise 3 and corrections 2."""
    shown = explore(opened((STORED / "workspace-3.json").read_bytes())).snapshot()
    exercise = read_exercise((STORED / "exercise-3-explore.json").read_bytes(), "exercise.json")
    listed = parse_corrections((STORED / "corrections-2.json").read_bytes(), "c.json", [shown.document])
    assert shown.corrections == exercise.view.corrections == listed["story"][1]
    assert shown.resolution.groups == [[0, 1], [2], [3], [4, 5]]
    assert shown.resolution.without(shown.corrections[0]).groups == [[0], [1], [2], [3], [4, 5]]
