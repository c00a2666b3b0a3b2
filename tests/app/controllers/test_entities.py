"""The Entities page, and corrections on it and on Explore."""

import csv
import io
import json
from urllib.parse import parse_qs

import msgspec
import networkx as nx
import pytest

import corewalk
from corewalk.app.controllers.corrections import Correct, LoadCorrections, Menus, TakeBack
from corewalk.app.controllers.data import (
    AddText,
    DataPage,
    LoadFiles,
    OpenWorkspace,
    RemoveDocuments,
    RemoveMention,
)
from corewalk.app.controllers.entities import EntitiesPage
from corewalk.app.controllers.events import Undo
from corewalk.app.controllers.explore import ExplorePage, OpenLink
from corewalk.app.snapshots.explore import ExploreSnapshot
from corewalk.app.snapshots.links import link_query
from corewalk.app.snapshots.script import as_python
from corewalk.formats import WRITE_FORMATS
from corewalk.formats.source import BOOK_WORDS
from corewalk.models import corrections as make
from corewalk.models import drafts
from corewalk.models.correction_files import corrections_text, parse_corrections
from corewalk.models.tables import entities_csv
from corewalk.text.document import group_by_label
from tests.app.controllers.support import (
    act,
    add,
    choose,
    explore,
    fork,
    move,
    new_tab,
    pin,
    refused,
    set_graph,
    use_model,
)
from tests.support import STORED, sample

PASTED = "Before she sailed, Ada Quill met Bo.\n\nHe sold her a boat. Ada thanked him."


def correct(page, kind, *arguments):
    shown = page.snapshot()
    return act(page, Correct(shown.document, kind(shown.resolution, *arguments)))


def roots(tab):
    return explore(tab).snapshot().resolution.roots


def paste(tab, text=PASTED):
    act(choose(tab.page(DataPage), text=text), AddText())
    return tab.document


def test_the_list_is_searched_and_its_csv_is_what_it_shows(tab):
    explore(tab, "news")
    page = choose(tab.page(EntitiesPage), kind="all")
    several = page.data().entities
    everyone = choose(page, hide_singletons=False).data().entities
    assert everyone == page.snapshot().resolution.entities
    assert several == [entity for entity in everyone if entity["size"] > 1] != everyone
    data = choose(page, search=several[0]["name"].upper()).data()
    rows = list(csv.DictReader(io.StringIO(entities_csv([(data.snapshot.resolution, data.entities)]))))
    assert [row["name"] for row in rows] == [row["name"] for row in data.cast["rows"]]
    assert (rows[0]["name"], int(rows[0]["size"])) == (several[0]["name"], several[0]["size"])


TALK = 'Ada met Tom in London. She liked London.\n\n"I am late," said Tom.\n\n"Go on," said Ada.\n\n"I will."'


def test_the_list_opens_on_the_people_if_there_are_any(tab):
    paste(tab, TALK)
    page = tab.page(EntitiesPage)
    assert {each["name"] for each in page.data().entities} == {"Ada", "Tom"}
    assert [each["name"] for each in choose(page, search="lond").data().entities] == ["London"]
    assert [each["name"] for each in choose(page, search="", kind="place").data().entities] == ["London"]
    paste(tab, "The ferry sank. It was old.")
    data = choose(page, kind="person").data()
    assert (data.kind, data.entities[0]["name"]) == ("all", "The ferry")


def test_the_same_words_in_other_paragraphs_are_another_document(tab):
    first = paste(tab, TALK)
    assert paste(tab, TALK) is first
    assert paste(tab, TALK.replace("\n\n", " ")).paragraph_starts == ()


def test_a_quotation_is_picked_corrected_and_kept_in_the_workspace(tab):
    paste(tab, TALK)
    page = choose(tab.page(EntitiesPage), side="Quotations")

    def listed():
        return [card["tag"] for card in page.quotations(page.snapshot()).cards["cards"]]

    assert listed() == ["Tom", "Ada", "Tom"]
    act(page, page.event_of(page.snapshot(), {"pick": [2]}))
    assert (page.quotations(page.snapshot()).picked, tab.document.mention_texts[tab.mention]) == (2, "I")
    correct(page, make.speaker, 2, 0)
    choose(page, only_own=True)
    assert listed() == ["Ada", "✎ Ada"]
    restored = new_tab()
    act(restored.page(DataPage), OpenWorkspace("saved", tab.page(DataPage).workspace_file()))
    assert restored.workspace.state.corrections == tab.workspace.state.corrections


def test_a_script_gives_the_numbers_of_a_text_with_markup_and_paragraphs(tab):
    paste(tab, TALK.replace("Ada met", "**Ada** met"))
    snapshot, names = explore(tab).snapshot(), {}
    exec(as_python(snapshot).replace("figure.show()", ""), names)
    assert names["document"].paragraph_starts == snapshot.document.paragraph_starts != ()
    assert names["resolution"].root_probabilities == pytest.approx(snapshot.resolution.root_probabilities)


def test_a_books_correction_shows_as_a_draft_until_the_view_asks_for_the_rest(tab, monkeypatch):
    monkeypatch.setattr(drafts, "FEWEST_MENTIONS", 100)
    paste(tab, "Ada sang. She left. Tom came. He sat. " * 50)
    page = tab.page(EntitiesPage)
    assert not page.data().text["draft"]
    correct(page, make.merge, 0, 2)
    assert page.data().text["draft"]
    act(page, page.event_of(page.snapshot(), {"finish": True}))
    data = page.data()
    assert (data.text["draft"], set(data.text["roots"])) == (False, {0})
    assert [notice.text for notice in tab.take_notices()][-1] == "100 mentions moved to another root"

    sliders = explore(tab)
    move(tab, stop=40)
    assert sliders.data().text["draft"]
    assert len(sliders.shown.resolution.groups) == 199
    assert not sliders.data().text["draft"]


def test_a_click_opens_the_entity_in_the_text_and_the_graph(tab):
    page = choose(tab.page(EntitiesPage), kind="all")
    row = page.data().cast["rows"][1]
    act(page, page.event_of(page.snapshot(), {"mention": row["root"]}))
    data = page.data()
    assert data.text["selected"] == data.cast["picked"] == row["root"]
    assert f"{row['name']}: 2 mentions" in data.plot["figure"]
    assert data.text["tags"][2] == "Ada Quill"


@pytest.mark.parametrize("on", [EntitiesPage, ExplorePage])
def test_a_correction_says_how_many_moved_and_is_marked(tab, on):
    before = roots(tab)
    told = correct(tab.page(on), make.merge, 0, 1)
    assert told == "Merge “Ada Quill” and “an old ferry”. 2 mentions moved to another root"
    assert roots(tab) == [0 if root == 1 else root for root in before]
    data = explore(tab).data()
    assert data.text["notes"] == {"0": "✎", "1": "✎"}
    assert "✎ corrected" in data.plot["figure"]
    assert "by a correction" in data.plot["figure"]
    assert "corrections" in data.scores["warning"]
    act(explore(tab), Undo())
    assert roots(tab) == before


def test_corrections_are_taken_back_singly_and_outlast_weights_graphs_and_models(tab):
    page = tab.page(EntitiesPage)
    correct(page, make.merge, 0, 1)
    correct(page, make.root, 6)
    for change in (
        lambda: move(tab, stop=40),
        lambda: set_graph(tab, "full"),
        lambda: use_model(tab, "rich"),
    ):
        change()
        assert (roots(tab)[1], roots(tab)[6]) == (0, 6)
    first, second = page.snapshot().corrections
    assert "moved" in act(page, TakeBack(tab.document, first))
    assert ([each.groups for each in page.snapshot().corrections], roots(tab)[1]) == ([second.groups], 1)
    assert "had changed" in refused(page, TakeBack(tab.document, first))


def test_a_correction_on_a_document_that_another_tab_has_edited_is_refused(tab):
    page, other = tab.page(EntitiesPage), fork(tab)
    stale = Correct(tab.document, make.root(page.snapshot().resolution, 3))
    act(other.page(DataPage), RemoveMention(other.document, 0))
    assert "had changed" in refused(page, stale)


def test_corrections_follow_their_words_and_go_with_their_document(tab):
    page = tab.page(EntitiesPage)
    correct(page, make.root, 6)
    correct(page, make.merge, 0, 1)
    act(tab.page(DataPage), RemoveMention(tab.document, 1))
    assert page.snapshot().corrections[0].groups == ((5,),)
    act(tab.page(DataPage), RemoveDocuments([tab.document]))
    assert tab.workspace.state.corrections == {}


def test_every_export_carries_the_corrections(tab, capsys, monkeypatch):
    correct(explore(tab), make.link, 4, 1)
    shown = explore(tab).snapshot()
    expected = shown.resolution.roots
    assert expected != shown.model.resolve(shown.document).roots

    by_link, by_file, by_workspace = new_tab(), new_tab(), new_tab([])
    act(explore(by_link), OpenLink(parse_qs(link_query(shown))))
    content = corrections_text({shown.document: shown.corrections}).encode()
    assert "Read 1 correction" in act(
        by_file.page(EntitiesPage), LoadCorrections(by_file.document, "c.json", content)
    )
    act(by_workspace.page(DataPage), OpenWorkspace("w.json", tab.page(DataPage).workspace_file()))
    assert [roots(each) for each in (by_link, by_file, by_workspace)] == [expected] * 3

    exercise = ExploreSnapshot.restore(json.loads(msgspec.json.encode(shown.stored())))
    assert exercise.resolution.roots == expected
    monkeypatch.setattr("plotly.graph_objects.Figure.show", lambda figure: None)
    exec(as_python(shown), {})
    assert f"roots: {expected}" in capsys.readouterr().out
    graph = nx.parse_graphml(shown.graphml(whole=True))
    assert set(nx.get_node_attributes(graph, "corrected")) == {"1", "4"}
    assert graph.edges["4", "1"]["weight"] == 1
    assert shown.graphml(whole=True).count(">true<") == 2


def test_removing_a_root_mention_hands_its_corrections_to_another(tab):
    add(tab, *corewalk.loads("[Ada]1 met [Bo]2. [Ada]1 rowed [a boat]3 to [an isle]4. [Eve]5 and [Bo]2 hid."))
    page = tab.page(EntitiesPage)
    correct(page, make.link, 3, 0)
    correct(page, make.merge, 5, 0)
    correct(page, make.link, 4, 1)
    assert act(tab.page(DataPage), RemoveMention(tab.document, 0)) == ""
    assert page.snapshot().resolution.groups == [[0, 3, 5], [1, 2, 4]]
    pin(tab, 2)
    told = act(tab.page(DataPage), RemoveMention(tab.document, 2))
    assert "removed the correction Link “a boat” to “Ada”, the pin on “a boat”" in told
    assert "removed 2 corrections" in act(tab.page(DataPage), RemoveDocuments([tab.document]))


@pytest.mark.parametrize("format", WRITE_FORMATS)
def test_datas_downloads_hold_the_corrected_clusters(tab, format):
    own, page = paste(tab), tab.page(EntitiesPage)
    correct(page, make.merge, *(entity["root"] for entity in page.snapshot().resolution.entities[:2]))
    download = tab.page(DataPage).download([own], format)
    (read,) = corewalk.loads(download.text, format=format)
    labels = read.predicted_labels if format == "jsonl" else read.labels
    assert group_by_label(labels) == page.snapshot().resolution.groups
    made = tab.workspace.state.corrections[own.name]
    assert parse_corrections(download.corrections, "c.json", [own]) == {own.name: (own, made)}


def test_a_download_says_where_the_gold_clusters_leave_no_room_for_corrections(tab):
    correct(tab.page(EntitiesPage), make.merge, 0, 1)
    download = tab.page(DataPage).download([tab.document], "conll")
    assert corewalk.loads(download.text)[0].gold_groups == tab.document.gold_groups
    assert "the corrected ones are left out" in download.losses[0]


def test_a_corrected_text_is_still_downloaded_where_its_model_cannot_be_used(tab):
    own = paste(tab)
    correct(tab.page(EntitiesPage), make.root, 2)
    use_model(tab, "encoder")
    download = tab.page(DataPage).download([own], "jsonl")
    assert corewalk.loads(download.text)[0].mentions == own.mentions
    assert "the corrected clusters are left out" in download.losses[0]
    assert download.corrections is not None


def test_a_search_finds_singletons_and_holds_for_one_document(tab):
    explore(tab, "news")
    page = tab.page(EntitiesPage)
    alone = page.snapshot().resolution.entities[-1]
    assert alone["size"] == 1
    assert alone in choose(page, search=alone["name"]).data().entities
    explore(tab, "chain")
    assert (page.search, page.data().entities[0]["name"]) == ("", "Ada Quill")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (PASTED, "Before she sailed, Ada Quill…"),
        ("[Ada]1 left.\n[She]1 ran.", "Ada left. She ran."),
        ("# document: ferry\n[Ada]1 left.", "ferry"),
        ("A" * 50 + " left.", "A" * 29 + "…"),
        ("# The **ﬁrst** day\n\nAda left.[1]", "The first day Ada left."),
    ],
)
def test_a_pasted_text_is_called_by_its_first_words(tab, text, name):
    assert paste(tab, text).name == name


def test_the_menus_offer_other_entities_and_only_names_that_can_leave(tab):
    add(tab, *corewalk.loads("[Ada Quill]1 rowed. [Ada]1 slept. [Bo]2 hid."))
    resolution = explore(tab).snapshot().resolution
    assert (Menus.of(resolution, 1).others, Menus.of(resolution, 1).aliases) == (
        {2: "Bo (1)"},
        ["Ada Quill", "Ada"],
    )
    assert Menus.of(resolution, 2).aliases == []


def test_own_text_has_the_best_model_and_the_samples_keep_theirs(tab):
    move(tab, stop=1)
    own = paste(tab)
    assert (tab.edited.name, tab.edited.base.graph, tab.edited.changes) == ("rich", "names-first", {})
    assert tab.page(EntitiesPage).data().entities[0]["name"] == "Ada Quill"
    move(tab, stop=2)
    reader = new_tab([])
    act(reader.page(DataPage), OpenWorkspace("w.json", tab.page(DataPage).workspace_file()))
    for each in (tab, reader):
        in_use = [each.workspace.state.edited_for(document) for document in (sample("chain"), own)]
        assert [(edited.name, edited.changes) for edited in in_use] == [
            ("basic", {"stop": 1}),
            ("rich", {"stop": 2}),
        ]


def test_own_text_in_a_version_1_workspace_keeps_the_model_that_it_had(tab):
    data = json.loads((STORED / "workspace-1.json").read_text())
    place = next(place for place, each in enumerate(data["documents"]) if each["pair_features"] is None)
    data["documents"][place]["proposed"] = True
    act(tab.page(DataPage), OpenWorkspace("old.json", json.dumps(data).encode()))
    own, other = map(tab.workspace.state.edited_for, (tab.workspace.documents[place], None))
    assert (own.name, own.changes, own.base.weights) == (other.name, other.changes, other.base.weights)
    assert own.for_own_text


def test_a_book_gets_literary_mentions_and_reports_its_progress(tab):
    heard, sentence = [], "Ada sold the idea to her mother. "
    tab.on_progress = heard.append
    act(tab.page(DataPage), LoadFiles([("book.txt", sentence * (BOOK_WORDS // len(sentence.split()) + 1))]))
    assert "the idea" not in tab.document.mention_texts
    assert heard == sorted(heard) != []
    assert "the idea" in paste(tab, sentence).mention_texts


def test_the_text_keeps_paragraphs_and_lines_but_not_a_wrapped_lines_end(tab):
    wrapped = (
        "Ada rowed over the lake for most of that long, grey morning, and\nthen slept.\n\nBo: Hi.\nAda: Bye."
    )
    paste(tab, wrapped)
    text = tab.page(EntitiesPage).data().text
    shown = "".join(gap + token for gap, token in zip(text["gaps"], text["tokens"], strict=True))
    assert shown == wrapped.replace("\nthen", " then").replace("\n\n", "¶")
