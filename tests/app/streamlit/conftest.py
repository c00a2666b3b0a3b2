import os
import secrets

import pytest
from streamlit.testing.v1 import AppTest

from corewalk.app.controllers import tab as tabs
from corewalk.app.hosting.store import STORE
from corewalk.app.streamlit.session import TAB, TAB_KEY, VISIT
from tests.browser import CHROMIUM, Visitor, chromium, lasting_profile, serving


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


@pytest.fixture(scope="package")
def profile(browser, tmp_path_factory):
    yield (context := lasting_profile(browser, tmp_path_factory.mktemp("profile")))
    context.close()


@pytest.fixture
def visitor(browser, profile, server):
    """A new visitor in Chromium, who must meet no script error and reach no other host."""
    blank = profile.pages[0]
    stored = {"origin": server, "storageTypes": "cookies,local_storage"}
    profile.new_cdp_session(blank).send("Storage.clearDataForOrigin", stored)
    yield (person := Visitor(browser, server, context=profile))
    for page in profile.pages[1:]:
        page.close()
    assert person.faults == []


@pytest.fixture
def visit(monkeypatch):
    monkeypatch.setattr(tabs, "QUICK_SECONDS", 60)
    yield (opened := STORE.open(secrets.token_hex()))
    opened.workspace.stop_jobs()


@pytest.fixture
def tab(visit):
    """The tab that `open_page` shows. Its workspace starts with the samples."""
    return tabs.Tab(visit.workspace)


def _one_page(name):
    from importlib import import_module

    from corewalk.app.streamlit import app, safe

    app.run(name, safe.refusals()(import_module(f"corewalk.app.streamlit.pages.{name}").draw))


@pytest.fixture
def open_page(visit, tab):
    """Runs one page under AppTest, which has no JavaScript."""

    def run(name):
        app = AppTest.from_function(_one_page, args=(name,), default_timeout=60)
        for key, value in ((VISIT, visit), (TAB_KEY, "test"), (TAB, tab)):
            app.session_state[key] = value
        assert not app.run().exception
        return app

    return run
