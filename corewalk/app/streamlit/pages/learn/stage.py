"""The right side of the Learn page: the text, the live picture, its caption and its controls."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from corewalk.app.controllers.learn.page import Click, Count, LearnData, LearnPage, Move, Screen
from corewalk.app.lessons.controls import Counter, Pick, Slider
from corewalk.app.lessons.lesson import Picture
from corewalk.app.streamlit import components, controls, host, progress, safe
from corewalk.app.views.plot import plot_data

_MOST_SEGMENTS = 3
_FIGURE = "learn-figure"


@host.fragment
def draw_stage(page: LearnPage, aside: DeltaGenerator | None) -> None:
    """The controls go `aside`, or else under the picture. They stay after an error, so it can be undone."""
    data = page.data()
    with st.container(key="learn-stage", gap="xsmall"):
        above = st.container(key="learn-scene", gap="xsmall")
        below = aside or st.container(gap="xsmall")
    with above:
        if data.picture is not None:
            _picture(page, data.screen, data.picture)
        elif data.search is not None:
            progress.search(page, data.search)
        else:
            st.error(safe.sentence(data.refusal))
    with below:
        _controls(page, data)


def _picture(page: LearnPage, screen: Screen, picture: Picture) -> None:
    on = (page, partial(Click, screen)) if screen.part.click else None
    components.mount("text", picture.text, key="learn-text", on=on)
    plot = plot_data(picture.drawn(components.room(_FIGURE)), "lesson", "points" if on else None)
    components.mount("walkers", {"plot": plot, "walkers": picture.walkers}, key=_FIGURE, on=on, height="100%")
    with st.container(key="learn-reading"):
        st.markdown(picture.reading if screen.has_markdown else safe.markdown(picture.reading))


def _controls(page: LearnPage, data: LearnData) -> None:
    screen, values, highs = data.screen, data.values, data.picture.highs if data.picture else {}
    offered = [control for control in screen.part.controls if control.name in screen.offered]
    rows = [each.row(values[each.name]) for each in offered if isinstance(each, Slider)]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="learn-controls"):
        if rows:
            on = page, lambda message: Move(screen, message["values"], message["serial"])
            components.mount("sliders", {"sliders": rows, "serial": data.serial}, key="learn-sliders", on=on)
        for control in offered:
            if isinstance(control, Slider):
                continue
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content"):
                if isinstance(control, Pick):
                    _pick(page, screen, control, values[control.name])
                else:
                    _counter(
                        page, screen, control, values[control.name], highs.get(control.name, control.high)
                    )


def _pick(page: LearnPage, screen: Screen, control: Pick, value: str) -> None:
    widget: controls.Widget = partial(st.segmented_control, required=True)
    if len(control.options) > _MOST_SEGMENTS:
        widget = partial(st.selectbox, width=260)
    # A label above the widget would cost the figure a line.
    st.caption(control.name, help=control.help, width="content")
    controls.bound(
        page,
        widget,
        control.name,
        control.options,
        key=f"learn.{screen.key}.{control.name}",
        value=value,
        event=lambda new: Move(screen, {control.name: new}),
        format_func=lambda option: control.titles.get(option, option),
        help=control.help,
        label_visibility="collapsed",
    )


def _counter(page: LearnPage, screen: Screen, control: Counter, value: int, high: int) -> None:
    for label, amount in control.moves.items():
        controls.button(
            page,
            label,
            partial(Count, screen, control, amount, high),
            key=f"repeat-{control.name}-{label}",
            help=control.help,
            disabled=value >= high if amount > 0 else value == 0,
        )
