"""The data of stage.js: a screen's controls, and a frame for each of their settings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from corewalk.app.lessons.controls import Counter, Pick, Slider, Values, settled
from corewalk.app.lessons.lesson import Part, Picture
from corewalk.app.lessons.walking import RELEASE
from corewalk.app.offline import markup
from corewalk.app.offline.file import Contents
from corewalk.app.offline.grid import MOST_FRAMES, Axis, axes_of, count_of, settings, too_many_frames
from corewalk.app.views.plot import plot_data
from corewalk.core.exceptions import CorewalkError
from corewalk.core.progress import Progress
from corewalk.core.walk.walkers import MOST_TRACED
from corewalk.figures.typesetting import Room

# A figure that depends on its room is laid out for a phone and for a laptop, and stretches from there.
ROOMS = Room(350, 320), Room(600, 430)
USUAL_FRAMES = 1000
# The walkers' largest button can be pressed this often.
_RELEASES = 10
# A frame with walkers takes about as long to make as this many without.
_WALKERS_COST = 20


@dataclass(frozen=True)
class Stage:
    """A part with the controls that are `offered`. Readings are our own Markdown only if `has_markdown`.

    `shown_by` are the values that Check sets, and `aim` is the number of frames to stay within.
    """

    part: Part
    offered: Sequence[str]
    has_markdown: bool
    shown_by: Values
    aim: int = USUAL_FRAMES

    def data(self, contents: Contents, progress: Progress) -> dict[str, Any]:
        starts, walkers = settled(self.part.controls, None), self._walkers()
        controls = [each for each in self.part.controls if each.name in self.offered]
        axes = axes_of(
            [each for each in controls if not walkers or each.name != walkers.name],
            self.shown_by,
            highs := self.part.show(starts).highs,
            self.aim // _WALKERS_COST if walkers else self.aim,
        )
        frames = {}
        for key, values in settings(axes):
            # A run's last step is known only from its first frame.
            if any(values.get(name, 0) > high for name, high in highs.items()):
                continue
            try:
                frame = self._frame(starts | values, walkers)
            except CorewalkError as error:
                frame = {"refusal": f"{error}.", "highs": dict.fromkeys(highs, 0)}
            frames[key], highs = contents.add(frame), frame["highs"]
            if len(frames) > MOST_FRAMES:
                raise too_many_frames("more, as some of their runs are long")
            progress.report(min(len(frames) / count_of(axes), 0.99))
        rows = {axis.control.name: _control(axis) for axis in axes}
        if walkers:
            rows[walkers.name] = _control(Axis(walkers)) | {"kind": "walkers", "animated": MOST_TRACED}
        return {"controls": [rows[each.name] for each in controls], "rooms": ROOMS, "frames": frames}

    def _walkers(self) -> Counter | None:
        """The counter that releases walkers. It needs no axis, as a large crowd begins with a small one."""
        for control in self.part.controls:
            if isinstance(control, Counter) and control.name == RELEASE.name and control.name in self.offered:
                most = control.start + _RELEASES * max(control.moves.values())
                return replace(control, high=min(most, control.high))
        return None

    def _frame(self, values: Values, walkers: Counter | None) -> dict[str, Any]:
        picture = self.part.show(values)
        rooms = ROOMS if callable(picture.figure) else ROOMS[:1]
        plots = [plot_data(picture.drawn(room)) for room in rooms]
        # As objects, figures can share their unchanged parts. As text they could not.
        figures = [msgspec.json.decode(plot["figure"]) for plot in plots]
        return {
            "text": picture.text,
            "figures": figures,
            "walkers": picture.walkers if walkers is None else self._whole_crowd(values, walkers),
            "reading": (markup.from_markdown if self.has_markdown else markup.from_text)(picture.reading),
            "highs": picture.highs,
            "clicks": self._clicks(picture, figures, values),
        }

    def _whole_crowd(self, values: Values, walkers: Counter) -> dict[str, Any]:
        """The walkers' data with the way of every walker. One picture has only the ways of the latest."""
        ways: list[object] = []
        while len(ways) < walkers.high:
            count = min(len(ways) + MOST_TRACED, walkers.high)
            crowd = self.part.show({**values, walkers.name: count}).walkers or {}
            ways += crowd["walkers"][len(ways) - count :]
        return {**crowd, "walkers": ways}

    def _clicks(self, picture: Picture, figures: Sequence[Any], values: Values) -> dict[str, Values]:
        """What each possible click changes, by the key that stage.js makes of the click."""
        if self.part.click is None or not self._can_be_clicked():
            return {}
        changes: dict[str, Values] = {}
        for key, event in dict(_events(picture.text, figures)).items():
            wanted = self.part.click(event, values)
            if offered := {name: value for name, value in wanted.items() if name in self.offered}:
                changes[key] = offered
        return changes

    def _can_be_clicked(self) -> bool:
        """No click moves a slider."""
        return any(each.name in self.offered and not isinstance(each, Slider) for each in self.part.controls)


def _events(text: Mapping[str, Any], figures: Sequence[Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """A click on each mention, on each row of a heat map, and on each point that has data of its own."""
    for mention in range(text["total"]):
        yield f"mention {mention}", {"mention": mention}
        yield f"row {mention}", {"y": mention}
    for trace in (trace for figure in figures for trace in figure["data"]):
        for held in trace["customdata"] if isinstance(trace.get("customdata"), list) else ():
            yield f"point {msgspec.json.encode(held).decode()}", {"customdata": held}


def _control(axis: Axis) -> dict[str, Any]:
    control = axis.control
    about = {"name": control.name, "start": control.start, "help": control.help}
    if isinstance(control, Pick):
        titles = [control.titles.get(option, option) for option in control.options]
        return about | {"kind": "pick", "stops": control.options, "titles": titles}
    if isinstance(control, Counter):
        return about | {"kind": "counter", "high": control.high, "moves": list(control.moves.items())}
    low, high = (round(axis.multiples[end] * axis.step, 2) for end in (0, -1))
    row = control.row(control.start) | {"low": low, "high": high, "step": axis.step, "coarse": True}
    return about | {"kind": "slider", "stops": axis.stops, "row": row}
