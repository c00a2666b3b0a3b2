"""What holds for every lesson, whoever adds it."""

import json

import pytest

from corewalk.app.lessons import course, lessons
from corewalk.app.lessons.controls import Counter, Pick, Slider, settled
from corewalk.app.views.plot import plot_data

PARTS = {f"{lesson.name}: {part.title}": part for lesson in lessons().values() for part in lesson.parts}
each_part = pytest.mark.parametrize("part", PARTS.values(), ids=PARTS)


def extremes(control):
    if isinstance(control, Pick):
        return control.options
    return (control.low, control.high) if isinstance(control, Slider) else (0, 1, control.high)


def test_lessons_are_numbered_in_order():
    assert [lesson.number for lesson in lessons().values()] == list(range(1, len(lessons()) + 1))


def test_a_new_module_is_a_new_lesson(tmp_path, monkeypatch):
    (tmp_path / "extra.py").write_text(
        "from corewalk.app.lessons.lesson import Lesson\nLESSON = Lesson(99, 'extra', 'Extra', '', [])\n"
    )
    monkeypatch.setattr(course, "__path__", [*course.__path__, str(tmp_path)])
    assert list(lessons.__wrapped__()) == [*lessons(), "extra"]


@each_part
def test_a_part_asks_a_question_whose_answer_its_controls_can_show(part):
    verdict = part.verdict
    assert part.idea
    assert part.question.endswith("?")
    assert verdict.answer in part.options
    assert len(set(part.options)) == len(part.options) > 1
    assert all(control.help for control in part.controls)
    values = settled(part.controls, verdict.shown_by)
    assert verdict.shown_by.items() <= values.items()
    assert values != settled(part.controls, None)


@each_part
def test_every_control_changes_the_picture_and_none_breaks_it(part):
    for control in part.controls:
        drawn = set()
        for value in extremes(control):
            picture = part.picture({control.name: value})
            assert picture.opens.page == part.page
            shown = [picture.text, picture.walkers, picture.reading, plot_data(picture.drawn())]
            drawn.add(json.dumps(shown, allow_nan=False))
        assert len(drawn) == len(extremes(control))


@pytest.mark.parametrize("junk", [None, [], "x", {"s": "1", "p": ["a"], "c": 1.5}, {"s": True, "c": True}])
def test_values_that_do_not_fit_give_way_to_the_start(junk):
    controls = [Slider("s", 1, 0, 2, ""), Pick("p", "a", ["a", "b"], ""), Counter("c", 5, {}, "", 2)]
    assert settled(controls, junk) == {"s": 1, "p": "a", "c": 2}
    assert settled(controls, {"s": 10**400, "p": "b", "c": -7}) == {"s": 2, "p": "b", "c": 0}
