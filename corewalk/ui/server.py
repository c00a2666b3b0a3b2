"""What `st.App` needs around the pages: the gate, plotly.js, the sliders' line, and the store's thread."""

import gzip
import ipaddress
import socket
import webbrowser
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import cache, partial
from typing import Any

import plotly
import psutil
import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from corewalk.hosting.gate import Gate
from corewalk.hosting.store import STORE
from corewalk.ui import direct
from corewalk.views.plot import PLOTLY_SCRIPT

PLOTLY_PATH = f"plotly-{plotly.__version__}.min.js"
_EVERY_ADDRESS = ("0.0.0.0", "::")


def settings(warm_up: Callable[[], None]) -> dict[str, Any]:
    return {
        "middleware": [Middleware(Gate, STORE)],
        "routes": [
            Route(f"/{{base:path}}{PLOTLY_PATH}", _plotly),
            Route(f"/{{base:path}}{direct.PATH}", direct.serve, methods=["POST"]),
        ],
        "lifespan": partial(_lifespan, warm_up),
    }


def join_link(seen_at: str | None = None) -> str:
    """`seen_at` is where a browser has the app, which is the right address behind a proxy."""
    base = st.get_option("server.baseUrlPath").strip("/")
    return f"{seen_at or _origins()[0]}/{base}?token={STORE.token}"


def is_local(host: str) -> bool:
    """Whether, on any machine, it means that machine itself."""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback or host in _EVERY_ADDRESS
    return host == "localhost"


def _origins() -> list[str]:
    hosts = [st.get_option("server.address") or "localhost"]
    if hosts[0] in _EVERY_ADDRESS:
        up = {name for name, link in psutil.net_if_stats().items() if link.isup}
        own = (each for name, listed in psutil.net_if_addrs().items() if name in up for each in listed)
        addresses = [each.address for each in own if each.family == socket.AF_INET]
        hosts = [each for each in addresses if not is_local(each)] or ["127.0.0.1"]
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    port = st.get_option("server.port")
    return [f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}" for host in hosts]


@asynccontextmanager
async def _lifespan(warm_up: Callable[[], None], app: object) -> AsyncIterator[None]:
    if STORE.token:
        warm_up()
        links = "".join(f"\n    {join_link(origin)}" for origin in _origins())
        with suppress(OSError):
            print(f"Whoever has this link can join:\n{links}\n\nPresent shows it as a QR code.", flush=True)
    if not st.get_option("server.headless"):
        webbrowser.open(join_link() if STORE.token else join_link().partition("?")[0])
    with STORE.running():
        yield


def _plotly(request: Request) -> Response:
    headers = {"cache-control": "private, max-age=31536000, immutable"}
    if "gzip" not in request.headers.get("accept-encoding", ""):
        return FileResponse(PLOTLY_SCRIPT, headers=headers)
    return Response(_packed_plotly(), 200, headers | {"content-encoding": "gzip"}, "text/javascript")


@cache
def _packed_plotly() -> bytes:
    """Once, and not for each student."""
    return gzip.compress(PLOTLY_SCRIPT.read_bytes(), 6)
