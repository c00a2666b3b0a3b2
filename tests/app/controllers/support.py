"""Using the controllers as a person does: look at a page, then act on what it showed."""

from corewalk.app.controllers.data import AddDocuments, DataPage
from corewalk.app.controllers.events import Change, Pin, Select, UseModel, UseRun
from corewalk.app.controllers.explore import ExplorePage, MoveWeights, ResetWeights, SetGraph
from corewalk.app.controllers.tab import Tab
from corewalk.app.controllers.train.page import TrainPage
from corewalk.app.controllers.train.state import Train
from corewalk.app.workspace import Workspace


def new_tab(documents=None):
    return Tab(Workspace(documents))


def fork(tab):
    """The tab after a reload, or a second one at its address."""
    return Tab(tab.workspace, tab.state.fork())


def act(page, event):
    """Send an event that must not be refused. Returns what the person is told."""
    page.tab.drawn()
    page.tab.send(page, event)
    notices = page.tab.take_notices()
    assert [notice.text for notice in notices if notice.is_refusal] == []
    return " ".join(notice.text for notice in notices)


def refused(page, event):
    """Send an event that must be refused, and change nothing. Returns the message."""
    before = page.workspace.state
    page.tab.send(page, event)
    (notice,) = page.tab.take_notices()
    assert notice.is_refusal
    assert page.workspace.state is before
    return notice.text


def choose(page, **values):
    for name, value in values.items():
        act(page, Change(name, value))
    return page


def explore(tab, document=None, mention=None, **choices):
    page = choose(tab.page(ExplorePage), **choices)
    if document is not None:
        act(page, Select(document, mention))
    return page


def add(tab, *documents):
    act(tab.page(DataPage), AddDocuments(documents))
    return tab.document


def move(tab, gesture=None, **weights):
    act(explore(tab), MoveWeights(tab.edited, tab.document, weights, gesture))


def reset(tab):
    act(explore(tab), ResetWeights(tab.edited, tab.document))


def set_graph(tab, graph):
    act(explore(tab), SetGraph(tab.edited, tab.document, graph))


def use_model(tab, name):
    act(explore(tab), UseModel(name, tab.document))


def pin(tab, mention):
    act(explore(tab), Pin(tab.document, mention))


def model_of(tab):
    return tab.workspace.state.model_for(tab.document)


def train(tab, use=False, **options):
    """A finished run's name and fit; by default on the selected document."""
    page = choose(tab.page(TrainPage), **{"documents": "the selected one", **options})
    act(page, Train())
    name = page.state.run
    (run := tab.workspace.state.runs[name]).wait()
    assert run.error is None
    if use:
        act(page, UseRun(name, run.result))
    return name, run.result
