import json
from dataclasses import replace

import pytest

import corewalk
from corewalk.core import limits
from corewalk.core.exceptions import CorewalkError
from corewalk.ui.pages.debug.desk import PREDICTIONS, RESPONSE, Desk
from corewalk.workspace.storage import open_workspace, workspace_text
from tests.debugging.problems import random_problem

SECTIONS = ["Errors", "Near misses", "Calibration", "Learned roots", "Compare"]
VIEWS = ["Walks", "Leaks", "Ends", "Edges", "Weights", "Mend"]


def words(app):
    kinds = (app.markdown, app.caption, app.info, app.warning, app.success, app.error)
    return " ".join(each.value for kind in kinds for each in kind).replace("\\", "")


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception
    assert not app.error


def show(app, workspace, **choices):
    workspace.view.update({f"debug.{key}": value for key, value in choices.items()})
    assert not app.run().exception
    assert not app.error
    return words(app)


def test_it_opens_on_the_costliest_error_and_filters_the_list(workspace, open_page):
    report = corewalk.errors(workspace.documents, workspace.model)
    app, costliest = open_page("debug"), report.errors[0]
    assert (workspace.document, workspace.mention) == (costliest.document, costliest.link[0])
    assert f"{len(report.errors)} errors" in words(app)
    app.pills(key="debug.kinds").set_value(["split"]).run()
    assert f"{len(report.select(kinds=['split']))} errors" in words(app)


def test_a_mention_picked_on_another_page_stays_selected(workspace, open_page):
    workspace.select("news", 5)
    assert "The root of #5" in words(open_page("debug"))


@pytest.mark.parametrize(
    "variant", ["full graph", "max-antecedent", "pair features", "no gold", "one mention"]
)
def test_every_view_of_every_kind_of_model_and_document(workspace, open_page, variant):
    workspace.remove_documents([document.name for document in workspace.documents if document.name != "news"])
    if variant == "full graph":
        workspace.set_graph("full")
    elif variant == "max-antecedent":
        workspace.use_model("basic, max-antecedent")
    elif variant == "pair features":
        workspace.add_documents([random_problem(0)[0]])
    elif variant == "no gold":
        workspace.replace_document(workspace.document.without_labels(), "unlabelling")
    else:
        workspace.remove_documents(["news"])
        workspace.add_documents(corewalk.loads("[Ada]1 left."))
    app = open_page("debug")
    workspace.select(mention=len(workspace.document.mentions) - 1)
    for view in VIEWS:
        assert f"The root of #{workspace.mention}" in show(app, workspace, view=view)
    for section in SECTIONS[1:]:
        show(app, workspace, section=section)


def test_a_fix_is_previewed_applied_kept_in_the_history_and_taken_back(workspace, open_page):
    app, before = open_page("debug"), workspace.model
    show(app, workspace, view="Mend")
    wanted = app.selectbox(key="debug.wanted").value
    assert workspace.resolution().roots[workspace.mention] != wanted
    press(app, "Find a fix")
    promised = words(app)
    assert workspace.model is before

    press(app, "Apply")
    assert workspace.resolution().roots[workspace.mention] == wanted
    scores = [100 * corewalk.errors(workspace.documents, m).conll_f1 for m in (before, workspace.model)]
    assert "CoNLL F1 {:.2f} → {:.2f}".format(*scores) in promised
    assert "That is its root now" in words(app)

    press(app, "Undo")
    assert (workspace.model.weights, workspace.state.fixes) == (before.weights, ())
    press(app, "Redo")
    open_workspace(workspace, workspace_text(workspace), "saved")
    press(app.run(), "Take back")
    assert (workspace.model.weights, workspace.state.fixes) == (before.weights, ())


def test_a_fix_for_weights_that_have_since_moved_is_refused(workspace):
    desk = Desk(workspace)
    why = desk.explanation(workspace.find("chain"), 2)
    wish = desk.wish(why, why.runner_up)
    workspace.set_weights({"stop": 0})
    with pytest.raises(CorewalkError, match="find it again"):
        desk.apply(wish, wish.fix)


def test_a_later_root_is_refused_with_the_reason(workspace, open_page):
    workspace.select("bush", 1)
    workspace.view |= {"debug.view": "Mend", "debug.wish": ["bush", 1, 2]}
    assert "No fix can exist: mention 2 comes after mention 1" in words(open_page("debug"))


def test_a_pin_trains_again_in_the_way_that_was_picked(workspace, open_page):
    workspace.view["debug.section"] = "Learned roots"
    app = open_page("debug")
    press(app, "Train now")
    workspace.runs["run 1"].wait()
    place = [document.name for document in workspace.documents].index("pronoun-first")
    members = max(workspace.documents[place].gold_groups, key=len)
    assert "−∞" in show(app, workspace, cluster=[place, members[0]], pin=members[1])
    press(app, "Pin, and train on the full graph")
    workspace.runs["run 2"].wait()
    assert f"pinned on **#{members[1]}" in show(app, workspace)
    assert workspace.runs["run 2"].fit.model.graph == "full"
    assert workspace.state.pins == {"pronoun-first": (members[1],)}


def test_a_collapse_is_shown_with_its_cause(workspace, open_page):
    workspace.train(workspace.documents, one_stage=True).wait()
    workspace.view["debug.section"] = "Learned roots"
    assert "stopping at once" in open_page("debug").warning[0].value


def test_a_response_file_gets_errors_and_scores_and_is_saved(workspace, open_page):
    key = workspace.find("news")
    response = corewalk.Document.from_tokens(
        key.sentences, clusters=[[*key.mentions[2:], (2, 9)]], name="out"
    )
    workspace.view["debug.section"] = "Compare"
    app = open_page("debug")
    app.file_uploader(key="debug.upload").set_value(
        ("out.jsonl", corewalk.dump(response).encode(), "text/plain")
    )
    assert f"{100 * corewalk.score(key, response)['conll_f1']:.2f}" in show(app, workspace)

    open_workspace(workspace, workspace_text(workspace), "saved")
    errors = Desk(workspace).survey(RESPONSE).report.errors
    assert {error.kind for error in errors} == {"merged", "missing", "spurious"}
    for kind in ("merged", "missing", "spurious"):
        error = next(error for error in errors if error.kind == kind)
        Desk(workspace).open([key.name, error.link[0], kind, error.mentions[0]])
        assert f"**{kind}," in show(app, workspace, section="Errors", system=RESPONSE)
    assert "**spurious," in show(app, workspace, section="Compare", compared="Errors new")


def test_a_bad_response_is_refused_and_a_documents_own_predictions_are_one(workspace):
    desk, key = Desk(workspace), workspace.find("bush")
    for content in (b"#begin document (a)\na 0 0 b (1\n#end document", b"[Nobody]1 here."):
        with pytest.raises(CorewalkError, match=r"out\.txt"):
            desk.load_response("out.txt", content)
    assert desk.responses() == []
    workspace.replace_document(replace(key, predicted_labels=key.labels), "predicting")
    assert desk.responses() == [PREDICTIONS]
    assert desk.survey(PREDICTIONS).report.conll_f1 == 1


def test_two_models_are_compared(workspace, open_page):
    workspace.set_weights({"stop": 9})
    workspace.view["debug.section"] = "Compare"
    app = open_page("debug")
    assert f"{100 * corewalk.errors(workspace.documents, workspace.model).conll_f1:.2f}" in words(app)
    for view in ("Roots changed", "Errors mended", "Errors new"):
        assert "**Second**: the model in use" in show(app, workspace, compared=view)


def test_a_document_that_cannot_be_resolved_is_left_out_by_name(workspace, open_page, monkeypatch):
    monkeypatch.setattr(limits, "DENSE_MENTIONS", len(workspace.find("news").mentions) - 1)
    workspace.set_graph("full")
    assert "Left out: 1 document. news" in words(open_page("debug"))


def test_findings_are_kept_for_a_few_models_only(workspace):
    desk, first = Desk(workspace), Desk(workspace).survey()
    workspace.set_weights({"stop": 0})
    assert desk.survey() is not first
    workspace.undo()
    assert desk.survey() is first
    for stop in range(6):
        workspace.set_weights({"stop": stop})
        desk.survey()
    workspace.reset_weights()
    assert desk.survey().report.findings[0] is not first.report.findings[0]


@pytest.mark.parametrize("junk", ["x", [["x"], {}, []], {"clusters": {"bush": [[[0, -1]]]}}])
def test_nonsense_in_a_saved_workspace_is_ignored(workspace, open_page, junk):
    keys = ["opened", "edges", "wish", "response", "system", "kinds", "First", "confidence at most"]
    workspace.view |= {f"debug.{key}": json.loads(json.dumps(junk)) for key in keys}
    workspace.apply(
        "opening", replace(workspace.state, fixes=({"wish": junk, "before": junk, "after": junk},))
    )
    workspace.select("news", 4)
    app = open_page("debug")
    for view in ("Edges", "Mend"):
        assert "The root of #4" in show(app, workspace, view=view)


def test_an_empty_workspace_says_what_to_do(workspace, open_page):
    workspace.remove_documents([document.name for document in workspace.documents])
    assert "No document is loaded" in words(open_page("debug"))
