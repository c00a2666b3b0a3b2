import os

import pytest
from streamlit.testing.v1 import AppTest

from corewalk.ui.session import PARAMETER, STORE
from tests.browser import CHROMIUM, Visitor, chromium, serving


@pytest.fixture(scope="session")
def server():
    with serving() as (url, _):
        yield url


@pytest.fixture(scope="package")
def browser():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with chromium() as running:
        yield running


@pytest.fixture
def visitor(browser, server):
    """A new visitor in Chromium, who must meet no script error and reach no other host."""
    person = Visitor(browser, server)
    yield person
    person.context.close()
    assert person.faults == []


@pytest.fixture
def stored():
    key, space = STORE.open(None)
    yield key, space
    space.stop_jobs()


@pytest.fixture
def workspace(stored):
    """The workspace that `open_page` shows. It starts with the samples."""
    return stored[1]


def _one_page(name):
    from importlib import import_module

    from corewalk.ui import safe

    with safe.refusals():
        import_module(f"corewalk.ui.pages.{name}").page()
    safe.show_refusals()


@pytest.fixture
def open_page(stored):
    """Runs one page under AppTest, which has no JavaScript."""

    def run(name):
        app = AppTest.from_function(_one_page, args=(name,), default_timeout=60)
        app.session_state[PARAMETER] = stored[0]
        assert not app.run().exception
        return app

    return run
