"""Mending a root: the wish, the fix, and what else it would do."""

from typing import Any

import streamlit as st

from corewalk.debugging import Explanation
from corewalk.debugging.comparison import Difference, RootChange, WeightChange, weight_changes
from corewalk.debugging.fixes import Fix, FixRequest, root_to_want
from corewalk.debugging.ranking import Error
from corewalk.debugging.wording import counted, flattered, named, number, points
from corewalk.figures.debug.bars import weight_changes_spec
from corewalk.ui import components, controls, safe
from corewalk.ui.components import Height, fill
from corewalk.ui.pages.debug import parts
from corewalk.ui.pages.debug.desk import Desk, Request
from corewalk.views.ranked import change_id, root_change_card

_WAYS = ["One weight", "Least norm"]


def section(desk: Desk, why: Explanation, error: Error | None) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        wish = desk.wish(why, _wanted(desk, why, error))
        request = desk.request(why)
        st.button(
            "Find a fix",
            type="primary",
            help="Search for a small change of weights that gives this root. It is not applied yet.",
            disabled=wish.wanted == why.root or wish.obstacle is not None,
            on_click=setattr,
            args=(request, "asked", True),
        )
    if wish.wanted == why.root:
        st.success("That is its root now. Undo or take back a fix at the top right, or pick another root.")
    elif wish.obstacle is not None:
        st.warning(f"No fix can exist: {safe.sentence(wish.obstacle)}")
    elif not request.asked:
        st.caption(
            "The search tries each weight alone, then all together, and previews the fix on every document."
        )
    else:
        _result(desk, wish, request)


def _wanted(desk: Desk, why: Explanation, error: Error | None) -> int:
    """The user's choice for this mention; at first, the root that mends the error."""
    document, view = why.document, desk.space.view
    stored, place = view.get("debug.wish"), [document.name, why.mention]
    if isinstance(stored, list) and stored[:-1] == place and stored[-1] in range(len(document.mentions)):
        wanted = int(stored[-1])
    elif error is not None and error.kind == "split" and error.link[0] == why.mention:
        wanted = why.resolution.roots[error.link[1]]
    else:
        offers = (root_to_want(why.resolution, why.mention), why.runner_up, why.root)
        wanted = next(offer for offer in offers if offer is not None)
    right, chances = set(why.right_cluster) if document.has_gold else set(), why.distribution
    ranked = sorted(range(len(chances)), key=lambda root: (root != wanted, root not in right, -chances[root]))

    def label(root: int) -> str:
        kin = "itself" if root == why.mention else "its entity" if root in right else ""
        return " · ".join(filter(None, [named(document, root, 28), kin, f"P {chances[root]:.2g}"]))

    controls.bound(
        st.selectbox,
        f"I want {safe.markdown(named(document, why.mention))} to have the root",
        ranked,
        key="debug.wanted",
        value=wanted,
        on_change=lambda root: view.update({"debug.wish": [*place, root]}),
        format_func=label,
        help="The mentions of its gold entity come first, then the likeliest roots. Type to search.",
    )
    return wanted


def _result(desk: Desk, wish: FixRequest, request: Request) -> None:
    with st.spinner("Searching for a fix", show_time=True):
        found = wish.fix
    if found is None:
        st.warning(f"No fix: {safe.sentence(wish.reason)}")
        return
    row = st.container(horizontal=True, vertical_alignment="center")
    with row:
        way = controls.switch(
            "Kind of fix",
            _WAYS if wish.one_weight else _WAYS[1:],
            key="debug.way" if wish.one_weight else "debug.only way",
            help="One weight is easy to read. The change of least norm moves many, each by less.",
            label_visibility="collapsed",
        )
    with st.spinner("Searching for the change of least norm", show_time=True):
        fix = found if way == _WAYS[0] else wish.least_norm or found
    if request.shown is not fix:
        request.shown, request.peek = fix, None
    remark = f"Size {number(fix.size)}, checked by resolving again."
    if wish.one_weight is None:
        remark += f" No single weight{'' if wish.tried_every_weight else ' of those tried'} was enough."
    row.caption(remark)
    changes = weight_changes(wish.resolution.model, fix.model)
    if len(changes) == 1:
        (only,) = changes
        st.markdown(
            f"Move **{safe.markdown(only.name)}** from {number(only.before or 0)} "
            f"to **{number(only.after or 0)}**.",
            help=safe.markdown(fix.model.features.describe(only.name)),
        )
    with parts.progress_bar("Trying it on the corpus") as progress:
        difference = desk.preview(wish, fix, progress)
    _offer(desk, wish, fix, difference)
    _effects(desk, request, changes, difference)


def _offer(desk: Desk, wish: FixRequest, fix: Fix, difference: Difference) -> None:
    before, after = difference.before, difference.after
    documents = counted(len(before.findings), "document")
    summary = f"It changes {counted(len(difference.root_changes), 'root')} in {documents}."
    if any(each.document.has_gold for each in before.findings):
        summary = (
            f"CoNLL F1 {100 * before.conll_f1:.2f} → {100 * after.conll_f1:.2f} "
            f"(**{points(difference.gain)}**) over {documents}  \n"
            f":small[{counted(len(difference.mended), 'error')} mended, "
            f"{len(difference.new):,} new. {'⚠ ' * bool(before.trained_on)}{flattered(before)}]"
        )
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.markdown(summary, width="stretch")
        st.button(
            "Apply",
            type="primary",
            help="Set these weights. Undo takes it back.",
            on_click=safe.guarded(desk.apply),
            args=(wish, fix),
        )


def _effects(desk: Desk, request: Request, changes: list[WeightChange], difference: Difference) -> None:
    lists = {
        title: [change for change in difference.root_changes if change.effect == effect]
        for effect, title in (("mends", "Roots mended"), ("breaks", "Broken"), ("neither", "Moved"))
    }
    several = len(changes) > 1
    listed = controls.switch(
        "What else it does",
        [*["Weights"] * several, *lists],
        key="debug.effects of many" if several else "debug.effects of one",
        format_func=lambda title: f"{title} {len(lists.get(title, changes)):,}",
        help="The mentions whose root enters their gold entity, leaves it, or does neither.",
        label_visibility="collapsed",
    )
    height = fill(28.2 if several else 31)
    if listed == "Weights":
        components.plot(weight_changes_spec(changes, "from → to", 7), key="debug-fix-weights", height=height)
        return

    def peek(identity: list[Any]) -> None:
        request.peek = next((change for change in lists[listed] if change_id(change) == identity), None)

    parts.cards(
        desk,
        lists[listed],
        root_change_card,
        key="debug-effects",
        empty="None.",
        height=height,
        picked=[] if request.peek is None else change_id(request.peek),
        on_pick=peek,
    )


def peek_text(request: Request, change: RootChange, height: Height) -> None:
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
    mention, before, after = (named(document, each) for each in (change.mention, change.before, change.after))
    st.markdown(
        safe.markdown(f"In {document.name}, the root of {mention} would go from {before} to {after}.")
    )
    st.button("Back", help="Show the mention being mended.", on_click=setattr, args=(request, "peek", None))
