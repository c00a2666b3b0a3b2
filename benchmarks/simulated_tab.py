"""A browser tab without the browser: it speaks the protocols of Streamlit and of app/streamlit/direct.py."""

import asyncio
import gzip
import json
import time
import urllib.request
from http.cookiejar import CookieJar
from typing import Any

import msgspec
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect


class _Reply(msgspec.Struct):
    views: dict[str, msgspec.Raw] | None


class SimulatedTab:
    """What a browser would know about the page.

    Attributes:
        cookies: the browser's cookies, which tabs may share.
        widgets: each widget's id, by its key and by its label.
        options: what each menu offers, by its key.
        fragments: the fragment that each widget is in, by the widget's key.
        views: the latest data of each of corewalk's views, by its key.
        line: where Explore's sliders post their moves.
        polling: the fragment that the page asks to have run again and again.
        errors: exceptions, error boxes and warnings that the page showed.
    """

    def __init__(self, cookies: CookieJar | None = None) -> None:
        self.cookies = cookies or CookieJar()
        self.widgets: dict[str, str] = {}
        self.options: dict[str, list[str]] = {}
        self.fragments: dict[str, str] = {}
        self.views: dict[str, str] = {}
        self.line: dict[str, Any] = {}
        self.polling: str | None = None
        self.errors: list[str] = []
        self._page = self._page_hash = ""
        self._kept: dict[str, ForwardMsg] = {}
        self._values: dict[str, dict[str, Any]] = {}

    async def join(self, link: str) -> None:
        jar, origin = self.cookies, link.partition("/?")[0]
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor(jar)
        )
        await asyncio.to_thread(
            lambda: opener.open(urllib.request.Request(link, headers={"Accept": "text/html"})).close()
        )
        self.socket = await connect(
            f"ws{origin.removeprefix('http')}/_stcore/stream",
            additional_headers={"Cookie": "; ".join(f"{each.name}={each.value}" for each in jar)},
            max_size=None,
            proxy=None,
        )
        await self.run()

    async def go(self, page: str) -> None:
        self._page, self._page_hash, self._values = page, "", {}
        await self.run()

    async def set(self, key: str, **value: Any) -> None:
        self._values[self.widgets[key]] = value
        await self.run()

    async def click(self, label: str) -> None:
        await self.run({self.widgets[label]: {"trigger_value": True}})

    async def tell(self, view: str, message: dict[str, Any]) -> float:
        """Send what a view would. Returns the seconds until the whole reply was there."""
        events = json.dumps([{"event": "event", "value": message}])
        trigger = {f"$$STREAMLIT_INTERNAL_KEY_{self.widgets[view]}__events": {"json_trigger_value": events}}
        return await self.run(trigger, self.fragments[view])

    async def drag(self, move: dict[str, Any]) -> float:
        """As `tell`, for one of Explore's sliders. It does what direct.js does."""
        start = time.perf_counter()
        status, body = await self.post(json.dumps(move))
        if status != 200:
            await self.tell("weights", move)
        elif (views := msgspec.json.decode(body, type=_Reply).views) is None:
            await self.tell("weights", {})
        else:
            self.views |= {key: bytes(view).decode() for key, view in views.items()}
        return time.perf_counter() - start

    async def post(self, body: str) -> tuple[int, bytes]:
        """Post to direct.py. This uses raw HTTP, as a library would take much CPU time from the server."""
        reader, writer = await asyncio.open_connection(*self.socket.remote_address)
        asked = self.socket.request.headers
        writer.write(
            f"POST /{self.line['path']} HTTP/1.0\r\nHost: {asked['Host']}\r\nCookie: {asked['Cookie']}\r\n"
            f"X-Corewalk-Line: {self.line['secret']}\r\nAccept-Encoding: gzip\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head, _, content = (await reader.read()).partition(b"\r\n\r\n")
        writer.close()
        return int(head.split()[1]), gzip.decompress(content) if b"gzip" in head else content

    async def send(self, triggers: dict[str, dict[str, Any]] | None = None, fragment: str = "") -> None:
        """Ask for a run, and do not wait for it."""
        message = BackMsg()
        asked = message.rerun_script
        asked.page_name, asked.page_script_hash, asked.fragment_id = self._page, self._page_hash, fragment
        asked.cached_message_hashes.extend(self._kept)
        for widget, value in (self._values | (triggers or {})).items():
            asked.widget_states.widgets.add(id=widget, **value)
        await self.socket.send(message.SerializeToString())

    async def run(self, triggers: dict[str, dict[str, Any]] | None = None, fragment: str = "") -> float:
        start = time.perf_counter()
        await self.send(triggers, fragment)
        earlier, self._kept = self._kept, {}
        while True:
            reply = ForwardMsg.FromString(await self.socket.recv())
            reply = earlier.get(reply.ref_hash) or self._kept.get(reply.ref_hash) or reply
            if reply.metadata.cacheable:
                self._kept[reply.hash] = reply
            kind = reply.WhichOneof("type")
            if kind == "script_finished" and reply.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                return time.perf_counter() - start
            if kind == "navigation":
                self.polling, self._page_hash = None, reply.navigation.page_script_hash
            elif kind == "auto_rerun":
                self.polling = reply.auto_rerun.fragment_id
            elif name := reply.delta.new_element.WhichOneof("type"):
                self._see(name, getattr(reply.delta.new_element, name), reply.delta.fragment_id)

    def _see(self, kind: str, element: Any, fragment: str) -> None:
        if kind in ("exception", "toast") or (kind == "alert" and element.format == element.ERROR):
            self.errors.append(str(element))
        elif identity := getattr(element, "id", ""):
            key = identity.split("-", 2)[-1]
            self.widgets[key] = self.widgets[getattr(element, "label", key)] = identity
            self.fragments[key] = fragment
            if kind == "selectbox":
                self.options[key] = list(element.options)
            elif kind == "bidi_component":
                self.views[key] = element.bytes.decode()
                if key == "weights":
                    self.line = json.loads(self.views[key])["line"]
