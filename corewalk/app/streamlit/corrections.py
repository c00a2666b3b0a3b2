"""The controls that correct the selected mention or its entity, and the list of corrections."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from corewalk.app.controllers.corrections import Correct, LoadCorrections, Menus, TakeBack
from corewalk.app.controllers.events import Select
from corewalk.app.controllers.learning import lesson_in_use
from corewalk.app.controllers.page import Page
from corewalk.app.snapshots.explore import ExploreSnapshot
from corewalk.app.streamlit import controls, learning, safe
from corewalk.models import corrections
from corewalk.models.correction_files import corrections_text
from corewalk.models.corrections import Correction


def menu(
    page: Page[Any], label: str, options: Mapping[Any, str], event: Callable[[Any], Correct], **settings: Any
) -> None:
    """A menu that applies its correction as soon as an option is chosen. `options` has their titles."""
    controls.bound(
        page,
        st.selectbox,
        label,
        list(options),
        value=None,
        event=lambda chosen: None if chosen is None else event(chosen),
        format_func=options.get,
        index=None,
        placeholder=f"{label}…",
        label_visibility="collapsed",
        disabled=not options,
        **settings,
    )


def actions(page: Page[Any], snapshot: ExploreSnapshot) -> None:
    """The buttons and menus that correct the selected mention and its entity."""
    mention, document = snapshot.mention, snapshot.document
    menus = Menus.of(snapshot.on_show, mention)

    def offer(label: str, options: Mapping[Any, str], make: Callable[..., Correction], hint: str) -> None:
        def correct(chosen: Any) -> Correct:
            # Only a split lists an entity's mentions, so the others need not wait for the whole book.
            resolution = snapshot.resolution if make is corrections.split else snapshot.on_show
            return Correct(document, make(resolution, mention, chosen))

        menu(page, label, options, correct, key=f"correct-{make.__name__}", help=hint)

    words, name = safe.quoted(document.mention_texts[mention]), safe.quoted(menus.entity["name"])
    with st.container(gap="xsmall", key="corrections"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(f"Mention {mention} **{words}**", width="stretch")
            controls.button(
                page,
                "Make it a root",
                lambda: Correct(document, corrections.root(snapshot.on_show, mention)),
                help="Every walk that reaches this mention stops there, so it starts a new entity.",
            )
            hint = "This mention joins the entity that you choose, and so does every walk that reaches it."
            offer("Link it to", menus.others, corrections.link, hint)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(f"Entity **{name}**", width="stretch")
            hint = "All mentions with the name that you choose become a separate entity."
            offer("Split off", {alias: alias for alias in menus.aliases}, corrections.split, hint)
            hint = "The two entities become one: the later root always moves to the earlier root."
            offer("Merge with", menus.others, corrections.merge, hint)


def listing(page: Page[Any], snapshot: ExploreSnapshot) -> None:
    """The document's corrections, the latest first, and their file."""
    document, made = snapshot.document, snapshot.corrections
    if not made:
        st.caption("No corrections yet. A correction holds under any weights, and applies to every walk.")
    learning.button(page, document)
    if fit := lesson_in_use(page):
        with st.expander("What the model learned", expanded=True):
            learning.report(page, fit, document)
    replaced = corrections.replaced(made)
    for place, correction in reversed(list(enumerate(made))):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            words = safe.markdown(correction.description)
            st.markdown(f"~~{words}~~ (replaced)" if place in replaced else words, width="stretch")
            subject = correction.mentions[:1] or [
                mention for group in correction.groups[:1] for mention in group
            ]
            if correction.quotation is not None:
                subject = [bisect_left(document.mentions[:-1], (correction.quotation, 0))]
            show = Select(document.name, max(subject, default=None))
            controls.button(page, "Show", show, key=f"show-{place}", size="small", help="Select its mention.")
            controls.button(
                page,
                "Take back",
                TakeBack(document, correction),
                key=f"take-back-{place}",
                size="small",
                help="Undo only this correction.",
            )
    st.download_button(
        "Save the corrections",
        partial(corrections_text, {document: made}),
        "corrections.json",
        "application/json",
        on_click="ignore",
        disabled=not made,
        help="The commands `entities`, `resolve` and `train` take this file as `--corrections`.",
    )
    controls.uploader(
        page,
        "Add corrections from a file",
        lambda files: LoadCorrections(document, *files[0]),
        key="corrections-file",
        help="A file that was saved here, for this text.",
    )
