"""Whom the gate of a personal server lets through, and with which cookies."""

import asyncio
import re

import pytest
from starlette.responses import HTMLResponse

from corewalk.app.hosting.gate import BROWSER_HEADER, Admission, Gate
from corewalk.app.hosting.store import Store

OWN = "127.0.0.1:8501"


def through(kind, headers, query="", server="127.0.0.1"):
    """The headers that reach the app, or None; and the messages that go back."""
    reached, sent = [], []

    async def app(scope, receive, send):
        reached.append({name.decode(): value.decode() for name, value in scope["headers"]})
        if kind == "http":
            await HTMLResponse("<head></head>")(scope, receive, send)

    async def send(message):
        sent.append(message)

    scope = {
        "type": kind,
        "method": "GET",
        "path": "/",
        "query_string": query.encode(),
        "server": (server, 8501),
    }
    scope["headers"] = [(name.encode(), value.encode()) for name, value in {"host": OWN, **headers}.items()]
    asyncio.run(Gate(app, Store(), Admission(hosts=["*.named.test"]))(scope, None, send))
    return next(iter(reached), None), sent


@pytest.mark.parametrize(
    ("headers", "let_in"),
    [
        ({}, True),
        ({"host": "localhost:8888"}, True),
        ({"host": "[::1]:8501"}, True),
        ({"host": "lab.named.test:8501"}, True),
        ({"host": "hub.test", "x-forwarded-for": "192.0.2.1"}, True),
        ({"host": "hub.test:8000"}, True),
        ({"host": "rebound.test:8501"}, False),
        ({"host": "rebound.test"}, False),
        ({"origin": "http://127.0.0.1:9000"}, False),
        ({"origin": "https://hub.test", "x-forwarded-host": "hub.test"}, True),
    ],
)
def test_a_socket_comes_from_this_machine_or_through_a_proxy(headers, let_in):
    headers = {"origin": f"http://{headers.get('host', OWN)}", "cookie": "corewalk=mine", **headers}
    reached, _ = through("websocket", headers)
    assert (reached is not None) == let_in
    assert reached is None or (reached[BROWSER_HEADER] and "origin" not in reached)


def test_an_unknown_address_gets_a_page_that_says_what_to_do():
    for reached, sent in (through("http", {"host": "hub.test"}), through("http", {}, server="192.0.2.1")):
        assert (reached, sent[0]["status"]) == (None, 403)
        assert b"X-Forwarded-For" in sent[1]["body"]


def test_behind_a_proxy_that_rewrites_the_host_only_the_browsers_own_page_gets_a_socket():
    _, sent = through("http", {"accept": "text/html", "cookie": "corewalk=mine"})
    query = "proof=" + re.search('data-proof="(.+?)"', sent[1]["body"].decode())[1]
    for cookie, let_in in (("corewalk=mine", True), ("corewalk=other", False), ("", False)):
        reached, _ = through("websocket", {"origin": "https://hub.test", "cookie": cookie}, query)
        assert (reached is not None) == let_in


@pytest.mark.parametrize("destination", ["document", "iframe"])
def test_only_a_frame_gets_cookies_that_cross_sites(destination):
    _, sent = through("http", {"accept": "text/html", "sec-fetch-dest": destination})
    crossing = [value for name, value in sent[0]["headers"] if name == b"set-cookie" and b"=None" in value]
    assert bool(crossing) == (destination == "iframe")
    assert all(value.endswith(b"Secure; Partitioned") for value in crossing)
