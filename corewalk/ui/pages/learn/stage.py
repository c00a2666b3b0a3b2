"""The right of the Learn page: the text, the live picture, its reading and its controls."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from corewalk.core.exceptions import CorewalkError
from corewalk.lessons.controls import Counter, Pick, Slider, Values, settled
from corewalk.lessons.lesson import Part, Picture
from corewalk.ui import components, controls, safe
from corewalk.ui.session import workspace
from corewalk.views.plot import plot_data

_MOST_SEGMENTS = 3


@dataclass(frozen=True)
class Progress:
    """What a student has moved, guessed and checked on one screen: `workspace.view[key]`."""

    key: str
    part: Part

    def get(self, name: str) -> Any:
        held = workspace().view.get(self.key)
        return held.get(name) if isinstance(held, dict) else None

    def set(self, **changes: Any) -> None:
        held = workspace().view.get(self.key)
        workspace().view[self.key] = {**(held if isinstance(held, dict) else {}), **changes}

    def reset(self) -> None:
        workspace().view.pop(self.key, None)

    @property
    def values(self) -> dict[str, Any]:
        return settled(self.part.controls, self.get("values"))

    def move(self, values: Values) -> None:
        now = settled(self.part.controls, {**self.values, **values})
        self.set(
            values={each.name: now[each.name] for each in self.part.controls if now[each.name] != each.start}
        )

    def picture(self) -> Picture:
        return self.part.show(self.values)


@st.fragment
def draw_stage(progress: Progress, shown: Sequence[str], trusted: bool, aside: DeltaGenerator | None) -> None:
    """`shown` names the controls on offer, which go `aside` or else under the picture.

    A reading that is not `trusted` holds a user's text.
    """

    def click(event: components.Event) -> None:
        if progress.part.click is not None:
            wanted = progress.part.click(event, progress.values)
            progress.move({name: value for name, value in wanted.items() if name in shown})

    highs: Values = {}
    with st.container(key="learn-stage", gap="xsmall"):
        above = st.container(key="learn-scene", gap="xsmall")
        below = aside or st.container(gap="xsmall")
    with above:
        # The controls stay, so that a refused weight can be moved back.
        try:
            picture = progress.picture()
        except CorewalkError as error:
            st.error(safe.sentence(error))
        else:
            highs = picture.highs
            components.mount("text", picture.text, key="learn-text", on_event=click)
            if picture.walkers is None:
                on_click = click if progress.part.click else None
                components.plot(picture.figure, key="learn-figure", height="100%", on_click=on_click)
            else:
                data = {**picture.walkers, "plot": plot_data(picture.figure, "walkers")}
                components.mount("walkers", data, key="learn-walkers", height="100%")
            with st.container(key="learn-reading"):
                st.markdown(picture.reading if trusted else safe.markdown(picture.reading))
    with below:
        _controls(progress, shown, highs)
    safe.show_refusals()


def _controls(progress: Progress, shown: Sequence[str], highs: Values) -> None:
    values = progress.values
    offered = [control for control in progress.part.controls if control.name in shown]
    rows = [
        {"name": each.name, "value": values[each.name], "base": each.start, "help": each.help}
        | {"low": each.low, "high": each.high}
        for each in offered
        if isinstance(each, Slider)
    ]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="learn-controls"):
        if rows:
            components.sliders(rows, key="learn-sliders", on_change=lambda moved, _: progress.move(moved))
        for control in offered:
            if isinstance(control, Slider):
                continue
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content"):
                if isinstance(control, Pick):
                    _pick(progress, control, values[control.name])
                else:
                    _counter(progress, control, values[control.name], highs.get(control.name, control.high))


def _pick(progress: Progress, control: Pick, value: str) -> None:
    widget: Callable[..., Any] = partial(st.segmented_control, required=True)
    if len(control.options) > _MOST_SEGMENTS:
        widget = partial(st.selectbox, width=260)
    # A label above the widget would cost the figure a line.
    st.caption(control.name, help=control.help, width="content")
    controls.bound(
        widget,
        control.name,
        control.options,
        key=f"{progress.key}.{control.name}",
        value=value,
        on_change=lambda new: progress.move({control.name: new}),
        help=control.help,
        label_visibility="collapsed",
    )


def _counter(progress: Progress, control: Counter, value: int, high: int) -> None:
    def add(amount: int) -> None:
        progress.move({control.name: min(min(progress.values[control.name], high) + amount, high)})

    for label, amount in control.moves.items():
        spent = value >= high if amount > 0 else value == 0
        st.button(
            label,
            key=f"learn-{control.name}-{label}",
            help=control.help,
            disabled=spent,
            on_click=add,
            args=(amount,),
        )
