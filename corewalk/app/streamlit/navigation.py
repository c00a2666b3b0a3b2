"""The pages, and going from one to another."""

from importlib import import_module
from typing import NoReturn

import streamlit as st

from corewalk.app.streamlit import address, safe

TITLES = {
    "explore": "Explore",
    "entities": "Entities",
    "data": "Data",
    "train": "Train",
    "regions": "Regions",
    "debug": "Debug",
    "learn": "Learn",
}


def page(name: str) -> "st.Page":
    def draw() -> None:
        with safe.refusals():
            import_module(f"corewalk.app.streamlit.pages.{name}").draw()

    return st.Page(draw, title=TITLES[name], url_path=name, default=name == "explore")


def go(name: str) -> NoReturn:
    # With any other query, Streamlit would first add an entry for this page to the history.
    st.switch_page(page(name), query_params=address.shown_query())


def nothing_to_show(message: str) -> None:
    """Say why the page is empty, with a link to the Data page."""
    st.info(message)
    st.page_link(page("data"), label="Go to Data", help="Load documents, or pick samples.")
