"""A real server for a class, on loopback."""

import asyncio
import http.client
import os
import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import corewalk
from benchmarks.simulated_tab import SimulatedTab
from corewalk.app.hosting.classes import ClassFiles
from corewalk.app.streamlit.server import PLOTLY_PATH
from corewalk.core.exceptions import CorewalkError
from tests.browser import app_with, serving


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    log = (home := tmp_path_factory.mktemp("class")) / "log"
    with log.open("w") as file, pytest.MonkeyPatch.context() as patch:
        patch.setenv("COREWALK_HOME", str(home))
        with serving(app_with("--host", "127.0.0.1"), log=file) as (url, _):
            token = (home / "token").read_text()
            ask(url, "/")
            yield url, token, log


def ask(url, path, method="GET", **headers):
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    connection.request(method, path, headers={"Host": "class.test", **headers})
    (response := connection.getresponse()).read()
    connection.close()
    return response


def opens_socket(url, cookie, origin="http://class.test"):
    with socket.create_connection(("127.0.0.1", urlsplit(url).port)) as own:
        try:
            with connect(
                "ws://class.test/_stcore/stream",
                sock=own,
                origin=origin,
                additional_headers={"Cookie": cookie},
            ):
                return True
        except InvalidStatus:
            return False


def test_the_join_link_is_printed(served):
    url, token, log = served
    assert f"{url}/?token={token}" in log.read_text()


@pytest.mark.parametrize("query", ["", "?token=", "?token=wrong"])
def test_nothing_is_served_without_the_token(served, query):
    url = served[0]
    for path in ("/", "/data", "/_stcore/health", "/media/a.json", "/favicon.png", f"/{PLOTLY_PATH}"):
        assert ask(url, path + query).status == 403
    assert ask(url, f"/_stcore/upload_file/a/b{query}", "PUT").status == 403
    assert ask(url, f"/move{query}", "POST").status == 403
    assert not opens_socket(url, "corewalk=mine")


def test_the_token_leaves_the_address_and_lets_a_browser_in_under_any_host_name(served):
    url, token, _ = served
    joined = ask(url, f"/learn?lesson=game&token={token}")
    assert (joined.status, joined.getheader("location")) == (303, "./learn?lesson=game")
    cookie = joined.getheader("set-cookie").partition(";")[0]
    page = ask(url, "/learn", Cookie=cookie, Accept="text/html")
    assert page.status == 200
    assert "HttpOnly" in page.getheader("set-cookie")
    assert opens_socket(url, cookie)
    assert not opens_socket(url, cookie, origin="http://class.test:81")


def test_behind_https_the_cookies_are_secure(served):
    url, token, _ = served
    assert "Secure" in ask(url, f"/?token={token}", **{"X-Forwarded-Proto": "https"}).getheader("set-cookie")


def test_a_second_class_has_a_token_of_its_own_and_keeps_it(served):
    second, third = ClassFiles("another class"), ClassFiles("a third")
    assert len({served[1], second.token, third.token}) == 3
    assert ClassFiles("another class").token == second.token
    assert second.path.stat().st_mode & 0o777 == 0o600 or os.name == "nt"
    assert ask(served[0], f"/?token={second.token}").status == 403


def test_the_token_of_an_earlier_release_goes_to_the_first_class(tmp_path, monkeypatch):
    monkeypatch.setenv("COREWALK_HOME", str(tmp_path))
    (tmp_path / "token").write_text("kept\n")
    assert [ClassFiles(name).token == "kept" for name in ("one", "other", "one")] == [True, False, True]


def test_an_address_that_may_change_or_has_changed_is_warned_of(tmp_path, monkeypatch):
    monkeypatch.setenv("COREWALK_HOME", str(tmp_path))
    hosts = ("127.0.0.1", "192.0.2.1", "192.0.2.2", "class.test", "class.test")
    local, first, moved, named, again = (ClassFiles("one").address_warning([host]) for host in hosts)
    assert local is again is None
    assert "--host NAME" in first
    assert ("last served at 192.0.2.1" in moved, "last served at 192.0.2.2" in named) == (True, True)


SETTINGS = """
import os, sys
from streamlit import config
config.get_config_options(options_from_flags={"server.address": sys.argv[1]})
from corewalk.core import machine
from corewalk.app.streamlit import server
admission = server.settings(print)["middleware"][0].args[1]
print(bool(admission.token), machine.is_shared(), config.get_option("server.maxUploadSize"))
"""


@pytest.mark.parametrize(
    ("address", "no_token", "expected"),
    [("0.0.0.0", "", "True True 60"), ("", "0", "True True 60"), ("192.0.2.1", "1", "False True 60")],
)
def test_whoever_listens_beyond_loopback_gets_the_token_and_the_limits(tmp_path, address, no_token, expected):
    """As `streamlit run app.py --server.address`, but without listening there."""
    environment = os.environ | {"COREWALK_HOME": str(tmp_path), "COREWALK_NO_TOKEN": no_token}
    printed = subprocess.check_output([sys.executable, "-c", SETTINGS, address], env=environment, text=True)
    assert printed.strip() == expected


def test_visitors_cannot_name_an_encoder(monkeypatch):
    monkeypatch.setenv("_COREWALK_SHARED", "1")
    with pytest.raises(CorewalkError, match="server"):
        corewalk.train(corewalk.loads("[Ada]1 left. [She]1 ran."), features="encoder", encoder="some/other")


@pytest.mark.slow
def test_all_but_the_last_two_seconds_outlast_kill_9(tmp_path, monkeypatch):
    monkeypatch.setenv("COREWALK_HOME", str(tmp_path))
    tab = SimulatedTab()

    async def work(url):
        await tab.join(url)
        await tab.set("data.text", string_value="Zebedee met Bo. He smiled.")
        await tab.click("Read it")
        await tab.tell("weights", {"values": {"stop": 2.125}, "gesture": "a", "serial": "a"})

    with serving() as (url, _):
        asyncio.run(work(url))
        time.sleep(2)
    again = SimulatedTab(tab.cookies)
    with serving() as (url, _):
        asyncio.run(again.join(url))
    assert "Zebedee" in again.views["text"]
    assert "2.125" in again.views["weights"]
    assert tab.errors == again.errors == []


async def start_training(tab, served, restarts):
    await tab.join(f"{served[0]}/?token={served[1]}")
    await tab.go("train")
    await tab.set("train.restarts", double_value=restarts)
    await tab.click("Train")


def test_a_poll_that_reports_a_widget_as_it_was_changes_nothing(served):
    async def train(tab):
        await start_training(tab, served, restarts=5000)
        await tab.run(
            {tab.widgets["train.section"]: {"string_array_value": {"data": ["Model files"]}}}, tab.polling
        )
        await tab.run()
        assert tab.polling
        await tab.click("Stop")

    asyncio.run(train(SimulatedTab()))


def test_no_click_or_number_is_lost_while_a_fit_is_drawn_live(served):
    async def train(tab):
        await start_training(tab, served, restarts=200)
        # On a busy machine a poll carries a change before the run that the change asks for.
        await tab.run({tab.widgets["train.l2"]: {"double_value": 7}}, tab.polling)
        await tab.set("train.l2", double_value=7)
        # The next request arrives before the server has looked at this click.
        await tab.send({tab.widgets["Stop"]: {"trigger_value": True}})
        for _ in range(5):
            await tab.send()
        for _ in range(100):
            await asyncio.sleep(0.1)
            await tab.run()
            if "Delete" in tab.widgets:
                break
        await tab.click("Train")
        for _ in range(100):
            await tab.run()
            if any("l2 7," in title for title in tab.options["train.run"]):
                return await tab.click("Stop")
        raise AssertionError(tab.options["train.run"])

    asyncio.run(train(SimulatedTab()))
