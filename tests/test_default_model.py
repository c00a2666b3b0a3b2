"""One default model, and one answer, in the commands, in Python and in the app. The encoder is a pretence."""

import json
import sys
import threading
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
import pytest

import corewalk
from corewalk.app.controllers import tab as tabs
from corewalk.app.controllers.corrections import Correct, LoadCorrections
from corewalk.app.controllers.data import AddMention, DataPage, LoadFiles, OpenWorkspace
from corewalk.app.controllers.events import ChooseDefault, Encode, Redo, Stop, Undo
from corewalk.app.workspace.samples import as_own
from corewalk.cli import main
from corewalk.encoder import source
from corewalk.encoder.parts import EncoderParts
from corewalk.encoder.terms import Terms
from corewalk.features import pair_cache
from corewalk.models import corrections, default
from corewalk.models.correction_files import corrections_text
from tests.app.controllers.support import act, explore, fork, move, new_tab, set_graph, use_model
from tests.support import REFERENCE, sample

pytestmark = pytest.mark.filterwarnings("ignore:.*proposals:corewalk.CorewalkWarning")

STORY = "Ada sold the boat to Tom.  She thanked him, and Tom left."
# The pretended encoder finds no things, and takes "thanked" for a mention.
FOUND = ("Ada", "Tom", "She", "thanked", "him", "Tom")


@dataclass
class Encoder:
    is_here: bool = False
    is_online: bool = True
    fetches: int = 0
    may_read: threading.Event = field(default_factory=threading.Event)

    def fetch(self, name, progress=None):
        self.fetches += not self.is_here
        if not (self.is_here or self.is_online):
            raise corewalk.CorewalkError("you may be offline")
        self.is_here = True

    def find_mentions(self, sentences, style, labels, progress):
        while not self.may_read.wait(0.01):
            progress(0.5)
        return ((place, place) for place, word in enumerate(chain(*sentences)) if word in FOUND)

    def terms(self, document, progress=None):
        size = len(document.mentions)
        shapes = (size, 1), (size, 1), size, size, (size, 1)
        return Terms(*(np.zeros(shape, np.float32) for shape in shapes))


@pytest.fixture(autouse=True)
def encoder(monkeypatch, tmp_path):
    pretended = Encoder()
    pretended.may_read.set()
    monkeypatch.setenv("COREWALK_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(source, "is_ready", lambda name: pretended.is_here)
    monkeypatch.setattr(source, "fetch", pretended.fetch)
    monkeypatch.setattr(EncoderParts, "find_mentions", pretended.find_mentions)
    monkeypatch.setattr(EncoderParts, "terms", pretended.terms)
    monkeypatch.setattr(tabs, "QUICK_SECONDS", 0)
    yield pretended
    pretended.may_read.set()
    pair_cache.clear()


@pytest.fixture
def story(tmp_path):
    (path := tmp_path / "story.txt").write_text(STORY)
    return path


@pytest.fixture
def run(capsys, monkeypatch):
    """A command's output, and its messages apart from the one about proposals. `answer` makes a terminal."""

    def command(*arguments, answer=None, terminals=("stdin", "stdout", "stderr"), status=0):
        def confirm(question, err):
            print(question, file=sys.stderr)
            return answer == "y"

        with monkeypatch.context() as patch:
            patch.setattr("typer.confirm", confirm)
            for name in terminals if answer else ():
                patch.setattr(getattr(sys, name), "isatty", lambda: True, raising=False)
            with pytest.raises(SystemExit) as ending:
                main(list(map(str, arguments)))
        printed = capsys.readouterr()
        assert ending.value.code == status, printed.err
        return printed.out, "\n".join(line for line in printed.err.splitlines() if "proposals" not in line)

    return command


def accept(encoder):
    encoder.is_here = True
    default.choose("encoder")


def opened(text=STORY):
    tab = new_tab()
    act(tab.page(DataPage), LoadFiles([("story.txt", text)]))
    tab.catch_up()
    return tab


def finish(tab):
    while tab.catch_up() or (tab.reading and not tab.reading.error):
        tab.reading.wait()
    return explore(tab).snapshot().resolution


def link(tab, words, other):
    resolution = explore(tab).snapshot().resolution
    numbers = map(resolution.document.mention_texts.index, (words, other))
    act(explore(tab), Correct(tab.document, corrections.link(resolution, *numbers)))


def root_of(resolution, words):
    texts = resolution.document.mention_texts
    return resolution.roots[texts.index(words)]


@pytest.mark.parametrize("name", ["rich", "encoder"])
@pytest.mark.parametrize("text", [STORY, "[Ada]1 left. [She]1 ran."], ids=["plain", "labelled"])
def test_every_way_in_gives_one_answer(run, encoder, story, name, text):
    story.write_text(text)
    run("default", name)
    printed = json.loads(run("resolve", story)[0])
    (document,) = corewalk.load(story)
    handout = new_tab([as_own(corewalk.load(story, finder=None)[0])])
    for resolution in (
        corewalk.load_model().resolve(document),
        corewalk.explore(document).resolution,
        finish(opened(text)),
        finish(handout),
    ):
        assert (resolution.to_json(), resolution.model.graph) == (printed, "names-first")
    assert printed["model"] == name
    assert json.loads(run("convert", story)[0])["mentions"] == printed["mentions"]
    listed = json.loads(run("entities", story, "--json")[0])
    assert (listed["model"], listed["documents"][0]["entities"]) == (name, resolution.entities)


def test_a_named_model_keeps_its_finder_and_a_sample_keeps_basic(run, encoder, story):
    before = run("resolve", story)[0]
    accept(encoder)
    corewalk.load_model("rich").save(saved := story.with_name("own.json"))
    assert json.loads(run("resolve", story, "--model-file", saved)[0]) == json.loads(before) | {
        "model": str(saved)
    }
    assert run("resolve", story, "--model-file", "rich")[0] == before != run("resolve", story)[0]
    tab = opened()
    assert finish(tab).document.mention_texts == FOUND
    use_model(tab, "rich")
    assert finish(tab).to_json() == json.loads(before)
    assert (
        explore(tab, "chain").snapshot().model.features.name
        == corewalk.explore(sample("chain")).model.features.name
        == "basic"
    )
    assert [corewalk.load_model(name).graph for name in ("basic", "rich")] == ["backward", "names-first"]


def test_the_widget_uses_the_model_that_it_is_given_on_plain_text():
    assert (
        corewalk.explore(corewalk.loads(STORY)[0], corewalk.load_model("basic")).model.features.name
        == "basic"
    )


def test_offsets_are_in_the_text_as_given(run, story):
    story.write_text(text := f"{STORY} 😀 He wept.", "utf-8")
    offsets = json.loads(run("resolve", story)[0])["mention_offsets"]
    assert {"Ada", "She", "He"} < {text[start:end] for start, end in offsets}
    for entity in json.loads(run("entities", story, "--json")[0])["documents"][0]["entities"]:
        assert entity["offsets"] == [offsets[mention] for mention in entity["mentions"]]


def test_entities_finds_the_things_in_a_recipe(run, story):
    story.write_text("Melt the butter in a pan. Add the onions and fry them until they are soft.")
    assert "the onions" in run("entities", story, "--no-singletons")[0]


@pytest.mark.parametrize("terminals", [(), ("stdin", "stderr"), ("stdout", "stderr")], ids=str)
def test_a_pipe_is_told_in_one_line_and_never_asked(run, encoder, story, terminals):
    told = run("resolve", story, answer="y", terminals=terminals)[1]
    assert [line for line in told.splitlines() if "encoder" in line] == [told.splitlines()[-1]]
    assert "corewalk fetch encoder" in told
    assert (encoder.fetches, default.chosen()) == (0, None)
    assert run("resolve", story, "--model-file", "rich")[1] == ""
    assert run("resolve", REFERENCE / "walk" / "bush.json")[1] == ""


@pytest.mark.parametrize(("answer", "name"), [("y", "encoder"), ("n", "rich")])
def test_a_terminal_is_asked_once(run, story, answer, name):
    first, asked = run("resolve", story, answer=answer)
    assert "499 MB" in asked
    assert json.loads(first)["model"] == name
    again, told = run("resolve", story, answer="n")
    assert (again, "encoder" in told) == (first, False)


def test_with_no_network_rich_answers_and_says_so(run, encoder, story):
    encoder.is_online = False
    assert "offline" in run("fetch", "encoder", status=2)[1]
    assert default.chosen() is None
    for _ in ("asked", "not asked again"):
        printed, told = run("resolve", story, answer="y")
        assert json.loads(printed)["model"] == "rich"
        assert told.count("rich answered") == 1
    with pytest.warns(corewalk.CorewalkWarning, match="rich answered"):
        assert corewalk.load_model().features.name == "rich"
    assert encoder.fetches == 2
    tab = opened()
    assert (tab.awaits_encoder, tab.reading, finish(tab).to_json()) == (True, None, json.loads(printed))


def test_only_fetch_changes_the_default_and_there_is_a_way_back(run, story):
    run("resolve", story, "--model-file", "encoder")
    assert run("default")[0] == "rich\n"
    run("fetch", "encoder")
    assert run("default")[0] == "encoder\n"
    run("default", "rich")
    assert json.loads(run("resolve", story)[0])["model"] == "rich"
    assert "encoder" in run("fetch", "encodr", status=2)[1]


def test_one_click_replaces_the_answer_and_corrections_undo_and_other_tabs_follow(run, encoder, story):
    encoder.may_read.clear()
    tab = opened()
    act(explore(tab), ChooseDefault("encoder", tab.document))
    link(tab, "him", "the boat")
    move(tab, stop=0.25)
    other = fork(tab)
    explore(other, "story", other.document.mention_texts.index("him"))
    other.catch_up()
    assert (other.edited.name, other.edited.changes) == ("rich", {"stop": 0.25})
    (saved := story.with_name("c.json")).write_text(
        corrections_text({tab.document: tab.workspace.state.corrections["story"]})
    )

    encoder.may_read.set()
    resolution = finish(tab)
    assert set(resolution.document.mention_texts) == {*FOUND, "the boat"}
    assert root_of(resolution, "him") == root_of(resolution, "the boat")
    assert resolution.to_json() == json.loads(run("resolve", story, "--corrections", saved)[0])
    assert other.is_behind
    assert finish(other).document.mention_texts[other.mention] == "him"
    assert tab.workspace.state.named_model("rich", tab.document).changes == {"stop": 0.25}

    for event in (Undo(), Undo()):
        act(explore(tab), event)
    assert finish(tab).to_json() == json.loads(run("resolve", story)[0])
    act(explore(tab), Redo())
    assert finish(tab).to_json() == resolution.to_json()
    act(tab.page(DataPage), LoadFiles([("story.txt", STORY)]))
    assert tab.document.name == "story"


def test_a_stopped_reading_stays_stopped_until_asked_and_follows_the_graph(encoder):
    accept(encoder)
    encoder.may_read.clear()
    tab = opened()
    act(explore(tab), Stop((tab.reading,)))
    set_graph(tab, "backward")
    assert (finish(tab).model.features.name, finish(fork(tab)).model.graph) == ("rich", "backward")
    encoder.may_read.set()
    act(explore(tab), Encode(tab.document))
    assert (finish(tab).model.features.name, finish(tab).model.graph) == ("encoder", "backward")


def test_edited_mentions_stay_and_an_unfinished_reading_goes_on_in_a_saved_workspace(encoder):
    accept(encoder)
    encoder.may_read.clear()
    tab, files = opened(), []
    first_job = tab.reading
    files.append(tab.page(DataPage).workspace_file())
    act(tab.page(DataPage), AddMention(tab.document, (1, 1)))
    tab.catch_up()
    assert first_job.stopping
    files.append(tab.page(DataPage).workspace_file())
    encoder.may_read.set()
    for content, expected in zip(files, (FOUND, tab.document.mention_texts), strict=True):
        act((later := new_tab()).page(DataPage), OpenWorkspace("saved.json", content))
        assert (finish(later).model.features.name, later.document.mention_texts) == ("encoder", expected)


def test_a_saved_workspace_keeps_its_model_until_a_new_text_comes(encoder):
    content = opened().page(DataPage).workspace_file()
    accept(encoder)
    act((tab := new_tab()).page(DataPage), OpenWorkspace("saved.json", content))
    assert finish(tab).model.features.name == "rich"
    act(tab.page(DataPage), LoadFiles([("other.txt", "Tom left.")]))
    assert finish(tab).model.features.name == "encoder"


def test_a_handout_takes_the_corrections_of_its_upload_and_gains_their_mentions(encoder, story):
    accept(encoder)
    finish(upload := opened())
    link(upload, "thanked", "Ada")
    content = corrections_text({upload.document: upload.workspace.state.corrections["story"]})
    default.choose("rich")
    tab = new_tab([as_own(corewalk.load(story)[0])])
    link(tab, "him", "the boat")
    assert "added 1 mention" in act(explore(tab), LoadCorrections(tab.document, "c.json", content.encode()))
    resolution = finish(tab)
    assert root_of(resolution, "thanked") == root_of(resolution, "Ada")
    assert root_of(resolution, "him") == root_of(resolution, "the boat")
    act(explore(tab), Undo())
    assert "thanked" not in tab.document.mention_texts


@pytest.mark.parametrize(("offered", "name"), [("", "rich"), ("1", "encoder")])
def test_a_class_has_the_default_that_its_server_offers(encoder, monkeypatch, offered, name):
    accept(encoder)
    monkeypatch.setenv("_COREWALK_SHARED", "1")
    monkeypatch.setenv("COREWALK_OFFER_ENCODER", offered)
    assert finish(opened()).model.features.name == name
    with pytest.raises(corewalk.CorewalkError, match="whoever runs"):
        default.choose("rich")
