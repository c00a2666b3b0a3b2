"""Learn: a lesson or an exercise, with its question on the left and its live picture on the right."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st

from corewalk.lessons import find_lesson, lessons
from corewalk.lessons.exercise import Exercise, LessonView
from corewalk.lessons.lesson import Lesson, Part
from corewalk.ui import controls, exercises, navigation, presentation, safe
from corewalk.ui.pages.learn.stage import Progress, draw_stage
from corewalk.ui.session import workspace

_PLACE = "learn.place"


def page() -> None:
    st.html(Path(__file__).with_name("learn.css"))
    safe.guarded(_follow_link)()
    lesson, part = _place()
    exercise = workspace().scratch.get(exercises.EXERCISE)
    _keep_in_url(None if exercise else lesson, part)
    if exercise is None:
        progress = Progress(f"learn.{lesson.name}.{part.title}", part)
    else:
        progress = Progress(exercises.EXERCISE, exercise.part)
    if not presentation.is_on():
        _toolbar(None if exercise else lesson, progress)

    with st.container(key="learn-presenting" if presentation.is_on() else "learn"):
        words, stage = st.columns([35, 65], gap="medium")
    words = words.container(key="learn-words", gap="xsmall")
    if exercise is None:
        with words:
            _lesson(lesson, progress)
        with stage:
            draw_stage(progress, [control.name for control in part.controls], trusted=True, aside=None)
    else:
        with words:
            _exercise(exercise, progress)
            aside = st.container()
            _footer(progress, "the exercise")
        with stage:
            draw_stage(progress, exercise.controls, isinstance(exercise.view, LessonView), aside)


def _screens() -> list[tuple[Lesson, Part]]:
    return [(lesson, part) for lesson in lessons().values() for part in lesson.parts]


def _place() -> tuple[Lesson, Part]:
    held, screens = workspace().view.get(_PLACE), _screens()
    return next(((lesson, part) for lesson, part in screens if held == [lesson.name, part.title]), screens[0])


def _go_to(lesson: Lesson, part: Part | None = None) -> None:
    workspace().view[_PLACE] = [lesson.name, (part or lesson.parts[0]).title]
    _close_exercise()


def _close_exercise() -> None:
    workspace().scratch.pop(exercises.EXERCISE, None)


def _follow_link() -> None:
    """A URL that this page did not write itself chooses the lesson."""
    name, number = st.query_params.get("lesson"), st.query_params.get("part")
    if name is not None and (name, number) != st.session_state.get("learn-link"):
        lesson = find_lesson(name)
        _go_to(lesson, {str(place): part for place, part in enumerate(lesson.parts, 1)}.get(number or ""))


def _keep_in_url(lesson: Lesson | None, part: Part) -> None:
    number = 0 if lesson is None else lesson.parts.index(part)
    link = None if lesson is None else lesson.name, str(number + 1) if number else None
    st.session_state["learn-link"] = link
    for key, value in zip(("lesson", "part"), link, strict=True):
        if not value:
            st.query_params.pop(key, None)
        elif st.query_params.get(key) != value:
            st.query_params[key] = value


def _toolbar(lesson: Lesson | None, progress: Progress) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        controls.bound(
            st.segmented_control,
            "Lesson",
            list(lessons()),
            key="learn-lesson",
            value=lesson and lesson.name,
            on_change=lambda name: _go_to(lessons()[name]) if name else None,
            format_func=lambda name: f"{lessons()[name].number} {lessons()[name].title}",
            help="Each lesson has its own URL.",
            label_visibility="collapsed",
            width="stretch",
        )
        # Opening it runs the page again, so that the form sees what the stage's fragment has moved since.
        hint = "Open an exercise, or save this screen as one."
        with st.popover("Exercises", help=hint, key=exercises.POPOVER, on_change="rerun"):
            exercises.open_form()
            if lesson is not None:
                view = LessonView(lesson.name, progress.part.title, progress.values)
                exercises.form(view, [control.name for control in progress.part.controls])
        presentation.toggle()


def _lesson(lesson: Lesson, progress: Progress) -> None:
    part = progress.part
    st.subheader(
        f"{lesson.number}. {lesson.title}", anchor=False, help=f"Jason Rennie, 2004: {lesson.source}."
    )
    if len(lesson.parts) > 1:
        controls.bound(
            st.segmented_control,
            "Part",
            [each.title for each in lesson.parts],
            key=f"learn-part-{lesson.name}",
            value=part.title,
            on_change=lambda title: _go_to(lesson, lesson.part(title)),
            required=True,
            help="The parts of this lesson, in order.",
            label_visibility="collapsed",
        )
    checked = progress.get("checked") is True
    # In large type there is room for the idea or for the verdict, but not for both.
    if not (checked and presentation.is_on()):
        st.markdown(part.idea)
    with st.container(border=True, gap="xsmall", key="learn-question"):
        st.markdown(f"**Predict.** {part.question}")
        guess = progress.get("guess") if progress.get("guess") in part.options else None
        if checked:
            _verdict(progress, guess)
        else:
            _prediction(progress, part.options, guess)
    _footer(progress, f"lesson {lesson.number}", _screens().index((lesson, part)))


def _prediction(progress: Progress, options: Sequence[str], guess: str | None) -> None:
    controls.bound(
        st.radio,
        "Your prediction",
        options,
        key=f"{progress.key}.guess",
        value=guess,
        on_change=lambda new: progress.set(guess=new),
        help="Choose before you move anything.",
        label_visibility="collapsed",
    )


def _verdict(progress: Progress, guess: str | None) -> None:
    verdict = progress.part.verdict
    if guess is None:
        st.info(f"**{verdict.answer}.** {verdict.because}")
    elif guess == verdict.answer:
        st.success(f"**✓ {verdict.answer}.** {verdict.because}")
    else:
        st.warning(f"✗ ~~{guess}~~. **{verdict.answer}.** {verdict.because}")


def _check(progress: Progress) -> None:
    progress.move(progress.part.verdict.shown_by)
    progress.set(checked=True)


def _footer(progress: Progress, name: str, screen: int | None = None) -> None:
    with st.container(horizontal=True, gap="xsmall", key="learn-footer"):
        if screen is not None and progress.get("checked") is not True:
            hint = "Work out the answer from the model, and move the controls to show it."
            st.button("Check", type="primary", help=hint, on_click=_check, args=(progress,))
        else:
            st.button("Reset", help="Put the controls back, and hide the answer.", on_click=progress.reset)
        destination = progress.part.page
        title = navigation.TITLES[destination]
        if st.button(f"Open in {title}", help=f"Carry this document and these weights over to {title}."):
            progress.picture().opens.open_in(workspace(), name)
            navigation.go(destination)
        if screen is None:
            st.button(
                "Close", help="Leave the exercise, and go back to the lessons.", on_click=_close_exercise
            )
            return
        screens = _screens()
        for label, hint, place in (
            ("◀", "The screen before.", screen - 1),
            ("▶", "The next screen.", screen + 1),
        ):
            there = screens[place % len(screens)]
            st.button(label, help=hint, disabled=not 0 <= place < len(screens), on_click=_go_to, args=there)


def _exercise(exercise: Exercise, progress: Progress) -> None:
    st.subheader("Exercise", anchor=False)
    with st.container(border=True, key="learn-question"):
        st.text(exercise.question)
        if exercise.answer and progress.get("checked") is True:
            st.markdown("**Answer**")
            st.text(exercise.answer)
        elif exercise.answer:
            hint = "The answer that came with the exercise."
            st.button("Show the answer", help=hint, on_click=lambda: progress.set(checked=True))
