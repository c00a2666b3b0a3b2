"""The kinds of web page. Each function gives the text of one HTML file, and is the data's side of page.js."""

from collections.abc import Sequence
from threading import Condition
from typing import Any

from cachetools import cached

from corewalk.app.lessons import lessons
from corewalk.app.lessons.lesson import Lesson, Part
from corewalk.app.offline.file import Contents, html_file
from corewalk.app.offline.frames import Stage
from corewalk.app.offline.markup import from_markdown, from_text
from corewalk.app.views.scrubber import Player
from corewalk.core.progress import Listener, Progress
from corewalk.figures.typesetting import Room
from corewalk.models import Fit

# The rooms of the scrubber's graph of transitions, on a phone and on a laptop.
_RUN_ROOMS = Room(350, 340), Room(500, 380)


# A whole class may ask for it at once. They all wait for the first request's result.
@cached({}, key=lambda progress=None: (), condition=Condition())
def course_page(progress: Listener | None = None) -> str:
    contents, parts = Contents(), [(lesson, part) for lesson in lessons().values() for part in lesson.parts]
    screens = [
        _lesson_screen(lesson, part, contents, Progress(progress).part(place, place + 1, len(parts)))
        for place, (lesson, part) in enumerate(parts)
    ]
    return html_file("corewalk: the lessons", contents.ending_with(screens))


def _lesson_screen(lesson: Lesson, part: Part, contents: Contents, progress: Progress) -> dict[str, Any]:
    verdict = part.verdict
    stage = Stage(part, [control.name for control in part.controls], True, verdict.shown_by)
    return {
        "place": {
            "lesson": lesson.name,
            "number": lesson.number,
            "title": lesson.title,
            "part": lesson.parts.index(part) + 1,
            "partTitle": part.title,
        },
        "heading": f"{lesson.number}. {lesson.title}",
        "idea": from_markdown(part.idea),
        "source": f"From Jason Rennie, 2004: {lesson.source}.",
        "question": from_markdown(f"**Predict.** {part.question}"),
        "options": [from_markdown(option) for option in part.options],
        "check": {
            "label": "Check",
            "verdicts": [from_markdown(verdict.told(guess)) for guess in (*part.options, None)],
            "right": part.options.index(verdict.answer),
            "shownBy": verdict.shown_by,
        },
        "stage": stage.data(contents, progress),
    }


def view_page(
    heading: str, about: str, stage: Stage, progress: Listener | None, question: str = "", answer: str = ""
) -> str:
    """One screen, with a question if it is an exercise. All its words may be a user's."""
    contents = Contents()
    check = {"label": "Show the answer", "verdicts": [from_text(answer)]}
    screen = {
        "heading": heading,
        "idea": about and from_text(about),
        "question": question and from_text(question),
        "check": check if answer else None,
        "stage": stage.data(contents, Progress(progress)),
    }
    return html_file(heading, contents.ending_with([screen]))


def run_page(heading: str, fit: Fit, plane: Sequence[str] | None, step: int, progress: Listener) -> str:
    """A max-antecedent run in the scrubber, which opens at `step`."""
    scrubbers = Player(fit, None, plane).whole(step, _RUN_ROOMS, progress)
    screen = {"heading": heading, "run": {"rooms": _RUN_ROOMS, "scrubbers": scrubbers}}
    return html_file(heading, Contents().ending_with([screen]))
