"""A Streamlit page with one slider and nothing else: what Explore's slider is measured against."""

import streamlit as st

from corewalk.ui import components
from corewalk.views.sliders import slider

value = st.session_state.get("stop", 0.0)
components.sliders(
    [slider("stop", value)],
    key="weights",
    caption=str(value),
    on_change=lambda values, _: st.session_state.update(values),
)
