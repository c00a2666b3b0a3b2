"""One browser's workspace and tabs: saving them, dropping them from memory, and restoring them."""

import secrets
import threading
from collections.abc import Sequence
from typing import Any
from weakref import WeakSet

from corewalk.app.controllers.tab import Selection, Tab, TabState
from corewalk.app.hosting import records
from corewalk.app.hosting.database import Record
from corewalk.app.workspace import Job, State, Workspace
from corewalk.app.workspace.samples import samples
from corewalk.app.workspace.storage import number_jobs_after, with_jobs_of
from corewalk.display.words import first_few
from corewalk.text.document import Document

_TABS_KEPT = 12

# What decides whether to save: the workspace's state, which jobs have ended, and the tabs' states.
Mark = tuple[State, object, object]


class Visit:
    """Attributes:
    key: its name in the database; None for a browser that keeps no cookie.
    stamp, base: the last saved record's stamp, and the workspace's state in that record.
    saved: what `mark` gave when that record was made.
    is_asleep: the workspace is empty, and its content is in the database alone.
    unreadable: why its record could not be opened. That record is then left as it is.
    unsaved: why the last save failed.
    """

    def __init__(self, key: str | None, offered: Sequence[Document]) -> None:
        self.key, self._offered = key, offered
        self._given = [*offered, *(sample.document for sample in samples().values())]
        self.workspace = Workspace(self._given, owner=key)
        self._start = self.base = self.workspace.state
        self._offered_before: list[str] = []
        self._states: dict[str, TabState] = {}
        self._tabs: WeakSet[Tab] = WeakSet()
        self._users: WeakSet[threading.Thread] = WeakSet()
        self.seen = 0.0
        self.is_asleep = False
        self.stamp: str | None = None
        self.unreadable: str | None = None
        self.unsaved: str | None = None
        self.saved: Mark | None = self.mark()

    def new_tab(self, like: str | None) -> tuple[str, Tab]:
        """A reload looks like a new tab, so both copy the state of the tab named `like`, or of the latest."""
        with self.workspace.lock:
            latest = next(reversed(self._states.values()), TabState())
            tab = Tab(self.workspace, self._states.get(like or "", latest).fork())
            self._tabs.add(tab)
            return secrets.token_hex(4), tab

    def use(self, key: str, tab: Tab) -> None:
        with self.workspace.lock:
            others = [each for each in self._states.items() if each[0] != key]
            self._states = dict([*others[1 - _TABS_KEPT :], (key, tab.state)])

    def attend(self, now: float) -> None:
        """The visit stays in memory for as long as the calling thread lives."""
        self.seen = now
        self._users.add(threading.current_thread())

    @property
    def is_busy(self) -> bool:
        return any(thread.is_alive() for thread in self._users) or bool(self.workspace.running_jobs)

    def mark(self) -> Mark:
        """A cheap summary that differs from an earlier one whenever there is something new to save."""
        state = self.workspace.state
        held: list[Job[Any]] = [*state.runs.values(), *state.evaluations.values()]
        jobs = [(job.result is None, job.error) for job in held]
        tabs = [(key, tab.selection, dict(tab.pages)) for key, tab in self._states.items()]
        return state, jobs, [tab for tab in tabs if tab[1:] != (Selection(), {})]

    def record(self, state: State) -> Record:
        assert self.key is not None
        offered = dict.fromkeys([*self._offered_before, *(each.gold_digest for each in self._offered)])
        tabs: dict[str, Any] = {key: tab.stored() for key, tab in self._states.items()}
        return records.work_record(self.key, self.workspace, state, tabs, list(offered))

    def restore(self, record: Record) -> None:
        """Load this visit's record, and keep whatever has been done here since the last save."""
        if not record.body:
            self.erase()
        elif self.is_asleep or (self.stamp is None and not self._states):
            saved, self.base = self._read(record)
            self.workspace.reset(with_jobs_of(self.workspace, saved.workspace, self.base))
            self._states = self._states or {key: TabState.restore(tab) for key, tab in saved.tabs.items()}
            self.saved, self.is_asleep = self.mark(), False
        else:
            has_changed = self.mark() != self.saved
            self.base = self.take_in(record, self.base)
            self.saved = None if has_changed else self.mark()
        self.stamp = record.stamp

    def take_in(self, record: Record, base: State | None = None) -> State:
        """Merge the record into the workspace, and return the record's state.

        `base` is the state that both began with. By default it is a new visitor's.
        """
        saved, theirs = self._read(record)
        workspace, before = self.workspace, self.workspace.state
        number_jobs_after(workspace, saved.workspace)
        workspace.take_in(base or self._start, theirs)
        # A name that neither side had belongs to a copy, made where both had changed the same thing.
        copies = _names(workspace.state) - _names(before) - _names(theirs)
        for tab in self._tabs if copies else ():
            tab.tell(
                "Your work was also changed elsewhere, so both versions are kept. This one is "
                f"now called {first_few(sorted(copies), 3)}"
            )
        open_here = {key: own for key, own in self._states.items() if any(own is t.state for t in self._tabs)}
        states = self._states | {key: TabState.restore(tab) for key, tab in saved.tabs.items()}
        others = [each for each in states.items() if each[0] not in open_here]
        self._states = dict([*others, *open_here.items()][-_TABS_KEPT:])
        return theirs

    def _read(self, record: Record) -> tuple[records.Saved, State]:
        """The state includes any handouts that the visitor has not been given yet."""
        saved, state = records.restore_work(record, self._given)
        self._offered_before = list(dict.fromkeys([*self._offered_before, *saved.offered]))
        new = (each for each in self._offered if each.gold_digest not in saved.offered)
        return saved, state.with_documents(new)[0]

    def sleep(self) -> None:
        self._clear(State())
        self.is_asleep = True

    def start_afresh(self, tab: Tab) -> None:
        """Return to a new visitor's workspace. Undo brings the work back."""
        with self.workspace.lock:
            self.workspace.stop_jobs()
            self.workspace.apply("starting afresh", self._start)
            tab.restore({})

    def erase(self) -> None:
        """Reset to a new visitor's state, with nothing to undo."""
        for tab in self._tabs:
            tab.restore({})
        self._states, self._offered_before = {}, []
        self.stamp = self.unreadable = self.unsaved = None
        self.is_asleep = False
        self.workspace.revision += 1
        self.workspace.runs_started = self.workspace.evaluations_started = 0
        self._clear(self._start)

    def _clear(self, state: State) -> None:
        self.workspace.reset(state)
        self.base = state
        for tab in self._tabs:
            tab.forget_results()
        for kept in self._states.values():
            kept.searches.clear()
        self.saved = self.mark()


def _names(state: State) -> set[str]:
    return {*(each.name for each in state.documents), *(name for _, name in state.models), *state.runs}
