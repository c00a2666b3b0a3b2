"""The controls of a lesson, as data. Each has a name, a starting value and a line of help."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Values = Mapping[str, Any]


@dataclass(frozen=True)
class Slider:
    """It is shown by its `label`, if it has one."""

    name: str
    start: float
    low: float
    high: float
    help: str
    label: str | None = None

    def row(self, value: float) -> dict[str, Any]:
        """Its row of the slider view."""
        about = {"name": self.name, "label": self.label, "help": self.help}
        return about | {"value": value, "base": self.start, "low": self.low, "high": self.high}

    def nearest(self, value: object) -> float:
        """The closest value that the control can take."""
        if isinstance(value, bool) or not isinstance(value, int | float):
            return self.start
        return float(max(self.low, min(value, self.high)))


@dataclass(frozen=True)
class Pick:
    """An option is shown by its title, if it has one."""

    name: str
    start: str
    options: Sequence[str]
    help: str
    titles: Mapping[Any, str] = field(default_factory=dict)

    def nearest(self, value: object) -> str:
        return value if isinstance(value, str) and value in self.options else self.start


@dataclass(frozen=True)
class Counter:
    """A whole number from 0 to `high`, changed by buttons. `moves` maps each label to what it adds."""

    name: str
    high: int
    moves: Mapping[str, int]
    help: str
    start: int = 0

    def nearest(self, value: object) -> int:
        if isinstance(value, bool) or not isinstance(value, int):
            return self.start
        return max(0, min(value, self.high))


Control = Slider | Pick | Counter


def title_of(control: Control) -> str:
    return control.label if isinstance(control, Slider) and control.label else control.name


def stepper(name: str, last: int, help: str) -> Counter:
    return Counter(name, last, {"◀ Back": -1, f"Next {name} ▶": 1}, help)


def settled(controls: Sequence[Control], wanted: object) -> dict[str, Any]:
    """A value for every control: the closest to the wanted one. `wanted` may be any JSON from a file."""
    given = wanted if isinstance(wanted, Mapping) else {}
    return {control.name: control.nearest(given.get(control.name)) for control in controls}
