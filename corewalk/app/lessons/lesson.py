"""What a lesson is made of: plain data, and small functions of its controls' values."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from propcache.api import cached_property

from corewalk.app.lessons.controls import Control, Values, settled
from corewalk.app.snapshots.explore import ExploreSnapshot
from corewalk.app.snapshots.regions import RegionsSnapshot
from corewalk.core.exceptions import unknown_name
from corewalk.figures.typesetting import USUAL_ROOM, Room


@dataclass(frozen=True)
class Picture:
    """What the right of the screen shows for one setting of the controls.

    Attributes:
        text: the data of the text view, above the figure.
        figure: a Plotly figure or its spec, or a function that lays one out for a `Room`.
        reading: Markdown under the figure, with the current numbers.
        opens: the same document and weights, for Explore or Regions.
        walkers: the data of the walkers that move over the figure, if any do.
        highs: the largest value of each counter whose range depends on the other controls.
    """

    text: Mapping[str, Any]
    figure: Any
    reading: str
    opens: ExploreSnapshot | RegionsSnapshot
    walkers: Mapping[str, Any] | None = None
    highs: Mapping[str, int] = field(default_factory=dict)

    def drawn(self, room: Room = USUAL_ROOM) -> Any:
        return self.figure(room) if callable(self.figure) else self.figure


@dataclass(frozen=True)
class Verdict:
    """The right option according to the model, the reason, and the values of the controls that show it."""

    answer: str
    because: str
    shown_by: Values = field(default_factory=dict)

    def told(self, guess: str | None) -> str:
        """Markdown that marks the guess, and gives the answer with its reason."""
        if guess == self.answer:
            return f"**✓ {self.answer}.** {self.because}"
        told = f"**{self.answer}.** {self.because}"
        return told if guess is None else f"✗ ~~{guess}~~. {told}"


@dataclass(frozen=True)
class Part:
    """One screen of a lesson. `click` turns a click on the figure or the text into new values.

    `page` is the page on which its pictures open: "explore" or "regions".
    """

    title: str
    controls: Sequence[Control]
    show: Callable[[Values], Picture]
    idea: str = ""
    question: str = ""
    options: Sequence[str] = ()
    check: Callable[[], Verdict] | None = None
    click: Callable[[Mapping[str, Any], Values], Values] | None = None
    page: str = "explore"

    @cached_property
    def verdict(self) -> Verdict:
        """A check reads no control, so it is computed once."""
        assert self.check is not None, "only the parts of a lesson have a check"
        return self.check()

    def picture(self, wanted: object = None) -> Picture:
        return self.show(settled(self.controls, wanted))


@dataclass(frozen=True)
class Lesson:
    """`name` and the parts' titles appear in URLs and exercise files, so never change them."""

    number: int
    name: str
    title: str
    source: str
    parts: Sequence[Part]

    def part(self, title: str) -> Part:
        for part in self.parts:
            if part.title == title:
                return part
        raise unknown_name(f"part of the lesson {self.name}", title, [part.title for part in self.parts])
