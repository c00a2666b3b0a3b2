"""The gate that every request passes first. It decides who may come in, and gives each browser a cookie."""

import hashlib
import html
import re
import secrets
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from corewalk.app.hosting.classes import is_loopback
from corewalk.app.hosting.store import Store
from corewalk.core import machine

COOKIE = "corewalk"
# The header that tells the app which browser a socket belongs to. The gate overwrites any outside value.
BROWSER_HEADER = "x-corewalk-browser"
_FRAMED_COOKIE = "corewalk-framed"
_TICKET = "work-from"
# The longest that browsers allow. Each visit renews it.
_COOKIE_SECONDS = 400 * 24 * 3600
# A web page cannot set any of these headers on a socket, so they show that a proxy is in front.
_PROXY_HEADER = re.compile("x-forwarded-.*|forwarded|x-real-ip|via")
_SCRIPT = Path(__file__).with_name("page.js").read_text("utf-8")
_REFUSAL = """<!doctype html><meta name="viewport" content="width=device-width"><title>corewalk</title>
<body style="font: 1.1rem/1.5 sans-serif; margin: 2rem"><h1>{}</h1><p>{}</p>"""
_NO_TOKEN = (
    "Open the join link first",
    "You need the join link to use this corewalk server. Scan the QR code, or ask whoever runs the "
    "server for the link, and then open this address again. Your browser must accept this site's cookies, "
    "which requires HTTPS if corewalk is in a frame of another site.",
)
_UNKNOWN_HOST = (
    "corewalk does not know this address",
    "This server only serves the machine that it runs on. To use a proxy, have the proxy send the "
    "header X-Forwarded-For. To serve other machines, start it with "
    "<code>corewalk app --host ADDRESS</code>.",
)


@dataclass(frozen=True)
class Admission:
    """Attributes:
    token: what a visitor must show, if anything.
    hosts: patterns of the names under which a browser may reach the server without a proxy.
    alias: "localhost" with the port, where the same server is also at 127.0.0.1.
    """

    token: str | None = None
    hosts: Sequence[str] = ("*",)
    alias: str | None = None


class Gate:
    def __init__(self, app: ASGIApp, store: Store, admission: Admission) -> None:
        self._app, self._store, self._admission = app, store, admission
        # Cookies ignore ports, and another class may be served from the same machine.
        self._token_cookie = f"{COOKIE}-token-{_digest(admission.token or '')[:8]}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        refusal = self._refusal(request)
        if scope["type"] == "websocket":
            if refusal or not _is_from_our_page(request):
                return await send({"type": "websocket.close", "code": 1008})
            return await self._connect(request, receive, send)
        if refusal:
            return await HTMLResponse(_REFUSAL.format(*refusal), 403)(scope, receive, send)
        if _is_framed(request):
            send = _with_cookies_for_a_frame(send)
        if request.query_params.keys() & {"token", _TICKET} and (answer := await self._onward(request)):
            return await answer(scope, receive, send)
        if scope["method"] == "GET" and "text/html" in request.headers.get("accept", ""):
            send = self._as_our_page(request, send)
        await self._app(scope, receive, send)

    def _refusal(self, request: HTTPConnection) -> tuple[str, str] | None:
        if self._admission.token is not None:
            shown = request.query_params.get("token", ""), request.cookies.get(self._token_cookie, "")
            return None if any(_is_same(each, self._admission.token) for each in shown) else _NO_TOKEN
        return None if machine.is_shared() or self._is_for_this_machine(request) else _UNKNOWN_HOST

    def _is_for_this_machine(self, request: HTTPConnection) -> bool:
        """Guards against DNS rebinding: a website can point its name at 127.0.0.1, but only at our port."""
        address, port = request.scope["server"]
        name, _, asked_port = re.sub(r":(\d+)$", r" \1", request.headers.get("host", "")).partition(" ")
        is_proxied = asked_port not in ("", str(port)) or any(map(_PROXY_HEADER.fullmatch, request.headers))
        is_known = is_loopback(name) or any(fnmatch(name.lower(), each) for each in self._admission.hosts)
        return is_loopback(address) and (is_known or is_proxied)

    async def _onward(self, request: HTTPConnection) -> Response | None:
        """Redirect to the address without the token and the ticket, so that any address is safe to share."""
        token, ticket = self._admission.token, request.query_params.get(_TICKET)
        if token is None and ticket is None:
            return None
        query = request.url.remove_query_params(["token", _TICKET]).query
        # Relative, as a proxy may have taken a prefix off the path.
        onward = f"./{quote(request.scope['path'].rpartition('/')[2])}{'?' if query else ''}{query}"
        answer = RedirectResponse(onward, 303)
        if token is not None:
            answer.headers.append("set-cookie", _cookie(request, self._token_cookie, token))
        if ticket is not None:
            secret = _secret(request)
            answer.headers.append("set-cookie", _cookie(request, COOKIE, secret))
            await run_in_threadpool(self._store.hand_over, ticket, _digest(secret))
        return answer

    def _as_our_page(self, request: HTTPConnection, send: Send) -> Send:
        """Wrap `send` so that it sets the browser's cookie and adds page.js to Streamlit's page."""
        secret, is_page = _secret(request), False
        data = {"proof": _proof(secret)}
        if request.headers.get("host") == self._admission.alias:
            onward = {_TICKET: self._store.ticket(_digest(secret)), "token": self._admission.token}
            data["alias"] = request.headers["host"]
            data["onward"] = urlencode({name: value for name, value in onward.items() if value})
        attributes = "".join(f' data-{name}="{html.escape(value)}"' for name, value in data.items())
        script = f"<script{attributes}>{_SCRIPT}</script></head>".encode()
        asked = MutableHeaders(scope=request.scope)
        for name in ("accept-encoding", "if-none-match", "if-modified-since"):
            del asked[name]

        async def sending(message: Message) -> None:
            nonlocal is_page
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.append("set-cookie", _cookie(request, COOKIE, secret))
                if is_page := headers.get("content-type", "").startswith("text/html"):
                    del headers["content-length"]
                    headers["cache-control"] = "private, no-cache"
            elif is_page and "body" in message:
                message["body"] = message["body"].replace(b"</head>", script)
            await send(message)

        return sending

    async def _connect(self, request: HTTPConnection, receive: Receive, send: Send) -> None:
        secret = request.cookies.get(COOKIE)
        key, headers = _digest(secret) if secret else None, MutableHeaders(scope=request.scope)
        headers[BROWSER_HEADER] = key or ""
        # Streamlit would check the origin again, and would ask an outside server for our address to do so.
        del headers["origin"]
        self._store.sockets.update([key])
        try:
            await self._app(request.scope, receive, send)
        finally:
            self._store.sockets -= Counter([key])


def _is_from_our_page(socket: HTTPConnection) -> bool:
    """A page on another port of this host also sends our cookies, but cannot read the proof in our page."""
    origin, secret = socket.headers.get("origin"), socket.cookies.get(COOKIE)
    hosts = socket.headers.get("host"), socket.headers.get("x-forwarded-host")
    if origin is None or urlsplit(origin).netloc in hosts:
        return True
    return bool(secret and _is_same(socket.query_params.get("proof", ""), _proof(secret)))


def _is_framed(request: HTTPConnection) -> bool:
    """Browsers mark only the frame's first request as framed, so a cookie marks the later requests."""
    return request.headers.get("sec-fetch-dest") == "iframe" or _FRAMED_COOKIE in request.cookies


def _with_cookies_for_a_frame(send: Send) -> Send:
    """In another site's frame, a browser accepts only partitioned cookies, which it keeps for that site."""

    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start" and "set-cookie" in (
            headers := MutableHeaders(scope=message)
        ):
            for cookie in (*headers.getlist("set-cookie"), f"{_FRAMED_COOKIE}=yes; Path=/"):
                plain = re.sub(r"(?i); *(samesite=\w+|secure|partitioned)", "", cookie)
                headers.append("set-cookie", f"{plain}; SameSite=None; Secure; Partitioned")
        await send(message)

    return sending


def _secret(request: HTTPConnection) -> str:
    return request.cookies.get(COOKIE) or secrets.token_urlsafe(24)


def _proof(secret: str) -> str:
    return _digest(f"page of {secret}")


def _cookie(request: HTTPConnection, name: str, value: str) -> str:
    carrier = Response()
    carrier.set_cookie(name, value, _COOKIE_SECONDS, secure=request.url.is_secure, httponly=True)
    return carrier.headers["set-cookie"]


def _is_same(shown: str, expected: str) -> bool:
    return secrets.compare_digest(_digest(shown), _digest(expected))


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
