"""What `st.App` needs around the pages: the gate, plotly.js, the sliders' line, and the store's thread.

However the app is started, this is where a server that other machines can reach gets its token and limits.
"""

import gzip
import os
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

from corewalk.app.hosting.classes import ClassFiles, class_on, is_loopback
from corewalk.app.hosting.gate import Admission, Gate
from corewalk.app.hosting.store import STORE
from corewalk.app.streamlit import direct, internals
from corewalk.app.views.plot import PLOTLY_SCRIPT
from corewalk.core import limits, machine
from corewalk.encoder import source

PLOTLY_PATH = f"plotly-{plotly.__version__}.min.js"
EVERY_ADDRESS = ("0.0.0.0", "::")


def settings(warm_up: Callable[[], None]) -> dict[str, Any]:
    internals.let_callbacks_finish()
    address, port, files = _address(), st.get_option("server.port"), None
    if not is_loopback(address):
        machine.share()
    if machine.is_shared():
        internals.set_option("server.maxUploadSize", limits.VISITOR_UPLOAD_BYTES // 2**20)
        internals.set_option("client.showErrorDetails", "none")
        files = class_on(port, STORE.first_path)
        STORE.token = None if machine.is_on(machine.NO_TOKEN) else files.token
    alias = f"localhost:{port}" if address in ("127.0.0.1", *EVERY_ADDRESS) else None
    admission = Admission(STORE.token, st.get_option("server.allowedHosts") or ["*"], alias)
    # The gate checks the hosts instead, as Streamlit would refuse every proxy that keeps the Host header.
    internals.set_option("server.allowedHosts", ["*"])
    return {
        "middleware": [Middleware(Gate, STORE, admission)],
        "routes": [
            Route(f"/{{base:path}}{PLOTLY_PATH}", _plotly),
            Route(f"/{{base:path}}{direct.PATH}", direct.serve, methods=["POST"]),
        ],
        "lifespan": partial(_lifespan, warm_up, files),
    }


def join_link(seen_at: str | None = None) -> str:
    """`seen_at` is a browser's address for the app's first page, which is the right one behind a proxy."""
    return (seen_at or _first_page(_hosts()[0])) + (f"?token={STORE.token}" if STORE.token else "")


def _address() -> str:
    return st.get_option("server.address") or EVERY_ADDRESS[0]


def _hosts() -> list[str]:
    if _address() not in EVERY_ADDRESS:
        return [_address()]
    up = {name for name, link in psutil.net_if_stats().items() if link.isup}
    own = (each for name, listed in psutil.net_if_addrs().items() if name in up for each in listed)
    addresses = [each.address for each in own if each.family == socket.AF_INET]
    return [each for each in addresses if not is_loopback(each)] or ["127.0.0.1"]


def _first_page(host: str) -> str:
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    base = st.get_option("server.baseUrlPath").strip("/")
    origin = f"{scheme}://{f'[{host}]' if ':' in host else host}:{st.get_option('server.port')}"
    return f"{origin}/{base}/" if base else f"{origin}/"


def _welcome(files: ClassFiles | None) -> str:
    links = "".join(f"\n    {join_link(_first_page(host))}" for host in _hosts())
    if files is None:
        return f"corewalk is at:\n{links}\n"
    if STORE.token is None:
        lines = [f"The token is off, so anybody who can reach this machine can join:\n{links}\n"]
    else:
        lines = [f"Whoever has this link can join:\n{links}\n"]
        lines.append(f"The Present button shows it as a QR code. Its token is in {files.path}.")
        if files.is_new and machine.CLASS not in os.environ:
            lines.append(
                "The link is new. To keep one link on any port and with any files, give --class NAME."
            )
    if warning := files.address_warning(_hosts()):
        lines.append(f"warning: {warning}")
    return "\n".join(lines)


@asynccontextmanager
async def _lifespan(
    warm_up: Callable[[], None], files: ClassFiles | None, app: object
) -> AsyncIterator[None]:
    if machine.is_shared():
        if machine.is_on(machine.OFFER_ENCODER):
            source.offer_default()
        warm_up()
    with suppress(OSError):
        print(_welcome(files), flush=True)
    if not st.get_option("server.headless"):
        webbrowser.open(join_link())
    with STORE.running():
        yield


def _plotly(request: Request) -> Response:
    headers = {"cache-control": "private, max-age=31536000, immutable"}
    if "gzip" not in request.headers.get("accept-encoding", ""):
        return FileResponse(PLOTLY_SCRIPT, headers=headers)
    return Response(_packed_plotly(), 200, headers | {"content-encoding": "gzip"}, "text/javascript")


@cache
def _packed_plotly() -> bytes:
    """Compressed once, and not again for each student."""
    return gzip.compress(PLOTLY_SCRIPT.read_bytes(), 6)
