"""Presentation mode: large type on every page, and only what a hall needs to see.

Everything is sized in rem, so one root font size scales it all. A page leaves out its own
side matter when `is_on()`.
"""

from typing import Any

import streamlit as st

from corewalk.pages.events import Present
from corewalk.pages.explore import ExplorePage
from corewalk.ui import controls, session

# The type follows the window, so that a 1080-line projector shows what a 768-line one does.
_STYLE = """<style>
:root { font-size: max(14px, min(2.7vh, 1.52vw)) !important; }
[data-testid="stToolbar"]::before,
[data-testid="stMainMenu"],
[data-testid="stStatusWidget"],
[data-testid="stTooltipIcon"]:has(> * > button[aria-label^="Help"]),
.modebar-container { display: none !important; }
[data-testid="stTopNavLink"]:is([href$="/data"], [href$="/train"], [href$="/debug"]) { display: none; }
.st-key-leave-presentation { position: fixed; top: 0.3rem; right: 1rem; z-index: 1000000; width: auto; }
.st-key-leave-presentation button { min-height: 2rem; padding-block: 0; }
</style>"""


def is_on() -> bool:
    return session.tab().state.selection.presenting


def apply() -> None:
    """Call it before each page. It draws the way back, which no page can then hide."""
    if is_on():
        st.html(_STYLE)
        hint = "Back to the usual type and all controls."
        _button("✕ Leave presentation", False, key="leave-presentation", help=hint)


def toggle() -> None:
    """The way in."""
    if not is_on():
        _button("Present", True, help="Large type for a projector, with everything else hidden.")


def _button(label: str, on: bool, **settings: Any) -> None:
    controls.button(session.tab().page(ExplorePage), label, Present(on), **settings)
