"""Widgets in HTML and JavaScript, shared by the app and the notebook.

A view is NAME.js with NAME.css. The script defines `render(root, data, emit, host)`, which is
called again whenever `data` changes; `emit` sends an event to Python. A user's text arrives in
`data` and reaches the page through `textContent` only.

A first line `// uses: plot, text` makes those views' `render` available as `plotView` and `textView`.
"""

import re
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).parent


@cache
def script(view: str) -> str:
    nested = [
        f"const {used}View = (() => {{\n{_read(used + '.js')}return render;\n}})();" for used in _uses(view)
    ]
    return "\n".join([_read("common.js"), *nested, _read(f"{view}.js")])


@cache
def styles(view: str) -> str:
    return "\n".join(_read(f"{name}.css") for name in ("common", *_uses(view), view))


def _uses(view: str) -> list[str]:
    found = re.match(r"// uses: (.+)", _read(f"{view}.js"))
    return found[1].split(", ") if found else []


def _read(name: str) -> str:
    return (_FOLDER / name).read_text("utf-8")
