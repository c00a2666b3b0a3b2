"""A max-antecedent run, one step at a time: the antecedents that switched, in their text."""

from dataclasses import replace
from functools import partial

import streamlit as st

from corewalk.app.controllers.events import Change, TrainLike
from corewalk.app.controllers.train.page import TrainPage
from corewalk.app.controllers.train.state import Replay
from corewalk.app.streamlit import components, controls, safe
from corewalk.app.views.ranked import ranked_data, switch_card
from corewalk.core import limits
from corewalk.display.words import counted
from corewalk.regions.history import REPLAY_STEPS, History

_HEIGHT, _CONTEXT = "19rem", 14
_ROLES = ("The mention", "Its best antecedent before the step", "Its best antecedent after the step")


def draw(page: TrainPage, history: History, is_busy: bool) -> None:
    fit, last = history.fit, len(history.trace) - 1
    if not last:
        return
    step = min(page.state.step, last)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hint = "The step whose switches are listed. A click on the plot chooses it too."
        controls.field(page, "step", st.slider, "Step", value=step, min_value=0, max_value=last, help=hint)
        if fit.is_out_of_crossings:
            event = TrainLike(fit, replace(fit.options, optimizer="lbfgs"))
            hint = "Start a new run with lbfgs, from the same point."
            controls.button(page, "Climb with lbfgs", event, type="primary", help=hint, disabled=is_busy)
        elif not history.is_exact:
            hint = f"Take up to {REPLAY_STEPS} steps of boundary from here, one crossing at a time."
            controls.button(page, "Replay from here", Replay(fit), help=hint, disabled=is_busy)
    switches, count = history.switches(step, limits.SWITCHES)
    if not switches:
        st.caption(f"No antecedent switched at step {step}.")
        return
    kind, most = history.kinds(slice(step, step + 1))[0]
    told = f"Step {step} switched **{counted(count, 'antecedent')}**"
    told += f": {kind}." if most == count else f". In {most:,} of them, {kind}."
    if count > len(switches):
        told += f" The list has the {len(switches)} that matter most."
    st.markdown(told)
    place = min(page.state.switch, len(switches) - 1)
    shown, (cards, text) = switches[place], st.columns([2, 3], gap="small")
    with cards:
        data = ranked_data(
            list(enumerate(switches)), partial(switch_card, history), len(switches), [place], ""
        )
        on = page, lambda message: Change("switch", message["pick"][0])
        components.mount("ranked", data, key="switches", on=on, height=_HEIGHT)
    with text:
        document = fit.documents[shown.document]
        for role, mention in zip(_ROLES, (shown.mention, shown.old, shown.new), strict=True):
            st.markdown(f":gray[{role}, #{mention}]  \n{safe.in_context(document, mention, _CONTEXT)}")
