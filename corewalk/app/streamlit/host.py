"""Carrying events from Streamlit's widgets to the pages' controllers, and their notices back.

A widget's callback only queues its event. The run then delivers typed values before actions, so that a
button acts on a number that arrives together with its click.
"""

from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec

import streamlit as st

from corewalk.app.controllers.events import Event
from corewalk.app.controllers.page import Page
from corewalk.app.controllers.tab import Notice
from corewalk.app.hosting.turns import REPLIES
from corewalk.app.streamlit import internals, safe, session, waiting
from corewalk.core.exceptions import CorewalkError

Arguments = ParamSpec("Arguments")

POLL_SECONDS = 0.5
_QUEUE, _IS_POLLING = "events", "is polling"
_IN_FRAGMENT = ContextVar("in a fragment", default=False)


def queue(page: Page[Any], make: Callable[[], Event | None], is_value: bool = False) -> None:
    """Queue an event from a widget's callback. `make` may raise a `CorewalkError`, or return None."""
    session.connect()
    try:
        if (event := make()) is not None:
            st.session_state.setdefault(_QUEUE, []).append((not is_value, page, event))
    except CorewalkError as error:
        page.tab.notices.append(Notice(str(error), is_refusal=True))


def unless_stale(callback: Callable[[], None], ignore: Callable[[], None]) -> Callable[[], None]:
    """Wrap a widget's callback. A fragment's run reports every widget, perhaps with an outdated value.

    A real change to a widget outside all fragments runs the whole page, so a fragment's run ignores it. On a
    busy machine a poll can carry the change first; `ignore` must then let the next run see it as a change.
    """

    def hear() -> None:
        if internals.is_fragment_run():
            ignore()
        else:
            callback()

    return callback if _IN_FRAGMENT.get() else hear


def unless_polled(callback: Callable[[], None]) -> Callable[[], None]:
    """Wrap a button's callback to ignore a click that a poll carries. The page's run delivers it again."""

    def hear() -> None:
        if not (internals.is_fragment_run() and st.session_state.get(_IS_POLLING)):
            callback()

    return callback if _IN_FRAGMENT.get() else hear


def deliver() -> None:
    tab = session.tab()
    st.session_state[_IS_POLLING] = False
    # The lock also makes this run wait for an earlier one, which may still be reading a long text.
    with tab.workspace.lock, waiting.bar(tab, "Reading the text…"):
        for _, page, event in sorted(st.session_state.pop(_QUEUE, ()), key=lambda entry: entry[0]):
            page.tab.send(page, event)


def show_notices() -> None:
    session.tell_problem()
    notices = session.tab().notices
    while notices:
        st.toast(
            safe.sentence(notices[0].text),
            icon="⚠️" if notices[0].is_refusal else None,
            duration="long" if notices[0].is_refusal else 6,
        )
        # Removed only after it is shown, because the next click may interrupt this run.
        del notices[0]


def fragment(draw: Callable[Arguments, None], run_every: float | None = None) -> Callable[Arguments, None]:
    """A part of a page that reruns by itself. The whole page reruns if another tab changed the workspace."""

    @wraps(draw)
    def run(*arguments: Arguments.args, **named: Arguments.kwargs) -> None:
        tab = session.connect()
        deliver()
        st.session_state[_IS_POLLING] = run_every is not None
        if tab.is_behind:
            st.rerun(scope="app")
        before = _IN_FRAGMENT.set(True)
        try:
            with REPLIES.take():
                draw(*arguments, **named)
        finally:
            _IN_FRAGMENT.reset(before)
        show_notices()

    return st.fragment(run, run_every=run_every)


def polling(draw: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """A fragment that watches a job. It should run the whole page again once the job has ended."""
    return fragment(draw, POLL_SECONDS)
