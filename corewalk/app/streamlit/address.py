"""The address bar: following a link once, and keeping the browser's history correct.

Each change of `st.query_params` adds an entry to the history, and Back would then open a link again or
visit a half-written address. So only a move between screens of Learn adds an entry. For every other
change, frame.js rewrites the current entry.
"""

from urllib.parse import urlencode

import streamlit as st

from corewalk.app.controllers.explore import ExplorePage, OpenCopy, OpenLink
from corewalk.app.controllers.tab import Tab
from corewalk.app.hosting.store import STORE
from corewalk.app.streamlit import components, host

# The query that Streamlit last reported, and the page and query that the address bar shows.
_REPORTED, _SHOWN = "reported query", "shown address"


def keep(tab: Tab, page: str) -> None:
    """Follow an address that the person navigated to, then set the address to match what is shown."""
    state, wanted = st.session_state, dict[str, str]()
    query = {name: st.query_params.get_all(name) for name in st.query_params}
    is_new = query != state.get(_REPORTED)
    if is_new and "sample" in query:
        tab.send(tab.page(ExplorePage), OpenLink(query))
    elif is_new and "view" in query:
        host.queue(tab.page(ExplorePage), lambda: OpenCopy(STORE.shared(query["view"][-1])))
        host.deliver()
    if page == "learn":
        # Imported here, as the lessons train their models on import.
        from corewalk.app.controllers.learn.page import LearnPage, follow, link_to

        learn = tab.page(LearnPage)
        if is_new and (event := follow(st.query_params.to_dict())):
            tab.send(learn, event)
        wanted = link_to(learn.screen(), learn.state.offered_as)
    last_page, last_query = state.get(_SHOWN, (None, None))
    state[_REPORTED], state[_SHOWN] = query, (page, wanted)
    if not is_new and page == last_page and wanted != last_query:
        _tell_streamlit()
    _frame()


def shown_query() -> dict[str, str]:
    return st.session_state[_SHOWN][1]


@st.fragment
def _frame() -> None:
    # Streamlit must learn of a rewritten address too: a phone that slept would open its link again.
    components.frame(urlencode(shown_query()), on_rewritten=_tell_streamlit)


def _tell_streamlit() -> None:
    """Set Streamlit's query. This adds a history entry, unless the address bar already has the query."""
    st.session_state[_REPORTED] = {name: [value] for name, value in shown_query().items()}
    st.query_params.from_dict(shown_query())
