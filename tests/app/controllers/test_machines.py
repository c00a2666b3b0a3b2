"""Two tabs on one workspace, acting in any order on what each last showed."""

import json

import msgspec
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from corewalk.app.controllers import corrections
from corewalk.app.controllers import data as data_events
from corewalk.app.controllers.data import DataPage
from corewalk.app.controllers.debug import mention as mending
from corewalk.app.controllers.debug.page import DebugPage
from corewalk.app.controllers.debug.state import ApplyFix, FindFix, TakeBackFix
from corewalk.app.controllers.entities import EntitiesPage
from corewalk.app.controllers.events import Change, Pin, Redo, Select, Undo, UseModel, UseRun
from corewalk.app.controllers.explore import ExplorePage, MoveWeights, ResetWeights, SetDecoder, SetGraph
from corewalk.app.controllers.learn import page as learn_events
from corewalk.app.controllers.learn.page import LearnPage
from corewalk.app.controllers.regions import RegionsPage, SetStart
from corewalk.app.controllers.train.page import TrainPage
from corewalk.app.controllers.train.state import DeleteRun, Train
from corewalk.app.snapshots.explore import PICTURES
from corewalk.models import corrections as make
from tests.app.controllers.support import choose, fork, new_tab
from tests.support import reference, sample

DOCUMENTS = [sample("bush"), sample("pronoun-first"), sample("chain"), reference("walk/ties")]
TABS, NUMBERS = st.integers(0, 1), st.integers(0, 50)


def pick(options, number):
    return list(options)[number % len(options)]


class Screen:
    """What a tab showed when it was last drawn."""

    def __init__(self, tab):
        self.tab, self.state = tab, tab.workspace.state
        self.document, self.mention, self.model = tab.document, tab.mention, tab.edited
        self.snapshot = None if tab.mention is None else tab.page(ExplorePage).snapshot()
        tab.drawn()

    @property
    def is_current(self):
        return (
            self.document is not None and self.tab.workspace.state.find(self.document.name) == self.document
        )


def views(tab):
    if tab.mention is None:
        return None
    data = tab.page(ExplorePage).data()
    return data.text, data.scores, data.refusal, dict(tab.page(ExplorePage).shown.model.weights)


class TwoTabs(RuleBasedStateMachine):
    """Every action is sent twice. `past` and `future` are what Undo and Redo should bring back."""

    def __init__(self):
        super().__init__()
        first = new_tab(DOCUMENTS[:3])
        choose(first.page(TrainPage), max_steps=2, objective="reward", documents="the selected one")
        self.workspace = first.workspace
        self.screens = [Screen(first), Screen(fork(first))]
        self.past, self.future, self.run_names = [], [], []

    def content(self):
        """All that Undo restores. Runs are checked apart, as starting one is no step of it."""
        state = self.workspace.state
        models = {key: (each.base, dict(each.changes), each.fixes) for key, each in state.models.items()}
        return state.documents, models, dict(state.in_use), dict(state.pins), state.corrections, state.decode

    def send(self, number, kind, event):
        """Returns whether it was carried out. The other tab is not drawn again."""
        tab, other = self.screens[number].tab, self.screens[1 - number].tab
        before, revision, others = self.content(), self.workspace.revision, other.stored()
        tab.send(tab.page(kind), event)
        once, is_refused = self.workspace.state, any(notice.is_refusal for notice in tab.take_notices())
        tab.send(tab.page(kind), event)
        assert self.workspace.state is once
        assert other.stored() == others
        if self.workspace.revision == revision:
            assert self.content() == before
        else:
            assert (self.workspace.revision, is_refused) == (revision + 1, False)
            self.past, self.future = [*self.past, before], []
        self.screens[number] = Screen(tab)
        return not is_refused

    def edit(self, number, kind, event):
        """It must reach the document that was shown and no other, or be refused as stale."""
        screen, before = self.screens[number], self.workspace.documents
        was_current = screen.is_current
        assert self.send(number, kind, event) <= was_current
        others = [
            [each for each in side if each.name != screen.document.name]
            for side in (before, self.workspace.documents)
        ]
        assert others[0] == others[1]

    @rule(number=TABS)
    def redraw(self, number):
        self.screens[number] = Screen(self.screens[number].tab)

    @rule(number=TABS)
    def reload(self, number):
        old = self.screens[number].tab
        self.screens[number] = Screen(fork(old))
        assert views(self.screens[number].tab) == views(old)

    @rule(number=TABS, document=NUMBERS, mention=st.integers(0, 8), picture=st.sampled_from(PICTURES))
    def look(self, number, document, mention, picture):
        self.send(number, ExplorePage, Select(pick(DOCUMENTS, document).name, mention))
        self.send(number, ExplorePage, Change("picture", picture))

    @rule(number=TABS, document=NUMBERS)
    def load(self, number, document):
        assert self.send(number, DataPage, data_events.AddDocuments([pick(DOCUMENTS, document)]))

    @rule(number=TABS, action=st.sampled_from(["accept", "remove", "move", "word", "pin", "free", "unload"]))
    def change_the_document(self, number, action):
        screen = self.screens[number]
        if screen.snapshot is None:
            return
        document, mention = screen.document, screen.mention
        event = {
            "accept": data_events.AcceptPredictions(document, screen.snapshot.resolution.groups),
            "remove": data_events.RemoveMention(document, mention),
            "move": data_events.MoveMention(document, mention, 0),
            "word": data_events.ChangeWord(document, document.mentions[mention][0], "she"),
            "pin": Pin(document, mention),
            "free": Pin(document, mention, False),
            "unload": data_events.RemoveDocuments([document]),
        }[action]
        self.edit(number, DataPage, event)

    @rule(number=TABS, other=NUMBERS, action=st.sampled_from(["root", "link", "merge", "take back"]))
    def correct(self, number, other, action):
        screen = self.screens[number]
        if screen.snapshot is None or (action == "take back" and not screen.snapshot.corrections):
            return
        shown, other = screen.snapshot, other % len(screen.document.mentions)
        if action == "take back":
            event = corrections.TakeBack(screen.document, pick(shown.corrections, other))
        else:
            mentions = [screen.mention, other][: 1 + (action != "root")]
            event = corrections.Correct(screen.document, getattr(make, action)(shown.resolution, *mentions))
        self.edit(number, EntitiesPage, event)

    @rule(number=TABS, weight=NUMBERS, value=st.integers(-3, 3))
    def move_a_weight(self, number, weight, value):
        screen = self.screens[number]
        name = pick(screen.model.base.weights, weight)
        if self.send(number, ExplorePage, MoveWeights(screen.model, screen.document, {name: value})):
            now = self.workspace.state.edited_for(screen.document)
            assert (now.name, now.base) == (screen.model.name, screen.model.base)
            assert now.model_for(screen.document).weights[name] == value

    @rule(number=TABS, choice=NUMBERS)
    def choose_a_model(self, number, choice):
        screen = self.screens[number]
        moved = {key: each.changes for key, each in self.workspace.state.models.items() if each.changes}
        names = [
            name
            for name in screen.state.model_names(screen.document)
            if not name.startswith(("rich", "encoder"))
        ]
        self.send(number, ExplorePage, UseModel(pick(names, choice), screen.document))
        assert {key: self.workspace.state.models[key].changes for key in moved} == moved

    @rule(
        number=TABS,
        action=st.sampled_from(["backward", "names-first", "full", "roots", "best-link", "reset"]),
    )
    def switch(self, number, action):
        screen = self.screens[number]
        if action == "reset":
            if self.send(number, ExplorePage, ResetWeights(screen.model, screen.document)):
                assert self.workspace.state.edited_for(screen.document).fixes == ()
        elif action in ("roots", "best-link"):
            self.send(number, ExplorePage, SetDecoder(action))
        else:
            self.send(number, ExplorePage, SetGraph(screen.model, screen.document, action))

    @rule(number=TABS)
    def apply_a_fix(self, number):
        self.redraw(number)
        screen = self.screens[number]
        if screen.snapshot is None:
            return
        page = screen.tab.page(DebugPage)
        request = mending.fix_request(page, page.explanation(screen.document, screen.mention), None)
        self.send(number, DebugPage, FindFix(request))
        if fix := mending.chosen_fix(page, request):
            assert self.send(
                number, DebugPage, ApplyFix(request, fix, mending.offer(page, request, fix).preview)
            )
            assert page.explanation(screen.document, screen.mention).root == request.wanted

    @precondition(lambda self: any(screen.model.fixes for screen in self.screens))
    @rule(number=TABS)
    def take_a_fix_back(self, number):
        screen = self.screens[number]
        for fix in screen.model.fixes[-1:]:
            if self.send(number, DebugPage, TakeBackFix(screen.model, screen.document, fix)):
                changes = self.workspace.state.edited_for(screen.document).changes
                assert {name: changes.get(name) for name in fix.before} == fix.before

    @rule(number=TABS)
    def train(self, number):
        before = set(self.workspace.state.runs)
        if self.send(number, TrainPage, Train()):
            (name,) = set(self.workspace.state.runs) - before
            self.workspace.state.runs[name].wait()
            assert name not in self.run_names
            self.run_names.append(name)

    @rule(number=TABS, choice=NUMBERS, delete=st.booleans())
    def use_or_delete_a_run(self, number, choice, delete):
        if runs := self.screens[number].state.runs:
            name, run = pick(runs.items(), choice)
            others = {other: each for other, each in self.workspace.state.runs.items() if each is not run}
            if delete:
                self.send(number, TrainPage, DeleteRun(name, run))
            elif run.result is not None:
                self.send(number, TrainPage, UseRun(name, run.result))
            assert others.items() <= self.workspace.state.runs.items()

    @rule(number=TABS, back=st.booleans())
    def undo_or_redo(self, number, back):
        tab, before = self.screens[number].tab, self.content()
        source, target = (self.past, self.future) if back else (self.future, self.past)
        was_behind = tab.is_behind
        tab.send(tab.page(DataPage), Undo() if back else Redo())
        told = [notice.is_refusal for notice in tab.take_notices()]
        if was_behind or not source:
            assert (self.content(), told) == (before, [True] * was_behind)
        else:
            assert (self.content(), told) == (source.pop(), [False])
            target.append(before)
        self.redraw(number)

    @rule(number=TABS, in_place=st.booleans())
    def save_and_open(self, number, in_place):
        tab = self.screens[number].tab
        file, shown, reader = tab.page(DataPage).workspace_file(), views(tab), new_tab([])
        reader.send(reader.page(DataPage), data_events.OpenWorkspace("saved.json", file))
        assert views(reader) == shown
        assert json.loads(reader.page(DataPage).workspace_file()) == json.loads(
            tab.page(DataPage).workspace_file()
        )
        if in_place:
            runs = list(self.workspace.state.runs)
            assert self.send(number, DataPage, data_events.OpenWorkspace("saved.json", file))
            assert (views(tab), list(self.workspace.state.runs)) == (shown, runs)

    @invariant()
    def every_pin_has_a_gold_cluster_to_itself(self):
        state = self.workspace.state
        for name, pinned in state.pins.items():
            labels = state.find(name).label_numbers[list(pinned)].tolist()
            assert min(labels) >= 0
            assert len(set(labels)) == len(labels)


class LearnAndRegions(RuleBasedStateMachine):
    """Whatever the order of lessons and settings, a lesson opens as it was shown and a reload keeps all."""

    def __init__(self):
        super().__init__()
        self.tab = new_tab(DOCUMENTS[:1])

    def send(self, kind, event):
        for _ in range(2):
            self.tab.send(self.tab.page(kind), event)
        assert self.tab.take_notices() == []

    @rule(screen=st.sampled_from(learn_events.screens()), check=st.booleans())
    def open_a_lesson(self, screen, check):
        self.send(LearnPage, learn_events.follow(learn_events.link_to(screen)))
        self.send(LearnPage, (learn_events.Check if check else learn_events.Reset)(screen))
        wanted = self.tab.page(LearnPage).data().picture.opens
        self.send(LearnPage, learn_events.OpenPicture(screen))
        if screen.part.page == "explore":
            assert self.tab.page(ExplorePage).snapshot().stored() == wanted.stored()
        else:
            assert self.tab.page(RegionsPage).settings().snapshot == wanted

    @rule(
        setting=st.sampled_from(
            [
                ("document", "bush"),
                ("mode", "Compare"),
                ("restarts", 3),
                ("max_steps", 5),
                ("features", ["nearness"]),
                ("seed", 2),
                ("example_l2", 2.0),
            ]
        )
    )
    def set_up_regions(self, setting):
        self.send(RegionsPage, Change(*setting))
        assert self.tab.page(RegionsPage).settings().snapshot.search.stopped_after is None

    @rule(value=st.integers(-2, 2))
    def move_the_start(self, value):
        shown = self.tab.page(RegionsPage).settings().snapshot
        self.send(RegionsPage, SetStart(shown.document.name, {shown.features.names[0]: value}))

    @rule()
    def reload(self):
        old, self.tab = self.tab, fork(self.tab)
        for kind in (LearnPage, RegionsPage, ExplorePage):
            assert msgspec.structs.asdict(self.tab.page(kind).state) == msgspec.structs.asdict(
                old.page(kind).state
            )


TestTwoTabs, TestLearnAndRegions = TwoTabs.TestCase, LearnAndRegions.TestCase
TestTwoTabs.settings = settings(max_examples=60, stateful_step_count=30)
TestLearnAndRegions.settings = settings(max_examples=20, stateful_step_count=12)
