"""Finding the visitor's workspace and tab again after a reload, by random ids in the address."""

import secrets
import threading
import time
from collections.abc import Callable, Sequence

import streamlit as st
from cachetools import LRUCache

from corewalk.pages.tab import Tab, TabState
from corewalk.text.document import Document
from corewalk.workspace import Workspace
from corewalk.workspace.samples import samples

IDLE_SECONDS = 24 * 3600
WORKSPACE, TAB = "w", "t"
_TABS_KEPT = 16


class Visit:
    """A workspace, and the states of the tabs that were lately open on it. `latest` is the one last used."""

    def __init__(self, workspace: Workspace) -> None:
        self.key = secrets.token_urlsafe(12)
        self.workspace = workspace
        self.tabs: LRUCache[str, TabState] = LRUCache(_TABS_KEPT)
        self.latest = TabState()
        self.seen = 0.0

    def new_tab(self, like: str | None) -> tuple[str, Tab]:
        """A reload cannot be told from a copied address, so each gets a copy of the tab that it names."""
        with self.workspace.lock:
            return secrets.token_urlsafe(4), Tab(
                self.workspace, self.tabs.get(like or "", self.latest).fork()
            )

    def use(self, key: str, tab: Tab) -> None:
        with self.workspace.lock:
            self.latest = self.tabs[key] = tab.state


class Store:
    """The workspaces of all visitors. One that nobody has touched for a day is dropped."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        # What a new visitor starts with, before the samples.
        self.documents: Sequence[Document] = ()
        self._clock = clock
        self._visits: dict[str, Visit] = {}
        self._lock = threading.Lock()

    def open(self, key: str | None) -> Visit:
        """The one with this id, or a new one. Only the store makes ids, so none can be guessed."""
        with self._lock:
            visit = self._visits.get(key or "")
            if visit is None:
                visit = Visit(
                    Workspace([*self.documents, *(sample.document for sample in samples().values())])
                )
                self._visits[visit.key] = visit
            visit.seen = self._clock()
            for idle in [other for other in self._visits.values() if visit.seen - other.seen > IDLE_SECONDS]:
                self._visits.pop(idle.key).workspace.stop_jobs()
            return visit


STORE = Store()


def connect() -> Tab:
    """Call it first in every run."""
    state = st.session_state
    visit = STORE.open(state.get(WORKSPACE) or st.query_params.get(WORKSPACE))
    if state.get(WORKSPACE) != visit.key:
        state[TAB], state["tab"] = visit.new_tab(st.query_params.get(TAB))
        state[WORKSPACE] = visit.key
    visit.use(state[TAB], state["tab"])
    return tab()


def tab() -> Tab:
    return st.session_state["tab"]


def ids() -> dict[str, str]:
    return {name: st.session_state[name] for name in (WORKSPACE, TAB)}
