import pytest

from corewalk.app.controllers.data import (
    AcceptPredictions,
    DataPage,
    OpenWorkspace,
    RemoveDocuments,
    RemoveMention,
    editor_event,
    file_name,
)
from corewalk.app.controllers.events import Select
from corewalk.app.controllers.tab import Tab
from corewalk.app.views import editor, text
from corewalk.app.views.editor import documents_data, editor_data
from corewalk.core.exceptions import CorewalkError
from corewalk.formats import loads
from tests.app.controllers.support import act, move, new_tab, refused

STORY = "[Mr. Brown]1 met [Mrs. Green]2. [He]1 smiled at the boat."


@pytest.fixture
def page():
    return new_tab(loads(STORY)).page(DataPage)


def edit(page, action, **details):
    document = page.tab.document
    act(page, editor_event(document, {"action": action, "digest": document.digest, **details}))


def accept(page):
    return AcceptPredictions(page.tab.document, page.editor(page.tab.document).predicted)


def test_each_edit_is_one_step_of_undo(page):
    history = [page.tab.document]
    for action, details, selected in [
        ("add", {"span": [9, 10]}, 3),
        ("move", {"mention": 3, "beside": 1}, 3),
        ("word", {"token": 6, "text": "She"}, 2),
        ("remove", {"mention": 0}, 0),
    ]:
        edit(page, action, **details)
        assert page.tab.mention == selected
        history.append(page.tab.document)
    assert page.tab.document.mention_texts == ("Mrs. Green", "She", "the boat")
    assert page.tab.document.gold_groups == [[0, 2], [1]]
    for earlier in reversed(history[:-1]):
        edit(page, "undo")
        assert page.tab.document == earlier


def test_a_changed_word_changes_a_root_and_the_predictions_become_gold(page):
    edit(page, "word", token=6, text="She")
    told = page.editor(page.tab.document).caption
    assert "Before: “He” → 0 “Mr. Brown”" in told
    assert "Now: “She” → 1 “Mrs. Green”" in told
    act(page, accept(page))
    assert page.tab.document.gold_groups == [[0], [1, 2]]
    assert "Before:" not in page.editor(page.tab.document).caption


def test_accepting_acts_on_what_this_tab_shows_whatever_another_selects_or_moves(tab):
    page, other = tab.page(DataPage), Tab(tab.workspace)
    act(page, Select("dialogue"))
    event, news = accept(page), tab.workspace.state.find("news")
    act(other.page(DataPage), Select("news"))
    move(other, stop=30)
    act(page, event)
    assert tab.workspace.state.find("news") is news
    assert tab.document.gold_groups == event.groups != event.document.gold_groups


def test_an_edit_of_a_document_that_has_changed_is_refused(page):
    shown, accepting = page.tab.document, accept(page)
    with pytest.raises(CorewalkError, match="try it again"):
        editor_event(shown, {"action": "remove", "digest": "another", "mention": 0})
    edit(Tab(page.workspace).page(DataPage), "move", mention=2, beside=1)
    for event in (accepting, RemoveMention(shown, 0), RemoveDocuments([shown])):
        assert "had changed" in refused(page, event)


def test_a_removal_that_arrives_twice_removes_one_mention(page):
    shown = page.tab.document
    act(page, RemoveMention(shown, 0))
    refused(page, RemoveMention(shown, 0))
    assert len(page.tab.document.mentions) == 2


def test_a_cut_off_workspace_loses_nothing(page):
    saved, state = page.workspace_file(), page.workspace.state
    act(page, OpenWorkspace("cut.json", saved[: len(saved) // 2]))
    assert page.workspace.state is state
    assert page.data().report.failures[0].startswith("cut.json: line 1: ")


def test_removing_the_selected_document_selects_the_next():
    page = new_tab([loads(STORY, name=name)[0] for name in "abc"]).page(DataPage)
    act(page, Select("b"))
    act(page, RemoveDocuments([page.tab.document]))
    assert page.tab.document.name == "c"


def test_long_lists_and_texts_are_shown_around_the_selection(monkeypatch):
    monkeypatch.setattr(editor, "LISTED", 2)
    monkeypatch.setattr(text, "PAGE", 2)
    documents = [loads(STORY, name=name)[0] for name in "abc"]
    assert [row["name"] for row in documents_data(documents, documents[2])["rows"]] == ["c"]
    data = editor_data(documents[0], [0, 1, 0], [0, 1, 0], selected=2)
    assert (data["text"]["tokens"][0], data["offset"], data["cluster"]) == ("He", 6, 0)


def test_a_download_has_a_harmless_name():
    assert file_name(loads(f"# document: ../a/<b>\n{STORY}"), "brackets") == "a_b.txt"
