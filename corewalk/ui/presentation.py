"""Presentation mode: large type on every page, and only what a hall needs to see.

Everything is sized in rem, so one root font size scales it all. A page leaves out its own
side matter when `is_on()`.
"""

import streamlit as st

from corewalk.ui.session import workspace

KEY = "presentation"

# The type follows the window, so that a 1080-line projector shows what a 768-line one does.
_STYLE = """<style>
:root { font-size: max(15px, min(2.7vh, 1.52vw)) !important; }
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
    return workspace().view.get(KEY) is True


def apply() -> None:
    """Call it before each page. It draws the way back, which no page can then hide."""
    if is_on():
        st.html(_STYLE)
        st.button(
            "✕ Leave presentation",
            key="leave-presentation",
            help="Back to the usual type and all controls.",
            on_click=_switch,
            args=(False,),
        )


def toggle() -> None:
    """The way in."""
    if not is_on():
        st.button(
            "Present",
            help="Large type for a projector, with everything else hidden.",
            on_click=_switch,
            args=(True,),
        )


def _switch(on: bool) -> None:
    workspace().view[KEY] = on
