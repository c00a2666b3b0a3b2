"""The Data page under AppTest."""

import json

import pytest

from corewalk.app.controllers.data import DataPage, LoadFiles
from corewalk.app.workspace.samples import samples
from tests.app.controllers.support import act, choose
from tests.app.streamlit.support import press, shown, upload
from tests.support import CASES


def test_one_bad_file_is_reported_and_the_others_load(tab, open_page):
    app = open_page("data")
    upload(
        app, *((name, (CASES / name).read_bytes()) for name in ("never-closed.conll", "repeated-span.conll"))
    )
    assert "never-closed.conll: line 4" in shown(app.error)
    assert "Read 1 document as CoNLL-2012: 7 words, 3 mentions, 2 gold clusters" in shown(app.success)
    assert "marked twice" in shown(app.warning)
    assert "| 2 | She | Ada |" in shown(app.markdown)
    assert [document.name for document in tab.workspace.documents] == [*samples(), "twice"]
    press(app, "Undo")
    assert (len(tab.workspace.documents), shown(app.success)) == (len(samples()), "")
    assert "Undid loading twice" in shown(app.toast)


def test_pasted_text_gets_proposals_and_a_named_format_is_obeyed(tab, open_page):
    choose(tab.page(DataPage), way="Paste")
    app = open_page("data")
    press(app, "Add the text")
    assert "empty" in shown(app.error)
    app.text_area[0].set_value("Ada sold [her] boat.")
    press(app, "Add the text")
    assert "proposed mentions" in shown(app.success)
    app.selectbox(key="data.format").set_value("brackets").run()
    press(app, "Add the text")
    assert (tab.document.name, tab.document.mention_texts) == ("Ada sold her boat.", ("her",))


def test_an_empty_workspace_says_what_to_do_and_a_sample_comes_back(tab, open_page):
    choose(tab.page(DataPage), way="Samples")
    app = open_page("data")
    press(app, "Remove all")
    assert "Nothing is loaded" in shown(app.info)
    press(app, "bush")
    assert [document.name for document in tab.workspace.documents] == ["bush"]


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
def test_any_document_can_be_listed_and_edited(tab, open_page, content):
    act(tab.page(DataPage), LoadFiles([("odd", content)]))
    app = open_page("data")
    press(app, "Edit it")
    assert (tab.document.name, shown(app.error)) == ("odd", "")
    assert ("no mentions" in shown(app.info)) == (not tab.document.mentions)
