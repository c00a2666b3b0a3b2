"""The lessons of the Learn page: content only.

Every module of `course/` holds one `LESSON`, so adding a lesson touches one file.
"""

import pkgutil
from functools import cache
from importlib import import_module

from corewalk.app.lessons import course
from corewalk.app.lessons.lesson import Lesson
from corewalk.core.exceptions import unknown_name


@cache
def lessons() -> dict[str, Lesson]:
    """By name, in the order of the course."""
    modules = pkgutil.iter_modules(course.__path__)
    found = [import_module(f"{course.__name__}.{module.name}").LESSON for module in modules]
    return {lesson.name: lesson for lesson in sorted(found, key=lambda lesson: lesson.number)}


def find_lesson(name: str) -> Lesson:
    if name not in lessons():
        raise unknown_name("lesson", name, lessons())
    return lessons()[name]
