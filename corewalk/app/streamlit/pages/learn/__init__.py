"""Learn: a lesson or an exercise, with its question on the left and its live picture on the right."""

from functools import partial
from pathlib import Path

import streamlit as st

from corewalk.app.controllers.events import Change, Event
from corewalk.app.controllers.learn import page as learn
from corewalk.app.controllers.learn.exercise import Exercise, LessonSnapshot
from corewalk.app.controllers.learn.page import LearnPage, Screen
from corewalk.app.controllers.learn.web_pages import SaveExercise, WebPages
from corewalk.app.lessons import lessons
from corewalk.app.lessons.lesson import Lesson, Verdict
from corewalk.app.offline.pages import course_page
from corewalk.app.streamlit import controls, exercises, navigation, presentation, safe, session
from corewalk.app.streamlit.pages.learn.stage import draw_stage

_POPOVER = "learn-exercises"


def draw() -> None:
    st.html(Path(__file__).with_name("learn.css"))
    page = session.tab().page(LearnPage)
    screen, aside = page.screen(), None
    if not presentation.is_on():
        _toolbar(page, screen)
    with st.container(key="learn-presenting" if presentation.is_on() else "learn"):
        words, stage = st.columns([35, 65], gap="medium")
    with words.container(key="learn-words", gap="xsmall"):
        if screen.lesson is not None:
            _lesson(page, screen, screen.lesson)
        elif screen.exercise is not None:
            _exercise(page, screen, screen.exercise)
            aside = st.container()
        _footer(page, screen)
    with stage:
        draw_stage(page, aside)


def _toolbar(page: LearnPage, screen: Screen) -> None:
    def chosen(event: Event) -> Event:
        st.session_state[_POPOVER] = False
        return event

    def open_file(files: controls.Files) -> Event:
        return chosen(learn.OpenExercise(*files[0]))

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        controls.bound(
            page,
            st.segmented_control,
            "Lesson",
            list(lessons()),
            key="learn-lesson",
            value=screen.lesson and screen.lesson.name,
            event=lambda name: learn.GoTo(name) if name else None,
            format_func=lambda name: f"{lessons()[name].number} *{lessons()[name].title}*",
            help="Each lesson has its own URL.",
            label_visibility="collapsed",
            width="stretch",
        )
        # Opening it runs the page again, so that the form sees what the stage's fragment has moved since.
        hint = "Open an exercise, or save this screen as one."
        offered = page.tab.exercises
        label = f"Exercises ({len(offered)})" if offered else "Exercises"
        with st.popover(
            label, help=hint, key=_POPOVER, on_change="rerun", type="primary" if offered else "secondary"
        ):
            if offered:
                st.markdown("**For this class**")
            for name in offered:
                hint = "An exercise for this class."
                event = partial(chosen, learn.OpenOffered(name))
                controls.button(
                    page, safe.markdown(name), event, key=f"offered {name}", help=hint, type="primary"
                )
            hint = "A file that a lecturer saved from a lesson, from Explore or from Regions."
            controls.uploader(
                page, "Open an exercise", open_file, key="exercise-file", type="json", help=hint
            )
            if screen.lesson is not None:
                if page.state.exercise is not None:
                    hint = "Return to the exercise that you opened, as you left it."
                    controls.button(page, "Back to the exercise", Change("in_exercise", True), help=hint)
                snapshot = LessonSnapshot(screen.lesson.name, screen.part.title, page.values(screen))
                exercises.form(snapshot, screen.offered)
        with st.popover("Share", help="Save the lessons as a web page."):
            _share(page, screen)
        presentation.toggle()


def _share(page: LearnPage, screen: Screen) -> None:
    st.caption("A web page is one file that opens in any browser, with no server and no network.")
    hint = "All the lessons, for a course page or a phone. The first download takes some seconds."
    st.download_button(
        "Save the course as a web page", course_page, "course.html", "text/html", on_click="ignore", help=hint
    )
    if screen.exercise is not None and page.state.exercise is not None:
        hint = "The open exercise, with its question, its controls and its answer."
        event = SaveExercise(page.state.exercise)
        controls.button(page.tab.page(WebPages), "Save this exercise as a web page", event, help=hint)


def _lesson(page: LearnPage, screen: Screen, lesson: Lesson) -> None:
    part, progress = screen.part, page.progress(screen)
    st.subheader(
        f"{lesson.number}. {lesson.title}", anchor=False, help=f"Jason Rennie, 2004: {lesson.source}."
    )
    if len(lesson.parts) > 1:
        titles = [each.title for each in lesson.parts]
        controls.bound(
            page,
            st.segmented_control,
            "Part",
            titles,
            key=f"learn-part-{lesson.name}",
            value=part.title,
            event=lambda title: learn.GoTo(lesson.name, str(titles.index(title) + 1)),
            required=True,
            help="The parts of this lesson, in order.",
            label_visibility="collapsed",
        )
    # In large type there is room for the idea or for the verdict, but not for both.
    if not (progress.checked and presentation.is_on()):
        st.markdown(part.idea)
    with st.container(border=True, gap="xsmall", key="learn-question"):
        st.markdown(f"**Predict.** {part.question}")
        guess = progress.guess if progress.guess in part.options else None
        if progress.checked:
            _verdict(part.verdict, guess)
        else:
            controls.bound(
                page,
                st.radio,
                "Your prediction",
                part.options,
                key=f"learn.{screen.key}.guess",
                value=guess,
                event=partial(learn.Guess, screen),
                help="Choose before you move anything.",
                label_visibility="collapsed",
            )


def _verdict(verdict: Verdict, guess: str | None) -> None:
    box = st.info if guess is None else st.success if guess == verdict.answer else st.warning
    box(verdict.told(guess))


def _exercise(page: LearnPage, screen: Screen, exercise: Exercise) -> None:
    st.subheader("Exercise", anchor=False)
    with st.container(border=True, key="learn-question"):
        st.text(exercise.question)
        if exercise.answer and page.progress(screen).checked:
            st.markdown("**Answer**")
            st.text(exercise.answer)
        elif exercise.answer:
            controls.button(
                page, "Show the answer", learn.Check(screen), help="The answer that came with the exercise."
            )


def _footer(page: LearnPage, screen: Screen) -> None:
    with st.container(horizontal=True, gap="xsmall", key="learn-footer"):
        if screen.lesson is not None and not page.progress(screen).checked:
            hint = "Work out the answer from the model, and move the controls to show it."
            controls.button(page, "Check", learn.Check(screen), type="primary", help=hint)
        else:
            controls.button(
                page, "Reset", learn.Reset(screen), help="Put the controls back, and hide the answer."
            )
        title = navigation.TITLES[screen.part.page]
        hint = f"Carry this document and these weights over to {title}."
        controls.button(page, f"Open in {title}", learn.OpenPicture(screen), help=hint)
        if screen.lesson is None:
            controls.button(
                page, "Close", learn.CloseExercise(), help="Leave the exercise, and go back to the lessons."
            )
            return
        course = learn.screens()
        here = [each.key for each in course].index(screen.key)
        for label, hint, place in (
            ("◀", "The previous screen.", here - 1),
            ("▶", "The next screen.", here + 1),
        ):
            link = learn.link_to(course[place % len(course)])
            event = learn.GoTo(link["lesson"], link.get("part"))
            controls.button(page, label, event, help=hint, disabled=not 0 <= place < len(course))
