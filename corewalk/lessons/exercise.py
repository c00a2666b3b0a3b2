"""An exercise: a saved view, a question, and the controls that a student may move, in one JSON file."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from corewalk.core import limits
from corewalk.core.exceptions import CorewalkError, unknown_name
from corewalk.formats.stored.reading import parse_json
from corewalk.lessons import find_lesson
from corewalk.lessons.controls import Values, settled
from corewalk.lessons.explore_view import ExploreView
from corewalk.lessons.lesson import Part
from corewalk.lessons.regions_view import RegionsView
from corewalk.lessons.saved_parts import explore_part, regions_part
from corewalk.models.storage import reading, require_version
from corewalk.workspace.stored_values import listed

FORMAT = "corewalk-exercise"
VERSION = 1
MOST_CHARACTERS = 2000
MOST_CONTROLS = 8


@dataclass(frozen=True)
class LessonView:
    """A part of a lesson, with its controls where the lecturer left them."""

    page = "lesson"

    lesson: str
    part: str
    values: Values

    def to_json(self) -> dict[str, Any]:
        return {"lesson": self.lesson, "part": self.part, "values": dict(self.values)}

    @classmethod
    def from_json(cls, data: Any) -> "LessonView":
        lesson, part = listed([data["lesson"], data["part"]], str)
        return cls(lesson, part, dict(data["values"].items()))


View = ExploreView | RegionsView | LessonView
_VIEWS: dict[str, type[View]] = {view.page: view for view in (ExploreView, RegionsView, LessonView)}


def part_of(view: View) -> Part:
    """A view as a screen of Learn, with all the controls it can have, set as in the view."""
    if isinstance(view, ExploreView):
        return explore_part(view)
    if isinstance(view, RegionsView):
        return regions_part(view)
    part = find_lesson(view.lesson).part(view.part)
    starts = settled(part.controls, view.values)
    return replace(part, controls=[replace(each, start=starts[each.name]) for each in part.controls])


@dataclass(frozen=True, eq=False)
class Exercise:
    """`question` and `answer` are a user's plain text. `controls` names those that a student gets."""

    view: View
    question: str
    controls: Sequence[str] = ()
    answer: str = ""

    def __post_init__(self) -> None:
        if not self.question.strip():
            raise CorewalkError("an exercise needs a question; write one")
        if max(len(self.question), len(self.answer)) > MOST_CHARACTERS:
            raise CorewalkError(f"a question or an answer is past {MOST_CHARACTERS:,} characters; shorten it")
        if len(self.controls) > MOST_CONTROLS:
            raise CorewalkError(f"an exercise has room for {MOST_CONTROLS} controls; choose fewer")
        known = [control.name for control in self.part.controls]
        for name in self.controls:
            if name not in known:
                raise unknown_name("control", name, known)

    @cached_property
    def part(self) -> Part:
        return part_of(self.view)

    def text(self) -> str:
        stored = {
            "format": FORMAT,
            "version": VERSION,
            "question": self.question,
            "answer": self.answer,
            "controls": list(self.controls),
            "page": self.view.page,
            "view": self.view.to_json(),
        }
        # A key a line, so that a lecturer can mend the question in any editor.
        lines = (f" {json.dumps(key)}: {_compact(value)}" for key, value in stored.items())
        return "{\n" + ",\n".join(lines) + "\n}\n"


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def read_exercise(content: str | bytes, source: str) -> Exercise:
    """The exercise in a file. One that cannot be drawn is refused here, and not later on the page."""
    data = parse_json(content, source, limit=limits.WORKSPACE_BYTES)
    with reading(source, "exercise"):
        require_version(data, FORMAT, VERSION)
        question, answer, page = listed([data[key] for key in ("question", "answer", "page")], str)
        if page not in _VIEWS:
            raise unknown_name("page", page, _VIEWS)
        exercise = Exercise(
            _VIEWS[page].from_json(data["view"]), question, listed(data["controls"], str), answer
        )
        exercise.part.picture()
    return exercise
