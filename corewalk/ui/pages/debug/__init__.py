"""Debug: the costliest errors, why each happened, and what would mend it."""

import streamlit as st

from corewalk.ui import controls, navigation, safe
from corewalk.ui.pages.debug import compare, find, learned
from corewalk.ui.pages.debug.desk import Desk
from corewalk.ui.session import workspace

_SECTIONS = {
    "Errors": find.errors,
    "Near misses": find.near_misses,
    "Calibration": find.calibration,
    "Learned roots": learned.section,
    "Compare": compare.section,
}
_HELP = (
    "**Errors**: what the model gets wrong, the costliest first. **Near misses**: roots that barely win. "
    "**Calibration**: whether the probabilities can be believed. **Learned roots**: the roots that a "
    "training chose. **Compare**: two models, or a model and another system's output."
)


def page() -> None:
    desk = Desk(workspace())
    if desk.space.document is None:
        navigation.nothing_to_show("No document is loaded yet.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        section = controls.switch(
            "Section", list(_SECTIONS), key="debug.section", help=_HELP, label_visibility="collapsed"
        )
        toolbar = st.container(horizontal=True, vertical_alignment="center")
        _history(desk)
        controls.undo_buttons("debug.")
    _SECTIONS[section](desk, toolbar)


def _history(desk: Desk) -> None:
    fixes = desk.space.state.fixes
    with st.popover(f"Fixes ({len(fixes)})", help="The fixes that you have applied, the latest first."):
        if not fixes:
            st.caption("None yet. Open an error, and find one under Mend.")
        for place, entry in reversed(list(enumerate(fixes))):
            with st.container(horizontal=True, vertical_alignment="center", width=520):
                lines = (safe.markdown(entry.get(part, "")) for part in ("wish", "effect"))
                st.markdown("  \n".join(lines), width="stretch")
                possible = desk.can_take_back(entry)
                st.button(
                    "Take back",
                    key=f"debug.take-back-{place}",
                    help="Put these weights back." if possible else "These weights have changed again since.",
                    disabled=not possible,
                    on_click=safe.guarded(desk.take_back),
                    args=(place,),
                )
