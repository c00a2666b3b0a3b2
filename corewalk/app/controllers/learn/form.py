"""The form that saves a snapshot as an exercise, on Explore, Regions and Learn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from corewalk.app.controllers.events import Change, Event
from corewalk.app.controllers.learn.exercise import (
    MOST_CHARACTERS,
    MOST_CONTROLS,
    Exercise,
    LessonSnapshot,
    Snapshot,
    part_of,
)
from corewalk.app.controllers.learn.web_pages import SaveExercise, WebPages
from corewalk.app.controllers.page import Page
from corewalk.app.controllers.tab import Download
from corewalk.app.lessons.controls import title_of


class Draft(Struct, frozen=True):
    """`controls` is None until the lecturer has chosen some."""

    question: Annotated[str, Meta(max_length=MOST_CHARACTERS)] = ""
    answer: Annotated[str, Meta(max_length=MOST_CHARACTERS)] = ""
    controls: tuple[str, ...] | None = None


class FormState(Struct, frozen=True):
    """A draft for each lesson's screen and each document, so that none shows another's question."""

    drafts: dict[str, Draft] = {}


class Write(Event, frozen=True):
    """A new value for one field of a subject's draft."""

    subject: str
    name: str
    value: Any


class Save(Event, frozen=True):
    """Save the exercise. The draft is read when this is handled, so it has all that was typed."""

    snapshot: Snapshot
    suggested: Sequence[str]
    as_web_page: bool = False


@dataclass(frozen=True)
class FormData:
    """`offered` has the title of each control that students can be given."""

    subject: str
    draft: Draft
    offered: dict[str, str]
    chosen: list[str]


class ExerciseForm(Page[FormState]):
    name, schema = "exercises", FormState

    def handle(self, event: Event) -> None:
        match event:
            case Write(subject, name, value):
                drafts = msgspec.to_builtins(self.state.drafts)
                drafts[subject] = {**drafts.get(subject, {}), name: value}
                super().handle(Change("drafts", drafts))
            case Save(snapshot, suggested, as_web_page):
                data = self.data(snapshot, suggested)
                exercise = Exercise(snapshot, data.draft.question, data.chosen, data.draft.answer)
                if as_web_page:
                    self.tab.page(WebPages).handle(SaveExercise(exercise.text()))
                else:
                    self.tab.download = Download("exercise.json", exercise.text())
            case _:
                super().handle(event)

    def data(self, snapshot: Snapshot, suggested: Sequence[str]) -> FormData:
        if isinstance(snapshot, LessonSnapshot):
            subject = f"lesson: {snapshot.lesson}.{snapshot.part}"
        else:
            subject = f"{snapshot.page}: {snapshot.document.name}"
        draft = self.state.drafts.get(subject, Draft())
        offered = {
            each.name: title_of(each) for each in part_of(snapshot).controls if each.name != "unfolded"
        }
        wanted = suggested if draft.controls is None else draft.controls
        chosen = [name for name in wanted if name in offered][:MOST_CONTROLS]
        return FormData(subject, draft, offered, chosen)
