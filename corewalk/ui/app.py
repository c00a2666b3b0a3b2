"""What every page shares: the frame, the workspace and the navigation."""

from pathlib import Path

import streamlit as st
from threadpoolctl import threadpool_limits

from corewalk.ui import navigation, presentation, safe, session
from corewalk.workspace.links import open_link

_FOLDER = Path(__file__).parent

# BLAS threads gain nothing on matrices this small, and their spinning takes a core from the browser.
threadpool_limits(1)


def main() -> None:
    st.set_page_config(page_title="corewalk", page_icon=str(_FOLDER / "icon.svg"), layout="wide")
    st.html(_FOLDER / "app.css")
    page = st.navigation([navigation.page(name) for name in navigation.TITLES], position="top")
    workspace = session.workspace()
    if "sample" in st.query_params:
        link = {name: st.query_params.get_all(name) for name in st.query_params}
        st.query_params.clear()
        safe.guarded(open_link)(workspace, link)
    session.keep_in_url()
    presentation.apply()
    try:
        page.run()
    finally:
        safe.show_refusals()
