"""The Data page under AppTest, and what its controls do to the workspace."""

import json

import pytest

from corewalk.core.exceptions import CorewalkError
from corewalk.formats import loads
from corewalk.ui.pages.data import actions
from corewalk.views import editor, text
from corewalk.views.editor import documents_data, editor_data
from corewalk.workspace import Workspace
from corewalk.workspace.samples import samples
from corewalk.workspace.storage import workspace_text
from tests.support import CASES

STORY = "[Mr. Brown]1 met [Mrs. Green]2. [He]1 smiled at the boat."


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception


def upload(app, *files):
    app.file_uploader[0].set_value([(name, data, "text/plain") for name, data in files]).run()
    assert not app.exception


def shown(elements):
    return " ".join(element.value for element in elements).replace("\\", "").replace("\u2060", "")


def edit(space, action, **details):
    actions.hear_editor(space, {"action": action, "digest": space.document.digest, **details})


def test_one_bad_file_is_reported_and_the_others_load(workspace, open_page):
    app = open_page("data")
    upload(
        app, *((name, (CASES / name).read_bytes()) for name in ("never-closed.conll", "repeated-span.conll"))
    )
    assert "never-closed.conll: line 4" in shown(app.error)
    assert "Read 1 document as CoNLL-2012: 7 words, 3 mentions, 2 gold clusters" in shown(app.success)
    assert "marked twice" in shown(app.warning)
    assert "| 2 | She | 0 |" in shown(app.markdown)
    assert [document.name for document in workspace.documents] == [*samples(), "twice"]
    press(app, "Undo")
    assert (len(workspace.documents), shown(app.success)) == (len(samples()), "")


def test_pasted_text_gets_proposals_and_a_named_format_is_obeyed(workspace, open_page):
    workspace.view["data.way"] = "Paste"
    app = open_page("data")
    press(app, "Add the text")
    assert "empty" in shown(app.error)
    app.text_area[0].set_value("Ada sold [her] boat.")
    press(app, "Add the text")
    assert "proposed mentions" in shown(app.success)
    app.selectbox(key="data.format").set_value("brackets").run()
    press(app, "Add the text")
    assert (workspace.document.name, workspace.document.mention_texts) == ("pasted (2)", ("her",))


def test_an_empty_workspace_says_what_to_do_and_a_sample_comes_back(workspace, open_page):
    workspace.view["data.way"] = "Samples"
    app = open_page("data")
    press(app, "Remove all")
    assert "Nothing is loaded" in shown(app.info)
    press(app, "bush")
    assert [document.name for document in workspace.documents] == ["bush"]


@pytest.mark.parametrize(
    "content",
    [
        "[Ada]1",
        json.dumps({"tokens": ["Hello"], "mentions": []}),
        json.dumps({"tokens": [], "mentions": []}),
        json.dumps({"mentions": ["a", "b"], "pair_features": {"f": [[0, 0], [1, 0]]}}),
        "mention,gender\nAda,f\nshe,f",
    ],
    ids=["one mention", "no mentions", "no words", "pair features", "a table"],
)
def test_any_document_can_be_listed_and_edited(workspace, open_page, content):
    actions.load_files(workspace, [("odd", content)], None)
    app = open_page("data")
    press(app, "Edit it")
    assert (workspace.document.name, shown(app.error)) == ("odd", "")
    assert ("no mentions" in shown(app.info)) == (not workspace.document.mentions)


def test_each_edit_is_one_step_of_undo():
    space = Workspace(loads(STORY))
    history = [space.document]
    for action, details, selected in [
        ("add", {"span": [9, 10]}, 3),
        ("move", {"mention": 3, "beside": 1}, 3),
        ("word", {"token": 6, "text": "She"}, 2),
        ("remove", {"mention": 0}, 0),
    ]:
        edit(space, action, **details)
        assert space.mention == selected
        history.append(space.document)
    assert space.document.mention_texts == ("Mrs. Green", "She", "the boat")
    assert space.document.gold_groups == [[0, 2], [1]]
    for earlier in reversed(history[:-1]):
        edit(space, "undo")
        assert space.document == earlier


def test_a_changed_word_changes_a_root_and_the_predictions_become_gold():
    space = Workspace(loads(STORY))
    edit(space, "word", token=6, text="She")
    assert "Before: “He” → 0 “Mr. Brown”" in actions.last_change(space)
    assert "Now: “She” → 1 “Mrs. Green”" in actions.last_change(space)
    actions.accept_predictions(space)
    assert (space.document.gold_groups, actions.last_change(space)) == ([[0], [1, 2]], "")


def test_an_edit_of_a_text_that_has_changed_is_refused():
    space = Workspace(loads(STORY))
    with pytest.raises(CorewalkError, match="try it again"):
        actions.hear_editor(space, {"action": "remove", "digest": "another", "mention": 0})
    assert space.undo_action is None


def test_a_cut_off_workspace_loses_nothing():
    space = Workspace(loads(STORY))
    saved, state = workspace_text(space).encode(), space.state
    actions.load_workspace(space, "cut.json", saved[: len(saved) // 2])
    assert space.state is state
    assert actions.last_report(space).failures[0].startswith("cut.json: line 1: ")


def test_removing_the_selected_document_selects_the_next():
    space = Workspace([loads(STORY, name=name)[0] for name in "abc"])
    space.select("b")
    actions.remove(space, ["b"])
    assert space.document.name == "c"


def test_long_lists_and_texts_are_shown_around_the_selection(monkeypatch):
    monkeypatch.setattr(editor, "LISTED", 2)
    monkeypatch.setattr(text, "PAGE", 2)
    documents = [loads(STORY, name=name)[0] for name in "abc"]
    assert [row["name"] for row in documents_data(documents, documents[2])["rows"]] == ["c"]
    data = editor_data(documents[0], [0, 1, 0], [0, 1], selected=2)
    assert (data["text"]["tokens"][0], data["offset"], data["cluster"]) == ("He", 6, 0)


def test_a_download_has_a_harmless_name():
    assert actions.file_name(loads(f"# document: ../a/<b>\n{STORY}"), "brackets") == "a_b.txt"
