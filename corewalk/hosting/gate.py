"""What every request passes first: the check of the token, and the cookie that names a browser."""

import hashlib
import secrets
from collections import Counter
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from corewalk.core import machine
from corewalk.hosting.database import create_private
from corewalk.hosting.store import Store

COOKIE = "corewalk"
# How the gate tells the app whose socket this is. It never comes from outside.
BROWSER_HEADER = "x-corewalk-browser"
# The longest that browsers allow. Each visit renews it.
_COOKIE_SECONDS = 400 * 24 * 3600
_REFUSAL = """<!doctype html><meta name="viewport" content="width=device-width"><title>corewalk</title>
<body style="font: 1.1rem/1.5 sans-serif; margin: 2rem"><h1>Open the join link first</h1>
<p>This corewalk server is for those who have its join link. Scan the QR code, or ask whoever runs the server
for the link, and then open this address again. Your browser must accept this site's cookies.</p>"""


def lasting_token() -> str:
    """The same after a restart, so that nobody has to join again."""
    path, token = machine.home("data") / "token", secrets.token_urlsafe(16)
    with suppress(OSError, ValueError):
        create_private(path)
        if kept := path.read_text("ascii").strip():
            return kept
        path.write_text(token)
    return token


class Gate:
    def __init__(self, app: ASGIApp, store: Store) -> None:
        self._app, self._store = app, store

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        if self._store.token and (answer := _check(request, self._store.token)):
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close", "code": 1008})
            return await answer(scope, receive, send)
        secret = request.cookies.get(COOKIE)
        if scope["type"] == "websocket":
            key = _digest(secret) if secret and _is_from_this_site(request) else None
            return await self._connect(key, scope, receive, send)
        if scope["method"] != "GET" or "text/html" not in request.headers.get("accept", ""):
            return await self._app(scope, receive, send)

        async def with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                cookie = _cookie(request, COOKIE, secret or secrets.token_urlsafe(24))
                MutableHeaders(scope=message).append("set-cookie", cookie)
            await send(message)

        await self._app(scope, receive, with_cookie)

    async def _connect(self, key: str | None, scope: Scope, receive: Receive, send: Send) -> None:
        MutableHeaders(scope=scope)[BROWSER_HEADER] = key or ""
        self._store.sockets.update([key])
        try:
            await self._app(scope, receive, send)
        finally:
            self._store.sockets -= Counter([key])


def _check(request: HTTPConnection, token: str) -> Response | None:
    """What to answer in the app's place."""
    # Cookies ignore ports, and another class may be served from the same machine.
    name = f"{COOKIE}-token-{_digest(token)[:8]}"

    def is_right(shown: str) -> bool:
        return secrets.compare_digest(_digest(shown), _digest(token))

    if is_right(request.query_params.get("token", "")):
        # The token leaves the address at once, so that any address is safe to show and to share.
        query = request.url.remove_query_params("token").query
        onward = f"/{request.url.path.lstrip('/')}{'?' * bool(query)}{query}"
        return RedirectResponse(onward, 303, {"set-cookie": _cookie(request, name, token)})
    if is_right(request.cookies.get(name, "")) and _is_from_this_site(request):
        return None
    return HTMLResponse(_REFUSAL, 403)


def _is_from_this_site(request: HTTPConnection) -> bool:
    """A page on another port of this host gets our cookies sent along too."""
    origin = request.headers.get("origin")
    return origin is None or urlsplit(origin).netloc == request.headers.get("host")


def _cookie(request: HTTPConnection, name: str, value: str) -> str:
    carrier = Response()
    carrier.set_cookie(name, value, _COOKIE_SECONDS, secure=request.url.is_secure, httponly=True)
    return carrier.headers["set-cookie"]


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
