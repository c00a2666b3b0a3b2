"""Which settings of a screen's controls a web page holds."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from corewalk.app.lessons.controls import Control, Counter, Pick, Slider, Values, title_of
from corewalk.core.exceptions import CorewalkError

MOST_FRAMES = 3000
_MOST_STOPS = 101
_FEWEST_STOPS = 5
# A slider's box shows two decimals, so no step has more.
_ROUND_STEPS = [0.01, 0.02, 0.05, *(digit * 10.0**power for power in range(-1, 13) for digit in (1, 2, 5))]


@dataclass(frozen=True)
class Axis:
    """A control and the values that it can take in the file.

    A slider stops at the multiples of `step`, and also at the `exact` values: where it starts, and where
    Check puts it. A counter's `reach` is how many of its stops the first picture allows.
    """

    control: Control
    exact: Sequence[float] = ()
    step: float = 0.0
    reach: int | None = None

    @property
    def multiples(self) -> range:
        assert isinstance(self.control, Slider)
        low, high = (round(end / self.step, 6) for end in (self.control.low, self.control.high))
        return range(math.ceil(low), math.floor(high) + 1)

    @property
    def stops(self) -> Sequence[Any]:
        if isinstance(self.control, Pick):
            return self.control.options
        if isinstance(self.control, Counter):
            return range(self.control.high + 1)
        return sorted({round(each * self.step, 2) for each in self.multiples} | {*map(float, self.exact)})

    @property
    def size(self) -> int:
        return self.reach or len(self.stops)

    def coarser(self) -> "Axis | None":
        """The slider with the next larger step, unless that leaves it too few stops."""
        if not isinstance(self.control, Slider):
            return None
        other = replace(self, step=next(step for step in _ROUND_STEPS if step > self.step))
        return other if len(other.multiples) >= _FEWEST_STOPS else None


def axes_of(controls: Sequence[Control], shown_by: Values, highs: Mapping[str, int], aim: int) -> list[Axis]:
    """An axis for each control. The sliders are as fine as they can be within about `aim` frames."""
    axes = [_finest(control, shown_by, highs) for control in controls]
    while count_of(axes) > aim:
        places = [place for place, axis in enumerate(axes) if axis.coarser()]
        if not places:
            break
        finest = max(places, key=lambda place: axes[place].size)
        axes[finest] = axes[finest].coarser() or axes[finest]
    if count_of(axes) > MOST_FRAMES:
        sizes = " × ".join(f"{axis.size:,} for {title_of(axis.control)}" for axis in axes)
        raise too_many_frames(f"{count_of(axes):,} ({sizes})")
    return axes


def too_many_frames(count: str) -> CorewalkError:
    return CorewalkError(
        f"a web page holds a picture for every setting of its controls, up to {MOST_FRAMES:,}, and these "
        f"have {count}; offer fewer controls"
    )


def _finest(control: Control, shown_by: Values, highs: Mapping[str, int]) -> Axis:
    if not isinstance(control, Slider):
        return Axis(control, reach=highs[control.name] + 1 if control.name in highs else None)
    exact = control.start, shown_by.get(control.name, control.start)
    step = next(step for step in _ROUND_STEPS if (control.high - control.low) / step < _MOST_STOPS)
    return Axis(control, exact, step)


def count_of(axes: Sequence[Axis]) -> int:
    return math.prod(axis.size for axis in axes)


def settings(axes: Sequence[Axis]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each setting's key and values. The key lists the place of each value among its axis's stops.

    The first control changes fastest. Saved views list their cheap controls first, so a costly result
    serves many frames in a row.
    """
    for backwards in product(*(enumerate(axis.stops) for axis in reversed(axes))):
        chosen = backwards[::-1]
        values = {axis.control.name: value for axis, (_, value) in zip(axes, chosen, strict=True)}
        yield ",".join(str(place) for place, _ in chosen), values
