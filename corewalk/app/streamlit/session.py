"""Finding the visitor's workspace by their browser's cookie, and the tab whose state a new tab copies."""

import streamlit as st

from corewalk.app.controllers.tab import Notice, Tab
from corewalk.app.hosting.gate import BROWSER_HEADER
from corewalk.app.hosting.store import STORE
from corewalk.app.hosting.visit import Visit

VISIT, TAB_KEY, TAB, PROBLEM = "visit", "tab key", "tab", "problem"
# frame.js writes a tab's key to this cookie when the person enters or leaves the tab.
_TAB_COOKIE = "corewalk-tab"


def connect() -> Tab:
    """Call it first in every run and every callback."""
    state = st.session_state
    if VISIT not in state:
        opened = STORE.open(st.context.headers.get(BROWSER_HEADER) or None)
        key, new = opened.new_tab(st.context.cookies.get(_TAB_COOKIE))
        new.exercises = STORE.exercises
        state.update({TAB_KEY: key, TAB: new, VISIT: opened})
    STORE.attend(visit())
    visit().use(state[TAB_KEY], tab())
    return tab()


def tell_problem() -> None:
    """Report each problem with saving once. The Data page shows it for as long as it lasts."""
    problem = STORE.problem(visit())
    if problem != st.session_state.get(PROBLEM):
        st.session_state[PROBLEM] = problem
        tab().notices.append(Notice(problem or "Your work is being saved again", is_refusal=bool(problem)))


def visit() -> Visit:
    return st.session_state[VISIT]


def tab() -> Tab:
    return st.session_state[TAB]
