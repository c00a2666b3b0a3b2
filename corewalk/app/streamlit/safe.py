"""Escaping a user's text for Streamlit, and showing a `CorewalkError` as a message."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from corewalk.core.exceptions import CorewalkError
from corewalk.display.words import shorten
from corewalk.text.document import Document

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds links, emoji codes, icons and arrows after Markdown's escapes are gone.
_FOUND_LATER = re.compile(r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?=@)|(?<=[<>-])(?=[>=-])", re.IGNORECASE)
_WORD_JOINER = "\u2060"


def markdown(text: str) -> str:
    """Escape a user's text for a label, caption or message, where Streamlit reads Markdown and LaTeX."""
    return _PUNCTUATION.sub(r"\\\g<0>", _FOUND_LATER.sub(_WORD_JOINER, " ".join(str(text).split())))


def quoted(text: str, limit: int = 28) -> str:
    return f"“{markdown(shorten(text, limit))}”"


def in_context(document: Document, mention: int, words: int) -> str:
    """The mention in bold, with so many words on either side."""
    (first, last), offsets = document.mentions[mention], document.token_offsets
    start, end = document.mention_offsets[mention]
    before = document.text[offsets[max(first - words, 0)][0] : start]
    after = document.text[end : offsets[min(last + words, len(offsets) - 1)][1]]
    return f"…{markdown(before)} **{markdown(document.text[start:end])}** {markdown(after)}…"


def sentence(message: object) -> str:
    """An error or warning, escaped and ending in a full stop."""
    return markdown(str(message).rstrip(".") + ".")


@contextmanager
def refusals() -> Iterator[None]:
    """Show a `CorewalkError` in place of what was being drawn."""
    try:
        yield
    except CorewalkError as error:
        st.error(sentence(error))
