import pytest

import corewalk
from corewalk.app.controllers.data import DataPage, LoadFiles, OpenWorkspace
from corewalk.app.controllers.debug.page import DebugPage
from corewalk.app.controllers.debug.state import RESPONSE, OpenCard
from corewalk.core import limits
from corewalk.debugging.comparison import persists
from corewalk.debugging.learned_roots import count_roots
from tests.app.controllers.support import (
    act,
    add,
    choose,
    explore,
    model_of,
    move,
    set_graph,
    train,
    use_model,
)
from tests.app.streamlit.support import press, upload, words
from tests.debugging.problems import random_problem

SECTIONS = ["Errors", "Near misses", "Calibration", "Learned roots", "Compare"]
VIEWS = ["Walks", "Leaks", "Ends", "Edges", "Weights", "Mend"]


def show(app, tab, **choices):
    choose(tab.page(DebugPage), **choices)
    assert not app.run().exception
    assert not app.error
    return words(app)


def save_and_open(tab):
    act(tab.page(DataPage), OpenWorkspace("saved", tab.page(DataPage).workspace_file()))


def test_it_opens_on_the_costliest_error_and_shows_a_filter_that_is_on(tab, open_page):
    report = corewalk.errors(tab.workspace.documents, model_of(tab))
    app, costliest = open_page("debug"), report.errors[0]
    assert (tab.document, tab.mention) == (costliest.document, costliest.link[0])
    app.pills(key="debug.kinds").set_value(["split"]).run()
    assert f"{len(report.select(kinds=['split']))} of {len(report.errors)} errors" in words(app)
    assert f" of {len(report.errors)} errors" not in words(press(app, "Only split ✕"))


def test_scores_that_come_from_another_model_than_the_one_on_show_say_so(tab, open_page):
    assert "use this model" not in words(open_page("debug"))
    act(tab.page(DataPage), LoadFiles([("own.txt", b"Ada left. She ran.")]))
    assert "which use this model: basic." in words(open_page("debug"))
    assert tab.document.name == "own"


def test_a_mention_picked_on_another_page_stays_selected(tab, open_page):
    tab.select("news", 5)
    assert "The root of #5" in words(open_page("debug"))


@pytest.mark.parametrize(
    "variant", ["full graph", "max-antecedent", "pair features", "no gold", "one mention"]
)
def test_every_view_of_every_kind_of_model_and_document(tab, open_page, variant):
    workspace = tab.workspace
    workspace.remove_documents([document for document in workspace.documents if document.name != "news"])
    if variant == "full graph":
        set_graph(tab, "full")
    elif variant == "max-antecedent":
        use_model(tab, "basic, max-antecedent")
    elif variant == "pair features":
        add(tab, random_problem(0)[0])
    elif variant == "no gold":
        workspace.replace_document(tab.document, tab.document.without_labels(), "unlabelling")
    else:
        workspace.remove_documents(workspace.documents)
        add(tab, *corewalk.loads("[Ada]1 left."))
    app = open_page("debug")
    tab.select(tab.document.name, len(tab.document.mentions) - 1)
    for view in VIEWS:
        assert f"The root of #{tab.mention}" in show(app, tab, view=view)
    for section in SECTIONS[1:]:
        show(app, tab, section=section)


def test_a_fix_is_previewed_applied_kept_in_the_history_and_taken_back(tab, open_page):
    app, before = open_page("debug"), model_of(tab)
    show(app, tab, view="Mend", target="One mention")
    wanted = app.selectbox(key="debug.wanted").value
    assert explore(tab).snapshot().roots[tab.mention] != wanted
    promised = words(press(app, "Find a fix"))
    assert model_of(tab) is before

    press(app, "Apply")
    assert explore(tab).snapshot().roots[tab.mention] == wanted
    scores = [100 * corewalk.errors(tab.workspace.documents, m).conll_f1 for m in (before, model_of(tab))]
    assert "Held out: F1 {:.2f} → {:.2f}".format(*scores) in promised
    assert "That is its root now" in words(app)

    press(app, "Undo")
    assert (model_of(tab).weights, tab.edited.fixes) == (before.weights, ())
    press(app, "Redo")
    save_and_open(tab)
    press(app.run(), "Take back")
    assert (model_of(tab).weights, tab.edited.fixes) == (before.weights, ())


def test_a_later_root_is_refused_with_the_reason(tab, open_page):
    tab.select("bush", 1)
    told = show(open_page("debug"), tab, view="Mend", wanted=("bush", 1, 2))
    assert "No fix can exist: mention 2 comes after mention 1" in told


def test_a_pin_trains_again_in_the_way_that_was_picked_and_is_listed_and_freed(tab, open_page):
    choose(tab.page(DebugPage), section="Learned roots")
    app = press(open_page("debug"), "Train now")
    tab.workspace.state.runs["run 1"].wait()
    assert "−∞" in show(app, tab, cluster=("pronoun-first", 0), pin=1)
    press(app, "Pin, and train on the full graph")
    (run := tab.workspace.state.runs["run 2"]).wait()
    assert "pinned on **#1" in show(app, tab)
    assert run.result.model.graph == "full"
    assert "pronoun-first: #1 “Nora Finch”" in words(app)
    press(app, "Free")
    assert tab.workspace.state.pins == {}


def test_the_summary_of_learned_roots_sets_the_graphs_side_by_side(tab, open_page):
    train(tab, documents="all", max_steps=5)
    app = open_page("debug")
    assert "run 1: backward" in show(app, tab, section="Learned roots").replace("\\", "")
    press(app, "Train on names-first")
    (run := tab.workspace.state.runs["run 2"]).wait()
    counts, shown = count_roots(run.result), show(app, tab).replace("\\", "")
    assert "run 1: backward" in shown
    assert f"run 2: names-first (shown) | {counts.clusters} | {counts.first_mentions} |" in shown
    assert [each.label for each in app.button if each.label.startswith("Train on")] == ["Train on full"]


def test_a_collapse_is_shown_with_its_cause(tab, open_page):
    train(tab, documents="all", one_stage=True)
    assert "stopping at once" in show(open_page("debug"), tab, section="Learned roots")


def test_a_response_file_gets_errors_and_scores_and_is_saved(tab, open_page):
    key, page = tab.workspace.state.find("news"), choose(tab.page(DebugPage), section="Compare")
    response = corewalk.Document.from_tokens(
        key.sentences, clusters=[[*key.mentions[2:], (2, 9)]], name="out"
    )
    app = upload(open_page("debug"), ("out.jsonl", corewalk.dump(response).encode()))
    assert f"{100 * corewalk.score(key, response)['conll_f1']:.2f}" in words(app)

    save_and_open(tab)
    errors = page.survey(RESPONSE).report.errors
    assert {error.kind for error in errors} == {"merged", "missing", "spurious"}
    for kind in ("merged", "missing", "spurious"):
        error = next(error for error in errors if error.kind == kind)
        act(page, OpenCard([key.name, error.link[0], kind, error.mentions[0]]))
        assert f"**{kind}," in show(app, tab, section="Errors", system=RESPONSE)
    assert "**spurious," in show(app, tab, section="Compare", compared="Errors new")


def test_two_models_are_compared(tab, open_page):
    move(tab, stop=9)
    app, score = open_page("debug"), corewalk.errors(tab.workspace.documents, model_of(tab)).conll_f1
    assert f"{100 * score:.2f}" in show(app, tab, section="Compare")
    for view in ("Roots changed", "Errors mended", "Errors new"):
        assert "**Second**: the model in use" in show(app, tab, compared=view)


def test_a_document_that_cannot_be_resolved_is_left_out_by_name(tab, open_page, monkeypatch):
    monkeypatch.setattr(limits, "DENSE_MENTIONS", len(tab.workspace.state.find("news").mentions) - 1)
    set_graph(tab, "full")
    assert "Left out: 1 document. news" in words(open_page("debug"))


@pytest.mark.parametrize("junk", ["x", [["x"], {}, []], ["news", 4, 999, 999], ["news", 4, 999], 7])
def test_nonsense_in_a_saved_workspace_is_ignored(tab, open_page, junk):
    keys = ["opened", "edges", "wanted", "system", "kinds", "first", "confidence_at_most", "effects"]
    tab.restore({"debug": dict.fromkeys(keys, junk), "selection": {"document": "news", "mention": 4}})
    app = open_page("debug")
    for view in ("Edges", "Mend"):
        assert "The root of #4" in show(app, tab, view=view)


def test_the_preview_of_a_whole_error_leads_with_that_error_and_applying_it_mends_it(tab, open_page):
    error = corewalk.errors(tab.workspace.documents, model_of(tab)).errors[0]
    app = open_page("debug")
    assert "The aim is to root" in show(app, tab, view="Mend")
    assert "**It mends this error" in words(press(app, "Find a fix"))
    press(app, "Apply")
    assert not persists(error, model_of(tab).resolve(error.document).roots)


def test_an_error_that_no_weights_mend_is_corrected_and_the_model_can_learn(tab, open_page):
    story = add(tab, *corewalk.loads("[Ada]1 left. [Quill]1 came back."))
    set_graph(tab, "names-first")
    app = open_page("debug")
    assert "No change of weights can mend this error" in show(app, tab, view="Mend")
    press(app, "Correct it instead")
    assert explore(tab).snapshot().roots == [0, 0]
    assert "without your 1 correction" in words(app)

    press(app, "Learn from my corrections")
    tab.workspace.state.runs["run 1"].wait()
    show(app, tab)
    tab.page(DebugPage).trials["learned"][1].wait()
    told = show(app, tab)
    assert (tab.document, tab.edited.name) == (story, "run 1")
    assert "**0 of 1 corrected mention**" in told
    assert "no weights can link “Quill”" in told
