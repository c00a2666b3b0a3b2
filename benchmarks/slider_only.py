"""A Streamlit page with one slider and nothing else: what Explore's slider is measured against."""

import streamlit as st

from corewalk.app.streamlit import components
from corewalk.app.views.sliders import slider

moved = st.session_state.get("weights", {}).get("event") or st.session_state.get("moved") or {}
st.session_state["moved"] = moved
value = moved.get("values", {}).get("stop", 0.0)
data = {"sliders": [slider("stop", value)], "serial": moved.get("serial"), "caption": str(value)}
components.mount("sliders", data, key="weights")
