"""The suggested corrections, each with the buttons that answer it."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from corewalk.app.controllers.corrections import Correct, Menus
from corewalk.app.controllers.entities import EntitiesPage, PickQuotation
from corewalk.app.controllers.events import Event, Select
from corewalk.app.snapshots.explore import ExploreSnapshot
from corewalk.app.streamlit import controls, corrections, safe
from corewalk.display.words import shorten
from corewalk.figures.style import probability
from corewalk.models import corrections as make
from corewalk.models.entities import Entity
from corewalk.models.suggestions import LikelyMerge, Nameless, UnsureLink, UnsureSpeaker


def draw(page: EntitiesPage, snapshot: ExploreSnapshot) -> None:
    found = page.suggestions(snapshot.resolution)
    st.caption("The answers that would move most mentions come first." if found else "Nothing is in doubt.")
    for place, asked in enumerate(found):
        with st.container(gap="xxsmall", key=f"suggestion-{place}"):
            if isinstance(asked, LikelyMerge):
                _merge(page, snapshot, asked, place)
            elif isinstance(asked, Nameless):
                _nameless(page, snapshot, asked.entity, place)
            else:
                _unsure(page, snapshot, asked, place)


def _correct(snapshot: ExploreSnapshot, kind: Callable[..., make.Correction], *numbers: int) -> Correct:
    return Correct(snapshot.document, kind(snapshot.resolution, *numbers))


def _sized(entity: Entity) -> str:
    return f"{safe.quoted(entity['name'])} ({entity['size']:,})"


def _show(page: EntitiesPage, event: Event, place: int) -> None:
    controls.button(page, "Show", event, key=f"unsure-{place}", size="small", help="Select it in the text.")


def _merge(page: EntitiesPage, snapshot: ExploreSnapshot, merge: LikelyMerge, place: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        question = f"**The same?** {_sized(merge.one)} and {_sized(merge.other)}"
        st.markdown(f"{question}  \n:small[{safe.sentence(merge.reason)}]", width="stretch")
        event = partial(_correct, snapshot, make.merge, merge.one["root"], merge.other["root"])
        hint = "Merge the two into one entity."
        controls.button(page, "Merge", event, key=f"merge-{place}", size="small", help=hint)


def _nameless(page: EntitiesPage, snapshot: ExploreSnapshot, entity: Entity, place: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
        st.markdown(f"**Who is** {_sized(entity)}**?**", width="stretch")
        others = Menus.of(snapshot.resolution, entity["root"]).others
        event = partial(_correct, snapshot, make.merge, entity["root"])
        hint = "This entity has no name. Merge it with the one that it is."
        corrections.menu(page, "It is", others, event, key=f"nameless-{place}", help=hint, width=150)
        _show(page, Select(snapshot.document.name, entity["root"]), place)


def _unsure(
    page: EntitiesPage, snapshot: ExploreSnapshot, asked: UnsureLink | UnsureSpeaker, place: int
) -> None:
    document = snapshot.document
    show: Select | PickQuotation
    if isinstance(asked, UnsureLink):
        walks = f" :small[About {asked.walks:,.0f} walks pass here.]" if asked.walks >= 2 else ""
        st.markdown(f"**Who is meant?** {safe.in_context(document, asked.mention, 6)}{walks}")
        correct, show = (
            partial(_correct, snapshot, make.link, asked.mention),
            Select(document.name, asked.mention),
        )
    else:
        words = document.text[slice(*snapshot.resolution.quotation_walks.offsets(asked.quotation))]
        st.markdown(f"**Who speaks?** {safe.markdown(shorten(words, 100))}")
        correct, show = (
            partial(_correct, snapshot, make.speaker, asked.quotation),
            page.picking(snapshot, asked.quotation),
        )
    with st.container(horizontal=True, gap="xxsmall", vertical_alignment="center"):
        for entity, chance in asked.choices:
            controls.button(
                page,
                f"{safe.quoted(entity['name'], 16)} {safe.markdown(probability(chance))}",
                partial(correct, entity["root"]),
                key=f"link-{place}-{entity['root']}",
                size="small",
                help="Choose this entity. The number is the chance that the walk ends there now.",
            )
        others = Menus.speakers(snapshot.resolution, show.mention or 0)
        hint = "Choose any other entity."
        corrections.menu(page, "Other", others, correct, key=f"other-{place}", help=hint, width=105)
        _show(page, show, place)
