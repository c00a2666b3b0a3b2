"""Widgets in HTML and JavaScript, shared by the app, the notebook and the saved web pages.

A view is NAME.js with NAME.css. The script defines `render(root, data, emit, host)`, which is
called again whenever `data` changes; `emit` sends an event to Python. A user's text arrives in
`data` and reaches the page through `textContent` only.

A first line `// uses: plot, text` makes those views' `render` available as `plotView` and `textView`.
"""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).parent


@cache
def script(view: str) -> str:
    return nested(_uses(view)) + _read(f"{view}.js")


@cache
def styles(view: str) -> str:
    return styles_of([*_uses(view), view])


def nested(views: Sequence[str]) -> str:
    """What all views share, and then each view's `render` under the name NAMEView."""
    named = [f"const {view}View = (() => {{\n{_read(view + '.js')}return render;\n}})();\n" for view in views]
    return _read("common.js") + "".join(named)


def styles_of(views: Sequence[str]) -> str:
    return "".join(_read(f"{name}.css") for name in ("common", *views))


def _uses(view: str) -> list[str]:
    found = re.match(r"// uses: (.+)", _read(f"{view}.js"))
    return found[1].split(", ") if found else []


def _read(name: str) -> str:
    return (_FOLDER / name).read_text("utf-8")
