"""Presentation mode: large type on every page, and only what an audience needs to see.

Everything is sized in rem, so one root font size scales it all. A page leaves out its own
secondary controls when `is_on()`.
"""

import html
from urllib.parse import urlsplit

import segno
import streamlit as st

from corewalk.app.controllers.events import Present
from corewalk.app.controllers.explore import ExplorePage
from corewalk.app.hosting.classes import is_loopback
from corewalk.app.streamlit import controls, server, session
from corewalk.core import machine

# The type follows the window, so that a 1080-line projector shows what a 768-line one does.
_STYLE = """<style>
:root { font-size: max(14px, min(2.7vh, 1.52vw)) !important; }
[data-testid="stToolbar"]::before,
[data-testid="stMainMenu"],
[data-testid="stStatusWidget"],
[data-testid="stTooltipIcon"]:has(> * > button[aria-label^="Help"]),
.modebar-container { display: none !important; }
[data-testid="stTopNavLink"]:is([href$="/data"], [href$="/train"], [href$="/debug"]) { display: none; }
[data-testid="stLayoutWrapper"]:has(> .st-key-presenting), .stElementContainer:has(.cw-join) {
  position: absolute;
}
.st-key-presenting {
  position: fixed; top: 0.3rem; right: 1rem; z-index: 1000000; width: auto; align-items: center;
}
.cw-join {
  position: fixed; top: 2.75rem; right: 1rem; z-index: 1000000; width: min(68vh, 90vw); margin: 0;
  padding-bottom: 0.6rem; color: black; background: white; border-radius: 0.5rem;
  box-shadow: 0 0 1rem #0008; text-align: center; overflow-wrap: anywhere;
}
.cw-join img { width: 100%; border-radius: inherit; }
.st-key-leave-presentation button { min-height: 2rem; padding-block: 0; }
</style>"""


def is_on() -> bool:
    return session.tab().state.selection.presenting


def apply(page: str) -> None:
    """Call this before each page, with its name. It draws the exit button, so that no page can hide it."""
    if is_on():
        st.html(_STYLE)
        explore = session.tab().page(ExplorePage)
        shows_code = session.tab().state.selection.shows_join_code
        hint = "Back to the usual type and all controls."
        with st.container(key="presenting", horizontal=True, gap="xsmall", wrap=False):
            if machine.is_shared():
                controls.bound(
                    explore,
                    st.toggle,
                    "Join",
                    key="shows-code",
                    value=shows_code,
                    event=lambda new: Present(True, new),
                    help="The join link, as a QR code.",
                )
            controls.button(
                explore, "✕ Leave presentation", Present(False), key="leave-presentation", help=hint
            )
        if machine.is_shared() and shows_code:
            _join_code(page)


def _join_code(page: str) -> None:
    # Behind a proxy only the browser knows the address. But on a phone, 127.0.0.1 would mean that phone.
    host = urlsplit(url := st.context.url or "").hostname
    is_public = host and not is_loopback(host) and host not in server.EVERY_ADDRESS
    first_page = url.rstrip("/").removesuffix(f"/{page}" if page != "explore" else "") + "/"
    link = server.join_link(first_page if is_public else None)
    image = segno.make_qr(link).svg_data_uri(light="white", omitsize=True)
    st.html(
        f'<figure class="cw-join"><img src="{image}" alt="The join link as a QR code">'
        f"<figcaption>Scan to join<br><small>{html.escape(link)}</small></figcaption></figure>"
    )


def toggle() -> None:
    """The button that starts presentation mode."""
    if not is_on():
        hint = "Large type for a projector, with everything else hidden."
        controls.button(session.tab().page(ExplorePage), "Present", Present(True), key="present", help=hint)
