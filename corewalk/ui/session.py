"""Finding the visitor's workspace again after a reload, by a random id in the URL."""

import secrets
import threading
import time
from collections.abc import Callable, Sequence

import streamlit as st

from corewalk.text.document import Document
from corewalk.workspace import Workspace
from corewalk.workspace.samples import samples

IDLE_SECONDS = 24 * 3600
PARAMETER = "w"


class Store:
    """The workspaces of all visitors. One that nobody has touched for a day is dropped."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        # What a new visitor starts with, before the samples.
        self.documents: Sequence[Document] = ()
        self._clock = clock
        self._held: dict[str, tuple[Workspace, float]] = {}
        self._lock = threading.Lock()

    def open(self, key: str | None) -> tuple[str, Workspace]:
        """The workspace with this id, or a new one. Only the store makes ids, so none can be guessed."""
        with self._lock:
            now = self._clock()
            if key is not None and key in self._held:
                workspace = self._held[key][0]
            else:
                key = secrets.token_urlsafe(12)
                workspace = Workspace([*self.documents, *(sample.document for sample in samples().values())])
            self._held[key] = workspace, now
            for idle in [other for other, (_, seen) in self._held.items() if now - seen > IDLE_SECONDS]:
                self._held.pop(idle)[0].stop_jobs()
            return key, workspace


STORE = Store()


def workspace() -> Workspace:
    key, found = STORE.open(st.session_state.get(PARAMETER) or st.query_params.get(PARAMETER))
    st.session_state[PARAMETER] = key
    return found


def keep_in_url() -> None:
    """Streamlit empties the query on each change of page."""
    if st.query_params.get(PARAMETER) != st.session_state[PARAMETER]:
        st.query_params[PARAMETER] = st.session_state[PARAMETER]
