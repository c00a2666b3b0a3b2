"""What every page shares: the frame, the workspace and the navigation."""

import gc
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import streamlit as st
from threadpoolctl import threadpool_limits

from corewalk.app.controllers.explore import ExplorePage
from corewalk.app.controllers.tab import Tab
from corewalk.app.streamlit import (
    address,
    direct,
    host,
    navigation,
    presentation,
    progress,
    readiness,
    session,
)
from corewalk.app.workspace import Workspace

_FOLDER = Path(__file__).parent
# The pages that show the model in use, or its answer.
_USE_THE_MODEL = ("explore", "entities", "data", "train", "debug")

# BLAS threads gain nothing on matrices this small, and their spinning takes a core from the browser.
threadpool_limits(1)


def main() -> None:
    st.set_page_config(page_title="corewalk", page_icon=str(_FOLDER / "icon.svg"), layout="wide")
    st.html(_FOLDER / "app.css")
    page = st.navigation([navigation.page(name) for name in navigation.TITLES], position="top")
    run(page.url_path or "explore", page.run)


def run(name: str, draw: Callable[[], None]) -> None:
    """Carry out what the person did, and then draw the page with this name."""
    tab = session.connect()
    direct.close_line()
    host.deliver()
    if destination := tab.destination:
        tab.destination = None
        navigation.go(destination)
    tab.finish_saving()
    address.keep(tab, name)
    tab.catch_up()
    tab.drawn()
    presentation.apply(name)
    if name in _USE_THE_MODEL:
        readiness.encoder_notice(tab.page(ExplorePage))
    draw()
    progress.saving(tab.page(ExplorePage))
    host.show_notices()


def warm_up() -> None:
    """Do each page's first-time work at start-up, where it cannot hold up a whole class for seconds."""
    for name in navigation.TITLES:
        import_module(f"corewalk.app.streamlit.pages.{name}")
    from corewalk.app.controllers.train.page import TrainPage

    tab = Tab(Workspace())
    tab.page(ExplorePage).data()
    tab.page(TrainPage).data()
    # These objects live as long as the server, so later garbage collections can skip them.
    gc.freeze()
    # A collection pauses every visitor, so keep young collections small and full collections rare.
    gc.set_threshold(10_000, 1, 250)
