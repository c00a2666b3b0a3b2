"""The quotations with their speakers. The picked one can be explained and corrected."""

from functools import partial

import numpy as np
import streamlit as st

from corewalk.app.controllers.corrections import Correct, Menus
from corewalk.app.controllers.entities import EntitiesPage
from corewalk.app.snapshots.explore import ExploreSnapshot
from corewalk.app.streamlit import components, controls, corrections, safe
from corewalk.app.views.quotations import NOBODY
from corewalk.core.walk.roots import absorb
from corewalk.display.words import with_minus
from corewalk.figures.style import probability
from corewalk.models import Resolution
from corewalk.models import corrections as make

_PEOPLE_EXPLAINED = 3


def draw(page: EntitiesPage, snapshot: ExploreSnapshot, height: str) -> None:
    listed, resolution, document = page.quotations(snapshot), snapshot.resolution, snapshot.document
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="quotation-tools"):
        if (picked := listed.picked) is not None:
            corrections.menu(
                page,
                "Said by",
                Menus.speakers(resolution, snapshot.mention),
                lambda root: Correct(document, make.speaker(resolution, picked, root)),
                key="correct-speaker",
                help="Give the picked quotation to this entity. Its “I” goes with it.",
                width=130,
            )
            hint = "How the picked quotation's speaker was found."
            if (why := st.popover("Why", key="why", help=hint, size="small", on_change="rerun")).open:
                with why, st.container(width=460):
                    _why(resolution, picked)
        hint = "List only what the selected entity says."
        controls.field(page, "only_own", st.checkbox, "One speaker", help=hint)
        for label, number, hint in (("↑", listed.earlier, "Earlier"), ("↓", listed.later, "Later")):
            if listed.earlier is not None or listed.later is not None:
                event = partial(page.picking, snapshot, number or 0)
                settings = {"key": f"repeat-{hint}", "size": "small", "disabled": number is None}
                controls.button(page, label, event, help=f"{hint} quotations.", **settings)
    on = page, partial(page.event_of, snapshot)
    components.mount("ranked", listed.cards, key="quotations", on=on, max_height=height)


def _why(resolution: Resolution, number: int) -> None:
    walks, texts = resolution.quotation_walks, resolution.document.mention_texts
    (root, chance), move = walks.speakers[number], walks.first_move(number)
    if root is None:
        st.markdown(
            f"Nobody who is mentioned nearby fits, with a chance of {safe.markdown(probability(chance))}."
        )
    else:
        # The terms of Σ_j q_j P[j, root], without those that round to nothing.
        ends = absorb(resolution.walk, np.arange(resolution.walk.size)[:, None] == root)[:, 0]
        terms = [
            f"- to mention {j} {safe.quoted(texts[j])}: q = {q:.3f}, P[{j},{root}] = {ends[j]:.3f}"
            for j, q in sorted(move.items(), key=lambda item: -item[1] * ends[item[0]])
            if q * ends[j] >= 0.0005
        ]
        opening = f"Its walk ends at {safe.quoted(resolution.name_of(root))} with Σ q·P = **{chance:.3f}**."
        st.markdown("\n".join([f"{opening} It first moves", *terms]))
    people = walks.reasons(number)[:_PEOPLE_EXPLAINED]
    st.caption(
        "Turn-taking gives these chances, from who speaks before and after, and from what differs here."
    )
    for mention, chance, weights in people:
        name = NOBODY if mention < 0 else safe.quoted(texts[mention])
        own = [fact for fact in weights if not all(fact in other.weights for other in people)]
        own.sort(key=lambda fact: -abs(weights[fact]))
        facts = (
            "; ".join(f"{fact}: {with_minus(weights[fact], '.1f')}" for fact in own) or "no fact of its own"
        )
        st.markdown(f"**{name} {safe.markdown(probability(chance))}**  \n:small[{facts}]")
