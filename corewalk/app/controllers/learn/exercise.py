"""An exercise: a saved view, a question, and the controls that a student may move, in one JSON file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any, ClassVar

import msgspec
from propcache.api import cached_property

from corewalk.app.controllers.learn.saved_parts import Searcher, explore_part, regions_part
from corewalk.app.lessons import find_lesson
from corewalk.app.lessons.controls import settled
from corewalk.app.lessons.lesson import Part
from corewalk.app.snapshots.explore import ExploreSnapshot
from corewalk.app.snapshots.regions import RegionsSnapshot
from corewalk.app.workspace.state import unused_name
from corewalk.core import limits
from corewalk.core.exceptions import CorewalkError, unknown_name
from corewalk.formats.stored.reading import parse_json, reading, require_version
from corewalk.formats.stored.schemas import Json, StoredExercise
from corewalk.regions.search import RegionSearch

FORMAT = "corewalk-exercise"
# Version 1 has no `root_shares` or `stopped_after` in its view, so they take their defaults.
# In versions 1 and 2, a correction has only its groups.
VERSION = 3
MOST_CHARACTERS = 2000
MOST_CONTROLS = 8
# The name in the URL of an exercise that the visitor uploaded.
OWN = "open"


class LessonSnapshot(msgspec.Struct, frozen=True):
    """A part of a lesson, with its controls where the lecturer left them."""

    page: ClassVar[str] = "lesson"

    lesson: str
    part: str
    values: Json

    def stored(self) -> "LessonSnapshot":
        return self

    @classmethod
    def restore(cls, data: Any) -> "LessonSnapshot":
        return msgspec.convert(data, cls)


Snapshot = ExploreSnapshot | RegionsSnapshot | LessonSnapshot
_SNAPSHOTS: dict[str, type[Snapshot]] = {
    each.page: each for each in (ExploreSnapshot, RegionsSnapshot, LessonSnapshot)
}


def part_of(view: Snapshot, search: Searcher = RegionSearch.run) -> Part:
    """A snapshot as a screen of Learn, with all its possible controls. `search` runs a Regions search."""
    if isinstance(view, ExploreSnapshot):
        return explore_part(view)
    if isinstance(view, RegionsSnapshot):
        return regions_part(view, search)
    part = find_lesson(view.lesson).part(view.part)
    starts = settled(part.controls, view.values)
    return replace(part, controls=[replace(each, start=starts[each.name]) for each in part.controls])


@dataclass(frozen=True, eq=False)
class Exercise:
    """`question` and `answer` are a user's plain text. `controls` names the controls that students get."""

    view: Snapshot
    question: str
    controls: Sequence[str] = ()
    answer: str = ""

    def __post_init__(self) -> None:
        if not self.question.strip():
            raise CorewalkError("an exercise needs a question; write one")
        if max(len(self.question), len(self.answer)) > MOST_CHARACTERS:
            raise CorewalkError(f"a question or an answer is over {MOST_CHARACTERS:,} characters; shorten it")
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
        view = msgspec.to_builtins(self.view.stored())
        stored = StoredExercise(
            FORMAT, VERSION, self.question, self.answer, tuple(self.controls), self.view.page, view
        )
        # One key on each line, so that a lecturer can fix the question in any editor.
        lines = (
            f' "{key}": {msgspec.json.format(msgspec.json.encode(value), indent=0).decode()}'
            for key, value in msgspec.structs.asdict(stored).items()
        )
        return "{\n" + ",\n".join(lines) + "\n}\n"


def read_exercise(content: str | bytes, source: str) -> Exercise:
    """The exercise in a file. It is drawn once to catch errors, unless drawing needs a slow search."""
    data = parse_json(content, source, limit=limits.WORKSPACE_BYTES)
    with reading(source, "exercise"):
        require_version(data, FORMAT, VERSION)
        stored = msgspec.convert(data, StoredExercise)
        if stored.page not in _SNAPSHOTS:
            raise unknown_name("page", stored.page, _SNAPSHOTS)
        exercise = Exercise(
            _SNAPSHOTS[stored.page].restore(stored.view), stored.question, stored.controls, stored.answer
        )
        if not isinstance(exercise.view, RegionsSnapshot):
            exercise.part.picture()
    return exercise


def by_name(files: Mapping[str, bytes]) -> dict[str, str]:
    """The text of each file's exercise, under the file's name."""
    texts: dict[str, str] = {}
    for path, content in files.items():
        texts[unused_name(PurePath(path).stem, {OWN, *texts})] = read_exercise(content, path).text()
    return texts
