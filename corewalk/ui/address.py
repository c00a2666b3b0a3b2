"""The address bar: following a link once, and keeping the browser's history true.

Each change of `st.query_params` adds an entry to the history, and Back would then open a link again or
visit a half-written address. So Python changes it only for a move between screens of Learn, and frame.js
rewrites the present entry for all else.
"""

from urllib.parse import urlencode

import streamlit as st

from corewalk.pages.explore import ExplorePage, OpenLink
from corewalk.pages.tab import Tab
from corewalk.ui import components, session

# The query that Streamlit last reported, and the page and query that the address bar shows.
_REPORTED, _SHOWN = "reported query", "shown address"


def keep(tab: Tab, page: str) -> None:
    """Act on an address that the person went to, then make it that of what is shown."""
    state = st.session_state
    query = {name: st.query_params.get_all(name) for name in st.query_params}
    is_new, state[_REPORTED] = query != state.get(_REPORTED), query
    if is_new and "sample" in query:
        tab.send(tab.page(ExplorePage), OpenLink(query))
    wanted = session.ids()
    if page == "learn":
        # Imported here, as the lessons train their models on import.
        from corewalk.pages.learn.page import LearnPage, follow, link_to

        learn = tab.page(LearnPage)
        if is_new and (event := follow(st.query_params.to_dict())):
            tab.send(learn, event)
        wanted = link_to(learn.screen()) | wanted
        if not is_new and state[_SHOWN][0] == page and state[_SHOWN][1] != wanted:
            st.query_params.from_dict(wanted)
            state[_REPORTED] = {name: [value] for name, value in wanted.items()}
    state[_SHOWN] = page, wanted
    components.frame(urlencode(wanted))


def shown_query() -> dict[str, str]:
    return st.session_state[_SHOWN][1]
