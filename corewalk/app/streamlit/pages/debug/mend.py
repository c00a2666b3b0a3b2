"""The Mend view: the wanted root, the fix that gives it, and the fix's side effects."""

from typing import Any, get_args

import streamlit as st

from corewalk.app.controllers.debug import mention
from corewalk.app.controllers.debug.mention import FixPreview
from corewalk.app.controllers.debug.page import DebugPage
from corewalk.app.controllers.debug.state import ApplyFix, CorrectError, FindFix, Peek, Request, Target
from corewalk.app.controllers.events import Change
from corewalk.app.streamlit import components, controls, safe
from corewalk.app.streamlit.components import fill
from corewalk.app.streamlit.pages.debug import parts
from corewalk.app.views.ranked import change_id, root_change_card
from corewalk.debugging import Explanation
from corewalk.debugging.aims import Aim
from corewalk.debugging.changes import SIDES
from corewalk.debugging.comparison import RootChange, WeightChange, weight_changes
from corewalk.debugging.error_fixes import ErrorRequest
from corewalk.debugging.fixes import FixRequest, root_to_want
from corewalk.debugging.ranking import Error
from corewalk.debugging.wording import coarse_points, fate, interval, named, number, root_effects
from corewalk.display.words import counted
from corewalk.figures.debug.bars import weight_changes_spec


def section(page: DebugPage, why: Explanation, error: Error | None) -> None:
    request = mention.fix_request(page, why, error)
    with st.container(
        horizontal=True, vertical_alignment="bottom" if isinstance(request, FixRequest) else "center"
    ):
        if mention.can_aim_at(error, why):
            hint = "Mend all the mentions of the open error, or give only the selected mention a root."
            controls.switch(
                page, "target", "Aim at", get_args(Target), help=hint, label_visibility="collapsed"
            )
        if isinstance(request, FixRequest):
            _root_picker(page, why, request)
        is_met = isinstance(request, FixRequest) and request.wanted == why.root
        controls.button(
            page,
            "Find a fix",
            FindFix(request),
            type="secondary" if page.asked is request else "primary",
            help="Search for a small change of weights that does this. It is not applied yet.",
            disabled=is_met or request.obstacle is not None,
        )
    if isinstance(request, ErrorRequest):
        _whole_error(page, request)
    elif is_met:
        _met(why)
    elif request.obstacle is not None:
        st.warning(f"No fix can exist: {safe.sentence(request.obstacle)}")
    elif page.asked is not request:
        st.caption(
            "The search tries each weight alone, then all together, and previews the fix on every document."
        )
    else:
        _result(page, request, error)


def _met(why: Explanation) -> None:
    """A root that was asked for is a success only if the labels agree."""
    again = "Undo or take back a fix at the top right, or pick another root."
    if root_to_want(why.resolution, why.mention) is None:
        st.success(f"That is its root now. {again}")
    else:
        st.info(f"That is its root now, but it is still apart from its gold entity's first mention. {again}")


def _whole_error(page: DebugPage, request: ErrorRequest) -> None:
    aim = request.aim
    if request.obstacle is not None:
        _correction(page, aim, f"No change of weights can mend this error: {safe.sentence(request.obstacle)}")
        return
    if page.asked is not request:
        st.markdown(safe.sentence(f"The aim is to root {aim.words}"))
        st.caption("The search looks for the change that disturbs the other mentions least, and previews it.")
        return
    with parts.progress_bar(page, "Searching for a fix"):
        fix = mention.chosen_fix(page, request)
    if fix is None:
        _correction(page, aim, "No change of weights was found that mends this error.")
        return
    if request.is_net_loss:
        _correction(page, aim, "No change of weights was found that mends this error without a net loss.")
    with parts.progress_bar(page, "Trying it on the corpus"):
        offer = mention.offer(page, request, fix)
    _offer(page, request, offer, aim.error)
    changes = weight_changes(request.resolution.model, fix.model)
    _effects(page, offer, changes, 3.5 if request.is_net_loss else -2)


def _correction(page: DebugPage, aim: Aim, why_no_fix: str) -> None:
    made = page.workspace.state.corrections.get(aim.error.document.name, ())
    is_made = any(each.groups == aim.correction.groups for each in made)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.warning(why_no_fix, width="stretch")
        controls.button(
            page,
            "Corrected" if is_made else "Correct it instead",
            CorrectError(aim),
            type="primary",
            help=safe.sentence(
                f"{aim.correction.description}. This changes no weight, and no other document"
            ),
            disabled=is_made,
        )


def _root_picker(page: DebugPage, why: Explanation, request: FixRequest) -> None:
    document, wanted, reached = why.document, request.wanted, set(request.reached.tolist())
    right, chances = set(why.right_cluster) if document.has_gold else set(), why.distribution
    ranked = sorted(range(len(chances)), key=lambda root: (root != wanted, root not in right, -chances[root]))

    def label(root: int) -> str:
        kin = "itself" if root == why.mention else "its entity" if root in right else ""
        chance = f"P {chances[root]:.2g}" if root in reached else "out of reach"
        return " · ".join(filter(None, [named(document, root, 28), kin, chance]))

    controls.bound(
        page,
        st.selectbox,
        f"I want {safe.markdown(named(document, why.mention))} to have the root",
        ranked,
        key="debug.wanted",
        value=wanted,
        event=lambda root: Change("wanted", (document.name, why.mention, root)),
        format_func=label,
        help="The mentions of its gold entity come first, then the likeliest roots. Type to search.",
    )


def _result(page: DebugPage, request: FixRequest, error: Error | None) -> None:
    with parts.progress_bar(page, "Searching for a fix"):
        fix = mention.chosen_fix(page, request)
    if fix is None:
        st.warning(f"No fix: {safe.sentence(request.reason)}")
        return
    with parts.progress_bar(page, "Trying it on the corpus"):
        offer = mention.offer(page, request, fix)
    with st.container(horizontal=True, vertical_alignment="center"):
        hint = "One weight is easier to understand. Least norm changes many weights, each by less."
        controls.switch(
            page, "way", "Kind of fix", offer.ways, value=offer.way, help=hint, label_visibility="collapsed"
        )
        remark = f"Size {number(fix.size)}, checked by resolving again."
        if request.one_weight is None:
            remark += (
                f" No single weight{'' if request.tried_every_weight else ' of those tried'} was enough."
            )
        st.caption(remark)
    changes = weight_changes(request.resolution.model, fix.model)
    if len(changes) == 1:
        (only,) = changes
        st.markdown(
            f"Move **{safe.markdown(only.name)}** from {number(only.before or 0)} "
            f"to **{number(only.after or 0)}**.",
            help=safe.markdown(fix.model.features.describe(only.name)),
        )
    _offer(page, request, offer, error)
    _effects(page, offer, changes, 0 if error is None else 1.6)


def _offer(page: DebugPage, request: Request, offer: FixPreview, error: Error | None) -> None:
    difference = offer.preview
    lines = [
        f"{SIDES[side].capitalize()}: F1 {100 * change.before:.2f} → {100 * change.after:.2f} "
        f"(**{coarse_points(change.gain)}**)  \n"
        f":small[{counted(mended, 'error')} fixed, {new:,} new; {interval(change)}]"
        for side, change in difference.by_side.items()
        for mended, new in [difference.errors_on(side)]
    ]
    summary = "  \n".join(lines) or root_effects(difference)
    if error is not None:
        summary = f"**{fate(error, difference)}**  \n{summary}"
    is_harmful = difference.gain < 0 or (error is not None and error not in difference.mended)
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.markdown(summary, width="stretch")
        event = ApplyFix(request, offer.fix, difference)
        controls.button(
            page,
            "Apply",
            event,
            type="secondary" if is_harmful else "primary",
            help="Set these weights. Undo takes it back.",
        )


def _effects(page: DebugPage, offer: FixPreview, changes: list[WeightChange], taken: float) -> None:
    lists, several = offer.effects, len(changes) > 1
    titles = ["Weights", *lists] if several else list(lists)
    listed = page.state.effects if page.state.effects in titles else titles[0]
    controls.switch(
        page,
        "effects",
        "What else it does",
        titles,
        value=listed,
        format_func=lambda title: f"{title} {len(lists.get(title, changes)):,}",
        help="Mentions whose root enters their gold entity (mended), leaves it (broken) or neither (moved). "
        "Being its own root counts as right, so a fix that joins mentions can break many and still raise F1.",
        label_visibility="collapsed",
    )
    height = fill(taken + (28.2 if several else 31) + (3.2 if len(offer.preview.by_side) > 1 else 0))
    if listed == "Weights":
        components.plot(weight_changes_spec(changes, "from → to", 7), key="debug-fix-weights", height=height)
        return

    def peek(identity: list[Any]) -> Peek:
        return Peek(next((change for change in lists[listed] if change_id(change) == identity), None))

    parts.cards(
        page,
        lists[listed],
        root_change_card,
        key="debug-effects",
        empty="None.",
        height=height,
        picked=[] if offer.peek is None else change_id(offer.peek),
        on_pick=peek,
    )


def peek_text(page: DebugPage, change: RootChange, height: str) -> None:
    """One effect of the fix, in the clusters that the fix would give."""
    document = change.findings.document
    components.text(
        document,
        change.findings.clustering.heads,
        key="debug-peek",
        selected=change.mention,
        marks={change.before: "rival", change.after: "reward"},
        notes={change.before: "root now", change.after: "root after the fix"},
        height=height,
    )
    moved, before, after = (named(document, each) for each in (change.mention, change.before, change.after))
    st.markdown(safe.markdown(f"In {document.name}, the root of {moved} would go from {before} to {after}."))
    controls.button(page, "Back", Peek(None), help="Go back to the mention that you are fixing.")
