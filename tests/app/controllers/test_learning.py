"""Learning from corrections, mending an error, and replaying a run, as the pages do them."""

import json

import pytest

import corewalk
from corewalk.app.controllers import learning, regions
from corewalk.app.controllers.corrections import Correct
from corewalk.app.controllers.data import DataPage, OpenWorkspace
from corewalk.app.controllers.debug.page import DebugPage
from corewalk.app.controllers.events import LearnFromCorrections, Undo
from corewalk.app.controllers.train.page import TrainPage
from corewalk.app.controllers.train.state import Replay
from corewalk.models import corrections
from tests.app.controllers.support import act, add, choose, explore, model_of, move, new_tab, set_graph, train

TALE = "[Ada] met [Eve]. [She] waved. [Ann] met [Sue]. [She] smiled."
LABELLED = ["[Ada]1 met [Eve]2. [She]1 waved to [her]2.", "[Bo]1 lost [his]1 [hat]2, and [he]1 missed [it]2."]


def labelled():
    return [corewalk.loads(text, name=f"own {place}")[0] for place, text in enumerate(LABELLED)]


@pytest.fixture
def corrected(tab):
    tale = add(tab, *corewalk.loads(TALE, format="brackets"))
    act(explore(tab), Correct(tale, corrections.link(model_of(tab).resolve(tale), 2, 1)))
    return tab


def learn(tab):
    act(explore(tab), LearnFromCorrections(tab.document))
    for run in tab.workspace.state.runs.values():
        run.wait()
    tab.workspace.take_learned()


def test_learning_reports_what_moved_and_is_undone_without_losing_the_correction(corrected):
    tab, before = corrected, model_of(corrected)
    add(tab, *labelled())
    page = explore(tab, "text")
    learn(tab)
    (job := learning.learned(page, learning.lesson_in_use(page), tab.document)).wait()
    moved = {name for name, value in model_of(tab).weights.items() if value != before.weights[name]}
    assert moved >= {change.name for change in job.result.weights} != set()
    assert job.result.held_out.documents == 2
    assert job.result.held_out.after == pytest.approx(corewalk.errors(labelled(), model_of(tab)).conll_f1)

    act(page, Undo())
    assert model_of(tab).weights == before.weights
    assert learning.lesson_in_use(page) is None
    assert len(tab.workspace.state.corrections["text"]) == 1


def test_weights_that_were_moved_while_it_learned_are_not_overwritten(corrected):
    workspace = corrected.workspace
    workspace.learn(corrected.document).wait()
    workspace.apply("a move", workspace.state.using(corrected.edited.moved({"stop": 3}, corrected.document)))
    assert "You changed the model meanwhile" in workspace.take_learned()[0]
    assert model_of(corrected).stop == 3


def test_what_was_learned_is_saved_and_opens_whole(corrected):
    learn(corrected)
    text, again = corrected.page(DataPage).workspace_file(), new_tab([])
    act(again.page(DataPage), OpenWorkspace("saved", text))
    first, second = (learning.lesson_in_use(explore(tab)) for tab in (corrected, again))
    assert second.options.start_from.weights == first.options.start_from.weights
    assert json.dumps(second.to_json()) == json.dumps(first.to_json())


def test_the_samples_are_no_evidence_beside_a_persons_corpus(tab):
    add(tab, *labelled())
    assert [each.document.name for each in tab.page(DebugPage).survey().report.findings] == ["own 0", "own 1"]


def test_a_run_is_compared_with_the_shipped_model_on_the_documents_that_it_left_out(tab):
    add(tab, *labelled())
    explore(tab, "own 0")
    (job := tab.page(TrainPage).standing_of(train(tab)[1])).wait()
    assert job.result.change.documents == 1


def test_start_from_takes_the_weights_as_they_were_moved(tab):
    move(tab, nested=2.5)
    _, fit = train(tab, start_from=tab.edited.name, max_steps=1)
    assert fit.trace[0].weights[fit.names.index("nested")] == 2.5


def test_train_replays_a_step_of_lbfgs_with_boundary(tab):
    _, fit = train(tab, model="max-antecedent")
    page = choose(tab.page(TrainPage), step=2)
    act(page, Replay(fit))
    (run := page.data().runs.shown).wait()
    assert run.result.options.optimizer == "boundary"
    assert run.result.trace[0].objective == pytest.approx(fit.trace[2].objective)


def test_regions_climbs_on_a_corpus_replays_a_step_and_goes_back(tab):
    add(tab, *labelled())
    page = choose(tab.page(regions.RegionsPage), document=regions.CORPUS)
    whole = choose(page, step=2).data().fit
    act(page, regions.Replay(whole))
    stretch = page.data().fit
    assert (len(stretch.documents), stretch.options.optimizer) == (2, "boundary")
    assert stretch.trace[0].objective == pytest.approx(whole.trace[2].objective)
    act(page, regions.Replay(None))
    assert (page.state.step, page.data().fit.objective) == (2, whole.objective)


def test_explore_names_the_cluster_and_the_cause_of_a_log_reward_of_minus_infinity(tab):
    add(tab, *corewalk.loads("[Ada]1 left. [Quill]1 came back."))
    set_graph(tab, "names-first")
    told = explore(tab).snapshot().why_no_reward()
    assert "the cluster “Ada”" in told
    assert "compatible" in told
