"""Packing a web page's data, its scripts and plotly.js into one HTML file."""

import base64
import gzip
import html
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

import msgspec

from corewalk.app import views
from corewalk.app.views.plot import PLOTLY_SCRIPT
from corewalk.core import limits
from corewalk.core.exceptions import CorewalkError

_FOLDER = Path(__file__).parent
_VIEWS = ("plot", "text", "walkers", "sliders", "scrubber")
# A shorter value is cheaper to repeat than to refer to.
_SHARED_BYTES = 80


class Contents:
    """Lines of JSON in which each long value stands once. `{"$line": n}` stands for the value on line n.

    Most of a frame is the same as in other frames, so this keeps the data small enough for a phone's memory.
    """

    def __init__(self) -> None:
        self._lines: dict[bytes, int] = {}

    def add(self, value: Any) -> Any:
        """The value if it is short, and otherwise a reference to it."""
        if len(msgspec.json.encode(value)) < _SHARED_BYTES:
            return value
        if isinstance(value, Mapping):
            value = {key: self.add(each) for key, each in value.items()}
        elif isinstance(value, list | tuple) and isinstance(value[0], Mapping):
            value = [self.add(each) for each in value]
        return {"$line": self._lines.setdefault(msgspec.json.encode(value), len(self._lines))}

    def ending_with(self, whole: Any) -> bytes:
        last = msgspec.json.encode(self.add(whole))
        return b"\n".join([*self._lines, last])


def html_file(title: str, data: bytes) -> str:
    page = Template(_read("page.html")).substitute(
        title=html.escape(title),
        styles=views.styles_of(_VIEWS) + _read("page.css"),
        script=views.nested(_VIEWS) + _read("stage.js") + _read("page.js"),
        data=_packed(data),
        plotly=_plotly(),
    )
    if (size := len(page.encode())) > limits.WEB_PAGE_BYTES:
        raise CorewalkError(
            f"this web page would take {size / 1e6:,.0f} MB, and the limit is "
            f"{limits.WEB_PAGE_BYTES / 1e6:g} MB; offer fewer controls, or choose a shorter text or run"
        )
    return page


def _packed(content: bytes) -> str:
    """In base64, nothing that a user wrote can end the element that holds it."""
    return base64.b64encode(gzip.compress(content, compresslevel=6, mtime=0)).decode()


@cache
def _plotly() -> str:
    return _packed(PLOTLY_SCRIPT.read_bytes())


def _read(name: str) -> str:
    return (_FOLDER / name).read_text("utf-8")
