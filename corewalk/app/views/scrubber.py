"""What the scrubber view plays: four pictures of a max-antecedent run and its text, a frame for each step.

The browser steps through the frames by itself, so playing needs no round trip. A long run is
sent a few frames at a time, ahead of the step that is shown.
"""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import lru_cache
from typing import Any

from corewalk.app.views.plot import plot_data
from corewalk.app.views.text import PAGE, text_data
from corewalk.core.progress import Listener
from corewalk.core.trace import Switch
from corewalk.figures import style
from corewalk.figures.regions.map import RegionMap
from corewalk.figures.regions.marks import number
from corewalk.figures.regions.profile import profile_spec
from corewalk.figures.regions.trajectory import Trajectory
from corewalk.figures.regions.transitions import Transitions
from corewalk.figures.typesetting import USUAL_ROOM, Room
from corewalk.models import Fit
from corewalk.models.fit import STOP_REASONS
from corewalk.models.game_score import gold_roots
from corewalk.regions.history import History
from corewalk.regions.profile import Profile

_LINKS_LIT = 12


class Player:
    """One run, ready to be played. `plane` and `run` are as for `region_map`."""

    def __init__(self, fit: Fit, run: int | None = None, plane: Sequence[str] | None = None) -> None:
        self.history = History.of(fit, run)
        self.map = RegionMap.of(self.history, plane)
        self._trajectory = Trajectory.of(self.history)
        self._transitions = Transitions.of(self.history)
        self._fixed = {
            "key": secrets.token_hex(6),
            "map": plot_data(self.map.spec(), "region-map", "anywhere"),
            "trajectory": plot_data(self._trajectory.spec(), "region-trajectory", "anywhere"),
            "points": self.map.points.tolist(),
            "values": self._trajectory.values,
        }
        self._frame = lru_cache(maxsize=200)(self._make_frame)
        self._graph = lru_cache(maxsize=20)(self._make_graph)
        # A frame costs a few dozen passes over the candidates.
        self._frames_at_once = max(3, min(60, int(4e5 / max(self.history.landscape.partition.starts[-1], 1))))

    def data(self, step: int, wanted: int | None = None, room: Room = USUAL_ROOM) -> dict[str, Any]:
        """The data of scrubber.js at `step`, with the frames around `wanted` (by default, the same step).

        The view emits {"step", "wanted"} when it rests or needs frames, and {"start": [x, y]} for a
        click on the map.
        """
        count = len(self.history.trace)
        step, wanted = (min(max(each, 0), count - 1) for each in (step, step if wanted is None else wanted))
        first = max(0, min(wanted - 1, count - self._frames_at_once))
        steps = {step, *range(first, min(first + self._frames_at_once, count))}
        return self._data(step, {each: self._frame(each) for each in steps}, room)

    def whole(self, step: int, rooms: Sequence[Room], progress: Listener) -> list[dict[str, Any]]:
        """The data for each room, with every frame, for a page that cannot ask for more."""
        frames, count = {}, len(self.history.trace)
        for each in range(count):
            frames[each] = self._make_frame(each)
            progress(each / count)
        return [self._data(step, frames, room) for room in rooms]

    def _data(self, step: int, frames: Mapping[int, Any], room: Room) -> dict[str, Any]:
        texts = {}
        for frame in frames.values():
            place, page = map(int, frame["text"].split(":"))
            document = self.history.fit.documents[place]
            if frame["text"] not in texts:
                texts[frame["text"]] = text_data(
                    document,
                    gold_roots(document, self.history.fit.model.graph),
                    selected=page * PAGE,
                    tag_of=str,
                )
        return {
            **self._fixed,
            "step": step,
            "room": str(room),
            "frames": {str(each): frame for each, frame in frames.items()},
            "graphs": {str(frame["rows"]): self._graph(frame["rows"], room) for frame in frames.values()},
            "texts": texts,
        }

    def _make_graph(self, first_row: int, room: Room) -> dict[str, Any]:
        return plot_data(self._transitions.spec(first_row, room=room), "region-transitions", "points")

    def _make_frame(self, step: int) -> dict[str, Any]:
        history = self.history
        switches, count = history.switches(step, _LINKS_LIT)
        ridges = history.ridges(step, _LINKS_LIT) if history.is_exact and step and not switches else []
        lit = switches or ridges
        document, page = (lit[0].document, lit[0].mention // PAGE) if lit else (0, 0)
        profile = Profile.of(history, step)
        return {
            "caption": caption(history, step, switches, count, ridges),
            "map": asdict(self.map.cursor(step)),
            "trajectory": asdict(self._trajectory.cursor(step)),
            "transitions": asdict(self._transitions.cursor(step)),
            "rows": self._transitions.first_row(step),
            "profile": plot_data(
                _no_profile(step) if profile is None else profile_spec(profile), "step-profile"
            ),
            "text": f"{document}:{page}",
            "links": [
                [int(each.mention), int(each.old), int(each.new)] for each in lit if each.document == document
            ],
            "tied": not switches,
        }


def _no_profile(step: int) -> style.Spec:
    note = "No direction was saved for this step." if step else "Step forward to see a step."
    hidden = {"visible": False}
    words = {"text": note, "showarrow": False, "xref": "paper", "yref": "paper", "x": 0.5, "y": 0.5}
    return {"data": [], "layout": style.layout("One step", xaxis=hidden, yaxis=hidden, annotations=[words])}


def caption(history: History, step: int, switches: list[Switch], count: int, ridges: list[Switch]) -> str:
    """What happened at a step, in a sentence or two."""
    here, before = history.trace[step], history.trace[max(step - 1, 0)]
    event, region = history.event(step), f"R{here.region}"
    tie = ""
    if ridges:
        document, mention, old, new = ridges[0].document, ridges[0].mention, ridges[0].old, ridges[0].new
        tie = "for {}, the rivals {} and {} tie".format(
            *(history.quote(document, m) for m in (mention, old, new))
        )
    if event == "start":
        told = f"Starts in {region}."
    elif event == "jump":
        told = f"Jumps to the maximum of {region}."
    elif count > 1 and here.event is None:
        told = (
            f"Switches {count:,} antecedents. The one that matters most is {history.phrase(switches[0], 28)}."
        )
    elif switches:
        kind = "a valley" if history.fit.is_own(switches[0]) else "a ridge"
        verb = f"Crosses {kind}" if count == 1 or history.fit.options.optimizer == "boundary" else "Crosses"
        more = f", and {count - 1:,} more" if count > 1 else ""
        told = f"{verb} into {region}. {history.phrase(switches[0], 28)}{more}."
    elif event == "slide":
        told = f"Slides along a ridge: {tie}." if tie else "Slides along a ridge."
    elif event == "release":
        told = f"Leaves a ridge, as {region} now rises away from it."
    else:
        told = f"Meets a ridge: {tie}." if tie else f"Climbs within {region}."
    if event != "jump" and here.objective < before.objective - 1e-9:
        told += f" Down by {number(before.objective - here.objective, 2)}."
    if step == len(history.trace) - 1:
        told += f" The end: {STOP_REASONS[history.fit.search.runs[history.run].stop_reason]}."
    return told
