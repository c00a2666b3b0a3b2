"""The Learn page's controller: which screen is open, and what a student has moved, guessed and checked."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Struct

from corewalk.app.controllers.events import Change, Event
from corewalk.app.controllers.explore import ExplorePage
from corewalk.app.controllers.learn.exercise import OWN, Exercise, LessonSnapshot, part_of, read_exercise
from corewalk.app.controllers.page import Page
from corewalk.app.controllers.regions import RegionsPage
from corewalk.app.lessons import find_lesson, lessons
from corewalk.app.lessons.controls import Counter, Values, settled
from corewalk.app.lessons.lesson import Lesson, Part, Picture
from corewalk.app.snapshots.explore import ExploreSnapshot
from corewalk.app.workspace.jobs import SearchRun
from corewalk.core.exceptions import CorewalkError, unknown_name
from corewalk.regions.search import RegionSearch, SearchResult

_EXERCISE = "exercise"


class Attempt(Struct, frozen=True):
    """A student's work on one screen. `values` holds only the controls that were moved."""

    values: dict[str, Any] = {}
    guess: str | None = None
    checked: bool = False


class LearnState(Struct, frozen=True):
    """Attributes:
    place: a lesson's name and its part's title.
    exercise: a file's text, kept until closed.
    offered_as: the exercise's name, if it is one that the server offers.
    """

    place: tuple[str, str] | None = None
    progress: dict[str, Attempt] = {}
    exercise: str | None = None
    in_exercise: bool = False
    offered_as: str | None = None


@dataclass(frozen=True)
class Screen:
    """A part of a lesson, or an exercise. `key` names its progress, and `offered` its controls."""

    key: str
    name: str
    part: Part
    offered: Sequence[str]
    lesson: Lesson | None = None
    exercise: Exercise | None = None

    @property
    def has_markdown(self) -> bool:
        """Whether its readouts are our own Markdown. Otherwise they may contain a user's text."""
        return self.exercise is None or isinstance(self.exercise.view, LessonSnapshot)


class GoTo(Event, frozen=True):
    """Go to a lesson by name, and to a part by its number from 1. An unknown part means the first."""

    lesson: str
    part: str | None = None


class OpenExercise(Event, frozen=True):
    name: str
    content: bytes


class OpenOffered(Event, frozen=True):
    """Open one of the exercises that the server offers."""

    name: str


class CloseExercise(Event, frozen=True):
    pass


class OnScreen(Event, frozen=True):
    screen: Screen


class Move(OnScreen, frozen=True):
    values: Values
    serial: str | None = None


class Count(OnScreen, frozen=True):
    """Add to a counter, which ends at `high`."""

    control: Counter
    amount: int
    high: int


class Click(OnScreen, frozen=True):
    message: Mapping[str, Any]


class Guess(OnScreen, frozen=True):
    option: str


class Check(OnScreen, frozen=True):
    pass


class Reset(OnScreen, frozen=True):
    pass


class OpenPicture(OnScreen, frozen=True):
    """Open the screen's picture in Explore or in Regions."""


@dataclass(frozen=True)
class LearnData:
    """There is a `picture`, or else a `search` that is still running, or else a `refusal`."""

    screen: Screen
    values: Values
    serial: str | None
    picture: Picture | None = None
    search: SearchRun | None = None
    refusal: str = ""


class _StillSearchingError(CorewalkError):
    def __init__(self, run: SearchRun) -> None:
        super().__init__("the exercise's run has not ended; wait for it, or stop it")
        self.run = run


def screens() -> list[Screen]:
    """The whole course, in order."""
    return [
        Screen(
            f"{lesson.name}.{part.title}",
            f"lesson {lesson.number}",
            part,
            [each.name for each in part.controls],
            lesson,
        )
        for lesson in lessons().values()
        for part in lesson.parts
    ]


def link_to(screen: Screen, offered_as: str | None = None) -> dict[str, str]:
    """The query string of a screen's address. An uploaded exercise's address works only in this tab."""
    if screen.lesson is None:
        return {"exercise": offered_as or OWN}
    number = screen.lesson.parts.index(screen.part)
    return {"lesson": screen.lesson.name} | ({"part": str(number + 1)} if number else {})


def follow(link: Mapping[str, str]) -> Event | None:
    if "lesson" in link:
        return GoTo(link["lesson"], link.get("part"))
    if "exercise" not in link:
        return None
    return Change("in_exercise", True) if link["exercise"] == OWN else OpenOffered(link["exercise"])


class LearnPage(Page[LearnState]):
    name, schema = "learn", LearnState

    _serial: str | None = None

    def forget_results(self) -> None:
        self._exercise_screen = lru_cache(1)(self._screen_of)

    def handle(self, event: Event) -> None:
        match event:
            case GoTo(name, number):
                lesson = find_lesson(name)
                parts = {str(place): part for place, part in enumerate(lesson.parts, 1)}
                self.change(place=(name, parts.get(number or "", lesson.parts[0]).title), in_exercise=False)
            case OpenExercise(name, content):
                self._open_exercise(read_exercise(content, name).text(), None)
            case OpenOffered(name):
                if name not in self.tab.exercises:
                    raise unknown_name("exercise", name, self.tab.exercises)
                self._open_exercise(self.tab.exercises[name], name)
            case CloseExercise():
                self._close_exercise()
            case Move(screen, values, serial):
                self._serial = serial or self._serial
                self._move(screen, values)
            case Count(screen, control, amount, high):
                self._move(
                    screen, {control.name: min(min(self.values(screen)[control.name], high) + amount, high)}
                )
            case Click(screen, message):
                wanted = screen.part.click(message, self.values(screen)) if screen.part.click else {}
                # A click can unfold a diagram wherever it can select.
                offered = [*screen.offered, "unfolded"] if "mention" in screen.offered else screen.offered
                self._move(screen, {name: value for name, value in wanted.items() if name in offered})
            case Guess(screen, option):
                self._record(screen, guess=option)
            case Check(screen):
                self._move(screen, {} if screen.lesson is None else screen.part.verdict.shown_by)
                self._record(screen, checked=True)
            case Reset(screen):
                self._forget(screen.key)
            case OpenPicture(screen):
                snapshot = screen.part.show(self.values(screen)).opens
                if isinstance(snapshot, ExploreSnapshot):
                    self.tab.page(ExplorePage).open(snapshot, screen.name)
                else:
                    self.tab.page(RegionsPage).open(snapshot)
                self.tab.destination = snapshot.page
            case _:
                super().handle(event)

    def screen(self) -> Screen:
        if self.state.in_exercise and self.state.exercise is not None:
            try:
                return self._exercise_screen(self.state.exercise)
            except CorewalkError as error:
                self.tab.tell(str(error))
                self._close_exercise()
        course, key = screens(), ".".join(self.state.place or ())
        return next((screen for screen in course if screen.key == key), course[0])

    def progress(self, screen: Screen) -> Attempt:
        return self.state.progress.get(screen.key, Attempt())

    def values(self, screen: Screen) -> dict[str, Any]:
        return settled(screen.part.controls, self.progress(screen).values)

    def data(self) -> LearnData:
        screen = self.screen()
        values = self.values(screen)
        try:
            return LearnData(screen, values, self._serial, picture=screen.part.show(values))
        except _StillSearchingError as waiting:
            return LearnData(screen, values, self._serial, search=waiting.run)
        except CorewalkError as error:
            return LearnData(screen, values, self._serial, refusal=str(error))

    def _screen_of(self, text: str) -> Screen:
        exercise = read_exercise(text, "the open exercise")
        return Screen(
            _EXERCISE, "the exercise", part_of(exercise.view, self._search), exercise.controls, None, exercise
        )

    def _search(self, search: RegionSearch) -> SearchResult:
        run = self.tab.search(self.name, search)
        if run.error is not None:
            raise CorewalkError(run.error)
        if run.result is None:
            raise _StillSearchingError(run)
        return run.result

    def _move(self, screen: Screen, values: Values) -> None:
        controls = screen.part.controls
        now = settled(controls, {**self.values(screen), **values})
        self._record(
            screen, values={each.name: now[each.name] for each in controls if now[each.name] != each.start}
        )

    def _record(self, screen: Screen, **changes: Any) -> None:
        progress = msgspec.structs.replace(self.progress(screen), **changes)
        self.change(progress={**self.state.progress, screen.key: progress})

    def _forget(self, key: str) -> None:
        self.change(progress={other: each for other, each in self.state.progress.items() if other != key})
        self.tab.drop_search(self.name)

    def _open_exercise(self, text: str, offered_as: str | None) -> None:
        """The progress in the previous exercise is kept, in case it is opened again."""
        progress = dict(self.state.progress)
        if self.state.exercise is not None and _EXERCISE in progress:
            progress[_aside(self.state.exercise)] = progress.pop(_EXERCISE)
        if _aside(text) in progress:
            progress[_EXERCISE] = progress.pop(_aside(text))
        self.change(exercise=text, in_exercise=True, offered_as=offered_as, progress=progress)

    def _close_exercise(self) -> None:
        self.change(exercise=None, in_exercise=False, offered_as=None)
        self._forget(_EXERCISE)


def _aside(exercise: str) -> str:
    """The key under which an exercise's progress is kept while another exercise is open."""
    return f"{_EXERCISE} {hashlib.sha256(exercise.encode()).hexdigest()[:16]}"
