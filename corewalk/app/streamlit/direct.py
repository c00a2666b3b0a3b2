"""A direct connection from Explore's sliders to its controller, which avoids a slow run of the whole script.

direct.js posts a dragged slider's move, and the reply holds the data of all the page's views. A move that
would change anything outside those views is left to Streamlit.
"""

import asyncio
import gzip
import secrets
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Annotated, Any
from weakref import WeakValueDictionary

import msgspec
import streamlit as st
from starlette.requests import Request
from starlette.responses import Response

from corewalk.app.controllers.explore import ExploreData, ExplorePage, Toolbar
from corewalk.app.hosting.store import STORE
from corewalk.app.hosting.turns import REPLIES
from corewalk.app.hosting.visit import Visit
from corewalk.app.streamlit import session
from corewalk.app.views.text import WORDS
from corewalk.figures.typesetting import Room

PATH = "move"
PICTURE = "walk-graph"
_LINE = "line"
_MOST_BYTES = 10_000

# The data of each view, by its key.
Views = dict[str, dict[str, Any]]


class _Move(msgspec.Struct):
    values: Annotated[dict[str, float], msgspec.Meta(min_length=1)]
    gesture: str
    serial: str


@dataclass(frozen=True)
class _Frame:
    """What Streamlit has drawn around the views. A reply cannot change any of this."""

    page: ExplorePage
    toolbar: Toolbar
    problem: str | None
    room: Room
    keys: frozenset[str]


@dataclass(eq=False)
class _Line:
    """One tab's connection. Given two sets of views, the browser shows the set made after more `moves`."""

    visit: Visit
    tab_key: str
    secret: str = field(default_factory=secrets.token_urlsafe)
    moves: int = 0
    frame: _Frame | None = None

    def answer(self, move: _Move) -> Response:
        """Status 409 means the move was not applied. A reply with no views asks for a run of the page."""
        with self.visit.workspace.lock:
            if (frame := self.frame) is None or self.visit.is_asleep:
                return Response(status_code=409)
            page, tab = frame.page, frame.page.tab
            if tab.is_behind or page.toolbar() != frame.toolbar:
                return Response(status_code=409)
            STORE.attend(self.visit)
            self.visit.use(self.tab_key, tab)
            tab.send(page, page.event_of(msgspec.structs.asdict(move)))
            moves = self.moves = self.moves + 1
        with REPLIES.take():
            views = _views(page.data(frame.room)) if self.frame is frame else {}
        if "text" in views:
            views["text"] = {key: value for key, value in views["text"].items() if key not in WORDS}
        fits = views.keys() == frame.keys and not tab.notices and STORE.problem(self.visit) == frame.problem
        reply = msgspec.json.encode({"moves": moves, "views": views if fits else None})
        # Compressed here, as Streamlit would use a slower level in the one thread that serves all requests.
        return Response(gzip.compress(reply, 1), 200, {"content-encoding": "gzip"}, "application/json")


_LINES: WeakValueDictionary[str, _Line] = WeakValueDictionary()


def open_line(page: ExplorePage, toolbar: Toolbar, room: Room) -> tuple[ExploreData, Views, dict[str, Any]]:
    """Called by the run that draws the views. Returns their data, and what direct.js needs to post moves."""
    if _LINE not in st.session_state:
        new = st.session_state[_LINE] = _Line(session.visit(), st.session_state[session.TAB_KEY])
        _LINES[new.secret] = new
    line: _Line = st.session_state[_LINE]
    # Read `moves` before making the data, so that it never counts a move that the data lacks.
    address = {"path": PATH, "secret": line.secret, "moves": line.moves}
    views = _views(data := page.data(room))
    line.frame = _Frame(page, toolbar, st.session_state.get(session.PROBLEM), room, frozenset(views))
    return data, views, address


def close_line() -> None:
    """Call this before a run of the whole page, which may draw a different page."""
    if _LINE in st.session_state:
        st.session_state[_LINE].frame = None


def _views(data: ExploreData) -> Views:
    picture = data.plot and {"plot": data.plot, "walkers": data.walkers}
    views = {PICTURE: picture, "text": data.text, "scores": data.scores, "weights": data.sliders}
    return {key: view for key, view in views.items() if view is not None}


async def serve(request: Request) -> Response:
    if (line := _LINES.get(request.headers.get("x-corewalk-line", ""))) is None:
        return Response(status_code=404)
    if int(request.headers.get("content-length", _MOST_BYTES)) >= _MOST_BYTES:
        return Response(status_code=413)
    try:
        move = msgspec.json.decode(await request.body(), type=_Move)
    except msgspec.DecodeError as error:
        return Response(str(error), 400, media_type="text/plain")
    # Use a new thread, because a visit stays in memory as long as any thread that used it is alive.
    thread = ThreadPoolExecutor(1)
    answer = thread.submit(line.answer, move)
    thread.shutdown(wait=False)
    return await asyncio.wrap_future(answer)
